/* Chooses the integers of device/fixed.h, and adds the routines up to `score`. */
#ifndef SLM_COMPILE_QUANTISE_QUANTISE_H
#define SLM_COMPILE_QUANTISE_QUANTISE_H

#include "compile/program.h"

/* `targets` are scales to keep, or NULL. */
slimelm_status slm_quantise(slm_program *program, const slm_scale *targets, slm_ctx *ctx);

/* A target's scale depends on every gain before it. Firmware written for a model of format 1 relies
 * on that scale, so this finds it with the gains that the model was first exported with. */
slimelm_status slm_quantise_as_released(slm_program *program, slm_ctx *ctx);

#endif
