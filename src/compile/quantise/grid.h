/* The grid that the weights of one sum are rounded to. */
#ifndef SLM_COMPILE_QUANTISE_GRID_H
#define SLM_COMPILE_QUANTISE_GRID_H

#include "compile/program.h"

enum { SLM_FIXED_ONE = 32768, SLM_SUM_LIMIT = 1 << 30 };

/* It keeps the sum within SLM_SUM_LIMIT, whatever it is asked for. */
typedef struct {
    int step;         /* the code for slm_step_value */
    double shrink;    /* below 1 if the weights were too large for any step */
    double unit;      /* the real weight of integer 1 */
    double bias_unit; /* the same for the bias */
    double largest, largest_bias;
    double allowance; /* what the integers' sizes may still add up to */
} slm_grid;

/* What slm_rt_rescale_q multiplies by, and the first code that gives at least `needed`. */
double slm_step_value(int code);
int slm_step_at_least(double needed);

/* The smallest step that holds some weights and their bias, or 0 if all are 0. */
double slm_step_needed(const slm_program *program, bool head, const double *weights, size_t count,
                       double bias);
slm_grid slm_grid_create(const slm_program *program, bool head, double step_needed);
double slm_grid_weight(slm_grid *grid, double weight);
double slm_grid_bias(const slm_grid *grid, double bias);

/* SLM_RT_PRODUCT_SHIFT, and SLM_RT_SCORE_BIAS_UNIT or SLM_RT_NODE_BIAS_UNIT. */
static inline int slm_product_shift(const slm_program *program)
{
    return program->precision == SLM_INT8 ? 0 : 8;
}

static inline int slm_bias_unit(const slm_program *program, bool head)
{
    return program->precision != SLM_INT8 ? 1 : head ? 1024 : 256;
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
