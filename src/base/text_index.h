/* A set of strings, numbered in the order they were added. */
#ifndef SLM_BASE_TEXT_INDEX_H
#define SLM_BASE_TEXT_INDEX_H

#include "base/memory.h"

/* Zero is empty. Outgrown arrays stay in the arena, which at most doubles them. */
typedef struct {
    size_t count, capacity;
    char **text;
    uint32_t *slots; /* 2 x capacity: a string's number plus 1, or 0 */
    char *next;      /* room for copies of the strings */
    size_t room;
} slm_index;

uint64_t slm_hash(const char *text, size_t length);

/* The string's number, or SIZE_MAX. */
size_t slm_index_find(const slm_index *index, const char *text);

/* The string's number, after adding a copy if it is new; SIZE_MAX if there is no memory. */
size_t slm_index_add(slm_index *index, slm_arena *arena, const char *text);

#endif
