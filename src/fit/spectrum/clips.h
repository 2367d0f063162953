/* The spectrograms that patches are trained on, and the variants that are made of them. */
#ifndef SLM_FIT_SPECTRUM_CLIPS_H
#define SLM_FIT_SPECTRUM_CLIPS_H

#include "base/random.h"
#include "stage/spectrum/spectrum.h"

/* Training takes this many clips side by side, as the lanes of vectors. */
enum { SLM_CLIP_LANES = 16 };

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t count, channels, bands;
    size_t frames;   /* of a window. A clip also has one between each two, for finer shifts */
    uint8_t *levels; /* count x (2 frames - 1) x channels x bands */
    struct slm_loudness *loudness;      /* of each clip */
    float centre[SLM_MAX_UNITS], scale; /* a network reads (level - centre) x scale */
} slm_clips;

slimelm_status slm_clips_create(const slm_spectrum *spectrum, const slimelm_table *table,
                                slm_rows rows, slm_clips *out, slm_ctx *ctx);
void slm_clips_free(slm_clips *clips);

/* What a variant may differ in. Each adds to those before it. */
typedef enum {
    SLM_VARY_START, /* by half a frame */
    SLM_VARY_LEVEL, /* gain, and background sound */
    SLM_VARY_VOICE  /* time, pitch and tone, with gaps in time and in frequency */
} slm_variety;

/* Writes a variant of a clip to one lane of `x`, which is levels x frames x SLM_CLIP_LANES. Its
 * background comes from the clip `other`. */
void slm_vary_clip(const slm_clips *clips, size_t clip, size_t other, slm_variety variety,
                   slm_random *random, float *x);

#endif
