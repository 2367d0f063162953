/* The objective is  n x loss + |p - usual|^2 / 2,  where p is the parameters in units of their
 * priors' spreads, the loss is that of errors.h, and n is how many independent errors the tape is
 * worth. So the prior holds back a model of a short and drifting log, and leaves that of a clean
 * system free. A trainee with a persistence has the news of its errors in their place.
 *
 * Its Gauss-Newton matrix is H = J'WJ + I. A step solves (H + damping I) move = gradient, and the
 * damping follows Nielsen (1999). Pruning is the optimal brain surgeon of Hassibi and Stork (1993).
 */
#include "fit/dynamic/refine.h"

#include "base/linalg/blas.h"
#include "fit/dynamic/tangents.h"

#include <string.h>

enum { BLOCK_ROWS = 136, MOST_TRIES = 8, STEPS_A_POLL = 1024 };

#define FIRST_DAMPING 0.01 /* of H's mean diagonal */

typedef struct {
    double *value;
    double usual, spread;
    bool prunable, starts;
    double damped; /* its share of the damping */
} parameter;

typedef struct {
    slm_arena memory;
    slm_trainee *trainee;
    slm_circuit circuit; /* borrowed, without its frozen units */
    const slm_tape *tape;
    slm_uses uses;
    slm_player player;
    slm_tangents tangents;
    size_t count;
    parameter *parameters;
    double *h, *gradient, *block, *factor, *move, *saved;
    const slm_tick *last; /* that was scored, */
    double *last_errors;  /* with its errors */
    float *last_tangents; /* and their derivatives */

    slm_errors errors; /* at the present parameters, */
    double variance[SLM_AGES], loss, independent;
} job;

static void free_job(job *j)
{
    slm_arena_free(&j->memory);
}

static slimelm_status list_parameters(job *j, slm_ctx *ctx)
{
    slm_circuit *c = &j->circuit;
    size_t *of_term;
    SLM_NEW(ctx, &j->memory, of_term, c->term_count);
    SLM_NEW(ctx, &j->memory, j->parameters, c->term_count);
    for (size_t u = 0; u < c->unit_count; u++) {
        slm_circuit_unit *unit = &c->units[u];
        for (size_t k = unit->first - unit->starts; k < unit->first + unit->count; k++) {
            slm_term *t = &c->terms[k];
            of_term[k] = t->spread > 0 ? j->count : SLM_NO_PARAMETER;
            if (t->spread > 0)
                j->parameters[j->count++] = (parameter){
                    &t->weight,      t->usual, t->spread, t->from && t->from != 1 + c->channels + u,
                    k < unit->first, 1};
        }
    }
    j->tangents.parameter = of_term;
    return SLIMELM_OK;
}

/* Takes these errors as the present ones. */
static void accept(job *j, const slm_errors *errors)
{
    j->errors = *errors;
    j->loss = slm_errors_loss(errors, j->variance);
    j->independent = slm_errors_weight(errors) /
                     (slm_errors_correlation(errors) * j->tape->repeats) /
                     exp2(2.0 * j->trainee->firmness);
}

static slimelm_status start(job *j, slm_ctx *ctx)
{
    j->circuit = slm_circuit_after(&j->trainee->circuit, j->trainee->frozen);
    SLM_TRY(list_parameters(j, ctx));
    SLM_TRY(slm_player_create(&j->circuit, &j->memory, &j->player, ctx));
    size_t n = j->count, values = slm_circuit_values(&j->circuit);
    slm_tangents *t = &j->tangents;
    t->stride = (n + SLM_TANGENT_ALIGNMENT - 1) / SLM_TANGENT_ALIGNMENT * SLM_TANGENT_ALIGNMENT;
    SLM_NEW(ctx, &j->memory, t->of_units, j->circuit.unit_count * t->stride);
    SLM_NEW(ctx, &j->memory, t->sources, values + 1);
    SLM_NEW(ctx, &j->memory, t->factors, values + 1);
    SLM_NEW(ctx, &j->memory, j->last_errors, j->circuit.outputs);
    SLM_NEW(ctx, &j->memory, j->last_tangents, j->circuit.outputs * n);
    SLM_NEW(ctx, &j->memory, j->h, n * (2 * n + 3 + BLOCK_ROWS));
    j->factor = j->h + n * n;
    j->block = j->factor + n * n;
    j->gradient = j->block + n * BLOCK_ROWS;
    j->move = j->gradient + n;
    j->saved = j->move + n;
    /* The second pass batches the errors by the variances that the first found. */
    for (int pass = 0; pass < 2; pass++) {
        slm_errors errors = {0};
        SLM_TRY(slm_add_news(&j->circuit, j->tape, j->uses, j->trainee->persistence,
                             pass ? j->variance : NULL, &errors, ctx));
        accept(j, &errors);
    }
    return SLIMELM_OK;
}

