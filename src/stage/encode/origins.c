/* Rows with the same inputs and targets are copies, unless the inputs are so coarse that rows must
 * repeat. A truth table's rows come again in new data too, and a model that had to predict each
 * from the others alone would learn nothing. */
#include "stage/encode/data.h"

#include "base/parallel.h"
#include "base/random.h"
#include "base/sort.h"

#include <string.h>

/* Rows repeat by chance if independent inputs would give their values this many times. With a
 * single input that is how often the value does appear, so it lies above 2. */
#define REPEATS_BY_CHANCE 2.9

/* The share of the rows with some inputs that one class must have, for its rows to be copies. */
#define UNDISPUTED 0.9

/* Fewer distinct rows than this are coarse too, however their inputs depend on each other. */
enum { FEWEST_DISTINCT = 10 };

enum { HASH_BLOCK = 8192 };

static uint64_t hash_values(uint64_t hash, const double *values, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        double value = values[k] + 0.0; /* -0 is 0 */
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash += slm_mix(bits + (k + 1) * UINT64_C(0x9e3779b97f4a7c15));
    }
    return slm_mix(hash);
}

typedef struct {
    const slm_data *data;
    uint64_t *keys;
} hashing;

static slimelm_status hash_block(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    (void)ctx;
    const hashing *job = argument;
    const slm_data *data = job->data;
    for (size_t i = task * HASH_BLOCK; i < slm_min((task + 1) * HASH_BLOCK, data->rows); i++) {
        uint64_t hash = data->label ? (uint64_t)data->label[i] : 0;
        if (data->t)
            hash = hash_values(hash, data->t + i * data->outputs, data->outputs);
        job->keys[i] = hash_values(hash, data->x + i * data->features, data->features);
    }
    return SLIMELM_OK;
}

/* Sets `size` to the count of the rows that have each row's key. */
static slimelm_status count_alike(const uint64_t *keys, const double *count, size_t rows,
                                  double *size, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t *number, values;
    double *total;
    SLM_NEW(ctx, &scratch, number, rows);
    SLM_NEW(ctx, &scratch, total, rows);
    SLM_TRY(slm_number_keys(keys, rows, number, &values, ctx));
    for (size_t i = 0; i < rows; i++)
        total[number[i]] += count ? count[i] : 1;
    for (size_t i = 0; i < rows; i++)
        size[i] = total[number[i]];
    return SLIMELM_OK;
}

/* Inputs that depend on each other repeat more often than independent ones would. But a copy has
 * its original's class, so inputs that often come with another have shown that they do repeat. */
static slimelm_status find_disputed(const slm_data *data, const double *count, bool *disputed,
                                    slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t rows = data->rows;
    uint64_t *keys;
    double *all, *own;
    SLM_NEW(ctx, &scratch, keys, rows);
    SLM_NEW(ctx, &scratch, all, rows);
    SLM_NEW(ctx, &scratch, own, rows);
    for (size_t i = 0; i < rows; i++)
        keys[i] = hash_values(0, data->x + i * data->features, data->features);
    SLM_TRY(count_alike(keys, count, rows, all, ctx));
    for (size_t i = 0; i < rows; i++)
        keys[i] = slm_mix(keys[i] + (uint64_t)data->label[i]);
    SLM_TRY(count_alike(keys, count, rows, own, ctx));
    for (size_t i = 0; i < rows; i++)
        disputed[i] = own[i] < UNDISPUTED * all[i];
    return SLIMELM_OK;
}

