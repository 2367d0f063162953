/* A quantity often follows the latest samples more closely than a teacher's ridge term lets any
 * choice of features do. So a regression also tries a plain fit to those alone. */
#ifndef SLM_FIT_WINDOW_LATEST_H
#define SLM_FIT_WINDOW_LATEST_H

#include "fit/window/search.h"

/* Makes that fit each fold's choice, if it does better on the rows that they test. */
slimelm_status slm_try_latest_samples(slm_window_search *search, slm_ctx *ctx);

#endif
