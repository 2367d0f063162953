/* Chooses the integers of device/fixed.h, and adds the routines up to `score`. */
#ifndef SLM_COMPILE_QUANTISE_QUANTISE_H
#define SLM_COMPILE_QUANTISE_QUANTISE_H

#include "compile/program.h"

/* `targets` are scales to keep, or NULL. */
slimelm_status slm_quantise(slm_program *program, const slm_scale *targets, slm_ctx *ctx);

#endif
