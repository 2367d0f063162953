/* The routine `score` as straight code, for --optimise speed. Features and nodes become variables,
 * and weights literals, so that a zero costs nothing. Rules become nested tests that add constants
 * to the scores, so only those that a row reaches are run. With integers it gives the same bits as
 * the loops that it stands for. This file says what the code holds; emit/c/straight.h prints it. */
#ifndef SLM_COMPILE_STRAIGHT_H
#define SLM_COMPILE_STRAIGHT_H

#include "compile/program.h"

typedef struct {
    const slm_program *p;
    bool integer;
    size_t first_rule; /* the rules are the last nodes */
    double rule_unit;  /* what divides all that they add */
    bool narrow;       /* 16 bits hold their sums, which halves an AVR's work */
} slm_straight;

/* A sum is rescaled in line from this step on, and by slm_rt_rescale_q below it. */
enum { SLM_FIRST_SHRINKING_STEP = 64 };

slm_straight slm_straight_of(const slm_program *program);

/* Whether the code calls one of the calls of `hidden` as it is. */
bool slm_straight_keeps(const slm_program *program, const slm_statement *call);

/* Whether an export holds an array as constants, and not only as literals. */
bool slm_array_is_held(const slm_program *program, const slm_array *array);

bool slm_node_is_read(const slm_program *program, size_t node);
bool slm_feature_is_read(const slm_program *program, size_t feature);

/* How the code gets a feature: from x, or by slm_rt_number_q or slm_rt_log_q with these
 * arguments. */
typedef struct {
    enum { SLM_FROM_X, SLM_FROM_NUMBER, SLM_FROM_LOG } from;
    int place, centre, shift, unit, log_of_unit, gain, fill;
} slm_straight_feature;

slm_straight_feature slm_straight_feature_of(const slm_program *program, size_t feature);

/* What a rule adds to a score's sum, in the rules' unit. */
double slm_rule_effect(const slm_straight *code, size_t rule, size_t score);

/* A rule's test. The rules after it, up to `middle`, lie above its threshold, and those from there
 * to `end` do not. */
typedef struct {
    size_t rule, middle, end;
    bool above, below; /* whether each side has any effect */
    size_t feature;
    /* A feature that rises with its input need not be computed: the input is compared with the last
     * value whose feature does not pass. If a missing input passes, 1 is taken from both, which
     * wraps it round to the top. */
    bool tests_input, wraps;
    double limit;
} slm_branch;

/* Moves to the next test with any effect, from the rule `branch->end` to just before `end`. */
bool slm_next_branch(const slm_straight *code, size_t end, slm_branch *branch);

#endif
