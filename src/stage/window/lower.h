/* The window stage of a program: 16-bit samples, their features, and a stream to push them into. */
#ifndef SLM_STAGE_WINDOW_LOWER_H
#define SLM_STAGE_WINDOW_LOWER_H

#include "compile/program.h"

/* The stage's `lower_front`. */
slimelm_status slm_lower_window(slm_program *program, slm_ctx *ctx);

/* Its `lower`. Each public routine that reads a whole 16-bit window becomes private, behind one of
 * the same name that scales the window and fills what is missing. `push` calls the private one, and
 * so needs no copy of its window. */
slimelm_status slm_lower_whole_windows(slm_program *program, slm_ctx *ctx);

#endif
