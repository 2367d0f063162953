/* `auto` for --task anomaly: a guard, and no nodes. */
#include "fit/learner/learner.h"
#include "fit/methods/method.h"

/* On public tables, each doubling of the centres beyond this adds about 0.003 to the AUC. */
enum { FEWEST_ROWS = 10, VECTORS = 37 };

/* An input that never varied has no spread to be measured in, so it is given a hundredth of its
 * value, or a tenth if that is 0. Any real change then stands out. */
static void scale_constants(slm_encoder *encoder)
{
    for (slm_input *in = encoder->inputs; in < encoder->inputs + encoder->input_count; in++)
        if (in->kind == SLM_INPUT_NUMBER && in->scale == 0)
            in->scale = fabs(in->offset) > 1e-30 ? 100 / fabs(in->offset) : 10;
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    const slimelm_options *options = problem->options;
    slm_layer none = {.features = problem->data->features};
    slm_distances seen;
    /* So many centres would learn a short, narrow table by heart. */
    size_t vectors = slm_min(VECTORS, slm_max(6 * none.features, problem->data->rows / 25));
    if (problem->keep != SLM_ANY_SIZE)
        vectors = slm_max(problem->keep, 1);
    scale_constants(&model->encoder);
    SLM_TRY(slm_model_set_nodes(model, &none, NULL, 0, SLM_HEAD_SCORE, ctx));
    SLM_TRY(slm_fit_guard(problem->data, options, vectors, model, &seen, ctx));
    return options->updatable ? slm_add_normal_learner(seen, options, model, ctx) : SLIMELM_OK;
}

static slimelm_status check(const slimelm_options *options, size_t rows, slm_ctx *ctx)
{
    if (options->keep > SLM_MAX_CENTRES)
        return slm_fail(ctx, SLIMELM_ELIMIT, "for --task anomaly, --keep can be at most %d",
                        SLM_MAX_CENTRES);
    if (rows < FEWEST_ROWS)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "learning what is normal takes at least %d rows, and there are %zu",
                        FEWEST_ROWS, rows);
    return SLIMELM_OK;
}

const slm_method slm_method_anomaly = {
    .name = "auto",
    .tasks = SLM_DETECTS,
    .options = {SLM_OPT(keep), SLM_OPT(effort), SLM_OPT(updatable), SLM_OPT(forget),
                SLM_OPT(factory_rows)},
    .own_pool = true,
    .own_recipe = true,
    .defaults = {.scale = SLM_SCALE_STANDARD},
    .check = check,
    .fit = fit,
};
