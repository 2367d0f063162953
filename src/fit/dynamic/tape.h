/* The recordings as the search sees them, and tapes: runs cut from them, laid end to end.
 *
 * A device may be started at any moment. So unless the recordings start from rest, runs start at
 * random places, and a model gains nothing by counting from the start of a recording. */
#ifndef SLM_FIT_DYNAMIC_TAPE_H
#define SLM_FIT_DYNAMIC_TAPE_H

#include "base/memory.h"

enum { SLM_MOST_FOLDS = 5 };

/* An example's uses are bits: each fold may train on it or test it. The fold after the last trains
 * on every example but those that are set aside, which serve only to score the finished model. */
typedef uint16_t slm_uses;
#define SLM_TRAINS(fold) ((slm_uses)(1U << (fold)))
#define SLM_TESTS(fold) ((slm_uses)(0x100U << (fold)))
#define SLM_SET_ASIDE SLM_TESTS(SLM_MOST_FOLDS)

/* Marks the later half of the examples that each fold tests. Each half is a part: 2 x fold + half.
 */
#define SLM_LATER_HALF ((slm_uses)0x8000U)
enum { SLM_MOST_PARTS = 2 * SLM_MOST_FOLDS, SLM_NO_PART = SLM_MOST_PARTS };

static inline size_t slm_half(slm_uses uses)
{
    return (uses & SLM_LATER_HALF) != 0;
}

/* Where the folds are all the blocks of a log, the latest come first. One more fold then trains on
 * the two earliest blocks, and tests the two latest. */
enum { SLM_LATEST_FOLDS = 2, SLM_FAR_FOLD = SLM_MOST_FOLDS + 1 };

#define SLM_NO_EXAMPLE SIZE_MAX

typedef struct {
    size_t first, count;
} slm_span;

/* Arrays are row by row. An example is a row that has its targets. */
typedef struct {
    size_t rows, channels;
    int16_t *samples;         /* as a device has them */
    float *x;                 /* (sample - mean) / deviation */
    double *mean, *deviation; /* of each channel */
    bool *moves;     /* each channel: a weight on one that does not would be learnt from nothing */
    size_t *example; /* for each row, or SLM_NO_EXAMPLE */
    size_t stretch_count;
    slm_span *stretches; /* unbroken, and each with an example */
    bool from_rest;

    size_t examples, outputs;
    double *y;      /* with a variance of about 1 */
    double *weight; /* with a mean of 1 */
    slm_uses *uses;
} slm_series;

typedef struct {
    size_t row, example;
    uint32_t age;   /* the samples since its run started */
    slm_uses uses;  /* of its example, or none if it is not scored */
    slm_uses ahead; /* of this step and the rest of its run, so that a pass can skip what it can */
} slm_tick;

/* Zero is empty. It borrows the series. */
typedef struct {
    slm_arena memory;
    const slm_series *series;
    size_t count, scored;
    slm_tick *steps;
    size_t channels;
    const float *x; /* a step's inputs are at its row */
    double repeats; /* how often the mean example is scored */
} slm_tape;

typedef struct {
    size_t length;      /* of a run */
    size_t passes;      /* over the recordings, each cut in other places */
    size_t most_steps;  /* runs are left out to come near this, */
    size_t most_scored; /* and then examples to keep within this */
    uint64_t seed;
    size_t starts, start_length; /* short runs to add, which show how a model starts */
    bool as_recorded;            /* these start where stretches do */
} slm_tape_plan;

/* A plan with nothing but short runs of this length, and about so many steps. */
slm_tape_plan slm_plan_starts(const slm_series *series, size_t length, size_t steps, uint64_t seed);

slimelm_status slm_tape_create(const slm_series *series, slm_tape_plan plan, slm_tape *out,
                               slm_ctx *ctx);

/* Copies at most `most` of the scored steps, with room for `channels` inputs for each: `x`, which
 * the caller fills. `places` gets where each step was. Such a tape suits a circuit with no state.
 */
slimelm_status slm_tape_sample(const slm_tape *tape, size_t most, size_t channels, slm_tape *out,
                               float **x, size_t **places, slm_ctx *ctx);

void slm_tape_free(slm_tape *tape);

/* The length of the runs that give a model most room for memory, and still start in many places. */
size_t slm_longest_run(const slm_series *series);

#endif
