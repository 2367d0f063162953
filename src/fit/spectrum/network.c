/* Training is by small batches of fresh variants. A layer's matrix of weights moves by Muon, which
 * steps as far along a weak direction of the gradient as along a strong one, and so needs fewer
 * steps. The other numbers move by AdamW (Loshchilov and Hutter 2019). */
#include "fit/spectrum/network.h"

#include "base/parallel.h"

/* A step learns from the clips of so many passes, which threads may share. */
enum { PASSES = 2, BATCH = PASSES * SLM_CLIP_LANES };

/* The rates rise over the first part of a lesson, and then fall in a straight line to nothing. */
#define ADAM_RATE 0.02
#define MUON_RATE 0.04
#define WARMING 0.05
#define ADAM_DECAY 0.05
#define MUON_DECAY 0.03
#define MOMENTUM 0.9F
#define SQUARES_MOMENTUM 0.99F

/* What the passes measure is averaged over about the last 1 / this of them. */
#define RENEWAL 0.02F

/* This share of a label is spread over all the classes. */
#define SMOOTHING 0.1

/* A filter starts with this much of its middle tap alone, and the rest at random. */
#define PLAIN_START 0.7F

void slm_patch_network_free(slm_patch_network *network)
{
    slm_arena_free(&network->memory);
    *network = (slm_patch_network){0};
}

static float *take(float **next, size_t count)
{
    *next += count;
    return *next - count;
}

static slimelm_status make_numbers(const slm_spectrum *s, size_t outputs, slm_arena *arena,
                                   slm_patch_numbers *out, slm_ctx *ctx)
{
    out->count = outputs * (2 * slm_pooled_units(s) + 1);
    for (const slm_patch_layer *l = s->layers; l < s->layers + s->layer_count; l++)
        out->count += l->inputs * (l->taps + l->units) + 5 * l->units;
    SLM_NEW(ctx, arena, out->all, out->count);
    float *next = out->all;
    for (size_t k = 0; k < s->layer_count; k++) {
        const slm_patch_layer *l = &s->layers[k];
        out->layers[k].filters = take(&next, l->inputs * l->taps);
        out->layers[k].weights = take(&next, l->units * l->inputs);
        out->layers[k].gain = take(&next, l->units);
        out->layers[k].bias = take(&next, l->units);
        out->layers[k].mean = take(&next, l->units);
        out->layers[k].variance = take(&next, l->units);
        out->layers[k].peak = take(&next, l->units);
    }
    out->head = take(&next, outputs * 2 * slm_pooled_units(s));
    out->head_bias = take(&next, outputs);
    return SLIMELM_OK;
}

/* So that a sum of `terms` of them keeps its inputs' variance. */
static void draw(slm_random *random, float *values, size_t count, size_t terms)
{
    double most = sqrt(3 / (double)terms);
    for (size_t k = 0; k < count; k++)
        values[k] = (float)slm_random_uniform(random, -most, most);
}

slimelm_status slm_patch_network_create(const slm_spectrum *shape, const slm_clips *clips,
                                        size_t outputs, uint64_t seed, slm_patch_network *out,
                                        slm_ctx *ctx)
{
    *out = (slm_patch_network){.spectrum = *shape, .clips = clips, .outputs = outputs};
    SLM_TRY(make_numbers(shape, outputs, &out->memory, &out->numbers, ctx));
    slm_random random = slm_random_start(seed, "patches", 0);
    for (size_t k = 0; k < shape->layer_count; k++) {
        const slm_patch_layer *l = &shape->layers[k];
        draw(&random, out->numbers.layers[k].filters, l->inputs * l->taps, l->taps);
        draw(&random, out->numbers.layers[k].weights, l->units * l->inputs, l->inputs);
        for (size_t c = 0; c < l->inputs; c++) {
            float *f = out->numbers.layers[k].filters + c * l->taps;
            for (size_t t = 0; t < l->taps; t++)
                f[t] = f[t] * (1 - PLAIN_START) + (t == l->taps / 2 ? PLAIN_START : 0);
        }
        for (size_t u = 0; u < l->units; u++)
            out->numbers.layers[k].gain[u] = out->numbers.layers[k].variance[u] = 1;
    }
    return SLIMELM_OK;
}

