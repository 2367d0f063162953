/* The parts of the C exporter, and what is asked of them. */
#ifndef SLM_EMIT_C_PARTS_H
#define SLM_EMIT_C_PARTS_H

#include "compile/program.h"

typedef struct {
    const slm_program *program;
    const char *prefix, *capitals;
    const char *header_name; /* what a source file includes; NULL for a header alone */
    size_t bytes;            /* of constant data, as the opening comment states it */
} slm_c_request;

/* The prototype of a public routine, with its comment. */
void slm_c_prototype(const slm_program *program, const slm_routine *routine, slm_text *out);

/* The type of a record. */
void slm_c_record(const slm_program *program, const slm_array *record, slm_text *out);

/* A routine, with the runtime's names. It ends with a blank line, and holds no other. */
void slm_c_routine(const slm_program *program, const slm_routine *routine, slm_text *out);

/* The statements of compile/straight.h, which follow the calls that it keeps. */
void slm_c_straight(const slm_program *program, slm_text *out);

/* Every opening comment says this, in its first line. */
#define SLM_C_SIGNATURE "a model exported by slimelm"
#define SLM_C_SOURCE_SIGNATURE "Exported by slimelm." /* and so does a source file */

/* The opening comment, and the macros that name inputs, categories, outputs and scales. */
slimelm_status slm_c_interface(const slm_c_request *request, slm_text *comment, slm_text *macros,
                               slm_ctx *ctx);

/* A whole program. `source` is left alone unless there is a header_name. */
slimelm_status slm_c_write(const slm_c_request *request, slm_text *header, slm_text *source,
                           slm_ctx *ctx);

/* A library for the Arduino IDE and PlatformIO. Appends a JSON object: the text of each file, by
 * its path within the library's `folder`, which may be NULL. An example or properties that were
 * edited there are left out, so that they stay. */
slimelm_status slm_arduino_library(const slm_c_request *request, const char *folder,
                                   const char *header, const char *source, slm_text *out,
                                   slm_ctx *ctx);

/* The macro for an input, a category or an output, without the prefix. */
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

/* Defines the macro that slm_c_rename writes for `inline`, so it comes before any private code. */
extern const char slm_c_inline_hint[];

/* The macros with which the runtime reads constants. */
extern const char slm_c_flash_access[];

/* The next of the runtime's names outside comments, or NULL; and the length of a name. */
const char *slm_c_next_name(const char *start, const char *end);
size_t slm_c_word_length(const char *word);

/* Appends the definitions in `library` that `roots` needs, directly or not. A blank line ends each,
 * and each defines those of its slm_rt_ names that no earlier one has. */
slimelm_status slm_c_link(const char *library, const char *roots, slm_text *out, slm_ctx *ctx);

/* Appends `code` with the model's own names and types, wrapped anew. It holds no user's text. */
void slm_c_rename(const slm_c_request *request, const slm_text *code, slm_text *out);

/* PREFIX_push_many, for a program with a stream. */
void slm_c_push_many(const slm_program *program, bool prototype, slm_text *out);

#endif
