/* The targets and weights of some rows, in a file. A class is stored as its number. */
#ifndef SLM_FIT_SOLVE_LEAST_SQUARES_TARGETS_FILE_H
#define SLM_FIT_SOLVE_LEAST_SQUARES_TARGETS_FILE_H

#include "base/json.h"
#include "stage/encode/data.h"

/* Returns NULL if there is no memory. */
json_t *slm_targets_to_json(const slm_data *data);

/* Reads the members `targets` and `weights` into data that has its classes and outputs. */
slimelm_status slm_targets_from_json(const json_t *object, const char *targets, const char *weights,
                                     size_t rows, slm_data *data, slm_ctx *ctx);

#endif
