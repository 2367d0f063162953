/* Sets the templates' variables from a program, and puts the files together. */
#include "export/c_source.h"

#include "export/fixed.h"
#include "export/sample.h"
#include "export/template.h"
#include "model/predict.h"

#include <ctype.h>
#include <string.h>

enum { TEST_ROWS = 4 };

static const struct {
    const char *name, *meaning;
} arrays[] = {
#define ARRAY(id, name, meaning) {name, meaning},
#include "export/arrays.def"
#undef ARRAY
};

static size_t input_places(const slm_program *p)
{
    return slm_max(p->model->encoder.input_count, 1);
}

static slm_c_type test_type(const slm_program *p)
{
    return slm_is_integer(p->precision) ? SLM_C_INT32
           : p->precision == SLM_FLOAT  ? SLM_C_FLOAT
                                        : SLM_C_DOUBLE;
}

static size_t test_row_bytes(const slm_program *p)
{
    return (input_places(p) + p->outputs) * slm_c_sizes[test_type(p)];
}

size_t slm_c_bytes(const slm_c_request *request)
{
    const slm_program *p = request->program;
    size_t tolerances = slm_is_integer(p->precision) ? 0 : p->outputs * slm_c_sizes[test_type(p)];
    return slm_program_bytes(p) +
           (request->self_test ? TEST_ROWS * test_row_bytes(p) + tolerances : 0);
}

size_t slm_c_stack(const slm_c_request *request)
{
    return slm_program_stack(request->program) +
           (request->self_test ? test_row_bytes(request->program) + 64 : 0);
}

static void set(json_t **variables, const char *name, const char *text)
{
    slm_json_set(variables, name, json_string_nocheck(text));
}

static void set_if(json_t **variables, const char *name, bool condition, const char *text)
{
    if (condition)
        set(variables, name, text);
}

static void set_count(json_t **variables, const char *name, size_t count)
{
    slm_json_set(variables, name, json_sprintf("%zu", count));
}

static void set_text(json_t **variables, const char *name, const slm_text *text)
{
    set(variables, name, text->failed ? NULL : text->data);
}

/* Each array that exists sets a variable of its name to its type. */
static void set_arrays(const slm_program *p, json_t **variables)
{
    SLM_TEXT(fields);
    SLM_TEXT(values);
    for (slm_c_type type = 0; type < SLM_C_TYPES; type++)
        for (size_t id = 0; id < SLM_ARRAYS; id++) {
            const slm_array *a = &p->arrays[id];
            if (a->count == 0 || a->type != type)
                continue;
            size_t start = fields.length;
            set(variables, arrays[id].name, slm_c_type_name(p, type));
            slm_text_printf(&fields, a->columns ? "    %s %s[%zu][%zu]; " : "    %s %s[%zu]; ",
                            slm_c_type_name(p, type), arrays[id].name,
                            a->count / slm_max(a->columns, 1), a->columns);
            slm_text_printf(&fields, "%*s/* %s */\n",
                            (int)(32 - slm_min(fields.length - start, 32)), "", arrays[id].meaning);
            slm_text_printf(&values, "    /* %s */\n", arrays[id].name);
            slm_c_initializer(&values, a);
        }
    set_text(variables, "fields", &fields);
    set_text(variables, "values", &values);
}

