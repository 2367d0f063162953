#include "compile/machine.h"

#include <string.h>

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
    DO(SLM_C_SCALE, uint8_t)                                                                       \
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

void slm_machine_put_inputs(slm_machine *m, const double *raw)
{
    const slm_program *p = m->program;
    m->skipped = p->front;
    if (p->model->encoder.input_count > 0)
        slm_machine_put(m, p->front ? p->inputs : p->in, raw);
}

static void *address(const slm_machine *m, slm_argument a)
{
    return a.array ? (char *)slm_machine_data(m, a.array) + (size_t)a.number * sizes[a.array->type]
                   : NULL;
}

/* While a routine runs, its parameters stand for the arguments of the call. */
static int run_call(slm_machine *m, const slm_statement *call)
{
    slm_rt_argument arguments[SLM_MAX_OPERANDS];
    for (size_t k = 0; k < call->argument_count; k++)
        arguments[k] = (slm_rt_argument){address(m, call->arguments[k]), call->arguments[k].number};
    if (call->op)
        return call->op->run(arguments);
    /* With the front go the samples, which would otherwise all be stuck at 0. */
    if (m->skipped && (call->routine == m->skipped || call->routine == m->program->to_fixed))
        return 0;
    void *own[SLM_MAX_PARAMETERS];
    for (size_t k = 0; k < call->argument_count; k++) {
        own[k] = slm_machine_data(m, call->routine->parameters[k]);
        m->data[call->routine->parameters[k] - m->program->arrays] = arguments[k].pointer;
    }
    int result = slm_machine_run(m, call->routine);
    for (size_t k = 0; k < call->argument_count; k++)
        m->data[call->routine->parameters[k] - m->program->arrays] = own[k];
    return result;
}

int slm_machine_run(slm_machine *m, const slm_routine *r)
{
    const slm_statement *last = slm_routine_result(r);
    int result = 0;
    for (const slm_statement *call = r->calls; call < r->calls + r->call_count; call++) {
        int value = run_call(m, call);
        for (size_t turn = 1; turn < call->times; turn++)
            value = run_call(m, call);
        if (call->required && value == 0)
            return call->instead ? slm_machine_run(m, call->instead) : call->otherwise;
        if (call->into.array)
            *(int32_t *)address(m, call->into) = value;
        result = call == last ? value : result;
    }
    return result;
}

int slm_machine_push(slm_machine *m, const double *sample)
{
    const slm_stream *s = &m->program->stream;
    slm_machine_put(m, s->raw, sample);
    if (m->program->out_q) { /* firmware does the scaling */
        slm_machine_run(m, s->scale);
        memcpy(slm_machine_data(m, s->push->parameters[1]),
               slm_machine_data(m, s->scale->parameters[1]),
               m->program->port_count * sizeof(int16_t));
    }
    return slm_machine_run(m, s->push);
}

slimelm_status slm_program_run(const slm_program *p, const double *raw, size_t rows, double *out,
                               slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, m, slm_machine_free);
    SLM_TRY(slm_machine_create(p, &m, ctx));
    for (size_t r = 0; r < rows; r++) {
        if (r % 256 == 0)
            SLM_TRY(slm_poll(ctx));
        slm_machine_put_inputs(&m, raw + r * p->model->encoder.input_count);
        slm_machine_run(&m, p->predict);
        slm_machine_get(&m, p->out, out + r * p->outputs);
    }
    return SLIMELM_OK;
}
