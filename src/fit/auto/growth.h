/* The search for the model that is returned, which is a race between growths. A growth is one
 * network that grows a step at a time. After each step a pruned copy of it is a candidate. */
#ifndef SLM_FIT_AUTO_GROWTH_H
#define SLM_FIT_AUTO_GROWTH_H

#include "fit/auto/candidate.h"

typedef enum { SLM_SOFTCLIPS, SLM_RULES, SLM_GAUSSIANS, SLM_FAMILIES } slm_family;

/* What a growth starts with, and tries first. The last two start from a member of the committee:
 * its logic, or its network of a fit with almost no noise, which no growth would converge to. */
typedef enum {
    SLM_SMOOTH,
    SLM_STEPPED,
    SLM_CLUSTERED,
    SLM_LINEAR,
    SLM_LOGICAL,
    SLM_EXACT,
    SLM_STARTS
} slm_start;

/* A smaller candidate says little of what more could do, and is quick to train, so gets patience.
 */
enum { SLM_SMALL_SIZE = 150 };

/* Zero is empty, and has ended. */
typedef struct {
    bool growing;
    slm_start start;
    slm_net net; /* never pruned */
    slm_candidate last;
    double gain;                  /* by which `last` lowered the cost */
    double least;                 /* cost so far */
    double promise[SLM_FAMILIES]; /* the fall in cost that each last gave */
    bool known[SLM_FAMILIES];     /* that promise has been measured */
    bool failed[SLM_FAMILIES];
    bool stalled;           /* far behind the committee, and gaining little */
    size_t steps, failures; /* failures count only in a row */
    size_t squeezes;        /* candidates that were pruned further, to fit a budget */
    double strength;        /* of the last such pruning */
    slm_random random;
} slm_growth;

/* Its first candidate is a constant, a linear model, or such a member. */
slimelm_status slm_growth_start(const slm_teacher *teacher, slm_start start, slm_growth *out,
                                slm_ctx *ctx);

/* Replaces `last`, unless there is nothing to add. Clears `growing` when no family helps. */
slimelm_status slm_growth_step(const slm_teacher *teacher, slm_growth *growth, slm_ctx *ctx);
void slm_growth_free(slm_growth *growth);

/* Whether a perfect copy of the committee, of the size of `last`, would cost far less than `cost`.
 */
bool slm_is_far_behind(const slm_teacher *teacher, const slm_growth *growth, double cost);

enum { SLM_MAX_TRIALS = 128 };

/* Zero is empty. */
typedef struct {
    slm_teacher teacher;
    slm_candidate best;
    slm_candidate smallest; /* under a budget: of those that are not constants */
    bool overran;           /* some candidate was over a budget */
    size_t trial_count;
    slm_trial trials[SLM_MAX_TRIALS];
} slm_student;

slimelm_status slm_student_search(const slm_committee *committee, slm_student *out, slm_ctx *ctx);
void slm_student_free(slm_student *student);

#endif
