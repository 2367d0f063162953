/* Orthogonal least squares (Chen, Cowan and Grant 1991) against the loss's derivatives E.
 *
 * Columns are node outputs times the roots of the row weights. The network's own columns, and then
 * each chosen one, are projected out of the rest and out of E by modified Gram-Schmidt. The next
 * choice is the column h of largest |E'h|^2 / (|h|^2 + ridge). */
#include "fit/solve/network/grow.h"

#include "base/parallel.h"
#include "fit/solve/network/gradient.h"

typedef struct {
    const slm_pass_table *k;
    size_t rows, columns, scores;
    float *column; /* the constant, the network's nodes, the pool's, and then E */
    bool *used;
    float *gain;   /* of each column; -1 if it is used */
    size_t latest; /* the column that is being projected out */
    float ridge;   /* a column that only just differs from the others would need a huge weight */
} selection;

static float *column(const selection *s, size_t j)
{
    return s->column + j * s->rows;
}

/* Fills the columns from `first` with node outputs, and E too if `errors`. */
static slimelm_status fill(selection *s, const slm_net *net, const slm_batch *batch, size_t first,
                           bool errors, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    slm_runner run;
    SLM_TRY(slm_runner_create(net, &memory, &run, ctx));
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

static slimelm_status project_out(void *job, size_t first, size_t end, slm_ctx *ctx)
{
    const selection *s = job;
    const float *h = column(s, s->latest);
    float size = s->k->dot(h, h, s->rows);
    for (size_t i = first; i < end && size > 1e-3F * s->ridge; i++)
        if (!s->used[i])
            s->k->axpy(-s->k->dot(h, column(s, i), s->rows) / size, h, column(s, i), s->rows);
    return slm_poll(ctx);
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

static slimelm_status set_gains(void *job, size_t first, size_t end, slm_ctx *ctx)
{
    const selection *s = job;
    for (size_t j = first; j < end; j++)
        s->gain[j] = s->used[j] ? -1 : fmaxf(gain(s, j), 0);
    return slm_poll(ctx);
}

static slimelm_status choose_column(selection *s, slm_ctx *ctx)
{
    SLM_TRY(slm_parallel_spans(ctx, s->columns, (s->scores + 1) * s->rows / 8, set_gains, s));
    s->latest = 0;
    for (size_t j = 1; j < s->columns; j++)
        s->latest = s->gain[j] > s->gain[s->latest] ? j : s->latest;
    return SLIMELM_OK;
}

slimelm_status slm_net_grow(slm_net *net, const slm_net *pool, size_t more, const slm_batch *batch,
                            size_t blocks, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    SLM_ASSERT(net->features == batch->features && pool->features == batch->features);
    size_t own = 1 + net->nodes;
    selection s = {.k = slm_passes(), .columns = own + pool->nodes, .scores = net->scores};
    s.rows = slm_min(batch->rows, blocks * SLM_BLOCK);
    SLM_NEW(ctx, &memory, s.column, slm_times(s.columns + s.scores, s.rows));
    SLM_NEW(ctx, &memory, s.used, s.columns + s.scores);
    SLM_NEW(ctx, &memory, s.gain, s.columns);
    SLM_TRY(fill(&s, net, batch, 1, true, ctx));
    SLM_TRY(fill(&s, pool, batch, own, false, ctx));
    s.ridge = 1e-3F * s.k->dot(s.column, s.column, s.rows);
    SLM_SCOPED(slm_net, old, slm_net_free);
    old = *net;
    SLM_TRY(slm_net_copy(&old, slm_min(more, pool->nodes), 0, net, ctx));
    for (size_t j = 0; j <= net->nodes; j++) {
        s.latest = j;
        if (j >= own) {
            SLM_TRY(choose_column(&s, ctx));
            slm_net_copy_node(pool, s.latest - own, net, j - 1);
        }
        s.used[s.latest] = true;
        SLM_TRY(slm_parallel_spans(ctx, s.columns + s.scores, s.rows / 4, project_out, &s));
    }
    return SLIMELM_OK;
}
