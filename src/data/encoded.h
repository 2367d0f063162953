/* Rows as the numbers that a method trains on, with what ties them to one another. */
#ifndef SLM_DATA_ENCODED_H
#define SLM_DATA_ENCODED_H

#include "data/table/table.h"

/* How rows are kept apart when some are held out. */
typedef enum {
    SLM_SPLIT_ROWS,      /* at random, but for copies */
    SLM_SPLIT_GROUPS,    /* a group is never divided */
    SLM_SPLIT_TIME,      /* a fold trains on earlier rows alone */
    SLM_SPLIT_BLOCKS,    /* each group is cut into blocks of time */
    SLM_SPLIT_RECORDINGS /* as groups, but one that holds most of a class is cut into blocks */
} slm_split_kind;

typedef struct {
    slm_split_kind kind;
    size_t overlap;    /* rows that are closer in time than this share samples, as windows do */
    bool whole_groups; /* in time order too, a fold trains on no group that it tests */
} slm_layout;

/* Where a row came from. The numbers need not be consecutive. */
typedef struct {
    size_t group;
    size_t time; /* its row, or its first sample, counted on through all the recordings */
    size_t copy; /* shared by repeated rows */
} slm_origin;

/* Encoded rows. Zero is empty. A class may have no rows, as in one fold of a small table. */
typedef struct {
    slm_arena memory;
    size_t rows, features;
    size_t classes;       /* 0 for regression */
    size_t outputs;       /* classes, or targets */
    double *x;            /* rows x features, row by row */
    double *t;            /* without classes: rows x outputs, row by row; scaled, or 0 and 1 */
    int32_t *label;       /* classification: for each row */
    double *weight;       /* for each row, above 0 and times its class's weight; NULL if all 1 */
    double *class_weight; /* the part of `weight` that is due to the class; NULL if all 1 */
    slm_layout layout;
    slm_origin *origin; /* for each row, from slm_mark_origins; NULL if no two rows are tied */
} slm_data;

static inline double slm_weight(const slm_data *data, size_t row)
{
    return data->weight ? data->weight[row] : 1;
}

/* The regression target, or the class as 1 of `outputs` and 0 elsewhere. */
static inline double slm_target_value(const slm_data *data, size_t row, size_t output)
{
    return data->classes ? (size_t)data->label[row] == output
                         : data->t[row * data->outputs + output];
}

/* Weighs classes so that each one present has the same total, and the whole total is unchanged. */
slimelm_status slm_balance_classes(slm_data *data, slm_ctx *ctx);

/* Its two steps: each class's total weight becomes its factor, and the factors are applied. */
void slm_balancing_weights(double *totals, size_t classes);
slimelm_status slm_weigh_classes(slm_data *data, const double *class_weight, slm_ctx *ctx);

/* Rows of zeros. */
slimelm_status slm_data_create(size_t rows, size_t features, size_t classes, size_t outputs,
                               bool weighted, slm_data *out, slm_ctx *ctx);
void slm_data_copy_row(const slm_data *from, size_t row, slm_data *to, size_t place);

/* Copies some rows, with their origins. */
slimelm_status slm_data_subset(const slm_data *data, slm_rows rows, slm_data *out, slm_ctx *ctx);

double slm_total_weight(const slm_data *data);
void slm_data_free(slm_data *data);

#endif
