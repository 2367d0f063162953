/* Runs a program on the host, through the same runtime that is exported. Integer programs give a
 * device's bits; the others differ from it by the rounding of its exp and log. */
#ifndef SLM_COMPILE_MACHINE_H
#define SLM_COMPILE_MACHINE_H

#include "compile/program.h"

/* A program's arrays in their own types, as they were when it was made. All but the constants
 * start as zeros, and keep their values from run to run. Zero is empty. */
typedef struct {
    slm_arena memory;
    const slm_program *program;
    const slm_routine *skipped; /* its calls do nothing */
    void *data[SLM_MAX_ARRAYS];
} slm_machine;

slimelm_status slm_machine_create(const slm_program *program, slm_machine *out, slm_ctx *ctx);
void slm_machine_free(slm_machine *machine);

static inline void *slm_machine_data(const slm_machine *machine, const slm_array *array)
{
    return machine->data[array - machine->program->arrays];
}

/* Copy a whole buffer in or out. Integers must be within their type's range. */
void slm_machine_put(slm_machine *machine, const slm_array *buffer, const double *values);
void slm_machine_get(const slm_machine *machine, const slm_array *buffer, double *values);

/* Gives it the encoder's inputs, such as made-up ones. From then on, any front is passed over. */
void slm_machine_put_inputs(slm_machine *machine, const double *raw);

int slm_machine_run(slm_machine *machine, const slm_routine *routine);

/* Runs PREFIX_push on a sample in raw units, which it scales as firmware would. */
int slm_machine_push(slm_machine *machine, const double *sample);

/* What PREFIX_predict gives for each row of the encoder's inputs. */
slimelm_status slm_program_run(const slm_program *program, const double *raw, size_t rows,
                               double *out, slm_ctx *ctx);

#endif
