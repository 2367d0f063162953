/* The thresholds were set on public tables, to part those that are series from those that are
 * only sorted. docs/benchmarks/scores.md lists where they fire. */
#include "validate/ties.h"

#include "core/random.h"
#include "core/sort.h"

enum {
    LEAST_ROWS = 60,
    PAIRS = 400,     /* of neighbouring rows */
    STRANGERS = 8,   /* rows from elsewhere that each neighbour is compared with */
    LEAST_TICKS = 8, /* of a clock that many rows share, as whole seconds are */
    CATEGORY_ROWS = 4000,
    LEAST_LEVELS = 5 /* for a regression; fewer are settings, not recordings */
};

#define NEAR_TARGETS 0.62 /* neighbours' targets differ by this share of strangers' */
#define NEAR_INPUTS 0.5   /* and their inputs lie at this share of the distance */
#define OFTEN_NEAREST                                                                              \
    0.6               /* and this often nearer than all the strangers, where 1 in 9 is chance      \
                       */
#define RISING 0.9    /* the share of a clock's steps that do not fall: it may start again */
#define LEFT_OVER 0.1 /* of the error of guessing, once a category is known */

slimelm_status slm_spaced_rows(slm_rows rows, size_t most, slm_arena *arena, slm_rows *out,
                               slm_ctx *ctx)
{
    size_t count = slm_min(rows.count, most), *index;
    slm_random random = slm_random_start(0, "spaced rows", 0);
    SLM_NEW(ctx, arena, index, count);
    for (size_t i = 0; i < count; i++) {
        size_t first = i * rows.count / count, end = (i + 1) * rows.count / count;
        index[i] = slm_row(rows, first + slm_random_below(&random, end - first));
    }
    *out = (slm_rows){.index = index, .count = count};
    return SLIMELM_OK;
}

static double median(double *values, size_t count)
{
    slm_sort(values, count);
    return values[count / 2];
}

/* Rows 2i and 2i + 1 of `data` are neighbours in the table. */
typedef struct {
    slm_data data;
    slm_rows rows;
    size_t count;
    double a[PAIRS], b[PAIRS];
} pairs;

static void pairs_free(pairs *p)
{
    slm_data_free(&p->data);
}

static slimelm_status choose_pairs(slm_rows all, slm_arena *arena, pairs *p, slm_ctx *ctx)
{
    slm_rows firsts;
    size_t *index;
    SLM_TRY(slm_spaced_rows((slm_rows){.count = all.count - 1}, PAIRS, arena, &firsts, ctx));
    p->count = firsts.count;
    SLM_NEW(ctx, arena, index, 2 * p->count);
    for (size_t i = 0; i < 2 * p->count; i++)
        index[i] = slm_row(all, firsts.index[i / 2] + i % 2);
    p->rows = (slm_rows){.index = index, .count = 2 * p->count};
    return SLIMELM_OK;
}

static double target_gap(const slm_data *data, size_t i, size_t j)
{
    if (data->classes)
        return data->label[i] != data->label[j];
    return fabs(slm_target_value(data, i, 0) - slm_target_value(data, j, 0));
}

/* Whether neighbours' targets are alike, by more than chance allows when a class is rare, and not
 * because a numeric target is sorted. */
static bool has_runs(const pairs *p)
{
    const slm_data *data = &p->data;
    slm_random random = slm_random_start(0, "strangers", 0);
    double near = 0, apart = 0, rises = 0, falls = 0;
    for (size_t i = 0; i < data->rows; i += 2) {
        near += target_gap(data, i, i + 1);
        for (size_t s = 0; s < STRANGERS; s++)
            apart += target_gap(data, i, slm_random_below(&random, data->rows)) / STRANGERS;
        if (i && !data->classes) {
            rises += slm_target_value(data, i, 0) > slm_target_value(data, i - 2, 0);
            falls += slm_target_value(data, i, 0) < slm_target_value(data, i - 2, 0);
        }
    }
    if (data->classes ? apart - near < 2 * sqrt(apart) : rises == 0 || falls == 0)
        return false;
    return near < NEAR_TARGETS * apart;
}

static double squared_distance(const slm_data *data, size_t i, size_t j)
{
    const double *a = data->x + i * data->features, *b = data->x + j * data->features;
    double sum = 0;
    for (size_t k = 0; k < data->features; k++)
        sum += (a[k] - b[k]) * (a[k] - b[k]);
    return sum;
}

