/* Makes every routine that answers look for failed inputs first (see model/faults.h), and adds
 * PREFIX_faults. It works on the finished routines, so that no front or stage need know of it. */
#include "device/faults.h"
#include "compile/stages.h"
#include "device/learn.h"
#include "model/faults.h"

#include <string.h>

/* Moves a routine's last call to `place`. */
static void move_last_call(slm_routine *r, size_t place)
{
    slm_statement last = r->calls[r->call_count - 1];
    memmove(r->calls + place + 1, r->calls + place, (r->call_count - 1 - place) * sizeof last);
    r->calls[place] = last;
}

static bool starts_with(const char *name, const char *start)
{
    return strncmp(name, start, strlen(start)) == 0;
}

static bool takes(const slm_routine *r, const slm_array *array)
{
    for (size_t k = 0; array && k < SLM_MAX_PARAMETERS; k++)
        if (r->parameters[k] == array)
            return true;
    return false;
}

static bool learns(const slm_routine *r)
{
    return strcmp(r->name, "learn") == 0;
}

static bool guards(const slm_routine *r)
{
    return starts_with(r->name, "unfamiliar");
}

static bool gives_interval(const slm_routine *r)
{
    return r->doc && strcmp(r->name, "interval") == 0;
}

/* Whether a fault takes the place of the routine's answer. */
static bool heeds_faults(const slm_program *p, const slm_routine *r)
{
    return learns(r) || guards(r) || p->head.kind != SLM_HEAD_LINEAR;
}

/* What a prediction returns for a fault. */
static slimelm_status fault_label(slm_program *p, int *label, slm_ctx *ctx)
{
    double *flat;
    SLM_NEW(ctx, &p->memory, flat, p->outputs);
    for (size_t k = 0; k < p->outputs; k++)
        flat[k] = 1 / (double)p->outputs;
    *label = p->model->encoder.task == SLM_TASK_CLASSIFICATION ? (int)slimelm_decide(p->model, flat)
                                                               : p->head.kind == SLM_HEAD_SCORE;
    return SLIMELM_OK;
}

/* Adds the call at which a routine gives its answer to a fault, and returns. */
static void return_on_fault(slm_program *p, slm_routine *r, const slm_array *faults, int label)
{
    slm_fault_answer answer = slm_fault_answer_of(p->model);
    int32_t each = answer.parts ? SLM_RT_ONE * answer.total / answer.parts : 0;
    int32_t spare = p->model->encoder.class_count ? SLM_RT_ONE - each * answer.parts : 0;
    const slm_array *out = takes(r, p->out_q) ? p->out_q : takes(r, p->out) ? p->out : NULL;
    slm_require(out && out == p->out ? SLM_CALL(p, r, "is_faultless", faults, answer.total,
                                                answer.parts, out->count, out)
                                     : SLM_CALL(p, r, "is_faultless_q", SLM_AT(faults, learns(r)),
                                                each + spare, each, out ? out->count : 0, out),
                learns(r)   ? SLM_RT_BAD_INPUT
                : guards(r) ? 1
                            : label);
}

/* `push` may go on after the model's answer, so that gets a routine of its own to return from. */
static void guard_answer(slm_program *p, slm_statement *call, const slm_array *faults, int label)
{
    slm_routine *answer =
        slm_routine_add(p, (slm_routine){"sound_answer", .parameters = {p->stream.record}});
    for (size_t k = 0, count = 1; k < call->argument_count; k++)
        if (!call->arguments[k].array->record)
            answer->parameters[count++] = call->arguments[k].array;
    return_on_fault(p, answer, faults, label);
    slm_statement *inner = slm_call_on(p, answer, call->routine, NULL);
    memcpy(inner->arguments, call->arguments, sizeof call->arguments);
    call->routine = answer;
    for (call->argument_count = 0; answer->parameters[call->argument_count]; call->argument_count++)
        call->arguments[call->argument_count] = SLM_ALL(answer->parameters[call->argument_count]);
}

