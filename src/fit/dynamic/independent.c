#include "fit/dynamic/independent.h"

/* With so many independent errors the margin is nothing, so more rows need not be read. */
enum { MOST_ERRORS = 2000 };

/* Evenly spaced among the held-out rows, in the order of time. */
typedef struct {
    size_t count;
    double error[MOST_ERRORS];
    size_t stretch[MOST_ERRORS];
} errors;

static slimelm_status draw_errors(const slm_series *s, const slm_held_rows *held, size_t output,
                                  errors *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t *place, distinct = 0, seen = 0; /* for each row, 1 + its place among the held */
    SLM_NEW(ctx, &scratch, place, s->rows);
    for (size_t i = 0; i < held->data.rows; i++) {
        distinct += !place[held->row[i]];
        place[held->row[i]] = 1 + i;
    }
    for (size_t k = 0; k < s->stretch_count; k++)
        for (size_t t = 0; t < s->stretches[k].count; t++) {
            size_t own = place[s->stretches[k].first + t];
            if (!own || (uint64_t)seen++ * MOST_ERRORS < (uint64_t)out->count * distinct)
                continue;
            size_t at = (own - 1) * s->outputs + output;
            out->error[out->count] = held->data.t[at] - held->predicted[at];
            out->stretch[out->count++] = k;
        }
    return SLIMELM_OK;
}

/* The mean square of n normal errors varies as that of n^2 / (the sum of their squared
 * correlations) independent ones would (Bayley and Hammersley 1946). Errors of different stretches
 * count as independent, as do those beyond the first lag at which they no longer go together. */
slimelm_status slm_count_independent(const slm_series *series, const slm_held_rows *held,
                                     size_t output, double *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    errors *e;
    SLM_NEW(ctx, &scratch, e, 1);
    SLM_TRY(draw_errors(series, held, output, e, ctx));
    double count = (double)e->count, total = count;
    for (size_t lag = 1; lag < e->count; lag++) {
        double products = 0, squares = 0, pairs = 0;
        for (size_t i = lag; i < e->count; i++)
            if (e->stretch[i] == e->stretch[i - lag]) {
                double a = e->error[i], b = e->error[i - lag];
                products += a * b;
                squares += (a * a + b * b) / 2;
                pairs++;
            }
        if (!(products > 0))
            break;
        total += 2 * pairs * pow(products / squares, 2);
    }
    *out = e->count ? count * count / total : 0;
    return SLIMELM_OK;
}
