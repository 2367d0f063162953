/* Features and nodes become variables, and weights literals, so that a zero costs nothing. Rules
 * become nested tests that add constants to the scores, so only those that a row reaches are run.
 */
#include "emit/c/straight.h"

#include "compile/quantise/grid.h"
#include "device/encode.h"
#include "emit/c/text.h"
#include "stage/nodes/lower_kinds.h"

#include <stdio.h>
#include <string.h>

/* Checkers and old compilers limit the depth of an expression. */
enum { TERMS_A_STATEMENT = 24 };

enum { FAR_CODE = 200 }; /* tests and effects; about a kilobyte */

typedef struct {
    const slm_program *p;
    slm_text *out;
    slm_bill *bill;
    bool integer, narrow;
    slm_run rules;
    double rule_unit; /* what divides all that the rules add */
} writer;

#define PRINT(...) slm_text_printf(w->out, __VA_ARGS__)

static void count(const writer *w, const char *part, double written, double run)
{
    slm_bill_add(w->bill, part, w->integer ? "_q" : "", written, run);
}

static bool calls(const slm_step *step, const char *function)
{
    return strcmp(step->function->name, function) == 0;
}

bool slm_straight_keeps(const slm_program *p, const slm_step *step)
{
    if (calls(step, "numbers_q") || calls(step, "logs_q"))
        return p->nodes_of[SLM_NODE_GAUSSIAN].count > 0;
    for (size_t k = 0; k < SLM_RT_MAX_ARGUMENTS && p->h != p->x; k++)
        if (step->arguments[k].array == p->h)
            return calls(step, slm_twin(p, "gaussian_nodes"));
    return !calls(step, "damp_q");
}

/* The arguments of slm_rt_number_q or slm_rt_log_q for one input. A plain number has no unit. */
typedef struct {
    int place, centre, shift, unit, log_of_unit, gain, fill;
} number;

static int argument(const slm_step *step, size_t position, size_t k)
{
    const slm_array *array = step->arguments[position].array;
    return array ? (int)array->values[k] : 0;
}

/* Whether the code encodes feature f itself, and does not find it in x. */
static bool is_written(const writer *w, size_t f, number *n)
{
    const slm_routine *hidden = w->p->hidden;
    slm_run logs = w->p->inputs_of[SLM_LOGARITHMS];
    bool log = f >= logs.first;
    bool blanks_codes = hidden->parameters[0] != w->p->inputs;
    const slm_step *step = hidden->steps + blanks_codes + (log && logs.first > 0);
    size_t k = log ? f - logs.first : f;
    if (f >= logs.first + logs.count || slm_straight_keeps(w->p, step))
        return false;
    *n = (number){step->arguments[1].array ? argument(step, 1, k)
                                           : step->arguments[0].number + (int)k,
                  argument(step, 2, k), .shift = argument(step, 3, k)};
    if (log)
        *n = (number){n->place,
                      n->centre,
                      n->shift,
                      argument(step, 4, k),
                      argument(step, 5, k),
                      argument(step, 6, k),
                      argument(step, 7, k)};
    return true;
}

static int encode(const number *n, int32_t value)
{
    return n->unit ? slm_rt_log_q(value, n->centre, (uint16_t)n->unit, n->log_of_unit,
                                  (int16_t)n->gain, (int16_t)n->fill, n->shift)
                   : slm_rt_number_q(value, n->centre, n->shift);
}

static void add_feature(const writer *w, size_t f)
{
    number n;
    const char *in = w->p->inputs->name;
    bool written = is_written(w, f, &n);
    if (!written)
        PRINT("x[%zu]", f);
    else if (n.unit)
        PRINT("slm_rt_log_q(%s[%d], %d, %du, %d, %d, %d, %d)", in, n.place, n.centre, n.unit,
              n.log_of_unit, n.gain, n.fill, n.shift);
    else
        PRINT("slm_rt_number_q(%s[%d], %d, %d)", in, n.place, n.centre, n.shift);
    count(w, !written ? "straight copy" : n.unit ? "straight log" : "straight number", 1, 1);
}

static int damp_of(const writer *w, size_t j)
{
    const slm_array *damp = slm_array_named(w->p, "damp");
    return damp && j < damp->count ? (int)damp->values[j] : 0;
}

