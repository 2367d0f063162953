/* Lets the roles link until the encoder gives its own order of labels. */
#include "encode/encoder.h"

#include <stdlib.h>
#include <string.h>

static int compare(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

__attribute__((weak)) void slm_sort_labels(char **labels, size_t count)
{
    qsort(labels, count, sizeof *labels, compare);
}
