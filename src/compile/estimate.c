#include "compile/estimate.h"

#include "compile/straight.h"

#include <stdio.h>
#include <string.h>

/* What budgets add, from the shortfalls in docs/benchmarks/firmware.md. The time of floating point
 * in software varies with the data. */
#define FLASH_MARGIN(board) ((board) == SLM_AVR ? 1.35 : 1.2)
#define INSTRUCTION_MARGIN(integer) ((integer) ? 1.12 : 1.2)

/* Straight code costs more past each of these: variables leave the registers, and then an AVR
 * needs longer to reach them. */
enum { VARIABLES_IN_REGISTERS = 6, NEAR_VARIABLES = 16, SCORES_IN_REGISTERS = 3, NEAR_SCORES = 7 };

/* Tests and effects. Past about a kilobyte of them, branches and literals lie further off. */
enum { FAR_CODE = 200 };

typedef struct {
    const slm_program *p;
    slm_workload *load;
    bool without_nodes;
    bool counted[SLM_MAX_ROUTINES];     /* a routine's code stands once */
    size_t bytes;                       /* of constants */
    enum { MEAN, STILL, DEAREST } push; /* the kind that is counted */
    const slm_statement *last;          /* of the dearest, if it stops at one that works alone */
} counter;

/* Of the routine being counted: whether its code is new, and how often it runs for one answer. */
typedef struct {
    bool written;
    double runs;
} visit;

const slm_routine *slm_quickest(const slm_program *p)
{
    if (p->stream.push)
        return p->stream.push;
    if (p->classify_q)
        return p->classify_q;
    return p->predict_q ? p->predict_q : p->predict;
}

/* Some statements of one kind in straight code. */
static void count_statements(const counter *c, const char *kind, double count, visit v)
{
    slm_work work = {.written = v.written * count, .calls = v.runs * count};
    snprintf(work.name, sizeof work.name, "straight %s%s", kind,
             slm_is_integer(c->p->precision) ? "_q" : "");
    slm_add_work(c->load, work);
}

static double share_past(double first, size_t count)
{
    return fmax(0, 1 - first / (double)count);
}

static void count_feature(const counter *c, size_t f, visit v)
{
    static const char *const kinds[] = {
        [SLM_FROM_X] = "copy", [SLM_FROM_NUMBER] = "number", [SLM_FROM_LOG] = "log"};
    count_statements(c, kinds[slm_straight_feature_of(c->p, f).from], 1, v);
}

static void count_sum(const counter *c, const slm_straight *code, const slm_weighted_sums *sums,
                      size_t row, visit v)
{
    const slm_program *p = c->p;
    size_t variables = p->layer.features + code->first_rule;
    double terms = 0;
    for (size_t k = 0; k < (sums == &p->node_sums ? sums->columns : code->first_rule); k++)
        terms += sums->weights[row * sums->columns + k] != 0;
    count_statements(c, "sum", 1, v);
    count_statements(c, p->precision == SLM_INT16 ? "wide term" : "term", terms, v);
    count_statements(c, "spilt term", terms * share_past(VARIABLES_IN_REGISTERS, variables), v);
    count_statements(c, "distant term", terms * share_past(NEAR_VARIABLES, variables), v);
    if (sums->step && sums->step->values[row] < SLM_FIRST_SHRINKING_STEP)
        slm_add_function(c->load, (slm_work){.name = "rescale_q"});
}

/* The side of a test that has more rules is taken to have more of the rows too. */
static void count_rules(const counter *c, const slm_straight *code, size_t first, size_t end,
                        visit v)
{
    size_t scores = c->p->head.scores;
    double length = (double)((c->p->layer.nodes - code->first_rule) * (2 + scores));
    for (slm_branch b = {.end = first}; slm_next_branch(code, end, &b);) {
        double share = (double)(b.middle - b.rule) / (double)(b.end - b.rule + 1), effects = 0;
        visit above = {v.written, v.runs * share}, below = {v.written, v.runs * (1 - share)};
        if (!b.tests_input && slm_straight_feature_of(c->p, b.feature).from != SLM_FROM_X)
            count_feature(c, b.feature, v);
        double limit = b.limit + b.wraps;
        count_statements(c, "test", 1, v);
        count_statements(c, "wrapped test", b.wraps, v);
        count_statements(c, "wide test", b.tests_input && (limit < 0 || limit > UINT8_MAX), v);
        count_statements(c, "far test", length / (length + FAR_CODE), v);
        count_statements(c, "else", b.above && b.below, above);
        for (size_t s = 0; s < scores; s++)
            effects += slm_rule_effect(code, b.rule, s) != 0;
        bool parent = b.middle > b.rule + 1; /* compilers merge its effects with those within it */
        count_statements(c,
                         scores == 1 ? "lone effect"
                         : parent    ? "parent effect"
                                     : "effect",
                         effects, above);
        count_statements(c, "spilt effect", effects * share_past(SCORES_IN_REGISTERS, scores),
                         above);
        count_statements(c, "distant effect", effects * share_past(NEAR_SCORES, scores), above);
        count_statements(c, "wide effect", effects * (code->integer && !code->narrow), above);
        count_rules(c, code, b.rule + 1, b.middle, above);
        count_rules(c, code, b.middle, b.end, below);
    }
}

