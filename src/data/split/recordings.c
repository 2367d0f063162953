#include "data/split/survey.h"

#include "base/sort.h"

enum {
    MOST_INPUTS = 32,
    SIDE = 4,      /* rows on each side of a jump, whose means are compared */
    LONG_RUN = 15, /* rows of one class */
};

#define FURTHEST 3.0  /* standard deviations: a spike is no jump */
#define UNRELATED 0.6 /* successive levels differ by this share of what independent ones do */

typedef struct {
    size_t rows, inputs, classes;
    float *x;       /* standardised, an input at a time */
    int32_t *label; /* all 0 for a regression */
} series;

static slimelm_status read_series(const slm_survey *v, slm_arena *arena, series *s, slm_ctx *ctx)
{
    slm_levels levels = {.count = 1};
    double *values;
    if (v->roles->task == SLM_TASK_CLASSIFICATION)
        SLM_TRY(slm_column_levels(v->table, v->roles->targets[0], v->order, arena, &levels, ctx));
    else
        SLM_NEW(ctx, arena, levels.code, v->order.count);
    *s = (series){.rows = v->order.count, .classes = levels.count, .label = levels.code};
    SLM_NEW(ctx, arena, values, s->rows);
    SLM_NEW(ctx, arena, s->x, slm_times(s->rows, slm_min(v->roles->input_count, MOST_INPUTS)));
    for (size_t k = 0; k < v->roles->input_count && s->inputs < MOST_INPUTS; k++) {
        if (!v->courses[k].measured)
            continue;
        float *x = s->x + s->inputs++ * s->rows;
        SLM_TRY(slm_column_numbers(v->table, v->roles->inputs[k], v->order, values, 1, ctx));
        for (size_t i = 0; i < s->rows; i++) {
            double z = (values[i] - v->courses[k].mean) / v->courses[k].deviation;
            x[i] = isnan(z) ? 0 : (float)(z > FURTHEST ? FURTHEST : z < -FURTHEST ? -FURTHEST : z);
        }
    }
    return SLIMELM_OK;
}

static slimelm_status mark_starts(const series *s, bool *starts, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *jump, *sorted;
    SLM_NEW(ctx, &scratch, jump, s->rows);
    for (const float *x = s->x; x < s->x + s->inputs * s->rows; x += s->rows)
        for (size_t i = SIDE; i + SIDE <= s->rows; i++) {
            double gap = 0;
            for (size_t n = 0; n < SIDE; n++)
                gap += x[i + n] - x[i - 1 - n];
            jump[i] += gap * gap;
        }
    SLM_COPY(ctx, &scratch, sorted, jump, s->rows);
    /* Noise gives a chi-squared, which passes this multiple of its median once in 10,000 rows. */
    double least = slm_median(sorted, s->rows) * (3 + 30 / (double)s->inputs);
    for (size_t i = 0; i < s->rows; i++) {
        bool peak = jump[i] > least && i >= SIDE && i + SIDE <= s->rows;
        for (size_t n = 1; peak && n < SIDE; n++)
            peak = jump[i] > jump[i - n] && jump[i] >= jump[i + n] &&
                   s->label[i - n - 1] == s->label[i + n];
        starts[i] = !i || peak || s->label[i] != s->label[i - 1];
    }
    return SLIMELM_OK;
}

/* Sums of squares: of rows about their run's level, of those levels about their class's mean for
 * each row and for each run, and of the steps between successive levels. */
typedef struct {
    double within, between, levels, steps;
} spread;

static void add_spread(const series *s, const float *x, const bool *starts, const double *size,
                       double *mean, spread *out)
{
    for (size_t c = 0; c < s->classes; c++)
        mean[c] = 0;
    for (size_t i = 0; i < s->rows; i++)
        mean[s->label[i]] += x[i] / size[s->label[i]];
    double last = 0;
    for (size_t first = 0, end; first < s->rows; first = end) {
        double sum = 0, squares = 0;
        for (end = first; end == first || (end < s->rows && !starts[end]); end++) {
            double gap = x[end] - mean[s->label[end]];
            sum += gap;
            squares += gap * gap;
        }
        double level = sum / (double)(end - first);
        out->within += squares - sum * level;
        out->between += sum * level;
        out->levels += level * level;
        out->steps += first ? (level - last) * (level - last) : 0;
        last = level;
    }
}

slimelm_status slm_find_runs(const slm_survey *v, bool *starts, slm_runs *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    series s;
    spread sums = {0};
    double *size, *mean, runs = 0;
    *out = (slm_runs){.spread = 1};
    SLM_TRY(read_series(v, &scratch, &s, ctx));
    if (!s.inputs)
        return SLIMELM_OK;
    SLM_TRY(mark_starts(&s, starts, ctx));
    SLM_NEW(ctx, &scratch, size, s.classes);
    SLM_NEW(ctx, &scratch, mean, s.classes);
    for (size_t i = 0; i < s.rows; i++) {
        size[s.label[i]]++;
        runs += starts[i];
    }
    for (size_t k = 0; k < s.inputs; k++)
        add_spread(&s, s.x + k * s.rows, starts, size, mean, &sums);
    out->count = (size_t)runs;
    if (sums.between > 0)
        out->spread = sums.within / (sums.within + sums.between);
    out->separate = sums.steps * runs > UNRELATED * 2 * sums.levels * (runs - 1);
    return SLIMELM_OK;
}

slimelm_status slm_classes_recur(const slm_survey *v, bool *out, slm_ctx *ctx)
{
    *out = false;
    if (v->roles->task != SLM_TASK_CLASSIFICATION)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    slm_levels levels;
    size_t runs = 0, long_runs = 0;
    SLM_TRY(slm_column_levels(v->table, v->roles->targets[0], v->order, &scratch, &levels, ctx));
    for (size_t first = 0, end = 1; first < v->order.count; first = end) {
        while (end < v->order.count && levels.code[end] == levels.code[first])
            end++;
        runs++;
        long_runs += end - first >= LONG_RUN;
    }
    *out = long_runs > levels.count && 3 * long_runs > 2 * runs;
    return SLIMELM_OK;
}
