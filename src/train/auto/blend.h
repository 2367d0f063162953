/* The committee: cross-validated members, whose weighted scores add up to the teacher's. */
#ifndef SLM_TRAIN_AUTO_BLEND_H
#define SLM_TRAIN_AUTO_BLEND_H

#include "solve/trees.h"
#include "train/auto/member.h"

/* The walks in committee.c add at most 43 members. */
enum { SLM_MAX_MEMBERS = 48 };

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    const slm_dataset *dataset;
    size_t count;
    size_t linear, tanh; /* the best members of those families; `tanh` is 0 if there is none */
    slm_member member[SLM_MAX_MEMBERS];
    bool constant; /* nothing clearly beat member 0, the constant */
    slm_forest forest[SLM_MAX_FOLDS];
    float *held; /* the out-of-fold scores of the whole */
    double loss; /* theirs for one row, or 0 if no row could be held out */
} slm_committee;

/* Scales a member's scores to the temperature of least out-of-fold loss. */
void slm_calibrate(slm_committee *committee, slm_member *member);

/* The summed loss of out-of-fold `scores`, which are replaced by its derivatives. */
double slm_held_loss(const slm_dataset *dataset, float *scores);

/* Sets the members' shares, and the committee's `held` and `loss`. */
slimelm_status slm_committee_blend(slm_committee *committee, slm_ctx *ctx);

/* Adds the scores that one fold's committee gives to the batch's rows. */
slimelm_status slm_committee_scores(const slm_committee *committee, size_t fold,
                                    const slm_batch *batch, float *scores, slm_ctx *ctx);

#endif
