/* Sorting, and finding the distinct values. No value or key may be NaN. */
#ifndef SLM_BASE_SORT_H
#define SLM_BASE_SORT_H

#include "base/memory.h"

/* Into rising order. */
void slm_sort(double *values, size_t count);

/* Sorts the values, and gives the upper middle one, or 0 if there are none. */
double slm_median(double *values, size_t count);

size_t slm_count_distinct(const double *sorted, size_t count);

typedef struct {
    double key;
    size_t index;
} slm_keyed;

/* By rising key, and equal keys by rising index, so that every C library gives one order. */
void slm_sort_keyed(slm_keyed *items, size_t count);

/* Gives equal keys equal numbers, from 0 in the order that they first appear. */
slimelm_status slm_number_keys(const uint64_t *keys, size_t count, size_t *number, size_t *distinct,
                               slm_ctx *ctx);

#endif
