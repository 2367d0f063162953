/* Dropping features, in the manner of Optimal Brain Surgeon (Hassibi and Stork 1993).
 *
 * With P the inverse of the second moments of [1, x], the best linear guess of feature j from the
 * others is -sum(P_ij x_i) / P_jj, and its error has variance 1 / P_jj. The other features take
 * over j's weights through that guess, which costs about sensitivity_j / (2 P_jj) in loss. */
#include "train/auto/prune.h"

#include "linalg/blas.h"
#include "solve/network/gradient.h"

enum { BLOCKS = 16, MOST_COUPLED = 400 };

typedef struct {
    size_t n;        /* features + 1 */
    double *inverse; /* P, or NULL for a wide table, whose features are taken to be independent */
    double *mean, *variance;
} moments;

static slimelm_status find_moments(const slm_batch *batch, slm_arena *memory, moments *m,
                                   slm_ctx *ctx)
{
    size_t n = m->n = batch->features + 1, blocks = slm_min(batch->blocks, BLOCKS);
    double rows = (double)slm_min(batch->rows, blocks * SLM_BLOCK);
    const slm_pass_table *k = slm_passes();
    SLM_NEW(ctx, memory, m->mean, n);
    SLM_NEW(ctx, memory, m->variance, n);
    for (size_t i = 0; i < n; i++) {
        for (size_t b = 0; b < blocks; b++) {
            const float *ones = slm_block_x(batch, b), *x = ones + i * SLM_BLOCK;
            m->mean[i] += k->dot(x, ones, SLM_BLOCK) / rows;
            m->variance[i] += k->dot(x, x, SLM_BLOCK) / rows;
        }
        m->variance[i] = fmax(m->variance[i] - m->mean[i] * m->mean[i], 0);
    }
    if (n > MOST_COUPLED)
        return SLIMELM_OK;
    float *sums;
    SLM_NEW(ctx, memory, sums, n * n);
    SLM_NEW(ctx, memory, m->inverse, n * n);
    for (size_t b = 0; b < blocks; b++)
        k->correlate(slm_block_x(batch, b), n, slm_block_x(batch, b), n, SLM_BLOCK, sums, n);
    for (size_t i = 0; i < n * n; i++)
        m->inverse[i] = sums[i] / rows + (i % (n + 1) ? 0 : 1e-4);
    if (slm_cholesky(n, m->inverse, n) && slm_cholesky_invert(n, m->inverse, n))
        slm_mirror(n, m->inverse, n);
    else
        m->inverse = NULL;
    return SLIMELM_OK;
}

/* `w` has a weight for each of [1, x]. */
static void pass_on(const moments *m, size_t j, float *w)
{
    double moved = w[j];
    if (!m->inverse)
        w[0] += (float)(moved * m->mean[j]);
    for (size_t i = 0; m->inverse && i < m->n; i++)
        w[i] -= (float)(moved * m->inverse[j * m->n + i] / m->inverse[j * m->n + j]);
}

static void drop(moments *m, size_t j, slm_net *net, double *sensitivity)
{
    for (size_t node = 0; node < net->nodes; node++)
        if (net->kind[node] != SLM_NODE_GAUSSIAN)
            pass_on(m, j, net->p + slm_node_at(net, node));
    for (size_t k = 0; net->direct && k < net->scores; k++)
        pass_on(m, j, net->p + slm_head_at(net, k) + net->nodes);
    if (!m->inverse)
        return;
    const double *row = m->inverse + j * m->n;
    for (size_t i = 0; i < m->n; i++) {
        double share = row[i] / row[j];
        if (i == j)
            continue;
        sensitivity[i] += share * share * sensitivity[j];
        for (size_t l = 0; l < m->n; l++)
            m->inverse[i * m->n + l] -= share * row[l];
    }
}

slimelm_status slm_prune_features(const slm_net *net, const slm_batch *batch, double allowance,
                                  size_t most, bool *keep, slm_net *out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_net, copy, slm_net_free);
    SLM_TRY(slm_net_copy(net, 0, &copy, ctx));
    moments m = {0};
    double *sensitivity;
    SLM_TRY(find_moments(batch, &copy.memory, &m, ctx));
    SLM_NEW(ctx, &copy.memory, sensitivity, m.n);
    SLM_TRY(slm_net_sensitivity(net, batch, BLOCKS, sensitivity + 1, ctx));
    for (size_t f = 0; f < net->features; f++)
        keep[f] = true;
    for (size_t dropped = 0; dropped < most; dropped++) {
        size_t best = 0;
        double least = allowance;
        for (size_t j = 1; j < m.n; j++) {
            if (!keep[j - 1])
                continue;
            double cost =
                sensitivity[j] / 2 * (m.inverse ? 1 / m.inverse[j * m.n + j] : m.variance[j]);
            if (cost < least) {
                least = cost;
                best = j;
            }
        }
        if (!best)
            break;
        drop(&m, best, &copy, sensitivity);
        keep[best - 1] = false;
        SLM_TRY(slm_poll(ctx));
    }
    return slm_net_narrow(&copy, keep, out, ctx);
}
