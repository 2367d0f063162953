/* Stochastic gradient boosting (Friedman 2001, 2002), with one tree for all scores. A leaf takes
 * the Newton step -RATE G / (H + ridge), where each score has its own curvature H. The ridge
 * shrinks with the root of the mean curvature, or it would stall a classifier that is nearly always
 * right. */
#include "solve/trees/boost.h"

#include "solve/trees/cut.h"

#include <string.h>

/* The least rows to cut are LightGBM's, and the two limits bound a tree's time. The rest were tuned
 * on the development sets of docs/benchmarks/tables.md. */
enum { LEAST_ROWS = 20, MOST_ROWS = 8192, MOST_FEATURES = 64 };
#define RIDGE 2.0F
#define RATE 0.07F
#define ROW_SHARE 0.8

slimelm_status slm_forest_create(const slm_batch *batch, const slm_bins *bins, size_t depth,
                                 slm_random random, slm_forest *out, slm_ctx *ctx)
{
    *out = (slm_forest){.batch = batch, .bins = bins, .depth = depth, .random = random};
    SLM_NEW(ctx, &out->memory, out->tree, SLM_MAX_TREES);
    SLM_NEW(ctx, &out->memory, out->scores, slm_score_count(batch));
    SLM_NEW(ctx, &out->memory, out->gain, batch->features);
    SLM_NEW(ctx, &out->memory, out->excess, batch->features);
    return SLIMELM_OK;
}

void slm_forest_free(slm_forest *forest)
{
    slm_arena_free(&forest->memory);
}

typedef struct {
    slm_forest *forest;
    slm_cutter cutter;
    float *cells; /* a histogram for each level */
    float luck;   /* the best of the useless cuts that a branch tries, in chance gains */
    slm_tree tree;
} builder;

static void builder_free(builder *b)
{
    slm_cutter_free(&b->cutter);
}

static void make_leaf(builder *b, size_t leaf, const uint32_t *row, size_t count)
{
    const slm_batch *batch = b->forest->batch;
    bool shared = batch->scores == 1 || batch->loss == SLM_LOSS_SQUARED;
    for (size_t k = 0; k < batch->scores; k++) {
        float g = 0, h = b->cutter.ridge;
        for (size_t i = 0; i < count; i++) {
            const float *record = b->cutter.record + row[i] * b->cutter.width;
            float size = fabsf(record[k + 1]);
            g += record[k + 1];
            /* For a target of 0 or 1 and a derivative w g, the curvature is w |g| (1 - |g|). */
            h += shared ? record[0] : size - size * size / (batch->weight[row[i]] + 1e-30F);
        }
        b->tree.leaf[leaf * batch->scores + k] = fmaxf(fminf(-RATE * g / h, 1), -1);
    }
}

/* `cells` is the rows' histogram, and is followed by room for those of deeper levels. Only the
 * smaller side of a cut is counted, and the other is what remains. */
static void build(builder *b, size_t leaf, uint32_t *row, size_t count, size_t depth, float *cells,
                  size_t also)
{
    size_t length = slm_histogram_length(&b->cutter);
    for (; depth && count >= LEAST_ROWS; depth--) {
        slm_cut cut = slm_best_cut(&b->cutter, cells, row, count, also);
        if (!(cut.gain > 0))
            break;
        b->forest->gain[cut.feature] += cut.gain;
        b->forest->excess[cut.feature] += fmaxf(cut.gain - b->luck * b->cutter.chance_gain, 0);
        b->tree.branch[b->tree.branches++] =
            (slm_branch){(uint32_t)cut.feature, cut.bin, (uint8_t)leaf};
        size_t lower = slm_partition(&b->cutter, cut, row, count), upper = b->tree.branches;
        bool low = 2 * lower < count;
        uint32_t *fewer = low ? row : row + lower;
        size_t few = low ? lower : count - lower;
        if (depth > 1 && count - few >= LEAST_ROWS) {
            slm_histogram(&b->cutter, fewer, few, cells + length);
            slm_passes()->axpy(-1, cells + length, cells, length);
        }
        also = cut.feature;
        build(b, low ? leaf : upper, fewer, few, depth - 1, cells + length, also);
        leaf = low ? upper : leaf;
        row += low ? few : 0;
        count -= few;
    }
    make_leaf(b, leaf, row, count);
}

static size_t draw_rows(slm_forest *forest, uint32_t *row)
{
    size_t rows = forest->batch->rows, count = 0;
    uint64_t bits = 0, limit = (uint64_t)ceil(65536 * fmin(ROW_SHARE, MOST_ROWS / (double)rows));
    for (size_t i = 0; i < rows; i++, bits >>= 16) {
        if (i % 4 == 0)
            bits = slm_random_bits(&forest->random);
        row[count] = (uint32_t)i;
        count += (bits & 0xffff) < limit;
    }
    return count;
}