/* A row of the same class from another pair, if there is one. */
static size_t find_stranger(const slm_data *data, size_t row, slm_random *random)
{
    size_t other = row;
    for (size_t tries = 0; tries < 20 * (data->classes + 1); tries++) {
        other = slm_random_below(random, data->rows);
        if ((other + 1 < row || other > row + 2) &&
            (!data->classes || data->label[other] == data->label[row]))
            break;
    }
    return other;
}

static bool has_near_neighbours(pairs *p)
{
    const slm_data *data = &p->data;
    slm_random random = slm_random_start(0, "strangers", 1);
    size_t count = 0, nearest = 0;
    for (size_t i = 0; i < data->rows; i += 2) {
        double near = squared_distance(data, i, i + 1), least = INFINITY;
        if (near == 0 || (data->classes && target_gap(data, i, i + 1) != 0))
            continue; /* copies are held out together anyway */
        for (size_t s = 0; s < STRANGERS; s++) {
            p->b[count] = squared_distance(data, i, find_stranger(data, i, &random));
            least = fmin(least, p->b[count]);
        }
        p->a[count++] = near;
        nearest += near < least;
    }
    return count >= LEAST_ROWS / 2 && (double)nearest > OFTEN_NEAREST * (double)count &&
           median(p->a, count) < NEAR_INPUTS * NEAR_INPUTS * median(p->b, count);
}

/* A clock nearly always rises, in even steps and through many values. A table that is sorted by a
 * measurement rises too, so uneven or few steps count only if classes come in runs and the column
 * never starts again. */
static bool runs_like_clock(pairs *p, const double *values, bool class_runs)
{
    size_t steps = 0, falls = 0, later = 0, restarts = 0, even = 0;
    for (size_t i = 0; i < p->count; i++) {
        double step = values[2 * i + 1] - values[2 * i];
        falls += !(step >= 0);
        later += i && values[2 * i] > values[2 * i - 2];
        restarts += i && values[2 * i] < values[2 * i - 2];
        if (step > 0)
            p->a[steps++] = step;
    }
    if ((double)falls > (1 - RISING) * (double)p->count)
        return false;
    if (class_runs && !restarts && later >= LEAST_TICKS)
        return true;
    if (2 * later < p->count || !steps)
        return false;
    double usual = median(p->a, steps);
    for (size_t i = 0; i < steps; i++)
        even += fabs(p->a[i] - usual) < usual / 3;
    return 3 * even > 2 * steps;
}

static slimelm_status find_clock(const slimelm_table *table, const slm_roles *roles, pairs *p,
                                 slm_ties *out, slm_ctx *ctx)
{
    double values[2 * PAIRS];
    for (size_t k = 0; k < roles->input_count && out->clock == SLM_NO_COLUMN; k++) {
        if (roles->kinds[k] != SLM_INPUT_NUMBER)
            continue;
        SLM_TRY(slm_column_numbers(table, roles->inputs[k], p->rows, values, 1, ctx));
        if (runs_like_clock(p, values, out->runs && p->data.classes))
            out->clock = roles->inputs[k];
    }
    return SLIMELM_OK;
}

/* The error of giving each row the commonest class among the other rows of its level. */
static slimelm_status class_error(const slm_levels *levels, const slm_levels *classes, size_t rows,
                                  double *error, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t k = classes->count;
    uint32_t *counts;
    SLM_NEW(ctx, &scratch, counts, slm_times(levels->count + 1, k));
    for (size_t i = 0; i < rows; i++)
        counts[(size_t)(levels->code[i] + 1) * k + (size_t)classes->code[i]]++;
    *error = (double)rows;
    for (const uint32_t *level = counts; level < counts + (levels->count + 1) * k; level += k) {
        uint32_t first = 0, second = 0;
        for (size_t c = 0; c < k; c++) {
            second = level[c] > first ? first : level[c] > second ? level[c] : second;
            first = level[c] > first ? level[c] : first;
        }
        *error -= first > second + 1 ? first : 0;
    }
    return SLIMELM_OK;
}

