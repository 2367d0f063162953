/* The forward and backward passes of a network of patches, over clips that lie side by side.
 *
 * A layer filters each input in time, sums those for each unit, normalises the sums over the clips
 * and frames at hand (Ioffe and Szegedy 2015), and keeps what is positive. The head reads each last
 * unit's highest and mean value. Every array of values is rows x frames x SLM_CLIP_LANES, and
 * has a multiple of SLM_UNIT_BLOCK rows. */
#ifndef SLM_FIT_SPECTRUM_PASSES_H
#define SLM_FIT_SPECTRUM_PASSES_H

#include "base/simd/isa.h"
#include "fit/spectrum/clips.h"

enum { SLM_MUON_WORK = 5 * SLM_MAX_UNITS * SLM_MAX_UNITS };

/* Added to a variance before it divides. */
#define SLM_LEAST_VARIANCE 1e-5F

/* A network's numbers, or their gradient. The last three of a layer are not learnt: a pass leaves
 * what it measured in their places in the gradient. */
typedef struct {
    size_t count;
    float *all; /* which holds the rest */
    struct {
        float *filters, *weights, *gain, *bias;
        float *mean, *variance, *peak;
    } layers[SLM_MAX_LAYERS];
    float *head, *head_bias; /* outputs x features, and outputs */
} slm_patch_numbers;

/* The room for one pass. */
typedef struct {
    const slm_spectrum *shape;
    size_t outputs;
    float *values[SLM_MAX_LAYERS + 1]; /* the clips, and then what each layer gives */
    float *filtered[SLM_MAX_LAYERS], *sums[SLM_MAX_LAYERS];
    float *features, *scores; /* these have one frame */
    float *slopes[2];         /* as large as any of the above */
    slm_patch_numbers gradient;
} slm_patch_pass;

typedef struct {
    /* From values[0] to the scores. */
    void (*forward)(const slm_patch_numbers *net, slm_patch_pass *pass);
    /* From the loss's slopes, which have replaced the scores, to the gradient. */
    void (*backward)(const slm_patch_numbers *net, slm_patch_pass *pass);
    /* Brings the singular values of a matrix near 1. `work` holds SLM_MUON_WORK numbers. */
    void (*orthogonalise)(float *matrix, size_t rows, size_t columns, float *work);
} slm_patch_kernel_table;

SLM_DECLARE_PER_ISA(slm_patch_kernel_table, slm_patch_kernels);

#endif
