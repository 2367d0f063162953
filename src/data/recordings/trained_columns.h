/* What training found each column of a signal to be, so that a later file is read alike. */
#ifndef SLM_DATA_RECORDINGS_TRAINED_COLUMNS_H
#define SLM_DATA_RECORDINGS_TRAINED_COLUMNS_H

#include "base/json.h"
#include "data/table/table.h"

/* Zero knows nothing. */
typedef struct slm_trained_columns {
    bool named;  /* the table had names of its own */
    char *clock; /* the column of its times, or NULL */
    size_t count;
    char **timeless; /* for each column: its name if it was found to be no clock, or else NULL */
} slm_trained_columns;

/* Whether a column of a later table is one of those that were no clock. */
bool slm_is_timeless(const slm_trained_columns *known, const slimelm_table *table, size_t column);

/* Whether it is the clock. */
bool slm_is_known_clock(const slm_trained_columns *known, const slimelm_table *table,
                        size_t column);

/* Makes `known` own its texts. */
slimelm_status slm_trained_columns_own(slm_trained_columns *known, slm_arena *arena, slm_ctx *ctx);

/* In the file, `named`, `clock` and `timeless` are members of the front's object. */
void slm_trained_columns_save(json_t **object, const slm_trained_columns *known);
slimelm_status slm_trained_columns_load(const json_t *object, size_t columns, slm_arena *arena,
                                        slm_trained_columns *out, slm_ctx *ctx);

#endif
