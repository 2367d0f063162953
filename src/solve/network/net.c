#include "solve/network/net.h"

#include <string.h>

slimelm_status slm_net_create(size_t nodes, size_t features, size_t scores, bool direct,
                              slm_net *out, slm_ctx *ctx)
{
    *out = (slm_net){.nodes = nodes, .features = features, .scores = scores, .direct = direct};
    SLM_NEW(ctx, &out->memory, out->kind, nodes);
    SLM_NEW(ctx, &out->memory, out->p, slm_net_length(out));
    return SLIMELM_OK;
}

void slm_net_free(slm_net *net)
{
    slm_arena_free(&net->memory);
    *net = (slm_net){0};
}

void slm_net_move(slm_net *from, slm_net *to)
{
    slm_net_free(to);
    *to = *from;
    *from = (slm_net){0};
}

void slm_net_copy_node(const slm_net *from, size_t node, slm_net *to, size_t place)
{
    to->kind[place] = from->kind[node];
    memcpy(to->p + slm_node_at(to, place), from->p + slm_node_at(from, node),
           (from->features + 2) * sizeof *to->p);
}

slimelm_status slm_net_copy(const slm_net *from, size_t more, slm_net *out, slm_ctx *ctx)
{
    size_t nodes = from->nodes;
    SLM_TRY(slm_net_create(nodes + more, from->features, from->scores, from->direct, out, ctx));
    for (size_t j = 0; j < nodes; j++)
        slm_net_copy_node(from, j, out, j);
    for (size_t k = 0; k < from->scores; k++)
        for (size_t j = 0; j < slm_head_width(from); j++)
            out->p[slm_head_at(out, k) + (j < nodes ? j : j + more)] =
                from->p[slm_head_at(from, k) + j];
    return SLIMELM_OK;
}

/* Copies `before` entries, the kept ones of the next `features`, and `after` more. */
static void copy_kept(const float *from, size_t before, size_t features, size_t after,
                      const bool *keep, float *to)
{
    for (size_t i = 0; i < before + features + after; i++)
        if (i < before || i >= before + features || keep[i - before])
            *to++ = from[i];
}

slimelm_status slm_net_narrow(const slm_net *from, const bool *keep, slm_net *out, slm_ctx *ctx)
{
    size_t kept = 0;
    for (size_t f = 0; f < from->features; f++)
        kept += keep[f];
    SLM_TRY(slm_net_create(from->nodes, kept, from->scores, from->direct, out, ctx));
    for (size_t j = 0; j < from->nodes; j++) {
        out->kind[j] = from->kind[j];
        copy_kept(from->p + slm_node_at(from, j), 1, from->features, 1, keep,
                  out->p + slm_node_at(out, j));
    }
    for (size_t k = 0; k < from->scores; k++)
        copy_kept(from->p + slm_head_at(from, k), from->nodes + 1,
                  from->direct ? from->features : 0, 0, keep, out->p + slm_head_at(out, k));
    return SLIMELM_OK;
}

void slm_net_read_node(const slm_layer *from, size_t node, slm_net *to, size_t place)
{
    float *p = to->p + slm_node_at(to, place);
    bool gaussian = from->kind[node] == SLM_NODE_GAUSSIAN;
    to->kind[place] = from->kind[node];
    p[0] = gaussian ? 0 : (float)from->bias[node];
    for (size_t f = 0; f < from->features; f++)
        p[f + 1] = (float)from->weights[node * from->features + f];
    p[from->features + 1] = gaussian ? (float)sqrt(from->bias[node]) : 0;
}

void slm_net_write_node(const slm_net *from, size_t node, slm_layer *to, size_t place)
{
    const float *p = from->p + slm_node_at(from, node);
    float g = p[from->features + 1];
    to->kind[place] = from->kind[node];
    to->bias[place] = from->kind[node] == SLM_NODE_GAUSSIAN ? g * g : p[0];
    for (size_t f = 0; f < from->features; f++)
        to->weights[place * from->features + f] = p[f + 1];
}

static size_t implied_rows(const slm_head *head)
{
    return head->kind == SLM_HEAD_SOFTMAX && head->scores != 1;
}

slimelm_status slm_net_from_model(const slimelm_model *model, slm_net *out, slm_ctx *ctx)
{
    const slm_head *head = &model->head;
    size_t nodes = model->layer.nodes, first = implied_rows(head);
    SLM_TRY(slm_net_create(nodes, model->layer.features, first + head->scores, false, out, ctx));
    for (size_t j = 0; j < nodes; j++)
        slm_net_read_node(&model->layer, j, out, j);
    for (size_t k = 0; k < head->scores; k++) {
        float *row = out->p + slm_head_at(out, first + k);
        for (size_t j = 0; j < nodes; j++)
            row[j] = (float)head->weights[k * nodes + j];
        row[nodes] = (float)head->bias[k];
    }
    return SLIMELM_OK;
}

slimelm_status slm_batch_for_model(const slimelm_model *model, const slm_data *data,
                                   const size_t *index, size_t count, slm_batch *out, slm_ctx *ctx)
{
    if (model->head.kind != SLM_HEAD_PAIRWISE)
        return slm_batch_from_data(data, index, count, out, ctx);
    size_t pairs = model->head.scores;
    SLM_TRY(slm_batch_create(count, data->features, pairs, SLM_LOSS_LOGISTIC, out, ctx));
    for (size_t i = 0; i < count; i++) {
        size_t row = index ? index[i] : i, label = (size_t)data->label[row];
        slm_batch_set_row(out, i, data->x + row * data->features, slm_weight(data, row));
        float *t = out->t + slm_place(i, pairs);
        for (size_t a = 0; a < data->classes; a++)
            for (size_t b = a + 1; b < data->classes; b++, t += SLM_BLOCK)
                *t = label == a ? 1.0F : label == b ? 0.0F : -1.0F;
    }
    return SLIMELM_OK;
}
