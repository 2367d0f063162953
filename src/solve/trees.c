/* Stochastic gradient boosting (Friedman 2001, 2002) on binned features, one tree for all scores.
 *
 * With G a node's summed derivatives and H its summed curvature, a split maximises the sum over
 * both sides of |G|^2 / (H + RIDGE), and a leaf takes the Newton step -RATE G / (H + RIDGE). Splits
 * use one curvature for all scores, and leaves each score's own. */
#include "solve/trees.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEPTH = 6,
    LEAST_SPLIT = 20,
    MOST_BINS = 255,
    BINNED_ROWS = 30000,
    MOST_ROWS = 8192,
    MOST_FEATURES = 64
};
#define RIDGE 3.0F
#define RATE 0.1F

static int ascending(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float feature_of(const slm_batch *batch, size_t row, size_t feature)
{
    return batch->x[slm_place(row, batch->features + 2) + (feature + 1) * SLM_BLOCK];
}

/* Gives each bin an equal share of the distinct values. Returns the number of edges. */
static size_t find_edges(float *values, size_t count, size_t bins, float *edge)
{
    qsort(values, count, sizeof *values, ascending);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        if (values[i] != values[distinct - 1])
            values[distinct++] = values[i];
    bins = slm_min(bins, distinct);
    for (size_t b = 1; b < bins; b++)
        edge[b - 1] = (values[b * distinct / bins - 1] + values[b * distinct / bins]) / 2;
    return bins - 1;
}

slimelm_status slm_forest_create(const slm_batch *batch, slm_random random, slm_forest *out,
                                 slm_ctx *ctx)
{
    SLM_ARENA(memory);
    size_t d = batch->features, sample = slm_min(batch->rows, BINNED_ROWS);
    size_t bins = slm_min(slm_max(batch->rows / 24, 16), MOST_BINS);
    *out = (slm_forest){.batch = batch, .random = random, .bins = bins};
    float *values;
    SLM_NEW(ctx, &memory, values, sample);
    SLM_NEW(ctx, &out->memory, out->tree, SLM_MAX_TREES);
    SLM_NEW(ctx, &out->memory, out->bin, slm_times(batch->rows, d));
    SLM_NEW(ctx, &out->memory, out->edge, d * bins);
    SLM_NEW(ctx, &out->memory, out->edges, d);
    SLM_NEW(ctx, &out->memory, out->scores, slm_score_count(batch));
    for (size_t f = 0; f < d; f++) {
        SLM_TRY(slm_poll(ctx));
        float *edge = out->edge + f * bins;
        for (size_t i = 0; i < sample; i++)
            values[i] = feature_of(batch, i, f);
        out->edges[f] = find_edges(values, sample, bins, edge);
        for (size_t i = 0; i < batch->rows; i++) {
            size_t low = 0;
            for (size_t high = out->edges[f]; low < high;) {
                size_t middle = (low + high) / 2;
                if (feature_of(batch, i, f) > edge[middle])
                    low = middle + 1;
                else
                    high = middle;
            }
            out->bin[i * d + f] = (uint8_t)low;
        }
    }
    return SLIMELM_OK;
}

void slm_forest_free(slm_forest *forest)
{
    slm_arena_free(&forest->memory);
}

/* One tree being built. A record is a row's curvature and then its derivatives; so is a cell. */
typedef struct {
    slm_forest *forest;
    size_t width;           /* of a record */
    size_t tried, *feature; /* this tree may split on the first `tried` of these */
    uint32_t *row;
    float *derivatives, *record, *cells, *left, *whole;
    slm_tree tree;
    size_t leaves;
} builder;

static float side_gain(const float *whole, const float *left, size_t width)
{
    float a = 0, b = 0;
    for (size_t k = 1; k < width; k++) {
        a += left[k] * left[k];
        b += (whole[k] - left[k]) * (whole[k] - left[k]);
    }
    return a / (left[0] + RIDGE) + b / (fmaxf(whole[0] - left[0], 0) + RIDGE);
}

static inline __attribute__((always_inline)) void count_rows(builder *b, const uint32_t *row,
                                                             size_t count, size_t width)
{
    size_t bins = b->forest->bins, d = b->forest->batch->features;
    for (size_t i = 0; i < count; i++) {
        const float *restrict record = b->record + row[i] * width;
        const uint8_t *bin = b->forest->bin + row[i] * d;
        for (size_t j = 0; j < b->tried; j++) {
            float *restrict cell = b->cells + (j * bins + bin[b->feature[j]]) * width;
            for (size_t k = 0; k < width; k++)
                cell[k] += record[k];
        }
        for (size_t k = 0; k < width; k++)
            b->whole[k] += record[k];
    }
}

/* Finds the best split, if there is one that gains. Leaves the cells at zero. */
static inline __attribute__((always_inline)) bool find_split(builder *b, const uint32_t *row,
                                                             size_t count, size_t width,
                                                             size_t *feature, size_t *last)
{
    memset(b->whole, 0, width * sizeof *b->whole);
    count_rows(b, row, count, width);
    float unsplit = side_gain(b->whole, b->whole, width) * 1.0001F, best = unsplit;
    for (size_t j = 0; j < b->tried; j++) {
        float *cell = b->cells + j * b->forest->bins * width;
        size_t edges = b->forest->edges[b->feature[j]];
        memset(b->left, 0, width * sizeof *b->left);
        for (size_t e = 0; e <= edges; e++, cell += width) {
            if (cell[0] == 0)
                continue;
            for (size_t k = 0; k < width; k++) {
                b->left[k] += cell[k];
                cell[k] = 0;
            }
            float gain = e < edges ? side_gain(b->whole, b->left, width) : 0;
            if (gain > best) {
                best = gain;
                *feature = b->feature[j];
                *last = e;
            }
        }
    }
    return best > unsplit;
}

/* For a target of 0 or 1 and a derivative w g, the curvature is w |g| (1 - |g|). */
static float curvature(const slm_batch *batch, float derivative, float weight)
{
    float size = fabsf(derivative);
    return batch->loss == SLM_LOSS_SQUARED ? weight : size * fmaxf(1 - size / (weight + 1e-30F), 0);
}

static void make_leaf(builder *b, slm_branch *branch, const uint32_t *row, size_t count)
{
    const slm_batch *batch = b->forest->batch;
    *branch = (slm_branch){.feature = (uint32_t)b->leaves++};
    for (size_t k = 0; k < batch->scores; k++) {
        float g = 0, h = RIDGE;
        for (size_t i = 0; i < count; i++) {
            float derivative = b->record[row[i] * b->width + 1 + k];
            g += derivative;
            h += curvature(batch, derivative, batch->weight[row[i]]);
        }
        b->tree.leaf[branch->feature * batch->scores + k] = fmaxf(fminf(-RATE * g / h, 1), -1);
    }
}

static void build(builder *b, size_t at, uint32_t *row, size_t count, size_t depth)
{
    const slm_forest *forest = b->forest;
    size_t feature = 0, last = 0, lower = 0;
    if (!depth || count < LEAST_SPLIT ||
        !(b->width == 2 ? find_split(b, row, count, 2, &feature, &last)
                        : find_split(b, row, count, b->width, &feature, &last))) {
        make_leaf(b, &b->tree.branch[at], row, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t moved = row[i];
        row[i] = row[lower];
        row[lower] = moved;
        lower += forest->bin[moved * forest->batch->features + feature] <= last;
    }
    size_t next = b->tree.branches;
    b->tree.branches += 2;
    b->tree.branch[at] = (slm_branch){(uint32_t)feature, (uint32_t)next,
                                      forest->edge[feature * forest->bins + last]};
    build(b, next, row, lower, depth - 1);
    build(b, next + 1, row + lower, count - lower, depth - 1);
}

/* Draws the tree's rows and features, and fills in the rows' records. Returns how many rows. */
static size_t draw(builder *b)
{
    slm_forest *forest = b->forest;
    const slm_batch *batch = forest->batch;
    memcpy(b->derivatives, forest->scores, slm_score_count(batch) * sizeof *b->derivatives);
    (void)slm_batch_loss(batch, b->derivatives);
    slm_random_order(&forest->random, b->feature, batch->features);
    double share = fmin(0.6, MOST_ROWS / (double)batch->rows);
    size_t count = 0;
    for (size_t i = 0; i < batch->rows; i++) {
        if (slm_random_uniform(&forest->random, 0, 1) >= share)
            continue;
        b->row[count++] = (uint32_t)i;
        float *record = b->record + i * b->width, most = 1e-12F;
        for (size_t k = 0; k < batch->scores; k++) {
            record[k + 1] = b->derivatives[slm_place(i, batch->scores) + k * SLM_BLOCK];
            most = fmaxf(most, curvature(batch, record[k + 1], batch->weight[i]));
        }
        record[0] = most;
    }
    return count;
}

slimelm_status slm_forest_grow(slm_forest *forest, size_t more, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const slm_batch *batch = forest->batch;
    builder b = {.forest = forest, .width = batch->scores + 1};
    b.tried = slm_min((batch->features + 2) / 2, MOST_FEATURES);
    SLM_NEW(ctx, &memory, b.feature, batch->features);
    SLM_NEW(ctx, &memory, b.row, batch->rows);
    SLM_NEW(ctx, &memory, b.derivatives, slm_score_count(batch));
    SLM_NEW(ctx, &memory, b.record, slm_times(batch->rows, b.width));
    SLM_NEW(ctx, &memory, b.cells, b.tried * forest->bins * b.width);
    SLM_NEW(ctx, &memory, b.left, b.width);
    SLM_NEW(ctx, &memory, b.whole, b.width);
    SLM_NEW(ctx, &memory, b.tree.branch, (size_t)2 << DEPTH);
    SLM_NEW(ctx, &memory, b.tree.leaf, batch->scores << DEPTH);
    for (; more && forest->count < SLM_MAX_TREES; more--) {
        b.tree.branches = 1;
        b.leaves = 0;
        build(&b, 0, b.row, draw(&b), DEPTH);
        slm_tree *tree = &forest->tree[forest->count];
        tree->branches = b.tree.branches;
        SLM_COPY(ctx, &forest->memory, tree->branch, b.tree.branch, tree->branches);
        SLM_COPY(ctx, &forest->memory, tree->leaf, b.tree.leaf, b.leaves * batch->scores);
        SLM_TRY(slm_forest_add_scores(forest, forest->count++, batch, 1, forest->scores, ctx));
    }
    return SLIMELM_OK;
}

/* A whole block goes down the tree a level at a time, which leaves no branch to mispredict. */
static void add_tree(const slm_tree *tree, const float *x, size_t rows, size_t width, float share,
                     float *scores)
{
    uint32_t at[SLM_BLOCK] = {0};
    for (size_t level = 0; level < DEPTH; level++)
        for (size_t r = 0; r < rows; r++) {
            slm_branch branch = tree->branch[at[r]];
            uint32_t inner = -(uint32_t)(branch.next != 0);
            uint32_t next = branch.next + (x[(size_t)(branch.feature & inner) * SLM_BLOCK + r] >
                                           branch.threshold);
            at[r] = (next & inner) | (at[r] & ~inner);
        }
    for (size_t r = 0; r < rows; r++) {
        const float *leaf = tree->leaf + tree->branch[at[r]].feature * width;
        for (size_t k = 0; k < width; k++)
            scores[k * SLM_BLOCK + r] += share * leaf[k];
    }
}

slimelm_status slm_forest_add_scores(const slm_forest *forest, size_t first, const slm_batch *batch,
                                     float share, float *scores, slm_ctx *ctx)
{
    for (size_t b = 0; b < batch->blocks; b++, scores += batch->scores * SLM_BLOCK) {
        for (size_t t = first; t < forest->count; t++)
            add_tree(&forest->tree[t], slm_block_x(batch, b) + SLM_BLOCK, slm_block_rows(batch, b),
                     batch->scores, share, scores);
        if (b % 16 == 0)
            SLM_TRY(slm_poll(ctx));
    }
    return SLIMELM_OK;
}
