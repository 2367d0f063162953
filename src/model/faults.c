#include "model/faults.h"

#include "base/store.h"
#include "device/faults.h"

slm_fault_answer slm_fault_answer_of(const slimelm_model *model)
{
    switch (model->encoder.task) {
    case SLM_TASK_CLASSIFICATION:
        return (slm_fault_answer){1, (int)model->encoder.class_count};
    case SLM_TASK_MULTILABEL:
        return (slm_fault_answer){1, 2};
    case SLM_TASK_ANOMALY:
        return (slm_fault_answer){SLM_FAULT_SCORE, 1};
    default:
        return (slm_fault_answer){0, 0};
    }
}

void slm_read_unfilled(const slm_channel *channel, const slm_windows *windows, size_t place,
                       size_t row, int16_t *out)
{
    bool wide = slm_channel_needs_double(channel);
    for (size_t t = 0; t < windows->length; t++) {
        double raw = slm_window_reading(windows, row, place, t);
        out[t] = INT16_MIN;
        if (!isnan(raw) && !slm_is_error_code(&channel->codes, raw))
            out[t] = slm_channel_sample(channel, wide, raw);
    }
}

/* What a device's watch holds for one channel. */
typedef struct {
    int16_t runs[3];
    uint32_t faults;
} watch;

static size_t state_size(const slimelm_model *model)
{
    return slm_model_front(model)->channel_count * sizeof(watch);
}

/* With no state, each row is a whole window. */
static slimelm_status run(const slimelm_model *model, const slm_flow *flow, void *state,
                          slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_front *front = slm_model_front(model);
    watch *watches = state;
    size_t *places;
    int16_t *samples;
    SLM_TRY(slm_front_match(front, flow->table, &scratch, &places, ctx));
    SLM_NEW(ctx, &scratch, samples, front->length);
    for (size_t i = 0; i < flow->rows.count; i++)
        for (size_t c = 0; c < front->channel_count; c++) {
            const int16_t *limits = model->faults->limits + c * SLM_RT_LIMITS;
            uint32_t faults[2];
            slm_read_unfilled(&front->channels[c], slm_table_windows(flow->table), places[c],
                              slm_row(flow->rows, i), samples);
            if (watches)
                slm_rt_watch_sample(watches[c].runs, &watches[c].faults, samples, limits, 1, 1);
            else
                slm_rt_window_faults(samples, limits, 1, (int)front->length, faults);
            flow->out[i * flow->width + c] = watches ? watches[c].faults : faults[0];
        }
    return SLIMELM_OK;
}

slimelm_status slm_find_faults(const slimelm_model *model, const slimelm_table *table,
                               slm_rows rows, const double *raw, slm_arena *arena, double **failed,
                               slm_ctx *ctx)
{
    const slm_front *front = slm_model_front(model);
    size_t count;
    const slm_input *ports = slm_model_ports(model, &count);
    SLM_NEW(ctx, arena, *failed, slm_times(rows.count, count));
    for (size_t k = 0; !front && raw && k < rows.count * count; k++)
        (*failed)[k] = isnan(raw[k]) && slm_input_is_required(model, &ports[k % count]);
    if (!front || !model->faults)
        return SLIMELM_OK;
    slm_flow flow = {.table = table, .rows = rows, .out = *failed, .width = count};
    return front->length > 1 ? run(model, &flow, NULL, ctx)
                             : slm_run_stage(&slm_stage_faults, model, &flow, ctx);
}

static uint32_t has_failed(const slimelm_model *model, const double *failed, size_t row)
{
    size_t channels = slm_model_front(model)->channel_count;
    for (size_t c = 0; c < channels; c++)
        if (failed[row * channels + c] != 0)
            return 1;
    return 0;
}

static size_t countdown_size(const slimelm_model *model)
{
    (void)model;
    return sizeof(uint32_t);
}

/* The flow's `in` is from slm_find_faults, for every row of the table. */
static slimelm_status count_down(const slimelm_model *model, const slm_flow *flow, void *spoilt,
                                 slm_ctx *ctx)
{
    (void)ctx;
    int32_t recovery = slm_front_stage(model)->recovery(model);
    for (size_t i = 0; i < flow->rows.count; i++) {
        uint32_t faults = has_failed(model, flow->in, slm_row(flow->rows, i));
        slm_rt_hold_faults(&faults, recovery, spoilt);
        flow->out[i] = *(const uint32_t *)spoilt != 0;
    }
    return SLIMELM_OK;
}

slimelm_status slm_find_spoilt(const slimelm_model *model, const slimelm_table *table,
                               slm_rows rows, slm_arena *arena, double **spoilt, slm_ctx *ctx)
{
    /* As a stage, it is carried from one block of rows to the next. */
    static const slm_stage countdown = {.state_size = countdown_size, .run = count_down};
    SLM_ARENA(scratch);
    double *failed;
    SLM_NEW(ctx, arena, *spoilt, rows.count);
    if (!model->faults)
        return SLIMELM_OK;
    bool remembers = slm_front_stage(model)->recovery != NULL;
    SLM_TRY(slm_find_faults(model, table, remembers ? slm_all_rows(table) : rows, NULL, &scratch,
                            &failed, ctx));
    if (remembers)
        return slm_run_stage(&countdown, model, &(slm_flow){table, rows, failed, *spoilt, 1}, ctx);
    for (size_t i = 0; i < rows.count; i++)
        (*spoilt)[i] = has_failed(model, failed, i);
    return SLIMELM_OK;
}

