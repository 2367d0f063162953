/* A model of a signal, on samples as they arrive. The latest window is the one row of a table, so
 * its answers are those of slimelm_predict, and stages carry their state from one to the next. */
#include "model/predict.h"
#include "stage/events/events.h"

#include <slimelm/events.h>
#include <stdlib.h>
#include <string.h>

struct slimelm_stream {
    slm_arena memory;
    const slimelm_model *model;
    slimelm_table *table;
    slm_windows *windows; /* the table's */
    slm_carry carry;
    size_t places;    /* a window, and the samples by which its answer follows it */
    double *samples;  /* channels x places */
    bool *repeated;   /* likewise: it was missing */
    double *latest;   /* of each channel, or NAN until one comes */
    ptrdiff_t filled; /* below 0 while samples between windows are passed over */
    double *answer;
};

void slimelm_stream_free(slimelm_stream *s)
{
    if (!s)
        return;
    slimelm_table_free(s->table);
    slm_carry_free(&s->carry);
    slm_arena_free(&s->memory);
    free(s);
}

static void release(slimelm_stream **s)
{
    slimelm_stream_free(*s);
}

void slimelm_stream_reset(slimelm_stream *s)
{
    if (!s)
        return;
    s->filled = 0;
    s->windows->continues = false;
    for (size_t c = 0; c < s->windows->channels; c++)
        s->latest[c] = NAN;
}

static slimelm_status make_table(slimelm_stream *s, const slm_front *front, slm_ctx *ctx)
{
    slm_arena *memory;
    SLM_TRY(slimelm_table_create(1, &s->table, ctx->err));
    for (size_t c = 0; c < front->channel_count; c++)
        SLM_TRY(slimelm_table_add_numbers(s->table, front->channels[c].name,
                                          s->samples + c * s->places, 1, ctx->err));
    SLM_TRY(slm_table_add_runs(s->table, front->channel_count, front->length, &s->windows, &memory,
                               ctx));
    SLM_NEW(ctx, memory, s->windows->repeated, front->channel_count);
    for (size_t c = 0; c < front->channel_count; c++) {
        s->windows->column[c] = c;
        s->windows->repeated[c] = s->repeated + c * s->places;
        s->windows->samples[c] = s->samples + c * s->places;
    }
    s->windows->hop = front->hop;
    s->windows->carry = &s->carry;
    SLM_NEW(ctx, memory, s->windows->stretch, 1);
    return SLIMELM_OK;
}

slimelm_status slimelm_stream_create(const slimelm_model *model, slimelm_stream **out,
                                     slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (out)
        *out = NULL;
    if (!model || !out)
        return slm_fail(ctx, SLIMELM_EINVAL, "the model and the output must not be NULL");
    const slm_front *front = slm_model_front(model);
    if (!front)
        return slm_fail(ctx, SLIMELM_EMODEL,
                        "this model reads rows, not the samples of a signal, so it has no stream");
    SLM_SCOPED(slimelm_stream *, s, release);
    if (!(s = calloc(1, sizeof *s)))
        return slm_no_memory(ctx);
    s->model = model;
    s->places = front->length + (model->events ? model->events->delay : 0);
    SLM_NEW(ctx, &s->memory, s->samples, front->channel_count * s->places);
    SLM_NEW(ctx, &s->memory, s->repeated, front->channel_count * s->places);
    SLM_NEW(ctx, &s->memory, s->latest, front->channel_count);
    SLM_NEW(ctx, &s->memory, s->answer, slm_encoder_outputs(&model->encoder));
    SLM_TRY(make_table(s, front, ctx));
    slimelm_stream_reset(s);
    *out = s;
    s = NULL;
    return SLIMELM_OK;
}

/* Returns whether an answer is due. */
static bool add_sample(slimelm_stream *s, const slm_front *front, const double *sample)
{
    if (s->filled == (ptrdiff_t)s->places) {
        s->filled -= (ptrdiff_t)front->hop;
        for (size_t c = 0; c < front->channel_count && s->filled > 0; c++) {
            size_t first = c * s->places, kept = (size_t)s->filled;
            memmove(s->samples + first, s->samples + first + front->hop, kept * sizeof *s->samples);
            memmove(s->repeated + first, s->repeated + first + front->hop, kept);
        }
    }
    for (size_t c = 0; c < front->channel_count; c++) {
        bool missing = isnan(sample[c]) || slm_is_error_code(&front->channels[c].codes, sample[c]);
        s->latest[c] = missing ? s->latest[c] : sample[c];
        if (s->filled >= 0) {
            s->samples[c * s->places + (size_t)s->filled] = s->latest[c];
            s->repeated[c * s->places + (size_t)s->filled] = missing;
        }
    }
    return ++s->filled == (ptrdiff_t)s->places;
}

static slimelm_status answer_window(slimelm_stream *s, int *answer, slm_ctx *ctx)
{
    const slimelm_model *model = s->model;
    slm_rows row = {.count = 1};
    double label = 0;
    s->carry.table++;
    SLM_TRY(slm_predict_rows(model, s->table, row, s->answer, ctx));
    if (model->events)
        SLM_TRY(slm_run_stage(&slm_stage_events, model,
                              &(slm_flow){s->table, row, s->answer, &label, 1}, ctx));
    else if (model->encoder.task == SLM_TASK_CLASSIFICATION)
        label = (double)slimelm_decide(model, s->answer);
    else if (model->encoder.task == SLM_TASK_ANOMALY)
        label = s->answer[0] > 1;
    s->windows->continues = true;
    *answer = (int)label;
    return SLIMELM_OK;
}

slimelm_status slimelm_stream_push(slimelm_stream *s, const double *samples, size_t count,
                                   size_t *used, int *answer, double *out, slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (!s || (!samples && count) || !used || !answer || !out)
        return slm_fail(ctx, SLIMELM_EINVAL, "the stream, samples and outputs must not be NULL");
    const slm_front *front = slm_model_front(s->model);
    ctx->threads = 1;
    *answer = SLIMELM_WAITING;
    for (*used = 0; *used < count && *answer == SLIMELM_WAITING;) {
        const double *sample = samples + *used * front->channel_count;
        for (size_t c = 0; c < front->channel_count; c++)
            if (isinf(sample[c]))
                return slm_fail(ctx, SLIMELM_EDATA, "a sample of '%.80s' is infinite",
                                front->channels[c].name);
        ++*used;
        if (add_sample(s, front, sample))
            SLM_TRY(answer_window(s, answer, ctx));
    }
    if (*answer != SLIMELM_WAITING)
        memcpy(out, s->answer, slm_encoder_outputs(&s->model->encoder) * sizeof *out);
    return SLIMELM_OK;
}
