/* PREFIX_self_test: a few made-up rows, with the answers that the program gives on the host. */
#ifndef SLM_COMPILE_SELF_TEST_H
#define SLM_COMPILE_SELF_TEST_H

#include "compile/program.h"

slimelm_status slm_lower_self_test(slm_program *program, slm_ctx *ctx);

/* Another target's rounding may differ by as much as this one's differs from the true answer. */
double slm_tolerated_error(const slimelm_model *model, size_t output, double given, double exact);

#endif
