#include "stage/window/paced.h"

#include "compile/stream.h"
#include "device/window_paced.h"
#include "stage/events/events.h"
#include "stage/events/lower.h"
#include "stage/window/window.h"

/* The operands of "window_features". */
enum { READ, CHANNELS, BANDS, PLAN };

static double instructions(const slm_feature *feature)
{
    return slm_feature_cost(feature, SLM_CORTEX_M0).instructions;
}

/* Fills each turn from `first` to `last` up to `room`, and says whether all the features fit. */
static bool deal(const slm_window *w, size_t first, size_t last, double room, slm_array *shares)
{
    size_t f = 0;
    for (size_t turn = 0; turn + 1 < shares->count; turn++) {
        for (double taken = 0; turn >= first && turn <= last && f < w->feature_count; f++)
            if ((taken += instructions(&w->features[f])) > room)
                break;
        shares->values[turn + 1] = (double)f;
    }
    return f == w->feature_count;
}

/* Makes the dearest turn as cheap as can be, by bisection, and gives its share of all the work.
 * With turns to spare, the first only turns the ring, and the last only answers. */
static double share_out(const slm_window *w, size_t delay, slm_array *shares)
{
    size_t spare = delay >= 2;
    double total = 1, low = 0;
    for (size_t f = 0; f < w->feature_count; f++)
        total += instructions(&w->features[f]);
    double high = total;
    while (high - low > 1) {
        double room = (low + high) / 2;
        *(deal(w, spare, delay - spare, room, shares) ? &high : &low) = room;
    }
    deal(w, spare, delay - spare, high, shares);
    return high / total;
}

static slimelm_status add_turns(slm_program *p, const slm_routine *features, const slm_array *ring,
                                const slm_array *pace, slm_ctx *ctx)
{
    const slm_window *w = p->model->window;
    const slm_statement *whole = &features->calls[features->call_count - 1];
    size_t delay = p->model->events->delay;
    double turns = (double)delay + 1;
    slm_array *shares;
    SLM_TRY(slm_constants(p, "shares", "the features that each push finds", SLM_C_UINT16, delay + 2,
                          &shares, ctx));
    double dearest = share_out(w, delay, shares);
    slm_routine *push = p->stream.push;
    slm_argument read = SLM_ALL(ring);
    for (const slm_statement *call = features->calls; call < whole; call++) {
        SLM_ASSERT(delay == 0 && push->call_count + 1 < SLM_MAX_CALLS);
        slm_statement *own = &push->calls[push->call_count++];
        *own = *call;
        for (slm_argument *a = own->arguments; a < own->arguments + own->argument_count; a++)
            a->array = a->array == features->parameters[0] ? ring : a->array;
        read = whole->arguments[READ];
    }
    slm_statement *call =
        SLM_CALL(p, push, slm_twin(p, "paced_features"), read, whole->arguments[CHANNELS],
                 whole->arguments[BANDS], whole->arguments[PLAN], w->feature_count,
                 p->stream.source, pace, shares, w->front.hop, delay);
    size_t passed = 0;
    for (size_t turn = 0; turn <= delay; turn++)
        passed +=
            shares->values[turn] < shares->values[turn + 1] ? (size_t)shares->values[turn] : 0;
    slm_loops(call, (w->feature_count + delay) / (delay + 1), passed / (delay + 1));
    for (const slm_work *e = whole->extra; e < whole->extra + SLM_MAX_EXTRAS && *e->name; e++) {
        slm_work each = *e;
        each.calls /= turns;
        each.items /= turns;
        each.terms /= turns;
        slm_add_extra(call, each);
    }
    slm_require(call, SLM_WAITING)->passes = 1 / turns;
    call->peak = dearest * turns;
    call->alone = delay >= 2;
    return SLIMELM_OK;
}

slimelm_status slm_add_paced_stream(slm_program *p, const slm_routine *features, slm_ctx *ctx)
{
    const slm_front *w = &p->model->window->front;
    const struct slm_events *e = p->model->events;
    slm_stream *s = &p->stream;
    size_t channels = w->channel_count, places = w->length + e->delay;
    double turns = (double)e->delay + 1;
    slm_array *gate;
    SLM_TRY(slm_constants(p, "gate", "the step of each channel that wakes the model", SLM_C_UINT16,
                          channels, &gate, ctx));
    for (size_t c = 0; c < channels; c++)
        gate->values[c] = e->gate[c];
    s->gate = gate;
    s->awake = e->awake;
    s->delay = e->delay;
    const slm_array *pace = slm_state(p, s->record, "pace", SLM_C_UINT16, SLM_RT_PACE_PLACES);
    const slm_array *detector = slm_detector_state(p);
    const slm_array *ring = slm_state(p, s->record, "ring", SLM_C_INT16, places * channels);
    s->source = slm_state(p, s->record, "features", p->inputs->type, p->inputs->count);
    SLM_CALL(p, s->reset, "paced_reset", ring, pace, s->rest, channels, w->length);
    if (p->out_q) /* the self-test reads them, even if the gate has stayed shut */
        SLM_CALL(p, s->reset, "clear_q", s->source->count, s->source);
    else
        SLM_CALL(p, s->reset, "restore", SLM_ALL(NULL), s->source->count, s->source);

    slm_statement *call =
        SLM_CALL(p, s->push, "paced_push", ring, pace, s->scaled, gate, channels, places);
    slm_require(call, SLM_WAITING)->passes = turns / (double)w->hop;
    call->passes_still = 1 / (double)w->hop;
    call = SLM_CALL(p, s->push, "paced_window", ring, pace, detector, p->outputs, channels,
                    w->length, w->hop, e->delay);
    slm_require(call, SLM_WAITING)->peak = turns;
    call->alone = e->delay >= 2;
    slm_add_extra(call, (slm_work){"ring turn", .terms = (double)ring->count / turns});
    return add_turns(p, features, ring, pace, ctx);
}
