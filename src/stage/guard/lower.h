/* The guard's routines: PREFIX_unfamiliar beside a model, or all of an anomaly model's answer. */
#ifndef SLM_STAGE_GUARD_LOWER_H
#define SLM_STAGE_GUARD_LOWER_H

#include "compile/program.h"

/* The shrunk features, as a device holds them: the private routine place(source, z) fills z[f]
 * with (z[feature[f]] - origin[f]) / unit in the model's terms. */
typedef struct {
    double *origin, unit;
    int exponent; /* with integers, the radius is 2^exponent units */
} slm_guard_frame;

slimelm_status slm_find_guard_frame(slm_program *program, slm_guard_frame *out, slm_ctx *ctx);

/* Converts a point from the model's terms. */
void slm_to_guard_frame(const slm_program *program, const slm_guard_frame *frame,
                        const double *point, double *out);

/* The stage's `lower`, `try_rows` and `check`. */
slimelm_status slm_lower_guard(slm_program *program, slm_ctx *ctx);
slimelm_status slm_try_guard(const slm_program *program, const double *raw, size_t rows,
                             const char **fault, slm_ctx *ctx);
slimelm_status slm_check_guard(const struct slm_checked *checked, json_t **summary, slm_ctx *ctx);

#endif
