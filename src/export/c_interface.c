/* What a firmware engineer reads: the opening comment and the named constants. */
#include "core/json.h"
#include "export/c_source.h"
#include "export/fixed.h"

#include <string.h>

typedef struct {
    const slm_program *p;
    const char *capitals;
    slm_text *comment, *macros;
    slm_text scales;
    slm_arena memory;
    json_t *taken; /* the names so far, as keys */
} writer;

static void free_writer(writer *w)
{
    json_decref(w->taken);
    slm_text_free(&w->scales);
    slm_arena_free(&w->memory);
}

/* Defines PREFIX_GROUP_[OWNER_]TEXT as `position`, with a number after it if the name is taken.
 * `name` gets what follows the prefix. */
static slimelm_status define(writer *w, const char *group, const char *owner, const char *text,
                             size_t position, const char **name, slm_ctx *ctx)
{
    SLM_TEXT(made);
    slm_text_printf(&made, owner ? "%s_%s_" : "%s_", group, owner);
    slm_c_macro_word(&made, text);
    size_t stem = made.length;
    for (size_t n = position; !made.failed && json_object_get(w->taken, made.data); n++) {
        made.length = stem;
        slm_text_printf(&made, "_%zu", n);
    }
    *name = made.failed ? NULL : slm_strdup(&w->memory, made.data);
    if (!*name || json_object_set_new_nocheck(w->taken, *name, json_true()))
        return slm_no_memory(ctx);
    slm_text_printf(w->macros, "#define %s_%s %zu\n", w->capitals, *name, position);
    return SLIMELM_OK;
}

/* Whole numbers are long, so that integer firmware can use them as they are. */
static void define_scale(writer *w, const char *name, double offset, double scale)
{
    const double values[] = {offset, scale};
    for (size_t k = 0; k < 2; k++) {
        char literal[40];
        bool whole = values[k] == round(values[k]) && fabs(values[k]) <= INT32_MAX;
        slm_c_literal(values[k], whole ? SLM_C_INT32 : SLM_C_FLOAT, literal);
        slm_text_printf(&w->scales,
                        values[k] < 0 ? "#define %s_%s_%s (%s%s)\n" : "#define %s_%s_%s %s%s\n",
                        w->capitals, k ? "SCALE" : "OFFSET", name, literal, whole ? "L" : "");
    }
}

static void start_line(writer *w, int indent, const char *name, const char *text)
{
    slm_text_printf(w->comment, " * %*s%s_%-*s ", indent, "", w->capitals, 26 - indent, name);
    slm_c_commented(w->comment, text);
}

static slimelm_status add_input(writer *w, size_t i, size_t number, slm_ctx *ctx)
{
    const slm_program *p = w->p;
    const slm_input *input = &p->model->encoder.inputs[i];
    const char *name, *category;
    SLM_TRY(define(w, "IN", NULL, input->name, i, &name, ctx));
    start_line(w, 2, name, input->name);
    if (input->kind == SLM_INPUT_NUMBER) {
        slm_text_printf(w->comment, ", from %.8g to %.8g%s\n", input->min, input->max,
                        input->date ? " days since 1970-01-01 UTC" : "");
        if (SLM_VALUES(p, EXPONENT))
            define_scale(w, name, SLM_VALUES(p, OFFSET) ? SLM_VALUES(p, OFFSET)[number] : 0,
                         exp2(SLM_VALUES(p, EXPONENT)[number]));
        return SLIMELM_OK;
    }
    slm_text_printf(w->comment, ", one of\n");
    for (size_t c = 0; c < input->category_count; c++) {
        SLM_TRY(define(w, "IS", name + strlen("IN_"), input->categories[c], c, &category, ctx));
        start_line(w, 4, category, input->categories[c]);
        slm_text_printf(w->comment, "\n");
    }
    return SLIMELM_OK;
}

static slimelm_status add_inputs(writer *w, slm_ctx *ctx)
{
    const slm_encoder *encoder = &w->p->model->encoder;
    slm_text_printf(w->comment, "%s",
                    encoder->input_count
                        ? " * Inputs, in raw units, with the values seen in training:\n"
                        : " * No input is read. `in` has one place, as C has no empty arrays.\n");
    for (size_t i = 0, number = 0; i < encoder->input_count; i++) {
        SLM_TRY(add_input(w, i, number, ctx));
        number += encoder->inputs[i].kind == SLM_INPUT_NUMBER;
    }
    if (w->p->numbers)
        slm_text_printf(w->comment, " * A missing number counts as its training mean.\n");
    if (w->p->categories)
        slm_text_printf(w->comment,
                        " * A missing or unknown category sets none of its features.\n");
    return SLIMELM_OK;
}

