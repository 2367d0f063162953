/* The candidates that a student grows from. */
#ifndef SLM_FIT_AUTO_POOL_H
#define SLM_FIT_AUTO_POOL_H

#include "fit/auto/blend.h"

/* `size` candidates: mostly from the committee, unless --refine is off, and the rest drawn. */
slimelm_status slm_make_pool(const slm_committee *committee, slm_node_kind kind, size_t size,
                             slm_random *random, slm_net *pool, slm_ctx *ctx);

#endif
