/* A feature of a window, as the host holds it. device/window.h defines its value. */
#ifndef SLM_STAGE_WINDOW_FEATURE_H
#define SLM_STAGE_WINDOW_FEATURE_H

#include "compile/cost.h"
#include "device/window.h"

#include <stdbool.h>

/* A plan's numbers have 16 bits, and its sums 32. */
enum {
    SLM_STATISTICS = SLM_RT_LONGEST + 1,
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

static inline bool slm_counts_runs(const slm_feature *feature)
{
    return feature->statistic == SLM_RT_RUNS || feature->statistic == SLM_RT_LONGEST;
}

/* How many samples past a tap the feature reads. */
static inline int slm_feature_reach(const slm_feature *feature)
{
    int slide = (feature->count - 1) * feature->stride;
    return feature->statistic == SLM_RT_BAND ? (slide + 1) << feature->size : slide;
}

/* Its items are places or blocks, and its terms taps or samples. A kernel's loop tests for one
 * statistic after another, so the first two have prices of their own. */
static inline slm_work slm_feature_work(const slm_feature *f)
{
    double places = f->count, taps = places * f->size;
    switch (f->statistic) {
    case SLM_RT_BAND:
        return (slm_work){"band", .calls = 1, .items = places, .terms = f->count << f->size};
    case SLM_RT_ABOVE:
        return (slm_work){"slide above", .calls = 1, .items = places, .terms = taps};
    case SLM_RT_LEVEL:
        return (slm_work){"slide level", .calls = 1, .items = places, .terms = taps};
    default:
        return (slm_work){"slide", .calls = 1, .items = places, .terms = taps};
    }
}

/* Its numbers in the plan, and its instructions. */
static inline slm_cost slm_feature_cost(const slm_feature *f, slm_board board)
{
    return (slm_cost){(double)sizeof(int16_t) * (SLM_RT_HEADING + slm_feature_taps(f)),
                      slm_work_cost(slm_feature_work(f), board).instructions};
}

#endif
