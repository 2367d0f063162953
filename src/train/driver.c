#include "train/driver.h"

#include "compile/program.h"
#include "data/roles/roles.h"
#include "data/split/ties.h"
#include "fit/earlier_image.h"
#include "fit/fitter.h"
#include "fit/interface.h"
#include "fit/scores/held_out.h"
#include "model/budget.h"
#include "train/budget.h"
#include "train/finish.h"
#include "train/precision.h"

slimelm_status slm_prepare_table(const slimelm_table **table, const slimelm_options *options,
                                 bool more_to_come, slm_roles *out, slm_ctx *ctx)
{
    const slm_front_fitter *front = slm_find_front(*table, options);
    if (options->mounting > 0 && !(front && front->takes_mounting))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "only kernels over a --window can train for a --mounting that turns; "
                        "leave it out");
    if (front && (options->increasing || options->decreasing || options->tolerance > 0))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--%s is for a table, whose answer follows from one row; a model of "
                        "samples can keep only --bounds",
                        options->increasing   ? "increasing"
                        : options->decreasing ? "decreasing"
                                              : "tolerance");
    if (front)
        return front->assign_roles(table, options, out, ctx);
    SLM_TRY((more_to_come ? slm_assign_first_roles : slm_assign_roles)(*table, options, out, ctx));
    return slm_obey_ties(*table, options, out, ctx);
}

/* Gives how many of them were fitted. The rest wait for held-out rows. */
static slimelm_status add_side_stages(slm_problem problem, slimelm_model *model, size_t *count,
                                      slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_data own = *problem.data; /* the method may have dropped or bent some features */
    own.features = model->encoder.features;
    problem.data = &own;
    const slm_side_fitter *side;
    for (*count = 0; (side = slm_side_stage(&problem, *count)) && side->fit; ++*count) {
        if (*count == 0) {
            slm_rows all;
            double *raw;
            SLM_TRY(
                slm_sample_inputs(problem.examples, model, own.rows, &scratch, &all, &raw, ctx));
            SLM_TRY(slm_encode_inputs(model, raw, own.rows, &scratch, &own.x, ctx));
        }
        size_t size, before = slm_model_numbers(model);
        SLM_TRY(slm_size_side_stage(&problem, *count, model, &size, ctx));
        SLM_TRY(side->fit(&problem, size, model, ctx));
        /* The size that was chosen is known among the trials by its numbers. */
        model->validation.numbers = slm_model_numbers(model);
        for (size_t k = 0; k < model->trial_count; k++)
            model->trials[k].numbers += model->validation.numbers - before;
    }
    for (size_t k = *count; (side = slm_side_stage(&problem, k)); k++)
        SLM_ASSERT(!side->fit); /* the table lists them before any that waits */
    return SLIMELM_OK;
}

static slimelm_status train_at_precision(const slm_spec *spec, const slm_problem *given,
                                         slm_attempt *a, slm_ctx *ctx)
{
    SLM_TRY(slm_fit_budget(spec, given, a, ctx));
    slm_problem problem = slm_attempt_problem(a, given);
    const slm_front_search *front = problem.examples->front;
    slimelm_model *model = a->model;
    size_t fitted;
    model->precision = problem.precision;
    if (a->shrunk)
        slm_note(ctx, "the output weights were made smaller, so that %s can hold them",
                 slm_precision_names[problem.precision]);
    slm_note_if_constant(model, ctx);
    if (front)
        SLM_TRY(front->fitter->state_score(front->state, problem.examples, model, ctx));
    SLM_TRY(slm_measure_missing_errors(problem.examples, model, ctx));
    SLM_TRY(add_side_stages(problem, model, &fitted, ctx));
    return slm_record_budget(&problem, fitted, model, ctx);
}

/* Trains for int8, and then for wider precisions for as long as rounding spoils the model. */
static slimelm_status choose_precision(const slm_spec *spec, slm_problem problem, slm_attempt *best,
                                       slm_ctx *ctx)
{
    SLM_SCOPED(slm_rounding, least, slm_rounding_free);
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    for (problem.precision = SLM_INT8; problem.precision >= SLM_FLOAT; problem.precision--) {
        SLM_SCOPED(slm_attempt, a, slm_attempt_free);
        SLM_SCOPED(slm_rounding, rounding, slm_rounding_free);
        slimelm_status status = train_at_precision(spec, &problem, &a, best->model ? &quiet : ctx);
        if (status == SLIMELM_ELIMIT && best->model) /* nothing so wide fits */
            break;
        SLM_TRY(status);
        SLM_TRY(slm_measure_rounding(slm_attempt_problem(&a, &problem).examples, a.model, &rounding,
                                     &quiet));
        if (!best->model || slm_is_worth_widening(&least, &rounding)) {
            slm_attempt_free(best);
            slm_rounding_free(&least);
            *best = a;
            least = rounding;
            a = (slm_attempt){0};
            rounding = (slm_rounding){0};
        }
        if (least.harmless)
            break;
    }
    if (least.fault.length > 0)
        return slm_fail(ctx, SLIMELM_ELIMIT,
                        "%s, and no wider precision that was tried both fits and holds it; raise "
                        "the budget, or give --precision double",
                        least.fault.data);
    if (best->model->precision != SLM_INT8)
        slm_note(ctx, "the model was made for %s, since int8 would spoil it",
                 slm_precision_names[best->model->precision]);
    return SLIMELM_OK;
}

