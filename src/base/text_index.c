#include "base/text_index.h"

#include "base/random.h"

#include <string.h>

uint64_t slm_hash(const char *text, size_t length)
{
    uint64_t hash = length, part;
    for (; length >= 8; text += 8, length -= 8) {
        memcpy(&part, text, 8);
        hash = slm_mix(hash ^ part);
    }
    for (part = 0; length; length--)
        part = part << 8 | (unsigned char)*text++;
    return slm_mix(hash + (part << 8));
}

static uint32_t *slot_of(const slm_index *index, const char *text)
{
    size_t mask = 2 * index->capacity - 1, i = slm_hash(text, strlen(text)) & mask;
    while (index->slots[i] && strcmp(index->text[index->slots[i] - 1], text) != 0)
        i = (i + 1) & mask;
    return &index->slots[i];
}

size_t slm_index_find(const slm_index *index, const char *text)
{
    return index->count ? (size_t)*slot_of(index, text) - 1 : SIZE_MAX;
}

static bool grow(slm_index *index, slm_arena *arena)
{
    size_t capacity = slm_max(2 * index->capacity, 8);
    char **text = capacity <= INT32_MAX ? slm_alloc(arena, capacity, sizeof *text) : NULL;
    uint32_t *slots = text ? slm_alloc(arena, 2 * capacity, sizeof *slots) : NULL;
    if (!slots)
        return false;
    for (size_t i = 0; i < index->count; i++)
        text[i] = index->text[i];
    index->text = text;
    index->slots = slots;
    index->capacity = capacity;
    for (size_t i = 0; i < index->count; i++)
        *slot_of(index, text[i]) = (uint32_t)i + 1;
    return true;
}

size_t slm_index_add(slm_index *index, slm_arena *arena, const char *text)
{
    if (index->count == index->capacity && !grow(index, arena))
        return SIZE_MAX;
    uint32_t *slot = slot_of(index, text);
    if (*slot)
        return *slot - 1;
    size_t bytes = strlen(text) + 1;
    if (bytes > index->room) {
        size_t room = bytes + 4 * index->capacity;
        char *block = slm_alloc(arena, room, 1);
        if (!block)
            return SIZE_MAX;
        index->next = block;
        index->room = room;
    }
    index->text[index->count] = memcpy(index->next, text, bytes);
    index->next += bytes;
    index->room -= bytes;
    *slot = (uint32_t)++index->count;
    return index->count - 1;
}
