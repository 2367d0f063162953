/* A rule is 1 where all of its tests hold, and 0 elsewhere. Its last test is always `above`.
 *
 * Rules form an alternating decision tree: without its last test a rule is empty, or it is an
 * earlier rule, whose own last test may be reversed. So a device makes one comparison a rule. */
#ifndef SLM_STAGE_NODES_RULE_H
#define SLM_STAGE_NODES_RULE_H

#include <stdbool.h>
#include <stddef.h>

enum { SLM_RULE_TESTS = 12 };

typedef struct {
    size_t feature;
    bool above; /* x > threshold; otherwise x <= threshold */
    double threshold;
} slm_test;

typedef struct {
    size_t count; /* 0 for a node of another kind */
    slm_test test[SLM_RULE_TESTS];
} slm_rule;

/* What rules[node] divides: 0 for all rows, 2k + 1 for where rules[k] holds, and 2k + 2 for where
 * only its last test fails. SIZE_MAX if there is no such earlier rule. */
size_t slm_rule_region(const slm_rule *rules, size_t node);

bool slm_rule_is_sound(const slm_rule *rules, size_t node, size_t features);
bool slm_rule_reads(const slm_rule *rule, size_t feature);

/* `x` is features x rows. */
void slm_rule_apply(const slm_rule *rule, const double *x, size_t rows, double *out);

/* Marks as used the rules that used ones divide. */
void slm_rules_keep_parents(const slm_rule *rules, size_t count, bool *used);

/* Renumbers its features for a layer that has only those in `keep`, or returns false if it reads
 * another. */
bool slm_rule_keep_features(slm_rule *rule, const bool *keep);

#endif
