#include "emit/c/parts.h"

#include "compile/straight.h"
#include "emit/c/text.h"

static void add_name(const slm_routine *r, slm_text *out)
{
    slm_text_printf(out, "%s%s%s(", r->doc ? "slm_public_" : "slm_rt_", r->name,
                    r->apart ? "_apart" : "");
}

/* An array has its length even as a parameter, so that compilers warn of a short one. */
static void add_declaration(const slm_program *p, const slm_array *a, bool parameter, slm_text *out)
{
    if (a->kind == SLM_RECORD)
        slm_text_printf(out, "slm_public_%s %s%s", a->name, parameter ? "*" : "", a->name);
    else
        slm_text_printf(out, a->record && a->count == 1 ? "%s %s" : "%s %s[%zu]",
                        slm_c_type_name(p, a->type), a->name, a->count);
}

static void add_signature(const slm_program *p, const slm_routine *r, slm_text *out)
{
    slm_text_printf(out, "%s %s ",
                    r->doc     ? "SLM_LINKAGE"
                    : r->apart ? "SLM_RT_APART"
                               : "static inline",
                    r->gives                 ? slm_c_type_name(p, r->gives->type)
                    : slm_routine_returns(r) ? "int"
                                             : "void");
    add_name(r, out);
    for (size_t k = 0; k < SLM_MAX_PARAMETERS && r->parameters[k]; k++) {
        slm_text_printf(out, "%s%s", k ? ", " : "",
                        slm_routine_uses(r, r->parameters[k], true) ? "" : "const ");
        add_declaration(p, r->parameters[k], true, out);
    }
    slm_text_printf(out, r->parameters[0] ? ")" : "void)");
}

void slm_c_prototype(const slm_program *p, const slm_routine *r, slm_text *out)
{
    slm_text_printf(out, "/* ");
    for (size_t k = 0; k < SLM_MAX_PARAMETERS && r->parameters[k]; k++)
        if (r->parameters[k]->kind == SLM_PORT && r->parameters[k]->meaning)
            slm_text_printf(out, "%s\n   ", r->parameters[k]->meaning);
    slm_text_printf(out, "%s */\n", r->doc);
    add_signature(p, r, out);
    slm_text_printf(out, ";\n\n");
}

/* The one function that loops over what its caller gives, and so is no routine. */
void slm_c_push_many(const slm_program *p, bool prototype, slm_text *out)
{
    const slm_routine *push = p->stream.push;
    if (prototype)
        slm_text_printf(out,
                        "/* Pushes up to `count` samples, which lie one after another, and stops "
                        "after one that gives an answer.\n   Sets `used` to the number taken, "
                        "and returns what the last push did. */\n");
    slm_text_printf(out,
                    "SLM_LINKAGE int slm_public_push_many(slm_public_stream *stream, const %s "
                    "samples[], size_t count, size_t *used, ",
                    slm_c_type_name(p, push->parameters[1]->type));
    add_declaration(p, push->parameters[2], true, out);
    if (prototype)
        slm_text_printf(out, ");\n\n");
    else
        slm_text_printf(out,
                        ")\n{\n    int result = -1;\n    size_t taken = 0u;\n"
                        "    while ((taken < count) && (result == -1)) {\n"
                        "        result = slm_public_push(stream, &samples[taken * %zuu], %s);\n"
                        "        taken++;\n    }\n    *used = taken;\n    return result;\n}\n\n",
                        p->port_count, push->parameters[2]->name);
}

void slm_c_record(const slm_program *p, const slm_array *record, slm_text *out)
{
    slm_text_printf(out, "/* %s */\ntypedef struct {\n", record->meaning);
    for (const slm_array *a = p->arrays; a < p->arrays + p->array_count; a++)
        if (a->record == record) {
            slm_text_printf(out, "    ");
            add_declaration(p, a, false, out);
            slm_text_printf(out, ";\n");
        }
    slm_text_printf(out, "} slm_public_%s;\n\n", record->name);
}