static const slm_array *watch_stream(slm_program *p, const slm_array *limits, int label)
{
    slm_stream *s = &p->stream;
    size_t scaling = s->scaled != s->push->parameters[1]; /* the calls that make the sample */
    const slm_array *faults = slm_state(p, s->record, "faults", SLM_C_UINT32, 1);
    const slm_array *watch = slm_state(p, s->record, "watch", SLM_C_INT16, 3 * p->port_count);
    SLM_CALL(p, s->reset, "watch_reset", watch, faults, p->port_count);
    /* A fault must last until the answer for the last window that holds it. */
    SLM_CALL(p, s->push, "watch_sample", watch, faults, s->scaled, limits, p->port_count,
             slm_min(slm_model_front(p->model)->length + s->delay, INT16_MAX));
    move_last_call(s->push, scaling);
    for (slm_statement *call = s->push->calls; call < s->push->calls + s->push->call_count; call++)
        if (call->routine && starts_with(call->routine->name, "predict") &&
            heeds_faults(p, call->routine))
            guard_answer(p, call, faults, label);
    slm_routine_add(
        p, (slm_routine){"faults",
                         "A bit for each channel that is missing, stuck or saturated in the latest "
                         "samples, as it never was\n   in training. Bit 31 stands for all from "
                         "there on.",
                         .parameters = {s->record}, .gives = faults});
    return faults;
}

/* The place after a routine's call of this operation or routine, or 0 if it has none. */
static size_t place_after(const slm_routine *r, const char *name)
{
    for (size_t k = 0; k < r->call_count; k++)
        if (strcmp(r->calls[k].op ? r->calls[k].op->name : r->calls[k].routine->name, name) == 0)
            return k + 1;
    return 0;
}

/* Adds the call that widens PREFIX_interval for a fault, before the targets' bounds are applied. */
static void widen_on_fault(slm_program *p, slm_routine *r, const slm_array *faults)
{
    SLM_CALL(p, r, "widen_by_faults", faults, p->out, slm_array_named(p, "fault_span"), p->outputs,
             r->parameters[1], r->parameters[2]);
    move_last_call(r, place_after(r, "bounds"));
}

static const slm_array *written_by(const slm_statement *call)
{
    return call->arguments[call->argument_count - 1].array;
}

/* A window is looked at once it has 16-bit samples, and before its missing ones are filled. */
static void check_windows(slm_program *p, const slm_array *limits, int label)
{
    size_t length = slm_model_front(p->model)->length, channels = p->port_count;
    slm_routine *convert = p->to_fixed;
    const slm_array *faults = slm_buffer(p, "faults", SLM_C_UINT32, 2);
    size_t scaled = convert ? slm_max(place_after(convert, "scale_samples"),
                                      place_after(convert, "blank_samples"))
                            : 0;
    if (scaled) {
        convert->parameters[2] = faults;
        SLM_CALL(p, convert, "window_faults", written_by(&convert->calls[scaled - 1]), limits,
                 channels, length, faults);
        move_last_call(convert, scaled);
    }
    for (slm_routine *r = p->routines; r < p->routines + p->routine_count; r++) {
        const slm_array *in = r->parameters[0];
        size_t place = scaled ? place_after(r, convert->name) : 0;
        if (place) {
            slm_statement *call = &r->calls[place - 1];
            call->arguments[call->argument_count++] = SLM_ALL(faults);
        }
        if (gives_interval(r))
            widen_on_fault(p, r, faults);
        if (!r->doc || !heeds_faults(p, r))
            continue;
        if (in && in->kind == SLM_PORT && in->type == SLM_C_INT16 &&
            in->count == length * channels) {
            place = place_after(r, "blank_samples_q");
            SLM_CALL(p, r, "window_faults", place ? written_by(&r->calls[place - 1]) : in, limits,
                     channels, length, faults);
            move_last_call(r, place++);
        }
        if (place) {
            return_on_fault(p, r, faults, label);
            move_last_call(r, place);
        }
    }
}

/* Whether it is public, and answers for the summary or the stream that firmware gives it. A learner
 * refuses a missing number of its own accord. */
static bool answers_for_stream(const slm_program *p, const slm_routine *r)
{
    return r->doc && heeds_faults(p, r) &&
           (guards(r) || starts_with(r->name, "predict") || starts_with(r->name, "classify") ||
            strcmp(r->name, "learner_predict") == 0);
}

/* Adds state that is not 0 from a fault until the front has recovered from it. */
static const slm_array *hold_faults(slm_program *p, const slm_array *watched)
{
    slm_stream *s = &p->stream;
    const slm_array *spoilt = slm_state(p, s->record, "spoilt", SLM_C_UINT32, 1);
    /* The reset of a watch with no channels clears only its flags. */
    SLM_CALL(p, s->reset, "watch_reset", s->source, spoilt, 0);
    SLM_CALL(p, s->push, "hold_faults", watched, slm_front_stage(p->model)->recovery(p->model),
             spoilt);
    return spoilt;
}

/* A summary has no samples to look at, so it is marked as it is copied from a stream with faults.
 */
