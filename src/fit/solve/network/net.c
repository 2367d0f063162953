#include "fit/solve/network/net.h"

#include <string.h>

/* Gives a network that has its sizes its arrays. */
static slimelm_status allocate(slm_net *net, slm_ctx *ctx)
{
    net->memory = (slm_arena){0};
    SLM_NEW(ctx, &net->memory, net->kind, net->nodes);
    SLM_NEW(ctx, &net->memory, net->rule, net->rules);
    SLM_NEW(ctx, &net->memory, net->p, slm_net_length(net));
    return SLIMELM_OK;
}

slimelm_status slm_net_create(size_t nodes, size_t features, size_t scores, bool direct,
                              slm_net *out, slm_ctx *ctx)
{
    *out = (slm_net){.nodes = nodes, .features = features, .scores = scores, .direct = direct};
    return allocate(out, ctx);
}

void slm_net_free(slm_net *net)
{
    slm_arena_free(&net->memory);
    *net = (slm_net){0};
}

void slm_net_copy_node(const slm_net *from, size_t node, slm_net *to, size_t place)
{
    to->kind[place] = from->kind[node];
    memcpy(to->p + slm_node_at(to, place), from->p + slm_node_at(from, node),
           (from->features + 2) * sizeof *to->p);
}

slimelm_status slm_net_copy(const slm_net *from, size_t nodes, size_t rules, slm_net *out,
                            slm_ctx *ctx)
{
    *out = *from;
    out->nodes += nodes;
    out->rules += rules;
    SLM_TRY(allocate(out, ctx));
    for (size_t j = 0; j < from->nodes; j++)
        slm_net_copy_node(from, j, out, j);
    memcpy(out->rule, from->rule, from->rules * sizeof *out->rule);
    for (size_t k = 0; k < from->scores; k++)
        for (size_t j = 0; j < slm_head_width(from); j++) {
            size_t place =
                j + (j < from->nodes ? 0 : nodes) + (j < slm_net_units(from) ? 0 : rules);
            out->p[slm_head_at(out, k) + place] = from->p[slm_head_at(from, k) + j];
        }
    return SLIMELM_OK;
}

static size_t count_kept(const bool *keep, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        kept += keep[i];
    return kept;
}

/* Copies `before` entries, the kept ones of the next `count`, and `after` more. */
static void copy_kept(const float *from, size_t before, size_t count, size_t after,
                      const bool *keep, float *to)
{
    for (size_t i = 0; i < before + count + after; i++)
        if (i < before || i >= before + count || keep[i - before])
            *to++ = from[i];
}

slimelm_status slm_net_select(slm_net *net, const bool *keep, slm_ctx *ctx)
{
    SLM_SCOPED(slm_net, old, slm_net_free);
    old = *net;
    const bool *rules = keep + old.nodes;
    size_t units = slm_net_units(&old);
    net->nodes = count_kept(keep, old.nodes);
    net->rules = count_kept(rules, old.rules);
    SLM_TRY(allocate(net, ctx));
    for (size_t j = 0, place = 0; j < old.nodes; j++)
        if (keep[j])
            slm_net_copy_node(&old, j, net, place++);
    for (size_t j = 0, place = 0; j < old.rules; j++) {
        slm_net_rule rule = old.rule[j];
        size_t earlier = rule.parent ? (rule.parent - 1) / 2 : 0;
        rule.parent -= (uint32_t)(2 * (earlier - count_kept(rules, earlier)));
        if (rules[j])
            net->rule[place++] = rule;
    }
    for (size_t k = 0; k < old.scores; k++)
        copy_kept(old.p + slm_head_at(&old, k), 0, units, slm_head_width(&old) - units, keep,
                  net->p + slm_head_at(net, k));
    return SLIMELM_OK;
}

slimelm_status slm_net_narrow(slm_net *net, const bool *keep, slm_ctx *ctx)
{
    SLM_SCOPED(slm_net, old, slm_net_free);
    old = *net;
    net->features = count_kept(keep, old.features);
    SLM_TRY(allocate(net, ctx));
    for (size_t j = 0; j < old.nodes; j++) {
        net->kind[j] = old.kind[j];
        copy_kept(old.p + slm_node_at(&old, j), 1, old.features, 1, keep,
                  net->p + slm_node_at(net, j));
    }
    for (size_t j = 0; j < old.rules; j++) {
        net->rule[j] = old.rule[j];
        net->rule[j].feature = (uint32_t)count_kept(keep, old.rule[j].feature);
    }
    for (size_t k = 0; k < old.scores; k++)
        copy_kept(old.p + slm_head_at(&old, k), slm_net_units(&old) + 1,
                  old.direct ? old.features : 0, 0, keep, net->p + slm_head_at(net, k));
    return SLIMELM_OK;
}

/* Copies `before` entries, and spreads the rest over the kept places of the next `count`. */
static void spread(const float *from, size_t before, size_t count, const bool *keep, float *to)
{
    for (size_t i = 0; i < before + count; i++)
        if (i < before || keep[i - before])
            to[i] = *from++;
}

