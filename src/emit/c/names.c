#include "emit/c/parts.h"

#include "base/json.h"
#include "emit/c/text.h"

#include <string.h>

/* Of the 63 characters that C compares, this leaves room for a prefix, OFFSET_ and a hash. */
enum { LONGEST_STEM = 40 };

/* Keeps the name, and counts how often each has been wanted. */
static slimelm_status set_name(slm_c_name *n, const slm_text *name, json_t *wanted,
                               slm_arena *arena, slm_ctx *ctx)
{
    n->name = name->failed ? NULL : slm_strdup(arena, name->data);
    if (!n->name)
        return slm_no_memory(ctx);
    json_int_t count = json_integer_value(json_object_get(wanted, n->name)) + 1;
    return json_object_set_new_nocheck(wanted, n->name, json_integer(count)) ? slm_no_memory(ctx)
                                                                             : SLIMELM_OK;
}

static slimelm_status name_by_text(slm_c_name *n, json_t *wanted, slm_arena *arena, slm_ctx *ctx)
{
    SLM_TEXT(name);
    slm_text_printf(&name, n->owner ? "%s_%s_" : "%s_", n->group,
                    n->owner ? n->owner->name + strlen("IN_") : "");
    n->spelt = slm_c_spelt_word(&name, n->text) || (n->owner && n->owner->spelt);
    return set_name(n, &name, wanted, arena, ctx);
}

/* A name that two texts want, or that is too long once spelt out, ends in a hash of its text. */
static slimelm_status add_hash(slm_c_name *n, json_t *wanted, slm_arena *arena, slm_ctx *ctx)
{
    bool alone = json_integer_value(json_object_get(wanted, n->name)) == 1;
    if (alone && (!n->spelt || strlen(n->name) <= LONGEST_STEM))
        return SLIMELM_OK;
    SLM_TEXT(name);
    int stem = (int)slm_min(strlen(n->name), LONGEST_STEM);
    stem -= n->name[stem - 1] == '_';
    uint32_t hash = slm_c_hash(SLM_HASH_START, n->owner ? n->owner->text : "");
    do {
        hash = slm_c_hash(hash, n->text);
        name.length = 0;
        slm_text_printf(&name, "%.*s_%04X", stem, n->name, (unsigned)(hash >> 16));
    } while (!name.failed && json_object_get(wanted, name.data));
    return set_name(n, &name, wanted, arena, ctx);
}

slimelm_status slm_c_names(const slm_program *p, slm_arena *arena, slm_c_name **out, size_t *count,
                           slm_ctx *ctx)
{
    *count = p->port_count + p->outputs;
    for (size_t i = 0; i < p->port_count; i++)
        *count += p->ports[i].category_count;
    SLM_NEW(ctx, arena, *out, *count);
    slm_c_name *next = *out;
    for (size_t i = 0; i < p->port_count; i++) {
        const slm_c_name *input = next;
        *next++ = (slm_c_name){.group = "IN", .text = p->ports[i].name, .position = i};
        for (size_t c = 0; c < p->ports[i].category_count; c++)
            *next++ = (slm_c_name){"IS", p->ports[i].categories[c], c, .owner = input};
    }
    for (size_t k = 0; k < p->outputs; k++)
        *next++ = (slm_c_name){"OUT", slimelm_model_output_name(p->model, k), .position = k};

    json_auto_t *wanted = json_object();
    for (slm_c_name *n = *out; n < next; n++)
        SLM_TRY(name_by_text(n, wanted, arena, ctx));
    for (slm_c_name *n = *out; n < next; n++)
        SLM_TRY(add_hash(n, wanted, arena, ctx));
    return SLIMELM_OK;
}
