#include "train/online/accumulator.h"

#include "core/store.h"
#include "encode/roles.h"
#include "encode/rows.h"
#include "model/format.h"
#include "nodes/draw.h"

#include <stdlib.h>
#include <string.h>

void slimelm_accumulator_free(slimelm_accumulator *a)
{
    if (!a)
        return;
    slimelm_options_free(a->options);
    slm_summary_free(&a->summary);
    slm_encoder_free(&a->encoder);
    slm_layer_free(&a->pool);
    slm_statistics_free(&a->statistics);
    slm_pass_free(&a->newton);
    slm_data_free(&a->sample);
    slm_arena_free(&a->memory);
    free(a);
}

bool slm_streams(const slm_method *method, const slimelm_options *options)
{
    return method->least_squares && !slm_needs_rows(options);
}

slimelm_status slm_accumulator_create(const json_t *options, slm_stage stage,
                                      slimelm_accumulator **out, slm_ctx *ctx)
{
    slimelm_accumulator *a = *out = calloc(1, sizeof *a);
    if (!a || !options)
        return slm_no_memory(ctx);
    a->stage = stage;
    SLM_TRY(slm_options_from_json(options, &a->options, ctx));
    return slm_choose_method(a->options, &a->method, ctx);
}

static slimelm_status create_like(const slimelm_options *options, const char *weights, size_t place,
                                  slm_stage stage, slimelm_accumulator **out, slm_ctx *ctx)
{
    SLM_SCOPED(json_t *, saved, slm_json_release);
    saved = slm_options_to_json(options, "training");
    SLM_TRY(slm_accumulator_create(saved, stage, out, ctx));
    (*out)->weights_place = place;
    if (weights)
        SLM_COPY(ctx, &(*out)->memory, (*out)->weights, weights, strlen(weights) + 1);
    return SLIMELM_OK;
}

slimelm_status slm_accumulator_start(const slimelm_table *table, const slm_roles *roles,
                                     const slimelm_options *options, slimelm_accumulator **out,
                                     slm_ctx *ctx)
{
    const char *weights =
        roles->weights == SLM_NO_COLUMN ? NULL : slm_column_name(table, roles->weights);
    SLM_TRY(create_like(options, weights, roles->weights, SLM_STAGE_SUMMARY, out, ctx));
    return slm_summary_start(table, roles, &(*out)->summary, ctx);
}

slimelm_status slm_accumulator_weights(const slimelm_accumulator *a, const slimelm_table *table,
                                       size_t *out, slm_ctx *ctx)
{
    *out = SLM_NO_COLUMN;
    return a->weights ? slm_match_column(slm_accumulator_encoder(a), table, a->weights,
                                         a->weights_place, out, ctx)
                      : SLIMELM_OK;
}

slimelm_status slm_accumulator_rows(const slimelm_accumulator *a, const slimelm_table *table,
                                    slm_arena *arena, slm_rows *out, slm_ctx *ctx)
{
    size_t weights;
    SLM_TRY(slm_accumulator_weights(a, table, &weights, ctx));
    return slm_usable_rows(slm_accumulator_encoder(a), table, slm_all_rows(table), weights, arena,
                           out, ctx);
}

static slimelm_status encode(const slimelm_accumulator *a, const slimelm_table *table,
                             slm_rows rows, slm_data *out, slm_ctx *ctx)
{
    size_t weights;
    SLM_TRY(slm_accumulator_weights(a, table, &weights, ctx));
    SLM_TRY(slm_encode(&a->encoder, table, rows, weights, out, ctx));
    return a->class_weight ? slm_weigh_classes(out, a->class_weight, ctx) : SLIMELM_OK;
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
                                a->method->least_squares->triangular, &a->statistics, ctx);
}

/* The weight scale comes from all the rows, so the nodes are those that one process would draw. */
static slimelm_status draw_pool(slimelm_accumulator *a, const slm_summary *summary,
                                const slm_data *sample, slimelm_options options, slm_ctx *ctx)
{
    if (options.weight_scale == 0 && options.draw == SLM_DRAW_UNIFORM &&
        options.scale != SLM_SCALE_NONE) {
        double variance, squared_mean;
        SLM_TRY(slm_summary_moments(summary, &a->encoder, &variance, &squared_mean, ctx));
        options.weight_scale = slm_default_weight_scale(options.activation, a->encoder.features,
                                                        variance, squared_mean);
    }
    return slm_draw_pool(sample, &options, &a->pool, ctx);
}

