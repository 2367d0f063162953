/* Splitting delimited text into rows and fields. The text ends with LF, or else with a NUL where
 * more is still to be read. */
#ifndef SLM_DATA_DELIMITED_FIELDS_H
#define SLM_DATA_DELIMITED_FIELDS_H

#include "base/text.h"

typedef struct {
    char delimiter;      /* a space stands for any run of spaces and tabs; LF for a single column */
    char quote;          /* or LF for none */
    char opener, closer; /* that frame each row, as in "(1, 2)" or "1,2;"; or 0 */
} slm_dialect;

typedef enum {
    SLM_FIELD_MORE,    /* another field follows */
    SLM_FIELD_LAST,    /* the row ends */
    SLM_FIELD_CUT,     /* the text ran out */
    SLM_FIELD_UNCLOSED /* a quote runs into a later line, and does not end a field there */
} slm_field_end;

typedef struct {
    const char *text; /* without its quotes or padding */
    size_t length;
    size_t breaks; /* line breaks inside the quotes */
    bool quoted;
    bool escaped; /* it needs slm_field_unescape */
} slm_field;

/* Reads the field at `*at`, and moves past its delimiter or line break. */
slm_field_end slm_next_field(slm_dialect dialect, const char **at, slm_field *out);

typedef struct {
    size_t fields, filled; /* all of them, and up to the last that is not empty */
    size_t breaks;         /* inside them */
    slm_field_end end;
} slm_row_shape;

/* Measures the row at `*at`, and moves past it. */
slm_row_shape slm_pass_row(slm_dialect dialect, const char **at);

/* Undoes doubled and backslashed quotes, in `scratch`. On failure, scratch->failed is set. */
void slm_field_unescape(slm_dialect dialect, slm_field *field, slm_text *scratch);

#endif
