/* The factors on a classifier's probabilities that --recall and --cost ask for.
 *
 * With honest probabilities, the class of least expected cost is that of the largest cost x
 * probability (Elkan 2001), so a cost is its class's factor. For a recall, each row of the class
 * needs some least factor to be caught, and the factor is a quantile of those. */
#include "fit/decision/decision.h"

#include "base/sort.h"
#include "base/text.h"
#include "fit/fitter.h"
#include "stage/decision/decision.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 30,  /* classes compete for rows, so their factors are set in turn */
    FEW_ROWS = 30 /* below this, a recall of 0.9 has a standard error above 5 points */
};

#define MOST_COST 1e9

/* For each class. */
typedef struct {
    double *recall; /* the share to catch, or 0 */
    double *factor; /* its cost, or 1, until meet_recalls moves it */
} request;

static slimelm_status reserve(const slm_problem *problem, size_t size, slimelm_model *model,
                              slm_ctx *ctx)
{
    (void)problem;
    (void)size;
    SLM_ARENA(scratch);
    double *factors;
    SLM_NEW(ctx, &scratch, factors, model->encoder.class_count);
    for (size_t c = 0; c < model->encoder.class_count; c++)
        factors[c] = 2 + (double)c; /* all different, so that nothing folds away */
    return slm_model_set_decision(model, factors, ctx);
}

/* Cuts "CLASS=NUMBER" off a list. A class's name may hold commas, and before its last, '='. */
static char *cut_item(char *list, char **number)
{
    char *equals = strchr(list, '='), *comma = equals ? strchr(equals, ',') : NULL;
    if (comma)
        *comma = '\0';
    *number = strrchr(list, '=');
    if (*number)
        *(*number)++ = '\0';
    return comma ? comma + 1 : NULL;
}

static slimelm_status no_such_class(const char *option, const char *name, const slm_roles *roles,
                                    slm_ctx *ctx)
{
    SLM_TEXT(list);
    for (size_t c = 0; c < slm_min(roles->class_count, 8); c++)
        slm_text_printf(&list, "%s'%.30s'", c ? ", " : "", roles->classes[c]);
    if (list.failed)
        return slm_no_memory(ctx);
    return slm_fail(ctx, SLIMELM_EINVAL, "--%s: there is no class '%.60s'; the classes are %s%s",
                    option, name, list.data, roles->class_count > 8 ? " and more" : "");
}

static slimelm_status read_list(const char *text, bool recall, const slm_roles *roles, bool *named,
                                double *values, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const char *option = recall ? "recall" : "cost";
    char *rest = text ? slm_strdup(&scratch, text) : NULL, *number, *end = NULL;
    if (text && !rest)
        return slm_no_memory(ctx);
    while (rest) {
        const char *name = rest;
        rest = cut_item(rest, &number);
        double value = number ? strtod(number, &end) : NAN;
        if (!end || *end ||
            !(recall ? value > 0 && value <= 1 : value >= 1 / MOST_COST && value <= MOST_COST))
            return slm_fail(ctx, SLIMELM_EINVAL, "--%s takes %s, not '%.80s'", option,
                            recall ? "a class and a share above 0 and up to 1, as in failure=0.9"
                                   : "a class and a cost from 1e-9 to 1e9, as in failure=20",
                            text);
        double found = slm_find_label(name, roles->classes, roles->class_count);
        if (found < 0)
            found = slm_find_label(name + strspn(name, " "), roles->classes, roles->class_count);
        if (found < 0)
            return no_such_class(option, name, roles, ctx);
        if (named[(size_t)found])
            return slm_fail(ctx, SLIMELM_EINVAL,
                            "class '%.60s' is given twice to --recall or --cost", name);
        named[(size_t)found] = true;
        values[(size_t)found] = value;
    }
    return SLIMELM_OK;
}

static slimelm_status read_request(const slimelm_options *options, const slm_roles *roles,
                                   slm_arena *arena, request *out, slm_ctx *ctx)
{
    if (roles->task != SLM_TASK_CLASSIFICATION)
        return slm_fail(ctx, SLIMELM_EINVAL, "--%s is for classification only",
                        options->recall ? "recall" : "cost");
    bool *named;
    SLM_NEW(ctx, arena, named, roles->class_count);
    SLM_NEW(ctx, arena, out->recall, roles->class_count);
    SLM_NEW(ctx, arena, out->factor, roles->class_count);
    for (size_t c = 0; c < roles->class_count; c++)
        out->factor[c] = 1;
    SLM_TRY(read_list(options->recall, true, roles, named, out->recall, ctx));
    return read_list(options->cost, false, roles, named, out->factor, ctx);
}

slimelm_status slm_read_recalls(const slimelm_options *options, const slm_roles *roles,
                                slm_arena *arena, double **recall, slm_ctx *ctx)
{
    request asked;
    SLM_TRY(read_request(options, roles, arena, &asked, ctx));
    *recall = asked.recall;
    return SLIMELM_OK;
}

