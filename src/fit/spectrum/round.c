/* From a trained network to the integers of device/spectrum.h. */
#include "fit/spectrum/network.h"

/* A unit's byte holds at least this many times the highest value of a usual pass. */
#define HEADROOM 1.3

/* A layer's inputs, or the pooled values: each real one is offset + unit x its byte. */
typedef struct {
    double unit[SLM_MAX_UNITS], offset[SLM_MAX_UNITS];
} meaning;

/* Gives what the integer 1 stands for. */
static double round_to_bytes(const double *values, size_t count, int8_t *out)
{
    double largest = 1e-30;
    for (size_t k = 0; k < count; k++)
        largest = fmax(largest, fabs(values[k]));
    for (size_t k = 0; k < count; k++)
        out[k] = (int8_t)round(values[k] / largest * INT8_MAX);
    return largest / INT8_MAX;
}

static void round_filters(const float *real, slm_patch_layer *l, const meaning *in, meaning *out)
{
    for (size_t c = 0; c < l->inputs; c++) {
        double taps[SLM_MAX_FILTER], sum = 0;
        for (size_t k = 0; k < l->taps; k++)
            taps[k] = real[c * l->taps + k];
        double quantum = round_to_bytes(taps, l->taps, l->filters + c * l->taps);
        for (size_t k = 0; k < l->taps; k++)
            sum += quantum * l->filters[c * l->taps + k];
        out->unit[c] = ldexp(quantum * in->unit[c], SLM_RT_FILTER_SHIFT);
        out->offset[c] = sum * in->offset[c] + out->unit[c] / 2; /* the shift rounds down */
    }
}

static void round_unit(const slm_patch_numbers *net, size_t k, size_t u, const meaning *filtered,
                       slm_patch_layer *l, meaning *out)
{
    double gain =
        net->layers[k].gain[u] / sqrt((double)(net->layers[k].variance[u] + SLM_LEAST_VARIANCE));
    double bias = net->layers[k].bias[u] - gain * net->layers[k].mean[u], weights[SLM_MAX_UNITS];
    int8_t *rounded = l->weights + u * l->inputs;
    for (size_t c = 0; c < l->inputs; c++)
        weights[c] = gain * net->layers[k].weights[u * l->inputs + c] * filtered->unit[c];
    double quantum = round_to_bytes(weights, l->inputs, rounded);
    for (size_t c = 0; c < l->inputs; c++)
        bias += quantum * rounded[c] * filtered->offset[c] / filtered->unit[c];
    double finest =
        fmax(ldexp(HEADROOM * net->layers[k].peak[u] / UINT8_MAX, -SLM_RT_PATCH_BIAS_SHIFT),
             fabs(bias) / (INT16_MAX - UINT8_MAX));
    int shift = (int)fmin(fmax(ceil(log2(fmax(finest / quantum, 1))), 0), 31);
    double fine = ldexp(quantum, shift), half = ldexp(0.5, SLM_RT_PATCH_BIAS_SHIFT);
    l->shifts[u] = (uint8_t)shift;
    l->bias[u] = (int16_t)fmin(fmax(round(bias / fine + half), -INT16_MAX), INT16_MAX);
    out->unit[u] = ldexp(fine, SLM_RT_PATCH_BIAS_SHIFT);
    out->offset[u] = 0;
}

slimelm_status slm_round_patches(slm_patch_network *network, slm_ctx *ctx)
{
    slm_spectrum *s = &network->spectrum;
    const slm_patch_numbers *net = &network->numbers;
    slm_arena *memory = &network->memory;
    meaning values = {0}, filtered = {0};
    for (size_t c = 0; c < slm_level_count(s); c++) {
        values.unit[c] = network->clips->scale;
        values.offset[c] = -network->clips->centre[c] * values.unit[c];
    }
    for (size_t k = 0; k < s->layer_count; k++) {
        slm_patch_layer *l = &s->layers[k];
        SLM_TRY(slm_patch_layer_create(l, memory, ctx));
        round_filters(net->layers[k].filters, l, &values, &filtered);
        for (size_t u = 0; u < l->units; u++)
            round_unit(net, k, u, &filtered, l, &values);
    }
    size_t units = slm_pooled_units(s), places = slm_pooled_frames(s);
    SLM_ASSERT(units > 0);
    SLM_NEW(ctx, memory, network->weights, network->outputs * 2 * units);
    SLM_NEW(ctx, memory, network->bias, network->outputs);
    for (size_t o = 0; o < network->outputs; o++) {
        network->bias[o] = net->head_bias[o];
        for (size_t f = 0; f < 2 * units; f++) {
            double weight = net->head[o * 2 * units + f];
            network->weights[o * 2 * units + f] =
                weight * values.unit[f % units] / (f < units ? 1 : (double)places);
            network->bias[o] += weight * values.offset[f % units];
        }
    }
    return SLIMELM_OK;
}
