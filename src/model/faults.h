/* Inputs that have failed as training never showed.
 *
 * A front's channel fails by being missing, stuck or saturated: this stage holds the limits that
 * device/faults.h describes. Where a model has a guard and no front, an input fails by being
 * missing if it is `complete`. A detector or a guard then gives SLM_FAULT_SCORE, probabilities are
 * flat, and a learner refuses the row. A regression has no such answer, and keeps its own. */
#ifndef SLM_MODEL_FAULTS_H
#define SLM_MODEL_FAULTS_H

#include "model/model.h"

enum { SLM_FAULT_SCORE = 100 };

struct slm_faults {
    int16_t *limits; /* channels x SLM_RT_LIMITS */
};

/* Whether it is a fault for this input of the encoder to be missing. */
static inline bool slm_input_is_required(const slimelm_model *model, const slm_input *input)
{
    return input->complete && model->guard && !slm_model_front(model) && input->width > 0 &&
           input->codes.count == 0;
}

/* Each output of a row with a fault is total / parts. A regression's `parts` is 0. */
typedef struct {
    int total, parts;
} slm_fault_answer;

slm_fault_answer slm_fault_answer_of(const slimelm_model *model);

/* A row's 16-bit samples on one of the table's channels, as a device is given them: none is filled.
 */
void slm_read_unfilled(const slm_channel *channel, const slm_windows *windows, size_t place,
                       size_t row, int16_t *out);

/* Sets `failed` (rows x ports, in `arena`) to 1 for each port that has failed, and otherwise to 0.
 * `raw` is from slm_read_model_inputs; a model with a front does not need it. */
slimelm_status slm_find_faults(const slimelm_model *model, const slimelm_table *table,
                               slm_rows rows, const double *raw, slm_arena *arena, double **failed,
                               slm_ctx *ctx);

/* Puts right, with a note, what slm_predict_raw gave for the rows where a channel has failed. */
slimelm_status slm_answer_faults(const slimelm_model *model, const slimelm_table *table,
                                 slm_rows rows, double *out, slm_ctx *ctx);

#endif