slimelm_status slm_net_widen(slm_net *net, const bool *keep, size_t features, slm_ctx *ctx)
{
    SLM_SCOPED(slm_net, old, slm_net_free);
    old = *net;
    net->features = features;
    SLM_TRY(allocate(net, ctx));
    for (size_t j = 0; j < old.nodes; j++) {
        net->kind[j] = old.kind[j];
        spread(old.p + slm_node_at(&old, j), 1, features, keep, net->p + slm_node_at(net, j));
    }
    for (size_t k = 0; k < old.scores; k++)
        spread(old.p + slm_head_at(&old, k), old.nodes + 1, old.direct ? features : 0, keep,
               net->p + slm_head_at(net, k));
    return SLIMELM_OK;
}

void slm_net_count_readers(const slm_net *net, size_t *readers)
{
    for (size_t f = 0; f < net->features; f++) {
        readers[f] = 0;
        for (size_t j = 0; j < net->nodes; j++)
            readers[f] +=
                net->kind[j] == SLM_NODE_GAUSSIAN || net->p[slm_node_at(net, j) + 1 + f] != 0;
        for (size_t k = 0; net->direct && k < net->scores; k++)
            readers[f] += net->p[slm_head_at(net, k) + slm_net_units(net) + 1 + f] != 0;
    }
    for (size_t j = 0; j < net->rules; j++)
        readers[net->rule[j].feature]++;
}

/* A layer's weight for a network's weight of 1. */
static double weight_unit(slm_node_kind kind)
{
    return kind == SLM_NODE_SOFTCLIP ? SLM_SOFTCLIP_SCALE : 1;
}

void slm_net_read_node(const slm_layer *from, size_t node, slm_net *to, size_t place)
{
    float *p = to->p + slm_node_at(to, place);
    bool gaussian = from->kind[node] == SLM_NODE_GAUSSIAN;
    double unit = weight_unit(from->kind[node]);
    to->kind[place] = from->kind[node];
    p[0] = gaussian ? 0 : (float)(from->bias[node] / unit);
    for (size_t f = 0; f < from->features; f++)
        p[f + 1] = (float)(from->weights[node * from->features + f] / unit);
    p[from->features + 1] = gaussian ? (float)sqrt(from->bias[node]) : 0;
}

void slm_net_write_node(const slm_net *from, size_t node, slm_layer *to, size_t place)
{
    const float *p = from->p + slm_node_at(from, node);
    float g = p[from->features + 1];
    double unit = weight_unit(from->kind[node]);
    to->kind[place] = from->kind[node];
    to->bias[place] = from->kind[node] == SLM_NODE_GAUSSIAN ? g * g : p[0] * unit;
    for (size_t f = 0; f < from->features; f++)
        to->weights[place * from->features + f] = p[f + 1] * unit;
}

slimelm_status slm_net_write_rules(const slm_net *from, slm_layer *to, size_t place, slm_ctx *ctx)
{
    if (from->rules)
        SLM_TRY(slm_layer_allow_rules(to, ctx));
    for (size_t j = 0; j < from->rules; j++) {
        slm_net_rule own = from->rule[j];
        slm_rule *rule = &to->rule[place + j];
        to->kind[place + j] = SLM_NODE_RULE;
        if (own.parent) {
            *rule = to->rule[place + (own.parent - 1) / 2];
            rule->test[rule->count - 1].above = own.parent % 2;
        }
        rule->test[rule->count++] = (slm_test){own.feature, true, own.threshold};
    }
    return SLIMELM_OK;
}

static size_t implied_rows(const slm_head *head)
{
    return head->kind == SLM_HEAD_SOFTMAX && head->scores != 1;
}

slimelm_status slm_net_from_model(const slimelm_model *model, slm_net *out, slm_ctx *ctx)
{
    const slm_head *head = &model->head;
    const slm_layer *layer = &model->layer;
    size_t first = implied_rows(head), *place;
    *out = (slm_net){.features = layer->features, .scores = first + head->scores};
    for (size_t j = 0; j < layer->nodes; j++)
        ++*(layer->kind[j] == SLM_NODE_RULE ? &out->rules : &out->nodes);
    SLM_TRY(allocate(out, ctx));
    SLM_NEW(ctx, &out->memory, place, layer->nodes);
    for (size_t j = 0, rules = 0; j < layer->nodes; j++) {
        if (layer->kind[j] != SLM_NODE_RULE) {
            slm_net_read_node(layer, j, out, place[j] = j - rules);
            continue;
        }
        slm_test last = layer->rule[j].test[layer->rule[j].count - 1];
        size_t parent = slm_rule_region(layer->rule, j);
        if (parent)
            parent = 2 * (place[(parent - 1) / 2] - out->nodes) + 2 - parent % 2;
        out->rule[rules] =
            (slm_net_rule){(uint32_t)parent, (uint32_t)last.feature, (float)last.threshold};
        place[j] = out->nodes + rules++;
    }
    for (size_t k = 0; k < head->scores; k++) {
        float *row = out->p + slm_head_at(out, first + k);
        for (size_t j = 0; j < layer->nodes; j++)
            row[place[j]] = (float)head->weights[k * layer->nodes + j];
        row[layer->nodes] = (float)head->bias[k];
    }
    return SLIMELM_OK;
}

slimelm_status slm_batch_for_model(const slimelm_model *model, const slm_data *data,
                                   const size_t *index, size_t count, slm_batch *out, slm_ctx *ctx)
{
    if (model->head.kind != SLM_HEAD_PAIRWISE) {
        SLM_TRY(slm_batch_from_data(data, index, count, out, ctx));
        if (model->head.kind == SLM_HEAD_SIGMOIDS)
            out->loss = SLM_LOSS_LOGISTIC;
        return SLIMELM_OK;
    }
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
