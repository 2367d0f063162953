/* Error codes: the numbers that a logger writes where it has no reading, such as -127 or 65535. A
 * model remembers those of each column, and takes them as missing. data/roles/wild.h finds them. */
#ifndef SLM_DATA_ROLES_ERROR_CODES_H
#define SLM_DATA_ROLES_ERROR_CODES_H

#include "base/json.h"

#include <math.h>

enum { SLM_MOST_ERROR_CODES = 4 };

/* A code's relative tolerance, so that it is still known after it has been a float. */
#define SLM_CODE_TOLERANCE 1e-6

/* Zero is empty. */
typedef struct {
    size_t count;
    double value[SLM_MOST_ERROR_CODES];
    bool telling; /* in training: an input's codes go with the target, so need a fill apart */
    bool trusted; /* --use named the column, so later batches are not searched for wild cells */
} slm_error_codes;

static inline bool slm_is_error_code(const slm_error_codes *codes, double value)
{
    for (size_t k = 0; k < codes->count; k++)
        if (fabs(value - codes->value[k]) <= SLM_CODE_TOLERANCE * fabs(codes->value[k]))
            return true;
    return false;
}

/* Returns false if the code is new, and there is no room for it. */
bool slm_add_error_code(slm_error_codes *codes, double value);

/* Replaces each code among values[i * stride] by NAN. */
void slm_blank_error_codes(const slm_error_codes *codes, double *values, size_t count,
                           size_t stride);

/* They are members of a column's object: "error_codes", "telling_codes" and "trusted". */
void slm_error_codes_to_json(json_t **column, const slm_error_codes *codes);
slimelm_status slm_error_codes_from_json(const json_t *column, slm_error_codes *out, slm_ctx *ctx);

#endif
