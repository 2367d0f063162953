/* The macros' names for inputs, categories and outputs, without the prefix. */
#ifndef SLM_EMIT_C_NAMES_H
#define SLM_EMIT_C_NAMES_H

#include "compile/program.h"

typedef struct slm_c_name {
    const char *group; /* "IN", "IS" or "OUT" */
    const char *text;
    size_t position;
    const struct slm_c_name *owner; /* a category's input */
    const char *name; /* it depends on the text alone, unless two texts give the same */
    bool spelt;       /* it spells out a sign, or a letter outside ASCII */
} slm_c_name;

/* Each input followed by its categories, and then the outputs. */
slimelm_status slm_c_names(const slm_program *program, slm_arena *arena, slm_c_name **out,
                           size_t *count, slm_ctx *ctx);

#endif
