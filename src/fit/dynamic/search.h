/* The search for a dynamic model. It returns a family of circuits: the best, and then smaller
 * and worse ones for a budget to choose from. */
#ifndef SLM_FIT_DYNAMIC_SEARCH_H
#define SLM_FIT_DYNAMIC_SEARCH_H

#include "fit/dynamic/choose.h"
#include "fit/dynamic/refine.h"
#include "fit/dynamic/round.h"

enum { SLM_MOST_CANDIDATES = 160 };

/* One design, as each fold trained it. */
typedef struct {
    slm_trainee folds[SLM_MOST_FOLDS];
    size_t steps;       /* of refinement so far; 0 for a linear fit of fixed filters, */
    size_t filters;     /* which has this many */
    unsigned kinds;     /* of these kinds, */
    double ridge;       /* and this ridge term */
    slm_errors errors;  /* on the rows that the folds test */
    double loss, bytes; /* the bytes are a fold's mean */
    bool recurrent;     /* its states were trained, so it may not forget its start */
} slm_candidate_circuit;

/* The caller sets the first part. Zero is empty. */
typedef struct {
    const slm_series *series;
    const slm_front *front;
    slm_calendar calendar;
    size_t folds; /* that the examples' uses have; it may be 0 */
    uint64_t seed;
    int effort;        /* -1, 0 or 1 */
    bool changes;      /* the targets are changes, so that the simplest model answers 0 */
    bool filters_only; /* something else will be fitted to the features */
    bool whole_family; /* there is a budget */

    slm_arena memory;
    size_t longest; /* run */
    slm_tape tape;  /* that candidates are judged on */
    size_t judges;  /* how many of the folds train and judge them */
    slm_filter_pool pool;
    slm_filter_outputs outputs;
    size_t candidate_count;
    slm_candidate_circuit *candidates;
    size_t family_count;
    slm_candidate_circuit *family[SLM_MOST_CANDIDATES];
    slm_circuit *final; /* for each of the family, trained on every example */
} slm_dynamic_search;

slimelm_status slm_search_circuits(slm_dynamic_search *search, slm_ctx *ctx);
void slm_dynamic_search_free(slm_dynamic_search *search);

/* Rounds a circuit, and measures its settling against the errors of a candidate. */
slimelm_status slm_round_and_settle(const slm_dynamic_search *search, const slm_circuit *circuit,
                                    const slm_candidate_circuit *candidate, slm_rounded *out,
                                    slm_ctx *ctx);

#endif
