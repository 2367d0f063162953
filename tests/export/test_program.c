/* The table of operations, and the check that each call of one passes. */
#include "compile/program.h"
#include "support/support.h"

static void each_operation_has_its_own_number(void **state)
{
    (void)state;
    for (const slm_operation *op = slm_ops_8; op->name; op++)
        for (const slm_operation *earlier = slm_ops_8; earlier < op; earlier++)
            assert_int_not_equal(op->number, earlier->number);
}

static void a_call_must_fit_its_operation(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_SCOPED(slm_program, p, slm_program_free);
    p.precision = SLM_FLOAT;
    slm_array *weights, *bias;
    assert_ok(slm_program_start(&p, ctx));
    assert_ok(slm_constants(&p, "weights", "", SLM_C_FLOAT, 6, &weights, ctx));
    assert_ok(slm_constants(&p, "bias", "", SLM_C_FLOAT, 2, &bias, ctx));
    slm_array *x = slm_buffer(&p, "x", SLM_C_FLOAT, 3), *y = slm_buffer(&p, "y", SLM_C_FLOAT, 2);
    slm_array *whole = slm_buffer(&p, "whole", SLM_C_INT32, 3), *none = NULL;
    slm_routine *r = slm_routine_add(&p, (slm_routine){"sums", .parameters = {x, y}});

    const slm_statement *call = SLM_CALL(&p, r, "dense", weights, bias, x, 3, 2, y);
    assert_null(p.fault);
    assert_int_equal(call->items, 2);
    assert_int_equal(call->terms, 6);
    assert_true(slm_routine_uses(r, y, true) && !slm_routine_uses(r, x, true));

#define assert_refused(...) (p.fault = NULL, SLM_CALL(&p, r, __VA_ARGS__), assert_non_null(p.fault))
    assert_refused("dense", weights, bias, x, 4, 2, y);
    assert_refused("dense", weights, bias, SLM_AT(x, 1), 3, 2, y);
    assert_refused("dense", weights, bias, whole, 3, 2, y);
    assert_refused("dense", weights, bias, x, 3, 2, bias);
    assert_refused("dense", weights, y, x, 3, 2, y);
    assert_refused("dense", weights, none, x, 3, 2, y);
    assert_refused("dense", weights, bias, x, 3, y, 2);
    assert_refused("dense", weights, bias, x, 3, 2);
    assert_refused("no_such_operation", x);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operation_has_its_own_number),
        cmocka_unit_test(a_call_must_fit_its_operation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
