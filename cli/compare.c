#include "scores.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const json_t *method;
    size_t place;
} entry;

static double badness(const json_t *method)
{
    if (json_object_get(method, "error"))
        return INFINITY;
    return json_object_get(method, "accuracy") ? -round(1e12 * slm_json_get(method, "accuracy"))
                                               : slm_json_get(method, "relative_rmse");
}

static int best_first(const void *a, const void *b)
{
    const entry *x = a, *y = b;
    if (badness(x->method) != badness(y->method))
        return badness(x->method) < badness(y->method) ? -1 : 1;
    double gap = slm_json_get(x->method, "log_loss") - slm_json_get(y->method, "log_loss");
    return gap < 0 ? -1 : gap > 0 ? 1 : x->place < y->place ? -1 : 1;
}

static void print_result(const json_t *result)
{
    const json_t *methods = json_object_get(result, "methods");
    size_t count = json_array_size(methods);
    CLI_AUTO entry *order = cli_need(calloc(count, sizeof *order));
    for (size_t i = 0; i < count; i++)
        order[i] = (entry){json_array_get(methods, i), i};
    qsort(order, count, sizeof *order, best_first);
    cli_grid grid = {.align = "lr"};
    cli_row(&grid, "Method");
    cli_score_headings(&grid, result);
    cli_cells(&grid, "Seconds");
    for (size_t i = 0; i < count; i++) {
        const json_t *method = order[i].method;
        cli_row(&grid, "%s", cli_text(method, "method"));
        if (json_object_get(method, "error")) {
            cli_last_cell(&grid, cli_text(method, "error"));
            continue;
        }
        cli_score_cells(&grid, result, method);
        cli_cells(&grid, "%.3f", slm_json_get(method, "seconds"));
        if (json_is_true(json_object_get(method, "best_for_size")))
            cli_last_cell(&grid, "*");
    }
    cli_print_grid(&grid);
    printf("\n* Nothing smaller scores as well.\n"
           "%.0f rows in %.0f folds. Sizes and seconds are those of one training.\n"
           "The scores hold for %s.\n",
           slm_json_get(result, "rows"), slm_json_get(result, "folds"),
           cli_text(result, "holds_for"));
}

static slimelm_status run(cli_call *call)
{
    char *text;
    SLM_TRY(cli_read_data(call));
    SLM_TRY(
        slimelm_compare(call->table, cli_value(call, "methods"), call->options, &text, &call->err));
    json_auto_t *result = cli_take_json(text);
    (call->json ? cli_print_json : print_result)(result);
    return SLIMELM_OK;
}

const cli_command cli_compare = {
    .name = "compare",
    .operands = {"DATA..."},
    .summary = "Cross-validate several methods side by side",
    .description = "Scores methods on the same folds, and marks the best trade-offs of score "
                   "against size. A method that fails, or cannot use an option, says why.",
    .options =
        "@columns @training -method -updatable @validation -validate @decision @reading @running",
    .flags = {{"methods", "A,B,...", "The methods to compare (default: all)"}},
    .examples = {"compare data.csv", "compare data.csv --methods elm,sbelm,op-elm --nodes 100"},
    .run = run,
};
