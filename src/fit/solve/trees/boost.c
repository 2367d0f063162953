/* Stochastic gradient boosting (Friedman 2001, 2002), with one tree for all scores. A leaf takes
 * the Newton step -RATE G / (H + ridge), where each score has its own curvature H. The ridge
 * shrinks with the root of the mean curvature, or it would stall a classifier that is nearly always
 * right. */
#include "fit/solve/trees/boost.h"

#include "base/parallel.h"
#include "fit/solve/trees/cut.h"

#include <string.h>

/* The least rows to cut are LightGBM's, and the two limits bound a tree's time. The rest were tuned
 * on the development sets of docs/benchmarks/tables.md. */
enum { LEAST_ROWS = 20, MOST_ROWS = 8192, MOST_FEATURES = 64 };
#define RIDGE 2.0F
#define RATE 0.1F
#define ROW_SHARE 0.8

/* A regression's trees differ more, and so average better, if each sees only some of the features.
 * A classifier's lose by it. */
#define REGRESSION_FEATURE_SHARE 0.75
enum { LEAST_FEATURES = 4 };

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

/* Node 1 is a tree's root, and node n's sides are 2n and 2n + 1. Each node draws its own random
 * numbers, so that the sides can be built in any order. */
typedef struct {
    slm_forest *forest;
    slm_cutter cutter;
    uint64_t seed;
    float luck;   /* the best of the useless cuts that a branch tries, in chance gains */
    slm_cut *cut; /* for each node; a leaf's has no gain */
    float *step;  /* for each node that is a leaf, and each score */
} builder;

/* A node that is yet to be built. Its histogram is followed by room for those of deeper levels. */
typedef struct {
    builder *builder;
    const slm_cutter *cutter;
    size_t node, depth, count;
    uint32_t *row;
    float *cells;
} shoot;

static void make_leaf(const shoot *s)
{
    const slm_cutter *c = s->cutter;
    const slm_batch *batch = c->batch;
    bool shared = batch->scores == 1 || batch->loss == SLM_LOSS_SQUARED;
    for (size_t k = 0; k < batch->scores; k++) {
        float g = 0, h = c->ridge;
        for (size_t i = 0; i < s->count; i++) {
            const float *record = c->record + s->row[i] * c->width;
            float size = fabsf(record[k + 1]);
            g += record[k + 1];
            /* For a target of 0 or 1 and a derivative w g, the curvature is w |g| (1 - |g|). */
            h += shared ? record[0] : size - size * size / (batch->weight[s->row[i]] + 1e-30F);
        }
        s->builder->step[s->node * batch->scores + k] = fmaxf(fminf(-RATE * g / h, 1), -1);
    }
}

static slimelm_status build(const shoot *s, slm_ctx *ctx);

/* The smaller side comes first. If the larger is built beside it, that needs its own work space. */
static slimelm_status build_sides(void *job, size_t first, size_t end, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    shoot *side = job;
    slm_cutter own;
    if (first) {
        size_t length = slm_histogram_length(side[1].cutter);
        shoot apart = side[1];
        SLM_TRY(slm_cutter_share(apart.cutter, &memory, &own, ctx));
        SLM_NEW(ctx, &memory, apart.cells, (apart.depth + 1) * length);
        memcpy(apart.cells, side[1].cells, length * sizeof *apart.cells);
        apart.cutter = &own;
        return build(&apart, ctx);
    }
    SLM_TRY(build(&side[0], ctx));
    return end > 1 ? build(&side[1], ctx) : SLIMELM_OK;
}