slimelm_status slm_patch_pass_create(const slm_patch_network *network, slm_arena *arena,
                                     slm_patch_pass *pass, slm_ctx *ctx)
{
    const slm_spectrum *s = pass->shape = &network->spectrum;
    size_t row = s->frames * SLM_CLIP_LANES, widest = slm_level_count(s);
    pass->outputs = network->outputs;
    SLM_NEW(ctx, arena, pass->values[0], widest * row);
    for (size_t k = 0; k < s->layer_count; k++) {
        const slm_patch_layer *l = &s->layers[k];
        row -= (l->taps - 1) * SLM_CLIP_LANES;
        widest = slm_max(widest, l->units);
        SLM_NEW(ctx, arena, pass->filtered[k], l->inputs * row);
        SLM_NEW(ctx, arena, pass->sums[k], l->units * row);
        SLM_NEW(ctx, arena, pass->values[k + 1], l->units * row);
    }
    SLM_NEW(ctx, arena, pass->features, 2 * slm_pooled_units(s) * SLM_CLIP_LANES);
    SLM_NEW(ctx, arena, pass->scores, pass->outputs * SLM_CLIP_LANES);
    for (size_t k = 0; k < SLM_LENGTH(pass->slopes); k++)
        SLM_NEW(ctx, arena, pass->slopes[k], widest * (s->frames + 1) * SLM_CLIP_LANES);
    return make_numbers(s, pass->outputs, arena, &pass->gradient, ctx);
}

typedef struct {
    slm_arena memory;
    slm_patch_network *network;
    const slm_lesson *lesson;
    slm_patch_pass passes[PASSES];
    slm_patch_numbers momentum, squares;
    float *work;
    size_t step, batch[BATCH];
    double mean_weight;
} trainer;

static void free_trainer(trainer *t)
{
    slm_arena_free(&t->memory);
}

/* Replaces one clip's scores by the slopes of its loss. */
static void find_errors(const trainer *t, size_t clip, float *scores)
{
    const slm_data *data = t->lesson->data;
    size_t count = data->outputs;
    float top = -INFINITY, sum = 0;
    for (size_t o = 0; o < count && data->classes; o++)
        top = fmaxf(top, scores[o * SLM_CLIP_LANES]);
    for (size_t o = 0; o < count && data->classes; o++)
        sum += scores[o * SLM_CLIP_LANES] = expf(fmaxf(scores[o * SLM_CLIP_LANES] - top, -30));
    for (size_t o = 0; o < count; o++) {
        double answer = scores[o * SLM_CLIP_LANES], target = slm_target_value(data, clip, o);
        if (data->classes) {
            answer /= sum;
            target += SMOOTHING * (1 / (double)count - target);
        } else if (t->lesson->task == SLM_TASK_MULTILABEL) {
            answer = 1 / (1 + exp(fmin(-answer, 30)));
        }
        scores[o * SLM_CLIP_LANES] =
            (float)((answer - target) * slm_weight(data, clip) / t->mean_weight / BATCH);
    }
}

static slimelm_status run_pass(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker, (void)ctx;
    trainer *t = argument;
    const slm_lesson *lesson = t->lesson;
    slm_patch_pass *pass = &t->passes[task];
    const size_t *batch = t->batch + task * SLM_CLIP_LANES;
    slm_random random = slm_random_start(lesson->seed, "variants", t->step * PASSES + task);
    for (size_t lane = 0; lane < SLM_CLIP_LANES; lane++) {
        size_t other = slm_row(lesson->rows, slm_random_below(&random, lesson->rows.count));
        slm_vary_clip(t->network->clips, batch[lane], other, lesson->variety, &random,
                      pass->values[0] + lane);
    }
    slm_patch_kernels()->forward(&t->network->numbers, pass);
    for (size_t lane = 0; lane < SLM_CLIP_LANES; lane++)
        find_errors(t, batch[lane], pass->scores + lane);
    slm_patch_kernels()->backward(&t->network->numbers, pass);
    return SLIMELM_OK;
}

/* `values` are some of the network's numbers. */
static void step_by_adam(trainer *t, float *values, size_t count, double pace, double decay)
{
    size_t first = (size_t)(values - t->network->numbers.all);
    const float *gradient = t->passes[0].gradient.all + first;
    float *momentum = t->momentum.all + first, *squares = t->squares.all + first;
    float keep = (float)(1 - pace * ADAM_RATE * decay);
    float rate = (float)(pace * ADAM_RATE * sqrt(1 - pow(SQUARES_MOMENTUM, (double)t->step + 1)) /
                         (1 - pow(MOMENTUM, (double)t->step + 1)));
    for (size_t k = 0; k < count; k++) {
        float g = gradient[k] + 1e-15F; /* so that no average becomes subnormal, and slow */
        momentum[k] += (1 - MOMENTUM) * (g - momentum[k]);
        squares[k] += (1 - SQUARES_MOMENTUM) * (g * g - squares[k]);
        values[k] = keep * values[k] - rate * momentum[k] / (sqrtf(squares[k]) + 1e-8F);
    }
}

