/* P-ELM (Rong et al. 2008), reconstructed: score each node against the classes by chi-squared, and
 * keep the number of best nodes whose least-squares fit has the least AIC.
 *
 * A node's range is cut into equal bins. For k parameters, N rows and the summed squared error SSE,
 * AIC = N ln(SSE / N) + 2kN / (N - k - 1), which includes the correction for small samples. */
#include "base/sort.h"
#include "fit/methods/stepwise/stepwise.h"

#include <math.h>
#include <string.h>

enum { BINS = 10, GROUP = 16 };

/* `table` has room for the counts of each class in each bin. */
static double chi_squared(const slm_data *data, const double *h, double *table)
{
    double low = h[0], high = h[0], in_bin[BINS] = {0}, total = 0, sum = 0;
    for (size_t i = 1; i < data->rows; i++) {
        low = h[i] < low ? h[i] : low;
        high = h[i] > high ? h[i] : high;
    }
    memset(table, 0, data->classes * BINS * sizeof *table);
    for (size_t i = 0; i < data->rows; i++) {
        double place = (h[i] - low) / (high - low) * BINS;
        size_t bin = place < BINS ? (size_t)place : BINS - 1;
        table[(size_t)data->label[i] * BINS + bin] += slm_weight(data, i);
        in_bin[bin] += slm_weight(data, i);
    }
    for (const double *count = table; count < table + data->classes * BINS; count += BINS) {
        double in_class = 0;
        for (size_t b = 0; b < BINS; b++)
            in_class += count[b];
        for (size_t b = 0; b < BINS; b++)
            if (count[b] > 0)
                sum += count[b] / in_class * (count[b] / in_bin[b]);
        total += in_class;
    }
    return total * (sum - 1);
}

static slimelm_status rank(const slm_problem *problem, size_t limit, slm_factor *out, slm_ctx *ctx)
{
    const slm_data *data = problem->data;
    size_t nodes = problem->pool->nodes, *order;
    SLM_TRY(slm_factor_of(problem, SLM_BY_QR, out, ctx));
    SLM_ARENA(memory);
    slm_keyed *ranking;
    double *h, *table;
    SLM_NEW(ctx, &memory, ranking, nodes);
    SLM_NEW(ctx, &memory, order, nodes);
    SLM_NEW(ctx, &memory, h, data->rows * GROUP);
    SLM_NEW(ctx, &memory, table, data->classes * BINS);
    for (size_t first = 0; first < nodes; first += GROUP) {
        SLM_TRY(slm_poll(ctx));
        slm_layer group = slm_layer_view(problem->pool, first, slm_min(GROUP, nodes - first));
        SLM_TRY(slm_layer_apply(&group, data->x, data->rows, h, data->rows, ctx));
        for (size_t j = 0; j < group.nodes; j++)
            ranking[first + j] =
                (slm_keyed){-chi_squared(data, h + j * data->rows, table), first + j};
    }
    slm_sort_keyed(ranking, nodes);
    for (size_t j = 0; j < nodes; j++)
        order[j] = ranking[j].index;
    return slm_factor_extend(out, order, nodes, limit, ctx);
}

static double aic(const slm_problem *problem, const slm_factor *factor, size_t size)
{
    double rows = factor->total, k = (double)size + !problem->options->no_intercept;
    if (rows - k - 1 <= 0)
        return INFINITY;
    return rows * log(fmax(slm_factor_error(factor, size) / rows, 1e-30)) +
           2 * k * rows / (rows - k - 1);
}

static slimelm_status grow(const slm_problem *problem, size_t limit, slm_fits *fits, slm_ctx *ctx)
{
    SLM_SCOPED(slm_factor, factor, slm_factor_free);
    SLM_TRY(rank(problem, limit, &factor, ctx));
    return slm_fits_add_prefixes(fits, &factor, factor.size, ctx);
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_factor, factor, slm_factor_free);
    SLM_SCOPED(slm_fits, chosen, slm_fits_free);
    SLM_TRY(rank(problem, slm_size_limit(problem, SIZE_MAX), &factor, ctx));
    size_t best = 0;
    for (size_t k = 1; k <= factor.size; k++)
        if (aic(problem, &factor, k) < aic(problem, &factor, best))
            best = k;
    SLM_TRY(slm_fits_add_fit(&chosen, &factor, best, ctx));
    return slm_fit_chosen(problem, grow, &chosen, model, ctx);
}

const slm_method slm_method_p_elm = {
    .name = "p-elm",
    .family = "ranking",
    .summary = "Ranks nodes by chi-squared and prunes by AIC",
    .tasks = SLM_CLASSIFIES,
    .options = {SLM_STEPWISE_OPTIONS},
    .selects = true,
    .defaults = {SLM_STEPWISE_DEFAULTS(4)},
    .fit = fit,
};
