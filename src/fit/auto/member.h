/* One model of the committee, trained once for every fold. */
#ifndef SLM_FIT_AUTO_MEMBER_H
#define SLM_FIT_AUTO_MEMBER_H

#include "fit/auto/dataset.h"
#include "fit/solve/trees/boost.h"

/* What a network's weights are pulled towards: all small, few features, or few in each node. */
typedef enum { SLM_PRIOR_SMALL, SLM_PRIOR_FEATURES, SLM_PRIOR_WEIGHTS } slm_prior;

typedef struct slm_member slm_member;

/* A member is a network, kernel ridge regression, or trees that correct another member's network.
 */
typedef struct {
    slm_node_kind kind;
    size_t nodes;
    bool direct;
    slm_prior prior;
    double decay;
    double length;            /* of the training, where 1 is normal */
    size_t rounds;            /* of Levenberg-Marquardt, after that */
    const slm_member *start;  /* whose network it starts from, or NULL */
    const slm_member *screen; /* it reads only the features that these trees favour, or NULL */
    double gamma;             /* above 0 for kernel ridge, with a Gaussian on every row */
    size_t depth;             /* above 0 for trees */
} slm_settings;

struct slm_member {
    slm_settings settings;
    slm_net net[SLM_MAX_FOLDS];
    slm_forest forest[SLM_MAX_FOLDS];
    bool *screened[SLM_MAX_FOLDS]; /* the features that its trees favour, if it was screened */
    float *held;                   /* out-of-fold scores */
    double loss;                   /* their summed loss */
    float share;
};

/* Trains it on one fold, or adds more trees, and updates `held`. */
slimelm_status slm_member_train(const slm_dataset *dataset, size_t fold, slm_random random,
                                slm_member *member, slm_ctx *ctx);

/* Sets `screened`, for trees. */
slimelm_status slm_member_screen(const slm_dataset *dataset, slm_member *member, slm_arena *arena,
                                 slm_ctx *ctx);

void slm_member_free(slm_member *member);

#endif
