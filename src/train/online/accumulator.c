#include "train/online/accumulator.h"

#include "base/store.h"
#include "data/roles/roles.h"
#include "data/split/ties.h"
#include "fit/examples.h"
#include "fit/promises/promises.h"

#include <stdlib.h>
#include <string.h>

void slimelm_accumulator_free(slimelm_accumulator *a)
{
    if (!a)
        return;
    slimelm_options_free(a->options);
    slm_summary_free(&a->summary);
    slm_survey_free(&a->survey);
    slm_encoder_free(&a->encoder);
    slm_layer_free(&a->pool);
    slm_statistics_free(&a->statistics);
    slm_pass_free(&a->newton);
    slm_data_free(&a->sample);
    slm_arena_free(&a->memory);
    free(a);
}

slimelm_status slm_accumulator_create(const json_t *options, slm_phase phase,
                                      slimelm_accumulator **out, slm_ctx *ctx)
{
    slimelm_accumulator *a = *out = calloc(1, sizeof *a);
    if (!a || !options)
        return slm_no_memory(ctx);
    a->phase = phase;
    SLM_TRY(slm_options_from_json(options, &a->options, ctx));
    a->weight_factor = 1;
    return slm_spec_create(a->options, SLM_TO_TRAIN, &a->spec, ctx);
}

static slimelm_status create_like(const slimelm_options *options, const char *weights, size_t place,
                                  slm_phase phase, slimelm_accumulator **out, slm_ctx *ctx)
{
    json_auto_t *saved = slm_options_to_json(options, "training");
    json_object_del(saved, "like");        /* a path would tie the model to one machine */
    if (options->task == SLM_TASK_ANOMALY) /* it decides what "auto" means */
        slm_json_set(&saved, "task", json_string(slm_task_names[options->task]));
    SLM_TRY(slm_accumulator_create(saved, phase, out, ctx));
    (*out)->weights_place = place;
    if (weights)
        SLM_COPY(ctx, &(*out)->memory, (*out)->weights, weights, strlen(weights) + 1);
    return SLIMELM_OK;
}

slimelm_status slm_accumulator_for_table(const slimelm_options *options, const slimelm_table *table,
                                         const slm_roles *roles, slm_phase phase,
                                         slimelm_accumulator **out, slm_ctx *ctx)
{
    const char *weights =
        roles->weights == SLM_NO_COLUMN ? NULL : slm_column_name(table, roles->weights);
    SLM_TRY(create_like(options, weights, roles->weights, phase, out, ctx));
    (*out)->tied = slm_rows_are_tied(roles);
    return SLIMELM_OK;
}

slimelm_status slm_accumulator_judge(const slimelm_accumulator *first, slimelm_accumulator **out,
                                     slm_ctx *ctx)
{
    size_t columns = slm_accumulator_columns(first);
    if (!first->surveys)
        return SLIMELM_OK;
    SLM_TRY(create_like(first->options, first->weights, first->weights_place, SLM_PHASE_SUMMARY,
                        out, ctx));
    slimelm_accumulator *a = *out;
    slm_encoder *outline = &a->summary.outline;
    a->tied = first->tied;
    SLM_TRY(slm_encoder_copy(&first->summary.outline, outline, ctx));
    SLM_NEW(ctx, &a->summary.memory, a->summary.columns, columns);
    SLM_NEW(ctx, &a->memory, a->limits, columns);
    SLM_TRY(slm_judge_surveyed_rows(&first->survey, outline, a->limits, ctx));
    for (size_t k = 0; k < columns; k++)
        if (slm_column_codes(outline, k)->count || slm_is_limited(a->limits[k]))
            return SLIMELM_OK;
    slimelm_accumulator_free(a);
    *out = NULL;
    return SLIMELM_OK;
}

static slimelm_status balance_classes(slimelm_accumulator *a, const slm_summary *summary,
                                      slm_ctx *ctx)
{
    const slm_column_summary *target = &summary->columns[summary->outline.input_count];
    SLM_NEW(ctx, &a->memory, a->class_weight, a->encoder.class_count);
    for (size_t c = 0; c < a->encoder.class_count; c++)
        a->class_weight[c] = slm_tally_of(target, a->encoder.classes[c]);
    slm_balancing_weights(a->class_weight, a->encoder.class_count);
    return SLIMELM_OK;
}

slimelm_status slm_accumulator_start_statistics(slimelm_accumulator *a, slm_ctx *ctx)
{
    slm_data like = {.features = a->encoder.features,
                     .classes = a->encoder.class_count,
                     .outputs = slm_encoder_outputs(&a->encoder),
                     .class_weight = a->class_weight};
    return slm_statistics_start(&a->pool, &like, !a->options->no_intercept,
                                a->spec.method->least_squares->triangular, &a->statistics, ctx);
}

