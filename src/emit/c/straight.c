#include "emit/c/parts.h"

#include "compile/quantise/grid.h"
#include "compile/straight.h"
#include "emit/c/text.h"

#include <string.h>

/* Checkers and old compilers limit the depth of an expression. */
enum { TERMS_A_STATEMENT = 24 };

#define PRINT(...) slm_text_printf(out, __VA_ARGS__)

static void add_feature(const slm_program *p, size_t f, slm_text *out)
{
    slm_straight_feature n = slm_straight_feature_of(p, f);
    if (n.from == SLM_FROM_X)
        PRINT("x[%zu]", f);
    else if (n.from == SLM_FROM_LOG)
        PRINT("slm_rt_log_q(%s[%d], %d, %du, %d, %d, %d, %d)", p->inputs->name, n.place, n.centre,
              n.unit, n.log_of_unit, n.gain, n.fill, n.shift);
    else
        PRINT("slm_rt_number_q(%s[%d], %d, %d)", p->inputs->name, n.place, n.centre, n.shift);
}

/* The fastest type that holds 16 bits needs no widening on a 32-bit processor, and keeps an AVR's
 * products short. */
static void declare(const slm_straight *w, char letter, size_t k, slm_text *out)
{
    PRINT("    %s %c%zu = ", w->integer ? "int_fast16_t" : "slm_rt_real", letter, k);
}

static const char *literal(const slm_straight *w, double value, char out[static 40])
{
    slm_c_type type = w->integer ? SLM_C_INT32 : slm_real_type(w->p);
    return slm_c_literal(type == SLM_C_FLOAT ? (float)value : value, type, out);
}

/* The terms whose weights have this sign, or all if it is 0. Each statement starts with `start`. */
static void add_terms(const slm_straight *w, const double *weights, size_t columns, char letter,
                      int sign, const char *start, slm_text *out)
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
}

/* Leaves the row's sum in `sum`. Small positive literals are the cheapest, so an int8 sum takes its
 * negative terms together. */
static void add_sum(const slm_straight *w, const slm_weighted_sums *sums, size_t row,
                    size_t columns, char letter, slm_text *out)
{
    const double *weights = sums->weights + row * sums->columns;
    char text[40];
    double unit = w->integer ? slm_bias_unit(w->p, sums == &w->p->score_sums) : 1;
    PRINT("    sum = %s;\n", literal(w, sums->bias->values[row] * unit, text));
    if (w->p->precision == SLM_INT8) {
        add_terms(w, weights, columns, letter, 1, "    sum += ", out);
        add_terms(w, weights, columns, letter, -1, "    sum -= ", out);
    } else {
        add_terms(w, weights, columns, letter, 0, "    sum = sum + ", out);
    }
}

static void add_scaled(const slm_weighted_sums *sums, size_t row, slm_text *out)
{
    int step = sums->step ? (int)sums->step->values[row] : 0;
    if (!sums->step)
        PRINT("sum");
    else if (step < SLM_FIRST_SHRINKING_STEP)
        PRINT("slm_rt_rescale_q(sum, %du)", step);
    else
        PRINT("((sum >> 4) * %d) >> %d", 8 + (step & 7), (step >> 3) - 8);
}

static void add_node(const slm_straight *w, size_t j, slm_text *out)
{
    const slm_program *p = w->p;
    const char *curve = slm_node_types[p->layer.kind[j]]->function;
    if (j < p->node_sums.rows)
        add_sum(w, &p->node_sums, j, p->layer.features, 'x', out);
    declare(w, 'h', j, out);
    if (j < p->node_sums.rows) {
        if (curve) /* the function for one node is named as that for many, without the s */
            PRINT("slm_rt_%.*s%s(", (int)strlen(curve) - 1, curve, w->integer ? "_q" : "");
        else
            PRINT("%s(", w->integer ? "slm_rt_narrow_q" : "");
        add_scaled(&p->node_sums, j, out);
        PRINT(")");
    } else if (p->layer.kind[j] == SLM_NODE_INPUT) {
        PRINT("x%zu", slm_node_feature(&p->layer, j));
    } else {
        PRINT("h[%zu]", j);
    }
    const slm_array *damp = slm_array_named(p, "damp");
    int bits = damp && j < damp->count ? (int)damp->values[j] : 0;
    PRINT(bits ? " >> %d;\n" : ";\n", bits);
}

static void add_rules(const slm_straight *w, size_t first, size_t end, slm_text *out)
{
    const slm_program *p = w->p;
    char text[40];
    for (slm_branch b = {.end = first}; slm_next_branch(w, end, &b);) {
        int indent = 4 * (int)p->layer.rule[b.rule].count;
        PRINT("%*sif (", indent, "");
        if (b.tests_input)
            PRINT("slm_rt_%s_q(&%s[%d])", b.wraps ? "before" : "afresh", p->inputs->name,
                  slm_straight_feature_of(p, b.feature).place);
        else
            add_feature(p, b.feature, out);
        PRINT(" %s %s) {\n", b.above ? ">" : "<=", literal(w, b.limit, text));
        for (size_t s = 0; s < p->head.scores; s++) {
            double added = slm_rule_effect(w, b.rule, s);
            if (added != 0)
                PRINT("%*s    rules%zu += %s;\n", indent, "", s, literal(w, added, text));
        }
        add_rules(w, b.rule + 1, b.middle, out);
        if (b.above && b.below)
            PRINT("%*s} else {\n", indent, "");
        add_rules(w, b.middle, b.end, out);
        PRINT("%*s}\n", indent, "");
    }
}

void slm_c_straight(const slm_program *p, slm_text *out)
{
    const slm_straight code = slm_straight_of(p), *w = &code;
    const char *type = w->integer ? "int32_t" : "slm_rt_real";
    bool rules = w->first_rule < p->layer.nodes;
    char text[40];
    for (size_t f = 0; f < p->layer.features; f++)
        if (slm_feature_is_read(p, f)) {
            declare(w, 'x', f, out);
            add_feature(p, f, out);
            PRINT(";\n");
        }
    PRINT("    %s sum;\n", type);
    for (size_t j = 0; j < w->first_rule; j++)
        if (slm_node_is_read(p, j))
            add_node(w, j, out);
    for (size_t s = 0; s < p->head.scores && rules; s++)
        PRINT("    %s rules%zu = %s;\n", w->narrow ? "int_fast16_t" : type, s, literal(w, 0, text));
    add_rules(w, w->first_rule, p->layer.nodes, out);
    for (size_t s = 0; s < p->head.scores; s++) {
        add_sum(w, &p->score_sums, s, w->first_rule, 'h', out);
        if (rules)
            PRINT(w->rule_unit == 1 ? "    sum += %srules%zu;\n"
                                    : "    sum += %srules%zu * %.0f;\n",
                  w->narrow ? "(int32_t)" : "", s, w->rule_unit);
        PRINT("    %s[%zu] = ", p->scores->name, s);
        add_scaled(&p->score_sums, s, out);
        PRINT(";\n");
    }
}
