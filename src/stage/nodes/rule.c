#include "stage/nodes/rule.h"

#include <math.h>
#include <stdint.h>

/* Whether `rule` starts with the tests of `start`, of which the last may be reversed. */
static bool extends(const slm_rule *rule, const slm_rule *start)
{
    for (size_t t = 0; t < start->count; t++) {
        slm_test a = rule->test[t], b = start->test[t];
        if (a.feature != b.feature || a.threshold != b.threshold ||
            (a.above != b.above && t + 1 < start->count))
            return false;
    }
    return true;
}

size_t slm_rule_region(const slm_rule *rules, size_t node)
{
    const slm_rule *rule = &rules[node];
    if (rule->count < 2)
        return 0;
    for (size_t k = 0; k < node; k++)
        if (rules[k].count + 1 == rule->count && extends(rule, &rules[k]))
            return 2 * k + (rule->test[rule->count - 2].above ? 1 : 2);
    return SIZE_MAX;
}

bool slm_rule_is_sound(const slm_rule *rules, size_t node, size_t features)
{
    const slm_rule *rule = &rules[node];
    for (size_t t = 0; t < rule->count; t++)
        if (rule->test[t].feature >= features || !isfinite(rule->test[t].threshold))
            return false;
    return rule->count && rule->test[rule->count - 1].above &&
           slm_rule_region(rules, node) != SIZE_MAX;
}

bool slm_rule_reads(const slm_rule *rule, size_t feature)
{
    for (size_t t = 0; t < rule->count; t++)
        if (rule->test[t].feature == feature)
            return true;
    return false;
}

void slm_rule_apply(const slm_rule *rule, const double *x, size_t rows, double *out)
{
    for (size_t i = 0; i < rows; i++)
        out[i] = 1;
    for (size_t t = 0; t < rule->count; t++) {
        const double *restrict feature = x + rule->test[t].feature * rows;
        double threshold = rule->test[t].threshold, above = rule->test[t].above, below = 1 - above;
        for (size_t i = 0; i < rows; i++)
            out[i] *= feature[i] > threshold ? above : below;
    }
}

void slm_rules_keep_parents(const slm_rule *rules, size_t count, bool *used)
{
    for (size_t j = count; j--;) {
        size_t region = used[j] ? slm_rule_region(rules, j) : 0;
        if (region && region != SIZE_MAX)
            used[(region - 1) / 2] = true;
    }
}

bool slm_rule_keep_features(slm_rule *rule, const bool *keep)
{
    for (slm_test *test = rule->test; test < rule->test + rule->count; test++) {
        if (!keep[test->feature])
            return false;
        for (size_t f = test->feature; f--;)
            test->feature -= !keep[f];
    }
    return true;
}
