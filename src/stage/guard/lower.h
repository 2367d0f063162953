/* The guard's steps: PREFIX_unfamiliar beside a model, or all of an anomaly model's answer. */
#ifndef SLM_STAGE_GUARD_LOWER_H
#define SLM_STAGE_GUARD_LOWER_H

#include "compile/program.h"

/* The shrunk features, as a device holds them. */
typedef struct {
    slm_array *z;
    slm_routine *place; /* (in or in_q, z) */
    /* Its z[f] is (z[feature[f]] - origin[f]) / unit in the model's terms. */
    double *origin, unit;
} slm_guard_frame;

slimelm_status slm_lower_guard(slm_program *program, slm_guard_frame *out, slm_ctx *ctx);

/* Converts a point from the model's terms. */
void slm_to_guard_frame(const slm_program *program, const slm_guard_frame *frame,
                        const double *point, double *out);

#endif