/* Only the smaller side of a cut is counted, and the other is what remains. */
static slimelm_status build(const shoot *s, slm_ctx *ctx)
{
    builder *b = s->builder;
    slm_random random = {slm_mix(b->seed + s->node)};
    slm_cut cut = {0};
    if (s->depth && s->count >= LEAST_ROWS)
        cut = slm_best_cut(s->cutter, s->cells, s->row, s->count,
                           s->node > 1 ? b->cut[s->node / 2].feature : SIZE_MAX, &random);
    b->cut[s->node] = cut;
    if (!(cut.gain > 0)) {
        make_leaf(s);
        return SLIMELM_OK;
    }
    size_t lower = slm_partition(s->cutter, cut, s->row, s->count);
    size_t length = slm_histogram_length(s->cutter), depth = s->depth - 1;
    shoot low = {b, s->cutter, 2 * s->node, depth, lower, s->row, s->cells};
    shoot high = {b, s->cutter, 2 * s->node + 1, depth, s->count - lower, s->row + lower, s->cells};
    shoot side[] = {low.count < high.count ? low : high, low.count < high.count ? high : low};
    side[0].cells += length;
    if (depth && side[1].count >= LEAST_ROWS) {
        SLM_TRY(slm_histogram(s->cutter, side[0].row, side[0].count, side[0].cells, ctx));
        slm_passes()->axpy(-1, side[0].cells, s->cells, length);
    }
    return slm_parallel_spans(ctx, 2, depth * (side[0].count * (8 + s->cutter->tried / 2) + length),
                              build_sides, side);
}

static size_t count_branches(const builder *b, size_t node)
{
    return b->cut[node].gain > 0 ? 1 + count_branches(b, 2 * node) + count_branches(b, 2 * node + 1)
                                 : 0;
}

static void add_node(const builder *b, size_t node, size_t leaf, slm_tree *tree)
{
    slm_cut cut = b->cut[node];
    size_t scores = b->forest->batch->scores;
    if (!(cut.gain > 0)) {
        memcpy(tree->leaf + leaf * scores, b->step + node * scores, scores * sizeof *b->step);
        return;
    }
    b->forest->gain[cut.feature] += cut.gain;
    b->forest->excess[cut.feature] += fmaxf(cut.gain - b->luck * b->cutter.chance_gain, 0);
    tree->branch[tree->branches++] = (slm_branch){(uint32_t)cut.feature, cut.bin, (uint8_t)leaf};
    size_t upper = tree->branches;
    add_node(b, 2 * node, leaf, tree);
    add_node(b, 2 * node + 1, upper, tree);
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
    SLM_ARENA(memory);
    builder b = {.forest = forest};
    SLM_TRY(slm_cutter_create(batch, forest->bins, RIDGE, &memory, &b.cutter, ctx));
    shoot root = {.builder = &b, .cutter = &b.cutter, .node = 1, .depth = forest->depth};
    size_t allowed = 0;
    for (size_t f = 0; f < batch->features; f++)
        allowed += !forest->allowed || forest->allowed[f];
    double share = batch->loss == SLM_LOSS_SQUARED ? REGRESSION_FEATURE_SHARE : 1;
    b.cutter.tried = slm_min(slm_max((size_t)ceil(share * (double)allowed), LEAST_FEATURES),
                             slm_min(allowed, MOST_FEATURES));
    /* The largest of n chi-squared values is about 2 ln n; a feature counts as 16 cuts. */
    b.luck = 1 + 2 * logf(16 * (float)b.cutter.tried) / sqrtf((float)batch->scores);
    SLM_NEW(ctx, &memory, root.row, batch->rows);
    SLM_NEW(ctx, &memory, root.cells, (forest->depth + 1) * slm_histogram_length(&b.cutter));
    SLM_NEW(ctx, &memory, b.cut, (size_t)2 << forest->depth);
    SLM_NEW(ctx, &memory, b.step, 2 * batch->scores << forest->depth);
    for (; more && forest->count < SLM_MAX_TREES; more--) {
        root.count = draw_rows(forest, root.row);
        draw_features(forest, &b.cutter);
        b.seed = slm_random_bits(&forest->random);
        SLM_TRY(slm_cutter_set_scores(&b.cutter, forest->scores, ctx));
        b.cutter.ridge = RIDGE * sqrtf(b.cutter.mean_curvature);
        SLM_TRY(slm_histogram(&b.cutter, root.row, root.count, root.cells, ctx));
        SLM_TRY(build(&root, ctx));
        slm_tree *tree = &forest->tree[forest->count];
        size_t branches = count_branches(&b, 1);
        SLM_NEW(ctx, &forest->memory, tree->branch, branches);
        SLM_NEW(ctx, &forest->memory, tree->leaf,
                (branches + 1) * batch->scores + 3); /* see add_leaves */
        add_node(&b, 1, 0, tree);
        SLM_TRY(slm_forest_add_scores(forest, forest->count++, batch, forest->bins, 1,
                                      forest->scores, ctx));
    }
    return SLIMELM_OK;
}

