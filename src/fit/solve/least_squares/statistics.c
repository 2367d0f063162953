#include "fit/solve/least_squares/statistics.h"

#include "base/random.h"
#include "base/sort.h"
#include "base/store.h"

#include <stdlib.h>
#include <string.h>

/* Enough rows to place a 90% interval within about a point, in at most 32 MB. */
static size_t sample_capacity(size_t features)
{
    return slm_max(slm_min(2048, 4000000 / (features + 1)), 128);
}

void slm_statistics_free(slm_statistics *statistics)
{
    slm_data_free(&statistics->sample);
    slm_record_free(&statistics->record);
    slm_arena_free(&statistics->memory);
    *statistics = (slm_statistics){0};
}

/* An empty sample with the shape and class weights of `like`. */
static slimelm_status create_sample(const slm_data *like, size_t rows, slm_data *out, double **keys,
                                    slm_ctx *ctx)
{
    SLM_TRY(slm_data_create(rows, like->features, like->classes, like->outputs, true, out, ctx));
    SLM_NEW(ctx, &out->memory, *keys, rows);
    if (like->class_weight)
        SLM_COPY(ctx, &out->memory, out->class_weight, like->class_weight, like->classes);
    return SLIMELM_OK;
}

slimelm_status slm_statistics_start(const slm_layer *pool, const slm_data *like, bool intercept,
                                    bool triangular, slm_statistics *out, slm_ctx *ctx)
{
    out->sums = (slm_sums){.nodes = pool->nodes,
                           .outputs = like->outputs,
                           .intercept = intercept,
                           .triangular = triangular};
    size_t side = slm_sums_side(&out->sums);
    /* The sums, and the few matrices of that size that solving needs. */
    SLM_TRY(slm_require_memory(ctx, 6 * 8.0 * (double)side * (double)side,
                               "least squares with this many nodes", "use fewer --nodes"));
    SLM_NEW(ctx, &out->memory, out->sums.matrix, side * side);
    return create_sample(like, 0, &out->sample, &out->keys, ctx);
}

/* Rounded, so that other units, or sums taken in another order, give the same hash. The odd factor
 * keeps round numbers away from the edges of the rounding. */
static uint64_t hash_values(uint64_t hash, const double *values, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        double size = fabs(values[k]);
        float rounded = size < 1e-12 || size > 1e38 ? 0 : (float)(values[k] * 0.7310585786300049);
        uint32_t bits;
        memcpy(&bits, &rounded, sizeof bits);
        hash = (hash ^ bits) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    return hash;
}

/* The log of a uniform number. The class is left out, so that renaming classes changes nothing. */
static double row_key(const slm_data *data, size_t row)
{
    uint64_t hash = hash_values(1, data->x + row * data->features, data->features);
    if (!data->classes)
        hash = hash_values(hash, data->t + row * data->outputs, data->outputs);
    return log((double)((slm_mix(hash) >> 11) + 1) * 0x1p-53);
}

typedef struct {
    double key, weight;
    const slm_data *data;
    size_t row;
} entry;

static int by_content(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    size_t features = a->data->features, outputs = a->data->outputs;
    int order = (a->key > b->key) - (a->key < b->key);
    if (!order)
        order = memcmp(a->data->x + a->row * features, b->data->x + b->row * features,
                       features * sizeof(double));
    if (order || a->data->classes)
        return order ? order : a->data->label[a->row] - b->data->label[b->row];
    return memcmp(a->data->t + a->row * outputs, b->data->t + b->row * outputs,
                  outputs * sizeof(double));
}

/* Rows with their keys and weights. */
typedef struct {
    const slm_data *data;
    const double *keys, *weight;
} batch;

/* Sorts `keys` and keeps the least `capacity` distinct ones. */
static size_t keep_least(double *keys, size_t count, size_t capacity)
{
    slm_sort(keys, count);
    size_t kept = 0;
    for (size_t i = 0; i < count && kept < capacity; i++)
        if (kept == 0 || keys[i] != keys[kept - 1])
            keys[kept++] = keys[i];
    return kept;
}

