#include "support/support.h"

#include "base/linalg/blas.h"
#include "fit/solve/network/gradient.h"
#include "fit/solve/network/grow.h"
#include "fit/solve/network/optimiser.h"
#include "fit/solve/trees/boost.h"
#include "fit/solve/trees/cut.h"

#include <string.h>

enum { ROWS = 700, FEATURES = 4 };

/* Features 0 to 2 take 20 values, so that a histogram merges none; feature 3 nearly copies 2. */
typedef struct {
    slm_data data;
    slm_batch batch;
    slm_edges edges;
    slm_bins bins;
} table;

static void table_free(table *t)
{
    slm_data_free(&t->data);
    slm_batch_free(&t->batch);
}

static double steps(const double *x, size_t output)
{
    return output ? x[2] < 0.22 : 3.0 * (x[0] > 0.32) + 2.0 * (x[0] < 0.32 && x[1] > 0.62);
}

static void make_table(size_t outputs, double noise, uint64_t seed, table *t, slm_ctx *ctx)
{
    slm_random random = slm_random_start(seed, "table", 0);
    assert_ok(slm_data_create(ROWS, FEATURES, 0, outputs, true, &t->data, ctx));
    for (size_t i = 0; i < ROWS; i++) {
        double *x = t->data.x + i * FEATURES;
        for (size_t f = 0; f < FEATURES; f++)
            x[f] = f < 3 ? (double)slm_random_below(&random, 20) / 20 : 2 * x[2] + 1;
        t->data.weight[i] = slm_random_uniform(&random, 0.5, 1.5);
        for (size_t k = 0; k < outputs; k++)
            t->data.t[i * outputs + k] = steps(x, k) + slm_random_uniform(&random, -noise, noise);
    }
    assert_ok(slm_batch_from_data(&t->data, NULL, ROWS, &t->batch, ctx));
    assert_ok(slm_edges_find(&t->data, &t->data.memory, &t->edges, ctx));
    assert_ok(slm_bins_create(&t->edges, &t->batch, &t->data.memory, &t->bins, ctx));
}

static double mean_loss(const slm_net *net, const slm_batch *batch, slm_ctx *ctx)
{
    float scores[6 * SLM_BLOCK * 2] = {0};
    assert_ok(slm_net_add_scores(net, batch, 1, scores, ctx));
    return slm_batch_loss(batch, scores) / batch->total;
}

static double plain_gain(const slm_data *data, size_t feature, double threshold)
{
    double gain = 0;
    for (size_t k = 0; k < data->outputs; k++) {
        double g[2] = {0}, h[2] = {0};
        for (size_t i = 0; i < ROWS; i++) {
            bool above = data->x[i * FEATURES + feature] > threshold;
            g[above] += data->weight[i] * data->t[i * data->outputs + k];
            h[above] += data->weight[i];
        }
        gain += g[0] * g[0] / (h[0] + 1) + g[1] * g[1] / (h[1] + 1);
    }
    return gain;
}

static void the_best_cut_is_that_of_brute_force(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    for (size_t outputs = 1; outputs <= 9; outputs += 2) { /* each width of record */
        SLM_SCOPED(table, t, table_free);
        slm_cutter cutter;
        make_table(outputs, 30, outputs, &t, ctx);
        assert_ok(slm_cutter_create(&t.batch, &t.bins, 1, &t.data.memory, &cutter, ctx));
        float *cells = slm_alloc(&t.data.memory, slm_histogram_length(&cutter), sizeof *cells);
        float *zeros = slm_alloc(&t.data.memory, slm_score_count(&t.batch), sizeof *zeros);
        uint32_t row[ROWS];
        for (uint32_t i = 0; i < ROWS; i++)
            row[i] = i;
        assert_ok(slm_cutter_set_scores(&cutter, zeros, ctx));
        assert_ok(slm_histogram(&cutter, row, ROWS, cells, ctx));
        slm_cut cut = slm_best_cut(&cutter, cells, row, ROWS, SIZE_MAX, NULL);
        double best = 0, threshold = t.edges.top[cut.feature * SLM_BINS + cut.bin];
        for (size_t f = 0; f < 3; f++)
            for (int value = 0; value < 19; value++)
                best = fmax(best, plain_gain(&t.data, f, (value + 0.5) / 20));
        assert_near(plain_gain(&t.data, cut.feature, threshold), best, 1e-5 * best);
        size_t lower = slm_partition(&cutter, cut, row, ROWS);
        for (size_t i = 0; i < ROWS; i++)
            assert_true((t.data.x[(size_t)row[i] * FEATURES + cut.feature] > threshold) ==
                        (i >= lower));
    }
}

