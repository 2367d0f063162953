/* An updatable least-squares model keeps sums and a track record, and none of its rows. */
#ifndef SLM_TRAIN_ONLINE_WITHOUT_ROWS_H
#define SLM_TRAIN_ONLINE_WITHOUT_ROWS_H

#include "train/online/accumulator.h"

/* Gives the model what an update needs: the accumulator, with its sample added to its sums. */
slimelm_status slm_keep_without_rows(const slimelm_accumulator *a, const slm_record *record,
                                     slimelm_model *model, slm_ctx *ctx);

/* An update measures each input's importance and `missing_error`, and the intervals' floors, on its
 * new rows alone. This makes them hold for the rows of the `old` model too. If the rows are not
 * independent, it withdraws the score and keeps the old intervals' widths. */
slimelm_status slm_recall_earlier_rows(const slimelm_accumulator *a, const slimelm_model *old,
                                       slimelm_model *model, slm_ctx *ctx);

#endif