static const char *output_name(const slm_encoder *encoder, size_t k)
{
    return encoder->task == SLM_TASK_CLASSIFICATION ? encoder->classes[k]
                                                    : encoder->targets[k].name;
}

static slimelm_status add_outputs(writer *w, slm_ctx *ctx)
{
    const slm_program *p = w->p;
    const slm_encoder *encoder = &p->model->encoder;
    slm_text_printf(w->comment, " *\n * %s:\n",
                    encoder->task == SLM_TASK_CLASSIFICATION ? "Classes" : "Targets");
    for (size_t k = 0; k < p->outputs; k++) {
        const char *name;
        SLM_TRY(define(w, "OUT", NULL, output_name(encoder, k), k, &name, ctx));
        start_line(w, 2, name, output_name(encoder, k));
        slm_text_printf(w->comment, "\n");
        if (slm_is_integer(p->precision) && !encoder->class_count)
            define_scale(w, name, SLM_VALUES(p, TARGET_OFFSET)[k],
                         1 / SLM_VALUES(p, TARGET_SCALE)[k]);
    }
    return SLIMELM_OK;
}

static void add_names(writer *w, bool inputs)
{
    const slm_encoder *encoder = &w->p->model->encoder;
    size_t count = inputs ? encoder->input_count : w->p->outputs, line = w->macros->length;
    slm_text_printf(w->macros, "#define %s_%s_NAMES {", w->capitals, inputs ? "INPUT" : "OUTPUT");
    for (size_t k = 0; k < count; k++) {
        const char *name = inputs ? encoder->inputs[k].name : output_name(encoder, k);
        if (w->macros->length - line + strlen(name) > 93) {
            slm_text_printf(w->macros, " \\\n   ");
            line = w->macros->length - 3;
        }
        slm_text_printf(w->macros, k ? " " : "");
        slm_c_string(w->macros, name);
        slm_text_printf(w->macros, k + 1 < count ? "," : "");
    }
    slm_text_printf(w->macros, count ? "}\n" : "\"\"}\n");
}

static void add_opening(const slm_c_request *request, writer *w)
{
    const slm_program *p = w->p;
    const char *real = p->precision == SLM_DOUBLE ? "double" : "float";
    bool classifies = p->model->encoder.task == SLM_TASK_CLASSIFICATION;
    slm_text_printf(w->comment, "/* %s: a model exported by slimelm %s, in %s. Do not edit.\n *\n",
                    request->prefix, SLM_VERSION, slm_precision_names[p->precision]);
    slm_text_printf(w->comment,
                    " *     %s in[%s_INPUTS], out[%s_OUTPUTS];\n"
                    " *     ... set each input, at the position named below ...\n"
                    " *     %s%s_predict(in, out);\n *\n * Method ",
                    real, w->capitals, w->capitals, classifies ? "int best = " : "",
                    request->prefix);
    slm_c_commented(w->comment, p->model->method);
    slm_text_printf(w->comment,
                    ", with %zu node%s from %zu rows.\n"
                    " * It takes %zu bytes of constant data, at most %zu bytes of stack, and no "
                    "other memory.\n *\n",
                    p->layer.nodes, p->layer.nodes == 1 ? "" : "s", p->model->rows,
                    slm_c_bytes(request), slm_c_stack(request));
}

slimelm_status slm_c_interface(const slm_c_request *request, const char *capitals,
                               slm_text *comment, slm_text *macros, slm_ctx *ctx)
{
    SLM_SCOPED(writer, w, free_writer);
    w = (writer){request->program, capitals, comment, macros, .taken = json_object()};
    add_opening(request, &w);
    slm_text_printf(macros, "/* Positions in `in` and `out`, and the index of each category. */\n");
    SLM_TRY(add_inputs(&w, ctx));
    SLM_TRY(add_outputs(&w, ctx));
    slm_text_printf(comment, " */\n");
    if (slm_is_integer(w.p->precision)) {
        macros->failed |= w.scales.failed;
        slm_text_printf(macros, "\n/* For %s_predict_q. */\n", request->prefix);
        slm_text_append(macros, w.scales.data, w.scales.length);
        slm_text_printf(macros, "#define %s_MISSING ((int32_t)-2147483647 - 1)\n", capitals);
        if (w.p->head.kind != SLM_HEAD_LINEAR)
            slm_text_printf(macros, "#define %s_ONE ((int32_t)%d)\n", capitals, SLM_FIXED_ONE);
    }
    slm_text_printf(macros, "\n/* For arrays of strings. They take no space unless used. */\n");
    add_names(&w, true);
    add_names(&w, false);
    return SLIMELM_OK;
}
