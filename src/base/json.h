/* Building JSON with Jansson, with one check for failed allocations at the end. */
#ifndef SLM_BASE_JSON_H
#define SLM_BASE_JSON_H

#include "base/text.h"

#include <jansson.h>

/* These take over `value`. If it is NULL or cannot be added, the container is freed and set to
 * NULL, and a NULL container stays NULL: a failure anywhere reaches slm_json_finish. */
void slm_json_set(json_t **object, const char *key, json_t *value);
void slm_json_push(json_t **array, json_t *value);

/* JSON has no NAN or infinity: they become null. */
json_t *slm_json_number(double value);
json_t *slm_json_count(size_t value);
json_t *slm_json_numbers(const double *values, size_t count);
json_t *slm_json_strings(char *const *values, size_t count);

/* An object's member, or NAN if that is no number. */
double slm_json_get(const json_t *object, const char *key);

/* json_loadb, except that any failed allocation gives NULL with errno set to ENOMEM. Jansson itself
 * calls most of them syntax errors, and carries on after some with a character missing. */
json_t *slm_json_parse(const char *text, size_t length, json_error_t *error);

/* Appends `value`. Numbers read back exactly, and every control character is escaped. */
void slm_json_write(slm_text *text, const json_t *value);

/* Frees `root` and gives its text, which ends with a line break. */
slimelm_status slm_json_finish(json_t *root, char **out, slm_ctx *ctx);

#endif
