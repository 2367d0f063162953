/* Checked allocation. An arena owns many blocks and frees them together, so that a function can
 * return early, and an object can be freed half built, with no clean-up code. */
#ifndef SLM_BASE_MEMORY_H
#define SLM_BASE_MEMORY_H

#include "base/context.h"

/* Zero is an empty arena. One thread at a time. */
typedef struct {
    struct slm_block *last;
} slm_arena;

/* Declares a zeroed variable that is given to `destroy` when its scope ends. */
#define SLM_SCOPED(type, name, destroy) __attribute__((cleanup(destroy))) type name = {0}
#define SLM_ARENA(name) SLM_SCOPED(slm_arena, name, slm_arena_free)

/* Points `pointer` at `count` zeroed elements, or returns SLIMELM_ENOMEM from the caller. */
#define SLM_NEW(ctx, arena, pointer, count)                                                        \
    do {                                                                                           \
        (pointer) = slm_alloc(arena, count, sizeof *(pointer));                                    \
        if (!(pointer))                                                                            \
            return slm_no_memory(ctx);                                                             \
    } while (0)

/* The same, filled from `source`. */
#define SLM_COPY(ctx, arena, pointer, source, count)                                               \
    do {                                                                                           \
        (pointer) = slm_alloc_copy(arena, source, count, sizeof *(pointer));                       \
        if (!(pointer))                                                                            \
            return slm_no_memory(ctx);                                                             \
    } while (0)

#define SLM_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed and aligned to 64 bytes, so that vector sums do not depend on where a block lands.
 * Returns NULL only on failure, even for no elements. */
void *slm_alloc(slm_arena *arena, size_t count, size_t size);
void *slm_alloc_copy(slm_arena *arena, const void *source, size_t count, size_t size);
void slm_arena_free(slm_arena *arena);

/* a x b, or SIZE_MAX, which no allocation accepts, if that overflows. */
static inline size_t slm_times(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static inline size_t slm_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t slm_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* The bytes that this call may use: --memory, or else what the machine and its limits allow. */
double slm_memory_limit(const slm_ctx *ctx);

/* Refuses, with SLIMELM_ELIMIT and the estimate, a job that needs more than the limit:
 * "WHAT needs about 31 GB of memory, and 23 GB is available; ADVICE". */
slimelm_status slm_require_memory(slm_ctx *ctx, double bytes, const char *what, const char *advice);

#endif
