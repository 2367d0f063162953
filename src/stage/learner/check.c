/* --check with --learn: each row is predicted and then learnt, by the export and by the same
 * routines in double precision, which is the model's own. */
#include "compile/check.h"
#include "compile/program.h"
#include "stage/learner/learner.h"

#include <float.h>

/* As PREFIX_learn takes it. What is unknown is NAN, which that refuses. */
static void fill_truth(const slm_checked *c, size_t row, double *truth)
{
    const slm_encoder *encoder = &c->program->model->encoder;
    bool classifies = encoder->task == SLM_TASK_CLASSIFICATION;
    for (size_t k = 0; k < c->program->outputs; k++) {
        size_t target = classifies ? 0 : k;
        double known = c->truth && target < encoder->target_count
                           ? c->truth[row * encoder->target_count + target]
                           : NAN;
        truth[k] = classifies ? known == (double)k : known;
    }
}

/* Returns whether the row was learnt. */
static bool predict_and_learn(slm_machine *m, const double *in, const double *truth, double *out)
{
    const slm_routine *learn = slm_routine_named(m->program, "learn");
    slm_machine_put(m, m->program->in, in);
    slm_machine_run(m, slm_routine_named(m->program, "learner_predict"));
    slm_machine_get(m, m->program->out, out);
    slm_machine_put(m, learn->parameters[2], truth);
    return slm_machine_run(m, learn) == 0;
}

slimelm_status slm_check_learner(const slm_checked *c, json_t **summary, slm_ctx *ctx)
{
    SLM_SCOPED(slm_program, wide, slm_program_free);
    SLM_SCOPED(slm_machine, own, slm_machine_free);
    SLM_SCOPED(slm_machine, exact, slm_machine_free);
    const slm_program *p = c->program;
    double *truth, *given, *right, error = 0;
    size_t learnt = 0;
    if (!p->options->learn)
        return SLIMELM_OK;
    SLM_TRY(slm_lower(p->model, SLM_DOUBLE, p->options, &wide, ctx));
    SLM_TRY(slm_machine_create(p, &own, ctx));
    SLM_TRY(slm_machine_create(&wide, &exact, ctx));
    SLM_NEW(ctx, &own.memory, truth, p->outputs);
    SLM_NEW(ctx, &own.memory, given, p->outputs);
    SLM_NEW(ctx, &own.memory, right, p->outputs);
    slm_machine_run(&own, slm_routine_named(p, "learner_reset"));
    slm_machine_run(&exact, slm_routine_named(&wide, "learner_reset"));
    for (size_t r = 0; r < c->rows; r++) {
        SLM_TRY(slm_poll(ctx));
        const double *in = slm_checked_row(c, r);
        fill_truth(c, r, truth);
        learnt += predict_and_learn(&own, in, truth, given);
        predict_and_learn(&exact, in, truth, right);
        for (size_t k = 0; k < p->outputs; k++)
            error = fmax(error, fmin(fabs(given[k] - right[k]), DBL_MAX));
    }
    slm_json_set(summary, "rows_learnt", slm_json_count(learnt));
    slm_json_set(summary, "learnt_max_error", slm_json_number(error));
    return SLIMELM_OK;
}