static void set_shape(const slm_program *p, json_t **variables)
{
    static const char *const heads[] = {"linear_head", "softmax_head", "pairwise_head"};
    static const char *const bounds[SLM_NODE_KINDS][2] = {
        {"sigmoid_first", "sigmoid_end"}, {"tanh_first", "tanh_end"},
        {"relu_first", "relu_end"},       {"gaussian_first", "gaussian_end"},
        {"linear_first", "linear_end"},   {"input_first", "input_end"}};
    for (size_t kind = 0; kind < SLM_NODE_KINDS; kind++)
        if (slm_program_has(p, kind)) {
            set_count(variables, bounds[kind][0], p->first[kind]);
            set_count(variables, bounds[kind][1], p->first[kind + 1]);
            set_if(variables, "affine", kind != SLM_NODE_GAUSSIAN && kind != SLM_NODE_INPUT, "");
        }
    if (p->layer.nodes > 0)
        set_count(variables, "nodes", p->layer.nodes);
    /* A linear model's head reads the features where they lie. */
    set_if(variables, "layer",
           p->first[SLM_NODE_INPUT] || SLM_VALUES(p, PICK) || SLM_VALUES(p, DAMP), "");
    set_count(variables, "inputs", input_places(p));
    set_count(variables, "outputs", p->outputs);
    set_count(variables, "features", p->layer.features);
    set_count(variables, "scores", p->head.scores);
    set(variables, heads[p->head.kind], "");
    set_if(variables, "dense", p->layer.nodes > 0 && !SLM_VALUES(p, TERMS), "");
    set(variables, "real", p->precision == SLM_DOUBLE ? "double" : "float");
    set_if(variables, "f", p->precision != SLM_DOUBLE, "f");
    /* One function of the C library then serves the whole model. */
    set_if(variables, "tanh_by_exp", p->precision == SLM_FLOAT && slm_program_has(p, SLM_NODE_TANH),
           "");
}

static bool enlarges(const slm_array *steps)
{
    for (size_t k = 0; k < steps->count; k++)
        if (steps->values[k] < 8 * SLM_STEP_POINT)
            return true;
    return false;
}

static void set_integers(const slm_program *p, json_t **variables)
{
    set(variables, "integer", "");
    set(variables, "narrow", p->precision == SLM_INT8 ? "int8_t" : "int16_t");
    if (p->precision == SLM_INT8) {
        slm_json_set(variables, "bias_unit",
                     json_sprintf(" * (int32_t)%d", slm_bias_unit(p, false)));
        slm_json_set(variables, "head_bias_unit",
                     json_sprintf(" * (int32_t)%d", slm_bias_unit(p, true)));
    } else {
        slm_json_set(variables, "product_shift", json_sprintf(" >> %d", slm_product_shift(p)));
    }
    set_count(variables, "category_unit", (size_t)p->category_unit);
    set_count(variables, "centre_unit", (size_t)p->centre_unit);
    set_count(variables, "distance_shift", (size_t)p->distance_shift);
    set_count(variables, "coupling_shift", (size_t)slm_coupling_shift(p->outputs));
    set_if(variables, "enlarges",
           enlarges(&p->arrays[SLM_ARRAY_STEP]) || enlarges(&p->arrays[SLM_ARRAY_HEAD_STEP]), "");
}

static slimelm_status answer_exactly(const slm_program *p, double *in, double *out, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    size_t places = input_places(p);
    int32_t *fixed_in, *fixed_out, *work;
    SLM_NEW(ctx, &arena, fixed_in, places);
    SLM_NEW(ctx, &arena, fixed_out, p->outputs);
    SLM_NEW(ctx, &arena, work, slm_fixed_work(p));
    for (size_t r = 0; r < TEST_ROWS; r++) {
        slm_fixed_inputs(p, in + r * places, fixed_in);
        slm_fixed_predict(p, fixed_in, work, fixed_out);
        for (size_t i = 0; i < places; i++)
            in[r * places + i] = fixed_in[i];
        for (size_t k = 0; k < p->outputs; k++)
            out[r * p->outputs + k] = fixed_out[k];
    }
    return SLIMELM_OK;
}

/* Another target's rounding may differ by as much as this one's differs from the true answer. */
static slimelm_status answer_closely(const slm_program *p, double *in, double *out,
                                     double *tolerance, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    double *exact;
    SLM_NEW(ctx, &arena, exact, TEST_ROWS * p->outputs);
    for (size_t k = 0; k < TEST_ROWS * input_places(p) && p->precision == SLM_FLOAT; k++)
        in[k] = (float)fmin(fmax(in[k], -3e38), 3e38);
    SLM_TRY(slm_program_run(p, in, TEST_ROWS, out, ctx));
    SLM_TRY(slm_predict_raw(p->model, in, TEST_ROWS, exact, ctx));
    for (size_t k = 0; k < TEST_ROWS * p->outputs; k++) {
        size_t output = k % p->outputs;
        double unit = p->head.kind == SLM_HEAD_LINEAR ? p->model->encoder.targets[output].scale : 1;
        double allowed = 1e-4 * fabs(unit) + 1e-6 * fabs(out[k]) + 16 * fabs(out[k] - exact[k]);
        if (!isfinite((float)allowed))
            return slm_fail(ctx, SLIMELM_ELIMIT, "the outputs are too large for --self-test");
        tolerance[output] = fmax(tolerance[output], (float)allowed);
    }
    return SLIMELM_OK;
}