static double prior_term(const job *j)
{
    double sum = 0;
    for (const parameter *p = j->parameters; p < j->parameters + j->count; p++)
        sum += pow((*p->value - p->usual) / p->spread, 2);
    return sum / 2;
}

/* Adds the block's rows of J to H. */
static void flush(job *j, size_t *rows)
{
    slm_syrk(*rows, j->count, 1, j->block, BLOCK_ROWS, 1, j->h, j->count);
    j->trainee->work += (double)(*rows * j->count * j->count) / 2;
    *rows = 0;
}

static void add_step(job *j, const slm_tick *step, double share, size_t *rows)
{
    const slm_series *s = j->tape->series;
    const double *out = j->player.z + slm_first_output(&j->circuit);
    slm_news news = slm_news_of(step, j->last, j->trainee->persistence);
    double root =
        news.gain * sqrt(share * s->weight[step->example] / j->variance[slm_age_band(step->age)]);
    j->last = step;
    for (size_t k = 0, n = j->count; k < s->outputs; k++) {
        const float *tangent =
            j->tangents.of_units + (j->circuit.unit_count - s->outputs + k) * j->tangents.stride;
        float *last = j->last_tangents + k * n;
        double whole = s->y[step->example * s->outputs + k] - out[k];
        double error = root * (whole - news.kept * j->last_errors[k]);
        double *restrict row = j->block + *rows, *restrict gradient = j->gradient;
        for (size_t p = 0; p < n; p++) {
            double slope = root * (tangent[p] - news.kept * last[p]);
            row[p * BLOCK_ROWS] = slope;
            gradient[p] += error * slope;
        }
        j->last_errors[k] = whole;
        memcpy(last, tangent, n * sizeof *last);
        if (++*rows == BLOCK_ROWS)
            flush(j, rows);
    }
}

/* Sets H and the gradient, which points downhill. */
static slimelm_status linearise(job *j, slm_ctx *ctx)
{
    const slm_tangent_table *kernels = slm_tangent_kernels();
    const slm_circuit *c = &j->circuit;
    slm_tangents *t = &j->tangents;
    size_t n = j->count, rows = 0, steps = 0;
    double share = j->independent / slm_errors_weight(&j->errors);
    j->last = NULL;
    memset(j->h, 0, n * n * sizeof *j->h);
    memset(j->gradient, 0, n * sizeof *j->gradient);
    for (const slm_tick *step = j->tape->steps; step < j->tape->steps + j->tape->count; step++) {
        if (!(step->ahead & j->uses))
            continue;
        if (steps++ % STEPS_A_POLL == 0)
            SLM_TRY(slm_poll(ctx));
        slm_player_load(&j->player, j->tape, step);
        if (!step->age)
            memset(t->of_units, 0, c->unit_count * t->stride * sizeof *t->of_units);
        kernels->step(&j->player, step->uses & j->uses ? c->unit_count : j->player.recurrent, t);
        if (step->uses & j->uses)
            add_step(j, step, share, &rows);
    }
    flush(j, &rows);
    j->trainee->work += (double)(steps * n * c->unit_count * (j->player.recurrent + 2)) / 2;
    for (size_t a = 0; a < n; a++) {
        const parameter *p = &j->parameters[a];
        for (size_t b = 0; b <= a; b++)
            j->h[a * n + b] *= p->spread * j->parameters[b].spread;
        j->h[a * n + a] += 1;
        j->gradient[a] = j->gradient[a] * p->spread - (*p->value - p->usual) / p->spread;
    }
    double mean = 0;
    for (size_t a = 0; a < n; a++)
        mean += j->h[a * n + a] / (double)n;
    /* Starting terms touch few rows, and those the least certain, so they would hardly move. */
    for (size_t a = 0; a < n; a++)
        if (j->parameters[a].starts)
            j->parameters[a].damped = fmin(j->h[a * n + a] / mean, 1);
    if (j->trainee->damping == 0)
        j->trainee->damping = FIRST_DAMPING * mean;
    return SLIMELM_OK;
}

