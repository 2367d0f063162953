#include "console.h"

static slimelm_status run(cli_call *call)
{
    char *text;
    SLM_TRY(slimelm_methods(&text, &call->err));
    json_auto_t *methods = cli_take_json(text);
    if (call->json) {
        cli_print_json(methods);
        return SLIMELM_OK;
    }
    cli_grid grid = {.align = "l"};
    cli_row(&grid, "Method\tTasks\tWhat it does");
    size_t i;
    json_t *method;
    json_array_foreach(methods, i, method) {
        const json_t *tasks = json_object_get(method, "tasks");
        cli_row(&grid, "%s\t%s\t%s", cli_text(method, "name"),
                json_array_size(tasks) > 1 ? "both" : json_string_value(json_array_get(tasks, 0)),
                cli_text(method, "summary"));
    }
    cli_print_grid(&grid);
    return SLIMELM_OK;
}

const cli_command cli_methods = {
    .name = "methods",
    .summary = "List the training methods",
    .description = "Lists what --method accepts, and whether each does classification, regression "
                   "or both. With --json, also the options that each takes.",
    .examples = {"methods", "methods --json"},
    .run = run,
};