static void check_summaries(slm_program *p, const slm_array *watched, int label)
{
    bool heeded = slm_routine_named(p, "learn");
    const slm_array *faults = slm_buffer(p, "faults", SLM_C_UINT32, 1);
    for (slm_routine *r = p->routines; r < p->routines + p->routine_count; r++) {
        if (gives_interval(r) && takes(r, p->stream.record)) {
            widen_on_fault(p, r, hold_faults(p, watched));
        } else if (gives_interval(r)) {
            SLM_CALL(p, r, "input_faults", p->in, SLM_ALL(NULL), 1, faults);
            move_last_call(r, 0);
            widen_on_fault(p, r, faults);
            heeded = true;
        }
        if (!answers_for_stream(p, r))
            continue;
        size_t place = place_after(r, "is_sealed");
        bool has_stream = takes(r, p->stream.record);
        if (!has_stream) {
            if (takes(r, p->in))
                SLM_CALL(p, r, "input_faults", p->in, SLM_ALL(NULL), 1, faults);
            else
                SLM_CALL(p, r, "summary_faults_q", p->in_q, faults);
            move_last_call(r, place++);
        }
        return_on_fault(p, r, has_stream ? watched : faults, label);
        move_last_call(r, place);
        heeded = true;
    }
    for (slm_routine *r = p->routines; heeded && r < p->routines + p->routine_count; r++)
        if (starts_with(r->name, "summary"))
            SLM_CALL(p, r, r == p->stream.summary ? "mark_summary" : "mark_summary_q", watched,
                     r->parameters[1]);
}

static slimelm_status add_spans(slm_program *p, slm_ctx *ctx)
{
    slm_array *spans;
    SLM_TRY(slm_constants(p, "fault_span", "what an interval holds while a channel has failed",
                          slm_real_type(p), 2 * p->outputs, &spans, ctx));
    for (size_t t = 0; t < p->outputs; t++)
        slm_fault_span(&p->model->encoder.targets[t], spans->values + 2 * t);
    return SLIMELM_OK;
}

static slimelm_status check_channels(slm_program *p, slm_ctx *ctx)
{
    slm_array *limits;
    int label;
    SLM_TRY(fault_label(p, &label, ctx));
    SLM_TRY(slm_constants(p, "fault_limit", "the runs of one sample that are faults", SLM_C_INT16,
                          p->port_count * SLM_RT_LIMITS, &limits, ctx));
    for (size_t k = 0; k < limits->count; k++)
        limits->values[k] = p->model->faults->limits[k];
    if (slm_routine_named(p, "interval"))
        SLM_TRY(add_spans(p, ctx));
    if (p->fault) /* some call is not whole */
        return SLIMELM_OK;
    if (slm_model_front(p->model)->length > 1 && !p->stream.summary)
        check_windows(p, limits, label);
    const slm_array *watched = watch_stream(p, limits, label);
    if (p->stream.summary)
        check_summaries(p, watched, label);
    return SLIMELM_OK;
}

/* A learner refuses every missing input of its own accord, and a routine that takes floats in an
 * integer export leaves this to the one that it calls. */
static slimelm_status check_inputs(slm_program *p, slm_ctx *ctx)
{
    size_t *required, count = 0;
    SLM_NEW(ctx, &p->memory, required, p->port_count);
    for (size_t i = 0; i < p->port_count; i++)
        if (slm_input_is_required(p->model, &p->ports[i]))
            required[count++] = i;
    if (count == 0 || p->fault)
        return SLIMELM_OK;
    slm_argument from[2];
    const slm_array *faults = slm_buffer(p, "faults", SLM_C_UINT32, 1);
    SLM_TRY(slm_positions(p, "required", p->source, required, count, from, ctx));
    for (slm_routine *r = p->routines; r < p->routines + p->routine_count; r++) {
        bool after_learning = strcmp(r->name, "learner_predict") == 0;
        if (!r->doc || learns(r) || !(guards(r) || p->head.kind == SLM_HEAD_SCORE) ||
            !(after_learning || takes(r, p->source)))
            continue;
        size_t place = place_after(r, "is_sealed");
        from[0].array = after_learning ? p->in : p->source;
        SLM_CALL(p, r, from[0].array == p->in ? "input_faults" : "input_faults_q", from[0], from[1],
                 count, faults);
        move_last_call(r, place);
        return_on_fault(p, r, faults, 1);
        move_last_call(r, place + 1);
    }
    return SLIMELM_OK;
}

slimelm_status slm_lower_faults(slm_program *p, slm_ctx *ctx)
{
    return p->model->faults ? check_channels(p, ctx) : check_inputs(p, ctx);
}
