#include "compile/program.h"

#include <string.h>

slimelm_status slm_program_start(slm_program *p, slm_ctx *ctx)
{
    /* The last place of each table takes what does not fit. */
    SLM_NEW(ctx, &p->memory, p->arrays, SLM_MAX_ARRAYS);
    SLM_NEW(ctx, &p->memory, p->routines, SLM_MAX_ROUTINES);
    return SLIMELM_OK;
}

void slm_program_free(slm_program *p)
{
    slm_layer_free(&p->layer);
    slm_text_free(&p->own.macros);
    slm_text_free(&p->own.declarations);
    slm_text_free(&p->own.definitions);
    slm_arena_free(&p->memory);
    *p = (slm_program){0};
}

static size_t next_place(slm_program *p, size_t *count, size_t room, const char *name)
{
    if (*count + 1 < room)
        return (*count)++;
    p->fault = name;
    return *count;
}

const slm_array *slm_array_named(const slm_program *p, const char *name)
{
    for (const slm_array *a = p->arrays; a < p->arrays + p->array_count; a++)
        if (strcmp(a->name, name) == 0)
            return a;
    return NULL;
}

slm_array *slm_buffer(slm_program *p, const char *name, slm_c_type type, size_t count)
{
    if (slm_array_named(p, name))
        p->fault = name;
    slm_array *array = &p->arrays[next_place(p, &p->array_count, SLM_MAX_ARRAYS, name)];
    *array = (slm_array){.name = name, .type = type, .count = count};
    return array;
}

slimelm_status slm_constants(slm_program *p, const char *name, const char *meaning, slm_c_type type,
                             size_t count, slm_array **out, slm_ctx *ctx)
{
    *out = NULL;
    if (count == 0)
        return SLIMELM_OK;
    *out = slm_buffer(p, name, type, count);
    (*out)->meaning = meaning;
    SLM_NEW(ctx, &p->memory, (*out)->values, count);
    return SLIMELM_OK;
}

slimelm_status slm_constants_from(slm_program *p, const char *name, const char *meaning,
                                  slm_c_type type, const double *values, size_t count,
                                  slm_array **out, slm_ctx *ctx)
{
    SLM_TRY(slm_constants(p, name, meaning, type, count, out, ctx));
    if (*out)
        memcpy((*out)->values, values, count * sizeof *values);
    return SLIMELM_OK;
}

slimelm_status slm_positions(slm_program *p, const char *name, const slm_array *from,
                             const size_t *positions, size_t count, slm_argument out[2],
                             slm_ctx *ctx)
{
    size_t neighbours = 0;
    while (neighbours < count && positions[neighbours] == positions[0] + neighbours)
        neighbours++;
    slm_array *list;
    SLM_TRY(slm_constants(p, name, "the positions that are read", SLM_C_INDEX,
                          neighbours < count ? count : 0, &list, ctx));
    for (size_t k = 0; list && k < count; k++)
        list->values[k] = (double)positions[k];
    out[0] = SLM_AT(from, list || count == 0 ? 0 : positions[0]);
    out[1] = SLM_ALL(list);
    return SLIMELM_OK;
}

slm_routine *slm_routine_add(slm_program *p, slm_routine routine)
{
    slm_routine *r = &p->routines[next_place(p, &p->routine_count, SLM_MAX_ROUTINES, routine.name)];
    *r = routine;
    return r;
}

static const slm_rt_function *find_function(const slm_program *p, const char *name,
                                            const char *ending)
{
    static const slm_rt_function *const tables[SLM_PRECISIONS] = {
        slm_rt_functions_64, slm_rt_functions_32, slm_rt_functions_16, slm_rt_functions_8};
    size_t length = strlen(name);
    for (const slm_rt_function *f = tables[p->precision]; f->name; f++)
        if (strncmp(f->name, name, length) == 0 && strcmp(f->name + length, ending) == 0)
            return f;
    return NULL;
}

const char *slm_twin(const slm_program *p, const char *function)
{
    const slm_rt_function *f = find_function(p, function, slm_is_integer(p->precision) ? "_q" : "");
    return f ? f->name : "an integer twin";
}

static slm_step *add_step(slm_program *p, slm_routine *caller)
{
    slm_step *step = &caller->steps[next_place(p, &caller->step_count, SLM_MAX_STEPS, "a step")];
    *step = (slm_step){0};
    return step;
}

slm_step *slm_call_function(slm_program *p, slm_routine *caller, const char *function,
                            const slm_argument *arguments, size_t count)
{
    slm_step *step = add_step(p, caller);
    const slm_rt_function *f = step->function = find_function(p, function, "");
    bool fits = f && count == strlen(f->parameters) && count <= SLM_RT_MAX_ARGUMENTS;
    for (size_t k = 0; fits && k < count; k++) {
        step->arguments[k] = arguments[k];
        fits = arguments[k].pointer == (f->parameters[k] == 'p');
    }
    if (!fits)
        p->fault = function;
    return step;
}

