/* The dynamic front as a front of the driver. Its size is a place in the search's family, from 1
 * for the smallest.
 *
 * For `auto` on a regression, the search's circuit is the model, and its outputs are the head.
 * Otherwise the method learns from the filters that a linear fit chose. A detector learns from each
 * channel's departures from its own prediction. */
#include "fit/budget.h"
#include "fit/dynamic/held.h"
#include "fit/dynamic/independent.h"
#include "fit/dynamic/roles.h"
#include "fit/dynamic/search.h"
#include "fit/dynamic/widening.h"
#include "fit/fitter.h"
#include "fit/recipe/recipe.h"
#include "fit/scores/margin.h"
#include "fit/solve/calibration.h"

#include <stdlib.h>

/* A method gets every channel besides the filters, if there are no more than this. */
enum { MOST_DIRECT = 16 };

/* A departure is also averaged over 2^this samples, which shows a small one that lasts. */
enum { DEPARTURE_PACE = 4 };

enum { STEPS_A_POLL = 4096 };

typedef struct {
    slm_dynamic_lesson lesson;
    slm_dynamic_search search;
    slm_rounded rounded[SLM_MOST_CANDIDATES]; /* for each of the family */
    bool detects;
} state;

static void free_state(void *argument)
{
    state *s = argument;
    for (size_t k = 0; k < s->search.family_count; k++)
        slm_rounded_free(&s->rounded[k]);
    slm_dynamic_search_free(&s->search);
    slm_arena_free(&s->lesson.memory);
    free(s);
}

static size_t member_of(const state *s, const slm_examples *examples)
{
    return s->search.family_count - examples->front_size;
}

/* The outputs predict each channel's next sample. This compares each with that sample when it
 * comes, from when the predictions have settled, and puts in their place one output that reads the
 * results. */
static void take_departures(const slm_dynamic_lesson *l, int pace, slm_circuit *c)
{
    size_t count = c->outputs, first = slm_first_output(c);
    for (size_t k = 0; k < count; k++) {
        size_t own = slm_insert_unit(c, first + 2 * k, SLM_RT_LINEAR, pace);
        size_t mean = slm_insert_unit(c, own + 1, SLM_RT_STATE, DEPARTURE_PACE);
        slm_connect(c, own, 1 + k, l->series.deviation[k] / l->front.channels[k].scale / l->unit[k],
                    0);
        slm_connect(c, own, mean + 1 + k, -1, 0);
        slm_connect(c, mean, own, 1, 0);
        slm_connect(c, mean, mean, -1, 0);
    }
    size_t output = slm_append_unit(c, SLM_RT_LINEAR, 0);
    c->outputs = 1;
    for (size_t k = 0; k < 2 * count; k++)
        slm_connect(c, output, first + k, 1, 0);
}

static slimelm_status round_member(state *s, size_t k, slm_ctx *ctx)
{
    SLM_SCOPED(slm_circuit, copy, slm_circuit_free);
    const slm_dynamic_search *search = &s->search;
    slm_circuit *c = &copy;
    SLM_TRY(slm_circuit_copy(&search->family[k].circuit, 0, c, ctx));
    slm_rounded *out = &s->rounded[k];
    size_t direct = search->filters_only && !s->detects && k == 0 && c->channels <= MOST_DIRECT
                        ? c->channels
                        : 0;
    slm_add_levels(&s->lesson, c);
    for (size_t v = 1; v <= direct; v++)
        if (!slm_term_of(c, slm_first_output(c), v))
            slm_connect(c, slm_first_output(c), v, 0, 0);
    SLM_TRY(slm_circuit_status(c, ctx));
    SLM_TRY(slm_round_and_settle(search, c, search->family[k].design, out, ctx));
    if (out->dynamic.settling == SLM_NEVER_SETTLES)
        return slm_fail(ctx, SLIMELM_ENUMERIC,
                        "no model was found that forgets its start; if every run starts as the "
                        "recordings do, give --from-rest");
    if (!s->detects)
        return SLIMELM_OK;
    int pace = (int)fmin(ceil(log2((double)out->dynamic.settling + 2)), SLM_MAX_PACE);
    take_departures(&s->lesson, pace, c);
    SLM_TRY(slm_circuit_status(c, ctx));
    slm_rounded_free(out);
    SLM_TRY(slm_round_circuit(c, search->front, &search->tape, out, ctx));
    out->dynamic.settling = ((size_t)1 << pace) - 1;
    return SLIMELM_OK;
}

/* Options that change how a network is made ask for one. */
static bool fits_head(const slm_method *method, const slimelm_options *o)
{
    return method->own_recipe && o->task == SLM_TASK_REGRESSION && !SLM_GIVEN(o, refine) &&
           !SLM_GIVEN(o, draw) && !SLM_GIVEN(o, distil) && !SLM_GIVEN(o, log_inputs) &&
           !SLM_GIVEN(o, select_inputs) && !SLM_GIVEN(o, keep);
}

