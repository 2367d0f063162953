#include "emit/c/names.h"

#include "base/json.h"
#include "emit/c/text.h"

#include <string.h>

/* Of the 63 characters that C compares, this leaves room for a prefix, OFFSET_ and a hash. */
enum { LONGEST_STEM = 40 };

static void start_name(slm_text *made, const slm_c_name *n, const char *owner)
{
    slm_text_printf(made, owner ? "%s_%s_" : "%s_", n->group, owner ? owner + strlen("IN_") : "");
}

static slimelm_status take(json_t *taken, const slm_text *made, slm_arena *arena, const char **out,
                           slm_ctx *ctx)
{
    *out = made->failed ? NULL : slm_strdup(arena, made->data);
    if (!*out || json_object_set_new_nocheck(taken, *out, json_true()))
        return slm_no_memory(ctx);
    return SLIMELM_OK;
}

static slimelm_status set_alias(slm_c_name *n, json_t *taken, slm_arena *arena, slm_ctx *ctx)
{
    SLM_TEXT(made);
    start_name(&made, n, n->owner ? n->owner->alias : NULL);
    slm_c_macro_word(&made, n->text);
    size_t stem = made.length;
    for (size_t k = n->position; !made.failed && json_object_get(taken, made.data); k++) {
        made.length = stem;
        slm_text_printf(&made, "_%zu", k);
    }
    return take(taken, &made, arena, &n->alias, ctx);
}

/* Sets `name` for now to what the text alone gives, and counts how often each is wanted. */
static slimelm_status set_stem(slm_c_name *n, json_t *wanted, slm_arena *arena, slm_ctx *ctx)
{
    SLM_TEXT(made);
    start_name(&made, n, n->owner ? n->owner->name : NULL);
    slm_c_spelt_word(&made, n->text);
    n->name = made.failed ? NULL : slm_strdup(arena, made.data);
    if (!n->name)
        return slm_no_memory(ctx);
    json_int_t count = json_integer_value(json_object_get(wanted, n->name)) + 1;
    return json_object_set_new_nocheck(wanted, n->name, json_integer(count)) ? slm_no_memory(ctx)
                                                                             : SLIMELM_OK;
}

static slimelm_status settle(slm_c_name *n, const json_t *wanted, json_t *taken, slm_arena *arena,
                             slm_ctx *ctx)
{
    bool alone = json_integer_value(json_object_get(wanted, n->name)) == 1;
    if (alone && strcmp(n->name, n->alias) == 0)
        return SLIMELM_OK;
    SLM_TEXT(made);
    slm_text_printf(&made, "%.*s", LONGEST_STEM, n->name);
    uint32_t hash = slm_c_hash(SLM_HASH_START, n->owner ? n->owner->text : "");
    bool plain = alone && strlen(n->name) <= LONGEST_STEM;
    for (size_t stem = made.length;
         !made.failed && (!plain || json_object_get(taken, made.data));) {
        hash = slm_c_hash(hash, n->text);
        made.length = stem - (made.data[stem - 1] == '_');
        slm_text_printf(&made, "_%04X", (unsigned)(hash >> 16));
        plain = true;
    }
    return take(taken, &made, arena, &n->name, ctx);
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

    json_auto_t *taken = json_object(), *wanted = json_object();
    for (slm_c_name *n = *out; n < next; n++) {
        SLM_TRY(set_alias(n, taken, arena, ctx));
        SLM_TRY(set_stem(n, wanted, arena, ctx));
    }
    for (slm_c_name *n = *out; n < next; n++)
        SLM_TRY(settle(n, wanted, taken, arena, ctx));
    return SLIMELM_OK;
}
