/* Whether the integer scales that --like keeps still suit a signal. A channel may have outgrown its
 * scale, or shrunk to a few of its steps. Neither need matter, so the scores decide: the model is
 * compared with a rival that is trained in the same way, but scales its channels afresh. */
#ifndef SLM_FIT_KEPT_SCALES_H
#define SLM_FIT_KEPT_SCALES_H

#include "data/roles/assignment.h"
#include "model/model.h"

/* The channel whose kept scale suits it least. Zero is none. */
typedef struct {
    const slm_channel *channel; /* the model's */
    double min, max;            /* of its samples */
    bool clips;
    double steps; /* of the kept scale, from min to max */
} slm_misfit;

/* For a model that was trained on these roles. */
slimelm_status slm_find_misfit(const slimelm_model *model, const slimelm_table *table,
                               const slm_roles *roles, slm_misfit *out, slm_ctx *ctx);

/* Fails, naming the channel, if the model is clearly worse than its rival. One that has no score
 * fails if the channel is clipped, or has few steps left. */
slimelm_status slm_judge_misfit(slm_misfit misfit, const slimelm_model *model,
                                const slimelm_model *rival, slm_ctx *ctx);

#endif
