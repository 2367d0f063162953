/* The guard stands in for a nearest-neighbour detector, which would need every row. Centres are
 * added until held-out rows lie as near to them as to their five nearest training rows. The radius
 * is then a quantile of out-of-sample distances. */
#include "fit/guard/guard.h"

#include "base/sort.h"
#include "fit/fitter.h"
#include "fit/folds.h"
#include "fit/guard/centres.h"

enum {
    NEIGHBOURS = 5,
    FOLDS = 5,
    MOST_FITTED = 6000, /* rows; more move the centres little */
    MOST_PROBES = 200,  /* held-out rows that are compared with their neighbours */
    FEWEST_CENTRES = 8,
    ROWS_PER_SETTLER = 4,
    ROUNDS = 8,
    FEWEST_EXPECTED = 2, /* false alarms among the fitted rows, for one to be insisted on */
    MOST_ATTEMPTS = 24,
    /* Centres and directions beside a model. Fewer could not outline a few classes; more gain
       little. */
    FEWEST_VECTORS = 10,
    MOST_VECTORS = 160
};

static const double MARGIN = 0.98; /* the centres must beat the neighbours a little */

typedef struct {
    /* Very many centres would leave only noise to learn the metric from, so then these few settle
     * it. With 0, it is learnt with all of them. */
    size_t settlers;
    size_t most_directions, rows_per_centre;
    double least_shrink; /* for a direction to be worth its bytes */
    slm_shrink_limits limits;
    bool keeps_lonely; /* see slm_clustering_hide_rows */
} recipe;

/* Those for tables were chosen on classes, and on extreme targets, left out of public tables. A
 * signal's features all rise with its strength, which is also the commonest fault, so that
 * direction must keep more of its length. */
static const recipe RECIPES[] = {
    [SLM_GUARD_FRUGAL] = {0, 5, 4, 0.2, {.shares = 8, .floor = 0.005}, false},
    [SLM_GUARD_THOROUGH] = {16, 12, 2, 0.05, {.shares = 4, .floor = 0.03}, true},
    [SLM_GUARD_OF_SIGNAL] = {8, 16, 3, 0.05, {.shares = 2, .floor = 0.005}, false},
};

static const double LEAST_RADIUS = 0.25; /* in the units of tail_unit */

typedef struct {
    const slm_data *data;
    uint64_t seed;
    size_t centres, directions, rounds;
    bool reaches;
    const recipe *recipe;
} plan;

/* Number `i` of some rows, round after round. */
static size_t row_or_copy(const plan *p, slm_rows rows, size_t i)
{
    return i / rows.count * p->data->rows + slm_row(rows, i % rows.count);
}

