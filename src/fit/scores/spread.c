/* Normalised conformal intervals (Papadopoulos, Gammerman and Vovk 2008). Each residual is divided
 * by the spread to expect at its row, and the quantiles of those ratios set the width.
 *
 * The spread has two factors, and each is kept only if it lowers the pinball loss of the residuals'
 * 90% point. One is piecewise linear in the prediction. The other is a ridge regression on the
 * nodes' outputs, for noise that depends on an input in some other way. */
#include "fit/scores/spread.h"

#include "base/linalg/blas.h"
#include "base/simd/kernels.h"
#include "data/split/split.h"
#include "fit/scores/margin.h"

#include <stdlib.h>
#include <string.h>

/* The level that the shape is fitted for; other levels scale it. */
#define LEVEL 0.9
/* Under normal noise a needless knot lowers the loss by 1.7 rows' worth, times a chi-squared
 * variable. Four needless knots save this much each only about 2% of the time. */
#define KNOT_PRICE 5.5
/* The share of the loss that the nodes must save, as they cost a device a weight each. */
#define GAIN_PRICE 0.015

enum {
    ROWS_A_KNOT = 80, /* so that about 8 residuals lie outside near each */
    ROWS_A_NODE = 10,
    MOST_NODES = 128, /* these two bound the regression's time */
    MOST_ROWS = 4000,
    STEPS = 16
};

typedef struct {
    double size, weight;
} residual;

static int by_size(const void *a, const void *b)
{
    double x = ((const residual *)a)->size, y = ((const residual *)b)->size;
    return (x > y) - (x < y);
}

/* Sorts the residuals, of which there is at least one. */
static void find_quantiles(residual *all, size_t rows, double *quantiles)
{
    double total = 0;
    qsort(all, rows, sizeof *all, by_size);
    for (size_t i = 0; i < rows; i++)
        total += all[i].weight;
    /* A new row is one more among them, as in split conformal prediction. */
    total += fmin(1, total / (double)rows);
    double below = all[0].weight;
    for (size_t q = 0, i = 0; q < SLM_QUANTILES; q++) {
        while (i + 1 < rows && below < total * (double)(q + 1) / SLM_QUANTILES * (1 - 1e-12))
            below += all[++i].weight;
        quantiles[q] = fmin(all[i].size, SLM_WEIGHT_LIMIT);
    }
}

/* One target's residuals. */
typedef struct {
    const slm_data *held;
    size_t rows, nodes, knots;
    const double *h;        /* rows x (nodes + 1), standardised, or NULL */
    const slm_split *split; /* with `h` */
    double *y, *size;       /* each row's prediction, and the size of its residual */
    double *spread, *gain;  /* each row's two factors */
    double *place;          /* each row's, among the knots */
    const double *at;
    residual *ratios;
    double total; /* weight */
} job;

/* The least size with `weight` at or below it, by Hoare's selection. It reorders the residuals. */
static double select_size(residual *all, size_t count, double weight)
{
    for (;;) {
        double pivot = all[count / 2].size, below = 0, equal = 0;
        size_t low = 0, high = count;
        for (size_t i = 0; i < high;) {
            residual one = all[i];
            if (one.size > pivot) {
                all[i] = all[--high];
                all[high] = one;
            } else if (one.size < pivot) {
                below += one.weight;
                all[i++] = all[low];
                all[low++] = one;
            } else {
                equal += all[i++].weight;
            }
        }
        if (low && below >= weight) {
            count = low;
        } else if (high == count || below + equal >= weight) {
            return pivot;
        } else {
            weight -= below + equal;
            all += high;
            count -= high;
        }
    }
}

static void list_ratios(const job *j)
{
    for (size_t i = 0; i < j->rows; i++)
        j->ratios[i] = (residual){j->size[i] / (j->spread[i] * j->gain[i]), slm_weight(j->held, i)};
}

