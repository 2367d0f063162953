/* Options by name and as text. Their fields are in option_values.h. */
#ifndef SLM_BASE_OPTIONS_H
#define SLM_BASE_OPTIONS_H

#include "base/json.h"
#include "base/option_values.h"

const char *slm_option_name(size_t option);
const char *slm_option_argument(size_t option); /* NULL for a flag; "a|b" for a choice */

/* Whether an option is in a group, such as "training". Every option is in the group NULL. */
bool slm_option_in(size_t option, const char *group);

/* The name of an option of `group` that was given and is not `allowed`, or NULL. */
const char *slm_option_outside(const slimelm_options *options, const char *group,
                               const slm_option_set allowed);

/* Takes from `usual` every option that was not given. One that was given the same value no longer
 * counts as given, unless it is `exempt`. */
void slm_options_fill(slimelm_options *options, const slimelm_options *usual,
                      const slm_option_set exempt);

/* A copy that owns its strings, and so can be changed by slimelm_options_set. */
slimelm_status slm_options_copy(const slimelm_options *options, slimelm_options **out,
                                slm_ctx *ctx);

slimelm_status slm_options_set_number(slimelm_options *options, const char *name, double number,
                                      slm_ctx *ctx);

static inline void slm_options_release(slimelm_options **options)
{
    slimelm_options_free(*options);
}

/* Those of a group that were given, as an object of strings (NULL for no memory), and back. */
json_t *slm_options_to_json(const slimelm_options *options, const char *group);
slimelm_status slm_options_from_json(const json_t *object, slimelm_options **out, slm_ctx *ctx);

#endif
