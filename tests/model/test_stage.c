/* A stage that has memory sees each recording in order, whichever rows are asked for. */
#include "support/support.h"

#include "data/recordings/windows.h"
#include "model/model.h"

enum { ROWS = 7 };

static size_t one_number(const slimelm_model *model)
{
    (void)model;
    return sizeof(double);
}

static slimelm_status running_sum(const slimelm_model *model, const slm_flow *flow, void *state,
                                  slm_ctx *ctx)
{
    (void)model;
    (void)ctx;
    double *sum = state;
    for (size_t i = 0; i < flow->rows.count; i++)
        flow->out[i] = *sum += flow->in[slm_row(flow->rows, i)];
    return SLIMELM_OK;
}

static void state_starts_afresh_with_each_stretch(void **unused)
{
    (void)unused;
    TEST_CONTEXT(ctx);
    const slm_stage stage = {.state_size = one_number, .run = running_sum};
    const double in[ROWS] = {1, 2, 4, 8, 16, 32, 64};
    size_t stretch[ROWS] = {0, 0, 0, 1, 2, 2, 2}, asked[] = {6, 2, 3, 1};
    double out[4];
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    assert_ok(slimelm_table_create(ROWS, &table, &test_error));
    slm_flow flow = {table, {asked, 0, 4}, in, out, 1};

    assert_ok(slm_run_stage(&stage, NULL, &flow, ctx)); /* ordinary rows are one recording */
    assert_memory_equal(out, ((double[]){127, 7, 15, 3}), sizeof out);

    slm_windows *windows;
    slm_arena *memory;
    assert_ok(slm_table_add_runs(table, 1, 1, &windows, &memory, ctx));
    windows->stretch = stretch;
    assert_ok(slm_run_stage(&stage, NULL, &flow, ctx));
    assert_memory_equal(out, ((double[]){112, 7, 8, 3}), sizeof out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(state_starts_afresh_with_each_stretch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
