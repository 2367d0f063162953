/* Chooses the integers of device/fixed.h, and adds the routines up to `score`, in this order. */
#ifndef SLM_COMPILE_QUANTISE_QUANTISE_H
#define SLM_COMPILE_QUANTISE_QUANTISE_H

#include "compile/stages.h"

typedef struct {
    slm_program *p;
    const slm_scale *targets; /* to keep, or NULL */
    /* For each feature: how far it lay from its shift in training, and roughly its deviation. */
    double *reach, *spread;
} slm_quantiser;

slimelm_status slm_quantise_inputs(slm_quantiser *q, slm_ctx *ctx);
slimelm_status slm_quantise_nodes(slm_quantiser *q, slm_ctx *ctx);
slimelm_status slm_quantise_head(slm_quantiser *q, slm_ctx *ctx);

/* Makes plausible rows from a model alone: values as from slm_read_inputs, within their ranges.
 * Each `purpose` has rows of its own. */
slimelm_status slm_sample_rows(const slimelm_model *model, const char *purpose, size_t rows,
                               slm_arena *arena, double **raw, slm_ctx *ctx);

/* Roughly the standard deviation of a number's feature. */
double slm_feature_spread(const slm_input *input);

#endif
