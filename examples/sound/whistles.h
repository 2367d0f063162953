/* Made-up sounds at 8 kHz, in integers: three whistled commands, and the room's noise alone. */
#ifndef WHISTLES_H
#define WHISTLES_H

#include <stdint.h>

enum { UP, DOWN, TRILL, NOISE, SOUNDS, RATE = 8000 };
#define SOUND_NAMES                                                                                \
    {                                                                                              \
        "up", "down", "trill", "noise"                                                             \
    }

/* Set `random` to anything. */
typedef struct {
    uint32_t random;
    uint16_t phase;
    int sound;
    int32_t time, length, pitch, loudness, noise, hiss;
} whistle;

static int32_t whistle_draw(whistle *w, int32_t count)
{
    w->random = w->random * 1664525u + 1013904223u;
    return (int32_t)(w->random >> 16) % count;
}

/* Starts a second that holds the sound. Each whistler has a pitch of their own. */
static void whistle_start(whistle *w, int sound, int whistler)
{
    w->sound = sound;
    w->time = -1000 - whistle_draw(w, 2000);
    w->length = 3000 + whistle_draw(w, 1500);
    w->pitch = 900 + 60 * whistler + whistle_draw(w, 100);
    w->loudness = 500 + whistle_draw(w, 6000);
    w->noise = 40 + whistle_draw(w, 200);
}

static int16_t whistle_next(whistle *w)
{
    w->hiss = w->hiss / 2 + whistle_draw(w, 2 * w->noise) - w->noise;
    int32_t t = w->time++, left = w->length - t;
    if (w->sound == NOISE || t < 0 || left <= 0)
        return (int16_t)w->hiss;
    int32_t swing = t % 1000 < 500 ? t % 1000 : 1000 - t % 1000;
    int32_t rise = w->sound == TRILL ? swing : 1000 * (w->sound == UP ? t : left) / w->length;
    int32_t hertz = w->pitch + w->pitch * rise / 1000, edge = t < left ? t : left;
    w->phase = (uint16_t)(w->phase + hertz * 65536 / RATE);
    int32_t part = (w->phase >> 7) & 255, wave = part * (256 - part) / 16; /* nearly a sine */
    int32_t size = w->loudness * (edge < 256 ? edge : 256) / 256 * wave / 1024;
    return (int16_t)(w->hiss + (w->phase < 32768 ? size : -size));
}

#endif
