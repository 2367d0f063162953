/* Adding to a network the nodes and rules that it lacks most, and removing what is not worth its
 * price. A price is a rise in the loss of one row. */
#ifndef SLM_FIT_SOLVE_NETWORK_GROW_H
#define SLM_FIT_SOLVE_NETWORK_GROW_H

#include "fit/solve/network/net.h"
#include "fit/solve/trees/bins.h"

/* Adds up to `more` of the nodes of `pool`, at head weights of 0. They are chosen on
 * the batch's first `blocks` blocks. */
slimelm_status slm_net_grow(slm_net *net, const slm_net *pool, size_t more, const slm_batch *batch,
                            size_t blocks, slm_ctx *ctx);

/* Adds up to `more` rules, whose weights take one Newton step. A feature that no
 * rule reads yet has its gain multiplied by its `merit`, and is not tried if that is 0. */
slimelm_status slm_net_add_rules(slm_net *net, size_t more, const slm_batch *batch,
                                 const slm_bins *bins, const float *merit, slm_ctx *ctx);

/* Removes the features whose loss should cost under their `price`, and clears
 * them in `keep`. Features that rules read stay. */
slimelm_status slm_prune_features(slm_net *net, const slm_batch *batch, const double *price,
                                  bool *keep, slm_ctx *ctx);

/* Sets to 0 such weights of the nodes, other than Gaussians. */
slimelm_status slm_prune_weights(slm_net *net, const slm_batch *batch, double price, slm_ctx *ctx);

/* Removes such nodes and rules; `price` has an entry for each. */
slimelm_status slm_prune_units(slm_net *net, const slm_batch *batch, const double *price,
                               slm_ctx *ctx);

/* Exchanges a feature between the halves of each block, so that a second call undoes the first. */
void slm_batch_exchange(slm_batch *batch, size_t feature);

/* For each of `count` runs of features, how far the network relies on it: the rise in a row's loss,
 * against its own predictions, when the row gets another's values (Breiman 2001). Unlike a slope,
 * this sees rules too. Run i ends before feature end[i]; with NULL, each feature is a run. */
slimelm_status slm_net_reliance(const slm_net *net, const slm_batch *batch, const size_t *end,
                                size_t count, double *out, slm_ctx *ctx);

#endif
