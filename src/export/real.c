/* The constants of a float or double program, and a simulation of templates/real.in that rounds
 * wherever it does. */
#include "export/real.h"

#include "model/coupling.h"

static slm_c_type real_type(const slm_program *p)
{
    return p->precision == SLM_FLOAT ? SLM_C_FLOAT : SLM_C_DOUBLE;
}

static inline double rounded(const slm_program *p, double value)
{
    return p->precision == SLM_FLOAT ? (float)value : value;
}

static slimelm_status add_copy(slm_program *p, slm_array_id id, const double *values, size_t count,
                               size_t columns, slm_ctx *ctx)
{
    SLM_TRY(slm_program_add(p, id, real_type(p), count, columns, ctx));
    for (size_t k = 0; k < count; k++)
        p->arrays[id].values[k] = values[k];
    return SLIMELM_OK;
}

static slimelm_status add_numbers(slm_program *p, slm_ctx *ctx)
{
    const slm_encoder *encoder = &p->model->encoder;
    const slm_input *end = encoder->inputs + encoder->input_count;
    size_t logs = 0, means = 0, k = 0;
    for (const slm_input *input = encoder->inputs; input < end; input++)
        if (input->kind == SLM_INPUT_NUMBER) {
            logs = input->log ? p->numbers : logs;
            means = input->mean != input->offset ? p->numbers : means;
        }
    SLM_TRY(slm_program_add(p, SLM_ARRAY_OFFSET, real_type(p), p->numbers, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_SCALE, real_type(p), p->numbers, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_MEAN, real_type(p), means, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_LOG_OFFSET, real_type(p), logs, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_LOG_SCALE, real_type(p), logs, 0, ctx));
    for (const slm_input *input = encoder->inputs; input < end; input++) {
        if (input->kind != SLM_INPUT_NUMBER)
            continue;
        SLM_VALUES(p, OFFSET)[k] = input->offset;
        SLM_VALUES(p, SCALE)[k] = input->scale;
        if (means)
            SLM_VALUES(p, MEAN)[k] = input->mean;
        if (input->log) {
            SLM_VALUES(p, LOG_OFFSET)[k] = input->log_offset;
            SLM_VALUES(p, LOG_SCALE)[k] = input->log_scale;
        }
        k++;
    }
    return SLIMELM_OK;
}

static slimelm_status add_targets(slm_program *p, slm_ctx *ctx)
{
    SLM_TRY(slm_program_add(p, SLM_ARRAY_TARGET_OFFSET, real_type(p), p->outputs, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_TARGET_SCALE, real_type(p), p->outputs, 0, ctx));
    for (size_t t = 0; t < p->outputs; t++) {
        SLM_VALUES(p, TARGET_OFFSET)[t] = p->model->encoder.targets[t].offset;
        SLM_VALUES(p, TARGET_SCALE)[t] = p->model->encoder.targets[t].scale;
    }
    return SLIMELM_OK;
}

slimelm_status slm_real_fill(slm_program *p, slm_ctx *ctx)
{
    size_t weighted = p->first[SLM_NODE_INPUT], features = p->layer.features;
    if (p->numbers > 0)
        SLM_TRY(add_numbers(p, ctx));
    SLM_TRY(add_copy(p, SLM_ARRAY_WEIGHT, p->layer.weights, weighted * features, features, ctx));
    SLM_TRY(add_copy(p, SLM_ARRAY_BIAS, p->layer.bias, weighted, 0, ctx));
    SLM_TRY(slm_program_add_head(p, real_type(p), p->head.weights, ctx));
    SLM_TRY(add_copy(p, SLM_ARRAY_HEAD_BIAS, p->head.bias, p->head.scores, 0, ctx));
    if (p->head.kind == SLM_HEAD_LINEAR)
        SLM_TRY(add_targets(p, ctx));
    for (slm_array *a = p->arrays; a < p->arrays + SLM_ARRAYS; a++)
        for (size_t k = 0; k < a->count && a->type == SLM_C_FLOAT; k++) {
            if (isinf(rounded(p, a->values[k])))
                return slm_fail(ctx, SLIMELM_ELIMIT,
                                "the model holds %g, which a float cannot; use --precision double",
                                a->values[k]);
            a->values[k] = rounded(p, a->values[k]);
        }
    return SLIMELM_OK;
}

static double encode_number(const slm_program *p, size_t k, double value)
{
    if (isnan(value))
        value = (SLM_VALUES(p, MEAN) ? SLM_VALUES(p, MEAN) : SLM_VALUES(p, OFFSET))[k];
    double z = rounded(p, rounded(p, value - SLM_VALUES(p, OFFSET)[k]) * SLM_VALUES(p, SCALE)[k]);
    double limit = rounded(p, SLM_FEATURE_LIMIT);
    z = z < limit ? fmax(z, -limit) : limit;
    if (!SLM_VALUES(p, LOG_SCALE) || SLM_VALUES(p, LOG_SCALE)[k] == 0)
        return z;
    z = copysign(rounded(p, log(rounded(p, 1 + fabs(z)))), z);
    return rounded(p, rounded(p, z - SLM_VALUES(p, LOG_OFFSET)[k]) * SLM_VALUES(p, LOG_SCALE)[k]);
}

