#include "stage/interval/check.h"

#include "compile/fidelity.h"
#include "stage/interval/predict.h"

#include <float.h>

/* Puts the export's lower bounds in bounds[0], and its upper ones in bounds[1]. */
static slimelm_status run_export(const slm_checked *c, const slm_routine *interval,
                                 double *const bounds[2], slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, machine, slm_machine_free);
    const slm_program *p = c->program;
    SLM_TRY(slm_machine_create(p, &machine, ctx));
    for (size_t r = 0; r < c->rows; r++) {
        SLM_TRY(slm_poll(ctx));
        if (p->stream.push && interval->parameters[0] == p->stream.record)
            slm_checked_push(c, &machine, r);
        else if (p->stream.push)
            slm_machine_put(&machine, p->in, slm_checked_row_alone(c, r));
        else
            slm_machine_put_inputs(&machine, slm_checked_row(c, r));
        slm_machine_run(&machine, interval);
        for (size_t side = 0; side < 2; side++)
            slm_machine_get(&machine, interval->parameters[1 + side],
                            bounds[side] + r * p->outputs);
    }
    return SLIMELM_OK;
}

static bool holds(double *const bounds[2], size_t at, double truth)
{
    return bounds[0][at] <= truth && truth <= bounds[1][at];
}

slimelm_status slm_check_interval(const slm_checked *c, double level, json_t **summary,
                                  slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_program *p = c->program;
    size_t count = slm_times(c->rows, p->outputs), scored = 0;
    double *exact[2], *exported[2], most = 0, held[2] = {0};
    slm_ctx quiet = *ctx;
    quiet.quiet = true; /* the rows have been read once */
    for (size_t side = 0; side < 2; side++) {
        SLM_NEW(ctx, &scratch, exact[side], count);
        SLM_NEW(ctx, &scratch, exported[side], count);
    }
    SLM_TRY(slm_predict_interval(p->model, c->table, slm_all_rows(c->table), level, exact[0],
                                 exact[1], &quiet));
    SLM_TRY(run_export(c, slm_routine_named(p, "interval"), exported, ctx));
    for (size_t at = 0; at < count; at++) {
        for (size_t side = 0; side < 2; side++)
            most = fmax(most, fmin(fabs(exact[side][at] - exported[side][at]), DBL_MAX));
        if (!c->truth || isnan(c->truth[at]))
            continue;
        scored++;
        held[0] += holds(exact, at, c->truth[at]);
        held[1] += holds(exported, at, c->truth[at]);
    }
    slm_json_set(summary, "interval_max_error", slm_json_number(most));
    if (!scored)
        return SLIMELM_OK;
    slm_json_set(summary, "coverage", slm_json_number(held[0] / (double)scored));
    slm_json_set(summary, "exported_coverage", slm_json_number(held[1] / (double)scored));
    return slm_require_coverage(p, level, held[0] / (double)scored, held[1] / (double)scored,
                                scored, ctx);
}