/* Firmware that was written for an earlier model has the scales of that one's precision. */
static bool keeps_precision(const slimelm_options *o, const slm_interface *like)
{
    const struct slm_budget *earlier = like ? like->model->budget : NULL;
    return slm_kept_terms(like) ||
           (slm_chooses_precision(o) ? (earlier && (earlier->flash || earlier->instructions)) ||
                                           (like && o->tolerance > 0)
                                     : like && !slm_is_for_device(o));
}

static slimelm_status count_bytes(const slimelm_model *model, size_t *bytes, slm_ctx *ctx)
{
    SLM_SCOPED(slm_program, program, slm_program_free);
    SLM_TRY(slm_lower(model, model->precision, &slm_default_options, &program, ctx));
    *bytes = slm_program_bytes(&program);
    return SLIMELM_OK;
}

/* Keeps the smaller of the integer models that meet the tolerance, and turns to floating point only
 * if neither does. If nothing does, the reason given is int16's. */
static slimelm_status meet_tolerance(const slm_spec *spec, slm_problem problem, slm_attempt *best,
                                     slm_ctx *ctx)
{
    static const int order[] = {SLM_INT16, SLM_INT8, SLM_FLOAT, SLM_DOUBLE};
    size_t least = SIZE_MAX, bytes;
    slm_ctx later = *ctx;
    slimelm_error why = {0};
    later.err = &why;
    for (size_t k = 0; k < SLM_LENGTH(order) && (slm_is_integer(order[k]) || !best->model); k++) {
        SLM_SCOPED(slm_attempt, a, slm_attempt_free);
        problem.precision = order[k];
        later.quiet = ctx->quiet || best->model;
        slimelm_status status = train_at_precision(spec, &problem, &a, k ? &later : ctx);
        if (status == SLIMELM_ELIMIT)
            continue;
        if (status && k && ctx->err)
            *ctx->err = why;
        SLM_TRY(status);
        SLM_TRY(count_bytes(a.model, &bytes, ctx));
        if (bytes >= least)
            continue;
        least = bytes;
        slm_attempt_free(best);
        *best = a;
        a = (slm_attempt){0};
        /* More nodes than this could not take fewer bytes. */
        problem.keep = slm_min(problem.keep, problem.examples->data.features + best->size * 3 / 2);
    }
    return best->model ? SLIMELM_OK : SLIMELM_ELIMIT;
}

static slimelm_status train(const slm_spec *spec, slm_problem problem, slimelm_model **out,
                            slm_ctx *ctx)
{
    const slimelm_options *o = &spec->options;
    SLM_SCOPED(slm_attempt, a, slm_attempt_free);
    bool chooses = slm_chooses_precision(o) && !keeps_precision(o, problem.like);
    SLM_TRY(!chooses           ? train_at_precision(spec, &problem, &a, ctx)
            : o->tolerance > 0 ? meet_tolerance(spec, problem, &a, ctx)
                               : choose_precision(spec, problem, &a, ctx));
    *out = a.model;
    a.model = NULL;
    return SLIMELM_OK;
}

slimelm_status slm_train_examples(const slm_spec *spec, const slm_examples *examples,
                                  slimelm_model **out, slm_ctx *ctx)
{
    slm_problem problem = slm_problem_of(spec->method, &spec->options, NULL);
    problem.examples = examples;
    return train(spec, problem, out, ctx);
}

static void free_search(slm_front_search *search)
{
    if (search->state)
        search->fitter->free(search->state);
}

static slimelm_status train_with_front(const slm_spec *spec, slm_problem problem,
                                       const slm_front_fitter *fitter, slimelm_model **out,
                                       slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    SLM_SCOPED(slm_front_search, front, free_search);
    slm_examples learnt = slm_examples_like(problem.examples);
    front.fitter = fitter;
    learnt.front = &front;
    problem.examples = &learnt;
    const slm_side_fitter *side;
    for (size_t k = 0; (side = slm_side_stage(&problem, k)); k++)
        if (side->choose_rows)
            SLM_TRY(side->choose_rows(&learnt, &scratch, &learnt.rows, ctx));
    SLM_TRY(fitter->search(&problem, &front, ctx));
    return train(spec, problem, out, ctx);
}

slimelm_status slm_train_rows(const slm_training *t, slm_rows rows, slimelm_model **out,
                              slm_ctx *ctx)
{
    SLM_SCOPED(slm_interface, like, slm_interface_free);
    SLM_SCOPED(slm_examples, examples, slm_examples_free);
    slm_roles roles = *t->roles;
    slm_spec spec;
    SLM_TRY(slm_spec_settle(t->spec, roles.task, rows.count, &spec, ctx));
    examples = (slm_examples){.table = t->table, .roles = &roles, .rows = rows};
    slm_problem problem = slm_problem_of(spec.method, &spec.options, NULL);
    problem.examples = &examples;
    if (spec.options.like) {
        SLM_TRY(slm_load_like(&spec.options, &like, ctx));
        SLM_TRY(slm_interface_narrow(&like, t->table, &examples.memory, &roles, ctx));
        like.frees_scales = t->frees_scales;
        problem.like = &like;
        if (keeps_precision(&spec.options, &like))
            problem.precision = like.precision;
    }
    const slm_front_fitter *front = slm_find_front(t->table, &spec.options);
    if (!front) {
        SLM_TRY(slm_encode_examples(&problem, &examples, ctx));
        return train(&spec, problem, out, ctx);
    }
    return train_with_front(&spec, problem, front, out, ctx);
}
