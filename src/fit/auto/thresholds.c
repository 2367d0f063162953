/* A threshold starts midway between two training values, which is often a value that a sensor can
 * give. It is moved clear of that value, to the very place where rounding to a float changes both
 * the input and a device's feature. */
#include "fit/auto/inputs.h"

#include "stage/encode/transform.h"

#include <float.h>

/* As slm_rt_numbers and slm_rt_logs compute it in single precision. */
static float float_feature(const slm_input *input, float raw)
{
    float x = (raw - (float)input->offset) * (float)input->scale;
    if (!input->log)
        return x;
    return (copysignf(logf(1 + fabsf(x)), x) - (float)input->log_offset) * (float)input->log_scale;
}

/* The new threshold, or the old one if floats cannot follow the input there. */
static double clear_of_rounding(const slm_input *input, double threshold)
{
    double edge = slm_decode_number(input, threshold);
    double of_feature = slm_decode_number(input, threshold + FLT_EPSILON * (1 + fabs(threshold)));
    double rounding = FLT_EPSILON * (fabs(edge) + fabs(edge - input->offset)) + (of_feature - edge);
    if (!(input->scale > 0 && fabs(edge) + 8 * rounding < FLT_MAX))
        return threshold;
    float low = (float)(edge + 2 * rounding), high = (float)(edge + 8 * rounding);
    float feature = float_feature(input, low);
    if (!(float_feature(input, high) > feature))
        return threshold;
    while (nextafterf(low, high) < high) {
        float middle = (float)(((double)low + high) / 2);
        *(float_feature(input, middle) > feature ? &high : &low) = middle;
    }
    double between = ((double)low + high) / 2;
    return slm_encode_number(input, (float)between == low ? between : nextafter(between, low));
}

static bool holds_a_row(const slm_data *data, size_t feature, double low, double high)
{
    for (size_t i = 0; i < data->rows; i++) {
        double x = data->x[i * data->features + feature];
        if (x > low && x <= high)
            return true;
    }
    return false;
}

static double settled(const slimelm_model *model, const slm_encoder *made_by, const slm_data *data,
                      slm_test test)
{
    const slm_input *input = model->encoder.inputs, *original = made_by->inputs;
    while (input->feature + input->width <= test.feature)
        input++;
    if (input->kind != SLM_INPUT_NUMBER)
        return test.threshold;
    while (original->column != input->column)
        original++;
    double moved = clear_of_rounding(input, test.threshold);
    return holds_a_row(data, original->feature, test.threshold, moved) ? test.threshold : moved;
}

void slm_settle_thresholds(slimelm_model *model, const slm_encoder *made_by, const slm_data *data)
{
    slm_layer *layer = &model->layer;
    /* Backwards, since a rule's last test is repeated by the later rules that divide it. */
    for (size_t j = layer->rule ? layer->nodes : 0; j--;) {
        if (layer->kind[j] != SLM_NODE_RULE)
            continue;
        size_t last = layer->rule[j].count - 1;
        slm_test test = layer->rule[j].test[last];
        double threshold = settled(model, made_by, data, test);
        for (slm_rule *rule = layer->rule + j; rule < layer->rule + layer->nodes; rule++)
            if (rule->count > last && rule->test[last].feature == test.feature &&
                rule->test[last].threshold == test.threshold)
                rule->test[last].threshold = threshold;
    }
}
