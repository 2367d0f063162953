#include "emit/c/parts.h"

#include "emit/c/text.h"
#include "stage/encode/promises.h"

#include <string.h>

static void add_row_usage(const slm_c_request *request, slm_text *out)
{
    const slm_program *p = request->program;
    slm_text_printf(out,
                    " *     %s in[%s_INPUTS], out[%s_OUTPUTS];\n"
                    " *     ... set each input, at the position named below ...\n"
                    " *     %s%s_predict(in, out);\n",
                    slm_c_type_name(p, p->in->type), request->capitals, request->capitals,
                    p->model->encoder.task == SLM_TASK_CLASSIFICATION ? "int best = " : "",
                    request->prefix);
}

/* For a model of a signal. An integer `push` takes scaled samples, unlike `predict`. */
static void add_stream_usage(const slm_c_request *request, slm_text *out)
{
    const slm_program *p = request->program;
    const slm_array *const *takes = p->stream.push->parameters;
    const char *name = request->prefix, *macro = request->capitals;
    bool scaled = slm_is_integer(p->precision), waits = slm_model_front(p->model)->length > 1;
    bool regresses = p->model->encoder.task == SLM_TASK_REGRESSION;
    slm_text_printf(
        out,
        " *     static %s_stream stream;\n"
        " *     %s sample[%s_CHANNELS];\n"
        " *     %s out[%s_OUTPUTS];\n"
        " *     %s_reset(&stream);\n"
        " *     ... then, for each sample, set each input at the position named below ...\n"
        "%s *     %s%s_push(&stream, sample, out);\n",
        name, slm_c_type_name(p, takes[1]->type), macro, slm_c_type_name(p, takes[2]->type), macro,
        name,
        scaled ? " *     ... to (raw - OFFSET) * SCALE, rounded, with that input's macros ...\n"
               : "",
        regresses && !waits ? "" : "int result = ", name);
    if (waits)
        slm_text_printf(
            out, " *     ... `out` has a new answer, unless that returned %s_WAITING ...\n", macro);
    if (scaled && regresses)
        slm_text_printf(out,
                        " *     ... a target is out / SCALE + OFFSET, with its own macros ...\n");
}

static void add_opening(const slm_c_request *request, slm_text *out)
{
    const slm_program *p = request->program;
    slm_text_printf(out, "/* %s: " SLM_C_SIGNATURE " %s, in %s. Do not edit.\n *\n",
                    request->prefix, SLM_VERSION, slm_precision_names[p->precision]);
    (p->stream.push ? add_stream_usage : add_row_usage)(request, out);
    slm_text_printf(out, " *\n * Method ");
    slm_c_commented(out, p->model->method);
    slm_text_printf(
        out,
        ", with %zu node%s from %zu rows.\n * It takes %zu bytes of constant data%s, at "
        "most %zu bytes of stack, and no other memory.\n *\n * %s\n",
        p->layer.nodes, p->layer.nodes == 1 ? "" : "s", p->model->rows, request->bytes,
        p->speed ? " as loops" : "", slm_program_stack(p),
        p->port_count
            ? "Inputs, in raw units, with the values seen in training. Any may be missing:"
            : "No input is read. `in` has one place, as C has no empty arrays.");
}

static void add_line(const slm_c_request *request, const slm_c_name *n, slm_text *out)
{
    const slm_program *p = request->program;
    const slm_input *input = strcmp(n->group, "IN") == 0 ? &p->ports[n->position] : NULL;
    int indent = n->owner ? 4 : 2;
    if (strcmp(n->group, "OUT") == 0 && n->position == 0)
        slm_text_printf(out, " *\n * %s:\n",
                        p->model->encoder.task == SLM_TASK_CLASSIFICATION ? "Classes" : "Outputs");
    slm_text_printf(out, " * %*s%s_%-*s ", indent, "", request->capitals, 26 - indent, n->name);
    slm_c_commented(out, n->text);
    if (input && input->kind == SLM_INPUT_NUMBER)
        slm_text_printf(out, ", from %.8g to %.8g%s", input->min, input->max,
                        input->date ? " days since 1970-01-01 UTC" : "");
    for (size_t c = 0; input && c < input->codes.count; c++)
        slm_text_printf(out, "%s%.10g", c ? ", " : "; missing if ", input->codes.value[c]);
    slm_text_printf(out, "%s\n", input && input->kind == SLM_INPUT_CATEGORY ? ", one of" : "");
}

