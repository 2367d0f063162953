#include "compile/straight.h"

#include "compile/quantise/grid.h"
#include "device/encode.h"

#include <string.h>

static bool is_op(const slm_statement *call, const char *function)
{
    return strcmp(call->op->name, function) == 0;
}

bool slm_straight_keeps(const slm_program *p, const slm_statement *call)
{
    if (is_op(call, "numbers_q") || is_op(call, "logs_q"))
        return p->nodes_of[SLM_NODE_GAUSSIAN].count > 0;
    if (slm_call_names_nodes(p, call))
        return is_op(call, slm_twin(p, "gaussian_nodes"));
    return !is_op(call, "damp_q");
}

bool slm_array_is_held(const slm_program *p, const slm_array *array)
{
    bool held = !p->straight, in_loops = false, has_loops = false;
    for (const slm_routine *r = p->routines; r < p->routines + p->routine_count && !held; r++)
        for (const slm_statement *call = r->calls; call < r->calls + r->call_count; call++) {
            has_loops |= r != p->score && call->routine == p->hidden;
            for (size_t k = 0; k < SLM_MAX_OPERANDS && r != p->score; k++)
                if (call->arguments[k].array == array)
                    *(r == p->hidden && !slm_straight_keeps(p, call) ? &in_loops : &held) = true;
        }
    return array->values && (held || (in_loops && has_loops));
}

bool slm_node_is_read(const slm_program *p, size_t node)
{
    for (size_t s = 0; s < p->score_sums.rows; s++)
        if (p->score_sums.weights[s * p->score_sums.columns + node] != 0)
            return true;
    return false;
}

bool slm_feature_is_read(const slm_program *p, size_t f)
{
    for (size_t j = 0; j < p->layer.nodes; j++)
        if (slm_node_is_read(p, j) &&
            (j < p->node_sums.rows
                 ? p->node_sums.weights[j * p->layer.features + f] != 0
                 : p->layer.kind[j] == SLM_NODE_INPUT && slm_node_feature(&p->layer, j) == f))
            return true;
    return false;
}

static int argument(const slm_statement *call, size_t position, size_t k)
{
    const slm_array *array = call->arguments[position].array;
    return array ? (int)array->values[k] : 0;
}

slm_straight_feature slm_straight_feature_of(const slm_program *p, size_t f)
{
    slm_run logs = p->inputs_of[SLM_LOGARITHMS];
    bool log = f >= logs.first;
    size_t k = log ? f - logs.first : f;
    const slm_statement *call = p->hidden->calls, *end = call + p->hidden->call_count;
    while (call < end && !is_op(call, log ? "logs_q" : "numbers_q"))
        call++;
    if (f >= logs.first + logs.count || call == end || slm_straight_keeps(p, call))
        return (slm_straight_feature){.from = SLM_FROM_X};
    slm_straight_feature n = {log ? SLM_FROM_LOG : SLM_FROM_NUMBER,
                              call->arguments[1].array ? argument(call, 1, k)
                                                       : call->arguments[0].number + (int)k,
                              argument(call, 2, k), .shift = argument(call, 3, k)};
    if (log) {
        n.unit = argument(call, 4, k);
        n.log_of_unit = argument(call, 5, k);
        n.gain = argument(call, 6, k);
        n.fill = argument(call, 7, k);
    }
    return n;
}

static int encode(const slm_straight_feature *n, int64_t input)
{
    return n->from == SLM_FROM_LOG
               ? slm_rt_log_q((int32_t)input, n->centre, (uint16_t)n->unit, n->log_of_unit,
                              (int16_t)n->gain, (int16_t)n->fill, n->shift)
               : slm_rt_number_q((int32_t)input, n->centre, n->shift);
}

double slm_rule_effect(const slm_straight *code, size_t rule, size_t score)
{
    const slm_program *p = code->p;
    double weight = p->score_sums.weights[score * p->layer.nodes + rule];
    return code->integer
               ? floor(ldexp(weight * p->node_gain[rule], -slm_product_shift(p))) / code->rule_unit
               : weight;
}

slm_straight slm_straight_of(const slm_program *p)
{
    size_t rules = p->nodes_of[SLM_NODE_RULE].count, first = p->layer.nodes - rules;
    bool integer = slm_is_integer(p->precision);
    double unit = p->precision == SLM_INT8 && rules > 0 ? p->node_gain[first] : 1;
    slm_straight code = {p, integer, first, unit, .narrow = integer};
    for (size_t s = 0; s < p->head.scores; s++) {
        double most = 0;
        for (size_t j = first; j < p->layer.nodes; j++)
            most += fabs(slm_rule_effect(&code, j, s));
        code.narrow &= most <= INT16_MAX;
    }
    return code;
}

static void choose_test(const slm_straight *code, slm_branch *b)
{
    size_t k = b->rule - code->first_rule;
    b->feature = (size_t)slm_array_named(code->p, "tested")->values[k];
    double threshold = b->limit = slm_array_named(code->p, "threshold")->values[k];
    slm_straight_feature n = slm_straight_feature_of(code->p, b->feature);
    int64_t low = INT32_MIN + 3, high = INT32_MAX - 1;
    b->tests_input =
        n.from != SLM_FROM_X && encode(&n, low) <= threshold && encode(&n, high) > threshold;
    b->wraps = b->tests_input && encode(&n, INT32_MIN) > threshold;
    while (b->tests_input && high - low > 1) {
        int64_t middle = (low + high) / 2;
        *(encode(&n, middle) > threshold ? &high : &low) = middle;
        b->limit = (double)(low - b->wraps);
    }
}

/* The first rule from j on that lies outside the side `above` of a rule with `depth` tests. */
static size_t side_end(const slm_program *p, size_t j, size_t depth, bool above)
{
    const slm_rule *rules = p->layer.rule;
    while (j < p->layer.nodes && rules[j].count > depth && rules[j].test[depth - 1].above == above)
        j++;
    return j;
}

static bool any_effect(const slm_program *p, size_t first, size_t end)
{
    while (first < end && !slm_node_is_read(p, first))
        first++;
    return first < end;
}

bool slm_next_branch(const slm_straight *code, size_t end, slm_branch *b)
{
    const slm_program *p = code->p;
    while (b->end < end) {
        b->rule = b->end;
        size_t depth = p->layer.rule[b->rule].count;
        b->middle = side_end(p, b->rule + 1, depth, true);
        b->end = side_end(p, b->middle, depth, false);
        b->above = any_effect(p, b->rule, b->middle);
        b->below = any_effect(p, b->middle, b->end);
        if (b->above || b->below) {
            choose_test(code, b);
            return true;
        }
    }
    return false;
}
