/* Arrays in saved files, and checked reading of what such a file holds.
 *
 * An array of doubles is one of:
 *   [1.5, -2.0]                         up to a few thousand numbers
 *   "AAAAAAAA+D8="                      base64 of little-endian IEEE 754 doubles
 *   {"nonzero": "BQ==", "values": ...}  a bit for each element, lowest first, and an array of
 *                                       those whose bit is set; the others are 0 */
#ifndef SLM_BASE_STORE_H
#define SLM_BASE_STORE_H

#include "base/json.h"
#include "base/memory.h"

/* Returns NULL if there is no memory. */
json_t *slm_store_array(const double *values, size_t count);

/* Parses an object with this "format", and refuses a "version" newer than `newest` by name. */
slimelm_status slm_store_open(const char *text, size_t length, const char *format, int newest,
                              json_t **out, slm_ctx *ctx);

/* Fails with SLIMELM_EMODEL, naming `key`. */
#define slm_damaged(ctx, key)                                                                      \
    slm_fail(ctx, SLIMELM_EMODEL, "the file is damaged: '%s' is missing or wrong", key)

/* Each reads object[key], and fails as above unless it has the right type, size and range. */
slimelm_status slm_load_count(const json_t *object, const char *key, size_t most, size_t *out,
                              slm_ctx *ctx);
slimelm_status slm_load_number(const json_t *object, const char *key, double *out, slm_ctx *ctx);
slimelm_status slm_load_list(const json_t *object, const char *key, size_t most, const json_t **out,
                             size_t *count, slm_ctx *ctx);
slimelm_status slm_load_array(const json_t *object, const char *key, size_t count, slm_arena *arena,
                              double **out, slm_ctx *ctx);
slimelm_status slm_load_string(const json_t *object, const char *key, slm_arena *arena, char **out,
                               slm_ctx *ctx);

/* The index in `words` of an optional member. Leaves `out` alone if there is none. */
slimelm_status slm_load_choice(const json_t *object, const char *key, const char *const *words,
                               size_t count, int *out, slm_ctx *ctx);

/* The index of the string `value` in `words`, or `count` if it is not there. */
size_t slm_word_index(const json_t *value, const char *const *words, size_t count);

#endif
