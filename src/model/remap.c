/* A model for other columns and units. The encoder starts with z = (u - offset) scale. For
 * u = a x + b, that is (x - (offset - b) / a) (a scale). */
#include "base/bounds.h"
#include "base/text_index.h"
#include "model/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The digits that are left after a change of units and back, and the fewest that a range needs. */
enum { SOUND_DIGITS = 14, RANGE_DIGITS = 6 };

static double raw_of(slimelm_source source, double value)
{
    return (value - source.plus) / source.times;
}

static double rounded(double value, int places)
{
    char text[32];
    snprintf(text, sizeof text, "%.*f", places, value);
    return strtod(text, NULL);
}

/* Rounding errors would put the extremes outside their own range, and spoil whole error codes. */
static void rescale(slm_input *in, slimelm_source source)
{
    double *levels[] = {&in->min, &in->max, &in->mean, &in->offset, &in->fill};
    for (size_t k = 0; k < SLM_LENGTH(levels); k++)
        *levels[k] = raw_of(source, *levels[k]);
    in->deviation /= source.times;
    in->scale *= source.times;
    in->unit = (slm_unit){0};
    for (double *code = in->codes.value; code < in->codes.value + in->codes.count; code++) {
        double raw = raw_of(source, *code), slack = SLM_CODE_TOLERANCE * fabs(*code / source.times);
        *code = fabs(raw - round(raw)) < slack ? round(raw) + 0.0 : raw;
    }
    int places = SOUND_DIGITS - snprintf(NULL, 0, "%.0f", fmax(-in->min, in->max));
    if (places >= 0 && in->max - in->min > pow(10, RANGE_DIGITS - places)) {
        in->min = rounded(in->min, places);
        in->max = rounded(in->max, places);
    }
}

/* Any other stage may hold numbers in the inputs' units. */
static bool is_free_of_units(const slm_stage *stage)
{
    return stage == &slm_stage_decision || stage == &slm_stage_guard ||
           stage == &slm_stage_learner || stage == &slm_stage_ranges || stage == &slm_stage_budget;
}

static slimelm_status use_sources(slm_encoder *e, const slimelm_source *sources, slm_ctx *ctx)
{
    slm_index names = {0};
    bool *taken;
    SLM_NEW(ctx, &e->memory, taken, e->columns);
    for (size_t k = 0; k < e->input_count + e->target_count; k++) {
        slimelm_source s = sources[k];
        if (!s.name || !slm_is_utf8(s.name) || s.column >= e->columns || !(s.times > 0) ||
            !isfinite(s.times + s.plus))
            return slm_fail(ctx, SLIMELM_EINVAL,
                            "source %zu needs a name, a column and a positive factor", k + 1);
        if (taken[s.column] || slm_index_add(&names, &e->memory, s.name) < k)
            return slm_fail(ctx, SLIMELM_EINVAL, "the model gets '%.80s' more than once", s.name);
        taken[s.column] = true;
        slm_input *in = k < e->input_count ? &e->inputs[k] : NULL;
        char **name = in ? &in->name : &e->targets[k - e->input_count].name;
        *(in ? &in->column : &e->targets[k - e->input_count].column) = s.column;
        SLM_COPY(ctx, &e->memory, *name, s.name, strlen(s.name) + 1);
        if (s.times == 1 && s.plus == 0)
            continue;
        if (!in || in->kind != SLM_INPUT_NUMBER)
            return slm_fail(ctx, SLIMELM_EINVAL, "'%.80s' is scaled, then read as %s", s.name,
                            in ? "categories" : "a target");
        rescale(in, s);
    }
    return SLIMELM_OK;
}

slimelm_status slimelm_model_remap(const slimelm_model *model, size_t columns,
                                   const slimelm_source *sources, int named, slimelm_model **out,
                                   slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (!model || !out || columns > SLM_MAX_COLUMNS)
        return slm_fail(ctx, SLIMELM_EINVAL, "this needs a model, an output and at most %d columns",
                        SLM_MAX_COLUMNS);
    *out = NULL;
    SLM_SCOPED(slimelm_model *, copy, slm_model_release);
    SLM_TRY(slm_model_copy(model, &copy, ctx));
    slm_front *front = slm_model_front(copy);
    *(front ? &front->columns : &copy->encoder.columns) = columns;
    if (sources) {
        copy->update = NULL; /* its sums are in the old units */
        SLM_FOR_STAGES(stage, copy)
            if (!is_free_of_units(stage))
                return slm_fail(ctx, SLIMELM_EINVAL,
                                "a model that was trained with --%s cannot take other inputs",
                                stage->name);
        copy->encoder.named = named;
        SLM_TRY(use_sources(&copy->encoder, sources, ctx));
    }
    /* Loading checks that the names and columns fit together. */
    char *text;
    SLM_TRY(slimelm_model_to_json(copy, &text, err));
    slimelm_status status = slimelm_model_from_json(text, strlen(text), out, err);
    free(text);
    return status;
}
