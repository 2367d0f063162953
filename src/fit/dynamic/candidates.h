/* What the parts of the search share: the designs that have been tried, and how they are judged. */
#ifndef SLM_FIT_DYNAMIC_CANDIDATES_H
#define SLM_FIT_DYNAMIC_CANDIDATES_H

#include "fit/dynamic/choose.h"
#include "fit/dynamic/refine.h"
#include "stage/front/front.h"

enum { SLM_MOST_CANDIDATES = 224 };

/* The errors that a circuit is trained by, at the usual effort. */
enum { SLM_TRAINING_SCORED = 6000 };

/* A smaller gain in the loss is not worth going on for. */
#define SLM_LEAST_PROGRESS 0.01

/* The loss is the logarithm of the error, so a kilobyte more must lower the error by 3%. */
#define SLM_BYTE_PRICE 3e-5

/* A fit that chooses no filters, and weighs the changes in its errors above their levels, is wholly
 * steady. One that does only one of those is this steady. */
#define SLM_HALF_STEADY 0.5

/* One design, as each fold trained it. */
typedef struct {
    slm_trainee folds[SLM_MOST_FOLDS];
    size_t lineage;       /* the place among the candidates of the first that it grew from */
    size_t steps;         /* of refinement so far; 0 for a linear fit of fixed filters, */
    size_t filters;       /* which has this many, */
    slm_choice_rule rule; /* chosen in this way */
    slm_errors by_part[SLM_MOST_PARTS], errors; /* on the rows that the folds test */
    double loss, bytes;                         /* the bytes are a fold's mean */
    double discord;                             /* among its folds, on the disturbed tape */
    double steadiness; /* how far its fitting is proof against a drift, from 0 to 1 */
    bool recurrent;    /* its states were trained, so it may not forget its start, */
    bool unsettled;    /* and this one was found not to */
} slm_candidate_circuit;

/* A circuit, and the rows that it is scored on, which had no part in training or choosing it. */
typedef struct {
    const slm_circuit *circuit;
    slm_uses mask, uses; /* a row's uses, within the mask */
} slm_witness;

/* A model that the search offers. */
typedef struct {
    const slm_candidate_circuit *design;
    slm_circuit circuit; /* trained on every example that is not set aside */
    size_t witness_count;
    slm_witness witnesses[SLM_MOST_PARTS];
} slm_offer;

/* The caller sets the first part. Zero is empty. */
typedef struct {
    slm_series *series;
    const slm_front *front;
    slm_calendar calendar;
    size_t folds;   /* that the examples' uses have; it may be 0 */
    bool in_blocks; /* they have SLM_FAR_FOLD too */
    uint64_t seed;
    int effort;        /* -1, 0 or 1 */
    bool changes;      /* the targets are changes, so that the simplest model answers 0 */
    bool filters_only; /* something else will be fitted to the features */
    bool whole_family; /* there is a budget */

    slm_arena memory;
    size_t longest;     /* run */
    slm_tape tape;      /* that candidates are judged on */
    slm_tape disturbed; /* the same with pulses, if runs start from rest; or empty */
    size_t judges;      /* how many of the folds train and judge them */
    bool sets_aside;    /* some examples have no use but SLM_SET_ASIDE */
    slm_filter_pool pool;
    slm_filter_outputs outputs;
    /* A steady design's cost is less by this rate, times its relative error up to the limit. */
    double credit_rate, credit_limit;
    size_t candidate_count;
    slm_candidate_circuit *candidates;
    size_t family_count;
    slm_offer *family; /* the best, and then smaller and worse ones */
    double drift;      /* the factor by which errors are likely to be larger on later rows */
} slm_dynamic_search;

static inline size_t slm_for_effort(const slm_dynamic_search *s, size_t usual)
{
    return s->effort < 0 ? usual / 2 : s->effort > 0 ? 2 * usual : usual;
}

/* How often a tape goes over the recordings. */
size_t slm_tape_passes(const slm_dynamic_search *search);

/* A tape to train a circuit's states on, which is `scale` times as long as usual. */
slimelm_status slm_training_tape(const slm_dynamic_search *search, const slm_circuit *circuit,
                                 size_t scale, slm_tape *out, slm_ctx *ctx);

void slm_free_design(slm_candidate_circuit *candidate);
slimelm_status slm_copy_design(const slm_dynamic_search *search, const slm_candidate_circuit *from,
                               slm_candidate_circuit *to, slm_ctx *ctx);

/* Refines a design by some steps, judges it, and keeps a copy among the candidates. `tapes` has one
 * for each fold to train on, or one for them all if the design is recurrent. */
slimelm_status slm_judge(slm_dynamic_search *search, slm_candidate_circuit *design,
                         const slm_tape *tapes, size_t steps, slm_candidate_circuit **kept,
                         slm_ctx *ctx);

/* How many independent errors those of the search's tape are worth. */
double slm_independent_errors(const slm_dynamic_search *search, const slm_errors *errors);

/* What candidates are chosen by: without the rows of one part, and with them all. */
double slm_cost_without(const slm_dynamic_search *search, const slm_candidate_circuit *candidate,
                        size_t part);

static inline double slm_candidate_cost(const slm_dynamic_search *search,
                                        const slm_candidate_circuit *candidate)
{
    return slm_cost_without(search, candidate, SLM_NO_PART);
}

#endif
