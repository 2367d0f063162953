#define SLM_RT_BITS 64
#include "stage/interval/predict.h"

#include "base/simd/kernels.h"
#include "device/faults.h"
#include "model/faults.h"
#include "model/predict.h"

enum { BLOCK_ROWS = 256 };

static double residual_quantile(const double *quantiles, double level)
{
    double place = level * SLM_QUANTILES;
    size_t above = slm_min((size_t)place, SLM_QUANTILES - 1);
    double low = above ? quantiles[above - 1] : 0;
    return low + (place - (double)above) * (quantiles[above] - low);
}

/* By bisection. */
double slm_normal_quantile(double level)
{
    double low = 0, high = 10;
    for (int step = 0; step < 60; step++) {
        double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) > 1 - level ? &low : &high) = middle;
    }
    return low;
}

/* [h 1]' covariance [h 1] */
static double posterior_variance(const double *covariance, const double *h, size_t nodes)
{
    double variance = 0;
    for (size_t j = 0; j <= nodes; j++) {
        const double *row = covariance + j * (nodes + 1);
        variance += (j < nodes ? h[j] : 1) * (slm_kernels()->dot(row, h, nodes) + row[nodes]);
    }
    return fmax(variance, 0);
}

slimelm_status slm_interval_formula_at(const slimelm_model *model, double level, size_t target,
                                       slm_interval_formula *out, slm_ctx *ctx)
{
    const slm_intervals *in = &model->intervals;
    if (model->encoder.task != SLM_TASK_REGRESSION)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "intervals are for regression; a classifier gives probabilities");
    if (!(level > 0 && level < 1))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "the interval's level must lie between 0 and 1, such as 0.9, not %g",
                        level);
    if (!slm_has_intervals(in))
        return slm_fail(ctx, SLIMELM_EINVAL, "this model holds nothing to make intervals from");
    const slm_target *units = &model->encoder.targets[target];
    size_t side = model->layer.nodes + 1;
    *out = (slm_interval_formula){
        .knots = slm_max(in->knots, 1),
        .gain = in->gain ? in->gain + target * side : NULL,
        .covariance = in->noise ? in->covariance + target * side * side : NULL,
        .noise = in->noise ? in->noise[target] : 0,
        .per_error = slm_normal_quantile(level) * units->scale,
        .floor = in->floor && in->floor[target] >= 0 ? in->floor[target] : -INFINITY};
    double factor = in->noise ? slm_normal_quantile(level)
                              : residual_quantile(in->quantiles + target * SLM_QUANTILES, level);
    out->half[0] = factor * units->scale;
    for (size_t k = 0; k < in->knots; k++) {
        out->at[k] = units->offset + units->scale * in->at[target * in->knots + k];
        out->half[k] = factor * units->scale * in->spread[target * in->knots + k];
    }
    return SLIMELM_OK;
}

slm_error_ramp slm_error_ramp_of(const slm_input *input)
{
    double error = input->missing_error;
    if (input->kind == SLM_INPUT_CATEGORY)
        return (slm_error_ramp){0, nextafterf((float)input->category_count, 0), 0, error};
    double slope = error / (SLM_RAMP_DEVIATIONS * input->deviation);
    return (slm_error_ramp){input->min, input->max, slope > 0 && isfinite(slope) ? slope : 0,
                            error};
}

/* For one row of slm_read_inputs' values, in scaled targets. */
static double extra_error_of(const slm_encoder *encoder, const double *raw)
{
    double extra_error = 0;
    for (size_t k = 0; k < encoder->input_count; k++) {
        slm_error_ramp ramp = slm_error_ramp_of(&encoder->inputs[k]);
        if (!(raw[k] >= ramp.low && raw[k] <= ramp.high))
            extra_error += isnan(raw[k]) || ramp.slope == 0
                               ? ramp.missing
                               : ramp.slope * fmax(ramp.low - raw[k], raw[k] - ramp.high);
    }
    return fmin(extra_error, SLM_FEATURE_LIMIT);
}

