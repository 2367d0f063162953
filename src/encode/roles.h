/* Roles for a first batch, and the steps of slm_assign_roles. */
#ifndef SLM_ENCODE_ROLES_H
#define SLM_ENCODE_ROLES_H

#include "core/options.h"
#include "encode/data.h"

/* slm_assign_roles for a batch that more rows will follow: one class is enough, and a column that
 * is constant so far is kept. */
slimelm_status slm_assign_first_roles(const slimelm_table *table, const slimelm_options *options,
                                      slm_roles *out, slm_ctx *ctx);

/* A target of whole numbers is taken as classes if it has no more than this many. */
enum { SLM_MOST_GUESSED_CLASSES = 20 };

slimelm_status slm_require_two_classes(const char *target, char *const *classes, size_t count,
                                       slm_ctx *ctx);

/* What the options say of a column, as a set. */
enum {
    SLM_ROLE_TARGET = 1,
    SLM_ROLE_WEIGHTS = 2,
    SLM_ROLE_GROUP = 4,
    SLM_ROLE_IGNORE = 8,
    SLM_ROLE_CATEGORICAL = 16,
    SLM_ROLE_USE = 32,
};

/* Chooses the inputs and their kinds, once the targets and rows are known. */
slimelm_status slm_choose_inputs(const slimelm_table *table, const slimelm_options *options,
                                 const uint8_t *marks, bool keep_constants, slm_roles *roles,
                                 slm_ctx *ctx);

/* Warns of inputs that give the target away. */
slimelm_status slm_warn_of_leaks(const slimelm_table *table, const slm_roles *roles, slm_ctx *ctx);

#endif
