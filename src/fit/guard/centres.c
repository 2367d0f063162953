/* k-medians under a metric that is learnt with it. Each round gives every row to its nearest
 * centre, and moves each centre one step of Weiszfeld's (1937) towards its rows' geometric median.
 * The directions are the leading eigenvectors of the scatter of rows about their centres, with
 * every residual cut to about the same length (Tyler 1987), so that a few wild rows shape nothing.
 * Each is shrunk until its spread is that of the remaining directions. */
#include "fit/guard/centres.h"

#include "base/linalg/blas.h"
#include "base/simd/kernels.h"

#include <string.h>

/* The floor of the eigenvalues rises by this times features / rows, for the error of the estimate.
 * It was chosen on classes left out of public tables. */
static const double FLOOR_PER_FEATURE = 1.5;

/* The many small centres that follow once the directions are settled stand in for their rows, and
 * do that better as means. With this, only a row some four times as far as usual pulls less. */
static const double SOFTER_ONCE_SETTLED = 30;

enum { POWER_STEPS = 3, ROUNDS_PER_METRIC = 3, FEWEST_ROWS = 2, ROWS_TO_HIDE_ONE = 3 };

void slm_clustering_free(slm_clustering *c)
{
    slm_arena_free(&c->memory);
    *c = (slm_clustering){0};
}

slimelm_status slm_clustering_start(const slm_data *data, slm_rows rows, size_t most,
                                    size_t directions, slm_random random, slm_clustering *c,
                                    slm_ctx *ctx)
{
    size_t n = rows.count, d = data->features;
    *c = (slm_clustering){
        .guard = {.features = d, .direction_count = directions}, .random = random, .rows = n};
    SLM_NEW(ctx, &c->memory, c->x, n * d);
    for (size_t i = 0; i < n; i++)
        memcpy(c->x + i * d, data->x + slm_row(rows, i) * d, d * sizeof *c->x);
    SLM_COPY(ctx, &c->memory, c->z, c->x, n * d);
    SLM_NEW(ctx, &c->memory, c->means, most * d);
    SLM_NEW(ctx, &c->memory, c->guard.centres, most * d);
    SLM_NEW(ctx, &c->memory, c->axes, directions * d);
    SLM_NEW(ctx, &c->memory, c->guard.directions, directions * d);
    SLM_NEW(ctx, &c->memory, c->guard.shrinks, directions);
    SLM_NEW(ctx, &c->memory, c->distance, n);
    SLM_NEW(ctx, &c->memory, c->nearest, n);
    SLM_NEW(ctx, &c->memory, c->products, n * slm_max(most, directions));
    SLM_NEW(ctx, &c->memory, c->totals, most);
    for (size_t k = 0; k < directions * d; k++)
        c->axes[k] = slm_random_uniform(&c->random, -1, 1);
    return SLIMELM_OK;
}

static double distance_between(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += (a[k] - b[k]) * (a[k] - b[k]);
    return sqrt(sum);
}

/* k-means++ (Arthur and Vassilvitskii 2007), by distance and not its square, as suits medians.
 * Returns false if every row already lies on a centre. */
static bool add_centre(slm_clustering *c)
{
    size_t d = c->guard.features, j = c->guard.centre_count, row = 0;
    double total = 0;
    for (size_t i = 0; i < c->rows; i++)
        total += j ? c->distance[i] : 1;
    if (!(total > 1e-9))
        return false;
    double left = slm_random_uniform(&c->random, 0, total);
    for (; row + 1 < c->rows && left >= (j ? c->distance[row] : 1); row++)
        left -= j ? c->distance[row] : 1;
    memcpy(c->means + j * d, c->x + row * d, d * sizeof *c->x);
    memcpy(c->guard.centres + j * d, c->z + row * d, d * sizeof *c->z);
    for (size_t i = 0; i < c->rows; i++) {
        double distance = distance_between(c->z + i * d, c->z + row * d, d);
        if (j == 0 || distance < c->distance[i]) {
            c->distance[i] = distance;
            c->nearest[i] = j;
        }
    }
    c->guard.centre_count++;
    return true;
}

static void assign_rows(slm_clustering *c)
{
    size_t d = c->guard.features, count = c->guard.centre_count;
    double *centres = c->guard.centres;
    for (size_t j = 0; j < count; j++) {
        slm_guard_place(&c->guard, c->means + j * d, centres + j * d);
        c->totals[j] = slm_kernels()->dot(centres + j * d, centres + j * d, d);
    }
    slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, count, c->rows, d, -2, centres, d, c->z, d, 0, c->products,
             count);
    for (size_t i = 0; i < c->rows; i++) {
        const double *product = c->products + i * count;
        size_t best = 0;
        double least = INFINITY;
        for (size_t j = 0; j < count; j++)
            if (product[j] + c->totals[j] < least) {
                least = product[j] + c->totals[j];
                best = j;
            }
        c->nearest[i] = best;
        c->distance[i] = distance_between(c->z + i * d, centres + best * d, d);
    }
}