/* The squared error of giving each row the mean of the other rows of its level. */
static slimelm_status target_error(const slm_levels *levels, const double *y, size_t rows,
                                   double *error, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *sum, *count, mean = 0;
    SLM_NEW(ctx, &scratch, sum, levels->count + 1);
    SLM_NEW(ctx, &scratch, count, levels->count + 1);
    for (size_t i = 0; i < rows; i++) {
        sum[levels->code[i] + 1] += y[i];
        count[levels->code[i] + 1]++;
        mean += y[i] / (double)rows;
    }
    *error = 0;
    for (size_t i = 0; i < rows; i++) {
        double others = count[levels->code[i] + 1] - 1;
        double gap = y[i] - (others > 0 ? (sum[levels->code[i] + 1] - y[i]) / others : mean);
        *error += gap * gap;
    }
    return SLIMELM_OK;
}

typedef struct {
    slm_rows rows;
    slm_levels classes;
    double *y; /* NULL for a classification */
} targets;

static slimelm_status error_given(const slm_levels *levels, const targets *t, double *error,
                                  slm_ctx *ctx)
{
    return t->y ? target_error(levels, t->y, t->rows.count, error, ctx)
                : class_error(levels, &t->classes, t->rows.count, error, ctx);
}

static slimelm_status read_targets(const slimelm_table *table, const slm_roles *roles,
                                   slm_arena *arena, targets *out, slm_ctx *ctx)
{
    SLM_TRY(slm_spaced_rows(roles->rows, CATEGORY_ROWS, arena, &out->rows, ctx));
    if (roles->task == SLM_TASK_CLASSIFICATION)
        return slm_column_levels(table, roles->targets[0], out->rows, arena, &out->classes, ctx);
    SLM_NEW(ctx, arena, out->y, out->rows.count);
    return slm_column_numbers(table, roles->targets[0], out->rows, out->y, 1, ctx);
}

/* Of those that nearly give the target, the category with most levels. One with hardly more levels
 * than there are classes, and no error at all, is a leak, and has its own warning. */
static slimelm_status find_category(const slimelm_table *table, const slm_roles *roles,
                                    slm_ties *out, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    targets t = {0};
    double guessing = 0, error;
    size_t most = roles->task == SLM_TASK_CLASSIFICATION ? roles->class_count : LEAST_LEVELS - 1;
    for (size_t k = 0; k < roles->input_count; k++) {
        if (roles->kinds[k] != SLM_INPUT_CATEGORY)
            continue;
        SLM_ARENA(scratch);
        slm_levels levels = {.count = 1};
        if (!t.rows.count) {
            SLM_TRY(read_targets(table, roles, &memory, &t, ctx));
            SLM_NEW(ctx, &scratch, levels.code, t.rows.count);
            SLM_TRY(error_given(&levels, &t, &guessing, ctx));
        }
        SLM_TRY(slm_column_levels(table, roles->inputs[k], t.rows, &scratch, &levels, ctx));
        if (levels.count <= most)
            continue;
        SLM_TRY(error_given(&levels, &t, &error, ctx));
        bool leak = !t.y && error == 0 && levels.count <= 2 * roles->class_count;
        if (error < (t.y ? 1 : 2) * LEFT_OVER * guessing && !leak) {
            out->category = roles->inputs[k];
            most = levels.count;
        }
    }
    return SLIMELM_OK;
}

slimelm_status slm_find_ties(const slimelm_table *table, const slm_roles *roles, slm_ties *out,
                             slm_ctx *ctx)
{
    *out = (slm_ties){.clock = SLM_NO_COLUMN, .category = SLM_NO_COLUMN};
    if (roles->rows.count < LEAST_ROWS || roles->input_count < 2) /* one input is a curve's axis */
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    SLM_SCOPED(slm_encoder, encoder, slm_encoder_free);
    SLM_SCOPED(pairs, p, pairs_free);
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    SLM_TRY(choose_pairs(roles->rows, &scratch, &p, ctx));
    SLM_TRY(slm_encoder_fit(table, roles, p.rows, SLM_SCALE_STANDARD, true, &encoder, &quiet));
    SLM_TRY(slm_encode(&encoder, table, p.rows, SLM_NO_COLUMN, &p.data, &quiet));
    out->runs = has_runs(&p);
    out->neighbours = out->runs && has_near_neighbours(&p);
    SLM_TRY(find_clock(table, roles, &p, out, &quiet));
    return find_category(table, roles, out, &quiet);
}
