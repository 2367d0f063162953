/* PREFIX_self_test: a few made-up rows or signals, with the answers that the program gives on the
 * host. */
#ifndef SLM_COMPILE_SELF_TEST_H
#define SLM_COMPILE_SELF_TEST_H

#include "compile/program.h"

slimelm_status slm_lower_self_test(slm_program *program, slm_ctx *ctx);

#endif
