/* The error codes of a model's columns, as device/error_codes.h reads them. */
#ifndef SLM_STAGE_ENCODE_LOWER_ERROR_CODES_H
#define SLM_STAGE_ENCODE_LOWER_ERROR_CODES_H

#include "compile/program.h"

/* The arrays are NULL if there are no codes. */
typedef struct {
    const slm_array *place, *bounds;
    size_t count;
} slm_code_table;

/* Those of the ports or of the targets, in raw units. The constants are added once. */
slimelm_status slm_input_code_table(slm_program *program, slm_code_table *out, slm_ctx *ctx);
slimelm_status slm_target_code_table(slm_program *program, slm_code_table *out, slm_ctx *ctx);

/* Those of the ports, in the whole numbers that firmware passes. */
slimelm_status slm_fixed_code_table(slm_program *program, slm_code_table *out, slm_ctx *ctx);

/* If any input has codes, this adds the first call of `hidden`, and points the program's `inputs`
 * at that call's copy of them. With integers, it needs the inputs' scales. */
slimelm_status slm_lower_error_codes(slm_program *program, slm_ctx *ctx);

#endif