static bool is_read(const slm_weighted_sums *sums, size_t column)
{
    for (size_t row = 0; row < sums->rows; row++)
        if (sums->weights[row * sums->columns + column] != 0)
            return true;
    return false;
}

static bool feature_is_read(const slm_program *p, size_t f)
{
    for (size_t j = 0; j < p->layer.nodes; j++)
        if (is_read(&p->score_sums, j) &&
            (j < p->node_sums.rows
                 ? p->node_sums.weights[j * p->layer.features + f] != 0
                 : p->layer.kind[j] == SLM_NODE_INPUT && slm_node_feature(&p->layer, j) == f))
            return true;
    return false;
}

/* The fastest type that holds 16 bits needs no widening on a 32-bit processor, and keeps an AVR's
 * products short. */
static void declare(const writer *w, char letter, size_t k)
{
    PRINT("    %s %c%zu = ", w->integer ? "int_fast16_t" : "slm_rt_real", letter, k);
}

static void add_features(const writer *w)
{
    for (size_t f = 0; f < w->p->layer.features; f++) {
        if (!feature_is_read(w->p, f))
            continue;
        declare(w, 'x', f);
        add_feature(w, f);
        PRINT(";\n");
    }
}

static const char *literal(const writer *w, double value, char out[static 40])
{
    slm_c_type type = w->integer ? SLM_C_INT32 : slm_real_type(w->p);
    return slm_c_literal(type == SLM_C_FLOAT ? (float)value : value, type, out);
}

/* The terms whose weights have this sign, or all if it is 0. Each statement starts with `start`. */
static void add_terms(const writer *w, const double *weights, size_t columns, char letter, int sign,
                      const char *start)
{
    size_t terms = 0;
    char text[40];
    for (size_t k = 0; k < columns; k++) {
        if (weights[k] == 0 || weights[k] * sign < 0)
            continue;
        PRINT("%s%s", terms > 0 && terms % TERMS_A_STATEMENT == 0 ? ";\n" : "",
              terms % TERMS_A_STATEMENT ? " + " : start);
        literal(w, sign ? fabs(weights[k]) : weights[k], text);
        bool unit = strcmp(text, "1") == 0;
        PRINT(w->p->precision == SLM_INT16 ? "((%s%s(int32_t)%c%zu) >> 8)"
              : w->integer                 ? "(%s%s(int32_t)%c%zu)"
                                           : "(%s%s%c%zu)",
              unit ? "" : text, unit ? "" : " * ", letter, k);
        terms++;
    }
    PRINT("%s", terms > 0 ? ";\n" : "");
    count(w, w->p->precision == SLM_INT16 ? "straight wide term" : "straight term", (double)terms,
          (double)terms);
    /* Past a few, variables leave the registers; past more, an AVR needs longer to reach them. */
    double variables = (double)(w->p->layer.features + w->p->layer.nodes - w->rules.count);
    double spilt = (double)terms * fmax(0, 1 - 6 / variables),
           distant = (double)terms * fmax(0, 1 - 16 / variables);
    count(w, "straight spilt term", spilt, spilt);
    count(w, "straight distant term", distant, distant);
}

/* Leaves the row's sum in `sum`. Small positive literals are the cheapest, so an int8 sum takes its
 * negative terms together. */
static void add_sum(const writer *w, const slm_weighted_sums *sums, size_t row, size_t columns,
                    char letter)
{
    const double *weights = sums->weights + row * sums->columns;
    char text[40];
    double unit = w->integer ? slm_bias_unit(w->p, sums == &w->p->score_sums) : 1;
    PRINT("    sum = %s;\n", literal(w, sums->bias->values[row] * unit, text));
    if (w->p->precision == SLM_INT8) {
        add_terms(w, weights, columns, letter, 1, "    sum += ");
        add_terms(w, weights, columns, letter, -1, "    sum -= ");
    } else {
        add_terms(w, weights, columns, letter, 0, "    sum = sum + ");
    }
    count(w, "straight sum", 1, 1);
}