/* The largest key that the sample will hold. `least` has room for 2 x capacity keys. */
static double sample_limit(const batch batches[2], double *least, size_t capacity)
{
    double limit = INFINITY;
    size_t count = 0;
    for (const batch *b = batches; b < batches + 2; b++)
        for (size_t i = 0; i < b->data->rows; i++) {
            if (b->keys[i] <= limit)
                least[count++] = b->keys[i];
            if (count == 2 * capacity && (count = keep_least(least, count, capacity)) == capacity)
                limit = least[count - 1];
        }
    return keep_least(least, count, capacity) == capacity ? least[capacity - 1] : INFINITY;
}

static slimelm_status replace_sample(slm_statistics *statistics, entry *entries, size_t count,
                                     slm_ctx *ctx)
{
    qsort(entries, count, sizeof *entries, by_content);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (distinct && by_content(&entries[distinct - 1], &entries[i]) == 0)
            entries[distinct - 1].weight += entries[i].weight;
        else
            entries[distinct++] = entries[i];

    SLM_SCOPED(slm_data, sample, slm_data_free);
    double *keys;
    SLM_TRY(create_sample(&statistics->sample, distinct, &sample, &keys, ctx));
    for (size_t i = 0; i < distinct; i++) {
        slm_data_copy_row(entries[i].data, entries[i].row, &sample, i);
        sample.weight[i] = entries[i].weight;
        keys[i] = entries[i].key;
    }
    slm_data old = statistics->sample;
    statistics->sample = sample;
    statistics->keys = keys;
    sample = old;
    return SLIMELM_OK;
}

/* Of the sample's rows and the batch's, those with the least keys stay and the others are summed.
 */
static slimelm_status absorb(slm_statistics *statistics, const slm_layer *pool, batch fresh,
                             slm_ctx *ctx)
{
    const slm_data *sample = &statistics->sample;
    batch batches[2] = {{sample, statistics->keys, sample->weight}, fresh};
    size_t capacity = sample_capacity(sample->features), count = 0, *summed;
    SLM_ARENA(scratch);
    double *least;
    entry *entries;
    SLM_NEW(ctx, &scratch, least, 2 * capacity);
    SLM_NEW(ctx, &scratch, entries, sample->rows + fresh.data->rows);
    SLM_NEW(ctx, &scratch, summed, slm_max(sample->rows, fresh.data->rows));
    double limit = sample_limit(batches, least, capacity);
    for (const batch *b = batches; b < batches + 2; b++) {
        slm_rows rows = {.index = summed};
        for (size_t i = 0; i < b->data->rows; i++)
            if (b->keys[i] <= limit)
                entries[count++] = (entry){b->keys[i], b->weight ? b->weight[i] : 1, b->data, i};
            else
                summed[rows.count++] = i;
        SLM_TRY(slm_sums_add(&statistics->sums, pool, b->data, rows, b->weight, ctx));
    }
    return replace_sample(statistics, entries, count, ctx);
}

/* A row's key grows as its weight falls, so the sample follows the rows that still count. */
static void discount(slm_statistics *statistics, double log_factor)
{
    slm_sums *sums = &statistics->sums;
    double factor = exp(fmax(log_factor, -200)), each = sums->triangular ? sqrt(factor) : factor;
    for (size_t i = 0; i < slm_sums_side(sums) * slm_sums_side(sums); i++)
        sums->matrix[i] *= each;
    for (size_t i = 0; i < statistics->sample.rows; i++) {
        statistics->sample.weight[i] *= factor;
        statistics->keys[i] -= log_factor;
    }
    slm_record_discount(&statistics->record, factor);
    sums->weight *= factor;
    statistics->rows *= factor;
}

slimelm_status slm_statistics_add(slm_statistics *statistics, const slm_layer *pool,
                                  const slm_data *data, double forget, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *keys, *weight = data->weight, decay = log(forget);
    SLM_NEW(ctx, &scratch, keys, data->rows);
    if (forget < 1) {
        SLM_NEW(ctx, &scratch, weight, data->rows);
        discount(statistics, decay * (double)data->rows);
    }
    for (size_t i = 0; i < data->rows; i++) {
        double log_factor = decay * (double)(data->rows - 1 - i);
        double factor = forget < 1 ? exp(fmax(log_factor, -200)) : 1;
        keys[i] = row_key(data, i) - log_factor;
        if (forget < 1)
            weight[i] = slm_weight(data, i) * factor;
        statistics->rows += factor;
    }
    return absorb(statistics, pool, (batch){data, keys, weight}, ctx);
}

