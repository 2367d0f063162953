/* Adding to a network the candidate nodes that it lacks most. */
#ifndef SLM_FIT_SOLVE_NETWORK_GROW_H
#define SLM_FIT_SOLVE_NETWORK_GROW_H

#include "fit/solve/network/net.h"

/* `out` is `net` with up to `more` of the nodes of `pool`, at head weights of 0. They are chosen on
 * the batch's first `blocks` blocks. */
slimelm_status slm_net_grow(const slm_net *net, const slm_net *pool, size_t more,
                            const slm_batch *batch, size_t blocks, slm_net *out, slm_ctx *ctx);

#endif
