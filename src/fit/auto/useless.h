/* Finding the features on which a student only copies the committee's mistakes. */
#ifndef SLM_FIT_AUTO_USELESS_H
#define SLM_FIT_AUTO_USELESS_H

#include "fit/auto/candidate.h"

/* Marks them among the features of the candidate's network. `worth` gets how much a row's expected
 * loss may seem to rise without them, or 0 if there are none. */
slimelm_status slm_find_useless(const slm_teacher *teacher, const slm_candidate *candidate,
                                bool *useless, double *worth, slm_ctx *ctx);

#endif
