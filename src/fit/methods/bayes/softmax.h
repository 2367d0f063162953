/* The likelihood of all classes at once: p = softmax(W'h), over the classes that have rows. The
 * posterior holds each column's weights together, one for each such class. */
#ifndef SLM_FIT_METHODS_BAYES_SOFTMAX_H
#define SLM_FIT_METHODS_BAYES_SOFTMAX_H

#include "fit/methods/bayes/design.h"
#include "fit/methods/bayes/laplace.h"

typedef struct {
    slm_likelihood likelihood;
    const slm_design *design;
    size_t classes, *present; /* the classes with rows */
    double total;             /* of the row weights */
    double loss;              /* the negated log likelihood at the last expansion */

    double *z, *along, *p; /* classes x rows */
    double *row_work, *column_work;
    size_t *columns;
} slm_softmax;

double slm_softmax_bytes(size_t rows, size_t columns, size_t classes);
slimelm_status slm_softmax_create(const slm_design *design, size_t classes, slm_arena *arena,
                                  slm_softmax *out, slm_ctx *ctx);

#endif
