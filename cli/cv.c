#include "output.h"
#include "scores.h"
#include "summary.h"
#include "tasks.h"

#include <stdlib.h>
#include <string.h>

/* Such as "nodes=10,30 lambda=1,2". */
static char *spell_lists(json_t *lists)
{
    char *text = cli_need(calloc(1, 1));
    const char *name;
    json_t *values;
    json_object_foreach(lists, name, values) {
        size_t length = strlen(text);
        text = cli_need(realloc(text, length + strlen(name) + json_string_length(values) + 3));
        char *out = text + length + snprintf(text + length, strlen(name) + 3, " %s=", name);
        for (const char *c = json_string_value(values); *c; c++)
            if (*c != ' ' || (c > json_string_value(values) && c[-1] != ','))
                *out++ = *c;
        *out = '\0';
    }
    return text;
}

static void print_settings(const json_t *result)
{
    json_t *best = json_object_get(result, "best_options"), *setting, *value;
    const char *name;
    size_t i;
    cli_grid grid = {.align = "r"};
    cli_row(&grid, NULL);
    json_object_foreach(best, name, value)
        cli_cells(&grid, "--%s", name);
    cli_score_headings(&grid, result);
    json_array_foreach(json_object_get(result, "settings"), i, setting) {
        json_t *options = json_object_get(setting, "options");
        cli_row(&grid, NULL);
        json_object_foreach(options, name, value)
            cli_text_cell(&grid, json_string_value(value));
        if (json_object_get(setting, "error"))
            cli_last_cell(&grid, cli_text(setting, "error"));
        else
            cli_score_cells(&grid, result, setting);
        if (json_equal(options, best))
            cli_last_cell(&grid, "best");
    }
    cli_print_grid(&grid);
    puts("\nThe best of several scores is a little optimistic.\n");
}

static void print_result(const json_t *result)
{
    if (json_object_get(result, "settings"))
        print_settings(result);
    cli_grid grid = {.align = "l"};
    cli_row(&grid, "Task\t%s", cli_text(result, "task"));
    cli_row(&grid, "Method\t%s", cli_text(result, "method"));
    cli_row(&grid, "Rows tested\t%.0f, in %.0f folds", slm_json_get(result, "rows"),
            slm_json_get(result, "folds"));
    if (cli_has_figures(result)) {
        cli_figure_rows(&grid, result);
    } else if (cli_classifies(result)) {
        cli_row(&grid, "Accuracy\t%.2f%% (spread over folds %.2f)",
                100 * slm_json_get(result, "accuracy"), 100 * slm_json_get(result, "spread"));
        cli_row(&grid, "Log loss\t%.4f", slm_json_get(result, "log_loss"));
    } else {
        const char *target;
        json_t *rmse;
        json_object_foreach(json_object_get(result, "rmse_by_target"), target, rmse)
            cli_row(&grid, "RMSE\t%.5g for %s", json_number_value(rmse), target);
        cli_row(&grid, "Relative RMSE\t%.4f (spread over folds %.4f)",
                slm_json_get(result, "relative_rmse"), slm_json_get(result, "spread"));
    }
    cli_split_rows(&grid, result);
    cli_row(&grid, "Mean size\t%.1f nodes, %.0f numbers", slm_json_get(result, "nodes"),
            slm_json_get(result, "numbers"));
    cli_print_grid(&grid);
}

static slimelm_status run(cli_call *call)
{
    CLI_AUTO char *lists = spell_lists(call->lists);
    char *text;
    SLM_TRY(cli_read_data(call));
    SLM_TRY(slimelm_cross_validate(call->table, lists, call->options, &text,
                                   call->output ? &call->model : NULL, &call->err));
    json_auto_t *result = cli_take_json(text);
    if (call->output)
        SLM_TRY(cli_save_model(call, call->output));
    if (call->output && cli_is_standard_stream(call->output))
        return SLIMELM_OK;
    (call->json ? cli_print_json : print_result)(result);
    if (call->output && !call->json)
        printf("\nTrained on all the rows, and saved as %s\n", call->output);
    return SLIMELM_OK;
}

const cli_command cli_cv = {
    .name = "cv",
    .operands = {"DATA..."},
    .summary = "Score training options by cross-validation",
    .description = "Splits DATA into folds, and scores each with a model trained on the others. "
                   "A training option may be a list, and every combination is tried. Rows "
                   "from one source or recording are held out together.",
    .options = "@columns @training @validation -validate @decision @reading @running",
    .flags = {{"output", "MODEL", "Train the best setting on all the rows, and save it here"}},
    .examples = {"cv data.csv", "cv data.csv --group machine --folds 10",
                 "cv data.csv --method relm --nodes 10,30,50 --lambda 0.01,1 -o best.json"},
    .takes_lists = true,
    .run = run,
};