static slimelm_status start(const plan *p, slm_rows shuffled, size_t index, slm_clustering *out,
                            slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t count = slm_min(shuffled.count * p->rounds, MOST_FITTED), *rows;
    SLM_NEW(ctx, &scratch, rows, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = row_or_copy(p, shuffled, i);
    SLM_TRY(slm_clustering_start(p->data, (slm_rows){rows, 0, count}, p->centres, p->directions,
                                 slm_random_start(p->seed, "guard", index), out, ctx));
    out->limits = p->recipe->limits;
    return SLIMELM_OK;
}

static slimelm_status settle(const plan *p, size_t rounds, slm_clustering *c, slm_ctx *ctx)
{
    size_t count = slm_min(p->recipe->settlers, slm_max(c->rows / ROWS_PER_SETTLER, 1));
    SLM_TRY(slm_clustering_grow(c, slm_min(count, p->centres), rounds, ctx));
    c->settled = true;
    return SLIMELM_OK;
}

/* Some of the centres first, so that the rest are seeded under the learnt metric. */
static slimelm_status fit(const plan *p, slm_rows shuffled, size_t index, slm_clustering *out,
                          slm_ctx *ctx)
{
    SLM_TRY(start(p, shuffled, index, out, ctx));
    SLM_TRY(p->recipe->settlers ? settle(p, ROUNDS, out, ctx)
                                : slm_clustering_grow(out, (p->centres + 1) / 2, ROUNDS / 2, ctx));
    SLM_TRY(slm_clustering_grow(out, p->centres, ROUNDS, ctx));
    slm_clustering_hide_rows(out, p->recipe->keeps_lonely);
    return p->reaches ? slm_clustering_set_reaches(out, ctx) : SLIMELM_OK;
}

static double distance_to_neighbours(const slm_clustering *c, const double *z)
{
    size_t d = c->guard.features, count = slm_min(NEIGHBOURS, c->rows);
    double least[NEIGHBOURS], mean = 0;
    for (size_t k = 0; k < NEIGHBOURS; k++)
        least[k] = INFINITY;
    for (size_t i = 0; i < c->rows; i++) {
        double sum = 0;
        for (size_t k = 0; k < d && sum < least[NEIGHBOURS - 1]; k++)
            sum += (z[k] - c->z[i * d + k]) * (z[k] - c->z[i * d + k]);
        for (size_t k = 0; k < NEIGHBOURS && sum < least[NEIGHBOURS - 1]; k++)
            if (sum < least[k]) {
                for (size_t later = NEIGHBOURS - 1; later > k; later--)
                    least[later] = least[later - 1];
                least[k] = sum;
                break;
            }
    }
    for (size_t k = 0; k < count; k++)
        mean += sqrt(least[k]) / (double)count;
    return mean;
}

static size_t most_centres(const plan *p)
{
    return p->data->rows / p->recipe->rows_per_centre;
}

/* Finds the fewest centres that will do, and exchanges each direction that is hardly shrunk for one
 * more centre. Distances are compared by their square roots, so that a few far rows do not decide.
 */
static slimelm_status choose_size(plan *p, slm_rows train, slm_rows test, slm_ctx *ctx)
{
    SLM_SCOPED(slm_clustering, c, slm_clustering_free);
    size_t d = p->data->features;
    double *z;
    SLM_TRY(start(p, train, 0, &c, ctx));
    SLM_NEW(ctx, &c.memory, z, d);
    size_t enough = SIZE_MAX;
    if (p->recipe->settlers)
        SLM_TRY(settle(p, ROUNDS / 2, &c, ctx));
    for (size_t count = FEWEST_CENTRES; !c.settled && count < slm_min(p->centres, enough);
         count = (3 * count + 1) / 2) {
        SLM_TRY(slm_clustering_grow(&c, count, ROUNDS / 2, ctx));
        double small = 0, large = 0;
        for (size_t i = 0; i < slm_min(test.count, MOST_PROBES); i++) {
            slm_guard_place(&c.guard, p->data->x + slm_row(test, i) * d, z);
            small += sqrt(slm_guard_distance(&c.guard, z, NULL));
            large += sqrt(distance_to_neighbours(&c, z));
        }
        enough = small <= MARGIN * large ? count : enough;
    }
    double least = p->recipe->least_shrink;
    for (; c.guard.centre_count && p->directions && c.guard.shrinks[p->directions - 1] < least;
         p->directions--)
        p->centres += p->centres < most_centres(p);
    p->centres = slm_min(p->centres, enough);
    return SLIMELM_OK;
}

/* The unit in which the distances of different fits can be compared: the mean of the farthest tenth
 * of the fitted rows'. It is at least a twentieth of the rows' own length, which an int8 export can
 * still resolve. Sorts the distances of `c`. */
static double tail_unit(slm_clustering *c)
{
    size_t tail = (c->rows + 9) / 10;
    double mean = 0, squares = 0;
    slm_sort(c->distance, c->rows);
    for (size_t i = c->rows - tail; i < c->rows; i++)
        mean += fmin(c->distance[i], 3 * c->distance[c->rows - tail]) / (double)tail;
    for (size_t k = 0; k < c->rows * c->guard.features; k++)
        squares += c->z[k] * c->z[k];
    return fmax(mean, 0.05 * fmax(sqrt(squares / (double)c->rows), 0.1));
}

static slimelm_status add_fold(const plan *p, const slm_folds *folds, size_t f, double *held,
                               slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    SLM_SCOPED(slm_clustering, c, slm_clustering_free);
    size_t d = p->data->features;
    const slm_fold *fold = &folds->fold[f];
    double *z;
    SLM_NEW(ctx, &scratch, z, d);
    SLM_TRY(slm_progress(ctx, "guarding", (double)f / (double)folds->count));
    SLM_TRY(fit(p, fold->train, 1 + f, &c, ctx));
    double unit = tail_unit(&c);
    for (size_t i = 0; i < fold->test.count * p->rounds; i++) {
        slm_guard_place(&c.guard, p->data->x + row_or_copy(p, fold->test, i) * d, z);
        held[fold->first * p->rounds + i] = slm_guard_distance(&c.guard, z, NULL) / unit;
    }
    return SLIMELM_OK;
}

/* N held-out rows can show a rate of 1 in N + 1. The usual rate is not far below that even for the
 * fewest rows that a detector takes, but nothing says how a tail goes on from there. */
static slimelm_status check_rate(double rate, size_t held, slm_ctx *ctx)
{
    double least = fmin(1 / (double)(held + 1), slm_default_options.false_alarms);
    if (rate < least)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "it takes %.0f held-out rows to set a threshold for --false-alarms %g, and "
                        "there are %zu; record more, or ask for %.2g or more",
                        ceil(1 / rate) - 1, rate, held, held < 100 ? least : 1.05 * least);
    if (rate * (double)(held + 1) < 1)
        slm_note(ctx,
                 "%zu rows are too few to measure --false-alarms %g, so the threshold was set "
                 "well beyond the farthest of them, and slight faults will pass; record %.0f",
                 held, rate, ceil(1 / rate));
    return SLIMELM_OK;
}

