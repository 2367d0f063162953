/* Where the driver meets guards and learners. */
#ifndef SLM_TRAIN_LEARNING_H
#define SLM_TRAIN_LEARNING_H

#include "model/model.h"
#include "stage/encode/data.h"

/* The options for the method's own fit, which leave a guard half of the bytes and the flash. */
slimelm_options slm_leave_room_for_guard(const slimelm_options *options);

/* After a method's fit, adds the guard and the learner that the options ask for. `data` holds the
 * same `rows` of `table`, under whatever encoder. */
slimelm_status slm_add_guard_and_learner(const slimelm_table *table, slm_rows rows,
                                         const slm_data *data, const slimelm_options *options,
                                         slimelm_model *model, slm_ctx *ctx);

/* The same for rows that are no longer in a table. `encoder` made `data`. */
slimelm_status slm_add_guard_and_learner_encoded(const slm_encoder *encoder, const slm_data *data,
                                                 const slimelm_options *options,
                                                 slimelm_model *model, slm_ctx *ctx);

#endif
