#include "fit/window/budget.h"

#include "train/budget/use.h"

/* Of each budget, the features leave at least this share to a method with nodes. */
#define METHOD_SHARE 0.4

/* Estimates of a whole export have about this margin. */
#define MARGIN 1.15

/* What a ranking's first features take, beside the model that reads them. */
static slimelm_status window_share(const slm_window_fit *fit, size_t count, struct slm_budget *out,
                                   slm_ctx *ctx)
{
    SLM_SCOPED(slm_window, window, slm_window_free);
    slm_board board = (slm_board)fit->options->board;
    SLM_TRY(slm_ranking_window(fit->search, slm_final_ranking(fit->search), count, &window, ctx));
    slm_cost code = slm_work_cost((slm_work){"window_features_q", .written = 1}, board);
    double hop = (double)window.hop, channels = (double)window.channel_count;
    slm_cost stream = slm_work_cost((slm_work){"window_push", 1, hop, hop * channels, 0}, board);
    for (size_t f = 0; f < window.feature_count; f++)
        code.instructions += slm_feature_cost(&window.features[f], board).instructions;
    double bytes =
        18.0 * (double)window.channel_count + 4; /* at the widest precision, and padding */
    for (size_t f = 0; f < window.feature_count; f++)
        bytes += slm_feature_cost(&window.features[f], board).flash;
    *out = (struct slm_budget){.bytes = (size_t)bytes,
                               .flash = (size_t)(bytes + MARGIN * (code.flash + stream.flash)),
                               .instructions =
                                   (size_t)(MARGIN * (code.instructions + stream.instructions))};
    return SLIMELM_OK;
}

static double share(size_t taken, size_t allowed)
{
    return allowed ? (double)taken / (double)allowed : 0;
}

static size_t left(size_t allowed, size_t taken)
{
    return !allowed ? 0 : allowed > taken ? allowed - taken : 1;
}

/* The method gets what the window leaves. A linear fit has no size of its own to choose. */
static slimelm_status attempt(const slm_window_fit *fit, size_t count, slimelm_model **out,
                              slm_use *use, slm_ctx *ctx)
{
    slimelm_options inner = *fit->options;
    slm_window_fit own = *fit;
    struct slm_budget taken;
    own.options = &inner;
    inner.precision = slm_budget_precision(fit->options);
    SLM_GIVEN(&inner, precision) |= inner.precision != fit->options->precision;
    SLM_TRY(window_share(fit, count, &taken, ctx));
    inner.max_bytes = fit->linear ? 0 : left(inner.max_bytes, taken.bytes);
    inner.max_flash = fit->linear ? 0 : left(inner.max_flash, taken.flash);
    inner.max_instructions = fit->linear ? 0 : left(inner.max_instructions, taken.instructions);
    SLM_GIVEN(&inner, max_bytes) = inner.max_bytes > 0;
    SLM_GIVEN(&inner, max_flash) = inner.max_flash > 0;
    SLM_GIVEN(&inner, max_instructions) = inner.max_instructions > 0;
    SLM_TRY(slm_fit_on_features(&own, count, out, ctx));
    return slm_measure_use(*out, fit->options, use, ctx);
}

static slimelm_status refuse(const slimelm_options *options, struct slm_budget taken, slm_ctx *ctx)
{
    bool bytes = share(taken.bytes, options->max_bytes) > 1;
    bool flash = share(taken.flash, options->max_flash) > 1;
    return slm_fail(ctx, SLIMELM_ELIMIT,
                    "--max-%s is too small: a window with a single feature needs %zu",
                    bytes   ? "bytes"
                    : flash ? "flash"
                            : "instructions",
                    bytes   ? taken.bytes
                    : flash ? taken.flash
                            : taken.instructions);
}

slimelm_status slm_affordable_features(const slm_window_fit *fit, size_t *count, slm_ctx *ctx)
{
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    size_t fits = 0, fails = *count + 1;
    slm_use use = {0};
    for (size_t tried = *count; fits + 1 < fails; tried = (fits + fails) / 2) {
        SLM_SCOPED(slimelm_model *, model, slm_model_release);
        SLM_TRY(attempt(fit, tried, &model, &use, &quiet));
        *(use.ratio <= 1 ? &fits : &fails) = tried;
    }
    *count = fits;
    return fits ? SLIMELM_OK : refuse(fit->options, use.taken, ctx);
}

static slimelm_status leave_room(const slm_window_fit *fit, size_t *count, slm_ctx *ctx)
{
    const slimelm_options *o = fit->options;
    for (struct slm_budget taken; *count > 1; --*count) {
        SLM_TRY(window_share(fit, *count, &taken, ctx));
        if (fmax(share(taken.bytes, o->max_bytes), share(taken.flash, o->max_flash)) <=
                1 - METHOD_SHARE &&
            share(taken.instructions, o->max_instructions) <= 1 - METHOD_SHARE / 2)
            break;
    }
    return SLIMELM_OK;
}

slimelm_status slm_fit_within_budget(const slm_window_fit *fit, size_t count, slimelm_model **out,
                                     slm_ctx *ctx)
{
    const slimelm_options *o = fit->options;
    if (!slm_has_budget(o))
        return slm_fit_on_features(fit, count, out, ctx);
    if (!fit->linear)
        SLM_TRY(leave_room(fit, &count, ctx));
    for (;; count = 2 * count / 3) {
        SLM_SCOPED(slimelm_model *, model, slm_model_release);
        slm_use use = {0};
        slimelm_status status = attempt(fit, count, &model, &use, ctx);
        if (status == SLIMELM_ELIMIT && count == 1)
            return slm_explain(ctx, status, "with what the window leaves of the budget");
        if (status != SLIMELM_OK && status != SLIMELM_ELIMIT)
            return status;
        if (status == SLIMELM_OK && use.ratio > 1 && count == 1)
            return refuse(o, use.taken, ctx);
        if (status != SLIMELM_OK || use.ratio > 1)
            continue;
        if (o->max_bytes) {
            slm_model_set_detail(model, "max_bytes", (double)o->max_bytes);
            slm_model_set_detail(model, "bytes", (double)use.taken.bytes);
        }
        SLM_TRY(slm_model_set_budget(model,
                                     (struct slm_budget){o->max_bytes, o->max_flash,
                                                         o->max_instructions, (slm_board)o->board,
                                                         use.taken.speed},
                                     ctx));
        *out = model;
        model = NULL;
        return SLIMELM_OK;
    }
}