/* Whole numbers are long, so that integer firmware can use them as they are. */
static void define_scale(const char *capitals, const char *name, slm_scale s, slm_text *out)
{
    const double values[] = {s.offset, ldexp(1, s.exponent)};
    for (size_t k = 0; k < 2; k++) {
        char literal[40];
        bool whole = values[k] == round(values[k]) && fabs(values[k]) <= INT32_MAX;
        slm_c_literal(values[k], whole ? SLM_C_INT32 : SLM_C_FLOAT, literal);
        slm_text_printf(out,
                        values[k] < 0 ? "#define %s_%s_%s (%s%s)\n" : "#define %s_%s_%s %s%s\n",
                        capitals, k ? "SCALE" : "OFFSET", name, literal, whole ? "L" : "");
    }
}

static void define(const slm_c_request *request, const slm_c_name *n, slm_text *out)
{
    const slm_scale *scale = n->owner ? NULL
                             : strcmp(n->group, "IN") == 0
                                 ? slm_port_scale(request->program, n->position)
                                 : slm_output_scale(request->program, n->position);
    slm_text_printf(out, "#define %s_%s %zu\n", request->capitals, n->name, n->position);
    if (scale)
        define_scale(request->capitals, n->name, *scale, out);
}

static void add_strings(const slm_c_request *request, bool inputs, slm_text *out)
{
    const slm_program *p = request->program;
    size_t count = inputs ? p->port_count : p->outputs, line = out->length;
    slm_text_printf(out, "#define %s_%s_NAMES {", request->capitals, inputs ? "INPUT" : "OUTPUT");
    for (size_t k = 0; k < count; k++) {
        const char *name = inputs ? p->ports[k].name : slimelm_model_output_name(p->model, k);
        if (out->length - line + strlen(name) > 93) {
            slm_text_printf(out, " \\\n   ");
            line = out->length - 3;
        }
        slm_text_printf(out, k ? " " : "");
        slm_c_string(out, name);
        slm_text_printf(out, k + 1 < count ? "," : "");
    }
    slm_text_printf(out, count ? "}\n" : "\"\"}\n");
}

static void add_promises(const slm_program *p, slm_text *out)
{
    json_auto_t *promises = slm_promises_in_words(&p->model->encoder);
    out->failed |= !promises;
    for (size_t k = 0; k < json_array_size(promises); k++) {
        slm_text_printf(out, "%s *   ", k ? "" : " *\n * Promises:\n");
        slm_c_commented(out, json_string_value(json_array_get(promises, k)));
        slm_text_printf(out, "\n");
    }
}

slimelm_status slm_c_interface(const slm_c_request *request, slm_text *comment, slm_text *macros,
                               slm_ctx *ctx)
{
    SLM_ARENA(arena);
    const slm_program *p = request->program;
    const char *own = request->capitals;
    slm_c_name *names;
    size_t count;
    SLM_TRY(slm_c_names(p, &arena, &names, &count, ctx));
    add_opening(request, comment);
    slm_text_printf(macros,
                    "/* It changes when inputs, positions, scales, categories or classes do, so "
                    "firmware can assert it. */\n#define %s_INTERFACE 0x%08lxu\n\n"
                    "#define %s_INPUTS %zu\n#define %s_OUTPUTS %zu\n\n"
                    "/* Positions in `%s` and `out`, %s. */\n",
                    own, (unsigned long)slm_interface_hash(p), own, p->in->count, own, p->outputs,
                    p->stream.summary ? "sample" : "in",
                    p->predict_q ? "each category's index, and the scales of integers"
                                 : "and each category's index");
    for (const slm_c_name *n = names; n < names + count; n++) {
        add_line(request, n, comment);
        define(request, n, macros);
    }
    add_promises(p, comment);
    slm_text_printf(comment, " */\n");
    if (p->predict_q)
        slm_text_printf(macros, "#define %s_MISSING ((int32_t)-2147483647 - 1)\n", own);
    if (p->predict_q && !p->target_scales)
        slm_text_printf(macros, "#define %s_ONE ((int32_t)32768)\n", own);
    slm_text_printf(macros, "\n/* For arrays of strings. They take no space unless used. */\n");
    add_strings(request, true, macros);
    add_strings(request, false, macros);
    return SLIMELM_OK;
}
