/* What every front's firmware has: PREFIX_stream, PREFIX_reset and PREFIX_push.
 *
 * slm_start_stream makes them, and has `push` turn its sample into `scaled`. The front then adds
 * its state to the record and its calls to both routines, and may require a result of any.
 * slm_lower appends the model's answer to `push`, and a later stage may append more. */
#ifndef SLM_COMPILE_STREAM_H
#define SLM_COMPILE_STREAM_H

#include "compile/program.h"

enum { SLM_WAITING = -1 }; /* what `push` returns when it has no answer */

/* It needs the program's ports, `out` and `out_q`. */
slimelm_status slm_start_stream(slm_program *program, slm_ctx *ctx);

/* Add the calls that fill `to` with 16-bit samples, in which error codes are missing: from raw
 * units, or from 16 bits. The second adds none if there are no codes. */
slimelm_status slm_scale_samples(slm_program *program, slm_routine *caller, const slm_array *from,
                                 const slm_array *to, slm_ctx *ctx);
slimelm_status slm_blank_samples(slm_program *program, slm_routine *caller, const slm_array *from,
                                 const slm_array *to, slm_ctx *ctx);

/* For a finished `push` that has a gate. Most pushes go no further than that, so the rest becomes a
 * routine of its own, whose registers and stack are set up only when it runs. */
void slm_set_work_apart(slm_program *program);

/* Says how firmware gives 16-bit samples. */
extern const char slm_sample_meaning[];

#endif
