/* The search for a small model that predicts as the committee does.
 *
 * A model's cost is ln(estimated loss) + price x ln(numbers). The candidates are a constant, a
 * linear model, and networks that grow by about 40% at a time until the cost has risen twice. The
 * cheapest then sheds features, and is trained to the end. */
#include "train/auto.h"

#include "methods/network/grow.h"

#include <string.h>

static const slm_study *study_of(const slm_student *s)
{
    return s->committee->study;
}

/* Under a byte budget, the most accurate model that fits is wanted. */
static double price(const slm_student *s)
{
    const slm_study *study = study_of(s);
    double usual = study->data.classes ? 0.02 : 0.015;
    return SLM_GIVEN(study->options, max_bytes) ? usual / 10 : usual;
}

/* Gains far below these do not matter to anyone. */
static double padded_loss(const slm_student *s, const slm_trial *trial)
{
    return trial->loss + (study_of(s)->data.classes ? 0.05 : 0.002);
}

static double cost_of(const slm_student *s, const slm_trial *trial)
{
    return log(padded_loss(s, trial)) + price(s) * log((double)trial->numbers + 5);
}

static size_t node_limit(const slm_student *s)
{
    const slimelm_options *options = study_of(s)->options;
    return SLM_GIVEN(options, keep) ? options->keep : SIZE_MAX;
}

static const slm_member *leading_member(const slm_committee *c, bool with_nodes)
{
    const slm_member *best = NULL;
    for (const slm_member *m = c->member; m < c->member + c->count; m++)
        if ((m->design.nodes > 0) == with_nodes && m->design.kind != SLM_NODE_GAUSSIAN &&
            (!best || m->loss < best->loss))
            best = m;
    return best ? best : c->member;
}

/* `length` scales the work. */
static slimelm_status train(const slm_student *s, const slm_lesson *lesson, slm_net *net,
                            double length, slm_ctx *ctx)
{
    const slm_study *study = study_of(s);
    double blocks = (double)lesson->train.blocks, work = length * study->effort;
    double decay = leading_member(s->committee, net->nodes > 0)->design.decay;
    slm_plan plan = {.decay = study->options->distil ? fmin(decay, 1) * 0.03 : decay,
                     .rate = 0.02,
                     .tolerance = 3e-5 / length,
                     .fix_nodes = !study->options->refine,
                     .seed = study->options->seed + slm_net_length(net)};
    if (!net->nodes) {
        plan.iterations = 100;
    } else {
        plan.steps = blocks < 20 ? 0 : (size_t)(work * 150 * sqrt(blocks));
        plan.iterations = (size_t)(work * (plan.steps ? 400 / blocks : 80));
    }
    return slm_net_fit(net, &lesson->train, &plan, ctx);
}

/* Scores a trained candidate, and keeps a copy if it is the best so far. */
static slimelm_status consider(slm_student *s, const slm_lesson *lesson, const slm_net *net,
                               double *cost, slm_ctx *ctx)
{
    slm_trial trial;
    SLM_TRY(slm_estimate_trial(s->committee, lesson, net, &trial, ctx));
    *cost = cost_of(s, &trial);
    if (trial.nodes > node_limit(s))
        return SLIMELM_OK;
    if (s->trial_count < SLM_MAX_TRIALS)
        s->trials[s->trial_count++] = trial;
    if (s->best.p && !(*cost < s->cost))
        return SLIMELM_OK;
    s->cost = *cost;
    s->chosen = trial;
    slm_net_free(&s->best);
    return slm_net_copy(net, 0, &s->best, ctx);
}

/* Some of the committee's trained nodes, by their members' shares, and some freshly drawn. */
static slimelm_status make_pool(const slm_student *s, size_t more, slm_node_kind kind,
                                slm_random *random, slm_net *pool, slm_ctx *ctx)
{
    const slm_study *study = study_of(s);
    const slm_committee *c = s->committee;
    size_t drawn = 24 + more, size = 2 * drawn + 2 * more, filled = 0;
    SLM_TRY(slm_net_create(size, study->data.features, s->lesson.train.scores, false, pool, ctx));
    for (size_t tries = 0; study->options->refine && filled < size - drawn && tries < 40 * size;
         tries++) {
        const slm_member *m = &c->member[slm_random_below(random, c->count)];
        const slm_net *net = &m->net[slm_random_below(random, study->folds)];
        if (net->nodes && m->design.kind == kind &&
            slm_random_uniform(random, 0, 0.5) < m->share + 0.02)
            slm_net_copy_node(net, slm_random_below(random, net->nodes), pool, filled++);
    }
    const slm_data *sample = &study->fold[0].sample;
    size_t half = (size - filled) / 2;
    SLM_TRY(slm_study_draw(study, sample, kind, 1, random, pool, filled, half, ctx));
    return slm_study_draw(study, sample, kind, 2, random, pool, filled + half, size - filled - half,
                          ctx);
}

static slimelm_status enlarge(const slm_student *s, const slm_net *net, size_t more,
                              slm_node_kind kind, slm_random *random, slm_net *out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_net, pool, slm_net_free);
    SLM_TRY(make_pool(s, more, kind, random, &pool, ctx));
    SLM_TRY(slm_net_grow(net, &pool, more, &s->lesson.train, 8 + net->nodes / 16, out, ctx));
    return train(s, &s->lesson, out, 1, ctx);
}

