/* Scores of several yes-or-no targets. A label is predicted if its probability is above a half. */
#ifndef SLM_MODEL_METRICS_MULTILABEL_H
#define SLM_MODEL_METRICS_MULTILABEL_H

#include "base/json.h"
#include "model/metrics/outcomes.h"

/* The mean over labels. */
double slm_multilabel_log_loss(const slm_outcomes *outcomes);

/* Adds `log_loss`, the mean over labels; `f1`, from the counts of all labels together;
 * `exact_match`, the share of rows with every label right; and `by_target`. Returns false if there
 * is no memory. */
bool slm_add_multilabel_metrics(json_t **root, const slm_outcomes *outcomes,
                                const slm_encoder *encoder);

#endif