/* A routine takes a record only as its first parameter; any other is local to it. */
static void add_argument(const slm_routine *r, slm_argument a, slm_text *out)
{
    const slm_array *array = a.array, *first = r->parameters[0];
    if (!array) {
        slm_text_printf(out, "%s",
                        a.pointer ? "NULL" : slm_c_literal(a.number, SLM_C_INT32, (char[40]){0}));
        return;
    }
    if (a.number || (array->kind == SLM_RECORD && array != first) ||
        (array->record && array->count == 1))
        slm_text_printf(out, "&");
    if (array->record)
        slm_text_printf(out, array->record == first ? "%s->" : "%s.", array->record->name);
    slm_text_printf(out, a.number ? "%s%s[%d]" : "%s%s",
                    array->kind == SLM_CONSTANT ? "slm_rt_data." : "", array->name, (int)a.number);
}

static void add_expression(const slm_routine *r, const slm_statement *call, slm_text *out)
{
    if (call->op)
        slm_text_printf(out, "slm_rt_%s(", call->op->name);
    else
        add_name(call->routine, out);
    for (size_t k = 0; k < call->argument_count; k++) {
        slm_text_printf(out, "%s", k ? ", " : "");
        add_argument(r, call->arguments[k], out);
    }
    slm_text_printf(out, ")");
}

static void add_conditional_return(const slm_routine *r, const slm_statement *call, slm_text *out)
{
    slm_statement instead = {.routine = call->instead};
    for (size_t k = 0; k < SLM_MAX_PARAMETERS && r->parameters[k]; k++)
        instead.arguments[instead.argument_count++] = SLM_ALL(r->parameters[k]);
    slm_text_printf(out, "    if (");
    add_expression(r, call, out);
    slm_text_printf(out, " == 0) {\n        return ");
    if (call->instead)
        add_expression(r, &instead, out);
    else
        slm_text_printf(out, "%d", call->otherwise);
    slm_text_printf(out, ";\n    }\n");
}

static void add_statement(const slm_routine *r, const slm_statement *call, bool result,
                          slm_text *out)
{
    if (call->times)
        slm_text_printf(out, "%s    for (int32_t turn = 0; turn < %zu; turn++) {\n    ",
                        result ? "    int result = 0;\n" : "", call->times);
    if (result)
        slm_text_printf(out, call->times ? "    result = " : "    int result = ");
    else if (call->into.array)
        slm_text_printf(out, "    %s[%d] = ", call->into.array->name, (int)call->into.number);
    else
        slm_text_printf(out, slm_call_returns(call) ? "    (void)" : "    ");
    add_expression(r, call, out);
    slm_text_printf(out, call->times ? ";\n    }\n" : ";\n");
}

/* The calls that straight code still calls. */
static slm_routine kept_calls(const slm_program *p)
{
    slm_routine kept = *p->score;
    kept.call_count = p->score->calls[0].routine == p->front && p->front;
    for (const slm_statement *call = p->hidden->calls;
         call < p->hidden->calls + p->hidden->call_count; call++)
        if (slm_straight_keeps(p, call))
            kept.calls[kept.call_count++] = *call;
    return kept;
}

void slm_c_routine(const slm_program *p, const slm_routine *r, slm_text *out)
{
    add_signature(p, r, out);
    bool straight = r == p->score && p->straight;
    slm_routine kept = straight ? kept_calls(p) : (slm_routine){0};
    r = straight ? &kept : r;
    const slm_array *locals[SLM_MAX_ARRAYS];
    const slm_statement *result = slm_routine_result(r);
    slm_text_printf(out, "\n{\n");
    for (size_t k = 0, count = slm_routine_locals(r, locals); k < count; k++) {
        slm_text_printf(out, "    ");
        add_declaration(p, locals[k], false, out);
        slm_text_printf(out, locals[k]->zeroed ? " = {0};\n" : ";\n");
    }
    for (size_t k = 0; k < SLM_MAX_PARAMETERS && r->parameters[k]; k++)
        if (!slm_routine_uses(r, r->parameters[k], false))
            slm_text_printf(out, "    (void)%s;\n", r->parameters[k]->name);
    for (const slm_statement *call = r->calls; call < r->calls + r->call_count; call++)
        if (call->required)
            add_conditional_return(r, call, out);
        else
            add_statement(r, call, call == result, out);
    if (r->gives)
        slm_text_printf(out, "    return %s->%s;\n", r->gives->record->name, r->gives->name);
    if (straight)
        slm_c_straight(p, out);
    slm_text_printf(out, "%s}\n\n",
                    result            ? "    return result;\n"
                    : r->returns_zero ? "    return 0;\n"
                                      : "");
}
