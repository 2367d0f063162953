/* Where one recording ends and the next begins, in a table that does not say. */
#ifndef SLM_VALIDATE_RECORDINGS_H
#define SLM_VALIDATE_RECORDINGS_H

#include "validate/course.h"

/* Marks in `starts` each of `rows` at which the class changes or the measured inputs jump. Gives
 * the number of the runs between, if they are separate recordings, and otherwise 0. */
slimelm_status slm_find_recordings(const slimelm_table *table, const slm_roles *roles,
                                   slm_rows rows, const slm_course *courses, bool *starts,
                                   size_t *count, slm_ctx *ctx);

#endif