slimelm_status slm_accumulator_second(const slimelm_accumulator *first, size_t capacity,
                                      slimelm_accumulator **out, slm_ctx *ctx)
{
    const slm_summary *summary = &first->summary;
    slm_phase phase = capacity                            ? SLM_PHASE_SAMPLE
                      : first->spec.method->least_squares ? SLM_PHASE_SQUARES
                                                          : SLM_PHASE_NEWTON;
    slm_spec spec;
    SLM_TRY(slm_spec_settle(&first->spec, summary->outline.task, summary->rows, &spec, ctx));
    SLM_TRY(create_like(first->options, first->weights, first->weights_place, phase, out, ctx));
    slimelm_accumulator *a = *out;
    const slm_encoder *encoder = &a->encoder;
    a->tied = first->tied;
    if (first->limits)
        SLM_COPY(ctx, &a->memory, a->limits, first->limits, slm_accumulator_columns(first));
    SLM_TRY(slm_summary_to_encoder(summary, spec.options.scale, !spec.options.no_intercept,
                                   &a->encoder, ctx));
    SLM_TRY(slm_promise_targets(&spec.options, &a->encoder, ctx));
    SLM_TRY(slm_weight_factor(a->spec.method, a->options, summary->weight, summary->rows,
                              &a->weight_factor, ctx));
    if (spec.options.class_weight)
        SLM_TRY(balance_classes(a, summary, ctx));
    if (phase == SLM_PHASE_SAMPLE)
        return slm_data_create(capacity, encoder->features, encoder->class_count,
                               slm_encoder_outputs(encoder), a->weights || a->class_weight,
                               &a->sample, ctx);
    return phase == SLM_PHASE_NEWTON ? slm_accumulator_check_classes(a, ctx) : SLIMELM_OK;
}

/* The weight scale comes from all the rows, so the nodes are those that one process would draw. */
slimelm_status slm_accumulator_draw(slimelm_accumulator *a, const slm_summary *summary,
                                    const slm_data *sample, slm_ctx *ctx)
{
    slm_spec spec;
    SLM_TRY(slm_spec_settle(&a->spec, a->encoder.task, summary->rows, &spec, ctx));
    slm_problem problem = slm_problem_of(spec.method, &spec.options, sample);
    if (problem.plan.scale == 0) {
        double variance, squared_mean;
        SLM_TRY(slm_summary_moments(summary, &a->encoder, &variance, &squared_mean, ctx));
        problem.plan.scale = slm_default_weight_scale(problem.plan.kind, a->encoder.features,
                                                      variance, squared_mean);
    }
    SLM_TRY(slm_draw_pool(sample, problem.plan, &a->pool, ctx));
    problem.pool = &a->pool;
    return a->phase == SLM_PHASE_SQUARES ? slm_accumulator_start_statistics(a, ctx)
                                         : slm_pass_start(&problem, &a->newton, ctx);
}

/* Reservoir sampling (Vitter 1985): row n takes a random place with probability capacity / n. */
static void add_to_sample(slimelm_accumulator *a, const slm_data *data)
{
    for (size_t i = 0, n = a->rows; i < data->rows; i++, n++) {
        slm_random random = slm_random_start(a->options->seed, "sample", n);
        size_t place = n < a->sample.rows ? n : slm_random_below(&random, n + 1);
        if (place < a->sample.rows)
            slm_data_copy_row(data, i, &a->sample, place);
    }
}

slimelm_status slm_accumulator_add(slimelm_accumulator *a, const slm_data *data, slm_ctx *ctx)
{
    if (a->phase == SLM_PHASE_SAMPLE)
        add_to_sample(a, data);
    else if (a->phase == SLM_PHASE_NEWTON)
        SLM_TRY(slm_pass_feed(&a->newton, &a->pool, data, ctx));
    else
        SLM_TRY(slm_statistics_add(&a->statistics, &a->pool, data, a->options->forget, ctx));
    a->rows += data->rows;
    return SLIMELM_OK;
}

slimelm_status slm_accumulator_check_classes(const slimelm_accumulator *a, slm_ctx *ctx)
{
    const slm_encoder *encoder = &a->encoder;
    if (encoder->task != SLM_TASK_CLASSIFICATION)
        return SLIMELM_OK;
    return slm_require_two_classes(encoder->targets[0].name, encoder->classes, encoder->class_count,
                                   ctx);
}
