/* The text of exported C lives in templates/, which the build embeds. In a template:
 *
 *   ${name}          a variable's text; `$_` and `@_` are the prefix, as given and in capitals
 *   %if a !b ...     keeps lines up to %else or %end if any condition holds; these nest
 *
 * A condition holds if its variable is set. What a variable holds is never expanded again. */
#ifndef SLM_EXPORT_TEMPLATE_H
#define SLM_EXPORT_TEMPLATE_H

#include "core/json.h"
#include "core/text.h"

extern const unsigned char slm_template_interface[], slm_template_data[], slm_template_real[],
    slm_template_fixed[], slm_template_self_test[];

/* `variables` is an object of strings, in which "prefix" and "PREFIX" are set. */
void slm_template_expand(const unsigned char *template_text, const json_t *variables,
                         slm_text *out);

#endif
