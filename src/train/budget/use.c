#include "train/budget/use.h"

#include "compile/estimate.h"
#include "compile/lower.h"
#include "train/budget/like.h"

#include "fit/decision/decision.h"
#include <string.h>

static double share(size_t taken, size_t allowed)
{
    return allowed > 0 ? (double)taken / (double)allowed : 0;
}

/* `use` comes with the bytes of the size layout, unless this is that layout. */
static slimelm_status measure_layout(const slimelm_model *model, const slimelm_options *options,
                                     bool speed, slm_use *use, slm_ctx *ctx)
{
    SLM_SCOPED(slm_program, p, slm_program_free);
    slimelm_options shape = slm_default_options;
    shape.board = options->board;
    shape.optimise = speed;
    SLM_GIVEN(&shape, board) = SLM_GIVEN(&shape, optimise) = true;
    SLM_TRY(slm_lower(model, slm_budget_precision(options), &shape, &p, ctx));
    slm_cost cost = {0};
    if (options->max_flash > 0 || options->max_instructions > 0)
        cost = slm_estimate_for_budget(&p);
    use->taken = (struct slm_budget){speed ? use->taken.bytes : slm_program_bytes(&p),
                                     (size_t)cost.flash, (size_t)cost.instructions, p.board, speed};
    use->ratio = fmax(share(use->taken.bytes, options->max_bytes),
                      fmax(share(use->taken.flash, options->max_flash),
                           share(use->taken.instructions, options->max_instructions)));
    return SLIMELM_OK;
}

slimelm_status slm_measure_use(const slimelm_model *model, const slimelm_options *options,
                               slm_use *out, slm_ctx *ctx)
{
    slimelm_model kept = *model; /* the interface has a cost too */
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    kept.memory = (slm_arena){0};
    slimelm_status status = slm_keep_interface(options, &kept, &quiet);
    if (status == SLIMELM_OK)
        status = slm_reserve_rule(options, &kept, ctx);
    SLM_ARENA(arena);
    memcpy(&arena, &kept.memory, sizeof arena); /* which now frees it */
    SLM_TRY(status);
    model = &kept;
    SLM_TRY(measure_layout(model, options, false, out, ctx));
    if (options->max_instructions == 0)
        return SLIMELM_OK;
    slm_use quick = *out;
    SLM_TRY(measure_layout(model, options, true, &quick, ctx));
    if (quick.ratio <= fmax(out->ratio, 1))
        *out = quick;
    return SLIMELM_OK;
}

slimelm_status slm_budget_use(const slimelm_model *candidate, const slimelm_options *options,
                              double *ratio, slm_ctx *ctx)
{
    *ratio = 0;
    if (!slm_has_budget(options))
        return SLIMELM_OK;
    struct slm_ranges unknown = {0}; /* without any, it would be taken for a model of format 1 */
    slimelm_model model = *candidate;
    model.ranges = model.ranges ? model.ranges : &unknown;
    slm_use use;
    SLM_TRY(slm_measure_use(&model, options, &use, ctx));
    *ratio = use.ratio;
    return SLIMELM_OK;
}
