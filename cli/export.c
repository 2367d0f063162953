#include "export.h"

#include "image.h"
#include "output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_description(const slimelm_model *model, const slimelm_options *options,
                            const char *key, json_t *description)
{
    char *json;
    if (slimelm_export_describe(model, NULL, NULL, options, &json, NULL) == SLIMELM_OK)
        json_object_set_new(description, key, cli_take_json(json));
}

void cli_add_export(const slimelm_model *model, json_t *description)
{
    enum { MOST_NUMBERS = 20000 }; /* rounding more would keep the user waiting */
    add_description(model, NULL, "export", description);
    const json_t *own = json_object_get(description, "export");
    if (!own || strcmp(cli_text(own, "precision"), "int8") == 0 ||
        slm_json_get(description, "numbers") > MOST_NUMBERS)
        return;
    slimelm_options *options = cli_need(slimelm_options_create());
    if (slimelm_options_set(options, "precision", "int8", NULL) == SLIMELM_OK)
        add_description(model, options, "export_int8", description);
    slimelm_options_free(options);
}

const json_t *cli_smallest_export(const json_t *description)
{
    const json_t *small = json_object_get(description, "export_int8");
    return small && !json_object_get(small, "refusal") ? small
                                                       : json_object_get(description, "export");
}

void cli_export_row(cli_grid *grid, const json_t *description)
{
    static const char *const keys[] = {"export", "export_int8"};
    for (size_t k = 0; k < 2; k++) {
        const json_t *facts = json_object_get(description, keys[k]);
        if (json_object_get(facts, "refusal")) {
            cli_row(grid, "Not as %s", cli_text(facts, "precision"));
            cli_text_cell(grid, cli_text(facts, "refusal"));
        } else if (facts) {
            cli_row(grid, "As %s\t%.0f B of flash, %.0f B of RAM, %.0f instructions (%s)",
                    cli_text(facts, "precision"), slm_json_get(facts, "flash_bytes"),
                    slm_json_get(facts, "ram_bytes"), slm_json_get(facts, "instructions"),
                    cli_text(facts, "board"));
        }
    }
}

static void print_scores(cli_grid *grid, const json_t *summary, bool classifies)
{
    double rows = slm_json_get(summary, "rows");
    if (isnan(rows))
        return;
    cli_row(grid, "Answers moved\tby at most %.2g%s, over %.0f rows",
            slm_json_get(summary, "max_error"), classifies ? " in a probability" : "", rows);
    if (classifies || slm_json_get(summary, "labels_changed") > 0)
        cli_row(grid, "Labels changed\t%.0f", slm_json_get(summary, "labels_changed"));
    if (json_object_get(summary, "unfamiliar_changed"))
        cli_row(grid, "Guard changed\t%.0f", slm_json_get(summary, "unfamiliar_changed"));
    if (json_object_get(summary, "rows_learnt"))
        cli_row(grid, "Learner moved\tby at most %.2g, as it learnt %.0f rows",
                slm_json_get(summary, "learnt_max_error"), slm_json_get(summary, "rows_learnt"));
    if (json_object_get(summary, "detections"))
        cli_row(grid, "Detections\t%.0f, with %.0f lost or gained in the export",
                slm_json_get(summary, "detections"), slm_json_get(summary, "detections_changed"));
    if (json_object_get(summary, "f1"))
        cli_row(grid, "F1\t%.3f (before export, %.3f)", slm_json_get(summary, "exported_f1"),
                slm_json_get(summary, "f1"));
    if (json_object_get(summary, "accuracy") && !json_object_get(summary, "detections"))
        cli_row(grid, "Accuracy\t%.2f%% (before export, %.2f%%)",
                100 * slm_json_get(summary, "exported_accuracy"),
                100 * slm_json_get(summary, "accuracy"));
    if (json_object_get(summary, "log_loss") && !json_object_get(summary, "detections"))
        cli_row(grid, "Log loss\t%.4f (before export, %.4f)",
                slm_json_get(summary, "exported_log_loss"), slm_json_get(summary, "log_loss"));
    if (json_object_get(summary, "rmse"))
        cli_row(grid, "RMSE\t%.5g (before export, %.5g)", slm_json_get(summary, "exported_rmse"),
                slm_json_get(summary, "rmse"));
    if (json_object_get(summary, "interval_max_error"))
        cli_row(grid, "Bounds moved\tby at most %.2g", slm_json_get(summary, "interval_max_error"));
    if (json_object_get(summary, "coverage"))
        cli_row(grid, "Bounds hold\t%.1f%% (before export, %.1f%%)",
                100 * slm_json_get(summary, "exported_coverage"),
                100 * slm_json_get(summary, "coverage"));
}

static void add_pushes(cli_grid *grid, const json_t *summary)
{
    if (!json_object_get(summary, "dearest_push"))
        return;
    cli_row(grid, "Dearest push\tabout %.0f instructions", slm_json_get(summary, "dearest_push"));
    if (json_object_get(summary, "instructions_per_second"))
        cli_row(grid, "Mean push\tabout %.0f, which is %.0f a second",
                slm_json_get(summary, "mean_push"),
                slm_json_get(summary, "instructions_per_second"));
    else
        cli_row(grid, "Mean push\tabout %.0f", slm_json_get(summary, "mean_push"));
    if (json_object_get(summary, "still_push"))
        cli_row(grid, "Still sensor\tabout %.0f a push", slm_json_get(summary, "still_push"));
}

