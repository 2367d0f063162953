#include "stage/interval/doubt.h"

#include "base/random.h"
#include "model/predict.h"
#include "model/ranges.h"

/* The predictions that measuring should take, and the bounds on its rows. */
enum { PREDICTIONS = 2048, FEWEST_ROWS = 8, MOST_ROWS = 256 };

slm_doubt_rule slm_doubt_rule_of(const slm_input *input)
{
    double error = input->missing_error;
    if (input->kind == SLM_INPUT_CATEGORY)
        return (slm_doubt_rule){0, nextafterf((float)input->category_count, 0), 0, error};
    double slope = error / (SLM_DOUBT_DEVIATIONS * input->deviation);
    return (slm_doubt_rule){input->min, input->max, slope > 0 && isfinite(slope) ? slope : 0,
                            error};
}

double slm_doubt(const slm_encoder *encoder, const double *raw)
{
    double doubt = 0;
    for (size_t k = 0; k < encoder->input_count; k++) {
        slm_doubt_rule rule = slm_doubt_rule_of(&encoder->inputs[k]);
        if (!(raw[k] >= rule.low && raw[k] <= rule.high))
            doubt += isnan(raw[k]) || rule.slope == 0
                         ? rule.missing
                         : rule.slope * fmax(rule.low - raw[k], raw[k] - rule.high);
    }
    return fmin(doubt, SLM_FEATURE_LIMIT);
}

/* The largest, over the targets, of the root mean square difference in scaled units. */
static double largest_error(const slm_encoder *encoder, const double *a, const double *b,
                            const double *weight, size_t rows)
{
    double largest = 0;
    for (size_t t = 0, targets = encoder->target_count; t < targets; t++) {
        double squares = 0, total = 0;
        for (size_t i = 0, at = t; i < rows; i++, at += targets) {
            squares += weight[i] * pow((a[at] - b[at]) / encoder->targets[t].scale, 2);
            total += weight[i];
        }
        largest = fmax(largest, sqrt(squares / total));
    }
    return fmin(largest, SLM_FEATURE_LIMIT);
}

slimelm_status slm_measure_missing_errors(slimelm_model *model, const slm_encoder *made_by,
                                          const slm_data *data, slm_ctx *ctx)
{
    slm_encoder *encoder = &model->encoder;
    size_t inputs = encoder->input_count;
    if (!slm_has_intervals(&model->intervals) || inputs == 0 || data->rows == 0)
        return SLIMELM_OK;
    size_t rows = slm_min(slm_max(PREDICTIONS / inputs, FEWEST_ROWS), MOST_ROWS);
    rows = slm_min(rows, data->rows);
    SLM_ARENA(scratch);
    double *raw, *saved, *weight, *whole, *without;
    SLM_NEW(ctx, &scratch, raw, rows * inputs);
    SLM_NEW(ctx, &scratch, saved, rows);
    SLM_NEW(ctx, &scratch, weight, rows);
    SLM_NEW(ctx, &scratch, whole, rows * encoder->target_count);
    SLM_NEW(ctx, &scratch, without, rows * encoder->target_count);
    for (size_t i = 0; i < rows; i++) { /* one row from each stretch, as tables are often sorted */
        size_t first = i * data->rows / rows, length = (i + 1) * data->rows / rows - first;
        size_t row = first + (size_t)(slm_mix(i + 1) % length);
        weight[i] = slm_weight(data, row);
        slm_raw_row(model, made_by, data->x + row * data->features, raw + i * inputs);
    }
    SLM_TRY(slm_predict_raw(model, raw, rows, whole, ctx));
    for (size_t k = 0; k < inputs; k++) {
        SLM_TRY(slm_poll(ctx));
        for (size_t i = 0; i < rows; i++) {
            saved[i] = raw[i * inputs + k];
            raw[i * inputs + k] = NAN;
        }
        SLM_TRY(slm_predict_raw(model, raw, rows, without, ctx));
        encoder->inputs[k].missing_error = largest_error(encoder, whole, without, weight, rows);
        for (size_t i = 0; i < rows; i++)
            raw[i * inputs + k] = saved[i];
    }
    return SLIMELM_OK;
}