typedef uint8_t bytes __attribute__((vector_size(16), may_alias));

/* Tests every branch on every row of a block, which with vectors is faster than walking each row
 * down the tree. Branch j moves the rows that it takes from leaf `from` to leaf j + 1. */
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

typedef struct {
    const slm_tree *tree;
    size_t trees;
    const slm_batch *batch;
    const slm_bins *bins;
    float share, *scores;
} scoring;

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

/* `sums` has `stride` floats for each row. Several scores are added in fours, so up to three floats
 * past a leaf are read, and land in places that nothing uses. */
static void add_leaves(const scoring *job, const float *value, const uint8_t *leaf, size_t rows,
                       size_t stride, float *restrict sums)
{
    size_t width = job->batch->scores;
    float share = job->share;
    if (width == 1)
        for (size_t r = 0; r < rows; r++)
            sums[r] += share * value[leaf[r]];
    else
        for (size_t k = 0; k < width; k += 4)
            for (size_t r = 0; r < rows; r++)
                *(quad *)(sums + r * stride + k) +=
                    share * *(const quad *)(value + leaf[r] * width + k);
}

static slimelm_status score_blocks(void *argument, size_t first, size_t end, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const scoring *job = argument;
    const slm_batch *batch = job->batch;
    size_t width = batch->scores, stride = (width + 3) / 4 * 4;
    float *scores = job->scores + first * width * SLM_BLOCK, *by_row = NULL;
    if (width > 1)
        SLM_NEW(ctx, &memory, by_row, stride * SLM_BLOCK);
    for (size_t b = first; b < end; b++, scores += width * SLM_BLOCK) {
        size_t rows = slm_block_rows(batch, b);
        for (size_t k = 0; by_row && k < width; k++)
            for (size_t r = 0; r < rows; r++)
                by_row[r * stride + k] = scores[k * SLM_BLOCK + r];
        for (const slm_tree *tree = job->tree; tree < job->tree + job->trees; tree++) {
            bytes leaves[SLM_BLOCK / sizeof(bytes)];
            find_leaves(tree, job->bins->by_block + b * batch->features * SLM_BLOCK, leaves);
            add_leaves(job, tree->leaf, (const uint8_t *)leaves, rows, stride,
                       by_row ? by_row : scores);
        }
        for (size_t k = 0; by_row && k < width; k++)
            for (size_t r = 0; r < rows; r++)
                scores[k * SLM_BLOCK + r] = by_row[r * stride + k];
        if (b % 16 == 0)
            SLM_TRY(slm_poll(ctx));
    }
    return SLIMELM_OK;
}

slimelm_status slm_forest_add_scores(const slm_forest *forest, size_t first, const slm_batch *batch,
                                     const slm_bins *bins, float share, float *scores, slm_ctx *ctx)
{
    if (first >= forest->count)
        return SLIMELM_OK;
    scoring job = {forest->tree + first, forest->count - first, batch, bins, share, scores};
    return slm_parallel_spans(ctx, batch->blocks, job.trees * (4 + batch->scores) * SLM_BLOCK,
                              score_blocks, &job);
}
