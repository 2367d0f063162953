/* The window's stream for a model with events: see device/window_paced.h. */
#ifndef SLM_STAGE_WINDOW_PACED_H
#define SLM_STAGE_WINDOW_PACED_H

#include "compile/program.h"

/* `features` is the routine that finds a whole window's, by its last call. The stream runs its
 * other calls as they are, and shares that one among the pushes of the delay. */
slimelm_status slm_add_paced_stream(slm_program *program, const slm_routine *features,
                                    slm_ctx *ctx);

#endif