static void add_scaled(const writer *w, const slm_weighted_sums *sums, size_t row)
{
    int step = w->integer ? (int)sums->step->values[row] : 0;
    if (!w->integer)
        PRINT("sum");
    else if (step < 64)
        PRINT("slm_rt_rescale_q(sum, %du)", step);
    else
        PRINT("((sum >> 4) * %d) >> %d", 8 + (step & 7), (step >> 3) - 8);
}

static void add_node(const writer *w, size_t j)
{
    const slm_program *p = w->p;
    const char *curve = slm_exported_kinds[p->layer.kind[j]].function;
    if (j < p->node_sums.rows)
        add_sum(w, &p->node_sums, j, p->layer.features, 'x');
    declare(w, 'h', j);
    if (j < p->node_sums.rows) {
        if (curve) /* the function for one node is named as that for many, without the s */
            PRINT("slm_rt_%.*s%s(", (int)strlen(curve) - 1, curve, w->integer ? "_q" : "");
        else
            PRINT("%s(", w->integer ? "slm_rt_narrow_q" : "");
        add_scaled(w, &p->node_sums, j);
        PRINT(")");
        slm_bill_add(w->bill, "straight ", curve ? slm_twin(p, curve) : "linear", 1, 1);
    } else if (p->layer.kind[j] == SLM_NODE_INPUT) {
        PRINT("x%zu", slm_node_feature(&p->layer, j));
    } else {
        PRINT("h[%zu]", j);
        count(w, "straight copy", 1, 1);
    }
    PRINT(damp_of(w, j) ? " >> %d;\n" : ";\n", damp_of(w, j));
}

/* What rule j adds to a score's sum. */
static double effect(const writer *w, size_t j, size_t score)
{
    double weight = w->p->score_sums.weights[score * w->p->layer.nodes + j];
    return w->integer ? floor(ldexp(weight * w->p->node_gain[j], -slm_product_shift(w->p)))
                      : weight;
}

/* A feature that rises with its input need not be computed: the input is compared with the last
 * value whose feature does not pass. Taking 1 from a missing input wraps it round to the top. */
static void add_test(const writer *w, size_t j, bool above, double reached)
{
    size_t f = (size_t)slm_array_named(w->p, "tested")->values[j - w->rules.first];
    double threshold = slm_array_named(w->p, "threshold")->values[j - w->rules.first];
    int64_t low = INT32_MIN + 3, high = INT32_MAX - 1;
    const char *sign = above ? ">" : "<=";
    char text[40];
    number n;
    if (!is_written(w, f, &n)) {
        PRINT("x[%zu] %s %s", f, sign, literal(w, threshold, text));
    } else if (encode(&n, (int32_t)low) > threshold || encode(&n, (int32_t)high) <= threshold) {
        add_feature(w, f);
        PRINT(" %s %s", sign, literal(w, threshold, text));
    } else {
        while (high - low > 1) {
            int64_t middle = (low + high) / 2;
            *(encode(&n, (int32_t)middle) > threshold ? &high : &low) = middle;
        }
        bool wraps = encode(&n, INT32_MIN) > threshold;
        PRINT("slm_rt_%s_q(&%s[%d]) %s %s", wraps ? "before" : "afresh", w->p->inputs->name,
              n.place, sign, literal(w, (double)(low - wraps), text));
        count(w, "straight wrapped test", wraps, wraps * reached);
        bool wide = low < 0 || low > UINT8_MAX;
        count(w, "straight wide test", wide, wide * reached);
    }
}

/* The first rule from j on that lies outside the side `above` of a rule with `depth` tests. */
static size_t side_end(const writer *w, size_t j, size_t depth, bool above)
{
    const slm_rule *rules = w->p->layer.rule;
    while (j < w->rules.first + w->rules.count && rules[j].count > depth &&
           rules[j].test[depth - 1].above == above)
        j++;
    return j;
}

static bool any_effect(const writer *w, size_t first, size_t end)
{
    for (size_t j = first; j < end; j++)
        if (is_read(&w->p->score_sums, j))
            return true;
    return false;
}