/* The factor at which class c ties with the best of the others on row i. */
static double factor_to_tie(const slm_outcomes *o, const double *factors, size_t i, size_t c)
{
    const double *p = o->predicted + i * o->classes;
    double rival = 0;
    for (size_t d = 0; d < o->classes; d++)
        rival = d == c ? rival : fmax(rival, factors[d] * p[d]);
    return fmin(fmax(rival / p[c], 1 / SLM_MOST_FACTOR), SLM_MOST_FACTOR);
}

/* `needs` has room for every row: the factor that it needs to be caught, and its number. */
static double factor_for_recall(const slm_outcomes *o, const double *factors, size_t c,
                                double recall, slm_keyed *needs)
{
    size_t count = 0, last = 0;
    double total = 0;
    for (size_t i = 0; i < o->rows; i++)
        if (o->truth[i] == (double)c) {
            needs[count++] = (slm_keyed){factor_to_tie(o, factors, i, c), i};
            total += o->weight[i];
        }
    if (!count)
        return factors[c];
    slm_sort_keyed(needs, count);
    double caught = o->weight[needs[0].index];
    while (last + 1 < count && caught < recall * total * (1 - 1e-12))
        caught += o->weight[needs[++last].index];
    /* Half way to the next row of the class, so that no rounding loses this one. */
    double least = needs[last].key;
    while (last + 1 < count && needs[last].key == least)
        last++;
    double factor = fmax(sqrt(least * needs[last].key), 1.001 * least);
    /* Nothing is gained by missing more of the class while no false alarm goes with it. */
    double free = 1;
    for (size_t i = 0; i < o->rows && factor < 1; i++)
        if (o->truth[i] != (double)c && factor_to_tie(o, factors, i, c) > factor)
            free = fmin(free, sqrt(factor * factor_to_tie(o, factors, i, c)));
    return fmin(factor < 1 ? free : factor, SLM_MOST_FACTOR);
}

static slimelm_status check_recalls(const request *asked, const slm_outcomes *outcomes,
                                    char *const *classes, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_outcomes decided = *outcomes;
    slm_class_score *scores;
    SLM_NEW(ctx, &scratch, scores, decided.classes);
    decided.decision = asked->factor;
    slm_class_scores(&decided, scores);
    for (size_t c = 0; c < decided.classes; c++) {
        size_t rows = 0;
        for (size_t i = 0; i < decided.rows && asked->recall[c] > 0; i++)
            rows += decided.truth[i] == (double)c;
        if (asked->recall[c] == 0)
            continue;
        if (!rows)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "--recall needs rows of class '%.60s' both to train on and to hold "
                            "out, and it has too few rows or groups; --cost needs none",
                            classes[c]);
        if (scores[c].recall < asked->recall[c] - 0.01)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "--recall cannot be met for class '%.60s': %.1f%% of it is caught; ask "
                            "for less, or for fewer classes, or give --cost",
                            classes[c], 100 * scores[c].recall);
        if (rows < FEW_ROWS)
            slm_note(ctx, "class '%.60s' has only %zu held-out row%s, so its recall is rough",
                     classes[c], rows, rows == 1 ? "" : "s");
    }
    return SLIMELM_OK;
}

static slimelm_status meet_recalls(request *asked, const slm_outcomes *outcomes,
                                   char *const *classes, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_keyed *needs;
    SLM_NEW(ctx, &scratch, needs, outcomes->rows);
    bool moved = true;
    for (size_t round = 0; round < ROUNDS && moved; round++) {
        moved = false;
        for (size_t c = 0; c < outcomes->classes; c++) {
            if (asked->recall[c] == 0)
                continue;
            double factor = factor_for_recall(outcomes, asked->factor, c, asked->recall[c], needs);
            moved |= factor != asked->factor[c];
            asked->factor[c] = factor;
        }
        SLM_TRY(slm_poll(ctx));
    }
    return check_recalls(asked, outcomes, classes, ctx);
}

static slimelm_status check(const slimelm_options *options, const slm_roles *roles, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    return read_request(options, roles, &scratch, &(request){0}, ctx);
}

static slimelm_status settle(const slimelm_options *options, const slm_examples *examples,
                             slm_outcomes *held, slimelm_model *model, slm_ctx *ctx)
{
    request asked;
    if (!held->rows && options->recall)
        return slm_fail(ctx, SLIMELM_EDATA, "%s has too few rows to hold any out for --recall",
                        slm_table_name(examples->table));
    SLM_TRY(read_request(options, examples->roles, &held->memory, &asked, ctx));
    if (held->rows)
        SLM_TRY(meet_recalls(&asked, held, examples->roles->classes, ctx));
    held->decision = asked.factor;
    return slm_model_set_decision(model, asked.factor, ctx);
}

static bool wanted(const slm_problem *problem)
{
    return (problem->options->recall || problem->options->cost) && !slm_has_events(problem);
}

const slm_side_fitter slm_decision_fitter = {
    .wanted = wanted, .check = check, .reserve = reserve, .settle = settle};