static slimelm_status set_self_test(const slm_program *p, json_t **variables, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    SLM_TEXT(values);
    size_t places = input_places(p);
    slm_array in = {test_type(p), TEST_ROWS * places, places, NULL};
    slm_array out = {test_type(p), TEST_ROWS * p->outputs, p->outputs, NULL};
    slm_array tolerance = {test_type(p), p->outputs, 0, NULL};
    SLM_NEW(ctx, &arena, in.values, in.count);
    SLM_NEW(ctx, &arena, out.values, out.count);
    SLM_NEW(ctx, &arena, tolerance.values, tolerance.count);
    if (p->model->encoder.input_count > 0)
        SLM_TRY(slm_sample_rows(p->model, "self-test", TEST_ROWS, &arena, &in.values, ctx));
    SLM_TRY(slm_is_integer(p->precision)
                ? answer_exactly(p, in.values, out.values, ctx)
                : answer_closely(p, in.values, out.values, tolerance.values, ctx));
    slm_c_initializer(&values, &in);
    slm_c_initializer(&values, &out);
    if (!slm_is_integer(p->precision))
        slm_c_initializer(&values, &tolerance);
    set(variables, "self_test", "");
    set(variables, "test_type", slm_c_type_name(p, test_type(p)));
    set_count(variables, "test_rows", TEST_ROWS);
    set_text(variables, "test_values", &values);
    return SLIMELM_OK;
}

static void add_body(const slm_c_request *request, const json_t *variables, slm_text *out)
{
    bool integer = slm_is_integer(request->program->precision);
    slm_template_expand(slm_template_data, variables, out);
    slm_template_expand(integer ? slm_template_fixed : slm_template_real, variables, out);
    if (request->self_test)
        slm_template_expand(slm_template_self_test, variables, out);
}

slimelm_status slm_c_write(const slm_c_request *request, slm_text *header, slm_text *source,
                           slm_ctx *ctx)
{
    const slm_program *p = request->program;
    SLM_TEXT(capitals);
    SLM_TEXT(macros);
    slm_c_macro_word(&capitals, request->prefix);
    if (capitals.failed)
        return slm_no_memory(ctx);
    SLM_TRY(slm_c_interface(request, capitals.data, header, &macros, ctx));

    json_auto_t *variables = json_object();
    set(&variables, "prefix", request->prefix);
    set(&variables, "PREFIX", capitals.data);
    set_if(&variables, "linkage", !request->header_name, "static inline ");
    set_text(&variables, "macros", &macros);
    set_arrays(p, &variables);
    set_shape(p, &variables);
    if (slm_is_integer(p->precision))
        set_integers(p, &variables);
    if (request->self_test)
        SLM_TRY(set_self_test(p, &variables, ctx));
    if (!variables)
        return slm_no_memory(ctx);

    slm_text_printf(header, "#ifndef %s_SLIMELM_H\n#define %s_SLIMELM_H\n\n#include <%s.h>\n\n",
                    capitals.data, capitals.data, slm_is_integer(p->precision) ? "stdint" : "math");
    slm_template_expand(slm_template_interface, variables, header);
    if (request->header_name) {
        slm_text_printf(source, "/* Exported by slimelm. Do not edit. */\n#include \"%s\"\n\n",
                        request->header_name);
        add_body(request, variables, source);
    } else {
        slm_text_printf(header, "\n/* The rest is private. */\n\n");
        add_body(request, variables, header);
    }
    slm_text_printf(header, "\n#endif\n");
    return header->failed || source->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}