/* The pinball loss of the half widths, once they are scaled by `factor` to hold LEVEL of the rows.
 */
static double assess(const job *j, double *factor)
{
    double loss = 0;
    list_ratios(j);
    *factor = select_size(j->ratios, j->rows, LEVEL * j->total * (1 - 1e-12));
    for (size_t i = 0; i < j->rows; i++) {
        double excess = j->size[i] - *factor * j->spread[i] * j->gain[i];
        loss += slm_weight(j->held, i) * excess * (excess > 0 ? LEVEL : LEVEL - 1);
    }
    return loss;
}

/* Knots at evenly spaced quantiles of the predictions, from 3% to 97%. Gives each row its place
 * among them: a knot's number, and a fraction of the way to the next. */
static void place_knots(const job *j, double *at)
{
    double numbers[SLM_MOST_KNOTS];
    for (size_t i = 0; i < j->rows; i++)
        j->ratios[i] = (residual){j->y[i], slm_weight(j->held, i)};
    for (size_t k = 0; k < j->knots; k++) {
        double share = 0.03 + 0.94 * (double)k / (double)(j->knots - 1);
        at[k] = select_size(j->ratios, j->rows, share * j->total * (1 - 1e-12));
        numbers[k] = (double)k;
    }
    for (size_t i = 0; i < j->rows; i++)
        j->place[i] = slm_between_knots(at, numbers, j->knots, j->y[i]);
}

/* Sets each row's spread from the knots' values. Gives each knot the mean over the rows near it of
 * their ratios, or of whether those pass 1. A row is shared between two knots as its spread is. */
static void average_near_knots(const job *j, const double *value, bool outside, double *mean)
{
    double weight[SLM_MOST_KNOTS] = {0}, sum[SLM_MOST_KNOTS] = {0};
    for (size_t i = 0; i < j->rows; i++) {
        size_t k = slm_min((size_t)(int)j->place[i], j->knots - 2);
        double share = j->place[i] - (double)(int)k, own = slm_weight(j->held, i);
        j->spread[i] = (1 - share) * value[k] + share * value[k + 1];
        double half = j->spread[i] * j->gain[i];
        double term = outside ? j->size[i] > half : j->size[i] / half;
        weight[k] += own * (1 - share);
        weight[k + 1] += own * share;
        sum[k] += own * (1 - share) * term;
        sum[k + 1] += own * share * term;
    }
    for (size_t k = 0; k < j->knots; k++) { /* knots at one place must keep one value */
        double total = 0, terms = 0;
        for (size_t m = 0; m < j->knots; m++) {
            total += j->at[m] == j->at[k] ? weight[m] : 0;
            terms += j->at[m] == j->at[k] ? sum[m] : 0;
        }
        mean[k] = total > 0 ? terms / total : 0;
    }
}

