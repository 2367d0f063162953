/* A simulated three-axis accelerometer on a wrist, at 50 Hz and 4,096 counts to a g. It stands in
 * for a real one, both when recording and on the boards, so it uses integers alone. */
#ifndef SENSOR_H
#define SENSOR_H

#include <stdint.h>

enum { IDLE, WALK, RUN, STAIRS, ACTIVITIES };
#define ACTIVITY_NAMES                                                                             \
    {                                                                                              \
        "idle", "walk", "run", "stairs"                                                            \
    }

/* Start one as {seed}. Every few seconds the pace, the force and the tilt change a little. */
typedef struct {
    uint32_t random;
    uint16_t phase, count;
    int16_t pace, force, tilt;
} sensor;

/* From -size to size. */
static inline int16_t sensor_noise(sensor *s, int32_t size)
{
    s->random = s->random * 1664525u + 1013904223u;
    return (int16_t)((int32_t)(s->random >> 16) % (2 * size + 1) - size);
}

/* Nearly size x the sine of a phase that wraps at 65,536. */
static inline int32_t sensor_wave(uint32_t phase, int32_t size)
{
    int32_t part = (int32_t)(phase >> 8 & 127);
    int32_t value = part * (128 - part) * size / 4096;
    return phase & 0x8000u ? -value : value;
}

static inline void sensor_read(sensor *s, int activity, int16_t xyz[3])
{
    /* The phase of a stride in each sample; then the swing of the arm, and the jolt of each step.
     */
    static const int16_t gaits[ACTIVITIES][3] = {
        {300, 40, 0}, {1200, 1100, 700}, {1850, 2600, 2900}, {1100, 800, 1000}};
    const int16_t *gait = gaits[activity];
    if (s->count++ % 200 == 0) {
        s->pace = (int16_t)(100 + sensor_noise(s, 12));
        s->force = (int16_t)(100 + sensor_noise(s, 30));
        s->tilt = sensor_noise(s, 700);
    }
    s->phase = (uint16_t)(s->phase + (int32_t)gait[0] * s->pace / 100);
    int32_t swing = sensor_wave(s->phase, (int32_t)gait[1] * s->force / 100);
    int32_t jolt = sensor_wave(2UL * s->phase, (int32_t)gait[2] * s->force / 100);
    jolt += activity == STAIRS ? sensor_wave(4UL * s->phase, s->force * 2) : 0;
    xyz[0] = (int16_t)(swing + s->tilt + sensor_noise(s, 300));
    xyz[1] = (int16_t)(jolt / 3 - swing / 4 + sensor_noise(s, 300));
    xyz[2] = (int16_t)(4000 + jolt + sensor_noise(s, 300));
}

#endif
