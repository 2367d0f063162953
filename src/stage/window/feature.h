/* A feature of a window, as the host holds it. device/window.h defines its value. */
#ifndef SLM_STAGE_WINDOW_FEATURE_H
#define SLM_STAGE_WINDOW_FEATURE_H

#include "device/window.h"
#include "stage/window/cost.h"

#include <stdbool.h>

/* A plan's numbers have 16 bits, and its sums 32. */
enum {
    SLM_STATISTICS = SLM_RT_BAND + 1,
    SLM_MAX_TAPS = 8,
    SLM_MAX_PLACES = 1024, /* of a kernel */
    SLM_MAX_STRIDE = 255,
    SLM_MAX_BLOCKS = 64, /* of a band */
    SLM_MAX_BLOCK_BITS = 8,
};

typedef struct {
    int channel, sample;
} slm_tap;

typedef struct {
    int statistic;
    int size; /* taps, or the bits of a band's block */
    int count, stride;
    int threshold, low, high;
    slm_tap taps[SLM_MAX_TAPS];
} slm_feature;

static inline int slm_feature_taps(const slm_feature *feature)
{
    return feature->statistic == SLM_RT_BAND ? 1 : feature->size;
}

/* How many samples past a tap the feature reads. */
static inline int slm_feature_reach(const slm_feature *feature)
{
    int slide = (feature->count - 1) * feature->stride;
    return feature->statistic == SLM_RT_BAND ? (slide + 1) << feature->size : slide;
}

static inline slm_cost slm_feature_cost(const slm_feature *feature, slm_board board)
{
    return slm_window_feature_cost(board, feature->statistic, feature->size, feature->count);
}

#endif
