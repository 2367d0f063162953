/* Users' text and a program's numbers, spelt so that any C or C++ compiler reads them back. */
#ifndef SLM_EMIT_C_TEXT_H
#define SLM_EMIT_C_TEXT_H

#include "base/text.h"
#include "compile/program.h"

const char *slm_c_type_name(const slm_program *program, slm_c_type type);

/* The shortest literal that reads back to the same bits. Returns `out`. */
char *slm_c_literal(double value, slm_c_type type, char out[static 40]);

/* An array's initializer, wrapped and indented as a member of a struct's. */
void slm_c_initializer(slm_text *text, const slm_array *array);

void slm_c_string(slm_text *text, const char *string);

/* Quoted, and unable to end or disturb a comment. */
void slm_c_commented(slm_text *text, const char *string);

/* Capitals, digits and single underscores that keep the meaning: "<=50K" is LE_50K, an accented
 * letter loses only its accent, and any other is its code point. "X" stands for nothing at all.
 * Returns whether there was a sign or a letter outside ASCII to spell out. */
bool slm_c_spelt_word(slm_text *text, const char *string);

/* Checks `given`, or makes a prefix from the file's name if that is NULL. */
slimelm_status slm_c_prefix(const char *given, const char *file_name, slm_text *out, slm_ctx *ctx);

#endif
