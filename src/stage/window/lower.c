#include "stage/window/lower.h"

#include "compile/stream.h"
#include "data/recordings/events.h"
#include "stage/window/paced.h"
#include "stage/window/window.h"

static slimelm_status add_plan(slm_program *p, slm_array **plan, bool *bands, slm_ctx *ctx)
{
    const slm_window *w = p->model->window;
    size_t count = 0;
    for (size_t f = 0; f < w->feature_count; f++)
        count += SLM_RT_HEADING + (size_t)slm_feature_taps(&w->features[f]);
    SLM_TRY(slm_constants(p, "plan", "the window's features", SLM_C_INT16, count, plan, ctx));
    double *next = count ? (*plan)->values : NULL;
    for (const slm_feature *f = w->features; next && f < w->features + w->feature_count; f++) {
        *bands |= f->statistic == SLM_RT_BAND;
        *next++ = f->statistic + 8 * f->size + 128 * f->stride;
        *next++ = f->count;
        *next++ = f->threshold;
        *next++ = f->low;
        *next++ = f->high;
        for (int k = 0; k < slm_feature_taps(f); k++)
            *next++ = f->taps[k].sample * (int)w->front.channel_count + f->taps[k].channel;
    }
    return SLIMELM_OK;
}

static void add_fill(slm_program *p, slm_routine *caller, const slm_array *from)
{
    SLM_CALL(p, caller, "window_fill", from, p->stream.rest, p->port_count, from->count,
             p->stream.whole);
}

/* What the features read. Lengths take a copy, since the stream's samples serve again. */
static const slm_array *add_lengths(slm_program *p, const slm_window *w)
{
    if (!w->sensor_count)
        return p->source;
    const slm_array *copy = slm_buffer(p, "lengths", SLM_C_INT16, p->source->count);
    SLM_CALL(p, p->front, "window_fill", p->source, p->stream.rest, p->port_count, p->source->count,
             copy);
    for (const slm_axes *s = w->sensors; s < w->sensors + w->sensor_count; s++)
        SLM_CALL(p, p->front, "window_lengths", copy, p->port_count, w->front.length, s->channel[0],
                 s->channel[1], s->channel[2]);
    return copy;
}

static void add_stream(slm_program *p, const slm_front *w)
{
    slm_stream *s = &p->stream;
    const slm_array *filled = slm_state(p, s->record, "filled", SLM_C_INT32, 1);
    s->source = slm_state(p, s->record, "window", SLM_C_INT16, p->source->count);
    SLM_CALL(p, s->reset, "window_reset", s->source, filled, s->rest, w->channel_count, w->length);
    slm_statement *push = SLM_CALL(p, s->push, "window_push", s->source, filled, s->scaled,
                                   w->channel_count, w->length, w->hop);
    double kept = (double)((w->length - slm_min(w->hop, w->length)) * w->channel_count);
    slm_require(push, SLM_WAITING)->passes = 1 / (double)w->hop;
    slm_add_extra(push, (slm_work){"window move", .terms = kept * push->passes});
    push->peak = (double)w->hop;
}

static slimelm_status add_macros(slm_program *p, const slm_front *w, slm_ctx *ctx)
{
    slm_stream *s = &p->stream;
    slm_define(p, (slm_macro){"WINDOW",
                              "`in` holds a window: sample after sample, with a value for each "
                              "channel.",
                              SLM_C_INT32, (double)w->length});
    slm_define(p, (slm_macro){"HOP", NULL, SLM_C_INT32, (double)w->hop});

    /* This text is only hashed. Firmware asserts the hash, so not a letter of it may change. */
    SLM_TEXT(text);
    slm_text_printf(&text,
                    "\n/* `in` holds a window: sample after sample, with a value for each channel. "
                    "*/\n#define SLM_PUBLIC_WINDOW %zu\n#define SLM_PUBLIC_HOP %zu%s\n"
                    "#define SLM_PUBLIC_CHANNELS %zu\n",
                    w->length, w->hop, w->hop > INT16_MAX ? "L" : "", w->channel_count);
    s->signature = text.failed ? NULL : slm_strdup(&p->memory, text.data);
    return s->signature ? SLIMELM_OK : slm_no_memory(ctx);
}

/* A paced stream finds its features over several pushes, so they are the model's source. Whatever
 * takes a whole window then finds them first, by the routine that was the front. */
