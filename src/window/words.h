/* Features in words. */
#ifndef SLM_WINDOW_WORDS_H
#define SLM_WINDOW_WORDS_H

#include "core/text.h"
#include "window/window.h"

/* Appends what a feature measures, in seconds and hertz if the window has a rate. */
void slm_describe_feature(const slm_window *window, const slm_feature *feature, slm_text *out);

#endif
