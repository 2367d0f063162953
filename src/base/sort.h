#ifndef SLM_BASE_SORT_H
#define SLM_BASE_SORT_H

#include <stddef.h>

/* Into rising order. None may be NaN. */
void slm_sort(double *values, size_t count);

#endif
