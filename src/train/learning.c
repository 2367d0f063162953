#include "train/learning.h"

#include "fit/learner/learner.h"
#include "model/ranges.h"
#include "stage/guard/table.h"
#include "train/budget/use.h"

/* Fewer could not outline even a few classes, and more gain little. */
enum { FEWEST_VECTORS = 10, MOST_VECTORS = 160 };

/* As many centres and directions as take the bytes that the model does, at a byte for each number.
 * The encoder takes about three more for each feature than the guard's own scales. */
static size_t affordable_vectors(const slimelm_model *model)
{
    size_t features = model->encoder.features;
    size_t vectors = (slm_model_numbers(model) + 3 * features) / (features + 2);
    return slm_min(slm_max(vectors, FEWEST_VECTORS), MOST_VECTORS);
}

slimelm_options slm_leave_room_for_guard(const slimelm_options *options)
{
    slimelm_options own = *options;
    if (options->guard) {
        own.max_bytes -= own.max_bytes / 2;
        own.max_flash -= own.max_flash / 2;
    }
    return own;
}

/* Records the whole budget, in place of the share that the model had. */
static slimelm_status settle_budget(const slimelm_options *options, slimelm_model *model,
                                    slm_ctx *ctx)
{
    slm_use use;
    SLM_TRY(slm_measure_use(model, options, &use, ctx));
    if (use.ratio > 1)
        return slm_fail(
            ctx, SLIMELM_ELIMIT,
            "with the smallest guard, the model takes %.0f%% of its budget; raise that, "
            "or leave out --guard",
            ceil(100 * use.ratio));
    model->budget->bytes = options->max_bytes;
    model->budget->flash = options->max_flash;
    if (SLM_GIVEN(options, max_bytes)) {
        slm_model_set_detail(model, "max_bytes", (double)options->max_bytes);
        slm_model_set_detail(model, "bytes", (double)use.taken.bytes);
    }
    return SLIMELM_OK;
}

static bool is_wanted(const slimelm_options *options)
{
    return options->task != SLM_TASK_ANOMALY && (options->guard || options->updatable);
}

/* `x` is the rows of `data` under the model's own encoder. */
static slimelm_status add_parts(const slm_data *data, double *x, const slimelm_options *options,
                                slimelm_model *model, slm_ctx *ctx)
{
    slm_data own = *data;
    own.features = model->encoder.features;
    own.x = x;
    if (options->updatable)
        SLM_TRY(slm_add_head_learner(&own, options, model, ctx));
    if (options->guard)
        SLM_TRY(slm_fit_guard(&own, options, affordable_vectors(model), model, NULL, ctx));
    /* The size that was chosen is known by its numbers. */
    for (slm_trial *trial = model->trials; trial < model->trials + model->trial_count; trial++)
        trial->numbers += model->guard ? slm_guard_numbers(model->guard) : 0;
    model->validation.numbers = slm_model_numbers(model);
    return model->budget && slm_has_budget(options) ? settle_budget(options, model, ctx)
                                                    : SLIMELM_OK;
}

slimelm_status slm_add_guard_and_learner(const slimelm_table *table, slm_rows rows,
                                         const slm_data *data, const slimelm_options *options,
                                         slimelm_model *model, slm_ctx *ctx)
{
    if (!is_wanted(options))
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    double *x;
    slm_ctx quiet = *ctx;
    quiet.quiet = true; /* the rows have been read before */
    SLM_TRY(slm_model_features(model, table, rows, &scratch, &x, NULL, &quiet));
    return add_parts(data, x, options, model, ctx);
}

slimelm_status slm_add_guard_and_learner_encoded(const slm_encoder *encoder, const slm_data *data,
                                                 const slimelm_options *options,
                                                 slimelm_model *model, slm_ctx *ctx)
{
    if (!is_wanted(options))
        return SLIMELM_OK;
    const slm_encoder *own = &model->encoder;
    SLM_ARENA(scratch);
    double *x, *raw;
    SLM_NEW(ctx, &scratch, x, slm_times(data->rows, own->features));
    SLM_NEW(ctx, &scratch, raw, own->input_count);
    for (size_t i = 0; i < data->rows; i++) {
        slm_raw_row(model, encoder, data->x + i * data->features, raw);
        for (size_t k = 0; k < own->input_count; k++)
            slm_encode_value(&own->inputs[k], raw[k], x + i * own->features, 1);
    }
    return add_parts(data, x, options, model, ctx);
}
