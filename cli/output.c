#include "output.h"

#include "console.h"
#include "platform/command.h"
#include "platform/replace.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The unfinished files. These change only while interrupts are held. */
static slm_replacement *unfinished;
static size_t unfinished_count;

static void remove_drafts(void)
{
    for (size_t i = 0; i < unfinished_count; i++)
        if (*unfinished[i].draft)
            slm_remove_file(unfinished[i].draft);
}

void cli_catch_signals(void)
{
    slm_on_interrupt(remove_drafts);
}

void cli_discard_output(void)
{
    slm_hold_interrupts();
    while (unfinished_count)
        slm_replacement_abandon(&unfinished[--unfinished_count]);
    free(unfinished);
    unfinished = NULL;
    slm_allow_interrupts();
}

bool cli_is_standard_stream(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static slimelm_status cannot_write(cli_call *call, const char *path, int code)
{
    return cli_fail(call, SLIMELM_EIO, "cannot write %s: %s",
                    cli_is_standard_stream(path) ? "standard output" : path, slm_error_text(code));
}

static bool is_same_file(const char *input, const slm_file_facts *output)
{
    slm_file_facts file;
    int code = cli_is_standard_stream(input) ? slm_descriptor_facts(fileno(stdin), &file)
                                             : slm_path_facts(input, &file);
    return !code && file.device == output->device && file.number == output->number;
}

static bool is_input(const cli_call *call, const slm_file_facts *output)
{
    for (size_t i = call->command->rewrites; i < CLI_MAX_OPERANDS; i++)
        if (call->operands[i] && is_same_file(call->operands[i], output))
            return true;
    for (size_t i = 1; i < call->data_count; i++)
        if (is_same_file(call->data[i], output))
            return true;
    for (size_t i = 0; i < CLI_MAX_FLAGS; i++) {
        const cli_flag *flag = &call->command->flags[i];
        if (flag->argument && strcmp(flag->argument, "DATA") == 0 && cli_value(call, flag->name) &&
            is_same_file(cli_value(call, flag->name), output))
            return true;
    }
    return false;
}

/* Adds `path` to the unfinished files, of which there will be `most`. */
static slimelm_status begin(cli_call *call, const char *path, size_t most, FILE **out)
{
    slm_file_facts old;
    if (!unfinished)
        unfinished = cli_need(calloc(most, sizeof *unfinished));
    /* Opening a pipe waits for its reader, and leaves no file to remove. */
    bool may_wait = slm_path_facts(path, &old) == 0 && old.kind != SLM_FILE_ORDINARY;
    slm_replacement *next = &unfinished[unfinished_count];
    int code = may_wait ? slm_replacement_begin(next, path) : 0;
    slm_hold_interrupts();
    code = may_wait ? code : slm_replacement_begin(next, path);
    unfinished_count++;
    slm_allow_interrupts();
    *out = next->file;
    if (code)
        cli_discard_output();
    return code ? cannot_write(call, path, code) : SLIMELM_OK;
}

static int commit(size_t *failed)
{
    for (size_t i = 0; i < unfinished_count; i++)
        fflush(unfinished[i].file); /* a pipe may wait here; an error is remembered */
    slm_hold_interrupts();
    int code = slm_replacement_commit(unfinished, unfinished_count, failed);
    slm_allow_interrupts();
    cli_discard_output();
    return code;
}

slimelm_status cli_check_output(cli_call *call, const char *path)
{
    if (cli_is_standard_stream(path))
        return SLIMELM_OK;
    slm_file_facts old;
    int code = slm_path_facts(path, &old);
    if (!code) {
        code = old.kind == SLM_FILE_FOLDER ? EISDIR : slm_check_writable(path);
        if (!code && old.kind != SLM_FILE_ORDINARY)
            return SLIMELM_OK;
        if (!code && is_input(call, &old))
            return cli_fail(call, SLIMELM_EINVAL, "%s is an input, and the output would replace it",
                            path);
    }
    if (code && code != ENOENT)
        return cannot_write(call, path, code);
    FILE *trial;
    CLI_TRY(begin(call, path, 1, &trial));
    cli_discard_output();
    return SLIMELM_OK;
}

slimelm_status cli_open_output(cli_call *call, const char *path, FILE **out)
{
    cli_clear_progress();
    *out = stdout;
    return cli_is_standard_stream(path) ? SLIMELM_OK : begin(call, path, 1, out);
}

slimelm_status cli_close_output(cli_call *call, const char *path, FILE *file)
{
    int code = 0;
    if (file != stdout)
        code = commit(&(size_t){0});
    else if (fflush(file) != 0 || ferror(file))
        code = errno ? errno : EIO;
    return code ? cannot_write(call, path, code) : SLIMELM_OK;
}

slimelm_status cli_write_output(cli_call *call, const char *path, const void *bytes, size_t count)
{
    FILE *file;
    CLI_TRY(cli_open_output(call, path, &file));
    fwrite(bytes, 1, count, file);
    return cli_close_output(call, path, file);
}

slimelm_status cli_write_outputs(cli_call *call, const cli_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CLI_TRY(cli_check_output(call, files[i].path));
    if (count == 1)
        return cli_write_output(call, files->path, files->bytes, files->count);
    for (size_t i = 0; i < count; i++) {
        FILE *file;
        CLI_TRY(begin(call, files[i].path, count, &file));
        fwrite(files[i].bytes, 1, files[i].count, file);
    }
    size_t failed = 0;
    int code = commit(&failed);
    return code ? cannot_write(call, files[failed].path, code) : SLIMELM_OK;
}

/* Makes the folders of `path` from its byte `first` on, and adds the new ones to `made`. Writing
 * the file reports any that could not be made. */
static void make_folders(char *path, size_t first, json_t *made)
{
    for (char *slash = path + first; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        if (slm_make_folder(path) == 0)
            json_array_append_new(made, cli_need(json_string_nocheck(path)));
    }
}

slimelm_status cli_write_folder(cli_call *call, const char *folder, const cli_file *files,
                                size_t count)
{
    CLI_AUTO cli_file *placed = cli_need(calloc(count, sizeof *placed));
    CLI_AUTO char(*paths)[SLM_PATH_ROOM] = cli_need(calloc(count, sizeof *paths));
    json_auto_t *made = cli_need(json_array());
    for (size_t i = 0; i < count; i++) {
        placed[i] = (cli_file){paths[i], files[i].bytes, files[i].count};
        if (!*folder ||
            snprintf(paths[i], SLM_PATH_ROOM, "%s/%s", folder, files[i].path) >= SLM_PATH_ROOM)
            return cannot_write(call, folder, *folder ? ENAMETOOLONG : ENOENT);
    }
    for (size_t i = 0; i < count; i++)
        make_folders(paths[i], strlen(folder), made);
    slimelm_status status = cli_write_outputs(call, placed, count);
    for (size_t i = json_array_size(made); status != SLIMELM_OK && i--;)
        slm_remove_folder(json_string_value(json_array_get(made, i)));
    return status;
}

slimelm_status cli_save_model(cli_call *call, const char *path)
{
    CLI_AUTO char *text = NULL;
    CLI_TRY(slimelm_model_to_json(call->model, &text, &call->err));
    return cli_write_output(call, path, text, strlen(text));
}
