#include "tasks.h"

#include <string.h>

static const struct {
    const char *task, *heading, *key;
    bool percent;
} figures[] = {
    {"anomaly", "False alarms", "false_alarms", true},
    {"anomaly", "Recall", "recall", true},
    {"anomaly", "AUC", "auc", false},
    {"multilabel", "F1", "f1", false},
    {"multilabel", "Log loss", "log_loss", false},
    {"multilabel", "Every label right", "exact_match", true},
};

enum { FIGURES = sizeof figures / sizeof *figures };

bool cli_has_task(const json_t *result, const char *task)
{
    return strcmp(cli_text(result, "task"), task) == 0;
}

bool cli_has_figures(const json_t *result)
{
    for (size_t f = 0; f < FIGURES; f++)
        if (cli_has_task(result, figures[f].task))
            return true;
    return false;
}

bool cli_has_front(const json_t *model)
{
    return json_object_get(model, "channels") != NULL;
}

bool cli_detects(const json_t *model)
{
    return strcmp(cli_text(model, "head"), "score") == 0;
}

static void add_figure(cli_grid *grid, const json_t *result, size_t f)
{
    cli_number_cell(grid, figures[f].percent ? "%.2f%%" : "%.4f",
                    (figures[f].percent ? 100 : 1) * slm_json_get(result, figures[f].key));
}

void cli_figure_rows(cli_grid *grid, const json_t *result)
{
    for (size_t f = 0; f < FIGURES; f++)
        if (cli_has_task(result, figures[f].task) &&
            json_is_number(json_object_get(result, figures[f].key))) {
            cli_row(grid, "%s", figures[f].heading);
            add_figure(grid, result, f);
        }
}

void cli_figure_cells(cli_grid *grid, const json_t *task, const json_t *result)
{
    for (size_t f = 0; f < FIGURES; f++) {
        if (!cli_has_task(task, figures[f].task))
            continue;
        if (result)
            add_figure(grid, result, f);
        else
            cli_text_cell(grid, figures[f].heading);
    }
}

void cli_learning_rows(cli_grid *grid, const json_t *model)
{
    const json_t *guard = json_object_get(model, "guard");
    const json_t *learner = json_object_get(model, "learner");
    if (guard)
        cli_row(grid,
                "%s\t%.0f centres; a score above 1 flags a row, as it will %g%% of normal ones",
                cli_detects(model) ? "Detector" : "Guard", slm_json_get(guard, "centres"),
                100 * slm_json_get(guard, "false_alarms"));
    if (learner)
        cli_row(grid, "Learner\t%.0f bytes of state; the training set counts as %g rows",
                slm_json_get(learner, "state_bytes"), slm_json_get(learner, "factory_rows"));
}

void cli_print_breakdown(const json_t *scores)
{
    static const struct {
        const char *key, *heading, *format;
        double times;
    } columns[] = {{"rows", "Rows", "%.9g", 1},
                   {"recall", "Recall", "%.1f%%", 100},
                   {"precision", "Precision", "%.1f%%", 100},
                   {"confidence", "Confidence", "%.1f%%", 100},
                   {"auc", "AUC", "%.4f", 1},
                   {"average_precision", "Average precision", "%.4f", 1},
                   {"log_loss", "Log loss", "%.4f", 1}};
    json_t *labels = json_object_get(scores, "by_target"), *one;
    json_t *all = labels ? labels : json_object_get(scores, "by_class");
    const json_t *first = json_object_iter_value(json_object_iter(all));
    cli_grid grid = {.align = "lr"};
    cli_row(&grid, labels ? "Label" : "Class");
    for (size_t k = 0; k < sizeof columns / sizeof *columns; k++)
        if (json_object_get(first, columns[k].key))
            cli_text_cell(&grid, columns[k].heading);
    const char *name;
    json_object_foreach(all, name, one) {
        cli_row(&grid, NULL);
        cli_text_cell(&grid, name);
        for (size_t k = 0; k < sizeof columns / sizeof *columns; k++)
            if (json_object_get(first, columns[k].key))
                cli_number_cell(&grid, columns[k].format,
                                columns[k].times * slm_json_get(one, columns[k].key));
    }
    putchar('\n');
    cli_print_grid(&grid);
}

void cli_print_figures(const json_t *scores)
{
    cli_grid grid = {.align = "l"};
    cli_row(&grid, "Rows\t%.0f", slm_json_get(scores, "rows"));
    if (json_object_get(scores, "anomalies"))
        cli_row(&grid, "Anomalies\t%.0f", slm_json_get(scores, "anomalies"));
    cli_figure_rows(&grid, scores);
    cli_print_grid(&grid);
    if (cli_has_task(scores, "multilabel"))
        cli_print_breakdown(scores);
}
