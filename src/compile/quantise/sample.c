/* The model keeps each input's range, mean and deviation, but not how inputs vary together. Its
 * nodes hint at that: fitted weights point along the data, and Gaussians sit among the rows. So
 * each row is drawn around one node, with independent noise to cover the other directions. */
#include "compile/quantise/quantise.h"

#include "base/random.h"
#include "model/ranges.h"
#include "stage/encode/transform.h"

/* Mean 0 and variance 1; nearly normal, and the same bits on every machine. */
static double bell(slm_random *random)
{
    double sum = 0;
    for (int k = 0; k < 3; k++)
        sum += slm_random_uniform(random, -1, 1);
    return sum;
}

double slm_feature_spread(const slm_input *input)
{
    double range =
        fabs(slm_encode_number(input, input->max) - slm_encode_number(input, input->min));
    return input->log ? fmin(1, range / 4) : fmin(fabs(input->deviation * input->scale), range);
}

static double decode(const slm_input *input, double z)
{
    return fmin(fmax(slm_decode_number(input, z), input->min), input->max);
}

static double draw_category(const slm_input *input, const double *centre, slm_random *random)
{
    size_t count = input->category_count;
    if (count == 0)
        return NAN;
    size_t start = slm_random_below(random, count);
    for (size_t k = 0; centre && k < count; k++) {
        size_t c = (start + k) % count;
        if (input->slot[c] >= 0 && centre[input->feature + (size_t)input->slot[c]] > 0.5)
            return (double)c;
    }
    return (double)start;
}

/* The root mean square of a node's weights, for features of unit spread. */
static double slope(const slm_encoder *encoder, const double *spread, const double *w)
{
    double sum = 0;
    for (size_t i = 0; i < encoder->input_count; i++)
        sum += pow(w[encoder->inputs[i].feature] * spread[i], 2);
    return sqrt(sum / (double)encoder->input_count);
}

static void draw_row(const slimelm_model *model, const double *spread, slm_random *random,
                     double *raw)
{
    const slm_layer *layer = &model->layer;
    const double *w = NULL, *centre = NULL;
    double along = 0, noise = 1;
    if (layer->nodes > 0) {
        size_t j = slm_random_below(random, layer->nodes);
        w = layer->weights + j * layer->features;
        centre = layer->kind[j] == SLM_NODE_GAUSSIAN ? w : NULL;
        double size = slope(&model->encoder, spread, w);
        along = size > 0 ? 0.7 * bell(random) / size : 0;
        noise = slm_random_uniform(random, 0.2, 1);
    }
    for (size_t i = 0; i < model->encoder.input_count; i++) {
        const slm_input *input = &model->encoder.inputs[i];
        if (input->kind == SLM_INPUT_CATEGORY) {
            raw[i] = draw_category(input, noise < 0.6 ? centre : NULL, random);
            continue;
        }
        double z = input->log ? 0 : slm_encode_number(input, input->mean);
        if (centre)
            z = centre[input->feature];
        else if (w)
            z += along * w[input->feature] * spread[i] * spread[i];
        raw[i] = decode(input, z + noise * spread[i] * bell(random));
    }
}

static bool within_reach(const slimelm_model *model, const double *raw, double *x, double *h)
{
    slm_encode_row(&model->encoder, raw, x);
    slm_layer_apply_block(&model->layer, x, 1, h);
    for (size_t j = 0; j < model->layer.nodes; j++)
        if (slm_node_reach(model, j) > 0 && fabs(h[j]) > slm_node_reach(model, j))
            return false;
    return true;
}

/* Independent noise can take a node where no real row does, so such a row moves to the middle. */
static slimelm_status rein_in(const slimelm_model *model, double *raw, size_t rows, slm_ctx *ctx)
{
    enum { MOST_HALVINGS = 8 };
    SLM_ARENA(arena);
    const slm_encoder *encoder = &model->encoder;
    bool bounded = true;
    for (size_t j = 0; j < model->layer.nodes; j++)
        bounded &= slm_node_reach(model, j) == 0;
    double *x, *h;
    SLM_NEW(ctx, &arena, x, encoder->features);
    SLM_NEW(ctx, &arena, h, model->layer.nodes);
    for (size_t r = 0; r < rows && !bounded; r++, raw += encoder->input_count)
        for (size_t turn = 0; turn < MOST_HALVINGS && !within_reach(model, raw, x, h); turn++)
            for (size_t i = 0; i < encoder->input_count; i++)
                if (encoder->inputs[i].kind == SLM_INPUT_NUMBER)
                    raw[i] = raw[i] / 2 + encoder->inputs[i].mean / 2;
    return SLIMELM_OK;
}

slimelm_status slm_sample_rows(const slimelm_model *model, const char *purpose, size_t rows,
                               slm_arena *arena, double **raw, slm_ctx *ctx)
{
    size_t inputs = model->encoder.input_count;
    double *spread;
    SLM_NEW(ctx, arena, spread, inputs);
    SLM_NEW(ctx, arena, *raw, slm_times(rows, inputs));
    for (size_t i = 0; i < inputs; i++)
        if (model->encoder.inputs[i].kind == SLM_INPUT_NUMBER)
            spread[i] = slm_feature_spread(&model->encoder.inputs[i]);
    slm_random random = slm_random_start(1, purpose, 0);
    for (size_t r = 0; r < rows && inputs > 0; r++)
        draw_row(model, spread, &random, *raw + r * inputs);
    SLM_TRY(rein_in(model, *raw, rows, ctx));
    /* A front's features are whole. */
    for (size_t k = 0; slm_model_front(model) && k < rows * inputs; k++)
        (*raw)[k] = round((*raw)[k]);
    return SLIMELM_OK;
}
