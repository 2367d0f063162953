#include "fit/scores/margin.h"

#include "base/sort.h"
#include "stage/interval/predict.h"

/* Student's distribution has no variance below this, and its widths grow without use. */
#define FEWEST_DEGREES 2.0

/* Student's quantile over the normal one, by Fisher's expansion. */
double slm_margin(double independent, size_t quantile)
{
    double level = ((double)quantile + 0.5) / SLM_QUANTILES;
    double degrees = fmax(independent - 1, FEWEST_DEGREES), z2 = pow(slm_normal_quantile(level), 2);
    return 1 + (z2 + 1) / (4 * degrees) + ((5 * z2 + 16) * z2 + 3) / (96 * degrees * degrees);
}

/* If errors of one group have correlation r, the mean square of all n varies as that of
 * n^2 / (n + pairs r^2) independent ones would, counting each pair of a group's rows both ways. */
slimelm_status slm_allow_for_groups(const slm_data *held, const double *predicted, size_t target,
                                    double *quantiles, slm_ctx *ctx)
{
    slm_split_kind kind = held->layout.kind;
    if (!held->origin || (kind != SLM_SPLIT_GROUPS && kind != SLM_SPLIT_RECORDINGS))
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    uint64_t *keys;
    size_t *group, groups;
    double *sum, *size, pairs = 0, products = 0, squares = 0, rows = (double)held->rows;
    SLM_NEW(ctx, &scratch, keys, held->rows);
    SLM_NEW(ctx, &scratch, group, held->rows);
    for (size_t i = 0; i < held->rows; i++)
        keys[i] = held->origin[i].group;
    SLM_TRY(slm_number_keys(keys, held->rows, group, &groups, ctx));
    SLM_NEW(ctx, &scratch, sum, groups);
    SLM_NEW(ctx, &scratch, size, groups);
    for (size_t i = 0, at = target; i < held->rows; i++, at += held->outputs) {
        double error = held->t[at] - predicted[at];
        products += 2 * error * sum[group[i]];
        pairs += 2 * size[group[i]]++;
        squares += error * error;
        sum[group[i]] += error;
    }
    if (!(products > 0))
        return SLIMELM_OK;
    double correlation = fmin(products / pairs / (squares / rows), 1);
    for (size_t q = 0; q < SLM_QUANTILES; q++)
        quantiles[q] *= slm_margin(rows * rows / (rows + pairs * correlation * correlation), q);
    return SLIMELM_OK;
}