slimelm_status slm_repeat_by_chance(const slm_data *data, const slm_encoder *encoder,
                                    const double *count, size_t distinct, bool *repeats,
                                    slm_ctx *ctx)
{
    if (distinct < FEWEST_DISTINCT)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    size_t rows = data->rows;
    uint64_t *keys;
    double *expected, *size, total = 0, most = INFINITY;
    bool *disputed;
    SLM_NEW(ctx, &scratch, disputed, rows);
    SLM_NEW(ctx, &scratch, keys, rows);
    SLM_NEW(ctx, &scratch, size, rows);
    SLM_NEW(ctx, &scratch, expected, rows);
    for (size_t i = 0; i < rows; i++)
        total += count ? count[i] : 1;
    for (size_t i = 0; i < rows; i++)
        expected[i] = repeats[i] ? total : 0;
    /* Multiplies each row's expected repeats by the share of rows with its value of each input.
     * Stops once no row is expected to repeat. */
    for (size_t k = 0; k < encoder->input_count && most >= REPEATS_BY_CHANCE; k++) {
        const slm_input *input = &encoder->inputs[k];
        for (size_t i = 0; i < rows; i++)
            keys[i] = hash_values(0, data->x + i * data->features + input->feature, input->width);
        SLM_TRY(count_alike(keys, count, rows, size, ctx));
        most = 0;
        for (size_t i = 0; i < rows; i++) {
            expected[i] *= size[i] / total;
            most = fmax(most, expected[i]);
        }
    }
    if (data->label)
        SLM_TRY(find_disputed(data, count, disputed, ctx));
    for (size_t i = 0; i < rows; i++)
        repeats[i] = expected[i] >= REPEATS_BY_CHANCE || (repeats[i] && disputed[i]);
    return SLIMELM_OK;
}

/* Gives copies one number, and every other row its own. */
static slimelm_status find_copies(const slm_data *data, const slm_encoder *encoder, size_t *copy,
                                  bool *any, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t rows = data->rows, *size, distinct;
    hashing job = {.data = data};
    bool *repeats;
    SLM_NEW(ctx, &scratch, job.keys, rows);
    SLM_NEW(ctx, &scratch, size, rows);
    SLM_TRY(slm_parallel(ctx, NULL, (rows + HASH_BLOCK - 1) / HASH_BLOCK, hash_block, &job));
    SLM_TRY(slm_number_keys(job.keys, rows, copy, &distinct, ctx));
    *any = false;
    if (distinct == rows)
        return SLIMELM_OK;
    SLM_NEW(ctx, &scratch, repeats, rows);
    for (size_t i = 0; i < rows; i++)
        size[copy[i]]++;
    for (size_t i = 0; i < rows; i++)
        repeats[i] = size[copy[i]] > 1;
    SLM_TRY(slm_repeat_by_chance(data, encoder, NULL, distinct, repeats, ctx));
    for (size_t i = 0; i < rows; i++) {
        if (repeats[i])
            copy[i] = distinct + i;
        else
            *any |= size[copy[i]] > 1;
    }
    return SLIMELM_OK;
}

slimelm_status slm_mark_origins(const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                                const slm_encoder *encoder, slm_data *data, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    bool grouped = roles->group != SLM_NO_COLUMN, copies = false;
    size_t *copy;
    SLM_NEW(ctx, &scratch, copy, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        copy[i] = i;
    if (encoder)
        SLM_TRY(find_copies(data, encoder, copy, &copies, ctx));
    data->layout = roles->layout;
    slm_levels levels = {0};
    if (grouped) {
        data->layout.whole_groups = true;
        if (data->layout.kind != SLM_SPLIT_TIME)
            data->layout.kind = SLM_SPLIT_GROUPS;
        SLM_TRY(slm_column_levels(table, roles->group, rows, &scratch, &levels, ctx));
    }
    if (!copies && data->layout.kind == SLM_SPLIT_ROWS)
        return SLIMELM_OK;
    SLM_NEW(ctx, &data->memory, data->origin, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = slm_row(rows, i);
        data->origin[i] = roles->origin ? roles->origin[row] : (slm_origin){.time = row};
        data->origin[i].copy = copy[i];
        if (grouped) /* missing cells are one more group */
            data->origin[i].group = levels.code[i] < 0 ? levels.count : (size_t)levels.code[i];
    }
    return SLIMELM_OK;
}
