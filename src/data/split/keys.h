/* Numbering the distinct values among some 64-bit keys. */
#ifndef SLM_DATA_SPLIT_KEYS_H
#define SLM_DATA_SPLIT_KEYS_H

#include "base/memory.h"

/* Gives equal keys equal numbers, from 0 in the order that they first appear. */
slimelm_status slm_number_keys(const uint64_t *keys, size_t count, size_t *number, size_t *distinct,
                               slm_ctx *ctx);

#endif
