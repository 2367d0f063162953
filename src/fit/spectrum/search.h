/* Choosing a network's shape and its variants on held-out clips, and training it. */
#ifndef SLM_FIT_SPECTRUM_SEARCH_H
#define SLM_FIT_SPECTRUM_SEARCH_H

#include "fit/examples.h"
#include "fit/spectrum/network.h"

/* Zero is empty. */
typedef struct {
    slm_patch_network network; /* rounded */
    slm_variety variety;
    slm_data held;  /* the clips that networks like it were tested on, */
    double *scores; /* and what their heads gave: held.rows x outputs */
} slm_patch_search;

/* `largest` is the number of the largest shape that it may take. */
slimelm_status slm_search_patches(const slm_problem *problem, const slm_front *front,
                                  size_t largest, slm_patch_search *out, slm_ctx *ctx);
void slm_patch_search_free(slm_patch_search *search);

#endif
