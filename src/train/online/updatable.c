#include "train/online/updatable.h"

#include "fit/scores/held_out.h"
#include "model/update.h"

#include <string.h>

slimelm_status slm_keep_without_rows(const slimelm_accumulator *a, const slm_record *record,
                                     slimelm_model *model, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_data *sample = &a->statistics.sample;
    slimelm_accumulator bare = *a; /* it borrows all but the matrix */
    slm_sums *sums = &bare.statistics.sums;
    size_t side = slm_sums_side(sums);
    SLM_COPY(ctx, &scratch, sums->matrix, a->statistics.sums.matrix, side * side);
    SLM_TRY(slm_sums_add(sums, &a->pool, sample, (slm_rows){.count = sample->rows}, sample->weight,
                         ctx));
    bare.limits = NULL; /* an update judges its own rows */
    bare.statistics.sample.rows = 0;
    bare.statistics.record = *record;
    return slm_model_set_update(model, slm_accumulator_to_json(&bare), ctx);
}

slimelm_status slm_fit_updatable(const slm_problem *problem, const slm_spec *spec,
                                 const slimelm_table *table, const slm_roles *roles,
                                 double weight_factor, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_accumulator *, a, slm_accumulator_release);
    SLM_SCOPED(slm_record, record, slm_record_free);
    const slm_data *data = problem->data;
    SLM_TRY(slm_accumulator_for_table(spec->given, table, roles, SLM_PHASE_SQUARES, &a, ctx));
    SLM_TRY(slm_encoder_copy(&model->encoder, &a->encoder, ctx));
    if (!slm_table_is_plain(table))
        SLM_TRY(slm_accumulator_check_classes(a, ctx));
    a->weight_factor = weight_factor;
    if (data->class_weight)
        SLM_COPY(ctx, &a->memory, a->class_weight, data->class_weight, data->classes);
    SLM_TRY(slm_draw_pool(data, problem->plan, &a->pool, ctx));
    SLM_TRY(slm_accumulator_start_statistics(a, ctx));
    SLM_TRY(slm_accumulator_add(a, data, ctx));
    slm_problem drawn = *problem;
    drawn.pool = &a->pool;
    SLM_TRY(slm_solve_statistics(&drawn, &a->statistics, NULL, model, &record, ctx));
    const slimelm_options *o = problem->options;
    if (problem->method->selects && (o->max_bytes || o->max_flash || o->max_instructions))
        SLM_TRY(slm_options_set_number(a->options, "keep", (double)model->layer.nodes, ctx));
    if (a->tied)
        slm_model_state_no_score(model);
    return slm_keep_without_rows(a, &record, model, ctx);
}

static const slm_input *find_input(const slm_encoder *encoder, const char *name)
{
    for (const slm_input *in = encoder->inputs; in < encoder->inputs + encoder->input_count; in++)
        if (strcmp(in->name, name) == 0)
            return in;
    return NULL;
}

/* Either may be NAN, for a figure that could not be measured. */
static double blend(double before, double now, double old_share)
{
    return isnan(before) ? now : isnan(now) ? before : old_share * before + (1 - old_share) * now;
}

static void blend_inputs(const slm_encoder *old, double old_share, slm_encoder *encoder)
{
    double total = 0;
    slm_input *end = encoder->inputs + encoder->input_count;
    for (slm_input *in = encoder->inputs; in < end; in++) {
        const slm_input *before = find_input(old, in->name);
        total += in->importance = blend(before ? before->importance : 0, in->importance, old_share);
        if (before && before->missing_error > 0)
            in->missing_error =
                sqrt(blend(pow(before->missing_error, 2), pow(in->missing_error, 2), old_share));
    }
    for (slm_input *in = encoder->inputs; in < end; in++)
        in->importance = isnormal(total) ? in->importance / total : NAN;
}

/* A floor falls to half of the least new target, and goes if that is negative. */
static double lower_floor(double floor, const slm_target *target, const slm_data *rows, size_t t)
{
    for (size_t i = 0; i < rows->rows && floor >= 0; i++) {
        double raw = target->offset + target->scale * slm_target_value(rows, i, t);
        floor = raw < -1e-14 * fabs(target->offset) ? -1 : fmin(floor, fmax(raw, 0) / 2);
    }
    return floor;
}

static slimelm_status keep_old_widths(const slimelm_model *old, slimelm_model *model, slm_ctx *ctx)
{
    size_t targets = model->encoder.target_count;
    if (!old->intervals.quantiles || !model->intervals.quantiles ||
        old->encoder.target_count != targets)
        return SLIMELM_OK;
    model->intervals = old->intervals;
    model->intervals.gain = NULL; /* it belongs to the old nodes */
    return slm_intervals_own(&model->intervals, targets, model->layer.nodes, &model->memory, ctx);
}

slimelm_status slm_recall_earlier_rows(const slimelm_accumulator *a, const slimelm_model *old,
                                       slimelm_model *model, slm_ctx *ctx)
{
    const slm_statistics *s = &a->statistics;
    if (s->record.dependent) {
        model->validated = false;
        model->trial_count = 0;
        SLM_TRY(keep_old_widths(old, model, ctx));
    }
    if (!(s->record.weight > 0)) /* a file of format 1 or 2, whose sample has earlier rows */
        return SLIMELM_OK;
    blend_inputs(&old->encoder, s->record.weight / slm_statistics_weight(s), &model->encoder);
    size_t targets = model->encoder.target_count;
    model->intervals.floor = NULL;
    if (!old->intervals.floor || old->encoder.target_count != targets || s->sample.classes)
        return SLIMELM_OK;
    SLM_NEW(ctx, &model->memory, model->intervals.floor, targets);
    for (size_t t = 0; t < targets; t++)
        model->intervals.floor[t] =
            lower_floor(old->intervals.floor[t], &model->encoder.targets[t], &s->sample, t);
    return SLIMELM_OK;
}
