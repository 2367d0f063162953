#include "fit/window/mounting.h"

#include <string.h>

#define FULL_TURN 6.283185307179586
#define LOOSE_ANGLE (FULL_TURN * 15 / 360)

/* How far another part of the same type may differ: in its gain, in each axis's gain beyond that,
 * and in each axis's offset as a share of the usual vector. They are typical of MEMS sensors. */
#define SENSOR_GAIN 0.02
#define AXIS_GAIN 0.02
#define AXIS_OFFSET 0.03

/* As a motor warms, or its supply sags, its vibration changes by up to this factor. */
#define HEALTHY_SWING 1.15

/* All those move an axis by less than this share of the longest vector. */
#define LOOSE_REACH 0.35
#define ANY_REACH 1.1

/* The longest vector maps to between half of this and this, as a lone channel's extreme does. */
#define LONGEST_SAMPLE 8192.0

/* A shared scale must leave each axis's range this many levels. A sensor that stays fixed gains
 * less from it, and may have to tell small angles apart. */
enum { LEVELS_TO_TURN = 8, LEVELS_IF_FIXED = 64 };

/* The channel whose name is `name` with another letter at `place`, or -1. */
static int sibling(const slm_front *front, const char *name, size_t place, int letter)
{
    for (size_t c = 0; c < front->channel_count; c++) {
        const char *other = front->channels[c].name;
        if (strncmp(other, name, place) == 0 && other[place] == letter &&
            strcmp(other + place + 1, name + place + 1) == 0)
            return (int)c;
    }
    return -1;
}

/* Whether channel `c` is the x of a sensor. Channels with no names go three by three, if asked. */
static bool find_axes(const slm_front *front, int c, bool asked, slm_axes *out)
{
    const char *name = front->channels[c].name;
    *out = (slm_axes){{c, c + 1, c + 2}};
    if (!front->known.named)
        return asked && front->channel_count % 3 == 0 && c % 3 == 0;
    for (const char *x = strpbrk(name, "xX"); x; x = strpbrk(x + 1, "xX")) {
        for (int k = 1; k < 3; k++)
            out->channel[k] = sibling(front, name, (size_t)(x - name), *x + k);
        if (out->channel[1] >= 0 && out->channel[2] >= 0)
            return true;
    }
    return false;
}

static void measure(const slm_front *front, slm_sensor *sensor)
{
    for (int k = 0; k < 3; k++) {
        const slm_channel *axis = &front->channels[sensor->axes.channel[k]];
        sensor->mean[k] =
            axis->min == axis->max ? axis->min : axis->offset + axis->rest / axis->scale;
        sensor->usual = hypot(sensor->usual, fabs(sensor->mean[k]) + axis->max / 8 - axis->min / 8);
        sensor->longest = hypot(sensor->longest, fmax(axis->max, -axis->min));
    }
}

/* Readings that are 16-bit counts stay as they are. Returns false if the scale is too coarse. */
static bool share_scale(slm_front *front, const slm_sensor *sensor, int levels)
{
    bool counts = sensor->longest > 1, fine = true;
    double scale =
        exp2(fmin(floor(log2(LONGEST_SAMPLE / (sensor->longest > 0 ? sensor->longest : 1))), 1000));
    for (int k = 0; k < 3; k++) {
        const slm_channel *axis = &front->channels[sensor->axes.channel[k]];
        bool still = axis->min == axis->max;
        counts &= still ? axis->min == round(axis->min) && fabs(axis->min) <= INT16_MAX
                        : axis->scale == 1 && axis->offset == 0;
        fine &= still || (axis->max - axis->min) * scale >= levels;
    }
    if (!isfinite(sensor->longest) || (!counts && !fine))
        return false;
    for (int k = 0; k < 3; k++) {
        slm_channel *axis = &front->channels[sensor->axes.channel[k]];
        axis->offset = 0;
        axis->scale = counts ? 1 : scale;
        axis->rest = slm_channel_sample(axis, slm_channel_needs_double(axis), sensor->mean[k]);
    }
    return true;
}

