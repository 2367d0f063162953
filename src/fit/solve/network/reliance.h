/* How far a model relies on some features, found by giving rows other rows' values of them (Breiman
 * 2001). Unlike a slope, this sees rules too. */
#ifndef SLM_FIT_SOLVE_NETWORK_RELIANCE_H
#define SLM_FIT_SOLVE_NETWORK_RELIANCE_H

#include "fit/solve/network/net.h"

/* Exchanges a feature between the halves of each block, so that a second call undoes the first. */
void slm_batch_exchange(slm_batch *batch, size_t feature);

/* For each of `count` runs of features, the rise in a row's loss against the network's own
 * predictions. Run i ends before feature end[i]; with NULL, each feature is a run. */
slimelm_status slm_net_reliance(const slm_net *net, const slm_batch *batch, const size_t *end,
                                size_t count, double *out, slm_ctx *ctx);

#endif
