#include "stage/interval/extra_error.h"

slm_error_ramp slm_error_ramp_of(const slm_input *input)
{
    double error = input->missing_error;
    if (input->kind == SLM_INPUT_CATEGORY)
        return (slm_error_ramp){0, nextafterf((float)input->category_count, 0), 0, error};
    double slope = error / (SLM_RAMP_DEVIATIONS * input->deviation);
    return (slm_error_ramp){input->min, input->max, slope > 0 && isfinite(slope) ? slope : 0,
                            error};
}

double slm_extra_error(const slm_encoder *encoder, const double *raw)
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
