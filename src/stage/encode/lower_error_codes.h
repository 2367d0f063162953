/* The error codes of a model's columns, as device/error_codes.h reads them. */
#ifndef SLM_STAGE_ENCODE_LOWER_ERROR_CODES_H
#define SLM_STAGE_ENCODE_LOWER_ERROR_CODES_H

#include "compile/program.h"

/* The arrays are NULL if there are no codes. */
typedef struct {
    const slm_array *place, *bounds;
    size_t count;
} slm_code_table;

/* Those of the ports in raw units, or in the whole numbers that firmware passes; or the targets'.
 */
typedef enum { SLM_PORT_CODES, SLM_FIXED_CODES, SLM_TARGET_CODES } slm_code_set;

/* The constants are added once. */
slimelm_status slm_code_table_of(slm_program *program, slm_code_set set, slm_code_table *out,
                                 slm_ctx *ctx);

/* If any input has codes, this adds the first call of `hidden`, and points the program's `inputs`
 * at that call's copy of them. With integers, it needs the inputs' scales. */
slimelm_status slm_lower_error_codes(slm_program *program, slm_ctx *ctx);

#endif