static slimelm_status read_features(slm_program *p, slm_ctx *ctx)
{
    slm_routine *features = p->front;
    features->name = "find_features";
    p->source = p->inputs;
    p->in_q = p->in_q ? p->source : NULL;
    p->front = slm_routine_add(p, (slm_routine){"front", .parameters = {p->source}});
    p->to_fixed->parameters[1] = p->source;
    slm_call_routine(p, p->to_fixed, features);
    return slm_add_paced_stream(p, features, ctx);
}

slimelm_status slm_lower_window(slm_program *p, slm_ctx *ctx)
{
    const slm_window *w = p->model->window;
    size_t values = w->front.length * p->port_count;
    bool integer = slm_is_integer(p->precision), bands = false;
    if (values + (p->model->events ? SLM_MOST_DELAY * p->port_count : 0) > INT16_MAX)
        return slm_fail(ctx, SLIMELM_ELIMIT,
                        "the window has %zu values, and an export's limit is %d; train with a "
                        "shorter --window, or fewer channels",
                        values, INT16_MAX);
    slm_array *plan;
    SLM_TRY(add_plan(p, &plan, &bands, ctx));
    p->in = slm_port(p, "in", "Takes raw units, and NAN is missing.", slm_real_type(p), values);
    p->stream.whole = p->source = slm_buffer(p, "window", SLM_C_INT16, values);
    p->in_q = integer ? p->source : NULL;
    p->inputs = slm_buffer(p, "features", integer ? SLM_C_INT32 : slm_real_type(p),
                           slm_max(w->feature_count, 1));
    p->short_inputs = true;
    p->to_fixed = slm_routine_add(p, (slm_routine){"convert", .parameters = {p->in, p->source}});
    SLM_TRY(slm_scale_samples(p, p->to_fixed, p->in, p->source, ctx));
    add_fill(p, p->to_fixed, p->source);
    p->front = slm_routine_add(p, (slm_routine){"front", .parameters = {p->source, p->inputs}});
    const slm_array *read = add_lengths(p, w);
    slm_statement *call = SLM_CALL(p, p->front, slm_twin(p, "window_features"), read, p->port_count,
                                   bands, plan, w->feature_count, p->inputs);
    for (const slm_feature *f = w->features; f < w->features + w->feature_count; f++)
        slm_add_extra(call, slm_feature_work(f));
    if (p->model->events)
        SLM_TRY(read_features(p, ctx));
    else
        add_stream(p, &w->front);
    return add_macros(p, &w->front, ctx);
}

/* A routine with no calls, which is like `r` but for its first parameter. */
static slm_routine *add_like(slm_program *p, const slm_routine *r, const slm_array *in)
{
    slm_routine *like = slm_routine_add(p, *r);
    like->parameters[0] = in;
    like->call_count = 0;
    return like;
}

static void call_on_window(slm_program *p, slm_routine *caller, const slm_routine *inner,
                           const slm_array *window)
{
    const slm_routine *features = slm_routine_named(p, "find_features");
    if (features)
        slm_call_on(p, caller, features, window);
    slm_call_on(p, caller, inner, features ? NULL : window);
}

/* Only a window with a missing sample, or with error codes to look for, pays for a copy. */
static slimelm_status wrap_integers(slm_program *p, slm_routine *outer, const slm_routine *inner,
                                    slm_ctx *ctx)
{
    const slm_array *in = outer->parameters[0];
    SLM_TRY(slm_blank_samples(p, outer, in, p->stream.whole, ctx));
    bool has_codes = outer->call_count > 0;
    slm_routine *copying = has_codes ? outer : add_like(p, inner, in);
    add_fill(p, copying, has_codes ? p->stream.whole : in);
    call_on_window(p, copying, inner, p->stream.whole);
    if (has_codes)
        return SLIMELM_OK;
    copying->apart = true;
    slm_require(SLM_CALL(p, outer, "window_is_whole", in, in->count), 0)->instead = copying;
    call_on_window(p, outer, inner, in);
    return SLIMELM_OK;
}

slimelm_status slm_lower_whole_windows(slm_program *p, slm_ctx *ctx)
{
    const slm_array *in =
        p->in_q ? slm_port(p, "in", slm_sample_meaning, SLM_C_INT16, p->in->count) : p->in;
    for (slm_routine *r = p->routines, *end = r + p->routine_count; r < end; r++) {
        if (!r->doc || r->parameters[0] != p->source)
            continue;
        slm_routine *outer = add_like(p, r, in);
        r->doc = NULL;
        if (p->in_q) {
            SLM_TRY(wrap_integers(p, outer, r, ctx));
        } else {
            slm_call_routine(p, outer, p->to_fixed);
            slm_call_routine(p, outer, r);
            p->predict = p->predict == r ? outer : p->predict;
        }
    }
    return SLIMELM_OK;
}
