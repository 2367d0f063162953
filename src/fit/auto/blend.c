/* Stacking (Wolpert 1992; Breiman 1996): the members' shares a >= 0 minimise the loss of the
 * out-of-fold scores sum(a_m s_m), plus a ridge term that spreads the shares among equals. They
 * need not add up to 1, so the same fit calibrates the probabilities. The search is over u, with
 * a = u^2.
 *
 * Choosing the shares flatters that loss, so the one that is stated scores each fold at shares that
 * were chosen without it. */
#include "fit/auto/committee.h"

#include "base/parallel.h"
#include "fit/solve/calibration.h"
#include "fit/solve/network/gradient.h"
#include "fit/solve/network/lbfgs.h"

#include <string.h>

/* The ridge is a normal prior of deviation 0.35 on each share. A member with under SLIGHT of the
 * largest share is not worth running. */
#define RIDGE 8.0
#define SLIGHT 0.1F
#define NEGLIGIBLE 1e-6F
#define TOLERANCE 1e-5
#define DOMINANT_FOLD 0.9 /* of the weight, which leaves the others too little to choose shares */

/* The gain in log likelihood that a test at the 5% level asks of one parameter; less on few rows.
 */
enum { CLEAR_GAIN = 2, ROWS_A_GAIN = 6 };
enum { ITERATIONS = 30 };

double slm_held_loss(const slm_dataset *dataset, float *scores)
{
    double loss = 0;
    for (size_t k = 0; k < dataset->folds; k++)
        loss += slm_batch_loss(&dataset->fold[k].held, scores + dataset->fold[k].first);
    return loss;
}

/* Each sigmoid's score counts as a row of two classes. */
slimelm_status slm_calibrate(const slm_dataset *dataset, slm_member *member, slm_ctx *ctx)
{
    SLM_SCOPED(slm_data, held, slm_data_free);
    bool sigmoids = dataset->loss == SLM_LOSS_LOGISTIC;
    size_t width = dataset->scores, classes = sigmoids ? 2 : width, count = 0;
    double *scores;
    SLM_TRY(slm_data_create(dataset->held_length, 0, classes, classes, true, &held, ctx));
    SLM_NEW(ctx, &held.memory, scores, 2 * dataset->held_length);
    for (const slm_dataset_fold *f = dataset->fold; f < dataset->fold + dataset->folds; f++)
        for (size_t i = 0; i < f->held.rows; i++)
            for (size_t k = 0; k < width; k++) {
                size_t at = slm_place(i, width) + k * SLM_BLOCK, class = sigmoids ? 1 : k;
                scores[count * classes + class] = member->held[f->first + at];
                held.weight[count] = f->held.weight[i];
                if (f->held.t[at] == 1)
                    held.label[count] = (int32_t) class;
                count += class + 1 == classes;
            }
    held.rows = count;
    float factor = (float)slm_score_linear_fit(&held, scores, &(slm_trial){0});
    for (size_t i = 0; i < dataset->held_length; i++)
        member->held[i] *= factor;
    for (slm_net *net = member->net; net < member->net + dataset->folds; net++)
        for (size_t i = slm_head_at(net, 0); i < slm_net_length(net); i++)
            net->p[i] *= factor;
    return SLIMELM_OK;
}

typedef struct {
    const slm_committee *committee;
    double ridge;
    size_t left_out; /* a fold, or SIZE_MAX */
    float *scores;   /* work space */
} blending;

static void mix(const slm_committee *c, const float *u, size_t k, float *scores)
{
    const slm_dataset_fold *fold = &c->dataset->fold[k];
    size_t length = slm_score_count(&fold->held);
    memset(scores, 0, length * sizeof *scores);
    for (size_t m = 0; m < c->count; m++)
        if (u[m] != 0)
            slm_passes()->axpy(u[m] * u[m], c->member[m].held + fold->first, scores, length);
}

static double evaluate(void *user, const float *u, float *gradient)
{
    const blending *job = user;
    const slm_committee *c = job->committee;
    double value = 0;
    for (size_t m = 0; m < c->count; m++) {
        value += 0.5 * job->ridge * pow(u[m], 4);
        gradient[m] = (float)(2 * job->ridge * pow(u[m], 3));
    }
    for (size_t k = 0; k < c->dataset->folds; k++) {
        const slm_dataset_fold *fold = &c->dataset->fold[k];
        if (k == job->left_out)
            continue;
        mix(c, u, k, job->scores);
        value += slm_batch_loss(&fold->held, job->scores);
        for (size_t m = 0; m < c->count; m++)
            if (u[m] != 0)
                gradient[m] += 2 * u[m] *
                               slm_passes()->dot(job->scores, c->member[m].held + fold->first,
                                                 slm_score_count(&fold->held));
    }
    return value;
}

