/* An updatable least-squares model keeps sums and a track record, and none of its rows. */
#ifndef SLM_TRAIN_ONLINE_UPDATABLE_H
#define SLM_TRAIN_ONLINE_UPDATABLE_H

#include "train/online/accumulator.h"

/* slm_fit, for a spec that keeps sums. The problem's data is rows of `table`, whose weights have
 * been multiplied by `weight_factor`. */
slimelm_status slm_fit_updatable(const slm_problem *problem, const slm_spec *spec,
                                 const slimelm_table *table, const slm_roles *roles,
                                 double weight_factor, slimelm_model *model, slm_ctx *ctx);

/* Gives the model what an update needs: the accumulator, with its sample added to its sums. */
slimelm_status slm_keep_without_rows(const slimelm_accumulator *a, const slm_record *record,
                                     slimelm_model *model, slm_ctx *ctx);

/* An update measures each input's importance and `missing_error`, and the intervals' floors, on its
 * new rows alone. This makes them hold for the rows of the `old` model too. If the rows are not
 * independent, it withdraws the score and keeps the old intervals' widths. */
slimelm_status slm_recall_earlier_rows(const slimelm_accumulator *a, const slimelm_model *old,
                                       slimelm_model *model, slm_ctx *ctx);

#endif