static void encode(const slm_program *p, const double *raw, double *x)
{
    const slm_encoder *encoder = &p->model->encoder;
    for (size_t i = 0, k = 0; i < encoder->input_count; i++) {
        const slm_input *input = &encoder->inputs[i];
        if (input->kind == SLM_INPUT_NUMBER)
            x[input->feature] = encode_number(p, k++, rounded(p, raw[i]));
        else
            slm_encode_value(input, raw[i], x, 1);
    }
}

static double sigmoid(const slm_program *p, double z)
{
    double e = rounded(p, exp(-fabs(z)));
    return rounded(p, (z < 0 ? e : 1) / rounded(p, 1 + e));
}

static double node(const slm_program *p, size_t j, const double *x)
{
    size_t features = p->layer.features;
    slm_node_kind kind = p->layer.kind[j];
    if (kind == SLM_NODE_INPUT)
        return x[slm_program_pick(p, j)];
    const double *w = SLM_VALUES(p, WEIGHT) + j * features;
    double bias = SLM_VALUES(p, BIAS)[j], sum = kind == SLM_NODE_GAUSSIAN ? 0 : bias;
    for (size_t f = 0; f < features; f++) {
        double d = rounded(p, x[f] - w[f]);
        sum = rounded(p, sum + rounded(p, kind == SLM_NODE_GAUSSIAN ? d * d : w[f] * x[f]));
    }
    switch (kind) {
    case SLM_NODE_GAUSSIAN:
        return rounded(p, exp(rounded(p, -bias * sum)));
    case SLM_NODE_SIGMOID:
        return sigmoid(p, sum);
    case SLM_NODE_TANH:
        return p->precision == SLM_FLOAT ? rounded(p, 2 * sigmoid(p, 2 * sum) - 1) : tanh(sum);
    case SLM_NODE_RELU:
        return fmax(sum, 0);
    default:
        return sum;
    }
}

static void score(const slm_program *p, const double *h, double *scores)
{
    const double *terms = SLM_VALUES(p, TERMS), *source = SLM_VALUES(p, SOURCE);
    for (size_t s = 0, at = 0; s < p->head.scores; s++) {
        double sum = SLM_VALUES(p, HEAD_BIAS)[s];
        size_t count = terms ? (size_t)terms[s] : p->layer.nodes;
        for (size_t k = 0; k < count; k++, at++) {
            double term = SLM_VALUES(p, HEAD)[at] * h[terms ? (size_t)source[at] : k];
            sum = rounded(p, sum + rounded(p, term));
        }
        scores[s] = sum;
    }
}

/* Coupling is well conditioned, so its rounding is left out. */
static void finish(const slm_program *p, double *scores, double *work, double *out)
{
    if (p->head.kind == SLM_HEAD_LINEAR) {
        for (size_t t = 0; t < p->outputs; t++)
            out[t] = SLM_VALUES(p, TARGET_OFFSET)[t] +
                     rounded(p, SLM_VALUES(p, TARGET_SCALE)[t] * scores[t]);
    } else if (p->head.kind == SLM_HEAD_PAIRWISE) {
        for (size_t s = 0; s < p->head.scores; s++)
            scores[s] = fmin(fmax(sigmoid(p, scores[s]), SLM_PAIR_CLIP), 1 - SLM_PAIR_CLIP);
        slm_couple(scores, 1, p->outputs, work, out);
    } else {
        double top = 0, total = 0;
        for (size_t s = 0; s < p->head.scores; s++)
            top = fmax(top, scores[s]);
        for (size_t c = 0; c < p->outputs; c++) {
            out[c] = rounded(p, exp(rounded(p, (c ? scores[c - 1] : 0) - top)));
            total = rounded(p, total + out[c]);
        }
        for (size_t c = 0; c < p->outputs; c++)
            out[c] /= total;
    }
    for (size_t c = 0; c < p->outputs; c++)
        out[c] = rounded(p, out[c]);
}

slimelm_status slm_real_run(const slm_program *p, const double *raw, size_t rows, double *out,
                            slm_ctx *ctx)
{
    SLM_ARENA(arena);
    double *x, *h, *scores, *work;
    SLM_NEW(ctx, &arena, x, p->layer.features);
    SLM_NEW(ctx, &arena, h, p->layer.nodes);
    SLM_NEW(ctx, &arena, scores, p->head.scores);
    SLM_NEW(ctx, &arena, work, p->outputs * p->outputs);
    for (size_t r = 0; r < rows; r++) {
        SLM_TRY(slm_poll(ctx));
        if (p->layer.nodes > 0)
            encode(p, raw + r * p->model->encoder.input_count, x);
        for (size_t j = 0; j < p->layer.nodes; j++)
            h[j] = node(p, j, x);
        score(p, h, scores);
        finish(p, scores, work, out + r * p->outputs);
    }
    return SLIMELM_OK;
}