static bool factorise(job *j)
{
    size_t n = j->count;
    memcpy(j->factor, j->h, n * n * sizeof *j->h);
    for (size_t a = 0; a < n; a++) {
        j->factor[a * n + a] += j->trainee->damping * j->parameters[a].damped;
        if (!isfinite(j->factor[a * n + a]))
            return false;
    }
    return slm_cholesky(n, j->factor, n);
}

/* Raises the damping until a step lowers the objective. */
static slimelm_status take_step(job *j, bool *moved, slm_ctx *ctx)
{
    size_t n = j->count;
    double before = j->independent * j->loss + prior_term(j), *damping = &j->trainee->damping;
    for (size_t a = 0; a < n; a++)
        j->saved[a] = *j->parameters[a].value;
    for (int attempt = 0; attempt < MOST_TRIES; *damping *= 2 << attempt++) {
        if (!factorise(j))
            continue;
        double expected = 0;
        memcpy(j->move, j->gradient, n * sizeof *j->move);
        slm_cholesky_solve(n, 1, j->factor, n, j->move, n);
        for (size_t a = 0; a < n; a++) {
            expected +=
                j->move[a] * (j->gradient[a] + *damping * j->parameters[a].damped * j->move[a]) / 2;
            *j->parameters[a].value = j->saved[a] + j->move[a] * j->parameters[a].spread;
        }
        slm_errors errors = {0};
        SLM_TRY(slm_add_news(&j->circuit, j->tape, j->uses, j->trainee->persistence, j->variance,
                             &errors, ctx));
        double gain = before - j->independent * slm_errors_loss(&errors, NULL) - prior_term(j);
        if ((*moved = gain > 0)) {
            *damping = fmax(*damping * fmax(1.0 / 3, 1 - pow(2 * gain / expected - 1, 3)), 1e-3);
            accept(j, &errors);
            return SLIMELM_OK;
        }
    }
    for (size_t a = 0; a < n; a++)
        *j->parameters[a].value = j->saved[a];
    *damping = 0;
    return SLIMELM_OK;
}

slimelm_status slm_refine_circuit(slm_trainee *trainee, const slm_tape *tape, slm_uses uses,
                                  size_t steps, slm_ctx *ctx)
{
    SLM_SCOPED(job, j, free_job);
    j = (job){.trainee = trainee, .tape = tape, .uses = uses};
    SLM_TRY(start(&j, ctx));
    bool moved = j.count && j.independent > 0 && isfinite(j.loss);
    for (size_t step = 0; moved && step < steps; step++) {
        moved = false;
        SLM_TRY(linearise(&j, ctx));
        SLM_TRY(take_step(&j, &moved, ctx));
    }
    return SLIMELM_OK;
}

slimelm_status slm_prune_circuit(slm_trainee *trainee, const slm_tape *tape, slm_uses uses,
                                 double share, slm_ctx *ctx)
{
    SLM_SCOPED(job, j, free_job);
    j = (job){.trainee = trainee, .tape = tape, .uses = uses};
    SLM_TRY(start(&j, ctx));
    if (!(j.independent > 0 && isfinite(j.loss)))
        return SLIMELM_OK;
    SLM_TRY(linearise(&j, ctx));
    size_t n = j.count, prunable = 0;
    double *inverse = j.factor, *column = j.move;
    if (!factorise(&j) || !slm_cholesky_invert(n, inverse, n))
        return SLIMELM_OK;
    slm_mirror(n, inverse, n);
    for (size_t a = 0; a < n; a++)
        prunable += j.parameters[a].prunable;
    for (size_t turn = 0; (double)turn < share * (double)prunable; turn++) {
        size_t best = n;
        double least = INFINITY;
        for (size_t a = 0; a < n; a++) {
            const parameter *p = &j.parameters[a];
            double saliency = pow(*p->value / p->spread, 2) / inverse[a * n + a];
            if (p->prunable && saliency >= 0 && saliency < least) {
                least = saliency;
                best = a;
            }
        }
        if (best == n)
            break;
        parameter *gone = &j.parameters[best];
        double size = *gone->value / gone->spread;
        memcpy(column, inverse + best * n, n * sizeof *column);
        for (size_t a = 0; a < n; a++) {
            double part = column[a] / column[best];
            *j.parameters[a].value -= part * size * j.parameters[a].spread;
            for (size_t b = 0; b < n; b++)
                inverse[a * n + b] -= part * column[b];
        }
        *gone->value = NAN;
        gone->prunable = false;
    }
    return SLIMELM_OK;
}