/* Of very many features, those that have been useful keep about an even chance of being tried. */
static void draw_features(slm_forest *forest, slm_cutter *cutter)
{
    size_t d = forest->batch->features, *feature = cutter->feature, count = 0;
    slm_random_order(&forest->random, feature, d);
    for (size_t j = 0; j < d; j++)
        if (!forest->allowed || forest->allowed[feature[j]])
            feature[count++] = feature[j];
    for (size_t j = cutter->tried, place = 0; j < count / 2 && place < cutter->tried / 2; j++)
        if (forest->excess[feature[j]] > 0)
            feature[place++] = feature[j];
}

slimelm_status slm_forest_grow(slm_forest *forest, size_t more, slm_ctx *ctx)
{
    const slm_batch *batch = forest->batch;
    SLM_SCOPED(builder, b, builder_free);
    SLM_TRY(slm_cutter_create(batch, forest->bins, RIDGE, &b.cutter, ctx));
    slm_arena *memory = &b.cutter.memory;
    uint32_t *row;
    b.forest = forest;
    b.cutter.random = &forest->random;
    size_t allowed = 0;
    for (size_t f = 0; f < batch->features; f++)
        allowed += !forest->allowed || forest->allowed[f];
    b.cutter.tried = slm_min(allowed, MOST_FEATURES);
    /* The largest of n chi-squared values is about 2 ln n; a feature counts as 16 cuts. */
    b.luck = 1 + 2 * logf(16 * (float)b.cutter.tried) / sqrtf((float)batch->scores);
    SLM_NEW(ctx, memory, row, batch->rows);
    SLM_NEW(ctx, memory, b.cells, (forest->depth + 1) * slm_histogram_length(&b.cutter));
    SLM_NEW(ctx, memory, b.tree.branch, (size_t)1 << forest->depth);
    SLM_NEW(ctx, memory, b.tree.leaf, batch->scores << forest->depth);
    for (; more && forest->count < SLM_MAX_TREES; more--) {
        size_t count = draw_rows(forest, row);
        draw_features(forest, &b.cutter);
        slm_cutter_set_scores(&b.cutter, forest->scores);
        b.cutter.ridge = RIDGE * sqrtf(b.cutter.mean_curvature);
        slm_histogram(&b.cutter, row, count, b.cells);
        b.tree.branches = 0;
        build(&b, 0, row, count, forest->depth, b.cells, SIZE_MAX);
        slm_tree *tree = &forest->tree[forest->count];
        tree->branches = b.tree.branches;
        SLM_COPY(ctx, &forest->memory, tree->branch, b.tree.branch, tree->branches);
        SLM_COPY(ctx, &forest->memory, tree->leaf, b.tree.leaf,
                 (tree->branches + 1) * batch->scores);
        SLM_TRY(slm_forest_add_scores(forest, forest->count++, batch, forest->bins, 1,
                                      forest->scores, ctx));
    }
    return SLIMELM_OK;
}

typedef uint8_t bytes __attribute__((vector_size(16), may_alias));

/* Every row of a block meets every branch, which vectors do sooner than rows can go one by one. A
 * row's leaf only ever rises. */
static void find_leaves(const slm_tree *tree, const uint8_t *bins, bytes *leaves)
{
    bytes at[SLM_BLOCK / sizeof(bytes)] = {0};
    for (size_t j = 0; j < tree->branches; j++) {
        slm_branch branch = tree->branch[j];
        const bytes *bin = (const bytes *)(bins + (size_t)branch.feature * SLM_BLOCK);
        uint8_t rise = (uint8_t)(j + 1 - branch.from);
        _Pragma("GCC unroll 8") for (size_t v = 0; v < SLM_LENGTH(at); v++) at[v] +=
            (bytes)((at[v] == branch.from) & (bin[v] > branch.bin)) & rise;
    }
    memcpy(leaves, at, sizeof at);
}

slimelm_status slm_forest_add_scores(const slm_forest *forest, size_t first, const slm_batch *batch,
                                     const slm_bins *bins, float share, float *scores, slm_ctx *ctx)
{
    size_t width = batch->scores;
    for (size_t b = 0; b < batch->blocks; b++, scores += width * SLM_BLOCK) {
        size_t rows = slm_block_rows(batch, b);
        for (const slm_tree *tree = forest->tree + first; tree < forest->tree + forest->count;
             tree++) {
            bytes leaves[SLM_BLOCK / sizeof(bytes)];
            find_leaves(tree, bins->by_block + b * batch->features * SLM_BLOCK, leaves);
            const uint8_t *leaf = (const uint8_t *)leaves;
            for (size_t k = 0; k < width; k++) {
                const float *restrict value = tree->leaf + k;
                float *restrict line = scores + k * SLM_BLOCK;
                for (size_t r = 0; r < rows; r++)
                    line[r] += share * value[leaf[r] * width];
            }
        }
        if (b % 16 == 0)
            SLM_TRY(slm_poll(ctx));
    }
    return SLIMELM_OK;
}
