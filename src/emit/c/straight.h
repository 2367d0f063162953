/* Prints the code of compile/straight.h. */
#ifndef SLM_EMIT_C_STRAIGHT_H
#define SLM_EMIT_C_STRAIGHT_H

#include "compile/straight.h"

/* Appends the statements that follow the calls that it keeps. */
void slm_c_straight(const slm_program *program, slm_text *out);

#endif