/* A row's pull is one over its distance, softened so that a row on its centre does not pin it. */
static double softening(const slm_clustering *c)
{
    double sum = 0;
    for (size_t i = 0; i < c->rows; i++)
        sum += sqrt(c->distance[i]);
    return 0.5 * pow(sum / (double)c->rows, 4) + 1e-18;
}

static double pull(const slm_clustering *c, size_t row, double soft)
{
    return 1 / sqrt(c->distance[row] * c->distance[row] + soft);
}

static void move_centres(slm_clustering *c)
{
    size_t d = c->guard.features;
    double soft = softening(c) * (c->settled ? SOFTER_ONCE_SETTLED : 1);
    memset(c->totals, 0, c->guard.centre_count * sizeof *c->totals);
    for (size_t i = 0; i < c->rows; i++) {
        double weight = pull(c, i, soft), *mean = c->means + c->nearest[i] * d;
        c->totals[c->nearest[i]] += weight;
        double step = weight / c->totals[c->nearest[i]];
        for (size_t k = 0; k < d; k++)
            mean[k] += step * (c->x[i * d + k] - mean[k]);
    }
}

/* Gram and Schmidt, in place. An axis that depends on the earlier ones becomes 0. */
static void orthonormalise(double *axes, size_t count, size_t d, double *lengths)
{
    const slm_kernel_table *kernels = slm_kernels();
    for (size_t j = 0; j < count; j++) {
        double *u = axes + j * d;
        for (size_t before = 0; before < j; before++)
            kernels->axpy(-kernels->dot(u, axes + before * d, d), axes + before * d, u, d);
        lengths[j] = sqrt(kernels->dot(u, u, d));
        double scale = lengths[j] > 1e-12 * lengths[0] ? 1 / lengths[j] : 0;
        for (size_t k = 0; k < d; k++)
            u[k] *= scale;
    }
}

/* Subspace iteration, from the axes of the last time. It needs no features x features matrix. */
static void fit_directions(slm_clustering *c)
{
    struct slm_guard *g = &c->guard;
    size_t d = g->features, count = g->direction_count;
    double *residuals = c->z, soft = softening(c), trace = 0, values[SLM_MAX_DIRECTIONS];
    for (size_t i = 0; i < c->rows; i++) {
        double weight = pull(c, i, soft), *r = residuals + i * d;
        for (size_t k = 0; k < d; k++)
            r[k] = weight * (c->x[i * d + k] - c->means[c->nearest[i] * d + k]);
        trace += slm_kernels()->dot(r, r, d);
    }
    for (size_t k = 0; k < count * d; k++) /* so that an axis that became 0 can come back */
        c->axes[k] += slm_random_uniform(&c->random, -1e-6, 1e-6);
    orthonormalise(c->axes, count, d, values);
    for (size_t step = 0; step < POWER_STEPS; step++) {
        slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, c->rows, count, d, 1, residuals, d, c->axes, d, 0,
                 c->products, c->rows);
        slm_gemm(SLM_AS_IS, SLM_AS_IS, d, count, c->rows, 1, residuals, d, c->products, c->rows, 0,
                 c->axes, d);
        orthonormalise(c->axes, count, d, values);
    }
    double least =
        (c->limits.floor + FLOOR_PER_FEATURE * (double)d / (double)c->rows) * trace / (double)d;
    double rest = trace;
    for (size_t j = 0; j < count; j++)
        rest -= values[j];
    rest =
        (fmax(rest, 0) + least * (double)(d - count)) / fmin((double)(d - count), c->limits.shares);
    for (size_t j = 0; j < count; j++) {
        double *u = g->directions + j * d;
        for (size_t k = 0; k < d; k++)
            u[k] = round(127 * c->axes[j * d + k]) / 128;
        double squared = slm_kernels()->dot(u, u, d);
        double shrink = squared > 0 ? (1 - sqrt(rest / (values[j] + least))) / squared : 0;
        g->shrinks[j] = fmin(fmax(round(256 * shrink), 0), 255) / 256;
    }
    for (size_t i = 0; i < c->rows; i++)
        slm_guard_place(g, c->x + i * d, c->z + i * d);
}

/* Puts each centre's number of rows in `totals`. */
static void count_rows(slm_clustering *c)
{
    memset(c->totals, 0, c->guard.centre_count * sizeof *c->totals);
    for (size_t i = 0; i < c->rows; i++)
        c->totals[c->nearest[i]]++;
}

