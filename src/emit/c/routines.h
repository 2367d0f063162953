/* A program's routines as C, with the runtime's names. */
#ifndef SLM_EMIT_C_ROUTINES_H
#define SLM_EMIT_C_ROUTINES_H

#include "compile/program.h"

/* Of a public routine, with its comment. */
void slm_c_prototype(const slm_program *program, const slm_routine *routine, slm_text *out);

/* The type of a record. */
void slm_c_record(const slm_program *program, const slm_array *record, slm_text *out);

/* It ends with a blank line, and holds no other. */
void slm_c_routine(const slm_program *program, const slm_routine *routine, slm_text *out);

#endif
