/* The calls from inputs to features. */
#include "compile/stages.h"

/* Those with logarithms come last, and are bent after they are scaled. */
slimelm_status slm_lower_real_numbers(slm_program *p, slm_ctx *ctx)
{
    size_t count = slm_number_count(p), logs = p->inputs_of[SLM_LOGARITHMS].count, fills = 0;
    if (count == 0)
        return SLIMELM_OK;
    for (size_t k = 0; k < count; k++) {
        const slm_input *input = slm_input_of(p, SLM_PLAIN_NUMBERS, k);
        fills = slm_input_fill(input) != input->offset ? count : fills;
    }
    slm_c_type real = slm_real_type(p);
    slm_array *offset, *scale, *fill, *log_offset, *log_scale;
    slm_argument from[2];
    SLM_TRY(slm_positions(p, "number_source", p->inputs, p->input, count, from, ctx));
    SLM_TRY(slm_constants(p, "offset", "subtracted from each number", real, count, &offset, ctx));
    SLM_TRY(slm_constants(p, "scale", "then multiplies it", real, count, &scale, ctx));
    SLM_TRY(slm_constants(p, "fill", "stands in for a missing number", real, fills, &fill, ctx));
    SLM_TRY(slm_constants(p, "log_offset", "subtracted after a logarithm", real, logs, &log_offset,
                          ctx));
    SLM_TRY(slm_constants(p, "log_scale", "then multiplies it", real, logs, &log_scale, ctx));
    for (size_t k = 0; k < count; k++) {
        const slm_input *input = slm_input_of(p, SLM_PLAIN_NUMBERS, k);
        offset->values[k] = input->offset;
        scale->values[k] = input->scale;
        if (fill)
            fill->values[k] = slm_input_fill(input);
    }
    SLM_CALL(p, p->hidden, "numbers", from[0], from[1], offset, scale, fill ? fill : offset, count,
             p->x);
    if (logs == 0)
        return SLIMELM_OK;
    for (size_t k = 0; k < logs; k++) {
        log_offset->values[k] = slm_input_of(p, SLM_LOGARITHMS, k)->log_offset;
        log_scale->values[k] = slm_input_of(p, SLM_LOGARITHMS, k)->log_scale;
    }
    SLM_CALL(p, p->hidden, "logs", log_offset, log_scale, logs, SLM_AT(p->x, count - logs));
    return SLIMELM_OK;
}

static slimelm_status add_codes(slm_program *p, slm_ctx *ctx)
{
    slm_run run = p->inputs_of[SLM_CODES];
    size_t all = 0;
    for (size_t k = 0; k < run.count; k++)
        all += slm_input_of(p, SLM_CODES, k)->category_count;
    slm_array *levels, *values;
    slm_argument from[2];
    SLM_TRY(slm_positions(p, "code_source", p->inputs, p->input + run.first, run.count, from, ctx));
    SLM_TRY(slm_constants(p, "code_levels", "each coded input's number of categories", SLM_C_INDEX,
                          run.count, &levels, ctx));
    SLM_TRY(
        slm_constants(p, "code", "each category's feature", slm_weight_type(p), all, &values, ctx));
    double *value = values->values, largest = 1;
    for (size_t k = 0; k < run.count; k++) {
        const slm_input *input = slm_input_of(p, SLM_CODES, k);
        levels->values[k] = (double)input->category_count;
        for (size_t c = 0; c < input->category_count; c++, value++) {
            *value =
                input->slot[c] < 0 ? 0 : input->values[c] * (p->gain ? p->gain[run.first + k] : 1);
            largest = fmax(largest, fabs(*value));
        }
    }
    double unit = p->precision == SLM_INT8 ? fmin(ceil(largest / INT8_MAX), 258) : 1;
    for (size_t k = 0; p->gain && k < all; k++)
        values->values[k] = round(values->values[k] / unit);
    SLM_CALL(p, p->hidden, slm_twin(p, "codes"), from[0], from[1], levels, values, run.count,
             SLM_AT(p->x, run.first), unit);
    return SLIMELM_OK;
}

slimelm_status slm_lower_categories(slm_program *p, slm_ctx *ctx)
{
    if (p->inputs_of[SLM_CODES].count > 0)
        SLM_TRY(add_codes(p, ctx));
    slm_run run = p->inputs_of[SLM_CATEGORIES];
    if (run.count == 0)
        return SLIMELM_OK;
    size_t all = 0, features = 0;
    for (size_t k = 0; k < run.count; k++) {
        all += slm_input_of(p, SLM_CATEGORIES, k)->category_count;
        features += slm_input_of(p, SLM_CATEGORIES, k)->width;
    }
    slm_array *levels, *width, *slots;
    slm_argument from[2], to = SLM_AT(p->x, p->layer.features - features);
    SLM_TRY(
        slm_positions(p, "category_source", p->inputs, p->input + run.first, run.count, from, ctx));
    SLM_TRY(slm_constants(p, "levels", "each input's number of categories", SLM_C_INDEX, run.count,
                          &levels, ctx));
    SLM_TRY(
        slm_constants(p, "width", "its number of features", SLM_C_INDEX, run.count, &width, ctx));
    SLM_TRY(slm_constants(p, "slot", "the feature that each category sets, from 1", SLM_C_INDEX,
                          all, &slots, ctx));
    for (size_t k = 0, slot = 0; k < run.count; k++) {
        const slm_input *input = slm_input_of(p, SLM_CATEGORIES, k);
        levels->values[k] = (double)input->category_count;
        width->values[k] = (double)input->width;
        for (size_t c = 0; c < input->category_count; c++)
            slots->values[slot++] = input->slot[c] + 1;
    }
    slm_loops(SLM_CALL(p, p->hidden, slm_twin(p, "categories"), from[0], from[1], levels, width,
                       slots, run.count, to, p->gain ? p->gain[run.first] : 1),
              run.count, features);
    return SLIMELM_OK;
}
