/* What a program's C will take on its board, with no compiler at hand. */
#ifndef SLM_COMPILE_ESTIMATE_H
#define SLM_COMPILE_ESTIMATE_H

#include "compile/program.h"

/* classify_q, or else predict_q, or else predict; with a window, the one that pushing calls. */
const slm_routine *slm_quickest(const slm_program *program);

/* For firmware that calls one routine: the parts of its code, and in `apart` the constants and the
 * steps that state their own cost. */
slimelm_status slm_count_parts(const slm_program *program, const slm_routine *routine,
                               slm_bill *bill, slm_cost *apart, slm_ctx *ctx);
slimelm_status slm_estimate(const slm_program *program, const slm_routine *routine, slm_cost *out,
                            slm_ctx *ctx);

/* The part of the quickest routine's cost that does not grow with the nodes. */
slimelm_status slm_estimate_without_nodes(const slm_program *program, slm_cost *out, slm_ctx *ctx);

/* What budgets count: the flash of firmware that calls everything, but for an integer program's
 * floating-point wrappers, and the instructions of the quickest routine. Each has a margin. */
slimelm_status slm_estimate_for_budget(const slm_program *program, slm_cost *out, slm_ctx *ctx);

#endif