slimelm_status slm_find_sensors(slm_front *front, slm_mounting freedom, bool asked,
                                slm_arena *arena, slm_mounts *out, slm_ctx *ctx)
{
    bool turns = freedom != SLM_MOUNTING_FIXED, *taken;
    *out = (slm_mounts){0};
    SLM_NEW(ctx, arena, out->sensors, front->channel_count / 3);
    SLM_NEW(ctx, arena, taken, front->channel_count);
    for (int c = 0; c < (int)front->channel_count; c++) {
        slm_sensor sensor = {0};
        int *axis = sensor.axes.channel;
        if (!find_axes(front, c, asked && turns, &sensor.axes) || taken[axis[0]] ||
            taken[axis[1]] || taken[axis[2]])
            continue;
        measure(front, &sensor);
        if (!share_scale(front, &sensor, turns ? LEVELS_TO_TURN : LEVELS_IF_FIXED)) {
            if (asked && turns)
                return slm_fail(ctx, SLIMELM_EDATA,
                                "'%.80s' and its other axes vary too little beside their size for "
                                "one 16-bit scale, so they cannot be turned; give --mounting fixed",
                                front->channels[c].name);
            continue;
        }
        for (int k = 0; k < 3;
             k++) { /* --like may yet move the channels, but not their positions */
            taken[axis[k]] = true;
            axis[k] = (int)front->channels[axis[k]].position;
        }
        out->sensors[out->count++] = sensor;
    }
    if (asked && turns && !out->count)
        return slm_fail(
            ctx, SLIMELM_EDATA,
            "--mounting %s needs a sensor of three axes: channels whose names differ "
            "only by x, y and z, or unnamed ones in threes; rename them, or leave it out",
            slm_mounting_names[freedom]);
    out->count = turns ? out->count : 0;
    out->freedom = out->count ? freedom : SLM_MOUNTING_FIXED;
    return SLIMELM_OK;
}

static int place_of(const slm_front *front, int position)
{
    int c = (int)front->channel_count - 1;
    while (c >= 0 && (int)front->channels[c].position != position)
        c--;
    return c;
}

slimelm_status slm_mount_window(slm_mounts *mounts, slm_window *window, slm_ctx *ctx)
{
    bool any = mounts->freedom == SLM_MOUNTING_ANY;
    window->mounting = mounts->freedom;
    SLM_NEW(ctx, &window->memory, window->sensors, mounts->count);
    for (slm_sensor *s = mounts->sensors; s < mounts->sensors + mounts->count; s++) {
        for (int k = 0; k < 3; k++) {
            int c = s->axes.channel[k] = place_of(&window->front, s->axes.channel[k]);
            if (c < 0)
                continue;
            slm_channel *axis = &window->front.channels[c];
            axis->min = any ? -ANY_REACH * s->longest : axis->min - LOOSE_REACH * s->longest;
            axis->max = any ? ANY_REACH * s->longest : axis->max + LOOSE_REACH * s->longest;
        }
        if (!any)
            continue;
        if (!slm_axes_are_sound(&window->front, s->axes))
            return slm_fail(
                ctx, SLIMELM_EINVAL,
                "--mounting any needs all three axes on one scale, which the model that "
                "--like names lacks; leave one of the two out");
        window->sensors[window->sensor_count++] = s->axes;
    }
    return SLIMELM_OK;
}

