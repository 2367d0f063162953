#include "compile/quantise/grid.h"

/* A quarter of a sum is kept for its bias, and the rest for its products. */
static slm_grid grid_limits(const slm_program *p, bool head)
{
    double product = ldexp(1, -slm_product_shift(p));
    return (slm_grid){.shrink = 1,
                      .unit = product,
                      .bias_unit = slm_bias_unit(p, head),
                      .largest = p->precision == SLM_INT8 ? INT8_MAX : INT16_MAX,
                      .largest_bias = p->precision == SLM_INT8 ? INT16_MAX : SLM_SUM_LIMIT / 4,
                      .allowance = floor(0.74 * SLM_SUM_LIMIT / (SLM_FIXED_ONE * product))};
}

double slm_step_needed(const slm_program *p, bool head, const double *weights, size_t count,
                       double bias)
{
    slm_grid limits = grid_limits(p, head);
    double largest = 0, total = 0;
    for (size_t k = 0; k < count; k++) {
        largest = fmax(largest, fabs(weights[k]));
        total += fabs(weights[k]);
    }
    /* The margins leave room for rounding, and for the head's refit. */
    return fmax(fmax(largest / limits.largest, 1.3 * total / limits.allowance) / limits.unit,
                1.2 * fabs(bias) / (limits.largest_bias * limits.bias_unit));
}

double slm_step_value(int code)
{
    return ldexp(8 + (code & 7), 4 - (code >> 3));
}

int slm_step_at_least(double needed)
{
    for (int shift = 31; shift >= 0; shift--)
        for (int code = 8 * shift; code < 8 * shift + 8; code++)
            if (slm_step_value(code) >= needed)
                return code;
    return 7;
}

slm_grid slm_grid_create(const slm_program *p, bool head, double step_needed)
{
    slm_grid grid = grid_limits(p, head);
    grid.step = slm_step_at_least(step_needed);
    double step = slm_step_value(grid.step);
    grid.shrink = fmin(1, step / step_needed);
    grid.unit *= step / grid.shrink;
    grid.bias_unit *= step / grid.shrink;
    return grid;
}

double slm_grid_weight(slm_grid *grid, double weight)
{
    double q = slm_within(round(weight / grid->unit), fmin(grid->largest, grid->allowance));
    grid->allowance -= fabs(q);
    return q;
}

double slm_grid_bias(const slm_grid *grid, double bias)
{
    return slm_within(round(bias / grid->bias_unit), grid->largest_bias);
}
