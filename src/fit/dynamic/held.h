/* What an offer's witnesses answer, in integers. The model's score and intervals come from this. */
#ifndef SLM_FIT_DYNAMIC_HELD_H
#define SLM_FIT_DYNAMIC_HELD_H

#include "fit/dynamic/candidates.h"
#include "fit/dynamic/lesson.h"

/* Zero is empty. */
typedef struct {
    slm_data data; /* with only weights, and the encoder's scaled targets */
    double *predicted;
    size_t *row; /* of the series, which may come more than once */
    /* A forecast's summed squares, in raw units. */
    double errors[SLM_MAX_HORIZONS], persistence[SLM_MAX_HORIZONS];
} slm_held_rows;

static inline void slm_held_rows_free(slm_held_rows *held)
{
    slm_data_free(&held->data);
}

/* The age from which rows are scored: the settling time, or less if too few rows are so old. */
size_t slm_first_scored_age(const slm_dynamic_search *search, size_t settling);

slimelm_status slm_answer_held_rows(const slm_dynamic_lesson *lesson,
                                    const slm_dynamic_search *search, const slm_offer *offer,
                                    size_t first_age, const slm_encoder *encoder,
                                    slm_held_rows *out, slm_ctx *ctx);

#endif
