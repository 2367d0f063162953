#include "data/roles/survey.h"

#include "base/random.h"
#include "base/store.h"
#include "base/text_index.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The uniform sample has about so many rows, or else so many cells. */
enum { MOST_UNIFORM = 2048, FEWEST_UNIFORM = 64, UNIFORM_CELLS = 200000 };

/* The rows that stay of each class, and of each kind of wild cell. */
enum { OF_A_CLASS = 8, OF_A_WILD_KIND = 64 };

/* Each column's least and greatest number keeps its row, unless the table is wider than this. */
enum { WIDEST_WITH_ENDS = 256 };

/* A wild number's size is its sign, and its logarithm to the base 4. */
enum { SIZES = 2 * DBL_MAX_EXP };

/* Saved arrays hold only finite numbers, so this stands for a missing cell. */
#define SAVED_GAP DBL_MIN

typedef slm_surveyed_row row;

/* Rows whose keys are under this are the uniform sample. */
static double uniform_share(double rows, size_t width)
{
    return (double)slm_max(slm_min(UNIFORM_CELLS / slm_max(width, 1), MOST_UNIFORM),
                           FEWEST_UNIFORM) /
           rows;
}

static double total_weight(const row *rows, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += rows[i].weight;
    return total;
}

static int by_key(const void *a, const void *b)
{
    const row *x = a, *y = b;
    return (x->key > y->key) - (x->key < y->key);
}

static int by_kind(const void *a, const void *b)
{
    const row *x = a, *y = b;
    return x->kind != y->kind ? (x->kind > y->kind) - (x->kind < y->kind) : by_key(a, b);
}

/* Marks the places of the least and the greatest value, if there is any. */
static void mark_ends(const double *values, size_t count, bool *marks)
{
    size_t least = SIZE_MAX, most = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        least = least == SIZE_MAX || values[i] < values[least] ? i : least;
        most = most == SIZE_MAX || values[i] > values[most] ? i : most;
    }
    if (least != SIZE_MAX)
        marks[least] = marks[most] = true;
}

/* Adds copies of the rows of one kind that stay. They share the weight of all. */
static slimelm_status add_kind(slm_survey *s, const row *rows, const bool *is_end, size_t count,
                               double uniform, slm_ctx *ctx)
{
    size_t first = s->count, least = rows->where ? OF_A_WILD_KIND : OF_A_CLASS;
    for (size_t i = 0; i < count; i++) {
        if (i >= least && rows[i].key >= uniform && !is_end[i])
            continue;
        row *own = &s->rows[s->count++];
        *own = rows[i];
        SLM_COPY(ctx, &s->memory, own->cells, rows[i].cells, s->width);
        if (rows[i].where)
            SLM_COPY(ctx, &s->memory, own->where, rows[i].where, strlen(rows[i].where) + 1);
    }
    double each = total_weight(rows, count) / (double)(s->count - first);
    for (size_t i = first; i < s->count; i++)
        s->rows[i].weight = each;
    return SLIMELM_OK;
}

slimelm_status slm_survey_merge(slm_survey *survey, const slm_survey *other, slm_ctx *ctx)
{
    if (!other->count)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    SLM_SCOPED(slm_survey, merged, slm_survey_free);
    size_t count = survey->count + other->count, width = merged.width = other->width;
    row *all;
    bool *is_end;
    double *values;
    SLM_NEW(ctx, &scratch, all, count);
    SLM_NEW(ctx, &scratch, is_end, count);
    SLM_NEW(ctx, &scratch, values, count);
    SLM_NEW(ctx, &merged.memory, merged.rows, count);
    for (size_t i = 0; i < count; i++)
        all[i] = i < survey->count ? survey->rows[i] : other->rows[i - survey->count];
    qsort(all, count, sizeof *all, by_kind);
    for (size_t k = 0; k < width && width <= WIDEST_WITH_ENDS; k++) {
        for (size_t i = 0; i < count; i++)
            values[i] = all[i].where ? NAN : all[i].cells[k];
        mark_ends(values, count, is_end);
    }
    double uniform = uniform_share(total_weight(all, count), width);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].kind == all[first].kind)
            end++;
        SLM_TRY(add_kind(&merged, all + first, is_end + first, end - first, uniform, ctx));
    }
    qsort(merged.rows, merged.count, sizeof *merged.rows, by_key);
    slm_survey earlier = *survey;
    *survey = merged;
    merged = earlier;
    return SLIMELM_OK;
}

typedef struct {
    slm_arena *memory;
    slm_known_columns known;
    const slimelm_table *table;
    slm_rows rows;
    slm_index kinds; /* numbered by their names */
    uint64_t seed;   /* a hash of the numbers, so that batches draw different keys */
    /* For each row: */
    double *values;
    size_t *kind;
    size_t *peers; /* how many cells are of its rarest wild kind; 0 if it has none */
    bool *is_end;
} batch;

/* Small enough for a double to hold. */
static double hash_of(const char *text)
{
    return (double)(slm_hash(text, strlen(text)) >> 16);
}

static bool is_labelled(slm_known_columns known, size_t k)
{
    return k < known.inputs ? known.columns[k].categorical : known.task != SLM_TASK_REGRESSION;
}

