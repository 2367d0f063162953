#include "stage/nodes/layer.h"

#include "base/parallel.h"
#include "base/simd/kernels.h"

#include <string.h>

slimelm_status slm_layer_create(size_t nodes, size_t features, slm_layer *out, slm_ctx *ctx)
{
    *out = (slm_layer){.nodes = nodes, .features = features};
    SLM_NEW(ctx, &out->memory, out->kind, nodes);
    SLM_NEW(ctx, &out->memory, out->weights, slm_times(nodes, features));
    SLM_NEW(ctx, &out->memory, out->bias, nodes);
    return SLIMELM_OK;
}

slimelm_status slm_layer_allow_rules(slm_layer *layer, slm_ctx *ctx)
{
    if (!layer->rule)
        SLM_NEW(ctx, &layer->memory, layer->rule, layer->nodes);
    return SLIMELM_OK;
}

slimelm_status slm_layer_select(const slm_layer *from, const size_t *index, size_t count,
                                slm_layer *out, slm_ctx *ctx)
{
    size_t features = from->features;
    SLM_TRY(slm_layer_create(count, features, out, ctx));
    if (from->rule)
        SLM_TRY(slm_layer_allow_rules(out, ctx));
    for (size_t j = 0; j < count; j++) {
        size_t node = index ? index[j] : j;
        out->kind[j] = from->kind[node];
        out->bias[j] = from->bias[node];
        if (from->rule)
            out->rule[j] = from->rule[node];
        memcpy(out->weights + j * features, from->weights + node * features,
               features * sizeof *out->weights);
    }
    return SLIMELM_OK;
}

void slm_layer_free(slm_layer *layer)
{
    slm_arena_free(&layer->memory);
    *layer = (slm_layer){0};
}

size_t slm_node_feature(const slm_layer *layer, size_t node)
{
    const double *weights = layer->weights + node * layer->features;
    size_t feature = 0;
    while (feature + 1 < layer->features && weights[feature] == 0)
        feature++;
    return feature;
}

bool slm_node_reads(const slm_layer *layer, size_t node, size_t feature)
{
    if (slm_node_type_of(layer, node)->form == SLM_FORM_RULE)
        return slm_rule_reads(&layer->rule[node], feature);
    return slm_node_type_of(layer, node)->form == SLM_FORM_RADIAL ||
           layer->weights[node * layer->features + feature] != 0;
}

size_t slm_node_numbers(const slm_layer *layer, size_t node)
{
    slm_node_form form = slm_node_type_of(layer, node)->form;
    if (form == SLM_FORM_PICK || form == SLM_FORM_RULE)
        return form == SLM_FORM_RULE;
    size_t count = 1;
    for (size_t k = 0; k < layer->features; k++)
        count += slm_node_reads(layer, node, k);
    return count;
}

static bool picks_one_feature(const slm_layer *layer, size_t node)
{
    const double *w = layer->weights + node * layer->features;
    size_t ones = 0, zeros = 0;
    for (size_t k = 0; k < layer->features; k++) {
        ones += w[k] == 1;
        zeros += w[k] == 0;
    }
    return ones == 1 && ones + zeros == layer->features && layer->bias[node] == 0;
}

bool slm_node_is_sound(const slm_layer *layer, size_t node)
{
    switch (slm_node_type_of(layer, node)->form) {
    case SLM_FORM_AFFINE:
        return true;
    case SLM_FORM_RADIAL:
        return layer->bias[node] >= 0;
    case SLM_FORM_PICK:
        return picks_one_feature(layer, node);
    case SLM_FORM_RULE:
        return layer->rule && slm_rule_is_sound(layer->rule, node, layer->features);
    }
    return false;
}

void slm_layer_apply_block(const slm_layer *layer, const double *x, size_t rows, double *h)
{
    const slm_kernel_table *kernels = slm_kernels();
    for (size_t j = 0, run; j < layer->nodes; j += run) {
        const slm_node_type *type = slm_node_type_of(layer, j);
        const double *w = layer->weights + j * layer->features;
        double *out = h + j * rows;
        /* Up to 2048 values at a time, so that they are still in the first cache to activate. */
        run = 1;
        while (j + run < layer->nodes && layer->kind[j + run] == layer->kind[j] &&
               (run % 4 || run * rows < 2048))
            run++;
        switch (type->form) {
        case SLM_FORM_AFFINE:
            kernels->affine(w, layer->bias + j, run, layer->features, x, rows, out);
            break;
        case SLM_FORM_RADIAL:
            kernels->radial(w, layer->bias + j, run, layer->features, x, rows, out);
            break;
        case SLM_FORM_PICK:
            for (size_t k = 0; k < run; k++)
                memcpy(out + k * rows, x + slm_node_feature(layer, j + k) * rows,
                       rows * sizeof *out);
            break;
        case SLM_FORM_RULE:
            for (size_t k = 0; k < run; k++)
                slm_rule_apply(&layer->rule[j + k], x, rows, out + k * rows);
            break;
        }
        if (type->activate)
            type->activate(out, run * rows);
    }
}

enum { BLOCK_ROWS = 64, BLOCK_NODES = 32 };

typedef struct {
    const slm_layer *layer;
    const double *x;
    size_t rows, ld, room;
    double *h, *scratch; /* workers x room */
} apply_job;

static slimelm_status apply_rows(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)ctx;
    const apply_job *job = argument;
    size_t features = job->layer->features, nodes = job->layer->nodes;
    size_t first = task * BLOCK_ROWS, rows = slm_min(BLOCK_ROWS, job->rows - first);
    double *x = job->scratch + worker * job->room, *h = x + features * BLOCK_ROWS;
    for (size_t i = 0; i < rows; i++)
        for (size_t k = 0; k < features; k++)
            x[k * rows + i] = job->x[(first + i) * features + k];
    for (size_t node = 0; node < nodes; node += BLOCK_NODES) {
        slm_layer part = slm_layer_view(job->layer, node, slm_min(BLOCK_NODES, nodes - node));
        slm_layer_apply_block(&part, x, rows, h);
        for (size_t j = 0; j < part.nodes; j++)
            memcpy(job->h + (node + j) * job->ld + first, h + j * rows, rows * sizeof *h);
    }
    return SLIMELM_OK;
}

slimelm_status slm_layer_apply(const slm_layer *layer, const double *x, size_t rows, double *h,
                               size_t ld, slm_ctx *ctx)
{
    slm_ctx inner = *ctx;
    if (rows * layer->nodes < 20000) /* less work than starting a thread */
        inner.threads = 1;
    size_t tasks = (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
    apply_job job = {layer, x, rows, ld, (layer->features + BLOCK_NODES) * BLOCK_ROWS, h, NULL};
    SLM_ARENA(scratch);
    SLM_NEW(ctx, &scratch, job.scratch, slm_workers(&inner, tasks) * job.room);
    return slm_parallel(&inner, NULL, tasks, apply_rows, &job);
}
