#include "compile/stream.h"

#include "compile/stages.h"

const char slm_sample_meaning[] =
    "With no floating point. A sample is (raw - OFFSET) * SCALE, rounded and held within\n"
    "   -32767 and 32767, or else SLM_PUBLIC_MISSING_SAMPLE.";

static void blank(slm_program *p, slm_routine *caller, const char *op, slm_code_table codes,
                  const slm_array *from, const slm_array *to)
{
    if (codes.count)
        slm_loops(SLM_CALL(p, caller, op, from, codes.place, codes.bounds, codes.count,
                           p->port_count, to->count, to),
                  codes.count, codes.count * to->count / p->port_count);
}

slimelm_status slm_scale_samples(slm_program *p, slm_routine *caller, const slm_array *from,
                                 const slm_array *to, slm_ctx *ctx)
{
    size_t samples = to->count / p->port_count;
    slm_code_table codes;
    SLM_TRY(slm_code_table_of(p, SLM_PORT_CODES, &codes, ctx));
    SLM_CALL(p, caller, "scale_samples", from, p->stream.scaling, p->port_count, samples, to);
    blank(p, caller, "blank_samples", codes, from, to);
    return SLIMELM_OK;
}

slimelm_status slm_blank_samples(slm_program *p, slm_routine *caller, const slm_array *from,
                                 const slm_array *to, slm_ctx *ctx)
{
    slm_code_table codes;
    SLM_TRY(slm_code_table_of(p, SLM_FIXED_CODES, &codes, ctx));
    blank(p, caller, "blank_samples_q", codes, from, to);
    return SLIMELM_OK;
}

static slimelm_status add_channels(slm_program *p, slm_ctx *ctx)
{
    slm_scale *scales;
    slm_array *scaling, *rest;
    SLM_NEW(ctx, &p->memory, scales, p->port_count);
    SLM_TRY(slm_constants(p, "scaling", "each channel's offset and scale", slm_real_type(p),
                          2 * p->port_count, &scaling, ctx));
    SLM_TRY(slm_constants(p, "rest", "its sample until a first one comes", SLM_C_INT16,
                          p->port_count, &rest, ctx));
    for (size_t c = 0; c < p->port_count; c++) {
        scales[c] = (slm_scale){p->ports[c].offset, ilogb(p->ports[c].scale)};
        scaling->values[2 * c] = p->ports[c].offset;
        scaling->values[2 * c + 1] = p->ports[c].scale;
        rest->values[c] = p->ports[c].rest;
    }
    p->port_scales = p->out_q ? scales : NULL;
    p->stream = (slm_stream){.scaling = scaling, .rest = rest};
    return SLIMELM_OK;
}

slimelm_status slm_start_stream(slm_program *p, slm_ctx *ctx)
{
    slm_stream *s = &p->stream;
    double rate = slm_model_front(p->model)->rate;
    SLM_TRY(add_channels(p, ctx));
    slm_define(
        p, (slm_macro){"CHANNELS", "The values in a sample.", SLM_C_INT32, (double)p->port_count});
    slm_define(p, (slm_macro){"WAITING", NULL, SLM_C_INT32, SLM_WAITING});
    if (p->out_q)
        slm_define(p, (slm_macro){"MISSING_SAMPLE", NULL, SLM_C_INT16, INT16_MIN});
    if (rate > 0)
        slm_define(p, (slm_macro){"RATE", "Samples a second.", SLM_C_FLOAT, rate});
    s->record = slm_record(p, "stream", "The latest samples. It holds no pointer.");
    s->raw = slm_port(p, "sample", NULL, slm_real_type(p), p->port_count);
    s->scaled = slm_buffer(p, "scaled", SLM_C_INT16, p->port_count);
    s->scale = slm_routine_add(p, (slm_routine){"scale", .parameters = {s->raw, s->scaled}});
    const slm_array *sample =
        p->out_q ? slm_port(p, "sample", slm_sample_meaning, SLM_C_INT16, p->port_count) : s->raw;
    s->reset = slm_routine_add(
        p, (slm_routine){"reset", "Call this first, and again after any gap in the samples.",
                         .parameters = {s->record}});
    s->push = slm_routine_add(
        p, (slm_routine){"push",
                         "Adds a sample; a missing value repeats the one before. When an answer is "
                         "due, it gives it as a\n   prediction does. Otherwise it returns "
                         "SLM_PUBLIC_WAITING, and leaves the output alone.",
                         .parameters = {s->record, sample, p->out_q ? p->out_q : p->out}});
    SLM_TRY(slm_scale_samples(p, s->scale, s->raw, s->scaled, ctx));
    if (p->out_q)
        SLM_TRY(slm_blank_samples(p, s->push, sample, s->scaled, ctx));
    else
        slm_call_routine(p, s->push, s->scale);
    if (s->push->call_count == 0) /* the sample needs no change */
        s->scaled = sample;
    return SLIMELM_OK;
}

void slm_set_work_apart(slm_program *p)
{
    slm_routine *push = p->stream.push;
    size_t kept = 0;
    if (!p->stream.gate || p->fault)
        return;
    while (push->calls[kept++].passes_still == 0)
        SLM_ASSERT(kept < push->call_count);
    slm_routine *work = slm_routine_add(
        p, (slm_routine){"work", .parameters = {p->stream.record, push->parameters[2]},
                         .apart = true});
    for (size_t k = kept; k < push->call_count; k++)
        work->calls[work->call_count++] = push->calls[k];
    push->call_count = kept;
    slm_call_on(p, push, work, NULL);
}
