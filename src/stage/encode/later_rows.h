/* Wild cells (data/roles/wild.h) in rows that follow those which the roles were settled on. */
#ifndef SLM_STAGE_ENCODE_LATER_ROWS_H
#define SLM_STAGE_ENCODE_LATER_ROWS_H

#include "data/roles/survey.h"
#include "stage/encode/summary.h"

/* For rows that are read once: judges them by the ranges of the encoder's `earlier_rows`, gives it
 * their error codes, and narrows `rows`, in `arena`. `notes` counts those given so far. */
slimelm_status slm_screen_later_rows(slm_encoder *encoder, size_t earlier_rows, size_t *notes,
                                     const slimelm_table *table, slm_arena *arena, slm_rows *rows,
                                     slm_ctx *ctx);

/* Rows that can be read again are first surveyed. */
slimelm_status slm_add_to_survey(const slm_encoder *outline, const slimelm_table *table,
                                 slm_rows rows, slm_survey *survey, slm_ctx *ctx);

/* Gives the outline its error codes, and each input and then each target its limits. */
slimelm_status slm_judge_surveyed_rows(const slm_survey *survey, slm_encoder *outline,
                                       slm_tame_limits *limits, slm_ctx *ctx);

/* Narrows `rows`, in `arena`, to those whose numbers are within the limits, or are error codes. */
slimelm_status slm_rows_within_limits(const slm_encoder *encoder, const slm_tame_limits *limits,
                                      const slimelm_table *table, slm_arena *arena, slm_rows *rows,
                                      slm_ctx *ctx);

/* Whether they can shut out any number. */
bool slm_is_limited(slm_tame_limits limits);

#endif
