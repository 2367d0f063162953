/* Features in words. */
#ifndef SLM_STAGE_WINDOW_WORDS_H
#define SLM_STAGE_WINDOW_WORDS_H

#include "base/text.h"
#include "stage/window/window.h"

/* Appends what a feature measures, in seconds and hertz if the window has a rate. */
void slm_describe_feature(const slm_window *window, const slm_feature *feature, slm_text *out);

#endif
