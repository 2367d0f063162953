#include "scores.h"

#include "tasks.h"

#include <string.h>

bool cli_classifies(const json_t *result)
{
    return strcmp(cli_text(result, "task"), "classification") == 0;
}

void cli_score_headings(cli_grid *grid, const json_t *result)
{
    cli_figure_cells(grid, result, NULL);
    if (cli_has_figures(result))
        cli_cells(grid, "Nodes\tNumbers");
    else
        cli_cells(grid, "%s\tNodes\tNumbers",
                  cli_classifies(result) ? "Accuracy\tSpread\tLog loss"
                                         : "Relative RMSE\tSpread\tRMSE");
}

void cli_score_cells(cli_grid *grid, const json_t *result, const json_t *setting)
{
    if (cli_has_figures(result))
        cli_figure_cells(grid, result, setting);
    else if (json_object_get(setting, "accuracy"))
        cli_cells(grid, "%.2f%%\t%.2f\t%.4f", 100 * cli_number(setting, "accuracy"),
                  100 * cli_number(setting, "spread"), cli_number(setting, "log_loss"));
    else
        cli_cells(grid, "%.4f\t%.4f\t%.5g", cli_number(setting, "relative_rmse"),
                  cli_number(setting, "spread"), cli_number(setting, "rmse"));
    cli_cells(grid, "%.1f\t%.0f", cli_number(setting, "nodes"), cli_number(setting, "numbers"));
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
    json_object_foreach (all, name, one) {
        cli_row(&grid, NULL);
        cli_text_cell(&grid, name);
        for (size_t k = 0; k < sizeof columns / sizeof *columns; k++)
            if (json_object_get(first, columns[k].key))
                cli_number_cell(&grid, columns[k].format,
                                columns[k].times * cli_number(one, columns[k].key));
    }
    putchar('\n');
    cli_print_grid(&grid);
}
