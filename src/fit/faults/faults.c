/* Sets how long a run of one sample is a fault, from the longest that training shows. */
#include "device/faults.h"
#include "fit/fitter.h"
#include "model/faults.h"

/* A limit is so many times the longest run of training, and no less than a share of the window or
 * a count of samples. A sensor at rest may repeat itself for long, and one that clips does not. */
typedef struct {
    size_t times, parts_of_window, least, least_alone; /* the last is for a front of length 1 */
} margin;

static const margin MISSING = {2, 4, 2, 8}, STUCK = {4, 2, 8, 64}, SATURATED = {4, 32, 4, 16};

/* The longest runs on one channel. */
typedef struct {
    size_t missing, equal, clipped; /* the last is at an end of 16 bits */
    size_t span;                    /* the longest that a run could have been */
} runs;

static slimelm_status find_runs(const slm_examples *e, const slm_channel *channel, size_t place,
                                runs *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_windows *windows = slm_table_windows(e->table);
    int16_t *samples, last = 0;
    SLM_NEW(ctx, &scratch, samples, windows->length);
    *out = (runs){0};
    for (size_t i = 0, run = 0, span = 0; i < e->rows.count; i++) {
        size_t row = slm_row(e->rows, i);
        if (windows->length > 1 || i == 0 || row != slm_row(e->rows, i - 1) + 1 ||
            (windows->stretch && windows->stretch[row] != windows->stretch[row - 1]))
            run = span = 0;
        slm_read_unfilled(channel, windows, place, row, samples);
        for (size_t t = 0; t < windows->length; t++) {
            run = samples[t] == last ? run + 1 : 1;
            last = samples[t];
            size_t *longest = last == INT16_MIN ? &out->missing : &out->equal;
            *longest = slm_max(*longest, run);
            if (last == INT16_MAX || last == -INT16_MAX)
                out->clipped = slm_max(out->clipped, run);
        }
        span += windows->length;
        out->span = slm_max(out->span, span);
    }
    return slm_poll(ctx);
}

/* No run is a fault if training's came near to the longest that it could have shown. */
static int16_t limit_for(margin m, size_t longest, size_t span, size_t length)
{
    size_t limit =
        slm_max(m.times * longest + 1,
                length > 1 ? slm_max(length / m.parts_of_window, m.least) : m.least_alone);
    if ((m.times - 1) * longest >= span || (length == 1 && limit > INT16_MAX))
        return 0;
    return (int16_t)(length > 1 ? slm_min(limit, length) : limit);
}

static int16_t bound_of(const slm_channel *channel, double raw)
{
    int sample = slm_channel_sample(channel, slm_channel_needs_double(channel), raw);
    return (int16_t)fmin(fmax(sample, 1 - INT16_MAX), INT16_MAX - 1);
}

/* Outside the training range, a short run is a sensor at its rail. That cannot be told on a channel
 * that often repeats itself, where only the ends of 16 bits count. */
static void set_limits(const slm_channel *channel, runs r, size_t length, int16_t *limits)
{
    limits[SLM_RT_MISSING_RUN] = limit_for(MISSING, r.missing, r.span, length);
    limits[SLM_RT_STUCK_RUN] = limit_for(STUCK, r.equal, r.span, length);
    bool repeats = limits[SLM_RT_STUCK_RUN] == 0;
    limits[SLM_RT_SATURATED_RUN] =
        limit_for(SATURATED, repeats ? r.clipped : r.equal, r.span, length);
    limits[SLM_RT_LOW] = bound_of(channel, repeats ? -INFINITY : channel->min);
    limits[SLM_RT_HIGH] = bound_of(channel, repeats ? INFINITY : channel->max);
}

static slimelm_status reserve(const slm_problem *problem, size_t size, slimelm_model *model,
                              slm_ctx *ctx)
{
    (void)problem;
    (void)size;
    const slm_front *front = slm_model_front(model);
    if (!front) /* the model is being measured without it */
        return SLIMELM_OK;
    SLM_NEW(ctx, &model->memory, model->faults, 1);
    SLM_NEW(ctx, &model->memory, model->faults->limits, front->channel_count * SLM_RT_LIMITS);
    return SLIMELM_OK;
}

/* A channel that --like keeps, and that nothing reads, cannot fail. */
static slimelm_status fit(const slm_problem *problem, size_t size, slimelm_model *model,
                          slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_front *front = slm_model_front(model);
    size_t *places;
    double *use;
    SLM_TRY(reserve(problem, size, model, ctx));
    SLM_TRY(slm_front_match(front, problem->examples->table, &scratch, &places, ctx));
    SLM_NEW(ctx, &scratch, use, front->channel_count);
    for (size_t k = 0; front->fixed && k < model->encoder.input_count; k++)
        slm_front_stage(model)->credit(model, k, 1, use);
    for (size_t c = 0; c < front->channel_count; c++) {
        runs r;
        if (model->encoder.input_count == 0 || (front->fixed && use[c] == 0))
            continue;
        SLM_TRY(find_runs(problem->examples, &front->channels[c], places[c], &r, ctx));
        if (slm_table_is_sound(problem->examples->table)) /* files are padded and gated */
            r.equal = slm_max(r.equal, front->length / STUCK.times);
        set_limits(&front->channels[c], r, front->length,
                   model->faults->limits + c * SLM_RT_LIMITS);
    }
    return SLIMELM_OK;
}

static bool wanted(const slm_problem *problem)
{
    return problem->examples && problem->examples->front;
}

const slm_side_fitter slm_faults_fitter = {.wanted = wanted, .reserve = reserve, .fit = fit};
