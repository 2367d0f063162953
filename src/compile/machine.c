#include "compile/machine.h"

/* The host's slm_rt_index is as wide as any device's. */
#define EACH_TYPE(DO)                                                                              \
    DO(SLM_C_DOUBLE, double)                                                                       \
    DO(SLM_C_FLOAT, float)                                                                         \
    DO(SLM_C_INT32, int32_t)                                                                       \
    DO(SLM_C_UINT32, uint32_t)                                                                     \
    DO(SLM_C_INT16, int16_t)                                                                       \
    DO(SLM_C_UINT16, uint16_t)                                                                     \
    DO(SLM_C_INT8, int8_t)                                                                         \
    DO(SLM_C_UINT8, uint8_t)                                                                       \
    DO(SLM_C_INDEX, uint32_t)

#define SIZE(id, type) [id] = sizeof(type),
static const size_t sizes[SLM_C_TYPES] = {EACH_TYPE(SIZE)};

void slm_machine_put(slm_machine *m, const slm_array *array, const double *values)
{
#define PUT(id, own)                                                                               \
    for (size_t k = 0; array->type == (id) && k < array->count; k++)                               \
        ((own *)slm_machine_data(m, array))[k] = (own)values[k];
    EACH_TYPE(PUT)
}

void slm_machine_get(const slm_machine *m, const slm_array *array, double *values)
{
#define GET(id, own)                                                                               \
    for (size_t k = 0; array->type == (id) && k < array->count; k++)                               \
        values[k] = ((const own *)slm_machine_data(m, array))[k];
    EACH_TYPE(GET)
}

slimelm_status slm_machine_create(const slm_program *p, slm_machine *m, slm_ctx *ctx)
{
    *m = (slm_machine){.program = p};
    if (p->fault)
        return slm_fail(ctx, SLIMELM_ELIMIT, "the exporter has no place for %s", p->fault);
    for (size_t k = 0; k < p->array_count; k++) {
        const slm_array *array = &p->arrays[k];
        m->data[k] = slm_alloc(&m->memory, array->count, sizes[array->type]);
        if (!m->data[k])
            return slm_no_memory(ctx);
        if (array->values)
            slm_machine_put(m, array, array->values);
    }
    return SLIMELM_OK;
}

void slm_machine_free(slm_machine *m)
{
    slm_arena_free(&m->memory);
}

static int run_function(slm_machine *m, const slm_step *step)
{
    slm_rt_argument arguments[SLM_RT_MAX_ARGUMENTS];
    for (size_t k = 0; step->function->parameters[k]; k++) {
        const slm_argument *a = &step->arguments[k];
        arguments[k] = (slm_rt_argument){NULL, a->number};
        if (a->array)
            arguments[k].pointer =
                (char *)slm_machine_data(m, a->array) + (size_t)a->number * sizes[a->array->type];
    }
    return step->function->call(arguments);
}

int slm_machine_run(slm_machine *m, const slm_routine *r)
{
    const slm_step *last = slm_routine_result(r);
    int result = 0;
    for (const slm_step *step = r->steps; step < r->steps + r->step_count; step++) {
        if (m->skipped && step->routine == m->skipped)
            continue;
        int value = step->routine ? slm_machine_run(m, step->routine) : run_function(m, step);
        result = step == last ? value : result;
    }
    return result;
}

slimelm_status slm_program_run(const slm_program *p, const double *raw, size_t rows, double *out,
                               size_t *labels, slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, m, slm_machine_free);
    SLM_TRY(slm_machine_create(p, &m, ctx));
    m.skipped = p->front;
    const slm_array *in = p->front ? p->inputs : p->in;
    for (size_t r = 0; r < rows; r++) {
        if (r % 256 == 0)
            SLM_TRY(slm_poll(ctx));
        if (p->model->encoder.input_count > 0)
            slm_machine_put(&m, in, raw + r * in->count);
        int label = slm_machine_run(&m, p->predict);
        slm_machine_get(&m, p->out, out + r * p->outputs);
        if (labels)
            labels[r] = (size_t)label;
    }
    return SLIMELM_OK;
}
