#include "stage/window/window.h"

#include "base/parallel.h"
#include "stage/window/lanes.h"

const char *const slm_mounting_names[SLM_MOUNTINGS] = {"fixed", "loose", "any"};

void slm_window_free(slm_window *window)
{
    slm_arena_free(&window->memory);
    *window = (slm_window){0};
}

slimelm_status slm_window_with(const slm_window *from, const slm_feature *features, size_t count,
                               slm_window *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    int *place;
    *out = (slm_window){.feature_count = count, .mounting = from->mounting};
    SLM_COPY(ctx, &out->memory, out->features, features, count);
    SLM_NEW(ctx, &scratch, place, from->front.channel_count);
    place[0] = !count;
    for (size_t f = 0; f < count; f++)
        for (int k = 0; k < slm_feature_taps(&features[f]); k++)
            place[features[f].taps[k].channel] = 1;
    SLM_NEW(ctx, &out->memory, out->sensors, from->sensor_count);
    for (size_t s = 0; s < from->sensor_count; s++) { /* each length needs every axis */
        const int *axis = from->sensors[s].channel;
        place[axis[0]] = place[axis[1]] = place[axis[2]] =
            place[axis[0]] | place[axis[1]] | place[axis[2]];
        if (place[axis[0]])
            out->sensors[out->sensor_count++] = from->sensors[s];
    }
    SLM_TRY(slm_front_with(&from->front, place, &out->memory, &out->front, ctx));
    for (size_t s = 0; s < out->sensor_count; s++)
        for (int k = 0; k < 3; k++)
            out->sensors[s].channel[k] = place[out->sensors[s].channel[k]];
    for (size_t f = 0; f < count; f++)
        for (int k = 0; k < slm_feature_taps(&features[f]); k++)
            out->features[f].taps[k].channel = place[features[f].taps[k].channel];
    return SLIMELM_OK;
}

static bool within(int value, int least, int most)
{
    return value >= least && value <= most;
}

bool slm_feature_is_sound(const slm_feature *f, size_t channels, size_t length)
{
    bool band = f->statistic == SLM_RT_BAND;
    if (!within(f->statistic, 0, SLM_STATISTICS - 1) || !within(f->stride, 1, SLM_MAX_STRIDE) ||
        !within(f->count, 1, band ? SLM_MAX_BLOCKS : SLM_MAX_PLACES) ||
        !within(f->size, 1, band ? SLM_MAX_BLOCK_BITS : SLM_MAX_TAPS) ||
        (!band && f->size > 1 && f->size % 2) || !within(f->low, INT16_MIN, f->high) ||
        f->high > INT16_MAX || !within(f->threshold, band ? 0 : INT16_MIN, INT16_MAX) ||
        (f->statistic == SLM_RT_SUM && !within(f->threshold, 0, 30)))
        return false;
    for (int k = 0; k < slm_feature_taps(f); k++)
        if (!within(f->taps[k].channel, 0, (int)channels - 1) ||
            !within(f->taps[k].sample, 0, (int)length - 1 - slm_feature_reach(f)))
            return false;
    return true;
}

bool slm_axes_are_sound(const slm_front *front, slm_axes axes)
{
    const int *c = axes.channel;
    for (int k = 0; k < 3; k++)
        if (!within(c[k], 0, (int)front->channel_count - 1) || c[k] == c[(k + 1) % 3] ||
            front->channels[c[k]].offset != 0 ||
            front->channels[c[k]].scale != front->channels[c[0]].scale)
            return false;
    return true;
}

const slm_axes *slm_sensor_of(const slm_window *window, int channel)
{
    for (size_t s = 0; s < window->sensor_count; s++)
        for (int k = 0; k < 3; k++)
            if (window->sensors[s].channel[k] == channel)
                return &window->sensors[s];
    return NULL;
}

/* The kernel needs only that the three axes lie at fixed distances from a sample's start. */
void slm_take_lengths(const slm_window *window, int16_t *samples, size_t stride)
{
    size_t length = window->front.length;
    for (size_t s = 0; s < window->sensor_count; s++) {
        int at[3];
        for (int k = 0; k < 3; k++)
            at[k] = (int)((size_t)window->sensors[s].channel[k] * length * stride);
        slm_rt_window_lengths(samples, (int)stride, (int)length, at[0], at[1], at[2]);
    }
}

/* Enough blocks that a task's scratch space costs little beside its work. */
enum { ROWS_A_TASK = 16 * SLM_LANES };

typedef struct {
    const slm_window *window;
    const slm_windows *windows;
    size_t *channels;
    slm_rows rows;
    const slm_window_change *change;
    double *out;
} job;

static slimelm_status compute(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const job *j = argument;
    const slm_window *window = j->window;
    size_t count = window->feature_count, end = slm_min((task + 1) * ROWS_A_TASK, j->rows.count);
    SLM_ARENA(scratch);
    int16_t *x, *values;
    int32_t *room;
    SLM_NEW(ctx, &scratch, x, window->front.channel_count * window->front.length * SLM_LANES);
    SLM_NEW(ctx, &scratch, values, count * SLM_LANES);
    SLM_NEW(ctx, &scratch, room, (size_t)SLM_MAX_PLACES * SLM_LANES);
    for (size_t first = task * ROWS_A_TASK; first < end; first += SLM_LANES) {
        size_t lanes = slm_min(SLM_LANES, end - first);
        for (size_t l = 0; l < lanes; l++) {
            size_t row = slm_row(j->rows, first + l);
            slm_front_read(&window->front, j->windows, j->channels, row, x + l, SLM_LANES);
            if (j->change)
                j->change->apply(j->change->user, row, x + l, SLM_LANES);
            slm_take_lengths(window, x + l, SLM_LANES);
        }
        slm_lanes()->features(window->features, count, x, window->front.length, room, values);
        for (size_t l = 0; l < lanes; l++)
            for (size_t f = 0; f < count; f++)
                j->out[(first + l) * count + f] = values[f * SLM_LANES + l];
    }
    return SLIMELM_OK;
}

slimelm_status slm_window_inputs(const slm_window *window, const slimelm_table *table,
                                 slm_rows rows, const slm_window_change *change, double *out,
                                 slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    job j = {.window = window, .windows = slm_table_windows(table), .rows = rows, .change = change};
    j.out = out;
    SLM_TRY(slm_front_match(&window->front, table, &scratch, &j.channels, ctx));
    return slm_parallel(ctx, NULL, (rows.count + ROWS_A_TASK - 1) / ROWS_A_TASK, compute, &j);
}
