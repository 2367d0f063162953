#include "support/support.h"

#include "base/random.h"
#include "stage/head/coupling.h"

enum { MOST = 12 };

static void consistent_pairs_give_back_their_probabilities(void **state)
{
    (void)state;
    slm_random random = slm_random_start(1, "test", 0);
    for (size_t k = 2; k <= MOST; k++) {
        double truth[MOST], r[MOST * MOST], work[MOST * MOST], p[MOST], total = 0, *at = r;
        for (size_t i = 0; i < k; i++)
            total += truth[i] = exp(slm_random_uniform(&random, -8, 0));
        for (size_t i = 0; i < k; i++)
            for (size_t j = i + 1; j < k; j++)
                *at++ = truth[i] / (truth[i] + truth[j]);
        slm_couple(r, 1, k, work, p);
        for (size_t i = 0; i < k; i++)
            assert_near(p[i], truth[i] / total, 1e-12);
    }
}

/* At the constrained minimum of p'Qp, every entry of Qp is the same. */
static void any_pairs_give_the_minimum(void **state)
{
    (void)state;
    slm_random random = slm_random_start(2, "test", 0);
    for (size_t trial = 0; trial < 500; trial++) {
        size_t k = 3 + trial % (MOST - 2), pair = 0;
        double r[MOST * MOST], work[MOST * MOST], p[MOST], qp[MOST] = {0}, total = 0;
        for (size_t i = 0; i < k * k; i++)
            r[i] = fmin(fmax(slm_random_uniform(&random, -1, 2), SLM_PAIR_CLIP), 1 - SLM_PAIR_CLIP);
        slm_couple(r, 1, k, work, p);
        for (size_t i = 0; i < k; i++)
            for (size_t j = i + 1; j < k; j++, pair++) {
                double gap = (1 - r[pair]) * p[i] - r[pair] * p[j];
                qp[i] += (1 - r[pair]) * gap;
                qp[j] -= r[pair] * gap;
            }
        for (size_t i = 0; i < k; i++) {
            assert_true(p[i] >= 0);
            assert_near(qp[i], qp[0], 1e-12);
            total += p[i];
        }
        assert_near(total, 1, 1e-14);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(consistent_pairs_give_back_their_probabilities),
        cmocka_unit_test(any_pairs_give_the_minimum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
