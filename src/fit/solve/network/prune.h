/* Removing from a network what is not worth its price. A price is a rise in the loss of one row. */
#ifndef SLM_FIT_SOLVE_NETWORK_PRUNE_H
#define SLM_FIT_SOLVE_NETWORK_PRUNE_H

#include "fit/solve/network/net.h"

/* Gives `out` without the features whose loss should cost under their `price`, and clears
 * them in `keep`. Features that rules read stay. */
slimelm_status slm_prune_features(const slm_net *net, const slm_batch *batch, const double *price,
                                  bool *keep, slm_net *out, slm_ctx *ctx);

/* Sets to 0 such weights of the nodes, other than Gaussians. */
slimelm_status slm_prune_weights(slm_net *net, const slm_batch *batch, double price, slm_ctx *ctx);

/* Gives `out` without such nodes and rules; `price` has an entry for each. */
slimelm_status slm_prune_units(const slm_net *net, const slm_batch *batch, const double *price,
                               slm_net *out, slm_ctx *ctx);

/* Exchanges a feature between the halves of each block, so that a second call undoes the first. */
void slm_batch_exchange(slm_batch *batch, size_t feature);

/* For each of `count` runs of features, how far the network relies on it: the rise in a row's loss,
 * against its own predictions, when the row gets another's values (Breiman 2001). Unlike a slope,
 * this sees rules too. Run i ends before feature end[i]; with NULL, each feature is a run. */
slimelm_status slm_net_reliance(const slm_net *net, const slm_batch *batch, const size_t *end,
                                size_t count, double *out, slm_ctx *ctx);

#endif