static void print_summary(const cli_call *call, const json_t *summary, const char *header_path)
{
    cli_grid grid = {.align = "l"};
    cli_row(&grid, "Wrote");
    cli_text_cell(&grid, call->output);
    if (header_path) {
        cli_row(&grid, "Header");
        cli_text_cell(&grid, header_path);
    }
    cli_row(&grid, "Precision\t%s", cli_text(summary, "precision"));
    if (json_object_get(summary, "needs"))
        cli_image_rows(&grid, summary);
    else
        cli_row(&grid, "Constant data\t%.0f bytes", slm_json_get(summary, "bytes"));
    if (json_object_get(summary, "stack_bytes")) {
        cli_row(&grid, "Whole flash\tabout %.0f bytes on %s", slm_json_get(summary, "flash_bytes"),
                cli_text(summary, "board"));
        bool pushes = json_object_get(summary, "dearest_push");
        cli_row(&grid, "Instructions\tabout %.0f for %s%s, optimised for %s",
                slm_json_get(summary, "instructions"), pushes ? "each answer of " : "",
                cli_text(summary, "function"), cli_text(summary, "optimise"));
        add_pushes(&grid, summary);
        cli_row(&grid, "Stack\tat most %.0f bytes", slm_json_get(summary, "stack_bytes"));
        if (slm_json_get(summary, "ram_bytes") > slm_json_get(summary, "stack_bytes"))
            cli_row(&grid, "RAM\tat most %.0f bytes, with the state that you keep",
                    slm_json_get(summary, "ram_bytes"));
        cli_row(&grid, "Interface\t%s", cli_text(summary, "interface"));
        if (json_object_get(summary, "state_bytes"))
            cli_row(&grid, "State\t%.0f bytes, which the caller keeps",
                    slm_json_get(summary, "state_bytes"));
        cli_row(&grid, "Call\t%s_%s", cli_text(summary, "name"),
                pushes ? "push(&stream, sample, out)" : "predict(in, out)");
    }
    print_scores(&grid, summary, slimelm_model_classes(call->model) > 0);
    cli_print_grid(&grid);
}

static slimelm_status write_library(cli_call *call, const char *text)
{
    json_auto_t *texts = cli_need(json_loads(text, 0, NULL));
    CLI_AUTO cli_file *files = cli_need(calloc(json_object_size(texts), sizeof *files));
    size_t count = 0;
    const char *path;
    json_t *value;
    json_object_foreach(texts, path, value)
        files[count++] = (cli_file){path, json_string_value(value), json_string_length(value)};
    return cli_write_folder(call, call->output, files, count);
}

static slimelm_status run(cli_call *call)
{
    const char *check = cli_value(call, "check");
    bool piped = cli_is_standard_stream(call->output);
    if (piped && (call->json || check))
        return cli_fail(call, SLIMELM_EINVAL, "-o - and --%s would both write to standard output",
                        check ? "check" : "json");
    SLM_TRY(slimelm_model_load(call->operands[0], &call->model, &call->err));
    if (check)
        SLM_TRY(slimelm_table_read_files(call->model, call->more_files, call->more_count,
                                         call->options, &call->table, &call->err));

    CLI_AUTO char *bytes = NULL;
    CLI_AUTO char *header = NULL;
    CLI_AUTO char *header_path = NULL;
    size_t size;
    char *json;
    SLM_TRY(slimelm_export(call->model, call->output, call->options, &bytes, &size, &header,
                           &call->err));
    SLM_TRY(slimelm_export_describe(call->model, call->output, call->table, call->options, &json,
                                    &call->err));
    json_auto_t *summary = cli_take_json(json);
    if (header) {
        header_path = cli_need(strdup(call->output));
        header_path[strlen(header_path) - 1] = 'h';
    }
    cli_file files[] = {{call->output, bytes, size},
                        {header_path, header, header ? strlen(header) : 0}};
    if (piped && strcmp(cli_text(summary, "format"), "arduino") == 0)
        return cli_fail(call, SLIMELM_EINVAL,
                        "--format arduino writes a folder, so -o cannot be -");
    SLM_TRY(strcmp(cli_text(summary, "format"), "arduino") == 0
                ? write_library(call, bytes)
                : cli_write_outputs(call, files, header ? 2 : 1));
    if (call->json)
        cli_print_json(summary);
    else if (!piped)
        print_summary(call, summary, header_path);
    return SLIMELM_OK;
}

const cli_command cli_export = {
    .name = "export",
    .operands = {"MODEL"},
    .needs_output = "FILE",
    .summary = "Write a model as C, an image or ONNX",
    .description =
        "Writes one C99 header that takes raw units and needs no heap. If FILE ends in "
        ".c, writes a source file and its header; if in .onnx, an ONNX graph. With int16 "
        "or int8, the C uses integers throughout, and gives the same bits on any target. If FILE "
        "ends in .slm, writes those integers as an image, which firmware loads at run time; "
        "'slimelm --generate runtime' prints the header that runs it.",
    .options = "@export precision board max-ram @reading @running",
    .flags =
        {{"output", "FILE",
          "Where to write: NAME.h, NAME.c, NAME.slm, NAME.onnx, or an Arduino library's folder"},
         {"check", "DATA...", "Report how the exported answers differ from the model's on DATA"}},
    .examples = {"export model.json -o pump.h",
                 "export model.json -o pump.c --precision int8 --check test.csv",
                 "export model.json -o pump.slm --precision int8",
                 "export model.json -o Pump --format arduino --precision int8 --optimise speed"},
    .run = run,
};
