/* Adding to a network the nodes and rules that it lacks most. */
#ifndef SLM_FIT_SOLVE_NETWORK_GROW_H
#define SLM_FIT_SOLVE_NETWORK_GROW_H

#include "fit/solve/network/net.h"
#include "fit/solve/trees/bins.h"

/* `out` is `net` with up to `more` of the nodes of `pool`, at head weights of 0. They are chosen on
 * the batch's first `blocks` blocks. */
slimelm_status slm_net_grow(const slm_net *net, const slm_net *pool, size_t more,
                            const slm_batch *batch, size_t blocks, slm_net *out, slm_ctx *ctx);

/* `out` is `net` with up to `more` rules, whose weights take one Newton step. A feature that no
 * rule reads yet has its gain multiplied by its `merit`, and is not tried if that is 0. */
slimelm_status slm_net_add_rules(const slm_net *net, size_t more, const slm_batch *batch,
                                 const slm_bins *bins, const float *merit, slm_net *out,
                                 slm_ctx *ctx);

#endif
