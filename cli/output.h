/* Output files, which are either whole or as they were, whatever stops the command. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "base/platform/files.h"
#include "cli.h"

/* Arranges that Ctrl-C or a signal removes unfinished output before it ends the process. */
void cli_catch_signals(void);

/* Refuses a path that cannot be written, or that is one of the command's inputs. */
slimelm_status cli_check_output(cli_call *call, const char *path);

/* One output is open at a time. NULL and "-" are standard output. Nothing appears at `path` until
 * cli_commit_output succeeds, unless it is a device or a pipe. */
slimelm_status cli_open_output(cli_call *call, const char *path, FILE **out);
slimelm_status cli_close_output(cli_call *call, const char *path, FILE *file);

/* A command's last step: flushes standard output, and then puts all its files in place or none. */
slimelm_status cli_commit_output(cli_call *call);

/* Removes the files and folders that were made and not committed. */
void cli_discard_output(void);

/* Opens, writes and closes. */
slimelm_status cli_write_output(cli_call *call, const char *path, const void *bytes, size_t count);
slimelm_status cli_save_model(cli_call *call, const char *path);

/* If `path` is the file of the command's first operand, saves a copy of that beside it, under the
 * first free name of PATH.1, PATH.2 and so on. Otherwise `copy` is "". */
slimelm_status cli_keep_earlier(cli_call *call, const char *path, char copy[static SLM_PATH_ROOM]);

typedef struct {
    const char *path;
    const void *bytes;
    size_t count;
} cli_file;

/* Checks each path as cli_check_output does, and then writes each file. */
slimelm_status cli_write_outputs(cli_call *call, const cli_file *files, size_t count);

/* The same, for paths such as "src/m.h" inside `folder`. Makes the folders that are not there. */
slimelm_status cli_write_folder(cli_call *call, const char *folder, const cli_file *files,
                                size_t count);

bool cli_is_standard_stream(const char *path);

#endif
