/* Wild cells: overload readings and error codes, far outside the rest of their column. */
#ifndef SLM_ENCODE_WILD_H
#define SLM_ENCODE_WILD_H

#include "encode/data.h"

/* Names each numeric input's or target's wild cells in a note, and, if it `may_drop` them, takes
 * their rows out of roles->rows. A column whose `marks` include `trusted` is taken as it is. */
slimelm_status slm_screen_wild_cells(const slimelm_table *table, const uint8_t *marks,
                                     unsigned trusted, bool may_drop, slm_roles *roles,
                                     slm_ctx *ctx);

#endif
