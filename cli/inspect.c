#include "console.h"
#include "summary.h"

#include <string.h>

static void print_inputs(const json_t *model)
{
    json_auto_t *columns = cli_need(json_object());
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(model, "columns"), i, item)
        json_object_set(columns, cli_text(item, "name"), item);
    const json_t *ranking = json_object_get(model, "importance");
    bool ranked = json_array_size(ranking) > 0;
    cli_grid grid = {.align = ranked ? "lrl" : "l"};
    cli_row(&grid, "Input\t%sType\tIn training", ranked ? "Importance\t" : "");
    json_array_foreach (ranked ? ranking : json_object_get(model, "columns"), i, item) {
        const char *name = cli_text(item, ranked ? "input" : "name");
        const json_t *column = json_object_get(columns, name);
        cli_row(&grid, NULL);
        cli_text_cell(&grid, name);
        if (ranked)
            cli_number_cell(&grid, "%.1f%%", 100 * cli_number(item, "share"));
        cli_text_cell(&grid, cli_text(column, "type"));
        if (json_object_get(column, "categories"))
            cli_list_cell(&grid, json_object_get(column, "categories"));
        else
            cli_cells(&grid, "%.7g to %.7g", cli_number(column, "min"), cli_number(column, "max"));
    }
    putchar('\n');
    cli_print_grid(&grid);
}

static void print_details(json_t *model)
{
    cli_grid grid = {.align = "l"};
    const char *name;
    json_t *value;
    cli_row(&grid, "head\t%s", cli_text(model, "head"));
    json_object_foreach (json_object_get(model, "node_kinds"), name, value)
        cli_row(&grid, "%s nodes\t%.0f", name, json_number_value(value));
    json_object_foreach (json_object_get(model, "details"), name, value)
        cli_row(&grid, "%s\t%.6g", name, json_number_value(value));
    cli_row(&grid, "updatable\t%s",
            json_is_true(json_object_get(model, "updatable")) ? "yes" : "no");
    putchar('\n');
    cli_print_grid(&grid);
}

static slimelm_status inspect_model(cli_call *call)
{
    json_auto_t *model = NULL;
    CLI_TRY(cli_describe_model(call, &model));
    if (call->json) {
        cli_print_json(model);
        return SLIMELM_OK;
    }
    cli_print_summary(model);
    if (json_array_size(json_object_get(model, "columns")))
        print_inputs(model);
    print_details(model);
    return SLIMELM_OK;
}

static slimelm_status run(cli_call *call)
{
    CLI_TRY(slimelm_model_load(call->operands[0], &call->model, &call->err));
    return inspect_model(call);
}

const cli_command cli_inspect = {
    .name = "inspect",
    .operands = {"MODEL"},
    .summary = "Describe a model",
    .description = "Shows a model's size, validation score and inputs, the most important first.",
    .examples = {"inspect model.json"},
    .run = run,
};
