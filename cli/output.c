#include "output.h"

#include "base/platform/command.h"
#include "base/platform/replace.h"
#include "console.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The files that wait for the commit, and the folders that were made for them. These change only
 * while interrupts are held. */
enum { MOST_OUTPUTS = 16 };
static slm_replacement unfinished[MOST_OUTPUTS];
static char made_folders[MOST_OUTPUTS][SLM_PATH_ROOM];
static size_t unfinished_count, made_count;

static void remove_made_folders(void)
{
    while (made_count)
        slm_remove_folder(made_folders[--made_count]);
}

static void remove_drafts(void)
{
    for (size_t i = 0; i < unfinished_count; i++)
        if (*unfinished[i].draft)
            slm_remove_file(unfinished[i].draft);
    remove_made_folders();
}

void cli_catch_signals(void)
{
    slm_on_interrupt(remove_drafts);
}

static void abandon_last(void)
{
    slm_hold_interrupts();
    slm_replacement_abandon(&unfinished[--unfinished_count]);
    slm_allow_interrupts();
}

void cli_discard_output(void)
{
    while (unfinished_count)
        abandon_last();
    slm_hold_interrupts();
    remove_made_folders();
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
    for (size_t i = 0; i < json_array_size(call->named); i++)
        if (is_same_file(json_string_value(json_array_get(call->named, i)), output))
            return true;
    return false;
}

/* Adds `path` to the unfinished files. */
static slimelm_status begin(cli_call *call, const char *path, FILE **out)
{
    slm_file_facts old;
    if (unfinished_count == MOST_OUTPUTS)
        return cannot_write(call, path, EMFILE);
    /* Opening a pipe waits for its reader, and leaves no file to remove. */
    bool may_wait = slm_path_facts(path, &old) == 0 && old.kind != SLM_FILE_ORDINARY;
    slm_replacement *next = &unfinished[unfinished_count];
    int code = may_wait ? slm_replacement_begin(next, path) : 0;
    slm_hold_interrupts();
    code = may_wait ? code : slm_replacement_begin(next, path);
    unfinished_count++;
    slm_allow_interrupts();
    *out = next->file;
    return code ? cannot_write(call, path, code) : SLIMELM_OK;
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
    SLM_TRY(begin(call, path, &trial));
    abandon_last();
    return SLIMELM_OK;
}

slimelm_status cli_open_output(cli_call *call, const char *path, FILE **out)
{
    cli_clear_progress();
    *out = stdout;
    return cli_is_standard_stream(path) ? SLIMELM_OK : begin(call, path, out);
}

slimelm_status cli_close_output(cli_call *call, const char *path, FILE *file)
{
    int code = 0;
    if (file != stdout)
        code = slm_replacement_finish(&unfinished[unfinished_count - 1]);
    else if (fflush(file) != 0 || ferror(file))
        code = errno ? errno : EIO;
    return code ? cannot_write(call, path, code) : SLIMELM_OK;
}

slimelm_status cli_commit_output(cli_call *call)
{
    size_t failed = 0;
    SLM_TRY(cli_close_output(call, NULL, stdout));
    slm_hold_interrupts();
    int code = slm_replacement_commit(unfinished, unfinished_count, &failed);
    made_count = code ? made_count : 0;
    slm_allow_interrupts();
    return code ? cannot_write(call, unfinished[failed].destination, code) : SLIMELM_OK;
}

slimelm_status cli_write_output(cli_call *call, const char *path, const void *bytes, size_t count)
{
    FILE *file;
    SLM_TRY(cli_open_output(call, path, &file));
    if (fwrite(bytes, 1, count, file) != count)
        return cannot_write(call, path, errno);
    return cli_close_output(call, path, file);
}

slimelm_status cli_write_outputs(cli_call *call, const cli_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        SLM_TRY(cli_check_output(call, files[i].path));
    for (size_t i = 0; i < count; i++)
        SLM_TRY(cli_write_output(call, files[i].path, files[i].bytes, files[i].count));
    return SLIMELM_OK;
}

static slimelm_status make_folder(cli_call *call, const char *path)
{
    slm_file_facts old;
    if (slm_path_facts(path, &old) == 0)
        return old.kind == SLM_FILE_FOLDER ? SLIMELM_OK : cannot_write(call, path, ENOTDIR);
    slm_hold_interrupts();
    int code = made_count < MOST_OUTPUTS ? slm_make_folder(path) : EMFILE;
    if (!code)
        snprintf(made_folders[made_count++], SLM_PATH_ROOM, "%s", path);
    slm_allow_interrupts();
    return code ? cannot_write(call, path, code) : SLIMELM_OK;
}

slimelm_status cli_write_folder(cli_call *call, const char *folder, const cli_file *files,
                                size_t count)
{
    for (const cli_file *file = files; file < files + count; file++) {
        char path[SLM_PATH_ROOM];
        if (!*folder || snprintf(path, sizeof path, "%s/%s", folder, file->path) >= SLM_PATH_ROOM)
            return cannot_write(call, folder, *folder ? ENAMETOOLONG : ENOENT);
        for (char *slash = path + strlen(folder); (slash = strchr(slash, '/')); *slash++ = '/') {
            *slash = '\0';
            SLM_TRY(make_folder(call, path));
        }
        SLM_TRY(cli_write_outputs(call, &(cli_file){path, file->bytes, file->count}, 1));
    }
    return SLIMELM_OK;
}

static int copy_file(const char *path, slm_replacement *to)
{
    FILE *from = slm_open_to_read(path);
    if (!from)
        return errno;
    char block[16384];
    int code = 0;
    while (!code && !feof(from)) {
        size_t got = fread(block, 1, sizeof block, from);
        code = ferror(from) ? errno : slm_replacement_write(to, block, got);
    }
    fclose(from);
    return code ? code : slm_replacement_finish(to);
}

slimelm_status cli_keep_earlier(cli_call *call, const char *path, char copy[static SLM_PATH_ROOM])
{
    slm_file_facts old;
    *copy = '\0';
    if (cli_is_standard_stream(path) || slm_path_facts(path, &old) != 0 ||
        old.kind != SLM_FILE_ORDINARY || !is_same_file(call->operands[0], &old))
        return SLIMELM_OK;
    FILE *file;
    SLM_TRY(begin(call, path, &file)); /* so that the copy has the model's permissions */
    slm_replacement *kept = &unfinished[unfinished_count - 1];
    size_t number = 0;
    do
        if (snprintf(copy, SLM_PATH_ROOM, "%s.%zu", kept->destination, ++number) >= SLM_PATH_ROOM)
            return cannot_write(call, path, ENAMETOOLONG);
    while (slm_path_facts(copy, &old) == 0);
    memcpy(kept->destination, copy, SLM_PATH_ROOM);
    int code = copy_file(path, kept);
    return code ? cannot_write(call, copy, code) : SLIMELM_OK;
}

slimelm_status cli_save_model(cli_call *call, const char *path)
{
    CLI_AUTO char *text = NULL;
    SLM_TRY(slimelm_model_to_json(call->model, &text, &call->err));
    return cli_write_output(call, path, text, strlen(text));
}
