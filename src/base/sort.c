#include "base/sort.h"

#include <stdlib.h>

static int rising(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void slm_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, rising);
}
