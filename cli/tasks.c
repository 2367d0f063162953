#include "tasks.h"

#include "scores.h"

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
    return cli_has_task(result, "anomaly") || cli_has_task(result, "multilabel");
}

static void add_figure(cli_grid *grid, const json_t *result, size_t f)
{
    cli_number_cell(grid, figures[f].percent ? "%.2f%%" : "%.4f",
                    (figures[f].percent ? 100 : 1) * cli_number(result, figures[f].key));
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
                cli_has_task(model, "anomaly") ? "Detector" : "Guard", cli_number(guard, "centres"),
                100 * cli_number(guard, "false_alarms"));
    if (learner)
        cli_row(grid, "Learner\t%.0f bytes of state; the training set counts as %g rows",
                cli_number(learner, "state_bytes"), cli_number(learner, "factory_rows"));
}

void cli_print_figures(const json_t *scores)
{
    cli_grid grid = {.align = "l"};
    cli_row(&grid, "Rows\t%.0f", cli_number(scores, "rows"));
    if (cli_has_task(scores, "anomaly"))
        cli_row(&grid, "Anomalies\t%.0f", cli_number(scores, "anomalies"));
    cli_figure_rows(&grid, scores);
    cli_print_grid(&grid);
    if (cli_has_task(scores, "multilabel"))
        cli_print_breakdown(scores);
}