static void count_straight(const counter *c, visit v)
{
    const slm_program *p = c->p;
    slm_straight code = slm_straight_of(p);
    for (size_t f = 0; f < p->layer.features; f++)
        if (slm_feature_is_read(p, f))
            count_feature(c, f, v);
    if (c->without_nodes)
        return;
    for (size_t j = 0; j < code.first_rule; j++) {
        const char *curve = slm_node_types[p->layer.kind[j]]->function;
        if (!slm_node_is_read(p, j) || p->layer.kind[j] == SLM_NODE_INPUT)
            continue;
        if (j < p->node_sums.rows)
            count_sum(c, &code, &p->node_sums, j, v);
        count_statements(c, j >= p->node_sums.rows ? "copy" : curve ? curve : "linear", 1, v);
    }
    count_rules(c, &code, code.first_rule, p->layer.nodes, v);
    for (size_t s = 0; s < p->head.scores; s++)
        count_sum(c, &code, &p->score_sums, s, v);
}

/* A window's features grow with the nodes too. */
static bool grows_with_nodes(const slm_program *p, const slm_statement *call)
{
    return call == p->score_sums.call || (p->front && call == p->front->calls) ||
           slm_call_names_nodes(p, call);
}

static void count_function(const counter *c, slm_work work, double runs)
{
    work.calls *= runs;
    work.items *= runs;
    work.terms *= runs;
    slm_add_function(c->load, work);
}

static void count_call(counter *c, const slm_statement *call, visit v)
{
    const slm_program *p = c->p;
    bool left_out = c->without_nodes && grows_with_nodes(p, call), reads_positions = false;
    for (size_t k = 0; k < SLM_MAX_OPERANDS; k++) {
        const slm_array *a = call->arguments[k].array;
        reads_positions |= a && a->type == SLM_C_INDEX;
        c->bytes -= left_out && v.written && a && a->values ? slm_array_bytes(p, a) : 0;
    }
    slm_work own = {.calls = 1, .items = (double)call->items, .terms = (double)call->terms};
    snprintf(own.name, sizeof own.name, "%s", call->op->name);
    double runs = left_out ? 0 : v.runs;
    count_function(c, own, runs);
    double extra = c->push == MEAN                                        ? 1
                   : c->push == STILL || (call->alone && call != c->last) ? 0
                                                                          : fmax(call->peak, 1);
    for (size_t k = 0; k < SLM_MAX_EXTRAS && *call->extra[k].name; k++)
        count_function(c, call->extra[k], runs * extra);
    /* Compilers put an operation in line at each call, and one turn needs no loop. */
    slm_add_work(c->load, (slm_work){"loop", .written = v.written && call->items > 1});
    if (reads_positions)
        slm_add_work(c->load, (slm_work){"positions", v.written, .items = runs * own.items});
}

static void count_routine(counter *c, const slm_routine *r, double runs)
{
    SLM_ASSERT(r);
    const slm_program *p = c->p;
    visit v = {!c->counted[r - p->routines], runs};
    bool straight = r == p->score && p->straight;
    c->counted[r - p->routines] = true;
    for (const slm_statement *call = r->calls; call < r->calls + r->call_count; call++) {
        visit each = {v.written, v.runs * (double)slm_max(call->times, 1)};
        if (straight && call->routine == p->hidden) {
            for (size_t k = 0; k < p->hidden->call_count; k++)
                if (slm_straight_keeps(p, &p->hidden->calls[k]))
                    count_call(c, &p->hidden->calls[k], each);
        } else if (call->routine) {
            count_routine(c, call->routine, each.runs);
        } else if (straight) {
            count_straight(c, each);
        } else {
            count_call(c, call, each);
        }
        if (call->instead)
            count_routine(c, call->instead, v.runs * (1 - call->passes));
        if (call->required)
            v.runs *= c->push == MEAN    ? call->passes
                      : c->push == STILL ? call->passes_still
                                         : call != c->last;
    }
}

