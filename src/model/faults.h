/* Inputs that have failed as training never showed.
 *
 * A front's channel fails by being missing, stuck or saturated: this stage holds the limits that
 * device/faults.h describes. Where a model has a guard and no front, an input fails by being
 * missing if it is `complete`. A detector or a guard then gives SLM_FAULT_SCORE, probabilities are
 * flat, and a learner refuses the row. A regression keeps its own answer, but where a channel has
 * failed its interval spans the target's training range. */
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

/* Sets `spoilt` (one for each row, in `arena`) to 1 where a channel has failed, or the front has
 * yet to recover from that, and otherwise to 0. */
slimelm_status slm_find_spoilt(const slimelm_model *model, const slimelm_table *table,
                               slm_rows rows, slm_arena *arena, double **spoilt, slm_ctx *ctx);

/* The least and the most that the interval of a spoilt row must hold, besides its prediction. */
void slm_fault_span(const slm_target *target, double ends[2]);

/* Puts right, with a note, what slm_predict_raw gave for the rows where a channel has failed. */
slimelm_status slm_answer_faults(const slimelm_model *model, const slimelm_table *table,
                                 slm_rows rows, double *out, slm_ctx *ctx);

#endif
