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
    if (json_object_get(result, "background"))
        cli_cells(grid, "F1\tSpread\tCaught\tFalse\tNodes\tNumbers");
    else if (cli_has_figures(result))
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
    else if (json_object_get(result, "background"))
        cli_cells(grid, "%.3f\t%.3f\t%.1f%%\t%.0f", slm_json_get(setting, "f1"),
                  slm_json_get(setting, "spread"),
                  100 * slm_json_get(setting, "caught") / slm_json_get(setting, "events"),
                  slm_json_get(setting, "false_detections"));
    else if (json_object_get(setting, "accuracy"))
        cli_cells(grid, "%.2f%%\t%.2f\t%.4f", 100 * slm_json_get(setting, "accuracy"),
                  100 * slm_json_get(setting, "spread"), slm_json_get(setting, "log_loss"));
    else
        cli_cells(grid, "%.4f\t%.4f\t%.5g", slm_json_get(setting, "relative_rmse"),
                  slm_json_get(setting, "spread"), slm_json_get(setting, "rmse"));
    cli_cells(grid, "%.1f\t%.0f", slm_json_get(setting, "nodes"), slm_json_get(setting, "numbers"));
}
