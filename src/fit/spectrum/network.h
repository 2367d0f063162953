/* A network of patches with its head, trained in floating point and then rounded. */
#ifndef SLM_FIT_SPECTRUM_NETWORK_H
#define SLM_FIT_SPECTRUM_NETWORK_H

#include "fit/spectrum/passes.h"

/* Zero is empty. It borrows the clips. */
typedef struct {
    slm_arena memory;
    slm_spectrum spectrum; /* its shape, and after slm_round_patches its integers */
    const slm_clips *clips;
    size_t outputs;
    slm_patch_numbers numbers;
    double *weights, *bias; /* of the head, for the integers' summary: outputs x features */
} slm_patch_network;

/* One with random weights. */
slimelm_status slm_patch_network_create(const slm_spectrum *shape, const slm_clips *clips,
                                        size_t outputs, uint64_t seed, slm_patch_network *out,
                                        slm_ctx *ctx);
void slm_patch_network_free(slm_patch_network *network);

slimelm_status slm_patch_pass_create(const slm_patch_network *network, slm_arena *arena,
                                     slm_patch_pass *out, slm_ctx *ctx);

typedef struct {
    const slm_data *data; /* the target and weight of each clip */
    slm_task task;
    slm_rows rows; /* the clips to learn from */
    slm_variety variety;
    size_t steps;
    uint64_t seed;
} slm_lesson;

/* Trains it further, from the weights that it has. */
slimelm_status slm_train_patches(slm_patch_network *network, const slm_lesson *lesson,
                                 slm_ctx *ctx);

/* Sets the spectrum's integers, and the head that reads them. */
slimelm_status slm_round_patches(slm_patch_network *network, slm_ctx *ctx);

#endif