slimelm_status slm_statistics_merge(slm_statistics *statistics, const slm_layer *pool,
                                    const slm_statistics *other, slm_ctx *ctx)
{
    SLM_ASSERT(slm_sums_side(&statistics->sums) == slm_sums_side(&other->sums));
    SLM_TRY(slm_sums_merge(&statistics->sums, other->sums.matrix, ctx));
    statistics->sums.weight += other->sums.weight;
    statistics->rows += other->rows;
    return absorb(statistics, pool, (batch){&other->sample, other->keys, other->sample.weight},
                  ctx);
}

slimelm_status slm_statistics_add_class(slm_statistics *statistics, const size_t *moved,
                                        slm_ctx *ctx)
{
    slm_sums *sums = &statistics->sums;
    slm_data *sample = &statistics->sample;
    size_t side = slm_sums_side(sums), top = 1 + sums->nodes;
    SLM_ARENA(memory);
    double *matrix, *class_weight = NULL;
    SLM_NEW(ctx, &memory, matrix, (side + 1) * (side + 1));
    if (sample->class_weight)
        SLM_NEW(ctx, &sample->memory, class_weight, sample->classes + 1);
    SLM_TRY(slm_record_add_class(&statistics->record, moved, ctx));
    /* Of T'T only the diagonal is ever read, so its corner of the matrix can be made diagonal. */
    for (size_t j = 0; j < side; j++) {
        size_t place = j < top ? j : top + moved[j - top];
        const double *from = sums->matrix + j * side;
        double *to = matrix + place * (side + 1);
        memcpy(to, from, top * sizeof *to);
        for (size_t i = top; i <= j; i++)
            to[place] = sums->triangular ? hypot(to[place], from[i]) : from[i];
    }
    for (size_t c = 0; class_weight && c <= sample->classes; c++)
        class_weight[moved[c]] = c < sample->classes ? sample->class_weight[c] : 1;
    for (size_t i = 0; i < sample->rows; i++)
        sample->label[i] = (int32_t)moved[sample->label[i]];

    slm_arena old = statistics->memory;
    statistics->memory = memory;
    memory = old;
    sums->matrix = matrix;
    sample->class_weight = class_weight;
    sums->outputs = sample->outputs = ++sample->classes;
    return SLIMELM_OK;
}

json_t *slm_statistics_to_json(const slm_statistics *statistics)
{
    const slm_data *sample = &statistics->sample;
    size_t side = slm_sums_side(&statistics->sums), rows = sample->rows;
    json_t *object = json_pack("{sf sf sI}", "rows", statistics->rows, "weight",
                               statistics->sums.weight, "sample_rows", (json_int_t)rows);
    slm_json_set(&object, "sums", slm_store_array(statistics->sums.matrix, side * side));
    slm_json_set(&object, "sample_keys", slm_store_array(statistics->keys, rows));
    slm_json_set(&object, "sample_weights", slm_store_array(sample->weight, rows));
    slm_json_set(&object, "sample_features", slm_store_array(sample->x, rows * sample->features));
    slm_json_set(&object, "sample_targets", slm_targets_to_json(sample));
    if (statistics->record.weight > 0)
        slm_json_set(&object, "record", slm_record_to_json(&statistics->record));
    return object;
}

slimelm_status slm_statistics_from_json(const json_t *object, slm_statistics *out, slm_ctx *ctx)
{
    slm_data *sample = &out->sample;
    slm_arena *memory = &sample->memory;
    size_t side = slm_sums_side(&out->sums), rows;
    SLM_TRY(slm_load_number(object, "rows", &out->rows, ctx));
    SLM_TRY(slm_load_number(object, "weight", &out->sums.weight, ctx));
    SLM_TRY(slm_load_count(object, "sample_rows", INT32_MAX, &rows, ctx));
    SLM_TRY(slm_load_array(object, "sums", side * side, &out->memory, &out->sums.matrix, ctx));
    SLM_TRY(slm_load_array(object, "sample_keys", rows, memory, &out->keys, ctx));
    SLM_TRY(slm_load_array(object, "sample_features", rows * sample->features, memory, &sample->x,
                           ctx));
    SLM_TRY(slm_targets_from_json(object, "sample_targets", "sample_weights", rows, sample, ctx));
    if (out->rows < 0 || out->sums.weight < 0)
        return slm_damaged(ctx, "weight");
    const json_t *record = json_object_get(object, "record");
    return record ? slm_record_from_json(record, sample, &out->record, ctx) : SLIMELM_OK;
}
