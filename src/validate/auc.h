#ifndef SLM_VALIDATE_AUC_H
#define SLM_VALIDATE_AUC_H

#include "validate/outcomes.h"

/* Room for one row. */
typedef struct {
    double score, inside, outside; /* the row's weight is in one of the last two */
} slm_ranked;

/* The chance that a row whose `target` is `positive` outranks another in this `output`, ties
 * counting half. NAN unless there are rows of both kinds. */
double slm_auc(const slm_outcomes *outcomes, size_t output, size_t target, double positive,
               slm_ranked *scratch);

#endif
