/* Rows that share an error show only one. A width that holds 90% of a few such errors holds fewer
 * of the next, so it needs a margin, as in Student's prediction interval. */
#ifndef SLM_FIT_SCORES_MARGIN_H
#define SLM_FIT_SCORES_MARGIN_H

#include "stage/encode/data.h"

/* The factor for one of a model's SLM_QUANTILES widths, if that was fitted to so many errors. */
double slm_margin(double independent, size_t quantile);

/* Widens one target's quantiles for the errors that the rows of a group have in common. */
slimelm_status slm_allow_for_groups(const slm_data *held, const double *predicted, size_t target,
                                    double *quantiles, slm_ctx *ctx);

#endif