static void step_by_muon(trainer *t, size_t layer, double pace)
{
    const slm_patch_layer *l = &t->network->spectrum.layers[layer];
    float *weights = t->network->numbers.layers[layer].weights;
    float *direction = t->passes[0].gradient.layers[layer].weights;
    float *momentum = t->momentum.layers[layer].weights;
    size_t count = l->units * l->inputs;
    for (size_t k = 0; k < count; k++) {
        momentum[k] = MOMENTUM * momentum[k] + direction[k] + 1e-15F;
        direction[k] += MOMENTUM * momentum[k];
    }
    slm_patch_kernels()->orthogonalise(direction, l->units, l->inputs, t->work);
    float rate = (float)(pace * MUON_RATE), keep = (float)(1 - pace * MUON_RATE * MUON_DECAY);
    for (size_t k = 0; k < count; k++)
        weights[k] = keep * weights[k] - rate * direction[k];
}

static void take_step(trainer *t)
{
    const slm_spectrum *s = &t->network->spectrum;
    slm_patch_numbers *net = &t->network->numbers, *gradient = &t->passes[0].gradient;
    double done = ((double)t->step + 0.5) / (double)t->lesson->steps;
    double pace = fmin(done / WARMING, (1 - done) / (1 - WARMING));
    for (size_t pass = 1; pass < PASSES; pass++)
        for (size_t k = 0; k < net->count; k++)
            gradient->all[k] += t->passes[pass].gradient.all[k];
    float renewal = fmaxf(RENEWAL, 4 / (float)t->lesson->steps);
    for (size_t k = 0; k < s->layer_count; k++) {
        const slm_patch_layer *l = &s->layers[k];
        step_by_adam(t, net->layers[k].filters, l->inputs * l->taps, pace, ADAM_DECAY);
        step_by_muon(t, k, pace);
        step_by_adam(t, net->layers[k].gain, 2 * l->units, pace, 0); /* and the bias */
        for (size_t u = 0; u < 3 * l->units; u++) /* the mean, the variance and the peak */
            net->layers[k].mean[u] +=
                renewal * (gradient->layers[k].mean[u] / (float)PASSES - net->layers[k].mean[u]);
    }
    step_by_adam(t, net->head, t->network->outputs * 2 * slm_pooled_units(s), pace, ADAM_DECAY);
    step_by_adam(t, net->head_bias, t->network->outputs, pace, 0);
}

slimelm_status slm_train_patches(slm_patch_network *network, const slm_lesson *lesson, slm_ctx *ctx)
{
    SLM_SCOPED(trainer, t, free_trainer);
    t.network = network;
    t.lesson = lesson;
    size_t count = lesson->rows.count, *order;
    SLM_NEW(ctx, &t.memory, order, count);
    SLM_NEW(ctx, &t.memory, t.work, (size_t)SLM_MUON_WORK);
    SLM_TRY(make_numbers(&network->spectrum, network->outputs, &t.memory, &t.momentum, ctx));
    SLM_TRY(make_numbers(&network->spectrum, network->outputs, &t.memory, &t.squares, ctx));
    for (size_t pass = 0; pass < PASSES; pass++)
        SLM_TRY(slm_patch_pass_create(network, &t.memory, &t.passes[pass], ctx));
    for (size_t i = 0; i < count; i++)
        t.mean_weight += slm_weight(lesson->data, slm_row(lesson->rows, i)) / (double)count;
    SLM_ASSERT(count > 0);
    slm_random random = slm_random_start(lesson->seed, "batches", 0);
    for (size_t seen = 0; t.step < lesson->steps; t.step++) {
        for (size_t k = 0; k < BATCH; k++, seen++) {
            if (seen % count == 0)
                slm_random_order(&random, order, count);
            t.batch[k] = slm_row(lesson->rows, order[seen % count]);
        }
        SLM_TRY(slm_parallel(ctx, NULL, PASSES, run_pass, &t));
        take_step(&t);
        SLM_TRY(slm_progress(ctx, "training patches", (double)t.step / (double)lesson->steps));
    }
    return SLIMELM_OK;
}
