/* libFuzzer's mutator for model files. Changing bytes rarely leaves valid JSON, so most of the
 * time this changes one value of the tree instead. */
#include "base/memory.h"
#include "base/random.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static json_t *other_value(json_t *old, slm_random *random)
{
    static const double edges[] = {0,    1,     -1,     2,     1e-320,    1e-40,
                                   1e39, 1e308, -1e308, 65536, 4294967296};
    double edge = edges[slm_random_below(random, SLM_LENGTH(edges))];
    size_t choice = slm_random_below(random, 8);
    if (choice == 0)
        return slm_random_below(random, 2) ? json_null() : json_array();
    if (json_is_integer(old))
        return json_integer(choice < 4 && edge * edge < 1e30
                                ? (json_int_t)edge
                                : json_integer_value(old) % 1000000 + (json_int_t)choice - 6);
    if (json_is_boolean(old))
        return json_boolean(json_is_false(old));
    if (!json_is_string(old))
        return json_real(edge);
    uint8_t text[256];
    size_t length = slm_min(json_string_length(old), sizeof text);
    memcpy(text, json_string_value(old), length);
    return json_stringn((const char *)text, LLVMFuzzerMutate(text, length, sizeof text));
}

/* Walks down from `parent`, and replaces, removes or repeats the value where it stops. */
static void mutate(json_t *parent, slm_random *random)
{
    size_t count = json_array_size(parent) + json_object_size(parent);
    size_t at = slm_random_below(random, count), choice = slm_random_below(random, 12);
    void *member = json_object_iter(parent);
    for (size_t i = 0; member && i < at; i++)
        member = json_object_iter_next(parent, member);
    json_t *value = member ? json_object_iter_value(member) : json_array_get(parent, at);
    if (choice == 0 && member)
        json_object_del(parent, json_object_iter_key(member));
    else if (choice == 0)
        json_array_remove(parent, at);
    else if (choice == 1 && !member)
        json_array_append_new(parent, json_deep_copy(value));
    else if (json_array_size(value) + json_object_size(value))
        mutate(value, random);
    else if (member)
        json_object_iter_set_new(parent, member, other_value(value, random));
    else
        json_array_set_new(parent, at, other_value(value, random));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    slm_random random = slm_random_start(seed, "mutation", 0);
    json_t *root = seed % 8 ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    char *text = NULL;
    if (json_array_size(root) + json_object_size(root)) {
        mutate(root, &random);
        text = json_dumps(root, JSON_COMPACT);
    }
    json_decref(root);
    size_t length = text ? strlen(text) : SIZE_MAX;
    if (length <= room)
        memcpy(data, text, length); /* NOLINT(bugprone-not-null-terminated-result) */
    free(text);
    return length <= room ? length : LLVMFuzzerMutate(data, size, room);
}
