/* Choosing the integers of export/fixed.h, one stage after another. The caller holds BLAS. */
#ifndef SLM_EXPORT_QUANTISE_H
#define SLM_EXPORT_QUANTISE_H

#include "export/fixed.h"

slimelm_status slm_quantise(slm_program *program, slm_ctx *ctx);

/* Powers in a natural logarithm's unit. */
#define SLM_POWER_UNIT (SLM_FIXED_OCTAVE / M_LN2)

/* How a feature is held: integer = (real - shift) x gain. Real values lie from `low` to `high`. */
typedef struct {
    double shift, gain, low, high, spread;
} slm_feature_scale;

slimelm_status slm_quantise_inputs(slm_program *program, slm_feature_scale *features, slm_ctx *ctx);

/* `gain` is each node's integer output for a change of 1 in its real one, and may be changed. */
slimelm_status slm_quantise_head(slm_program *program, double *gain, slm_ctx *ctx);

/* Rounds the weights of one sum, and keeps it within SLM_SUM_LIMIT whatever it is asked for. */
typedef struct {
    int step;         /* the code for slm_step_value */
    double shrink;    /* below 1 if the weights were too large for any step */
    double unit;      /* the real weight of integer 1 */
    double bias_unit; /* the same for the bias */
    double largest, largest_bias;
    double allowance; /* what the integers' sizes may still add up to */
} slm_grid;

/* The smallest step that holds some weights and their bias, or 0 if all are 0. */
double slm_step_needed(const slm_program *program, bool head, const double *weights, size_t count,
                       double bias);
slm_grid slm_grid_create(const slm_program *program, bool head, double step_needed);
double slm_grid_weight(slm_grid *grid, double weight);
double slm_grid_bias(const slm_grid *grid, double bias);

static inline slm_c_type slm_weight_type(const slm_program *program)
{
    return program->precision == SLM_INT8 ? SLM_C_INT8 : SLM_C_INT16;
}

static inline slm_c_type slm_bias_type(const slm_program *program)
{
    return program->precision == SLM_INT8 ? SLM_C_INT16 : SLM_C_INT32;
}

/* Within +-limit. NAN gives 0. */
static inline double slm_within(double value, double limit)
{
    return isnan(value) ? 0 : fmin(fmax(value, -limit), limit);
}

/* The largest e with size x 2^e <= most, among those that a float can follow. */
static inline int slm_exponent_within(double size, double most)
{
    return (int)slm_within(floor(log2(most / size)), 120);
}

#endif
