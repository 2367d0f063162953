#include "fit/dynamic/lesson.h"

#include "fit/dynamic/roles.h"
#include "fit/folds.h"
#include "fit/interface.h"
#include "stage/dynamic/dynamic.h"
#include "stage/encode/data.h"

#include <string.h>

static double raw_sample(const slm_channel *channel, double sample)
{
    return channel->offset + sample / channel->scale;
}

/* Finds the stretches that have an example, and lists their rows. */
static slimelm_status find_stretches(slm_dynamic_lesson *l, const slm_examples *e, slm_rows *rows,
                                     slm_ctx *ctx)
{
    slm_series *s = &l->series;
    const size_t *stretch = slm_table_windows(e->table)->stretch;
    size_t *index, count = 0;
    SLM_NEW(ctx, &l->memory, s->example, s->rows);
    SLM_NEW(ctx, &l->memory, s->stretches, e->rows.count);
    SLM_NEW(ctx, &l->memory, index, s->rows);
    for (size_t i = 0; i < s->rows; i++)
        s->example[i] = SLM_NO_EXAMPLE;
    for (size_t i = 0; i < e->rows.count; i++)
        s->example[slm_row(e->rows, i)] = i;
    for (size_t first = 0, end = 0; first < s->rows; first = end) {
        bool used = false;
        for (; end < s->rows && stretch[end] == stretch[first]; end++)
            used |= s->example[end] != SLM_NO_EXAMPLE;
        if (used)
            s->stretches[s->stretch_count++] = (slm_span){first, end - first};
        for (size_t i = first; used && i < end; i++)
            index[count++] = i;
    }
    *rows = (slm_rows){.index = index, .count = count};
    return SLIMELM_OK;
}

static slimelm_status make_front(slm_dynamic_lesson *l, const slm_problem *problem, slm_rows rows,
                                 slm_ctx *ctx)
{
    const slm_examples *e = problem->examples;
    const slimelm_options *o = problem->options;
    slm_front *front = &l->front;
    bool detects = slm_task_kind(e->roles->task)->detects; /* so the other rows are abnormal */
    SLM_TRY(slm_scale_channels(e->table, detects ? e->rows : rows, e->roles->inputs,
                               e->roles->input_count, &l->memory, front, ctx));
    front->offered = front->channel_count;
    for (size_t c = 0; c < front->channel_count; c++) {
        slm_channel *channel = &front->channels[c];
        channel->codes = slm_roles_codes(e->roles, channel->name);
        channel->position = c;
        channel->column = slm_min(channel->column, front->columns - 1); /* the calendar has none */
    }
    SLM_TRY(slm_read_horizons(o->horizon, front->rate, &front->forecast, ctx));
    front->columns = slm_max(front->columns, front->offered);
    if (problem->like) {
        const struct slm_dynamic *earlier = problem->like->model->dynamic;
        if (!earlier || earlier->from_rest != o->from_rest)
            return slm_fail(ctx, SLIMELM_EINVAL, "--like names a model that was trained %s",
                            !earlier       ? "without --dynamic"
                            : o->from_rest ? "without --from-rest"
                                           : "with --from-rest");
        SLM_TRY(slm_keep_channels(problem->like, front, ctx));
    }
    slm_count_calendar_channels(front);
    return SLIMELM_OK;
}

static slimelm_status read_samples(slm_dynamic_lesson *l, const slimelm_table *table, slm_rows rows,
                                   slm_ctx *ctx)
{
    slm_series *s = &l->series;
    size_t *channels, count = s->channels = l->front.channel_count;
    SLM_TRY(slm_front_match(&l->front, table, &l->memory, &channels, ctx));
    SLM_NEW(ctx, &l->memory, s->samples, slm_times(s->rows, count));
    SLM_NEW(ctx, &l->memory, s->x, s->rows * count);
    SLM_NEW(ctx, &l->memory, s->mean, count);
    SLM_NEW(ctx, &l->memory, s->deviation, count);
    SLM_NEW(ctx, &l->memory, s->moves, count);
    for (size_t i = 0; i < s->rows; i++)
        slm_front_read(&l->front, slm_table_windows(table), channels, i, s->samples + i * count, 1);
    for (size_t c = 0; c < count; c++) {
        double squares = 0;
        for (size_t i = 0; i < rows.count; i++)
            s->mean[c] += s->samples[slm_row(rows, i) * count + c] / (double)rows.count;
        for (size_t i = 0; i < rows.count; i++)
            squares += pow(s->samples[slm_row(rows, i) * count + c] - s->mean[c], 2);
        s->moves[c] = squares > 0.25; /* one sample that differs gives at least a half */
        s->deviation[c] = fmax(sqrt(squares / (double)rows.count), 1);
        for (size_t i = 0; i < s->rows; i++)
            s->x[i * count + c] =
                (float)((s->samples[i * count + c] - s->mean[c]) / s->deviation[c]);
        SLM_TRY(slm_poll(ctx));
    }
    return SLIMELM_OK;
}