/* A sparse column is never screened, so it reads as missing. */
static slimelm_status read_cells(const batch *b, size_t k, slm_rows rows, double *out,
                                 size_t stride, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t column = b->known.columns[k].column;
    slm_levels levels = {0};
    slm_rows listed;
    if (is_labelled(b->known, k))
        SLM_TRY(slm_column_levels(b->table, column, rows, &scratch, &levels, ctx));
    else if (!slm_column_is_sparse(b->table, column, &listed))
        return slm_column_numbers(b->table, column, rows, out, stride, ctx);
    for (size_t i = 0; i < rows.count; i++)
        out[i * stride] =
            levels.code && levels.code[i] >= 0 ? hash_of(levels.text[levels.code[i]]) : NAN;
    return SLIMELM_OK;
}

static slimelm_status sort_by_class(batch *b, slm_ctx *ctx)
{
    SLM_TRY(slm_index_add(&b->kinds, b->memory, "") ? slm_no_memory(ctx) : SLIMELM_OK);
    if (b->known.task != SLM_TASK_CLASSIFICATION)
        return SLIMELM_OK;
    slm_levels classes;
    SLM_TRY(slm_column_levels(b->table, b->known.columns[b->known.inputs].column, b->rows,
                              b->memory, &classes, ctx));
    for (size_t i = 0; i < b->rows.count; i++) {
        b->kind[i] = classes.code[i] < 0
                         ? 0
                         : slm_index_add(&b->kinds, b->memory, classes.text[classes.code[i]]);
        if (b->kind[i] == SIZE_MAX)
            return slm_no_memory(ctx);
    }
    return SLIMELM_OK;
}

static size_t size_of(double value)
{
    size_t power = (size_t)(ilogb(fmax(fabs(value), DBL_MIN)) + DBL_MAX_EXP) / 2;
    return 2 * power + (value < 0);
}

/* A row that has several wild cells is of the rarest of their kinds. */
static slimelm_status sort_by_wild_cells(batch *b, size_t k, slm_wild_cells *wild, slm_ctx *ctx)
{
    size_t peers[SIZES] = {0};
    SLM_TRY(read_cells(b, k, b->rows, b->values, 1, ctx));
    for (size_t i = 0; i < b->rows.count; i += 1 + i / 16) {
        uint64_t bits;
        memcpy(&bits, b->values + i, sizeof bits);
        b->seed = slm_mix(b->seed + bits + 1);
    }
    slm_find_wild_cells(b->values, b->rows.count, b->rows.count, (slm_known_range){0}, wild);
    for (size_t n = 0; n < wild->count; n++)
        peers[size_of(wild->cell[n].value)]++;
    for (const slm_wild_cell *cell = wild->cell; cell < wild->cell + wild->count; cell++) {
        size_t size = size_of(cell->value), i = cell->row;
        b->values[i] = NAN;
        if (b->peers[i] && b->peers[i] <= peers[size])
            continue;
        char name[64];
        snprintf(name, sizeof name, "\n%zu %zu", k, size);
        b->peers[i] = peers[size];
        if ((b->kind[i] = slm_index_add(&b->kinds, b->memory, name)) == SIZE_MAX)
            return slm_no_memory(ctx);
    }
    if (b->known.inputs + b->known.targets <= WIDEST_WITH_ENDS)
        mark_ends(b->values, b->rows.count, b->is_end);
    return SLIMELM_OK;
}

/* Takes a few times more of each kind than will stay. The first has the weight of them all. */
static slimelm_status draw_rows(const batch *b, slm_survey *out, slm_ctx *ctx)
{
    size_t *counts, *index;
    bool *is_weighed;
    double uniform = uniform_share((double)b->rows.count, out->width), *cells;
    slm_random random = {b->seed};
    SLM_NEW(ctx, b->memory, counts, b->kinds.count);
    SLM_NEW(ctx, b->memory, is_weighed, b->kinds.count);
    SLM_NEW(ctx, b->memory, index, b->rows.count);
    for (size_t i = 0; i < b->rows.count; i++)
        counts[b->kind[i]]++;
    for (size_t i = 0; i < b->rows.count; i++) {
        double wanted = 4.0 * (b->peers[i] ? OF_A_WILD_KIND : OF_A_CLASS);
        b->values[i] = slm_random_uniform(&random, 0, 1);
        if (b->is_end[i] || b->values[i] < fmax(uniform, wanted / (double)counts[b->kind[i]]))
            index[out->count++] = i;
    }
    SLM_NEW(ctx, b->memory, out->rows, out->count);
    SLM_NEW(ctx, b->memory, cells, slm_times(out->count, out->width));
    for (size_t n = 0; n < out->count; n++) {
        size_t i = index[n], kind = b->kind[i];
        char where[256];
        row *own = &out->rows[n];
        *own = (row){hash_of(b->kinds.text[kind]), b->values[i],
                     is_weighed[kind] ? 0 : (double)counts[kind], .cells = cells + n * out->width};
        is_weighed[kind] = true;
        index[n] = slm_row(b->rows, i);
        if (b->peers[i] &&
            !(own->where = slm_strdup(b->memory, slm_table_where(b->table, index[n], where))))
            return slm_no_memory(ctx);
    }
    for (size_t k = 0; k < out->width; k++)
        SLM_TRY(read_cells(b, k, (slm_rows){index, 0, out->count}, cells + k, out->width, ctx));
    return SLIMELM_OK;
}