/* Starts with most on the best members, and drops the slight ones halfway. */
static slimelm_status fit_shares(const slm_committee *c, size_t left_out, float *u, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const slm_dataset *dataset = c->dataset;
    double least = INFINITY;
    float sum = 0;
    for (size_t m = 0; m < c->count; m++)
        least = fmin(least, c->member[m].loss);
    for (size_t m = 0; m < c->count; m++)
        sum += u[m] = (float)pow((least + 1e-30) / (c->member[m].loss + 1e-30), 4);
    for (size_t m = 0; m < c->count; m++)
        u[m] = sqrtf(u[m] / sum);
    /* For squared loss, a prior is in units of the noise's variance. */
    double unit = slm_dataset_regresses(dataset)
                      ? 2 * least / dataset->held_weight / (double)dataset->scores
                      : 1;
    blending job = {c, RIDGE * unit * (double)dataset->data.rows / dataset->evidence, left_out,
                    NULL};
    SLM_NEW(ctx, &memory, job.scores, dataset->held_length);
    slm_objective objective = {c->count, evaluate, &job, NULL, ITERATIONS, TOLERANCE, NULL};
    for (int pass = 0; pass < 2; pass++) {
        float most = 0;
        for (size_t m = 0; m < c->count; m++)
            most = fmaxf(most, u[m] * u[m]);
        for (size_t m = 0; m < c->count; m++)
            u[m] = u[m] * u[m] < (pass ? SLIGHT : NEGLIGIBLE) * most ? 0 : u[m];
        SLM_TRY(slm_lbfgs(&objective, u, ctx));
    }
    return SLIMELM_OK;
}

/* The last task sets the shares, and each other one a fold's scores. */
static slimelm_status blend_task(void *job, size_t k, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    slm_committee *c = job;
    const slm_dataset *dataset = c->dataset;
    float u[SLM_MAX_MEMBERS];
    bool others =
        k < dataset->folds && dataset->fold[k].held.total < DOMINANT_FOLD * dataset->held_weight;
    SLM_TRY(fit_shares(c, others ? k : SIZE_MAX, u, ctx));
    if (k < dataset->folds)
        mix(c, u, k, c->held + dataset->fold[k].first);
    else
        for (size_t m = 0; m < c->count; m++)
            c->member[m].share = u[m] * u[m];
    return SLIMELM_OK;
}

slimelm_status slm_committee_blend(slm_committee *c, slm_ctx *ctx)
{
    const slm_dataset *dataset = c->dataset;
    if (dataset->held_weight == 0) { /* nothing can be validated: trust the linear model */
        c->linear->share = 1;
        return SLIMELM_OK;
    }
    SLM_ARENA(memory);
    float *scores;
    SLM_TRY(slm_parallel(ctx, NULL, dataset->folds + 1, blend_task, c));
    SLM_COPY(ctx, &memory, scores, c->held, dataset->held_length);
    double loss = slm_held_loss(dataset, scores), constant = c->member[0].loss;
    double cells = dataset->held_weight * (double)dataset->scores;
    double gain =
        slm_dataset_regresses(dataset) ? cells / 2 * log(constant / loss) : constant - loss;
    c->constant = !(gain > fmin(CLEAR_GAIN, dataset->held_weight / ROWS_A_GAIN));
    if (c->constant) {
        for (size_t m = 0; m < c->count; m++)
            c->member[m].share = m == 0;
        memcpy(c->held, c->member[0].held, dataset->held_length * sizeof *c->held);
    }
    c->loss = (c->constant ? constant : loss) / dataset->held_weight;
    return SLIMELM_OK;
}

slimelm_status slm_committee_add_scores(const slm_committee *c, size_t fold, const slm_batch *batch,
                                        const slm_bins *bins, float *scores, slm_ctx *ctx)
{
    for (const slm_member *m = c->member; m < c->member + c->count; m++)
        if (m->share > 0) {
            SLM_TRY(slm_net_add_scores(&m->net[fold], batch, m->share, scores, ctx));
            SLM_TRY(slm_forest_add_scores(&m->forest[fold], 0, batch, bins, m->share, scores, ctx));
        }
    return SLIMELM_OK;
}
