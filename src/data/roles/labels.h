/* Labels, which name categories and classes, and reading a column of them. */
#ifndef SLM_DATA_ROLES_LABELS_H
#define SLM_DATA_ROLES_LABELS_H

#include "data/table/table.h"

/* Numeric order if every label is a number (ties by bytes), and otherwise byte order. */
void slm_sort_labels(char **labels, size_t count);

/* Byte order, for qsort on anything that starts with a label. */
int slm_compare_labels(const void *a, const void *b);
bool slm_label_number(const char *label, double *value);
slimelm_status slm_copy_labels(char *const *labels, size_t count, slm_arena *arena, char ***out,
                               slm_ctx *ctx);

/* The index of the same text, or else of the one label that is the same number; otherwise -1. */
double slm_find_label(const char *text, char *const *labels, size_t count);

/* Writes each cell's index in `labels`, -1 if it is not there, or NAN if it is missing. A target
 * from memory must be spelt as its label is. SLM_NO_COLUMN reads as zeros. */
slimelm_status slm_read_labels(const slimelm_table *table, size_t column, slm_rows rows,
                               char *const *labels, size_t count, bool is_target, double *out,
                               size_t stride, slm_ctx *ctx);

/* 0 for the label `normal`, and 1 for any other. */
slimelm_status slm_read_anomalies(const slimelm_table *table, size_t column, slm_rows rows,
                                  const char *normal, double *out, slm_ctx *ctx);

/* slm_column_numbers, where SLM_NO_COLUMN reads as zeros. The second refuses all but 0 and 1. */
slimelm_status slm_read_numbers(const slimelm_table *table, size_t column, slm_rows rows,
                                double *out, size_t stride, slm_ctx *ctx);
slimelm_status slm_read_yes_or_no(const slimelm_table *table, size_t column, slm_rows rows,
                                  double *out, size_t stride, slm_ctx *ctx);

#endif
