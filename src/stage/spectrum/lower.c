/* The spectrum in a program. A device never holds a window, so what the model's own routines take
 * as `in` is a window's summary, which PREFIX_summary copies from a stream. */
#include "compile/stream.h"
#include "stage/spectrum/spectrum.h"

#include <stdio.h>

enum { FRAME_BYTES = 96 }; /* the transform's kernels are three calls deep */

typedef struct {
    slm_program *p;
    const slm_spectrum *s;
    slm_routine *frame; /* (stream, values): the levels of the latest frame, and then its patches */
    const slm_array *ring, *counters, *values, *work;
} builder;

/* Adds constants that are named for their layer, or for none if that is 0. */
static slimelm_status add_table(const builder *b, const char *name, size_t layer,
                                const char *meaning, slm_c_type type, const void *values,
                                size_t count, slm_array **out, slm_ctx *ctx)
{
    char *own;
    SLM_NEW(ctx, &b->p->memory, own, SLM_NAME_BYTES);
    snprintf(own, SLM_NAME_BYTES, layer ? "%s%zu" : "%s", name, layer);
    SLM_TRY(slm_constants(b->p, own, meaning, type, count, out, ctx));
    for (size_t k = 0; k < count; k++)
        (*out)->values[k] = type == SLM_C_INT16  ? ((const int16_t *)values)[k]
                            : type == SLM_C_INT8 ? ((const int8_t *)values)[k]
                                                 : ((const uint8_t *)values)[k];
    return SLIMELM_OK;
}

static slimelm_status add_levels(const builder *b, slm_ctx *ctx)
{
    const slm_spectrum *s = b->s;
    size_t channels = s->front.channel_count;
    slm_array *sines, *runs;
    SLM_TRY(add_table(b, "sines", 0, "a quarter of a turn", SLM_C_INT16, s->sines, s->frame / 4 + 1,
                      &sines, ctx));
    SLM_TRY(add_table(b, "runs", 0, "the bins and the floor of each band", SLM_C_UINT8, s->runs,
                      SLM_RT_RUN_BYTES * (s->bands + 1), &runs, ctx));
    SLM_CALL(b->p, b->frame, "spectrum_levels", b->ring, b->counters, channels, slm_frame_bits(s),
             sines, runs, s->bands, b->work, b->values);
    return SLIMELM_OK;
}

static slimelm_status add_layer(const builder *b, size_t k, slm_argument past, slm_ctx *ctx)
{
    const slm_patch_layer *l = &b->s->layers[k];
    slm_array *filters, *weights, *bias, *shifts;
    SLM_TRY(add_table(b, "patch_filter", k + 1, "each input's, in time", SLM_C_INT8, l->filters,
                      l->inputs * l->taps, &filters, ctx));
    SLM_TRY(add_table(b, "patch_weight", k + 1, "from those to each patch", SLM_C_INT8, l->weights,
                      l->units * l->inputs, &weights, ctx));
    SLM_TRY(add_table(b, "patch_bias", k + 1, "each patch's bias", SLM_C_INT16, l->bias, l->units,
                      &bias, ctx));
    SLM_TRY(add_table(b, "patch_shift", k + 1, "the bits that its sum drops", SLM_C_UINT8,
                      l->shifts, l->units, &shifts, ctx));
    SLM_CALL(b->p, b->frame, "patches", b->values, past, filters, weights, bias, shifts, l->taps,
             l->inputs, l->units, b->work);
    return SLIMELM_OK;
}

static slimelm_status add_patches(const builder *b, slm_ctx *ctx)
{
    const slm_spectrum *s = b->s;
    size_t bytes = 0;
    if (!s->layer_count)
        return SLIMELM_OK;
    for (size_t k = 0; k < s->layer_count; k++)
        bytes += s->layers[k].inputs * s->layers[k].taps;
    const slm_array *past = slm_state(b->p, b->p->stream.record, "past", SLM_C_UINT8, bytes);
    SLM_CALL(b->p, b->p->stream.reset, "clear_bytes", bytes, past);
    for (size_t k = 0, at = 0; k < s->layer_count;
         at += s->layers[k].inputs * s->layers[k].taps, k++)
        SLM_TRY(add_layer(b, k, SLM_AT(past, at), ctx));
    return SLIMELM_OK;
}

static void add_pools(const builder *b)
{
    slm_program *p = b->p;
    slm_stream *stream = &p->stream;
    size_t units = slm_pooled_units(b->s), places = slm_pooled_frames(b->s), period = b->s->period;
    size_t open = (places + period - 1) / period, count = p->source->count;
    const slm_array *pools = slm_state(p, stream->record, "pools", SLM_C_INT16, open * count);
    stream->source = slm_state(p, stream->record, "summary", p->source->type, count);
    const slm_array *ended = p->in_q ? stream->source : slm_buffer(p, "ended", SLM_C_INT16, count);
    SLM_CALL(p, stream->reset, "clear_shorts", pools->count, pools);
    if (p->in_q)
        SLM_CALL(p, stream->reset, "clear_shorts", count, stream->source);
    else
        SLM_CALL(p, stream->reset, "restore", SLM_ALL(NULL), count, stream->source);

    slm_statement *pool = SLM_CALL(p, stream->push, "spectrum_pool", b->values, units, b->counters,
                                   places, period, open, pools, ended);
    slm_loops(pool, units * places / period, count * open / period);
    slm_require(pool, SLM_WAITING)->passes = 1 / (double)period;
    if (!p->in_q)
        SLM_CALL(p, stream->push, "shorts_to_real", ended, count, stream->source);
}

