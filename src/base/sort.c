#include "base/sort.h"

#include "base/random.h"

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

double slm_median(double *values, size_t count)
{
    slm_sort(values, count);
    return count ? values[count / 2] : 0;
}

size_t slm_count_distinct(const double *sorted, size_t count)
{
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        distinct += !i || sorted[i] != sorted[i - 1];
    return distinct;
}

static int by_key(const void *a, const void *b)
{
    const slm_keyed *x = a, *y = b;
    int order = rising(&x->key, &y->key);
    return order ? order : (x->index > y->index) - (x->index < y->index);
}

void slm_sort_keyed(slm_keyed *items, size_t count)
{
    qsort(items, count, sizeof *items, by_key);
}

slimelm_status slm_number_keys(const uint64_t *keys, size_t count, size_t *number, size_t *distinct,
                               slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t size = 2, *first; /* a hash table of each key's first place, plus 1 */
    while (size < count + count / 2 + 1)
        size *= 2;
    SLM_NEW(ctx, &scratch, first, size);
    *distinct = 0;
    for (size_t i = 0; i < count; i++) {
        size_t slot = (size_t)slm_mix(keys[i]) & (size - 1);
        while (first[slot] && keys[first[slot] - 1] != keys[i])
            slot = (slot + 1) & (size - 1);
        number[i] = first[slot] ? number[first[slot] - 1] : (*distinct)++;
        first[slot] = first[slot] ? first[slot] : i + 1;
    }
    return SLIMELM_OK;
}