slimelm_status slm_survey_add(slm_survey *survey, slm_known_columns known,
                              const slimelm_table *table, slm_rows rows, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    batch b = {.memory = &scratch, .known = known, .table = table, .rows = rows};
    slm_survey drawn = {.width = known.inputs + known.targets};
    slm_wild_cells wild;
    if (!rows.count || !drawn.width)
        return SLIMELM_OK;
    SLM_NEW(ctx, b.memory, b.values, rows.count);
    SLM_NEW(ctx, b.memory, b.kind, rows.count);
    SLM_NEW(ctx, b.memory, b.peers, rows.count);
    SLM_NEW(ctx, b.memory, b.is_end, rows.count);
    SLM_NEW(ctx, b.memory, wild.cell, rows.count);
    SLM_TRY(sort_by_class(&b, ctx));
    for (size_t k = 0; k < drawn.width; k++)
        if (known.facts[k].codes)
            SLM_TRY(sort_by_wild_cells(&b, k, &wild, ctx));
    SLM_TRY(draw_rows(&b, &drawn, ctx));
    return slm_survey_merge(survey, &drawn, ctx);
}

slimelm_status slm_survey_judge(const slm_survey *survey, slm_known_columns known,
                                char *const *names, slm_ctx *ctx)
{
    if (!survey->count)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    size_t count = survey->count, uniform = 0;
    double share = uniform_share(total_weight(survey->rows, count), survey->width), *weights;
    char **where;
    SLM_NEW(ctx, &scratch, weights, count);
    SLM_NEW(ctx, &scratch, where, count);
    for (size_t i = 0; i < count; i++) {
        weights[i] = survey->rows[i].weight;
        where[i] = survey->rows[i].where;
        uniform += survey->rows[i].key < share;
    }
    SLM_TRY(slimelm_table_create(count, &table, ctx->err));
    for (size_t k = 0; k < survey->width; k++) {
        double *cells;
        SLM_NEW(ctx, &scratch, cells, count);
        for (size_t i = 0; i < count; i++)
            cells[i] = survey->rows[i].cells[k];
        SLM_TRY(slimelm_table_add_numbers(table, names[k], cells, 1, ctx->err));
    }
    slm_rows rows = slm_all_rows(table);
    known.drawn = &(slm_drawn_rows){uniform, weights, where};
    return slm_screen_known_columns(known, table, &scratch, &rows, ctx);
}

/* "rows" holds the kind, key, weight and cells of each. */
enum { HEAD = 3 };

json_t *slm_survey_to_json(const slm_survey *survey)
{
    SLM_ARENA(scratch);
    size_t size = HEAD + survey->width;
    double *numbers = slm_alloc(&scratch, survey->count * size, sizeof *numbers);
    char **where = slm_alloc(&scratch, survey->count, sizeof *where), nowhere[] = "";
    if (!numbers || !where)
        return NULL;
    for (size_t i = 0; i < survey->count; i++) {
        const row *own = &survey->rows[i];
        memcpy(numbers + i * size, (double[]){own->kind, own->key, own->weight},
               HEAD * sizeof *numbers);
        for (size_t k = 0; k < survey->width; k++)
            numbers[i * size + HEAD + k] = isnan(own->cells[k]) ? SAVED_GAP : own->cells[k];
        where[i] = own->where ? own->where : nowhere;
    }
    json_t *object = json_object();
    slm_json_set(&object, "rows", slm_store_array(numbers, survey->count * size));
    slm_json_set(&object, "where", slm_json_strings(where, survey->count));
    return object;
}

slimelm_status slm_survey_from_json(const json_t *object, size_t width, slm_survey *out,
                                    slm_ctx *ctx)
{
    const json_t *list;
    double *numbers;
    out->width = width;
    SLM_TRY(slm_load_list(object, "where", INT32_MAX, &list, &out->count, ctx));
    SLM_TRY(slm_load_array(object, "rows", slm_times(out->count, HEAD + width), &out->memory,
                           &numbers, ctx));
    SLM_NEW(ctx, &out->memory, out->rows, out->count);
    for (size_t i = 0; i < out->count; i++, numbers += HEAD + width) {
        const char *where = json_string_value(json_array_get(list, i));
        row *own = &out->rows[i];
        *own = (row){numbers[0], numbers[1], numbers[2], .cells = numbers + HEAD};
        if (!where || !(own->weight > 0 && own->weight < 1e18) || !width)
            return slm_damaged(ctx, "survey");
        if (*where)
            SLM_COPY(ctx, &out->memory, own->where, where, strlen(where) + 1);
        for (size_t k = 0; k < width; k++)
            own->cells[k] = own->cells[k] == SAVED_GAP ? NAN : own->cells[k];
    }
    return SLIMELM_OK;
}
