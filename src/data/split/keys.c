#include "data/split/keys.h"

#include "base/random.h"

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
