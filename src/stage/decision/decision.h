/* The decision turns probabilities into a class: the largest of factor x probability wins. In
 * the file, `decision` is an object from each class's label to its factor. */
#ifndef SLM_STAGE_DECISION_DECISION_H
#define SLM_STAGE_DECISION_DECISION_H

#include "model/model.h"

/* A factor lies between the inverse of this and this. */
#define SLM_MOST_FACTOR 1e12

struct slm_decision {
    double *factor; /* for each class */
};

/* `factors` is NULL for the most probable class. The first of those that tie wins. */
static inline size_t slm_weighted_best(const double *factors, const double *p, size_t classes)
{
    size_t best = 0;
    for (size_t c = 1; c < classes; c++)
        if (factors ? factors[c] * p[c] > factors[best] * p[best] : p[c] > p[best])
            best = c;
    return best;
}

static inline const double *slm_decision_factors(const slimelm_model *model)
{
    return model->decision ? model->decision->factor : NULL;
}

/* Gives a classifier a decision, with a copy of `factors`. */
slimelm_status slm_model_set_decision(slimelm_model *model, const double *factors, slm_ctx *ctx);

#endif
