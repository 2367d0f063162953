#include "console.h"
#include "output.h"

#include <string.h>

static slimelm_status run(cli_call *call)
{
    CLI_AUTO char *html = NULL;
    SLM_TRY(cli_load_model_and_table(call));
    SLM_TRY(slimelm_report(call->model, call->table, call->options, &html, &call->err));
    SLM_TRY(cli_write_output(call, call->output, html, strlen(html)));
    if (cli_is_standard_stream(call->output))
        return SLIMELM_OK;
    if (call->json) {
        json_auto_t *result = cli_need(json_pack("{sI}", "bytes", (json_int_t)strlen(html)));
        cli_print_json(result);
    } else {
        printf("Saved the report as %s\n", call->output);
    }
    return SLIMELM_OK;
}

const cli_command cli_report = {
    .name = "report",
    .operands = {"MODEL", "DATA..."},
    .needs_output = "FILE",
    .summary = "Write a web page about a model",
    .description = "Writes one page that works offline, with the model's scores on DATA, its "
                   "errors, what each input does, and its size and accuracy when exported. Use "
                   "rows that it was not trained on.",
    .options = "weights target normal rate @reading @running",
    .flags = {{"output", "FILE", "Where to write the page"}},
    .examples = {"report model.json test.csv -o report.html"},
    .run = run,
};
