/* The one splitter. Whatever scores rows that it did not train on takes its folds from here, so
 * that every choice obeys the rows' groups, their order in time, and their copies. */
#ifndef SLM_DATA_SPLIT_SPLIT_H
#define SLM_DATA_SPLIT_SPLIT_H

#include "data/roles/assignment.h"

typedef struct {
    size_t parts; /* how many to cut the rows into, if the groups allow; at least 2 */
    size_t folds; /* how many of them to test, or 0 for all. In time order these are the last */
    uint64_t seed;
    bool shuffle; /* a fold lists its rows in a random order, and not in the data's */
    /* Ordinarily a row is not tested by a fold that trains on none of its class, and groups or
     * times that leave nothing to test give way to blocks. This turns both off. */
    bool exact;
    bool in_turn; /* the rows are untied and already in a random order: row i goes to part i mod
                     parts */
    const int32_t *strata; /* for each row, from 0: what to spread evenly in place of the classes */
} slm_split_plan;

/* Zero is empty. It does not borrow the data. */
typedef struct {
    slm_arena memory;
    size_t rows;
    size_t count;        /* of folds; 0 if nothing can be tested, as with one row of each class */
    slm_split_kind kind; /* what was done, which for recordings is groups or blocks */

    size_t *tested_part; /* for each fold */
    size_t *part;        /* for each row */
    bool *untested;
    size_t *order, *by_time; /* may be NULL */
    slm_origin *origin;
    size_t overlap, copies;
    bool whole_groups;
} slm_split;

/* Whether no fold trains on a group that it tests. */
static inline bool slm_split_keeps_groups(const slm_split *split)
{
    return split->kind == SLM_SPLIT_GROUPS ||
           (split->kind == SLM_SPLIT_TIME && split->whole_groups);
}

/* Unless in time order, each class is spread over the parts as evenly as the groups allow. */
slimelm_status slm_split_create(const slm_data *data, slm_split_plan plan, slm_split *out,
                                slm_ctx *ctx);
void slm_split_free(slm_split *split);

/* One fold's rows, by their numbers in the data. Neither list is empty, and no row is tested by two
 * folds. Rows that are in neither list are later in time, or overlap or copy a test row. */
slimelm_status slm_split_fold(const slm_split *split, size_t fold, slm_arena *arena,
                              slm_rows *train, slm_rows *test, slm_ctx *ctx);

/* Whether no two rows are tied, so that a leave-one-out formula gives an honest score. */
bool slm_rows_are_independent(const slm_data *data);

#endif