slimelm_status slm_accumulator_second(const slimelm_accumulator *first, const slimelm_table *table,
                                      slm_rows rows, size_t capacity, slimelm_accumulator **out,
                                      slm_ctx *ctx)
{
    const slm_summary *summary = &first->summary;
    slm_stage stage = capacity                       ? SLM_STAGE_SAMPLE
                      : first->method->least_squares ? SLM_STAGE_SQUARES
                                                     : SLM_STAGE_NEWTON;
    slimelm_options options;
    SLM_TRY(slm_configure(first->method, first->options, summary->outline.task, summary->rows,
                          &options, ctx));
    SLM_TRY(create_like(first->options, first->weights, first->weights_place, stage, out, ctx));
    slimelm_accumulator *a = *out;
    const slm_encoder *encoder = &a->encoder;
    SLM_TRY(
        slm_summary_to_encoder(summary, options.scale, !options.no_intercept, &a->encoder, ctx));
    if (options.class_weight)
        SLM_TRY(balance_classes(a, summary, ctx));
    if (stage == SLM_STAGE_NEWTON)
        SLM_TRY(slm_accumulator_check_classes(a, ctx));
    if (stage == SLM_STAGE_SAMPLE)
        return slm_data_create(capacity, encoder->features, encoder->class_count,
                               slm_encoder_outputs(encoder), a->weights || a->class_weight,
                               &a->sample, ctx);

    SLM_SCOPED(slm_data, sample, slm_data_free);
    if (stage == SLM_STAGE_SQUARES && options.draw == SLM_DRAW_UNIFORM)
        rows.count = 0;
    SLM_TRY(encode(a, table, rows, &sample, ctx));
    SLM_TRY(draw_pool(a, summary, &sample, options, ctx));
    if (stage == SLM_STAGE_SQUARES)
        return slm_accumulator_start_statistics(a, ctx);
    return slm_pass_start(&(slm_problem){&sample, &options, &a->pool, a->method}, &a->newton, ctx);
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

slimelm_status slm_accumulator_add(slimelm_accumulator *a, const slimelm_table *table,
                                   slm_rows rows, slm_ctx *ctx)
{
    if (a->stage == SLM_STAGE_SUMMARY) {
        size_t weights;
        SLM_TRY(slm_accumulator_weights(a, table, &weights, ctx));
        a->rows += rows.count;
        return slm_summary_add(&a->summary, table, rows, weights, ctx);
    }
    /* Categories can make a row far wider, so encode at most 32 MB at a time. */
    size_t most = slm_max(4000000 / (a->encoder.features + 1), 256);
    for (size_t first = 0; first < rows.count; first += most) {
        SLM_SCOPED(slm_data, data, slm_data_free);
        SLM_TRY(encode(a, table, slm_rows_part(rows, first, slm_min(most, rows.count - first)),
                       &data, ctx));
        if (a->stage == SLM_STAGE_SAMPLE)
            add_to_sample(a, &data);
        else if (a->stage == SLM_STAGE_NEWTON)
            SLM_TRY(slm_pass_feed(&a->newton, &a->pool, &data, ctx));
        else
            SLM_TRY(slm_statistics_add(&a->statistics, &a->pool, &data, a->options->forget, ctx));
        a->rows += data.rows;
    }
    return SLIMELM_OK;
}

slimelm_status slm_accumulator_step(const slimelm_accumulator *full, const slimelm_table *sample,
                                    slm_rows rows, slimelm_accumulator **next, slimelm_model **out,
                                    slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_accumulator *, a, slm_accumulator_release);
    SLM_SCOPED(json_t *, saved, slm_json_release);
    saved = slm_accumulator_to_json(full);
    SLM_TRY(saved ? slm_accumulator_load(saved, &a, ctx) : slm_no_memory(ctx));
    SLM_TRY(slm_pass_step(&a->newton, ctx));
    if (!a->newton.done) {
        a->rows = 0;
        *next = a;
        a = NULL;
        return SLIMELM_OK;
    }
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_SCOPED(slm_data, data, slm_data_free);
    SLM_TRY(encode(a, sample, rows, &data, ctx));
    SLM_TRY(slm_model_create(&model, ctx));
    SLM_TRY(slm_encoder_copy(&a->encoder, &model->encoder, ctx));
    model->rows = a->rows;
    SLM_TRY(slm_pass_finish(&a->newton, &a->pool, model, ctx));
    SLM_TRY(slm_finish_model(a->method, &data, a->options, model, ctx));
    slm_note_if_constant(model, ctx);
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}

static slimelm_status fit_sample(const slimelm_accumulator *a, const slimelm_options *options,
                                 slimelm_model *model, slm_ctx *ctx)
{
    slm_data data = a->sample;
    data.rows = slm_min(a->rows, data.rows);
    data.class_weight = a->class_weight;
    if (data.rows < a->rows)
        slm_note(
            ctx,
            "to stay within the memory, %s is trained on a random sample of %zu of the %zu rows",
            a->method->name, data.rows, a->rows);
    return slm_train_data(a->method, &data, options, model, ctx);
}

slimelm_status slm_accumulator_check_classes(const slimelm_accumulator *a, slm_ctx *ctx)
{
    const slm_encoder *encoder = &a->encoder;
    return slm_require_two_classes(encoder->targets[0].name, encoder->classes, encoder->class_count,
                                   ctx);
}

slimelm_status slm_accumulator_model(const slimelm_accumulator *a, slimelm_model **out,
                                     slm_ctx *ctx)
{
    const slm_encoder *encoder = &a->encoder;
    if (a->rows == 0)
        return slm_fail(ctx, SLIMELM_EDATA, "no row has a value for the target '%s'",
                        encoder->targets[0].name);
    if (!slm_is_updatable(a->method, a->options))
        SLM_TRY(slm_accumulator_check_classes(a, ctx));
    slimelm_options options;
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    size_t rows = a->stage == SLM_STAGE_SAMPLE ? slm_min(a->rows, a->sample.rows) : a->rows;
    SLM_TRY(slm_configure(a->method, a->options, encoder->task, rows, &options, ctx));
    SLM_TRY(slm_model_create(&model, ctx));
    SLM_TRY(slm_encoder_copy(encoder, &model->encoder, ctx));
    model->rows = rows;
    if (a->stage == SLM_STAGE_SAMPLE) {
        SLM_TRY(fit_sample(a, &options, model, ctx));
    } else {
        SLM_TRY(slm_solve_statistics(a->method, &a->statistics, &a->pool, &options, model, ctx));
        SLM_TRY(slm_finish_model(a->method, &a->statistics.sample, &options, model, ctx));
        slm_note_if_constant(model, ctx);
    }
    if (slm_is_updatable(a->method, a->options))
        SLM_TRY(slm_model_set_update_state(model, slm_accumulator_to_json(a), ctx));
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}