static slimelm_status grow(slm_student *s, slm_net *net, slm_ctx *ctx)
{
    const slm_study *study = study_of(s);
    slm_random random = slm_random_start(study->options->seed, "auto student", 0);
    size_t most = SLM_GIVEN(study->options, keep) ? study->options->keep
                                                  : (size_t)(360 * sqrt(study->effort));
    double least = INFINITY, gaussian = 0, all = 0;
    for (const slm_member *m = s->committee->member; m < s->committee->member + s->committee->count;
         m++) {
        all += m->design.nodes ? m->share : 0;
        gaussian += m->design.kind == SLM_NODE_GAUSSIAN ? m->share : 0;
    }
    for (size_t rises = 0; net->nodes < most && rises < 2;) {
        size_t more = slm_min(slm_max((net->nodes * 2 + 2) / 5, 1), most - net->nodes);
        /* Stop if even a perfect copy of the committee would cost too much at this size. */
        slm_trial ideal = {.loss = s->committee->loss,
                           .numbers = (net->nodes + more) * (net->features + net->scores)};
        if (!study->data.classes)
            ideal.loss = sqrt(2 * ideal.loss / (double)net->scores);
        if (cost_of(s, &ideal) > s->cost)
            break;
        SLM_TRY(slm_progress(ctx, "growing a small model",
                             log1p((double)net->nodes) / log1p((double)most)));
        SLM_SCOPED(slm_net, larger, slm_net_free);
        double cost = INFINITY;
        for (int g = 0; g < 2; g++) {
            if (g ? gaussian <= 0.2 * all : gaussian > 2 * all)
                continue;
            SLM_SCOPED(slm_net, next, slm_net_free);
            double c;
            SLM_TRY(
                enlarge(s, net, more, g ? SLM_NODE_GAUSSIAN : SLM_NODE_TANH, &random, &next, ctx));
            SLM_TRY(consider(s, &s->lesson, &next, &c, ctx));
            if (!larger.p || c < cost) {
                cost = c;
                slm_net_move(&next, &larger);
            }
        }
        slm_net_move(&larger, net);
        rises = cost < least ? 0 : rises + 1;
        least = fmin(least, cost);
    }
    return SLIMELM_OK;
}

/* Tries the best model without up to `*most` features. Sets `*most` to 0 when none should go. */
static slimelm_status shed_once(slm_student *s, size_t *most, slm_ctx *ctx)
{
    SLM_SCOPED(slm_net, net, slm_net_free);
    SLM_SCOPED(slm_lesson, lesson, slm_lesson_free);
    SLM_ARENA(memory);
    size_t d = s->best.features;
    bool *keep;
    SLM_NEW(ctx, &memory, keep, d);
    /* The rise in a row's loss that the numbers saved would pay for. Training wins some back. */
    double allowance = 3 * price(s) / (double)(d + s->best.scores) * padded_loss(s, &s->chosen);
    if (!study_of(s)->data.classes)
        allowance *= s->chosen.loss * (double)s->best.scores;
    SLM_TRY(slm_prune_features(&s->best, &s->lesson.train, allowance, *most, keep, &net, ctx));
    size_t dropped = d - net.features;
    if (!dropped) {
        *most = 0;
        return SLIMELM_OK;
    }
    double before = s->cost, cost;
    SLM_TRY(slm_lesson_narrow(&s->lesson, keep, &lesson, ctx));
    SLM_TRY(train(s, &lesson, &net, 1, ctx));
    SLM_TRY(consider(s, &lesson, &net, &cost, ctx));
    if (!(s->cost < before)) {
        *most = dropped / 2;
        return SLIMELM_OK;
    }
    for (size_t f = 0, i = 0; f < study_of(s)->data.features; f++)
        s->keep[f] = s->keep[f] && keep[i++];
    slm_lesson wider = s->lesson;
    s->lesson = lesson;
    lesson = wider;
    *most = slm_min(*most, net.features / 2);
    return SLIMELM_OK;
}

static slimelm_status polish(slm_student *s, slm_ctx *ctx)
{
    SLM_SCOPED(slm_net, net, slm_net_free);
    double cost;
    SLM_TRY(slm_net_copy(&s->best, 0, &net, ctx));
    SLM_TRY(train(s, &s->lesson, &net, 3, ctx));
    return consider(s, &s->lesson, &net, &cost, ctx);
}

slimelm_status slm_student_search(const slm_committee *committee, slm_student *s, slm_ctx *ctx)
{
    const slm_study *study = committee->study;
    size_t d = study->data.features, scores = slm_scores_for(&study->data);
    s->committee = committee;
    SLM_NEW(ctx, &s->memory, s->keep, d);
    memset(s->keep, true, d * sizeof *s->keep);
    SLM_TRY(slm_lesson_create(committee, &s->lesson, ctx));
    SLM_SCOPED(slm_net, net, slm_net_free);
    SLM_SCOPED(slm_net, linear, slm_net_free);
    double cost;
    SLM_TRY(slm_net_create(0, d, scores, false, &net, ctx));
    SLM_TRY(train(s, &s->lesson, &net, 1, ctx));
    SLM_TRY(consider(s, &s->lesson, &net, &cost, ctx));
    if (!d)
        return SLIMELM_OK;
    SLM_TRY(slm_net_create(0, d, scores, true, &linear, ctx));
    SLM_TRY(train(s, &s->lesson, &linear, 1, ctx));
    SLM_TRY(consider(s, &s->lesson, &linear, &cost, ctx));
    SLM_TRY(grow(s, &net, ctx));
    if (slm_head_width(&s->best) == 1)
        return SLIMELM_OK;
    for (size_t most = study->options->select_inputs ? d / 2 : 0; most;)
        SLM_TRY(shed_once(s, &most, ctx));
    return polish(s, ctx);
}

void slm_student_free(slm_student *student)
{
    slm_lesson_free(&student->lesson);
    slm_net_free(&student->best);
    slm_arena_free(&student->memory);
}