static void find_calendar(slm_dynamic_lesson *l)
{
    const slm_series *s = &l->series;
    for (size_t c = s->channels - l->front.forecast.calendar; c < s->channels; c++) {
        const slm_channel *channel = &l->front.channels[c];
        bool hour = !strcmp(channel->name, slm_calendar_names[SLM_HOUR]);
        double hours = hour ? 1 : 24;
        *(hour ? &l->calendar.hour : &l->calendar.weekday) =
            (slm_calendar_channel){1 + c, hours * s->deviation[c] / channel->scale,
                                   hours * raw_sample(channel, s->mean[c])};
        l->calendar.hours_a_sample = 1 / (3600 * l->front.rate);
    }
}

/* The last fold comes first, so that the latest rows always judge. */
static slimelm_status mark_uses(slm_dynamic_lesson *l, const slm_data *data, uint64_t seed,
                                slm_ctx *ctx)
{
    SLM_SCOPED(slm_folds, folds, slm_folds_free);
    slm_series *s = &l->series;
    SLM_TRY(slm_folds_create(data, (slm_split_plan){.parts = SLM_MOST_FOLDS, .seed = seed}, &folds,
                             ctx));
    SLM_NEW(ctx, &l->memory, s->uses, s->examples);
    l->folds = folds.count;
    for (size_t f = 0; f <= folds.count; f++) {
        const slm_fold *fold = &folds.fold[f < folds.count ? folds.count - 1 - f : f];
        for (size_t i = 0; i < fold->train.count; i++)
            s->uses[slm_row(fold->train, i)] |= SLM_TRAINS(f);
        for (size_t i = 0; i < fold->test.count; i++)
            s->uses[slm_row(fold->test, i)] |=
                SLM_TESTS(f) | (2 * i >= fold->test.count ? SLM_LATER_HALF : 0);
    }
    l->in_blocks = folds.split.kind == SLM_SPLIT_BLOCKS && folds.count == SLM_MOST_FOLDS;
    for (size_t i = 0; l->in_blocks && i < s->examples; i++)
        for (size_t f = 0; f < SLM_LATEST_FOLDS; f++) {
            s->uses[i] |= s->uses[i] & SLM_TESTS(f) ? SLM_TESTS(SLM_FAR_FOLD) : 0;
            s->uses[i] |=
                s->uses[i] & SLM_TESTS(SLM_MOST_FOLDS - 1 - f) ? SLM_TRAINS(SLM_FAR_FOLD) : 0;
        }
    return SLIMELM_OK;
}

static size_t level_channel(const slm_dynamic_lesson *l, size_t output)
{
    return l->front.forecast.count ? 0 : output;
}

/* For outputs that hold raw values. Each is then measured by the error of persistence, or by one
 * step of its channel if that is less. */
static void take_changes(slm_dynamic_lesson *l, slm_rows rows)
{
    slm_series *s = &l->series;
    for (size_t k = 0; k < s->outputs; k++) {
        size_t c = level_channel(l, k);
        const slm_channel *channel = &l->front.channels[c];
        double *y = s->y + k, squares = 0;
        for (size_t i = 0; i < s->examples; i++) {
            y[i * s->outputs] -=
                raw_sample(channel, s->samples[slm_row(rows, i) * s->channels + c]);
            squares += s->weight[i] * pow(y[i * s->outputs] * channel->scale, 2);
        }
        l->origin[k] = raw_sample(channel, s->mean[c]);
        l->unit[k] = fmax(sqrt(squares / (double)s->examples), 1) / channel->scale;
        for (size_t i = 0; i < s->examples; i++)
            y[i * s->outputs] /= l->unit[k];
    }
}

