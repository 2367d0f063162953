/* Text for people: notes and progress on standard error, and results on standard output. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "cli.h"

/* Sends the library's notes, and its progress if standard error is a terminal, to the user. */
void cli_listen(slimelm_options *options);

/* Call this before printing anything to the terminal. The functions below do. */
void cli_clear_progress(void);

/* Prints "PREFIX: TEXT" on standard error. */
void cli_tell(const char *prefix, const char *text);

/* With every control character escaped. The first adds a line break. */
void cli_print_json(const json_t *value);
void cli_write_json(FILE *out, const json_t *value);

/* Text in aligned columns. Control characters in it are shown as '?'. */
typedef struct {
    const char *align; /* 'l' or 'r' for each column; the last letter repeats */
    json_t *rows;
} cli_grid;

/* Starts a row, or adds to the last one. A tab in `format` starts another cell. */
void cli_row(cli_grid *grid, const char *format, ...) SLM_PRINTF(2, 3);
void cli_cells(cli_grid *grid, const char *format, ...) SLM_PRINTF(2, 3);

/* Adds a cell of the user's text, or of a number; NAN is shown as "-". */
void cli_text_cell(cli_grid *grid, const char *text);
void cli_number_cell(cli_grid *grid, const char *format, double value);

/* Ends a row with text that may run past its column. */
void cli_last_cell(cli_grid *grid, const char *text);

/* Adds a cell such as "3: a, b, c" for an array of strings, cut short if it is long. */
void cli_list_cell(cli_grid *grid, const json_t *names);
void cli_sample_cell(cli_grid *grid, const json_t *some_names, size_t count);

/* Prints the grid, and empties it. */
void cli_print_grid(cli_grid *grid);

#endif
