/* Verifying an image, with the device's own verifier, and saying what it holds. */
#include "compile/image/image.h"

#include "compile/image/rules.h"
#include "device/image/check.h"
#include "device/image/walks.h"

#include <slimelm/export.h>
#include <string.h>
#include <strings.h>

bool slm_names_image(const char *path)
{
    const char *ending = path ? strrchr(path, '.') : NULL;
    return ending && strcasecmp(ending, ".slm") == 0;
}

static int walk(uint32_t which, const void *image, slm_rt_image_operand *operands)
{
#define OP(...)
#define SAFE(...)
#define WALKED(name, ...) slm_rt_##name##_walk,
    static int (*const walks[])(const void *, slm_rt_image_operand *) = {
#include "device/ops.def"
    };
    return walks[which](image, operands);
}

static void gather_facts(const void *image, const bool *floating, slm_image_facts *out)
{
    const slm_rt_image_header *header = image;
    *out =
        (slm_image_facts){header->interface,
                          header->size,
                          header->inputs,
                          header->outputs,
                          .terms.memory = header->memory,
                          .precision = header->flags & SLM_RT_IMAGE_OF_INT16 ? SLM_INT16 : SLM_INT8,
                          .stream = header->flags & SLM_RT_IMAGE_OF_SAMPLES,
                          .faults = header->faults != 0};
    const uint16_t *code = (const uint16_t *)image + SLM_RT_IMAGE_HEADER_WORDS;
    for (; *code != SLM_RT_IMAGE_END; code++) {
        out->terms.guard |= *code == SLM_RT_IMAGE_UNFAMILIAR;
        out->terms.learner |= *code == SLM_RT_IMAGE_LEARN;
        if (*code < SLM_RT_IMAGE_CALLS)
            continue;
        out->terms.calls[*code >> 8] = true;
        out->floating |= floating[*code >> 8];
        out->terms.long_indexes |= (*code & SLM_RT_IMAGE_LONG_INDEXES) != 0;
        code += *code & SLM_RT_IMAGE_WORDS;
    }
}

slimelm_status slm_image_read(const void *image, size_t size, slm_image_facts *out, slm_ctx *ctx)
{
    static const char *const refusals[] = {
        [SLIMELM_IMAGE_FOREIGN] = "this is not an image",
        [SLIMELM_IMAGE_OTHER_VERSION] = "the image's format is not one that this slimelm reads",
        [SLIMELM_IMAGE_WRONG_SIZE] = "the image was cut short, or has bytes after its end",
        [SLIMELM_IMAGE_DAMAGED] = "the image is damaged: its checksum is wrong",
        [SLIMELM_IMAGE_UNSUPPORTED] = "the image needs an operation that this slimelm lacks",
        [SLIMELM_IMAGE_UNSAFE] = "the image cannot be shown to stay within its memory"};
    SLM_ARENA(arena);
    SLM_TEXT(rules);
    bool floating[UINT8_MAX + 1] = {false};
    for (slm_image_rule rule = {0}; slm_next_image_rule(&rule);) {
        slm_text_append(&rules, rule.bytes, rule.bytes[SLM_RT_RULE_LENGTH]);
        floating[rule.op->number] = rule.floating;
    }
    uint8_t *aligned;
    SLM_COPY(ctx, &arena, aligned, image, size);
    if (rules.failed)
        return slm_no_memory(ctx);
    int refusal = slm_rt_image_verify(aligned, size, (const uint8_t *)rules.data, walk);
    if (refusal)
        return slm_fail(ctx, SLIMELM_EMODEL, "%s", refusals[refusal]);
    gather_facts(aligned, floating, out);
    return SLIMELM_OK;
}

const char *slm_image_lacks(const slm_image_terms *own, const slm_image_terms *earlier)
{
    for (const slm_operation *op = slm_ops_8; op->name; op++)
        if (own->calls[op->number] && !earlier->calls[op->number])
            return op->name;
    return own->long_indexes && !earlier->long_indexes ? "long_indexes" : NULL;
}

static json_t *describe_functions(const slm_image_facts *facts)
{
    const struct {
        const char *name;
        bool offered;
    } all[] = {{"step", true},
               {"faults", facts->faults},
               {"unfamiliar", facts->terms.guard},
               {"learn", facts->terms.learner}};
    json_t *list = json_array();
    for (size_t k = 0; k < SLM_LENGTH(all); k++)
        if (all[k].offered)
            slm_json_push(&list, json_sprintf("slimelm_image_%s", all[k].name));
    return list;
}

static json_t *describe_needs(const slm_image_facts *facts)
{
    json_t *list = json_pack("[s]", facts->precision == SLM_INT8 ? SLM_WITH_INT8 : SLM_WITH_INT16);
    if (facts->terms.long_indexes)
        slm_json_push(&list, json_string(SLM_WITH_LONG_INDEXES));
    if (facts->floating)
        slm_json_push(&list, json_string(SLM_WITH_FLOAT));
    for (const slm_operation *op = slm_ops_8; op->name; op++)
        if (facts->terms.calls[op->number])
            slm_json_push(&list, json_string(slm_image_macro(op, (char[64]){0})));
    return list;
}

void slm_image_describe(const slm_image_facts *facts, json_t **summary)
{
    slm_json_set(summary, "format", json_string("image"));
    slm_json_set(summary, "precision", json_string(slm_precision_names[facts->precision]));
    slm_json_set(summary, "bytes", slm_json_count(facts->bytes));
    slm_json_set(summary, "version", slm_json_count(SLIMELM_IMAGE_VERSION));
    slm_json_set(summary, "interface",
                 json_sprintf("0x%08lx", (unsigned long)facts->interface_hash));
    slm_json_set(summary, "inputs", slm_json_count(facts->inputs));
    slm_json_set(summary, "outputs", slm_json_count(facts->outputs));
    slm_json_set(summary, "stream", json_boolean(facts->stream));
    slm_json_set(summary, "memory_bytes", slm_json_count(facts->terms.memory));
    slm_json_set(summary, "functions", describe_functions(facts));
    slm_json_set(summary, "needs", describe_needs(facts));
}

slimelm_status slimelm_image_describe(const void *image, size_t size, char **json,
                                      slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (json)
        *json = NULL;
    if (!image || !json)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "the image and the place for the result must not be NULL");
    slm_image_facts facts;
    SLM_TRY(slm_image_read(image, size, &facts, ctx));
    json_t *summary = json_object();
    slm_image_describe(&facts, &summary);
    return slm_json_finish(summary, json, ctx);
}
