/* How many nodes of a nested path to keep, when there are sums and no rows to hold out. */
#ifndef SLM_FIT_SOLVE_LEAST_SQUARES_SIZE_H
#define SLM_FIT_SOLVE_LEAST_SQUARES_SIZE_H

#include "fit/solve/least_squares/system.h"

/* `ridge` is as for slm_system_create. */
slimelm_status slm_choose_size_by_gcv(const slm_system *system, bool ridge, const slm_path *path,
                                      size_t *out, slm_ctx *ctx);

#endif