static slimelm_status add_stream(slm_program *p, const slm_spectrum *s, slm_ctx *ctx)
{
    slm_stream *stream = &p->stream;
    size_t channels = s->front.channel_count, values = slm_level_count(s), work = s->frame;
    for (const slm_patch_layer *l = s->layers; l < s->layers + s->layer_count; l++) {
        values = slm_max(values, l->inputs + l->units);
        work = slm_max(work, l->inputs);
    }
    builder b = {p, s, .values = slm_buffer(p, "values", SLM_C_UINT8, values)};
    b.work = slm_buffer(p, "work", SLM_C_INT32, work);
    b.counters = slm_state(p, stream->record, "counters", SLM_C_INT32, SLM_RT_COUNTERS);
    b.ring = slm_state(p, stream->record, "ring", SLM_C_INT16, channels * s->frame);
    b.frame = slm_routine_add(p, (slm_routine){"frame", .parameters = {stream->record, b.values},
                                               .apart = true, .frame = FRAME_BYTES});
    SLM_CALL(p, stream->reset, "spectrum_reset", b.ring, b.counters, stream->rest, channels,
             slm_frame_bits(s), slm_frame_start(s, 0) + s->frame, s->period, s->frames);
    slm_statement *push =
        SLM_CALL(p, stream->push, "spectrum_push", b.ring, b.counters, stream->scaled, channels,
                 slm_frame_bits(s), s->step, s->period, s->front.hop - s->period * s->step);
    slm_require(push, SLM_WAITING)->passes = (double)s->period / (double)s->front.hop;
    SLM_TRY(add_levels(&b, ctx));
    SLM_TRY(add_patches(&b, ctx));
    slm_call_routine(p, stream->push, b.frame);
    add_pools(&b);
    return SLIMELM_OK;
}

/* An input node only copies, so its operation serves for that here. */
static void add_summaries(slm_program *p)
{
    static const char doc[] = "Copies the summary of the last window that the stream answered.";
    slm_stream *s = &p->stream;
    s->summary =
        slm_routine_add(p, (slm_routine){"summary", doc, .parameters = {s->record, p->in}});
    if (!p->in_q) {
        SLM_CALL(p, s->summary, "input_nodes", s->source, SLM_ALL(NULL), p->in->count, p->in);
        return;
    }
    SLM_CALL(p, s->summary, "shorts_to_real", s->source, p->in->count, p->in);
    slm_routine *whole =
        slm_routine_add(p, (slm_routine){"summary_q", doc, .parameters = {s->record, p->in_q}});
    SLM_CALL(p, whole, "input_nodes_q", s->source, SLM_ALL(NULL), p->in->count, p->in_q);
}

static slimelm_status add_ports(slm_program *p, const slm_spectrum *s, slm_ctx *ctx)
{
    size_t count = 2 * slm_pooled_units(s);
    bool integer = slm_is_integer(p->precision);
    slm_argument from[2];
    p->source = p->in = slm_port(p, "in", "`in` is a window's summary, from slm_public_summary.",
                                 slm_real_type(p), count);
    if (integer) {
        p->source = p->in_q =
            slm_port(p, "in_q", "`in_q` is a window's summary, from slm_public_summary_q.",
                     SLM_C_INT16, count);
        p->to_fixed = slm_routine_add(p, (slm_routine){"convert", .parameters = {p->in, p->in_q}});
        SLM_CALL(p, p->to_fixed, "summary_to_fixed", p->in, count, p->in_q);
    }
    p->inputs = slm_buffer(p, "features", integer ? SLM_C_INT32 : slm_real_type(p),
                           slm_max(s->feature_count, 1));
    p->front = slm_routine_add(p, (slm_routine){"front", .parameters = {p->source, p->inputs}});
    SLM_TRY(slm_positions(p, "summary_place", p->source, s->features, s->feature_count, from, ctx));
    SLM_CALL(p, p->front, integer ? "summary_features_q" : "input_nodes", from[0], from[1],
             s->feature_count, p->inputs);
    return SLIMELM_OK;
}

slimelm_status slm_lower_spectrum(slm_program *p, slm_ctx *ctx)
{
    const slm_spectrum *s = p->model->spectrum;
    char signature[64];
    SLM_TRY(add_ports(p, s, ctx));
    SLM_TRY(add_stream(p, s, ctx));
    add_summaries(p);
    slm_define(p, (slm_macro){"WINDOW", "The samples until the first answer, and between answers.",
                              SLM_C_INT32, (double)s->front.length});
    slm_define(p, (slm_macro){"HOP", NULL, SLM_C_INT32, (double)s->front.hop});
    /* Firmware asserts the hash of this text, so not a letter of it may change. */
    snprintf(signature, sizeof signature, "spectrum %zu %zu", s->front.length, s->front.hop);
    p->stream.signature = slm_strdup(&p->memory, signature);
    return p->stream.signature ? SLIMELM_OK : slm_no_memory(ctx);
}
