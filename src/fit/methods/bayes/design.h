/* H held whole, for the solvers that read it many times. */
#ifndef SLM_FIT_METHODS_BAYES_DESIGN_H
#define SLM_FIT_METHODS_BAYES_DESIGN_H

#include "fit/methods/bayes/dense.h"
#include "stage/encode/data.h"
#include "stage/nodes/layer.h"

/* Classified rows are sorted by class, so a pair of classes is two runs of rows. */
typedef struct {
    size_t rows, ld;
    size_t nodes;   /* column `nodes` is all ones */
    double *h;      /* column j starts at h[j * ld] */
    double *weight; /* for each row, or NULL */
    size_t *source; /* each row's place in the data */
    size_t *start;  /* class c has rows start[c] to start[c + 1] */
} slm_design;

double slm_design_bytes(size_t rows, size_t nodes, size_t features);

/* The outputs of `nodes` on all rows, or if `pair` is not NULL on the rows of those two classes. */
slimelm_status slm_design_create(const slm_layer *nodes, const slm_data *data, const size_t *pair,
                                 slm_arena *arena, slm_design *out, slm_ctx *ctx);

/* The rows from `first`, in the columns index[0..count). */
static inline slm_columns slm_design_columns(const slm_design *design, size_t first, size_t rows,
                                             const size_t *index, size_t count)
{
    return (slm_columns){design->h + first, design->ld, rows, count, index};
}

static inline const double *slm_design_weight(const slm_design *design, size_t first)
{
    return design->weight ? design->weight + first : NULL;
}

/* The total weight of some rows. */
double slm_design_total(const slm_design *design, size_t first, size_t rows);

/* The classes i < j of the pair in a place of the order (0,1), (0,2), ... */
static inline void slm_pair_classes(size_t classes, size_t place, size_t pair[2])
{
    size_t i = 0;
    for (; place >= classes - 1 - i; i++)
        place -= classes - 1 - i;
    pair[0] = i;
    pair[1] = i + 1 + place;
}

#endif