/* A quantile that rests on under four rows often gives over twice its rate, so it is aimed lower.
 */
static double cautious_rate(double rate, size_t held)
{
    return rate * fmin(fmax(sqrt(rate * (double)held / 4), 0.5), 1);
}

/* A new row exceeds the k-th largest of n with probability k / (n + 1). For a lower rate than the
 * largest gives, the tail is taken as exponential, and fitted to the farthest tenth. */
static double upper_quantile(double *values, size_t count, double rate)
{
    double place = fmax((double)(count + 1) * (1 - rate) - 1, 0);
    slm_sort(values, count);
    if (place <= (double)(count - 1)) {
        size_t below = (size_t)place, above = slm_min(below + 1, count - 1);
        return values[below] + (place - (double)below) * (values[above] - values[below]);
    }
    size_t tail = slm_min((count + 9) / 10, count - 1);
    double excess = 0;
    for (size_t i = count - tail; i < count; i++)
        excess += (values[i] - values[count - tail - 1]) / (double)tail;
    return values[count - 1] - excess * log(rate * (double)(count + 1));
}

/* How a tail goes on beyond a few rows cannot be told from them, and real tables' tails are often
 * heavier than exponential, or hold states that no row has shown yet. So the threshold moves out in
 * step with the shortfall of rows. The slope gives about the rate asked for, in the mean over
 * public tables cut to between 10 and 100 rows; light tails get fewer alarms. */
static double margin_for_few(double rate, size_t held)
{
    static const double SLOPE = 0.4;
    return 1 + SLOPE * fmax(1 / (rate * (double)(held + 1)) - 1, 0);
}

static slm_distances summarise(const double *held, size_t count, double unit, double radius)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double distance = fmin(unit * held[i], 1.5 * radius); /* as a learner cuts them */
        sum += distance / (double)count;
        squares += distance * distance / (double)count;
    }
    return (slm_distances){sum, fmax(squares - sum * sum, 0)};
}

static slimelm_status keep_guard(const struct slm_guard *g, slimelm_model *model, slm_ctx *ctx)
{
    slm_arena *memory = &model->memory;
    SLM_COPY(ctx, memory, model->guard, g, 1);
    SLM_COPY(ctx, memory, model->guard->directions, g->directions,
             g->direction_count * g->features);
    if (g->reaches)
        SLM_COPY(ctx, memory, model->guard->reaches, g->reaches, g->centre_count);
    SLM_COPY(ctx, memory, model->guard->shrinks, g->shrinks, g->direction_count);
    SLM_COPY(ctx, memory, model->guard->centres, g->centres, g->centre_count * g->features);
    return SLIMELM_OK;
}

