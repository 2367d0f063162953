/* What rounding to a precision does to a model, and making one that a low precision can hold. */
#ifndef SLM_TRAIN_PRECISION_H
#define SLM_TRAIN_PRECISION_H

#include "base/text.h"
#include "fit/examples.h"

/* Shrinks head weights that cancel each other, if an export at the problem's precision then follows
 * the model more closely. Sets `changed` if it does. */
slimelm_status slm_suit_precision(const slm_problem *problem, slimelm_model *model, bool *changed,
                                  slm_ctx *ctx);

/* Zero is empty. */
typedef struct {
    slm_text fault; /* why `export` would refuse the model, or empty */
    double error;   /* the export's, as a root mean square; with a regression's own error in it */
    bool harmless;
} slm_rounding;

/* Runs the model's export on some of its examples. */
slimelm_status slm_measure_rounding(const slm_examples *examples, const slimelm_model *model,
                                    slm_rounding *out, slm_ctx *ctx);
bool slm_is_worth_widening(const slm_rounding *narrow, const slm_rounding *wide);

static inline void slm_rounding_free(slm_rounding *rounding)
{
    slm_text_free(&rounding->fault);
}

#endif