void slm_fault_span(const slm_target *target, double ends[2])
{
    bool known = target->max > target->min;
    double reach = 3 * fabs(target->scale); /* stands in for a range that the file does not hold */
    ends[0] = slm_within_bounds(target, known ? target->min : target->offset - reach);
    ends[1] = slm_within_bounds(target, known ? target->max : target->offset + reach);
}

slimelm_status slm_answer_faults(const slimelm_model *model, const slimelm_table *table,
                                 slm_rows rows, double *out, slm_ctx *ctx)
{
    static const char *const results[SLM_TASKS] = {
        [SLM_TASK_CLASSIFICATION] = "every class is equally likely",
        [SLM_TASK_REGRESSION] = "the answer is not to be trusted",
        [SLM_TASK_MULTILABEL] = "every label's probability is a half",
        [SLM_TASK_ANOMALY] = "the answer is an anomaly"};
    if (!model->faults)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    const slm_front *front = slm_model_front(model);
    slm_fault_answer answer = slm_fault_answer_of(model);
    size_t outputs = slm_encoder_outputs(&model->encoder);
    double *failed;
    SLM_TRY(slm_find_faults(model, table, rows, NULL, &scratch, &failed, ctx));
    const slm_windows *windows = slm_table_windows(table);
    slm_carry *carry = windows->carry;
    if (carry && !carry->noted_failing)
        SLM_NEW(ctx, &carry->memory, carry->noted_failing, front->channel_count);
    bool *noted = carry ? carry->noted_failing : NULL; /* once for a file that comes in blocks */
    for (size_t c = 0; c < front->channel_count; c++) {
        size_t count = 0, first = 0;
        for (size_t i = 0; i < rows.count; i++) {
            if (failed[i * front->channel_count + c] == 0)
                continue;
            first = count++ ? first : slm_row(rows, i);
            for (size_t k = 0; answer.parts && k < outputs; k++)
                out[i * outputs + k] = (double)answer.total / answer.parts;
        }
        char where[256];
        if (count && !(noted && noted[c] && windows->follows))
            slm_note(ctx,
                     "in %zu %s%s%s, '%.80s' is missing, stuck or saturated as it never was in "
                     "training, so %s (first: around %s)",
                     count, front->length > 1 ? "window" : "row", count == 1 ? "" : "s",
                     noted ? " or more" : "", front->channels[c].name, results[model->encoder.task],
                     slm_table_where(table, first, where));
        if (noted)
            noted[c] = (noted[c] && windows->follows) || (count && !ctx->quiet);
    }
    return SLIMELM_OK;
}

static json_t *save(const slimelm_model *model)
{
    json_t *object = json_object(), *limits = json_array();
    for (size_t k = 0; k < slm_model_front(model)->channel_count * SLM_RT_LIMITS; k++)
        slm_json_push(&limits, json_integer(model->faults->limits[k]));
    slm_json_set(&object, "limits", limits);
    return object;
}

static slimelm_status load(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    const slm_front *front = slm_model_front(model);
    const json_t *limits = json_object_get(object, "limits");
    size_t count = json_array_size(limits);
    if (!front || count != front->channel_count * SLM_RT_LIMITS)
        return slm_damaged(ctx, "faults");
    SLM_NEW(ctx, &model->memory, model->faults, 1);
    SLM_NEW(ctx, &model->memory, model->faults->limits, count);
    for (size_t k = 0; k < count; k++) {
        const json_t *item = json_array_get(limits, k);
        json_int_t value = json_integer_value(item);
        bool is_run = k % SLM_RT_LIMITS < SLM_RT_LOW;
        if (!json_is_integer(item) || value > INT16_MAX || value <= INT16_MIN ||
            (is_run && value != 0 && value < 2) ||
            (is_run && front->length > 1 && value > (json_int_t)front->length))
            return slm_damaged(ctx, "limits");
        model->faults->limits[k] = (int16_t)value;
    }
    return SLIMELM_OK;
}

static json_t *run_to_json(int16_t limit)
{
    return limit ? json_integer(limit) : json_null();
}

static void describe(const slimelm_model *model, json_t **summary)
{
    const slm_front *front = slm_model_front(model);
    json_t *list = json_array();
    for (size_t c = 0; c < front->channel_count; c++) {
        const int16_t *limits = model->faults->limits + c * SLM_RT_LIMITS;
        json_t *runs = json_pack("{ss}", "channel", front->channels[c].name);
        slm_json_set(&runs, "missing", run_to_json(limits[SLM_RT_MISSING_RUN]));
        slm_json_set(&runs, "stuck", run_to_json(limits[SLM_RT_STUCK_RUN]));
        slm_json_set(&runs, "saturated", run_to_json(limits[SLM_RT_SATURATED_RUN]));
        slm_json_push(&list, runs);
    }
    slm_json_set(summary, "faults", list);
}

const slm_stage slm_stage_faults = {.name = "faults",
                                    .save = save,
                                    .load = load,
                                    .describe = describe,
                                    .state_size = state_size,
                                    .run = run};
