/* How many features a model of windows takes. */
#ifndef SLM_FIT_WINDOW_SIZE_H
#define SLM_FIT_WINDOW_SIZE_H

#include "fit/window/search.h"

enum { SLM_WINDOW_SIZES = 16 };

/* The held-out scores of linear fits, by rising size. */
typedef struct {
    size_t count;
    slm_trial trials[SLM_WINDOW_SIZES];
} slm_window_sizes;

/* As many as a hard task of that many classes needs. */
size_t slm_usual_features(const slm_problem *problem);

/* How many to rank, which the options may change. `linear` says that no method will follow. */
size_t slm_most_features(const slm_problem *problem, bool linear);

slimelm_status slm_choose_window_size(const slm_window_search *search, size_t usual,
                                      slm_window_sizes *tried, size_t *out, slm_ctx *ctx);

#endif