void slm_call_routine(slm_program *p, slm_routine *caller, const slm_routine *called)
{
    if (!called || called->step_count == 0)
        return;
    slm_step *step = add_step(p, caller);
    step->routine = called;
    for (size_t k = 0; k < SLM_MAX_PARAMETERS && called->parameters[k]; k++)
        step->arguments[k] = SLM_ALL(called->parameters[k]);
}

slm_c_type slm_device_type(const slm_program *p, slm_c_type type)
{
    if (type != SLM_C_INDEX)
        return type;
    double largest = 0;
    for (const slm_array *a = p->arrays; a < p->arrays + p->array_count; a++)
        for (size_t k = 0; a->type == SLM_C_INDEX && a->values && k < a->count; k++)
            largest = fmax(largest, a->values[k]);
    return largest <= UINT8_MAX ? SLM_C_UINT8 : largest <= UINT16_MAX ? SLM_C_UINT16 : SLM_C_UINT32;
}

size_t slm_type_bytes(const slm_program *p, slm_c_type type)
{
    static const size_t sizes[SLM_C_TYPES] = {8, 4, 4, 4, 2, 2, 1, 1};
    return sizes[slm_device_type(p, type)];
}

size_t slm_array_bytes(const slm_program *p, const slm_array *array)
{
    return array ? array->count * slm_type_bytes(p, array->type) : 0;
}

static bool among(const slm_array *array, const slm_array *const *list, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (list[k] == array)
            return true;
    return false;
}

size_t slm_routine_locals(const slm_routine *r, const slm_array *locals[SLM_MAX_ARRAYS])
{
    size_t count = 0;
    for (const slm_step *step = r->steps; step < r->steps + r->step_count; step++)
        for (size_t k = 0; k < SLM_RT_MAX_ARGUMENTS; k++) {
            const slm_array *a = step->arguments[k].array;
            if (a && !a->values && !among(a, r->parameters, SLM_MAX_PARAMETERS) &&
                !among(a, locals, count))
                locals[count++] = a;
        }
    return count;
}

const slm_step *slm_routine_result(const slm_routine *r)
{
    for (size_t k = r->step_count; k-- > 0 && !r->returns_nothing;)
        if (r->steps[k].routine ? slm_routine_returns(r->steps[k].routine)
                                : r->steps[k].function->returns)
            return &r->steps[k];
    return NULL;
}

bool slm_routine_returns(const slm_routine *r)
{
    return r->returns_zero || slm_routine_result(r);
}

size_t slm_program_bytes(const slm_program *p)
{
    size_t bytes = 0, alignment = 1;
    for (const slm_array *a = p->arrays; a < p->arrays + p->array_count; a++)
        if (a->values) {
            bytes += slm_array_bytes(p, a);
            alignment = slm_max(alignment, slm_type_bytes(p, a->type));
        }
    return (bytes + alignment - 1) / alignment * alignment;
}

size_t slm_node_bytes(const slm_program *p)
{
    static const char *const names[] = {
        "weight",    "mask",     "terms",          "column",        "bias",       "step",
        "pick",      "gaussian", "gaussian_width", "gaussian_step", "region",     "tested",
        "threshold", "damp",     "head",           "head_mask",     "head_column"};
    size_t bytes = 0;
    for (size_t k = 0; k < SLM_LENGTH(names); k++)
        bytes += slm_array_bytes(p, slm_array_named(p, names[k]));
    return bytes;
}

size_t slm_routine_buffer_bytes(const slm_program *p, const slm_routine *r)
{
    const slm_array *locals[SLM_MAX_ARRAYS];
    size_t bytes = 0, deepest = 0;
    for (size_t k = slm_routine_locals(r, locals); k-- > 0;)
        bytes += (slm_array_bytes(p, locals[k]) + 7) / 8 * 8;
    for (const slm_step *step = r->steps; step < r->steps + r->step_count; step++)
        if (step->routine) /* a compiler that inlines them need not let them share a place */
            deepest += slm_routine_buffer_bytes(p, step->routine);
    return bytes + deepest;
}

size_t slm_program_stack(const slm_program *p)
{
    /* Frames, saved registers and the C library's calls, for each precision. The deepest seen are
     * unoptimised builds: tests/export/test_devices.py measures them. */
    static const size_t frames[SLM_PRECISIONS] = {576, 448, 448, 448};
    size_t buffers = 0, each = p->precision == SLM_DOUBLE ? 8 : 4;
    /* Straight code has a variable for each value, which a compiler may copy once. */
    size_t variables = p->straight ? 2 * each *
                                         (p->layer.features + p->layer.nodes -
                                          p->nodes_of[SLM_NODE_RULE].count + p->head.scores)
                                   : 0;
    for (const slm_routine *r = p->routines; r < p->routines + p->routine_count; r++)
        buffers = slm_max(buffers, slm_routine_buffer_bytes(p, r));
    return (buffers + variables + p->own.stack + frames[p->precision] + 7) / 8 * 8;
}