/* A routine that firmware calls, for some answers. Each answer of a stream takes a hop of pushes.
 */
static void count_entry(counter *c, const slm_routine *r, double answers)
{
    double runs =
        answers * (r == c->p->stream.push ? (double)slm_model_front(c->p->model)->hop : 1);
    slm_add_function(c->load, (slm_work){"entry", .calls = runs});
    count_routine(c, r, runs);
}

/* The constants are one struct, so firmware that calls anything has them all. */
static size_t constant_bytes(const slm_program *p)
{
    size_t bytes = slm_program_bytes(p);
    for (const slm_array *a = p->arrays; a < p->arrays + p->array_count; a++)
        bytes -= a->values && !slm_array_is_held(p, a) ? slm_array_bytes(p, a) : 0;
    return bytes;
}

size_t slm_routine_workload(const slm_program *p, const slm_routine *r, slm_workload *load)
{
    count_entry(&(counter){.p = p, .load = load}, r, 1);
    return constant_bytes(p);
}

/* Firmware that has an integer function does not call its floating-point wrapper, nor
 * the summary that only such wrappers take. */
static bool is_called(const slm_program *p, const slm_routine *r, bool for_budget)
{
    char twin[SLM_NAME_BYTES];
    snprintf(twin, sizeof twin, "%s_q", r->name);
    bool only_answers = strcmp(r->name, "predict") == 0 || strcmp(r->name, "predict_q") == 0 ||
                        strcmp(r->name, "classify_q") == 0;
    bool wraps = slm_routine_named(p, twin) || (p->predict_q && r == p->stream.summary);
    return r->doc && !wraps && (for_budget || !only_answers);
}

slm_cost slm_estimate(const slm_program *p, slm_estimate_of what)
{
    bool without_nodes = what == SLM_WITHOUT_NODES, for_budget = what == SLM_FOR_BUDGET;
    slm_workload load = {0};
    counter c = {p, &load, without_nodes, .bytes = constant_bytes(p)};
    count_entry(&c, slm_quickest(p), 1);
    for (const slm_routine *r = p->routines; r < p->routines + p->routine_count; r++)
        if (r != slm_quickest(p) && is_called(p, r, for_budget))
            count_entry(&c, r, 0);
    slm_cost code = slm_workload_cost(&load, p->board, p->precision == SLM_DOUBLE);
    code.flash *= for_budget ? FLASH_MARGIN(p->board) : 1;
    code.instructions *= for_budget ? INSTRUCTION_MARGIN(slm_is_integer(p->precision)) : 1;
    return (slm_cost){(double)c.bytes + ceil(code.flash), ceil(code.instructions)};
}

static double instructions_of(counter c, double answers)
{
    slm_workload load = {0};
    c.load = &load;
    count_entry(&c, c.p->stream.push, answers);
    return slm_workload_cost(&load, c.p->board, c.p->precision == SLM_DOUBLE).instructions;
}

slm_push_cost slm_estimate_pushes(const slm_program *p)
{
    const slm_stream *s = &p->stream;
    double one = 1 / (double)slm_model_front(p->model)->hop;
    slm_push_cost cost = {.dearest = instructions_of((counter){p, .push = DEAREST}, one),
                          .mean = instructions_of((counter){p, .push = MEAN}, one),
                          .still = NAN};
    for (const slm_routine *r = p->routines; r < p->routines + p->routine_count; r++)
        for (const slm_statement *call = r->calls; call < r->calls + r->call_count; call++)
            if (call->alone)
                cost.dearest =
                    fmax(cost.dearest,
                         instructions_of((counter){p, .push = DEAREST, .last = call}, one));
    if (s->gate) {
        cost.still = instructions_of((counter){p, .push = STILL}, one);
        cost.mean = s->awake * cost.mean + (1 - s->awake) * cost.still;
    }
    return cost;
}
