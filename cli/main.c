/* Finds the command, runs it, and turns the outcome into a message and an exit status. */
#include "arguments.h"
#include "base/platform/command.h"
#include "console.h"
#include "generate.h"
#include "help.h"
#include "output.h"

#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

/* Jansson carries on after some failed allocations, which would give wrong output. */
static void *allocate(size_t size)
{
    return cli_need(malloc(size));
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static slimelm_status dispatch(cli_call *call, int argc, char **argv)
{
    if (strcmp(argv[0], "--version") == 0) {
        printf("slimelm %s\n", slimelm_version());
        return SLIMELM_OK;
    }
    if (strcmp(argv[0], "--generate") == 0)
        return cli_generate(call, argv[1]);
    bool help = is_help(argv[0]);
    if (help && argc == 1) {
        cli_print_overview(stdout);
        return SLIMELM_OK;
    }
    SLM_TRY(cli_find_command(call, argv[help]));
    if (!help)
        SLM_TRY(cli_parse(call, argc, argv));
    if (help || cli_value(call, "help")) {
        cli_print_help(call->command);
        return SLIMELM_OK;
    }
    cli_listen(call->options);
    return call->command->run(call);
}

static void tidy_up(void)
{
    cli_discard_output();
    cli_clear_progress();
}

int main(int argc, char **argv)
{
    cli_before_abort = tidy_up;
    cli_need(slm_start_command(&argc, &argv) ? argv : NULL);
    if (argc < 2) {
        cli_print_overview(stderr);
        return EXIT_USAGE;
    }
    json_set_alloc_funcs(allocate, free);
    cli_catch_signals();
    cli_call call = {.options = cli_need(slimelm_options_create()),
                     .given = cli_need(json_object()),
                     .named = cli_need(json_array()),
                     .lists = cli_need(json_object())};
    slimelm_status status = dispatch(&call, argc - 1, argv + 1);
    if (status == SLIMELM_OK)
        status = cli_commit_output(&call);
    tidy_up();
    if (status != SLIMELM_OK)
        cli_tell("slimelm", call.err.message);
    free(call.data);
    free(call.more_files);
    slimelm_table_free(call.table);
    slimelm_model_free(call.model);
    slimelm_options_free(call.options);
    json_decref(call.given);
    json_decref(call.lists);
    json_decref(call.named);
    return status == SLIMELM_OK       ? EXIT_SUCCESS
           : status == SLIMELM_EINVAL ? EXIT_USAGE
                                      : EXIT_FAILURE;
}
