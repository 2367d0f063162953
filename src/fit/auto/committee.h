/* Choosing the committee's members. */
#ifndef SLM_FIT_AUTO_COMMITTEE_H
#define SLM_FIT_AUTO_COMMITTEE_H

#include "fit/auto/blend.h"

/* Trains linear models and a first network, and gives their least loss. If not NULL, `like` has the
 * settings to start from. */
slimelm_status slm_committee_start(const slm_dataset *dataset, const slm_committee *like,
                                   slm_committee *out, double *loss, slm_ctx *ctx);

/* Trains the rest, for which the dataset needs its bins, and blends them. */
slimelm_status slm_committee_finish(slm_committee *committee, slm_ctx *ctx);
void slm_committee_free(slm_committee *committee);

#endif