static slimelm_status search(const slm_problem *problem, slm_front_search *out, slm_ctx *ctx)
{
    const slimelm_options *o = problem->options;
    state *s = out->state = calloc(1, sizeof *s);
    if (!s)
        return slm_no_memory(ctx);
    slm_dynamic_lesson *l = &s->lesson;
    s->detects = slm_task_kind(o->task)->detects;
    out->fits_head = fits_head(problem->method, o);
    SLM_TRY(slm_read_dynamic_lesson(problem, l, ctx));
    s->search = (slm_dynamic_search){.series = &l->series,
                                     .front = &l->front,
                                     .calendar = l->calendar,
                                     .folds = l->folds,
                                     .in_blocks = l->in_blocks,
                                     .seed = o->seed,
                                     .effort = o->effort - slm_default_options.effort,
                                     .changes = l->changes,
                                     .filters_only = !out->fits_head,
                                     .whole_family = slm_has_budget(o)};
    SLM_TRY(slm_search_circuits(&s->search, ctx));
    out->size = s->search.family_count;
    for (size_t k = 0; k < out->size; k++)
        SLM_TRY(round_member(s, k, ctx));
    if (!l->folds && !s->detects)
        slm_note(ctx, "there are too few samples to hold any out, so the model has no score");
    if (s->search.drift > 1)
        slm_note(
            ctx,
            "the log may drift: a fit to its earliest rows has %.1f times the usual error on its "
            "latest, so the intervals were made that much wider%s",
            s->search.drift, l->changes ? "" : ", and the stated error that much larger");
    if (out->fits_head && l->changes && !s->search.family->design->steps &&
        !s->search.family->design->filters)
        slm_note(ctx, "nothing clearly beat repeating the latest value, so the model does that");
    return SLIMELM_OK;
}

static slimelm_status name_features(const slm_dynamic *d, slm_examples *e, slm_ctx *ctx)
{
    SLM_NEW(ctx, &e->memory, e->names, d->feature_count);
    for (size_t f = 0; f < d->feature_count; f++) {
        SLM_TEXT(name);
        slm_text_printf(&name, "f%zu: ", f + 1);
        slm_describe_value(d, d->features[f], &name);
        if (name.failed || !(e->names[f] = slm_strdup(&e->memory, name.data)))
            return slm_no_memory(ctx);
    }
    return SLIMELM_OK;
}

/* For a method that learns targets, the stream is also reset at random places, as the search's
 * were. */
static slimelm_status map(const void *argument, slm_examples *e, slm_ctx *ctx)
{
    const state *s = argument;
    const slm_series *series = &s->lesson.series;
    const slm_dynamic *d = &s->rounded[member_of(s, e)].dynamic;
    bool restarts = s->search.filters_only && !s->detects && !series->from_rest;
    slm_random random = slm_random_start(s->search.seed, "restarts", 0);
    int16_t *stream;
    e->input_count = d->feature_count;
    SLM_TRY(name_features(d, e, ctx));
    SLM_NEW(ctx, &e->memory, e->inputs, slm_times(e->rows.count, e->input_count));
    SLM_NEW(ctx, &e->memory, stream, slm_stream_count(d));
    for (const slm_span *stretch = series->stretches;
         stretch < series->stretches + series->stretch_count; stretch++)
        for (size_t row = stretch->first; row < stretch->first + stretch->count; row++) {
            size_t example = series->example[row];
            if (row % STEPS_A_POLL == 0)
                SLM_TRY(slm_poll(ctx));
            if (row == stretch->first ||
                (restarts && !slm_random_below(&random, s->search.longest)))
                slm_dynamic_reset(d, stream);
            slm_dynamic_push(d, stream, series->samples + row * series->channels);
            for (size_t f = 0; example != SLM_NO_EXAMPLE && f < d->feature_count; f++)
                e->inputs[example * d->feature_count + f] = stream[d->features[f]];
        }
    return SLIMELM_OK;
}

static size_t scored_age(const state *s, size_t member)
{
    return slm_first_scored_age(&s->search, s->rounded[member].dynamic.settling);
}

static slimelm_status hear_witnesses(const state *s, size_t member, const slm_encoder *encoder,
                                     slm_held_rows *out, slm_ctx *ctx)
{
    return slm_answer_held_rows(&s->lesson, &s->search, &s->search.family[member],
                                scored_age(s, member), encoder, out, ctx);
}

/* A drift and the margin both allow for stretches unlike those held out, so the larger counts. */
static slimelm_status add_margins(const state *s, const slm_held_rows *held, double *quantiles,
                                  slm_ctx *ctx)
{
    for (size_t k = 0; k < s->lesson.series.outputs; k++) {
        double independent;
        SLM_TRY(slm_count_independent(&s->lesson.series, held, k, &independent, ctx));
        for (size_t q = 0; q < SLM_QUANTILES; q++)
            quantiles[k * SLM_QUANTILES + q] *= fmax(s->search.drift, slm_margin(independent, q));
    }
    return SLIMELM_OK;
}

