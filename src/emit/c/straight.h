/* The routine `score` as straight code, for --optimise speed. With integers it gives the same bits
 * as the loops that it stands for. */
#ifndef SLM_EMIT_C_STRAIGHT_H
#define SLM_EMIT_C_STRAIGHT_H

#include "compile/program.h"

/* Whether the code calls one of the steps of `hidden` as it is. */
bool slm_straight_keeps(const slm_program *program, const slm_step *step);

/* Appends the statements that follow those calls, and counts their parts. */
void slm_c_straight(const slm_program *program, slm_text *out, slm_bill *bill);

#endif
