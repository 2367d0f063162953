#include "fit/methods/bayes/design.h"

#include <string.h>

double slm_design_bytes(size_t rows, size_t nodes, size_t features)
{
    return sizeof(double) * (double)rows * (double)(nodes + features + 3);
}

static bool wanted(const size_t *pair, size_t label)
{
    return !pair || label == pair[0] || label == pair[1];
}

/* A counting sort, with regression as one class. */
static slimelm_status sort_rows(const slm_data *data, const size_t *pair, slm_arena *arena,
                                slm_design *out, slm_ctx *ctx)
{
    size_t classes = slm_max(data->classes, 1), *next;
    SLM_NEW(ctx, arena, out->start, classes + 1);
    for (size_t i = 0; i < data->rows; i++) {
        size_t label = data->classes ? (size_t)data->label[i] : 0;
        out->start[label + 1] += wanted(pair, label);
    }
    for (size_t c = 0; c < classes; c++)
        out->start[c + 1] += out->start[c];
    out->rows = out->start[classes];
    SLM_COPY(ctx, arena, next, out->start, classes);
    SLM_NEW(ctx, arena, out->source, out->rows);
    for (size_t i = 0; i < data->rows; i++) {
        size_t label = data->classes ? (size_t)data->label[i] : 0;
        if (wanted(pair, label))
            out->source[next[label]++] = i;
    }
    return SLIMELM_OK;
}

slimelm_status slm_design_create(const slm_layer *nodes, const slm_data *data, const size_t *pair,
                                 slm_arena *arena, slm_design *out, slm_ctx *ctx)
{
    *out = (slm_design){.nodes = nodes->nodes};
    SLM_TRY(sort_rows(data, pair, arena, out, ctx));
    SLM_ARENA(scratch);
    const size_t rows = out->rows, features = data->features;
    double *x;
    out->ld = slm_dense_stride(rows);
    SLM_NEW(ctx, &scratch, x, rows * features);
    SLM_NEW(ctx, arena, out->h, slm_times(out->ld, out->nodes + 1));
    if (data->weight)
        SLM_NEW(ctx, arena, out->weight, rows);
    for (size_t i = 0; i < rows; i++) {
        memcpy(x + i * features, data->x + out->source[i] * features, features * sizeof *x);
        out->h[out->nodes * out->ld + i] = 1;
        if (data->weight)
            out->weight[i] = data->weight[out->source[i]];
    }
    return slm_layer_apply(nodes, x, rows, out->h, out->ld, ctx);
}

double slm_design_total(const slm_design *design, size_t first, size_t rows)
{
    if (!design->weight)
        return (double)rows;
    double total = 0;
    for (size_t i = first; i < first + rows; i++)
        total += design->weight[i];
    return total;
}
