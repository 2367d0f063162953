/* Wild cells: overload readings and error codes, far outside the rest of their column. An error
 * code is remembered as missing, a value that the other columns explain is kept, and the row of any
 * other is left out. Notes say which. */
#ifndef SLM_DATA_ROLES_WILD_H
#define SLM_DATA_ROLES_WILD_H

#include "stage/encode/summary.h"

typedef enum {
    SLM_WHOLE_TABLE,
    SLM_FIRST_BATCH, /* so the columns that are trusted are remembered */
    SLM_SAMPLES      /* of signals, whose spikes may be what they have to say: only codes count */
} slm_screened;

/* Sets roles->coded, and narrows roles->rows. A column whose `marks` include `trusted` is taken as
 * it is. */
slimelm_status slm_screen_wild_cells(const slimelm_table *table, const uint8_t *marks,
                                     unsigned trusted, slm_screened kind, slm_roles *roles,
                                     slm_ctx *ctx);

/* Rows that follow those which the roles were settled on. */
typedef struct {
    slm_encoder *encoder;       /* it gains their error codes, unless it `is_fixed` */
    const slm_summary *summary; /* of the earlier rows; NULL if the encoder has their ranges */
    size_t earlier_rows;
    bool is_fixed; /* an earlier pass has judged these very rows */
    size_t *notes; /* counts those given, so that a long stream does not repeat them */
} slm_later_rows;

/* Narrows `rows`, in `arena`. */
slimelm_status slm_screen_later_rows(slm_later_rows later, const slimelm_table *table,
                                     slm_arena *arena, slm_rows *rows, slm_ctx *ctx);

#endif
