#include "stage/interval/doubt.h"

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