static double half_width(const slm_interval_formula *formula, double y, const double *h,
                         size_t nodes)
{
    double half = slm_between_knots(formula->at, formula->half, formula->knots, y);
    if (formula->covariance)
        return half * sqrt(formula->noise + posterior_variance(formula->covariance, h, nodes));
    if (!formula->gain)
        return half;
    double gain = slm_kernels()->dot(formula->gain, h, nodes) + formula->gain[nodes];
    return half * fmin(fmax(gain, SLM_LEAST_GAIN), SLM_MOST_GAIN);
}

slimelm_status slm_predict_interval(const slimelm_model *model, const slimelm_table *table,
                                    slm_rows rows, double level, double *lower, double *upper,
                                    slm_ctx *ctx)
{
    size_t targets = model->encoder.target_count, nodes = model->layer.nodes;
    SLM_ARENA(scratch);
    slm_interval_formula *formulas;
    double *raw, *h, *spoilt, *span, *factors = NULL;
    SLM_NEW(ctx, &scratch, formulas, slm_max(targets, 1));
    for (size_t t = 0; t < slm_max(targets, 1); t++)
        SLM_TRY(slm_interval_formula_at(model, level, t, &formulas[t], ctx));
    SLM_NEW(ctx, &scratch, h, BLOCK_ROWS * nodes);
    SLM_TRY(slm_model_inputs(model, table, rows, &scratch, &raw, ctx));
    SLM_TRY(slm_predict_raw(model, raw, rows.count, lower, ctx));
    if (slm_model_front(model) && slm_front_stage(model)->widen) {
        SLM_NEW(ctx, &scratch, factors, rows.count * targets);
        slm_flow flow = {.table = table, .rows = rows, .out = factors, .width = targets};
        SLM_TRY(slm_front_stage(model)->widen(model, &flow, ctx));
    }
    SLM_NEW(ctx, &scratch, span, 2 * targets);
    for (size_t t = 0; t < targets; t++)
        slm_fault_span(&model->encoder.targets[t], span + 2 * t);
    SLM_TRY(slm_find_spoilt(model, table, rows, &scratch, &spoilt, ctx));
    for (size_t i = 0; i < rows.count; i++) {
        if (i % BLOCK_ROWS == 0 && (formulas->gain || formulas->covariance))
            SLM_TRY(slm_node_outputs(model, raw + i * model->encoder.input_count,
                                     slm_min(BLOCK_ROWS, rows.count - i), h, ctx));
        double extra_error = extra_error_of(&model->encoder, raw + i * model->encoder.input_count);
        for (size_t t = 0, at = i * targets; t < targets; t++, at++) {
            double y = lower[at];
            double half = half_width(&formulas[t], y, h + i % BLOCK_ROWS * nodes, nodes);
            half = half * (factors ? factors[at] : 1) + formulas[t].per_error * extra_error;
            const slm_target *target = &model->encoder.targets[t];
            lower[at] = slm_within_bounds(target, fmax(y - half, formulas[t].floor));
            upper[at] = slm_within_bounds(target, fmax(y + half, formulas[t].floor));
            slm_rt_widen_by_faults(&(uint32_t){spoilt[i] != 0}, &y, span + 2 * t, 1, &lower[at],
                                   &upper[at]);
        }
    }
    return SLIMELM_OK;
}

slimelm_status slimelm_predict_interval(const slimelm_model *model, const slimelm_table *table,
                                        double level, const slimelm_options *options, double *lower,
                                        double *upper, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (!model || !table || ((!lower || !upper) && slimelm_table_rows(table)))
        return slm_fail(ctx, SLIMELM_EINVAL, "the model, table and output must not be NULL");
    return slm_predict_interval(model, table, slm_all_rows(table), level, lower, upper, ctx);
}
