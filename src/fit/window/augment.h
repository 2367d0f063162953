/* The windows that features are chosen on: real ones, which have labels, and then made-up ones near
 * them. The real ones are those that were recorded, and then rounds of remounted copies of those.
 */
#ifndef SLM_FIT_WINDOW_AUGMENT_H
#define SLM_FIT_WINDOW_AUGMENT_H

#include "fit/window/mounting.h"

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t length, channels, recorded, real, count;
    int16_t *samples;     /* count x channels x length */
    size_t (*parents)[2]; /* the recorded ones that each was made from, or its own number */
} slm_window_set;

typedef struct {
    const slm_mounts *mounts;
    size_t rounds;      /* of remounted copies */
    size_t count;       /* of made-up windows */
    const size_t *part; /* for each recorded one: only those that share it are blended. Or NULL */
    bool sliding;       /* a window may start anywhere in its signal */
    uint64_t seed;
} slm_variations;

/* Reads `rows` of a table that has every channel of `window`, and makes up more. Their samples are
 * those that features read. */
slimelm_status slm_window_set_create(const slm_window *window, const slimelm_table *table,
                                     slm_rows rows, slm_variations variations, slm_window_set *out,
                                     slm_ctx *ctx);
void slm_window_set_free(slm_window_set *examples);

static inline int16_t *slm_window_at(const slm_window_set *examples, size_t index)
{
    return examples->samples + index * examples->channels * examples->length;
}

#endif