/* A row that no normal one follows stands for its own next sample. */
static void read_next_samples(slm_dynamic_lesson *l, const slm_examples *e)
{
    slm_series *s = &l->series;
    const size_t *stretch = slm_table_windows(e->table)->stretch;
    for (size_t i = 0; i < s->examples; i++) {
        size_t row = slm_row(e->rows, i), next = row + 1;
        if (next == s->rows || stretch[next] != stretch[row] || s->example[next] == SLM_NO_EXAMPLE)
            next = row;
        for (size_t c = 0; c < s->channels; c++)
            s->y[i * s->outputs + c] =
                raw_sample(&l->front.channels[c], s->samples[next * s->channels + c]);
    }
}

static slimelm_status read_targets(slm_dynamic_lesson *l, const slm_problem *problem, slm_ctx *ctx)
{
    SLM_SCOPED(slm_encoder, encoder, slm_encoder_free);
    SLM_SCOPED(slm_data, data, slm_data_free);
    const slm_examples *e = problem->examples;
    slm_series *s = &l->series;
    slm_roles roles = *e->roles;
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    roles.input_count = 0;
    SLM_TRY(slm_encoder_fit(e->table, &roles, e->rows, SLM_SCALE_STANDARD, true, &encoder, &quiet));
    SLM_TRY(slm_encode(&encoder, e->table, e->rows, roles.weights, &data, &quiet));
    SLM_TRY(slm_mark_origins(e->table, &roles, e->rows, NULL, &data, ctx));
    if (problem->options->class_weight && data.classes)
        SLM_TRY(slm_balance_classes(&data, ctx));
    bool detects = slm_task_kind(roles.task)->detects,
         regresses = roles.task == SLM_TASK_REGRESSION;
    double total = slm_total_weight(&data);
    l->changes = detects || l->front.forecast.count;
    s->outputs = detects ? s->channels : data.outputs;
    SLM_NEW(ctx, &l->memory, s->y, slm_times(s->examples, s->outputs));
    SLM_NEW(ctx, &l->memory, s->weight, s->examples);
    SLM_NEW(ctx, &l->memory, l->origin, s->outputs);
    SLM_NEW(ctx, &l->memory, l->unit, s->outputs);
    for (size_t i = 0; i < s->examples; i++)
        s->weight[i] = slm_weight(&data, i) / total * (double)s->examples;
    for (size_t k = 0; !detects && k < s->outputs; k++) {
        l->origin[k] = regresses ? encoder.targets[k].offset : 0;
        l->unit[k] = regresses ? encoder.targets[k].scale : 1;
        for (size_t i = 0; i < s->examples; i++) {
            double y = slm_target_value(&data, i, k);
            s->y[i * s->outputs + k] = l->changes ? l->origin[k] + l->unit[k] * y : y;
        }
    }
    if (detects)
        read_next_samples(l, e);
    if (l->changes)
        take_changes(l, e->rows);
    return mark_uses(l, &data, problem->options->seed, ctx);
}

slimelm_status slm_read_dynamic_lesson(const slm_problem *problem, slm_dynamic_lesson *l,
                                       slm_ctx *ctx)
{
    const slm_examples *e = problem->examples;
    slm_rows rows;
    l->series = (slm_series){.rows = slimelm_table_rows(e->table),
                             .examples = e->rows.count,
                             .from_rest = problem->options->from_rest};
    SLM_TRY(find_stretches(l, e, &rows, ctx));
    SLM_TRY(make_front(l, problem, rows, ctx));
    SLM_TRY(read_samples(l, e->table, rows, ctx));
    find_calendar(l);
    return read_targets(l, problem, ctx);
}

/* What one unit of its normalised channel adds to an output. */
static double level_weight(const slm_dynamic_lesson *l, size_t output)
{
    size_t c = level_channel(l, output);
    return l->changes ? l->series.deviation[c] / l->front.channels[c].scale / l->unit[output] : 0;
}

void slm_add_levels(const slm_dynamic_lesson *l, slm_circuit *c)
{
    for (size_t k = 0; l->changes && k < c->outputs; k++) {
        size_t output = slm_first_output(c) + k, channel = 1 + level_channel(l, k);
        slm_term *term = slm_term_of(c, output, channel);
        if (term)
            term->weight += level_weight(l, k);
        else
            slm_connect(c, output, channel, level_weight(l, k), 0);
    }
}

double slm_lesson_truth(const slm_dynamic_lesson *l, size_t row, size_t output)
{
    const slm_series *s = &l->series;
    size_t c = level_channel(l, output);
    double from = l->changes ? raw_sample(&l->front.channels[c], s->samples[row * s->channels + c])
                             : l->origin[output];
    return from + l->unit[output] * s->y[s->example[row] * s->outputs + output];
}
