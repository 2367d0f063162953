/* Dropping features from a network. */
#ifndef SLM_TRAIN_AUTO_PRUNE_H
#define SLM_TRAIN_AUTO_PRUNE_H

#include "solve/network/net.h"

/* Clears in `keep` up to `most` features whose loss should cost under `allowance` for a row, least
 * useful first, and gives `out` without them. */
slimelm_status slm_prune_features(const slm_net *net, const slm_batch *batch, double allowance,
                                  size_t most, bool *keep, slm_net *out, slm_ctx *ctx);

#endif
