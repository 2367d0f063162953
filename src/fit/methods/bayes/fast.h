/* Tipping and Faul's algorithm, which grows a model from nothing and never forms all of H'H. Both
 * calls take an empty posterior, choose from the design's first `candidates` columns, and leave the
 * posterior solved. */
#ifndef SLM_FIT_METHODS_BAYES_FAST_H
#define SLM_FIT_METHODS_BAYES_FAST_H

#include "fit/methods/bayes/gaussian.h"
#include "fit/methods/bayes/logistic.h"

/* The bytes taken beside the design and the posterior, while at most `size` columns are active.
 * That is not known beforehand, so estimates of memory take a generous usual size. */
double slm_fast_bytes(size_t rows, size_t candidates, size_t size);
enum { SLM_FAST_USUAL_SIZE = 200 };

slimelm_status slm_fast_classify(slm_logistic *pair, size_t candidates, slm_posterior *p,
                                 slm_ctx *ctx);

/* `t` has an entry for each row, `stride` apart. */
slimelm_status slm_fast_regress(const slm_design *design, size_t candidates, const double *t,
                                size_t stride, slm_target_sums *sums, slm_posterior *p,
                                slm_ctx *ctx);

#endif
