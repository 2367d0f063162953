/* A simulated accelerometer on a wrist, at 50 Hz and 1,024 counts to a g. Its wearer rests, walks,
 * bumps into things and sometimes falls. It stands in for a real one, both when recording and on
 * the boards, so it uses integers alone. */
#ifndef WRIST_H
#define WRIST_H

#include <stdint.h>

enum { RESTING, WALKING, BUMPING, FALLING };
enum { WRIST_RATE = 50, ONE_G = 1024, FALL_SAMPLES = 60 };

/* Start one as {seed}. */
typedef struct {
    uint32_t random;
    int16_t doing, age, length, force, drop;
} wrist;

/* From -size to size. */
static inline int16_t wrist_noise(wrist *w, int32_t size)
{
    w->random = w->random * 1664525u + 1013904223u;
    return (int16_t)((int32_t)(w->random >> 16) % (2 * size + 1) - size);
}

/* A rest of a few seconds follows everything else. */
static inline void wrist_move_on(wrist *w)
{
    w->doing = (int16_t)(w->doing == RESTING ? BUMPING + wrist_noise(w, 1) : RESTING);
    w->length = (int16_t)(w->doing == FALLING || w->doing == BUMPING ? FALL_SAMPLES
                                                                     : 300 + wrist_noise(w, 150));
    w->force = (int16_t)(2000 + wrist_noise(w, 900));
    w->drop = (int16_t)(22 + wrist_noise(w, 6));
    w->age = 0;
}

/* A bump and a fall both end in a jolt, but a fall is nearly weightless before it. */
static inline void wrist_read(wrist *w, int16_t xyz[3])
{
    if (++w->age >= w->length)
        wrist_move_on(w);
    int since = w->age - w->drop, stride = w->age % 26;
    int swing = w->doing == WALKING ? (stride < 13 ? stride : 26 - stride) * (w->force / 30) : 0;
    int jolt = w->doing >= BUMPING && since >= 0 && since < 12 ? w->force / (1 + since) : 0;
    int weight = w->doing == FALLING && since < 0 ? ONE_G / 4 : ONE_G;
    int noise = w->doing == RESTING ? 12 : 120;
    xyz[0] = (int16_t)(swing / 2 + (since % 2 ? jolt : -jolt) / 2 + wrist_noise(w, noise));
    xyz[1] = (int16_t)(jolt / 3 + wrist_noise(w, noise));
    xyz[2] = (int16_t)(weight + swing + jolt + wrist_noise(w, noise));
}

#endif
