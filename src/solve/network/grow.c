/* Orthogonal least squares (Chen, Cowan and Grant 1991) against the loss's derivatives E.
 *
 * Columns are node outputs times the roots of the row weights. The network's own columns, and then
 * each chosen one, are projected out of the rest and out of E by modified Gram-Schmidt. The next
 * choice is the column h of largest |E'h|^2 / (|h|^2 + ridge). */
#include "solve/network/grow.h"

#include "solve/network/gradient.h"

typedef struct {
    const slm_pass_table *k;
    size_t rows, columns, scores;
    float *column; /* the constant, the network's nodes, the pool's, and then E */
    bool *used;
    float ridge; /* a column that only just differs from the others would need a huge weight */
} selection;

static float *column(const selection *s, size_t j)
{
    return s->column + j * s->rows;
}

/* Fills the columns from `first` with node outputs, and E too if `errors`. */
static slimelm_status fill(selection *s, const slm_net *net, const slm_batch *batch, size_t first,
                           bool errors, slm_ctx *ctx)
{
    SLM_SCOPED(slm_runner, run, slm_runner_free);
    SLM_TRY(slm_runner_create(net, &run, ctx));
    for (size_t b = 0; b * SLM_BLOCK < s->rows; b++) {
        size_t start = b * SLM_BLOCK, rows = slm_min(s->rows - start, SLM_BLOCK);
        float *root = column(s, 0) + start;
        for (size_t r = 0; r < rows; r++)
            root[r] = sqrtf(batch->weight[start + r]);
        slm_run_forward(&run, batch, b);
        for (size_t j = 0; j < net->nodes; j++)
            for (size_t r = 0; r < rows; r++)
                column(s, first + j)[start + r] = root[r] * run.h[j * SLM_BLOCK + r];
        if (!errors)
            continue;
        (void)s->k->loss(batch->loss, s->scores, rows, batch->t + start * s->scores, root, run.s);
        for (size_t k = 0; k < s->scores; k++)
            for (size_t r = 0; r < rows; r++)
                column(s, s->columns + k)[start + r] = run.s[k * SLM_BLOCK + r];
    }
    return SLIMELM_OK;
}

static void project_out(selection *s, size_t j)
{
    const float *h = column(s, j);
    float size = s->k->dot(h, h, s->rows);
    s->used[j] = true;
    if (size <= 1e-3F * s->ridge)
        return;
    for (size_t i = 0; i < s->columns + s->scores; i++)
        if (!s->used[i])
            s->k->axpy(-s->k->dot(h, column(s, i), s->rows) / size, h, column(s, i), s->rows);
}

static float gain(const selection *s, size_t j)
{
    const float *h = column(s, j);
    float sum = 0;
    for (size_t k = 0; k < s->scores; k++) {
        float along = s->k->dot(h, column(s, s->columns + k), s->rows);
        sum += along * along;
    }
    return sum / (s->k->dot(h, h, s->rows) + s->ridge);
}

static size_t best_column(const selection *s)
{
    size_t best = 0;
    float most = -1;
    for (size_t j = 0; j < s->columns; j++) {
        float value = s->used[j] ? -1 : fmaxf(gain(s, j), 0);
        if (value > most) {
            most = value;
            best = j;
        }
    }
    return best;
}

slimelm_status slm_net_grow(const slm_net *net, const slm_net *pool, size_t more,
                            const slm_batch *batch, size_t blocks, slm_net *out, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    size_t own = 1 + net->nodes;
    selection s = {.k = slm_passes(), .columns = own + pool->nodes, .scores = net->scores};
    s.rows = slm_min(batch->rows, blocks * SLM_BLOCK);
    SLM_NEW(ctx, &memory, s.column, slm_times(s.columns + s.scores, s.rows));
    SLM_NEW(ctx, &memory, s.used, s.columns + s.scores);
    SLM_TRY(fill(&s, net, batch, 1, true, ctx));
    SLM_TRY(fill(&s, pool, batch, own, false, ctx));
    s.ridge = 1e-3F * s.k->dot(s.column, s.column, s.rows);
    SLM_TRY(slm_net_copy(net, slm_min(more, pool->nodes), 0, out, ctx));
    for (size_t j = 0; j <= out->nodes; j++) {
        SLM_TRY(slm_poll(ctx));
        size_t next = j < own ? j : best_column(&s);
        if (j >= own)
            slm_net_copy_node(pool, next - own, out, j - 1);
        project_out(&s, next);
    }
    return SLIMELM_OK;
}