/* The circuit's outputs weigh the integers. The encoder scales the same features in its own way. */
static slimelm_status fit(const void *argument, const slm_problem *problem, slimelm_model *model,
                          slm_ctx *ctx)
{
    SLM_SCOPED(slm_layer, links, slm_layer_free);
    SLM_SCOPED(slm_held_rows, held, slm_held_rows_free);
    const state *s = argument;
    const slm_encoder *encoder = &model->encoder;
    size_t member = member_of(s, problem->examples), count = encoder->features;
    const slm_rounded *r = &s->rounded[member];
    double *weights, *bias;
    SLM_TRY(slm_layer_create(count, count, &links, ctx));
    slm_draw_inputs(&links);
    SLM_NEW(ctx, &links.memory, weights, r->outputs * count);
    SLM_NEW(ctx, &links.memory, bias, r->outputs);
    for (size_t k = 0; k < r->outputs; k++) {
        const slm_target *target = &encoder->targets[k];
        double gain = s->lesson.unit[k] / target->scale;
        bias[k] = (s->lesson.origin[k] - target->offset) / target->scale + gain * r->bias[k];
        for (size_t f = 0; f < count; f++) {
            const slm_input *in = &encoder->inputs[f];
            double slope = gain * r->weights[k * count + f];
            weights[k * count + f] = in->scale == 0 ? 0 : slope / in->scale;
            bias[k] += slope * (in->scale == 0 ? in->mean : in->offset);
        }
    }
    SLM_TRY(hear_witnesses(s, member, encoder, &held, ctx));
    SLM_TRY(slm_finish_linear_fit(model, &links, NULL, count, weights, bias, &held.data,
                                  held.predicted, ctx));
    SLM_TRY(add_margins(s, &held, model->intervals.quantiles, ctx));
    /* A forecast's score stands beside that of persistence, on the same rows. */
    model->validation.loss *= s->lesson.changes ? 1 : s->search.drift;
    return slm_rank_inputs(model, problem->data, ctx);
}

/* The places among the front's values of the model's inputs. */
static slimelm_status find_read(const state *s, const slm_examples *examples,
                                const slimelm_model *model, slm_arena *arena, size_t **read,
                                slm_ctx *ctx)
{
    const slm_dynamic *whole = &s->rounded[member_of(s, examples)].dynamic;
    SLM_NEW(ctx, arena, *read, model->encoder.input_count);
    for (size_t i = 0; i < model->encoder.input_count; i++)
        (*read)[i] =
            whole->features[model->encoder.inputs[i].column - slm_table_columns(examples->table)];
    return SLIMELM_OK;
}

static slimelm_status attach(const void *argument, const slm_examples *examples,
                             slimelm_model *model, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const state *s = argument;
    size_t *read;
    SLM_TRY(find_read(s, examples, model, &scratch, &read, ctx));
    SLM_NEW(ctx, &model->memory, model->dynamic, 1);
    return slm_dynamic_with(&s->rounded[member_of(s, examples)].dynamic, read,
                            model->encoder.input_count, model->dynamic, ctx);
}

static slimelm_status fit_widening(const state *s, const slm_examples *examples,
                                   slimelm_model *model, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t member = member_of(s, examples), *read;
    SLM_TRY(find_read(s, examples, model, &scratch, &read, ctx));
    slm_widening_problem problem = {.lesson = &s->lesson,
                                    .search = &s->search,
                                    .design = s->search.family[member].design,
                                    .rounded = &s->rounded[member],
                                    .read = read,
                                    .scored_age = scored_age(s, member),
                                    .widths_are_final = examples->front->fits_head};
    return slm_fit_widening(&problem, model, ctx);
}

static slimelm_status state_score(const void *argument, const slm_examples *examples,
                                  slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_held_rows, held, slm_held_rows_free);
    const state *s = argument;
    slm_dynamic *d = model->dynamic;
    model->validated &= examples->front->fits_head;
    model->validation.numbers = slm_model_numbers(model);
    model->trial_count = 0;
    if (slm_has_intervals(&model->intervals))
        SLM_TRY(fit_widening(s, examples, model, ctx));
    d->has_errors = model->validated && d->front.forecast.count;
    if (!d->has_errors)
        return SLIMELM_OK;
    SLM_TRY(hear_witnesses(s, member_of(s, examples), &model->encoder, &held, ctx));
    for (size_t k = 0; k < d->front.forecast.count; k++) {
        d->errors[k] = sqrt(held.errors[k] / slm_total_weight(&held.data));
        d->persistence[k] = sqrt(held.persistence[k] / slm_total_weight(&held.data));
    }
    return SLIMELM_OK;
}

static bool wanted(const slimelm_table *table, const slimelm_options *options)
{
    (void)table;
    return options->dynamic || options->horizon;
}

const slm_front_fitter slm_dynamic_fitter = {.wanted = wanted,
                                             .assign_roles = slm_assign_dynamic_roles,
                                             .search = search,
                                             .free = free_state,
                                             .map = map,
                                             .fit = fit,
                                             .attach = attach,
                                             .state_score = state_score};
