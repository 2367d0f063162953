/* Whether PREFIX_unfamiliar flags the rows that the model's guard does. */
#include "compile/check.h"
#include "stage/encode/transform.h"
#include "stage/guard/guard.h"
#include "stage/guard/lower.h"

/* A flag may differ where the score is within this factor of 1, and in this share of other rows. */
#define NEAR_ONE 0.75
#define MOST_MISFLAGGED 0.02

slimelm_status slm_try_guard(const slm_program *p, const double *raw, size_t rows,
                             const char **fault, slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, machine, slm_machine_free);
    const slm_routine *unfamiliar = slm_routine_named(p, "unfamiliar");
    const slm_encoder *encoder = &p->model->encoder;
    double *x, *work, score, misflagged = 0;
    if (!unfamiliar || encoder->input_count == 0)
        return SLIMELM_OK;
    SLM_TRY(slm_machine_create(p, &machine, ctx));
    SLM_NEW(ctx, &machine.memory, x, encoder->features);
    SLM_NEW(ctx, &machine.memory, work, 2 * encoder->features);
    for (size_t r = 0; r < rows; r++, raw += encoder->input_count) {
        slm_encode_row(encoder, raw, x);
        slm_guard_scores(p->model->guard, x, 1, work, &score);
        slm_machine_put_inputs(&machine, raw);
        misflagged +=
            slm_machine_run(&machine, unfamiliar) ? score < NEAR_ONE : score > 1 / NEAR_ONE;
    }
    if (misflagged > MOST_MISFLAGGED * (double)rows)
        *fault = "its guard would flag other rows";
    return SLIMELM_OK;
}

slimelm_status slm_check_guard(const slm_checked *c, json_t **summary, slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, machine, slm_machine_free);
    const slm_routine *unfamiliar = slm_routine_named(c->program, "unfamiliar");
    double *scores;
    size_t changed = 0;
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    if (!unfamiliar)
        return SLIMELM_OK;
    SLM_TRY(slm_machine_create(c->program, &machine, ctx));
    SLM_NEW(ctx, &machine.memory, scores, c->rows);
    SLM_TRY(
        slm_guard_rows(c->program->model, c->table, slm_all_rows(c->table), scores, NULL, &quiet));
    for (size_t r = 0; r < c->rows; r++) {
        SLM_TRY(slm_poll(ctx));
        slm_machine_put(&machine, c->program->in, slm_checked_row_alone(c, r));
        changed += slm_machine_run(&machine, unfamiliar) != (scores[r] > 1);
    }
    slm_json_set(summary, "unfamiliar_changed", slm_json_count(changed));
    return SLIMELM_OK;
}
