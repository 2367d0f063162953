/* Accumulators as JSON: between workers, and inside an updatable model's file. */
#ifndef SLM_TRAIN_ONLINE_ACCUMULATOR_FILE_H
#define SLM_TRAIN_ONLINE_ACCUMULATOR_FILE_H

#include "train/online/accumulator.h"

/* The setup is what accumulators must share to be merged. Both return NULL for want of memory. */
json_t *slm_accumulator_setup(const slimelm_accumulator *a);
json_t *slm_accumulator_to_json(const slimelm_accumulator *a);

slimelm_status slm_accumulator_load(const json_t *root, slimelm_accumulator **out, slm_ctx *ctx);
slimelm_status slm_accumulator_from_json(const char *json, size_t length, slimelm_accumulator **out,
                                         slm_ctx *ctx);

#endif
