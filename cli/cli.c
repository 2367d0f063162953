#include "cli.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

const cli_command *const cli_commands[] = {
#define COMMAND(name) &cli_##name,
#include "commands.def"
#undef COMMAND
    NULL};

void cli_free(void *pointer)
{
    void *block;
    memcpy(&block, pointer, sizeof block);
    free(block);
}

const char *cli_value(const cli_call *call, const char *name)
{
    return json_string_value(json_object_get(call->given, name));
}

slimelm_status cli_fraction(cli_call *call, const char *name, double *out)
{
    const char *text = cli_value(call, name);
    if (!text)
        return SLIMELM_OK;
    char *end;
    *out = strtod(text, &end);
    if (*end || !(*out > 0 && *out < 1))
        return cli_fail(call, SLIMELM_EINVAL,
                        "--%s takes a number between 0 and 1, such as 0.9, not '%s'", name, text);
    return SLIMELM_OK;
}

slimelm_status cli_load_model_and_table(cli_call *call)
{
    SLM_TRY(slimelm_model_load(call->operands[0], &call->model, &call->err));
    return cli_read_data(call);
}

slimelm_status cli_read_data(cli_call *call)
{
    return slimelm_table_read_files(call->model, call->data, call->data_count, call->options,
                                    &call->table, &call->err);
}

void cli_record_error(cli_call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(call->err.message, sizeof call->err.message, format, arguments);
    va_end(arguments);
}

void (*cli_before_abort)(void);

void *cli_need(void *pointer)
{
    if (pointer)
        return pointer;
    cli_before_abort();
    fputs("slimelm: out of memory for the results; use fewer rows or columns\n", stderr);
    _Exit(EXIT_FAILURE);
}

json_t *cli_take_json(char *text)
{
    json_t *value = cli_need(json_loads(text, JSON_ALLOW_NUL, NULL));
    slimelm_free(text);
    return value;
}

const char *cli_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double cli_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
