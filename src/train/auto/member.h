/* One model of the committee, trained once for every fold. */
#ifndef SLM_TRAIN_AUTO_MEMBER_H
#define SLM_TRAIN_AUTO_MEMBER_H

#include "train/auto/dataset.h"

/* What a member's weights are pulled towards: all small, few features, or few in each node. */
typedef enum { SLM_PRIOR_SMALL, SLM_PRIOR_FEATURES, SLM_PRIOR_WEIGHTS } slm_prior;

typedef struct {
    slm_node_kind kind;
    size_t nodes;
    bool direct;
    slm_prior prior;
    double decay;
    bool trees;
    bool thorough; /* trained for several times as long */
    double gamma;  /* above 0 for kernel ridge regression, with a Gaussian on every row */
} slm_settings;

typedef struct {
    slm_settings settings;
    slm_net net[SLM_MAX_FOLDS]; /* empty for the trees */
    float *held;                /* out-of-fold scores */
    double loss;                /* their summed loss */
    float share;
} slm_member;

slimelm_status slm_fit_network(const slm_dataset *dataset, const slm_dataset_fold *fold,
                               const slm_settings *settings, slm_random random, slm_net *net,
                               slm_ctx *ctx);

#endif