/* Returns whether any centre went. */
static bool drop_lonely_centres(slm_clustering *c)
{
    size_t d = c->guard.features, count = c->guard.centre_count, kept = 0;
    count_rows(c);
    for (size_t j = 0; j < count; j++)
        if (c->totals[j] >= FEWEST_ROWS)
            memmove(c->means + kept++ * d, c->means + j * d, d * sizeof *c->means);
    c->guard.centre_count = kept ? kept : count;
    return c->guard.centre_count < count;
}

slimelm_status slm_clustering_grow(slm_clustering *c, size_t count, size_t rounds, slm_ctx *ctx)
{
    for (size_t round = 0; round < rounds; round++) {
        while (2 * round < rounds && c->guard.centre_count < count && add_centre(c))
            SLM_TRY(slm_poll(ctx));
        SLM_TRY(slm_poll(ctx));
        move_centres(c);
        if (c->guard.direction_count && !c->settled && round % ROUNDS_PER_METRIC == 1)
            fit_directions(c);
        assign_rows(c);
        /* A stray row must not make its place normal, unless rows are so few that most centres
         * have little more. */
        if (c->rows >= c->guard.centre_count * 4 * FEWEST_ROWS && drop_lonely_centres(c))
            assign_rows(c);
    }
    return SLIMELM_OK;
}

static void move_among_rows(slm_clustering *c, size_t centre)
{
    size_t d = c->guard.features, rows[ROWS_TO_HIDE_ONE + 1] = {0};
    double least[ROWS_TO_HIDE_ONE + 1], *mean = c->means + centre * d;
    for (size_t i = 0; i < c->rows; i++) {
        double distance = distance_between(c->z + i * d, c->guard.centres + centre * d, d);
        size_t at = slm_min(i, ROWS_TO_HIDE_ONE);
        for (; at > 0 && distance < least[at - 1]; at--) {
            least[at] = least[at - 1];
            rows[at] = rows[at - 1];
        }
        least[at] = distance;
        rows[at] = i;
    }
    memset(mean, 0, d * sizeof *mean);
    for (size_t k = 0; k < ROWS_TO_HIDE_ONE; k++)
        slm_kernels()->axpy(1.0 / ROWS_TO_HIDE_ONE, c->x + rows[k] * d, mean, d);
}

void slm_clustering_hide_rows(slm_clustering *c, bool keep)
{
    bool on_a_row = false;
    for (size_t i = 0; i < c->rows; i++)
        on_a_row |= c->distance[i] < 1e-9;
    if (!on_a_row)
        return;
    if (!keep && drop_lonely_centres(c))
        assign_rows(c);
    move_centres(c);
    count_rows(c);
    for (size_t j = 0; keep && j < c->guard.centre_count; j++)
        if (c->totals[j] < FEWEST_ROWS)
            move_among_rows(c, j);
    assign_rows(c);
}

void slm_clustering_variances(const slm_clustering *c, double *out)
{
    size_t d = c->guard.features;
    double soft = softening(c), mean = 0;
    memset(out, 0, d * sizeof *out);
    for (size_t i = 0; i < c->rows; i++) {
        double weight = pull(c, i, soft);
        for (size_t k = 0; k < d; k++) {
            double residual = weight * (c->x[i * d + k] - c->means[c->nearest[i] * d + k]);
            out[k] += residual * residual;
            mean += residual * residual / (double)d;
        }
    }
    for (size_t k = 0; k < d; k++)
        out[k] = mean > 1e-6 ? out[k] / mean : 1;
}

slimelm_status slm_clustering_set_reaches(slm_clustering *c, slm_ctx *ctx)
{
    /* A centre's mean distance starts from a few rows of the overall mean, and stays from a third
     * of that to twice it: rounding would show below, and stray rows set it above. */
    static const double PRIOR_ROWS = 5, LEAST = 1.0 / 3, MOST = 2;
    size_t count = c->guard.centre_count;
    double mean = 1e-9, *reaches;
    SLM_NEW(ctx, &c->memory, reaches, count);
    memset(c->totals, 0, count * sizeof *c->totals);
    for (size_t i = 0; i < c->rows; i++) {
        mean += c->distance[i] / (double)c->rows;
        reaches[c->nearest[i]] += c->distance[i];
        c->totals[c->nearest[i]]++;
    }
    for (size_t j = 0; j < count; j++) {
        double spread = (reaches[j] / mean + PRIOR_ROWS) / (c->totals[j] + PRIOR_ROWS);
        reaches[j] = round(255 * fmin(fmax(spread, LEAST), MOST) / MOST) / 256;
    }
    c->guard.reaches = reaches;
    for (size_t i = 0; i < c->rows; i++)
        c->distance[i] = slm_guard_distance(&c->guard, c->z + i * c->guard.features, NULL);
    return SLIMELM_OK;
}