static void boosting_fits_steps_and_credits_their_features(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_SCOPED(table, t, table_free);
    SLM_SCOPED(table, fresh, table_free);
    SLM_SCOPED(slm_forest, forest, slm_forest_free);
    make_table(1, 0.1, 1, &t, ctx);
    make_table(1, 0, 2, &fresh, ctx);
    assert_ok(slm_forest_create(&t.batch, &t.bins, 4, slm_random_start(1, "", 0), &forest, ctx));
    assert_ok(slm_forest_grow(&forest, 150, ctx));
    float scores[6 * SLM_BLOCK] = {0};
    assert_ok(slm_forest_add_scores(&forest, 0, &fresh.batch, &fresh.bins, 1, scores, ctx));
    assert_true(scores[ROWS - 1] != 0 && scores[ROWS] == 0); /* a blend's gradient sums them all */
    assert_true(slm_batch_loss(&fresh.batch, scores) / fresh.batch.total < 2e-3);
    assert_true(forest.excess[1] > 100 * (forest.excess[2] + forest.excess[3]));
}

static void fit_rules(const table *t, size_t count, slm_net *net, slm_ctx *ctx)
{
    const float merit[FEATURES] = {1, 1, 1, 0};
    assert_ok(slm_net_create(0, FEATURES, t->batch.scores, false, net, ctx));
    assert_ok(slm_net_add_rules(net, count, &t->batch, &t->bins, merit, ctx));
    assert_ok(slm_net_fit(net, &t->batch, &(slm_plan){.iterations = 200}, ctx));
}

static void rules_recover_a_tree_and_pruning_removes_the_rest(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_HOLD_BLAS();
    SLM_SCOPED(table, t, table_free);
    SLM_SCOPED(slm_net, net, slm_net_free);
    make_table(2, 0.03, 3, &t, ctx);
    fit_rules(&t, 12, &net, ctx);
    assert_int_equal(net.rules, 12);
    double price[12];
    for (size_t j = 0; j < 12; j++)
        price[j] = 1e-3;
    assert_ok(slm_prune_units(&net, &t.batch, price, ctx));
    assert_int_equal(net.rules, 3);
    assert_near(mean_loss(&net, &t.batch, ctx), 0.03 * 0.03 / 3, 5e-5);
    assert_near((double)net.rule[0].threshold, 0.325, 1e-6);
}

static void a_layer_gives_what_the_network_does(void **state)
{
    (void)state;
    enum { RULES = 30 };
    TEST_CONTEXT(ctx);
    SLM_SCOPED(table, t, table_free);
    SLM_SCOPED(slm_net, net, slm_net_free);
    SLM_SCOPED(slm_layer, layer, slm_layer_free);
    make_table(1, 2, 4, &t, ctx);
    fit_rules(&t, RULES, &net, ctx);
    assert_ok(slm_layer_create(RULES, FEATURES, &layer, ctx));
    assert_ok(slm_net_write_rules(&net, &layer, 0, ctx));
    double *h = slm_alloc(&layer.memory, (size_t)RULES * ROWS, sizeof *h);
    float scores[6 * SLM_BLOCK] = {0};
    assert_ok(slm_layer_apply(&layer, t.data.x, ROWS, h, ROWS, ctx));
    assert_ok(slm_net_add_scores(&net, &t.batch, 1, scores, ctx));
    for (size_t j = 0; j < RULES; j++)
        assert_int_equal(slm_rule_region(layer.rule, j), net.rule[j].parent);
    for (size_t i = 0; i < ROWS; i++) {
        double sum = net.p[RULES];
        for (size_t j = 0; j < RULES; j++)
            sum += net.p[j] * h[j * ROWS + i];
        assert_near(sum, scores[i], 1e-4);
    }
}

static void a_copied_feature_takes_over_a_pruned_weight(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_HOLD_BLAS();
    SLM_SCOPED(table, t, table_free);
    SLM_SCOPED(slm_net, net, slm_net_free);
    SLM_SCOPED(slm_net, narrow, slm_net_free);
    make_table(1, 0, 5, &t, ctx);
    assert_ok(slm_net_create(1, FEATURES, 1, false, &net, ctx));
    const float p[] = {-1.5F, 1, 1e-4F, 0.5F, 0.4F, 0, 2, 0};
    memcpy(net.p, p, sizeof p);
    net.kind[0] = SLM_NODE_SOFTCLIP;
    memset(t.batch.t, 0, slm_score_count(&t.batch) * sizeof *t.batch.t);
    assert_ok(slm_net_add_scores(&net, &t.batch, 1, t.batch.t, ctx));

    const double price[FEATURES] = {1e-3, 1e-3, 1e-3, 1e-3};
    bool keep[FEATURES];
    assert_ok(slm_net_copy(&net, 0, 0, &narrow, ctx));
    assert_ok(slm_prune_features(&narrow, &t.batch, price, keep, ctx));
    assert_true(keep[0] && !keep[1] && keep[2] != keep[3]);
    assert_ok(slm_prune_weights(&net, &t.batch, 1e-3, ctx));
    assert_true(net.p[1] != 0 && net.p[2] == 0 && (net.p[3] == 0) != (net.p[4] == 0));
    assert_true(mean_loss(&net, &t.batch, ctx) < 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_cut_is_that_of_brute_force),
        cmocka_unit_test(boosting_fits_steps_and_credits_their_features),
        cmocka_unit_test(rules_recover_a_tree_and_pruning_removes_the_rest),
        cmocka_unit_test(a_layer_gives_what_the_network_does),
        cmocka_unit_test(a_copied_feature_takes_over_a_pruned_weight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