/* Fitted rows lie nearer to the centres than new ones, so a detector may flag none of them although
 * its rate promises several; scikit-learn checks for one. This draws the radius in past the
 * farthest, unless `held` shows that false alarms would rise too much. Returns whether a row is
 * flagged. `held` is in units of `unit`, and it and the distances of `c` are sorted. */
static bool flag_farthest(slm_clustering *c, const double *held, size_t count, double unit)
{
    static const double JUST_INSIDE = 0.995, MOST_RISE = 2;
    double farthest = c->distance[c->rows - 1], radius = JUST_INSIDE * farthest;
    size_t allowed = (size_t)(MOST_RISE * c->guard.false_alarms * (double)count);
    if (farthest <= c->guard.radius && allowed < count &&
        unit * fmax(held[count - 1 - allowed], LEAST_RADIUS) <= radius)
        c->guard.radius = radius;
    return farthest > c->guard.radius;
}

static size_t most_directions(size_t features, size_t vectors, slm_guard_kind kind)
{
    return slm_min(slm_min(RECIPES[kind].most_directions, features - 1), vectors / 4);
}

static slimelm_status shuffle(const slm_data *data, uint64_t seed, slm_arena *arena, slm_rows *out,
                              slm_ctx *ctx)
{
    size_t *order;
    SLM_NEW(ctx, arena, order, data->rows);
    slm_random random = slm_random_start(seed, "guard rows", 0);
    slm_random_order(&random, order, data->rows);
    *out = (slm_rows){order, 0, data->rows};
    return SLIMELM_OK;
}

slimelm_status slm_local_variances(const slm_data *data, uint64_t seed, double *out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_clustering, c, slm_clustering_free);
    SLM_ARENA(scratch);
    const recipe *r = &RECIPES[SLM_GUARD_THOROUGH];
    plan p = {.data = data, .seed = seed, .centres = r->settlers, .rounds = 1, .recipe = r};
    p.directions = most_directions(data->features, SIZE_MAX, SLM_GUARD_THOROUGH);
    slm_rows rows;
    SLM_TRY(shuffle(data, seed, &scratch, &rows, ctx));
    SLM_TRY(start(&p, rows, 0, &c, ctx));
    SLM_TRY(settle(&p, ROUNDS, &c, ctx));
    slm_clustering_variances(&c, out);
    return SLIMELM_OK;
}

