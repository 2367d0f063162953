/* The integer functions, against the C library and the exact coupling. */
#include "support/support.h"

#include "base/memory.h"
#include "base/random.h"
#include "device/pairwise.h"
#include "stage/head/coupling.h"

static void decay_and_tanh_are_right_for_every_power(void **state)
{
    (void)state;
    for (int32_t power = 0; power < 70000; power++) {
        assert_near(slm_rt_decay_q(power), 65535 * exp2(-power / 4096.0), 2);
        assert_near(slm_rt_tanh_q(power), 32768 * tanh(power * M_LN2 / 8192), 2.5);
        assert_true(slm_rt_tanh_q(power) <= INT16_MAX);
        assert_true(slm_rt_tanh_q(-power) == -slm_rt_tanh_q(power));
    }
    assert_int_equal(slm_rt_decay_q(INT32_MAX), 0);
}

static void log_is_right_at_every_size(void **state)
{
    (void)state;
    for (uint64_t value = 1; value <= UINT32_MAX; value += 1 + value / 997)
        assert_near(slm_rt_log2_q((uint32_t)value) + 0.5, 4096 * log2((double)value), 1);
    for (uint32_t value = 1; value < 1 << 20; value++)
        assert_true(slm_rt_log2_q(value + 1) >= slm_rt_log2_q(value));
}

/* Pairs that agree with some class scores but for `noise`; a large `spread` makes them certain. */
static double coupling_error(size_t classes, double spread, double noise, slm_random *random)
{
    enum { MOST = 60 };
    static double r[MOST * MOST], work[MOST * MOST], exact[MOST], score[MOST];
    static int32_t fixed_r[MOST * MOST], fixed_work[2 * MOST], p[MOST];
    for (size_t i = 0; i < classes; i++)
        score[i] = slm_random_uniform(random, -spread, spread);
    for (size_t i = 0, pair = 0; i < classes; i++)
        for (size_t j = i + 1; j < classes; j++, pair++) {
            double odds = score[i] - score[j] + slm_random_uniform(random, -noise, noise);
            fixed_r[pair] = (int32_t)(odds * 4096 / M_LN2);
        }
    slm_rt_couple_q(fixed_r, (int)classes, 1 + (int)ceil(log2((double)classes)), fixed_work,
                    fixed_work + MOST, p);
    for (size_t pair = 0; pair < classes * (classes - 1) / 2; pair++)
        r[pair] = fmax(fixed_r[pair] / 32768.0, SLM_PAIR_CLIP);
    slm_couple(r, 1, classes, work, exact);
    double worst = 0;
    int32_t total = 0;
    for (size_t i = 0; i < classes; i++) {
        assert_true(p[i] >= 0);
        total += p[i];
        worst = fmax(worst, fabs(p[i] / 32768.0 - exact[i]));
    }
    assert_int_equal(total, SLM_RT_ONE);
    return worst;
}

static void coupling_follows_the_exact_solution(void **state)
{
    (void)state;
    static const size_t sizes[] = {3, 4, 7, 26, 60};
    static const double levels[] = {0, 1, 5, 40};
    slm_random random = slm_random_start(1, "coupling", 0);
    for (size_t k = 0; k < SLM_LENGTH(sizes); k++)
        for (size_t trial = 0; trial < 160; trial++)
            assert_near(coupling_error(sizes[k], levels[trial % 4], levels[trial / 4 % 4], &random),
                        0, 1e-4 * (double)sizes[k]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decay_and_tanh_are_right_for_every_power),
        cmocka_unit_test(log_is_right_at_every_size),
        cmocka_unit_test(coupling_follows_the_exact_solution),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
