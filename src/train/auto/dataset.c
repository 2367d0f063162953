#include "train/auto/dataset.h"

#include "nodes/draw.h"
#include "train/auto/logs.h"

enum {
    SAMPLE_ROWS = 1300, /* the most that kernel ridge can afford */
    FOLD_ROWS = 14000   /* about how many rows all the folds train on together */
};

/* Renumbers the classes of the dataset's rows in the order that they appear in `original`. */
static slimelm_status renumber_classes(const slm_data *original, slm_dataset *dataset, slm_ctx *ctx)
{
    slm_data *data = &dataset->data;
    size_t *number, count = 0;
    SLM_NEW(ctx, &dataset->memory, number, original->classes);
    SLM_NEW(ctx, &dataset->memory, dataset->class_of, original->classes);
    for (size_t i = 0; i < original->rows; i++) {
        size_t label = (size_t)original->label[i];
        if (!number[label]) {
            dataset->class_of[count] = label;
            number[label] = ++count;
        }
    }
    for (size_t i = 0; i < data->rows; i++)
        data->label[i] = (int32_t)number[data->label[i]] - 1;
    data->classes = data->outputs = count;
    data->class_weight = NULL;
    return SLIMELM_OK;
}

/* Deals each class's rows round the parts. A class's only row is in none, so is never held out. */
static slimelm_status deal(const slm_data *data, size_t parts, size_t *part, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    size_t groups = slm_max(data->classes, 1), *size, *next;
    SLM_NEW(ctx, &memory, size, groups);
    SLM_NEW(ctx, &memory, next, groups);
    for (size_t i = 0; i < data->rows; i++)
        size[data->classes ? data->label[i] : 0]++;
    for (size_t c = 1; c < groups; c++)
        next[c] = next[c - 1] + (size[c - 1] > 1 ? size[c - 1] : 0);
    for (size_t i = 0; i < data->rows; i++) {
        size_t c = data->classes ? (size_t)data->label[i] : 0;
        part[i] = size[c] > 1 ? next[c]++ % parts : parts;
    }
    return SLIMELM_OK;
}

/* A large table holds out fewer and smaller parts, as each says more. Regression gains the most
 * from averaging folds, so gets more. */
static slimelm_status make_folds(slm_dataset *dataset, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const slm_data *data = &dataset->data;
    size_t rows = data->rows, parts = slm_min(slm_max(rows / 600, 5), SLM_MAX_FOLDS);
    size_t wanted = slm_min(
        slm_max((size_t)(FOLD_ROWS * dataset->effort * (data->classes ? 1 : 1.5)) / rows, 2),
        parts);
    size_t *part, *train, *held;
    SLM_NEW(ctx, &memory, part, rows);
    SLM_NEW(ctx, &memory, train, rows);
    SLM_NEW(ctx, &memory, held, rows);
    SLM_TRY(deal(data, parts, part, ctx));
    for (size_t k = 0; k < wanted; k++) {
        size_t trained = 0, withheld = 0;
        for (size_t i = 0; i < rows; i++)
            *(part[i] == k ? &held[withheld++] : &train[trained++]) = i;
        if (k && !withheld)
            break;
        slm_dataset_fold *fold = &dataset->fold[dataset->folds++];
        slm_rows sample = {train, 0, slm_min(trained, SAMPLE_ROWS)};
        SLM_TRY(slm_batch_from_data(data, train, trained, &fold->train, ctx));
        SLM_TRY(slm_batch_from_data(data, held, withheld, &fold->held, ctx));
        SLM_TRY(slm_data_subset(data, sample, &fold->sample, ctx));
        fold->first = dataset->held_length;
        dataset->held_length += slm_score_count(&fold->held);
        dataset->held_weight += fold->held.total;
    }
    return SLIMELM_OK;
}

slimelm_status slm_dataset_create(const slm_problem *problem, const slm_encoder *encoder, bool logs,
                                  slm_dataset *out, slm_ctx *ctx)
{
    static const double efforts[] = {0.3, 1, 4};
    const slm_data *data = problem->data;
    *out = (slm_dataset){.options = problem->options, .effort = efforts[problem->options->effort]};
    size_t *order;
    SLM_NEW(ctx, &out->memory, order, data->rows);
    slm_random random = slm_random_start(out->options->seed, "auto rows", 0);
    slm_random_order(&random, order, data->rows);
    SLM_TRY(slm_data_subset(data, (slm_rows){order, 0, data->rows}, &out->data, ctx));
    if (data->classes)
        SLM_TRY(renumber_classes(data, out, ctx));
    double mean_weight = slm_total_weight(data) / (double)data->rows;
    for (size_t i = 0; data->weight && i < data->rows; i++)
        out->data.weight[i] /= mean_weight;
    SLM_TRY(slm_encoder_copy(encoder, &out->encoder, ctx));
    if (logs)
        SLM_TRY(slm_take_logs(&out->data, &out->encoder, &out->logged, ctx));
    return logs && !out->logged ? SLIMELM_OK : make_folds(out, ctx);
}

void slm_dataset_free(slm_dataset *dataset)
{
    for (size_t k = 0; k < dataset->folds; k++) {
        slm_batch_free(&dataset->fold[k].train);
        slm_batch_free(&dataset->fold[k].held);
        slm_data_free(&dataset->fold[k].sample);
    }
    slm_data_free(&dataset->data);
    slm_encoder_free(&dataset->encoder);
    slm_arena_free(&dataset->memory);
    *dataset = (slm_dataset){0};
}

double slm_mean_distance(const slm_data *data)
{
    size_t d = data->features, pairs = slm_min(data->rows - 1, 64);
    double sum = 0;
    for (size_t i = 0; i < pairs * d; i++)
        sum += (data->x[i] - data->x[i + d]) * (data->x[i] - data->x[i + d]);
    return sum > 0 ? sum / (double)pairs : 1;
}

/* Centres on rows, and widths that follow the mean squared distance between rows. */
static void draw_gaussians(const slm_data *data, double scale, slm_random *random, slm_layer *nodes)
{
    size_t d = data->features;
    double distance = slm_mean_distance(data);
    size_t first = slm_random_below(random, data->rows);
    for (size_t j = 0; j < nodes->nodes; j++) {
        nodes->kind[j] = SLM_NODE_GAUSSIAN;
        nodes->bias[j] = scale * scale * 2 / distance;
        for (size_t f = 0; f < d; f++)
            nodes->weights[j * d + f] = data->x[(first + j) % data->rows * d + f];
    }
}

slimelm_status slm_dataset_draw(const slm_dataset *dataset, const slm_data *data,
                                slm_node_kind kind, double scale, slm_random *random, slm_net *net,
                                size_t first, size_t count, slm_ctx *ctx)
{
    if (!count)
        return SLIMELM_OK;
    SLM_SCOPED(slm_layer, nodes, slm_layer_free);
    SLM_TRY(slm_layer_create(count, data->features, &nodes, ctx));
    if (dataset->options->draw == SLM_DRAW_UNIFORM)
        slm_draw_uniform(&nodes, kind, scale * sqrt(3 / (double)(data->features + 1)), random);
    else if (kind == SLM_NODE_GAUSSIAN)
        draw_gaussians(data, scale, random, &nodes);
    else
        SLM_TRY(slm_draw_pairs(&nodes, kind, scale, data, random, ctx));
    for (size_t j = 0; j < count; j++)
        slm_net_read_node(&nodes, j, net, first + j);
    return SLIMELM_OK;
}