slimelm_status slm_fit_guard(const slm_data *data, const slimelm_options *options,
                             slm_guard_shape shape, slimelm_model *model, slm_distances *seen,
                             slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    SLM_SCOPED(slm_folds, folds, slm_folds_free);
    SLM_SCOPED(slm_clustering, c, slm_clustering_free);
    SLM_TRY(slm_folds_create(
        data,
        (slm_split_plan){
            .parts = FOLDS, .seed = options->seed, .shuffle = true, .strata = shape.states},
        &folds, ctx));
    if (folds.count == 0 || data->features == 0)
        return slm_fail(ctx, SLIMELM_EDATA, "%s, so there is nothing to call unfamiliar",
                        data->features ? "too few rows differ" : "the model reads no input");
    double rate = options->false_alarms;
    SLM_TRY(check_rate(rate, folds.held.count, ctx));
    plan p = {.data = data,
              .seed = options->seed,
              .rounds = 1 + shape.more_rounds,
              .reaches = model->encoder.task != SLM_TASK_ANOMALY,
              .recipe = &RECIPES[shape.kind]};
    p.directions = most_directions(data->features, shape.vectors, shape.kind);
    p.centres = slm_max(slm_min(shape.vectors - p.directions, most_centres(&p)), 1);
    const slm_fold *last = &folds.fold[folds.count - 1];
    SLM_TRY(choose_size(&p, last->train, last->test, ctx));

    double *held;
    slm_rows all;
    size_t count = folds.held.count * p.rounds;
    SLM_NEW(ctx, &scratch, held, count);
    for (size_t fold = 0; fold < folds.count; fold++)
        SLM_TRY(add_fold(&p, &folds, fold, held, ctx));
    SLM_TRY(shuffle(data, options->seed, &scratch, &all, ctx));
    double quantile = upper_quantile(held, count, cautious_rate(rate, folds.held.count)), unit;
    quantile *= margin_for_few(rate, folds.held.count);
    /* Other groups and times are rightly farther than the fitted rows. */
    bool must_flag = !p.reaches && p.rounds == 1 && folds.split.kind == SLM_SPLIT_ROWS &&
                     quantile > LEAST_RADIUS &&
                     rate * (double)slm_min(data->rows, MOST_FITTED) >= FEWEST_EXPECTED;
    for (size_t attempt = 0;; attempt++) { /* a fit that flags none spent centres on stray rows */
        slm_clustering_free(&c);
        SLM_TRY(fit(&p, all, attempt * (1 + FOLDS), &c, ctx));
        unit = tail_unit(&c);
        c.guard.false_alarms = rate;
        c.guard.radius = unit * fmax(quantile, LEAST_RADIUS);
        if (!must_flag || flag_farthest(&c, held, count, unit) || attempt + 1 == MOST_ATTEMPTS)
            break;
    }
    if (seen)
        *seen = summarise(held, count, unit, c.guard.radius);
    return keep_guard(&c.guard, model, ctx);
}

/* As many vectors as take the bytes that the model does, at a byte for each number. The encoder
 * takes about three more for each feature than the guard's own scales. */
static size_t equal_size(const slimelm_model *model, size_t least)
{
    size_t features = model->encoder.features;
    size_t own = slm_model_numbers(model) - (model->guard ? slm_guard_numbers(model->guard) : 0);
    return slm_min(slm_max((own + 3 * features) / (features + 2), least), MOST_VECTORS);
}

static size_t usual_size(const slimelm_model *model)
{
    return equal_size(model, FEWEST_VECTORS);
}

static size_t reserved_size(const slimelm_model *model)
{
    return equal_size(model, slm_min(slm_max(model->encoder.features, 1), FEWEST_VECTORS));
}

static slimelm_status reserve(const slm_problem *problem, size_t vectors, slimelm_model *model,
                              slm_ctx *ctx)
{
    (void)problem;
    size_t d = model->encoder.features, directions = most_directions(d, vectors, SLM_GUARD_FRUGAL);
    if (d == 0) /* fitting will refuse it */
        return SLIMELM_OK;
    struct slm_guard g = {.features = d,
                          .direction_count = directions,
                          .centre_count = vectors - directions,
                          .radius = 1};
    SLM_NEW(ctx, &model->memory, g.directions, directions * d);
    SLM_NEW(ctx, &model->memory, g.shrinks, directions);
    SLM_NEW(ctx, &model->memory, g.centres, g.centre_count * d);
    SLM_NEW(ctx, &model->memory, g.reaches, g.centre_count);
    for (size_t j = 0; j < g.centre_count; j++) {
        g.reaches[j] = 0.5;
        g.centres[j * d] = 1000; /* so far out that each needs a scale of its own */
    }
    SLM_COPY(ctx, &model->memory, model->guard, &g, 1);
    return SLIMELM_OK;
}

static slimelm_status fit_beside(const slm_problem *problem, size_t vectors, slimelm_model *model,
                                 slm_ctx *ctx)
{
    return slm_fit_guard(problem->data, problem->options, (slm_guard_shape){.vectors = vectors},
                         model, NULL, ctx);
}

static bool wanted(const slm_problem *problem)
{
    return problem->options->guard;
}

const slm_side_fitter slm_guard_fitter = {.wanted = wanted,
                                          .usual_size = usual_size,
                                          .reserved_size = reserved_size,
                                          .reserve = reserve,
                                          .fit = fit_beside};