static void fill(double *values, size_t count, double value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

/* Moves each knot's value until LEVEL of the rows near it lie inside, which is where the pinball
 * loss is least. It starts from twice the mean size, as for normal noise; there, the share outside
 * falls by 1/3 as the value's logarithm rises by 1, which sets the first step's length. */
static void fit_knots(const job *j, double *value, double least)
{
    double mean[SLM_MOST_KNOTS];
    fill(value, j->knots, 1);
    average_near_knots(j, value, false, mean);
    for (int step = 0; step <= STEPS; step++) {
        for (size_t k = 0; k < j->knots; k++) {
            double move = fmin(12 / (3.0 + step) * (mean[k] - (1 - LEVEL)), 0.5);
            value[k] = fmax(step ? value[k] * exp(move) : 2 * mean[k], least);
        }
        average_near_knots(j, value, true, mean);
    }
}

/* Regresses on some rows' nodes their residuals' sizes, as a share of the usual one. */
static slimelm_status regress(const job *j, slm_rows rows, const double *relative, double *weights,
                              slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t side = j->nodes + 1, count = slm_min(rows.count, MOST_ROWS);
    double *a, *gram, total = 0;
    SLM_NEW(ctx, &scratch, a, count * side);
    SLM_NEW(ctx, &scratch, gram, side * side);
    memset(weights, 0, side * sizeof *weights);
    for (size_t n = 0; n < count; n++) {
        size_t i = slm_row(rows, n * rows.count / count);
        double weight = slm_weight(j->held, i) / j->total * (double)j->rows, root = sqrt(weight);
        total += weight;
        for (size_t k = 0; k < side; k++) {
            a[n * side + k] = root * j->h[i * side + k];
            weights[k] += weight * j->h[i * side + k] * (relative[i] - 1);
        }
    }
    slm_gemm(SLM_AS_IS, SLM_TRANSPOSED, side, side, count, 1, a, side, a, side, 0, gram, side);
    /* A prior under which the nodes together move the spread by about half. */
    for (size_t k = 0; k < side; k++)
        gram[k * side + k] += 2 * (double)j->nodes + 1e-6 * total;
    if (slm_cholesky(side, gram, side))
        slm_cholesky_solve(side, 1, gram, side, weights, side);
    else
        memset(weights, 0, side * sizeof *weights);
    weights[j->nodes] += 1;
    return SLIMELM_OK;
}

static void apply_gain(const job *j, slm_rows rows, const double *weights, double *gain)
{
    for (size_t n = 0; n < rows.count; n++) {
        size_t i = slm_row(rows, n), side = j->nodes + 1;
        double value = slm_kernels()->dot(weights, j->h + i * side, side);
        gain[i] = fmin(fmax(value, SLM_LEAST_GAIN), SLM_MOST_GAIN);
    }
}

/* Fits `weights` to all the rows, and gives each row its gain from a fit to other rows. */
static slimelm_status fit_gain(const job *j, double *weights, double *gain, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *relative, *partial, mean = 0;
    SLM_NEW(ctx, &scratch, relative, j->rows);
    SLM_NEW(ctx, &scratch, partial, j->nodes + 1);
    for (size_t i = 0; i < j->rows; i++) { /* a few wild residuals must not decide the fit */
        relative[i] = fmin(j->size[i] / j->spread[i], 2);
        mean += slm_weight(j->held, i) / j->total * relative[i];
    }
    for (size_t i = 0; i < j->rows; i++)
        relative[i] = mean > 0 ? relative[i] / mean : 1;
    slm_rows all = {.count = j->rows}, train, test;
    SLM_TRY(regress(j, all, relative, weights, ctx));
    apply_gain(j, all, weights, gain);
    for (size_t f = 0; f < j->split->count; f++) {
        SLM_TRY(slm_split_fold(j->split, f, &scratch, &train, &test, ctx));
        SLM_TRY(regress(j, train, relative, partial, ctx));
        apply_gain(j, test, partial, gain);
    }
    return SLIMELM_OK;
}

/* `one` points at this target's part of each array. Says which of the two factors were kept. */
static slimelm_status fit_spread(const job *j, const slm_intervals *one, bool *shaped, bool *gained,
                                 slm_ctx *ctx)
{
    double flat, factor, loss = assess(j, &flat);
    place_knots(j, one->at);
    fill(one->spread, j->knots, 1);
    one->gain[j->nodes] = 1;
    if (!(flat > 1e-100 && flat < 1e50))
        return SLIMELM_OK;
    fit_knots(j, one->spread, flat / 1000);
    double lower = assess(j, &factor);
    if (lower < loss * (1 - KNOT_PRICE * (double)(j->knots - 1) / (double)j->rows)) {
        *shaped = true;
        loss = lower;
    } else {
        fill(one->spread, j->knots, flat);
        fill(j->spread, j->rows, flat);
    }
    if (!j->h)
        return SLIMELM_OK;
    SLM_TRY(fit_gain(j, one->gain, j->gain, ctx));
    if (assess(j, &factor) < loss * (1 - GAIN_PRICE)) {
        *shaped = *gained = true;
        fit_knots(j, one->spread, flat / 1000);
    } else {
        fill(j->gain, j->rows, 1);
        fill(one->gain, j->nodes, 0);
        one->gain[j->nodes] = 1;
    }
    return SLIMELM_OK;
}

/* The nodes' outputs for the regression. A node that no prediction reads stays at 0, so that it
 * can still be dropped. */
typedef struct {
    double *h, *mean, *scale;
} node_outputs;

static slimelm_status find_outputs(const slimelm_model *model, const job *j, slm_arena *arena,
                                   node_outputs *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t rows = j->rows, nodes = j->nodes, side = nodes + 1;
    double *columns;
    SLM_NEW(ctx, &scratch, columns, slm_times(rows, nodes));
    SLM_NEW(ctx, arena, out->h, slm_times(rows, side));
    SLM_NEW(ctx, arena, out->mean, nodes);
    SLM_NEW(ctx, arena, out->scale, nodes);
    SLM_TRY(slm_layer_apply(&model->layer, j->held->x, rows, columns, rows, ctx));
    for (size_t k = 0; k < nodes; k++) {
        const double *h = columns + k * rows;
        double variance = 0;
        bool used = false;
        for (size_t t = 0; t < model->head.scores; t++)
            used |= model->head.weights[t * nodes + k] != 0;
        for (size_t i = 0; i < rows; i++)
            out->mean[k] += slm_weight(j->held, i) / j->total * h[i];
        for (size_t i = 0; i < rows; i++)
            variance +=
                slm_weight(j->held, i) / j->total * (h[i] - out->mean[k]) * (h[i] - out->mean[k]);
        out->scale[k] = used && variance > 1e-12 ? 1 / sqrt(variance) : 0;
        for (size_t i = 0; i < rows; i++)
            out->h[i * side + k] = (h[i] - out->mean[k]) * out->scale[k];
    }
    for (size_t i = 0; i < rows; i++)
        out->h[i * side + nodes] = 1;
    return SLIMELM_OK;
}

/* Drops the factors that no target kept, and undoes the nodes' standardising. */
static void tidy(slm_intervals *all, size_t targets, size_t nodes, const node_outputs *outputs,
                 bool shaped, bool gained)
{
    for (size_t t = 0; t < targets && gained; t++) {
        double *gain = all->gain + t * (nodes + 1);
        for (size_t k = 0; k < nodes; k++) {
            gain[k] *= outputs->scale[k];
            gain[nodes] -= gain[k] * outputs->mean[k];
        }
    }
    all->gain = gained ? all->gain : NULL;
    if (shaped)
        return;
    for (size_t i = 0; i < targets * SLM_QUANTILES && all->knots; i++)
        all->quantiles[i] *= all->spread[i / SLM_QUANTILES * all->knots];
    *all = (slm_intervals){.quantiles = all->quantiles};
}

slimelm_status slm_fit_intervals(slimelm_model *model, const slm_data *held,
                                 const double *predicted, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    SLM_SCOPED(slm_split, split, slm_split_free);
    size_t rows = held->rows, targets = held->outputs, nodes = model->layer.nodes;
    job j = {.held = held, .rows = rows, .nodes = nodes, .total = slm_total_weight(held)};
    j.knots = rows >= 2 * (size_t)ROWS_A_KNOT ? slm_min(rows / ROWS_A_KNOT, SLM_MOST_KNOTS) : 0;
    slm_intervals all = {.knots = j.knots};
    SLM_NEW(ctx, &model->memory, all.quantiles, targets * SLM_QUANTILES);
    SLM_NEW(ctx, &model->memory, all.at, targets * j.knots);
    SLM_NEW(ctx, &model->memory, all.spread, targets * j.knots);
    SLM_NEW(ctx, &model->memory, all.gain, targets * (nodes + 1));
    SLM_NEW(ctx, &scratch, j.y, rows);
    SLM_NEW(ctx, &scratch, j.size, rows);
    SLM_NEW(ctx, &scratch, j.spread, rows);
    SLM_NEW(ctx, &scratch, j.gain, rows);
    SLM_NEW(ctx, &scratch, j.ratios, rows);
    SLM_NEW(ctx, &scratch, j.place, rows);
    node_outputs outputs = {0};
    if (j.knots && held->x && nodes && nodes <= MOST_NODES && rows >= ROWS_A_NODE * nodes) {
        SLM_TRY(find_outputs(model, &j, &scratch, &outputs, ctx));
        SLM_TRY(slm_split_create(held, (slm_split_plan){.parts = 3}, &split, ctx));
        j.h = split.count ? outputs.h : NULL;
        j.split = &split;
    }
    bool shaped = false, gained = false;
    for (size_t t = 0; t < targets && rows; t++) {
        for (size_t i = 0; i < rows; i++) {
            j.y[i] = predicted[i * targets + t];
            j.size[i] = fmin(fabs(held->t[i * targets + t] - j.y[i]), SLM_WEIGHT_LIMIT);
            j.y[i] = fmax(fmin(j.y[i], SLM_WEIGHT_LIMIT), -SLM_WEIGHT_LIMIT);
        }
        slm_intervals one = {.quantiles = all.quantiles + t * SLM_QUANTILES,
                             .at = all.at + t * j.knots,
                             .spread = all.spread + t * j.knots,
                             .gain = all.gain + t * (nodes + 1)};
        j.at = one.at;
        fill(j.spread, rows, 1);
        fill(j.gain, rows, 1);
        if (j.knots)
            SLM_TRY(fit_spread(&j, &one, &shaped, &gained, ctx));
        list_ratios(&j);
        find_quantiles(j.ratios, rows, one.quantiles);
        SLM_TRY(slm_allow_for_groups(held, predicted, t, one.quantiles, ctx));
    }
    tidy(&all, targets, nodes, &outputs, shaped, gained && j.h);
    all.floor = model->intervals.floor;
    model->intervals = all;
    return SLIMELM_OK;
}

/* Half the least value of a target that is at least moderately skewed (above 1/2; Bulmer 1979), or
 * else -1. A symmetric one, such as a summer's temperatures, may be positive by accident. */
static double floor_of(const slm_target *target, const slm_data *data, size_t t)
{
    double total = slm_total_weight(data), least = INFINITY, mean = 0, second = 0, third = 0;
    for (size_t i = 0; i < data->rows; i++) {
        least = fmin(least, slm_target_value(data, i, t));
        mean += slm_weight(data, i) / total * slm_target_value(data, i, t);
    }
    for (size_t i = 0; i < data->rows; i++) {
        double gap = slm_target_value(data, i, t) - mean;
        second += slm_weight(data, i) / total * gap * gap;
        third += slm_weight(data, i) / total * gap * gap * gap;
    }
    double raw = target->offset + target->scale * least, rounding = 1e-14 * fabs(target->offset);
    if (raw < -rounding || raw > SLM_WEIGHT_LIMIT || !(third > 0.5 * pow(second, 1.5)))
        return -1;
    return raw > rounding ? raw / 2 : 0;
}

slimelm_status slm_set_interval_floors(slimelm_model *model, const slm_data *data, slm_ctx *ctx)
{
    if (!slm_has_intervals(&model->intervals) || !data->t || !data->rows)
        return SLIMELM_OK;
    double *floors;
    bool any = false;
    SLM_NEW(ctx, &model->memory, floors, data->outputs);
    for (size_t t = 0; t < data->outputs; t++) {
        floors[t] = floor_of(&model->encoder.targets[t], data, t);
        any |= floors[t] >= 0;
    }
    model->intervals.floor = any ? floors : NULL;
    return SLIMELM_OK;
}
