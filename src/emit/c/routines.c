#include "emit/c/routines.h"

#include "emit/c/straight.h"
#include "emit/c/text.h"

static void add_signature(const slm_program *p, const slm_routine *r, slm_text *out)
{
    slm_text_printf(out, r->doc ? "SLM_LINKAGE %s slm_public_%s(" : "static inline %s slm_rt_%s(",
                    slm_routine_returns(r) ? "int" : "void", r->name);
    for (size_t k = 0; k < SLM_MAX_PARAMETERS && r->parameters[k]; k++) {
        const slm_array *a = r->parameters[k];
        slm_text_printf(out, "%s%s %s[%zu]", k ? ", " : "const ", slm_c_type_name(p, a->type),
                        a->name, a->count); /* so that compilers warn of a short array */
    }
    slm_text_printf(out, ")");
}

void slm_c_prototype(const slm_program *p, const slm_routine *r, slm_text *out)
{
    slm_text_printf(out, "/* %s */\n", r->doc);
    add_signature(p, r, out);
    slm_text_printf(out, ";\n\n");
}

static void add_argument(const slm_argument *a, slm_text *out)
{
    const char *owner = a->array && a->array->values ? "slm_rt_data." : "";
    if (!a->pointer)
        slm_text_printf(out, "%d", (int)a->number);
    else if (!a->array)
        slm_text_printf(out, "NULL");
    else
        slm_text_printf(out, a->number ? "&%s%s[%d]" : "%s%s", owner, a->array->name,
                        (int)a->number);
}

static void add_call(const slm_step *step, bool result, slm_text *out)
{
    const slm_routine *r = step->routine;
    bool returns = r ? slm_routine_returns(r) : step->function->returns;
    slm_text_printf(out, "    %s%s%s(",
                    result    ? "int result = "
                    : returns ? "(void)"
                              : "",
                    r && r->doc ? "slm_public_" : "slm_rt_", r ? r->name : step->function->name);
    for (size_t k = 0; r ? step->arguments[k].array != NULL : step->function->parameters[k] != 0;
         k++) {
        slm_text_printf(out, "%s", k ? ", " : "");
        add_argument(&step->arguments[k], out);
    }
    slm_text_printf(out, ");\n");
}

static bool mentions(const slm_routine *r, const slm_array *array)
{
    for (const slm_step *step = r->steps; step < r->steps + r->step_count; step++)
        for (size_t k = 0; k < SLM_RT_MAX_ARGUMENTS; k++)
            if (step->arguments[k].array == array)
                return true;
    return false;
}

/* The steps that straight code still calls. */
static slm_routine kept_steps(const slm_program *p)
{
    slm_routine kept = *p->score;
    kept.step_count = p->score->steps[0].routine == p->front && p->front;
    for (const slm_step *step = p->hidden->steps; step < p->hidden->steps + p->hidden->step_count;
         step++)
        if (slm_straight_keeps(p, step))
            kept.steps[kept.step_count++] = *step;
    return kept;
}

void slm_c_routine(const slm_program *p, const slm_routine *r, slm_text *out)
{
    bool straight = r == p->score && p->straight;
    slm_routine kept = straight ? kept_steps(p) : (slm_routine){0};
    r = straight ? &kept : r;
    const slm_array *locals[SLM_MAX_ARRAYS];
    const slm_step *result = slm_routine_result(r);
    add_signature(p, r, out);
    slm_text_printf(out, "\n{\n");
    for (size_t k = 0, count = slm_routine_locals(r, locals); k < count; k++)
        slm_text_printf(out, "    %s %s[%zu]%s;\n", slm_c_type_name(p, locals[k]->type),
                        locals[k]->name, locals[k]->count,
                        locals[k] == p->in_q && !p->to_fixed ? " = {0}" : "");
    if (!mentions(r, r->parameters[0]))
        slm_text_printf(out, "    (void)%s;\n", r->parameters[0]->name);
    for (const slm_step *step = r->steps; step < r->steps + r->step_count; step++)
        add_call(step, step == result, out);
    if (straight)
        slm_c_straight(p, out);
    slm_text_printf(out, "%s}\n\n",
                    result            ? "    return result;\n"
                    : r->returns_zero ? "    return 0;\n"
                                      : "");
}
