#include "base/memory.h"

#include "base/option_values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#endif

enum { ALIGNMENT = 64 };

struct slm_block {
    struct slm_block *previous;
};

void *slm_alloc(slm_arena *arena, size_t count, size_t size)
{
    size_t bytes = slm_times(count, size), room = sizeof(struct slm_block) + ALIGNMENT;
    if (bytes > PTRDIFF_MAX / 2)
        return NULL;
    struct slm_block *block = calloc(1, room + bytes);
    if (!block)
        return NULL;
    block->previous = arena->last;
    arena->last = block;
    char *start = (char *)(block + 1);
    size_t skip = (ALIGNMENT - (uintptr_t)start % ALIGNMENT) % ALIGNMENT;
    ASAN_POISON_MEMORY_REGION(start, skip);
    ASAN_POISON_MEMORY_REGION(start + skip + bytes, ALIGNMENT - skip);
    return start + skip;
}

void *slm_alloc_copy(slm_arena *arena, const void *source, size_t count, size_t size)
{
    void *copy = slm_alloc(arena, count, size);
    if (copy && count)
        memcpy(copy, source, count * size);
    return copy;
}

void slm_arena_free(slm_arena *arena)
{
    while (arena->last) {
        struct slm_block *block = arena->last;
        arena->last = block->previous;
        free(block);
    }
}

double slm_memory_limit(const slm_ctx *ctx)
{
    return ctx->call->options->memory ? (double)ctx->call->options->memory : slm_host_memory();
}

static const char *in_units(double bytes, char text[static 32])
{
    if (bytes < 1e9)
        snprintf(text, 32, "%.*f MB", bytes < 1e7, bytes / 1e6);
    else
        snprintf(text, 32, "%.1f GB", bytes / 1e9);
    return text;
}

slimelm_status slm_require_memory(slm_ctx *ctx, double bytes, const char *what, const char *advice)
{
    /* Asking the system costs more than a small job does. */
    if (bytes < 16e6 && !ctx->call->options->memory)
        return SLIMELM_OK;
    double limit = slm_memory_limit(ctx);
    if (bytes <= limit)
        return SLIMELM_OK;
    char needed[32], available[32];
    return slm_fail(ctx, SLIMELM_ELIMIT, "%s needs about %s of memory, and %s is available; %s",
                    what, in_units(bytes, needed), in_units(limit, available), advice);
}
