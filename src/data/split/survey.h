/* A table's rows in order, and what they show: clocks, series, recordings and sources. ties.c acts
 * on these findings. */
#ifndef SLM_DATA_SPLIT_SURVEY_H
#define SLM_DATA_SPLIT_SURVEY_H

#include "data/roles/assignment.h"

enum { SLM_PAIRS = 400 };

/* At most `most` of the rows, in order: one at random from each of as many even stretches. */
slimelm_status slm_spaced_rows(slm_rows rows, size_t most, slm_arena *arena, slm_rows *out,
                               slm_ctx *ctx);

/* How a column moves from row to row. Zero says nothing, as for a sparse one. */
typedef struct {
    double mean, deviation;
    bool rising;   /* it seldom falls from a row to the next, though it may start again */
    bool sorted;   /* it goes one way through the table, by many values */
    bool stepwise; /* it is the same for long stretches, as a setting is */
    bool measured; /* it goes up and down, as a sensor does and no axis of a grid does */
    bool cycles;   /* it steps through a few values again and again, as a grid's last axis does */
} slm_course;

typedef struct {
    const slimelm_table *table;
    const slm_roles *roles;
    slm_rows order;      /* the roles' rows in order of time */
    slm_rows pairs;      /* up to SLM_PAIRS from all along them: 2i and 2i + 1 are neighbours */
    slm_course *courses; /* for each input */
} slm_survey;

/* Fills in the pairs and the courses. */
slimelm_status slm_survey_rows(slm_survey *survey, slm_arena *arena, slm_ctx *ctx);

/* What the other columns say of the table. */
typedef struct {
    bool measured;      /* some input is a sensor's, so it is no grid */
    bool class_runs;    /* neighbouring rows have the same class */
    bool classes_recur; /* in long runs, more than one for each */
    bool series;        /* neighbouring rows have like inputs */
    bool regression;
} slm_clock_signs;

typedef struct {
    bool leave_out;
    bool restarts; /* it starts again for each recording */
    bool shuffled; /* the rows are not in its order */
} slm_clock_verdict;

/* Whether an input only tells when a row was taken. */
slimelm_status slm_judge_clock(const slm_survey *v, size_t input, slm_clock_signs signs,
                               slm_clock_verdict *out, slm_ctx *ctx);

/* For a classification or a regression: whether neighbours' targets are alike. */
slimelm_status slm_targets_run(const slm_survey *v, bool *out, slm_ctx *ctx);

typedef enum {
    SLM_UNLIKE,
    SLM_ALIKE, /* as in a recording, but also in a table that lists related rows together */
    SLM_CLOSE  /* as only in a series */
} slm_likeness;

/* How alike their measured inputs are, even among the rows of one class. If the table is sorted
 * by an input, they must be more alike than the order of that input makes them. */
slimelm_status slm_inputs_run(const slm_survey *v, slm_likeness *out, slm_ctx *ctx);

/* What the runs of rows between changes of class, and jumps of the measured inputs, are like. */
typedef struct {
    size_t count;
    double spread; /* the share of the variance within a class that is within its runs */
    bool separate; /* one run's level says little of the next one's, as it does in a drift */
} slm_runs;

/* Marks in `starts` each row of the order that begins a run. */
slimelm_status slm_find_runs(const slm_survey *v, bool *starts, slm_runs *out, slm_ctx *ctx);

/* Whether the classes come in long runs, and come back. A table sorted by class has one run of
 * each. */
slimelm_status slm_classes_recur(const slm_survey *v, bool *out, slm_ctx *ctx);

/* Marks the inputs that name a source, in `names`, and gives the column with the fewest sources,
 * which is the strictest to hold out, or SLM_NO_COLUMN. */
slimelm_status slm_find_sources(const slm_survey *v, bool *names, size_t *group, slm_ctx *ctx);

#endif