/* Whether 16 bits hold all that the rules can add to each score, which halves an AVR's work. */
static bool is_narrow(const writer *w)
{
    for (size_t s = 0; s < w->p->head.scores; s++) {
        double most = 0;
        for (size_t j = w->rules.first; j < w->rules.first + w->rules.count; j++)
            most += fabs(effect(w, j, s) / w->rule_unit);
        if (most > INT16_MAX)
            return false;
    }
    return w->integer;
}

/* A compiler often merges a parent's effects with those of the rules within it. */
static void count_effect(const writer *w, bool parent, double reached)
{
    double scores = (double)w->p->head.scores;
    double spilt = fmax(0, 1 - 3 / scores), distant = fmax(0, 1 - 7 / scores);
    count(w,
          scores == 1 ? "straight lone effect"
          : parent    ? "straight parent effect"
                      : "straight effect",
          1, reached);
    count(w, "straight spilt effect", spilt, spilt * reached);
    count(w, "straight distant effect", distant, distant * reached);
    if (w->integer && !w->narrow)
        count(w, "straight wide effect", 1, reached);
}

/* Rules first to end - 1, which a share `reached` of rows come to. The side that has more rules is
 * taken to have more of the rows too. */
static void add_rules(const writer *w, size_t first, size_t end, double reached)
{
    for (size_t j = first, next; j < end; j = next) {
        size_t depth = w->p->layer.rule[j].count, middle = side_end(w, j + 1, depth, true);
        int indent = 4 * (int)depth;
        next = side_end(w, middle, depth, false);
        bool above = any_effect(w, j, middle), rest = any_effect(w, middle, next);
        double share = (double)(middle - j) / (double)(next - j + 1);
        if (!above && !rest)
            continue;
        PRINT("%*sif (", indent, "");
        add_test(w, j, above, reached);
        PRINT(") {\n");
        count(w, "straight test", 1, reached);
        /* Branches and literals lie further off in longer code. */
        double far = 1 - 1 / (1 + (double)(w->rules.count * (2 + w->p->head.scores)) / FAR_CODE);
        count(w, "straight far test", far, far * reached);
        count(w, "straight else", above && rest, (above && rest) * reached * share);
        for (size_t s = 0; s < w->p->head.scores; s++) {
            char text[40];
            double added = effect(w, j, s) / w->rule_unit;
            if (added == 0)
                continue;
            PRINT("%*s    rules%zu += %s;\n", indent, "", s, literal(w, added, text));
            count_effect(w, middle > j + 1, reached * share);
        }
        add_rules(w, j + 1, middle, reached * share);
        if (above && rest)
            PRINT("%*s} else {\n", indent, "");
        add_rules(w, middle, next, reached * (1 - share));
        PRINT("%*s}\n", indent, "");
    }
}

void slm_c_straight(const slm_program *p, slm_text *out, slm_bill *bill)
{
    writer *w =
        &(writer){p, out, bill, slm_is_integer(p->precision), false, p->nodes_of[SLM_NODE_RULE], 1};
    const char *type = w->integer ? "int32_t" : "slm_rt_real";
    size_t others = p->layer.nodes - w->rules.count; /* the rules come last */
    char text[40];
    if (p->precision == SLM_INT8 && w->rules.count > 0)
        w->rule_unit = p->node_gain[others];
    w->narrow = is_narrow(w);
    add_features(w);
    PRINT("    %s sum;\n", type);
    for (size_t j = 0; j < others; j++)
        if (is_read(&p->score_sums, j))
            add_node(w, j);
    for (size_t s = 0; s < p->head.scores && w->rules.count > 0; s++)
        PRINT("    %s rules%zu = %s;\n", w->narrow ? "int_fast16_t" : type, s, literal(w, 0, text));
    add_rules(w, others, p->layer.nodes, 1);
    for (size_t s = 0; s < p->head.scores; s++) {
        add_sum(w, &p->score_sums, s, others, 'h');
        if (w->rules.count > 0)
            PRINT(w->rule_unit == 1 ? "    sum += %srules%zu;\n"
                                    : "    sum += %srules%zu * %.0f;\n",
                  w->narrow ? "(int32_t)" : "", s, w->rule_unit);
        PRINT("    %s[%zu] = ", p->scores->name, s);
        add_scaled(w, &p->score_sums, s);
        PRINT(";\n");
    }
}
