#include "train/audit.h"

#include "train/train.h"
#include "validate/ties.h"

#include <stdio.h>

/* The stricter score is a quick one: with `auto` at low effort, these keep it below the time of
 * the training itself. */
enum { PARTS = 3, MOST_ROWS = 1500, LOW_EFFORT = 0, GAPS_IN_TABLE = 200 };

static void describe(const slm_outcomes *o, char out[static 96])
{
    double sum = 0, mean;
    for (size_t t = 0; t < o->targets && !o->classes; t++) {
        double variance = slm_truth_variance(o, t, &mean);
        sum += slm_squared_error(o, t) / (variance > 0 ? variance : 1);
    }
    if (o->classes)
        snprintf(out, 96, "accuracy %.1f%%, log loss %.2f", 100 * slm_accuracy(o), slm_log_loss(o));
    else
        snprintf(out, 96, "relative RMSE %.3g", sqrt(sum / (double)o->targets));
}

static slimelm_status leave_out(slm_roles *roles, size_t column, slm_arena *arena, slm_ctx *ctx)
{
    size_t count = 0;
    SLM_COPY(ctx, arena, roles->inputs, roles->inputs, roles->input_count);
    SLM_COPY(ctx, arena, roles->kinds, roles->kinds, roles->input_count);
    for (size_t k = 0; k < roles->input_count; k++)
        if (roles->inputs[k] != column) {
            roles->inputs[count] = roles->inputs[k];
            roles->kinds[count++] = roles->kinds[k];
        }
    roles->input_count = count;
    return SLIMELM_OK;
}

/* Cross-validates without `column`: on its groups if it is `grouped`, and otherwise on blocks. */
static slimelm_status cross_validate(const slm_training *t, size_t column, bool grouped,
                                     char out[static 96], slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    SLM_SCOPED(slm_split, split, slm_split_free);
    SLM_SCOPED(slm_outcomes, outcomes, slm_outcomes_free);
    slm_roles roles = *t->roles;
    slimelm_options options = *t->options;
    slm_training stricter = {t->table, &roles, &options, t->train};
    options.effort = LOW_EFFORT;
    SLM_TRY(leave_out(&roles, column, &scratch, ctx));
    if (grouped)
        roles.group = column;
    else
        roles.layout = (slm_layout){SLM_SPLIT_BLOCKS, t->roles->rows.count / GAPS_IN_TABLE + 1};
    SLM_TRY(slm_spaced_rows(t->roles->rows, MOST_ROWS, &scratch, &roles.rows, ctx));
    slm_split_plan plan = {.parts = PARTS, .seed = options.seed, .exact = true};
    SLM_TRY(slm_split_rows(t->table, &roles, roles.rows, plan, &split, ctx));
    if (!split.count)
        return SLIMELM_OK;
    SLM_TRY(slm_predict_folds(&stricter, &split, roles.rows, &outcomes, ctx));
    describe(&outcomes, out);
    return SLIMELM_OK;
}

/* A training that fails on fewer rows must not lose the model that is already made. */
static slimelm_status stricter_score(const slm_training *t, size_t column, bool grouped,
                                     char out[static 96], slm_ctx *ctx)
{
    slimelm_error err;
    slm_ctx own = *ctx;
    own.err = &err;
    own.lends = true; /* the folds are few */
    snprintf(out, 96, "no score, for want of rows");
    slimelm_status status = cross_validate(t, column, grouped, out, &own);
    if (status == SLIMELM_ECANCELLED || status == SLIMELM_ENOMEM)
        return slm_fail(ctx, status, "%s", err.message);
    return SLIMELM_OK;
}

static bool reads_column(const slimelm_model *model, size_t column)
{
    for (size_t k = 0; model && k < model->encoder.input_count; k++)
        if (model->encoder.inputs[k].column == column)
            return true;
    return !model;
}

slimelm_status slm_audit(const slm_training *t, const slimelm_model *model, slm_ctx *ctx)
{
    const slm_roles *roles = t->roles;
    if (ctx->quiet || !ctx->call->options->on_note || roles->group != SLM_NO_COLUMN ||
        roles->layout.kind != SLM_SPLIT_ROWS ||
        (roles->task != SLM_TASK_CLASSIFICATION && roles->task != SLM_TASK_REGRESSION))
        return SLIMELM_OK;
    slm_ties ties;
    char score[96];
    SLM_TRY(slm_find_ties(t->table, roles, &ties, ctx));
    if (ties.category != SLM_NO_COLUMN) {
        SLM_TRY(stricter_score(t, ties.category, true, score, ctx));
        slm_note(ctx,
                 "column '%.80s' nearly gives the %s. If it names a recording, machine or person, "
                 "give it to --group: holding its values out in turn gives %s",
                 slm_column_name(t->table, ties.category),
                 roles->task == SLM_TASK_CLASSIFICATION ? "class" : "target", score);
    }
    if (ties.clock != SLM_NO_COLUMN && (ties.runs || reads_column(model, ties.clock))) {
        SLM_TRY(stricter_score(t, ties.clock, false, score, ctx));
        slm_note(
            ctx,
            "column '%.80s' runs like a clock, so a model can learn when things happened, and "
            "fail on a new recording. Leave it out with --ignore, or give --time-order (or "
            "--group, if it numbers recordings): without it, holding out blocks of rows gives %s",
            slm_column_name(t->table, ties.clock), score);
    } else if (ties.neighbours && ties.category == SLM_NO_COLUMN) {
        SLM_TRY(stricter_score(t, SLM_NO_COLUMN, false, score, ctx));
        slm_note(ctx,
                 "neighbouring rows are far more alike than others, as in a recording, so a score "
                 "on random rows may be too good. Give --group COL or --time-order: holding out "
                 "blocks of rows gives %s",
                 score);
    }
    return SLIMELM_OK;
}