/* A unit quaternion. Any turn is as likely as another, among those that the mounting allows. */
static void draw_turn(slm_mounting freedom, slm_random *random, double q[4])
{
    double u = slm_random_uniform(random, 0, 1), v = slm_random_uniform(random, 0, 1);
    double around = slm_random_uniform(random, 0, FULL_TURN), across;
    if (freedom == SLM_MOUNTING_ANY) { /* Shoemake 1992 */
        q[0] = sqrt(u) * cos(FULL_TURN * v);
        q[3] = sqrt(u) * sin(FULL_TURN * v);
    } else {
        q[0] = cos(LOOSE_ANGLE * cbrt(u) / 2);
        q[3] = sin(LOOSE_ANGLE * cbrt(u) / 2) * (2 * v - 1);
    }
    across = sqrt(fmax(1 - q[0] * q[0] - q[3] * q[3], 0));
    q[1] = across * cos(around);
    q[2] = across * sin(around);
}

/* Row k of the turn's matrix, with a gain, and then an offset. */
static void draw_axis(const double q[4], int k, double gain, double usual, slm_random *random,
                      double row[4])
{
    int next = (k + 1) % 3, last = (k + 2) % 3;
    double w = q[0], a = q[1 + k], b = q[1 + next], c = q[1 + last];
    gain *= 1 + slm_random_uniform(random, -AXIS_GAIN, AXIS_GAIN);
    row[k] = gain * (1 - 2 * (b * b + c * c));
    row[next] = gain * 2 * (a * b - w * c);
    row[last] = gain * 2 * (a * c + w * b);
    row[3] = usual * slm_random_uniform(random, -AXIS_OFFSET, AXIS_OFFSET);
}

static void remount_sensor(const slm_sensor *sensor, const slm_front *front, const double q[4],
                           slm_random *random, int16_t *samples, size_t stride)
{
    double gain = 1 + slm_random_uniform(random, -SENSOR_GAIN, SENSOR_GAIN), matrix[3][4];
    double offset[3], scale[3];
    int16_t *x[3];
    for (int k = 0; k < 3; k++) {
        int c = sensor->axes.channel[k];
        draw_axis(q, k, gain, sensor->usual, random, matrix[k]);
        x[k] = c < 0 ? NULL : samples + (size_t)c * front->length * stride;
        offset[k] = c < 0 ? sensor->mean[k] : front->channels[c].offset;
        scale[k] = c < 0 ? 1 : front->channels[c].scale;
    }
    for (size_t at = 0; at < front->length * stride; at += stride) {
        double raw[3];
        for (int k = 0; k < 3; k++)
            raw[k] = offset[k] + (x[k] ? x[k][at] / scale[k] : 0);
        for (int k = 0; k < 3; k++) {
            const double *row = matrix[k];
            double turned = row[0] * raw[0] + row[1] * raw[1] + row[2] * raw[2] + row[3];
            if (x[k])
                x[k][at] = slm_rt_sample_of((float)((turned - offset[k]) * scale[k]), 0, 1);
        }
    }
}

static void scale_swings(const slm_front *front, double gain, int16_t *samples, size_t stride)
{
    size_t each = front->length * stride;
    for (size_t c = 0; c < front->channel_count; c++) {
        int16_t *x = samples + c * each;
        double mean = 0;
        for (size_t at = 0; at < each; at += stride)
            mean += x[at] / (double)front->length;
        for (size_t at = 0; at < each; at += stride)
            x[at] = slm_rt_sample_of((float)(mean + gain * (x[at] - mean)), 0, 1);
    }
}

/* Several sensors may lie in one case or apart, so half of the time they share the turn. */
void slm_remount(const slm_mounts *mounts, const slm_front *front, slm_random *random,
                 int16_t *samples, size_t stride)
{
    double q[4] = {1};
    bool together = mounts->count > 1 && slm_random_below(random, 2);
    for (size_t s = 0; s < mounts->count; s++) {
        if (s == 0 || !together)
            draw_turn(mounts->freedom, random, q);
        remount_sensor(&mounts->sensors[s], front, q, random, samples, stride);
    }
    if (mounts->swings)
        scale_swings(front, pow(HEALTHY_SWING, slm_random_uniform(random, -1, 1)), samples, stride);
}
