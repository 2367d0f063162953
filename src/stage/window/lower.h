/* The window stage of a program: 16-bit samples, their features, and a stream to push them into. */
#ifndef SLM_STAGE_WINDOW_LOWER_H
#define SLM_STAGE_WINDOW_LOWER_H

#include "compile/program.h"

/* Comes first. Sets the ports, `in`, `inputs` and `front`; with integers also `in_q` and
 * `to_fixed`. */
slimelm_status slm_lower_window(slm_program *program, slm_ctx *ctx);

/* Comes after every stage that adds a routine. Each routine that took `in` or `in_q` then takes a
 * whole 16-bit window and is private, behind a public one that scales it and fills what is missing.
 * So the stream, which is added here, needs no copy of its window. */
slimelm_status slm_lower_stream(slm_program *program, slm_ctx *ctx);

#endif
