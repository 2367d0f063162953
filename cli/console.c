#include "console.h"

#include "base/json.h"
#include "base/platform/command.h"
#include "csv.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static bool bar_shown;
static double next_bar;

void cli_clear_progress(void)
{
    if (bar_shown)
        fputs("\r\033[K", stderr);
    bar_shown = false;
}

static int show_progress(void *user, const char *stage, double fraction)
{
    (void)user;
    static const char full[] = "##############################";
    const int width = sizeof full - 1;
    if (cli_clock() < next_bar)
        return 0;
    next_bar = cli_clock() + 0.1;
    fraction = fmin(fmax(fraction, 0), 1);
    fprintf(stderr, "\r[%-*.*s] %3.0f%% %.40s\033[K", width, (int)(fraction * width), full,
            100 * fraction, stage);
    bar_shown = true;
    return 0;
}

static char *printable(const char *text, size_t length)
{
    char *copy = memcpy(cli_need(calloc(length + 1, 1)), text, length);
    for (char *c = copy; *c; c++)
        memset(c, '?', cli_control_bytes(c));
    return copy;
}

void cli_tell(const char *prefix, const char *text)
{
    CLI_AUTO char *shown = printable(text, strlen(text));
    cli_clear_progress();
    fprintf(stderr, "%s: ", prefix);
    fputs(shown, stderr); /* in one write, since a console may not join the bytes of a character */
    putc('\n', stderr);
}

static void show_note(void *user, const char *note)
{
    (void)user;
    cli_tell("note", note);
}

void cli_listen(slimelm_options *options)
{
    slimelm_options_on_note(options, show_note, NULL);
    next_bar = cli_clock() + 0.5;
    if (slm_obeys_escapes(stderr))
        slimelm_options_on_progress(options, show_progress, NULL);
}

void cli_write_json(FILE *out, const json_t *value)
{
    SLM_TEXT(text);
    slm_json_write(&text, value);
    fputs(cli_need(text.failed ? NULL : text.data), out);
}

void cli_print_json(const json_t *value)
{
    cli_clear_progress();
    cli_write_json(stdout, value);
    putchar('\n');
}

static void add_cell(cli_grid *grid, const char *text, size_t length)
{
    CLI_AUTO char *shown = printable(text, length);
    json_array_append_new(json_array_get(grid->rows, json_array_size(grid->rows) - 1),
                          cli_need(json_string_nocheck(shown)));
}

static void add_cells(cli_grid *grid, const char *format, va_list arguments)
{
    char *made;
    CLI_AUTO char *text = cli_need(vasprintf(&made, format, arguments) < 0 ? NULL : made);
    for (const char *cell = text;; cell++) {
        size_t length = strcspn(cell, "\t");
        add_cell(grid, cell, length);
        cell += length;
        if (!*cell)
            break;
    }
}

void cli_row(cli_grid *grid, const char *format, ...)
{
    if (!grid->rows)
        grid->rows = cli_need(json_array());
    json_array_append_new(grid->rows, cli_need(json_array()));
    va_list arguments;
    va_start(arguments, format);
    if (format)
        add_cells(grid, format, arguments);
    va_end(arguments);
}

void cli_cells(cli_grid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_cells(grid, format, arguments);
    va_end(arguments);
}

void cli_text_cell(cli_grid *grid, const char *text)
{
    add_cell(grid, text, strlen(text));
}

void cli_last_cell(cli_grid *grid, const char *text)
{
    json_t *row = json_array_get(grid->rows, json_array_size(grid->rows) - 1);
    cli_text_cell(grid, text);
    json_array_append_new(row, json_null()); /* marks the cell before it */
}

void cli_number_cell(cli_grid *grid, const char *format, double value)
{
    if (isnan(value))
        cli_text_cell(grid, "-");
    else
        cli_cells(grid, format, value);
}

void cli_list_cell(cli_grid *grid, const json_t *names)
{
    cli_sample_cell(grid, names, json_array_size(names));
}

void cli_sample_cell(cli_grid *grid, const json_t *names, size_t count)
{
    char text[96];
    int length = snprintf(text, sizeof text, "%zu", count);
    for (size_t i = 0; i < count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        bool fits = name && length + strlen(name) < 64;
        length += snprintf(text + length, sizeof text - length, "%s %s", i ? "," : ":",
                           fits ? name : "...");
        if (!fits)
            break;
    }
    cli_text_cell(grid, text);
}

/* The terminal cells that UTF-8 text fills. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    for (const utf8proc_uint8_t *p = (const utf8proc_uint8_t *)text; *p;) {
        utf8proc_int32_t code;
        utf8proc_ssize_t bytes = utf8proc_iterate(p, -1, &code);
        width += bytes > 0 ? (size_t)utf8proc_charwidth(code) : 1;
        p += bytes > 0 ? bytes : 1;
    }
    return width;
}

void cli_print_grid(cli_grid *grid)
{
    size_t r, c, columns = 1, letters = strlen(grid->align);
    json_t *row, *cell;
    json_array_foreach(grid->rows, r, row)
        columns = json_array_size(row) > columns ? json_array_size(row) : columns;
    CLI_AUTO size_t *widths = cli_need(calloc(columns, sizeof *widths));
    json_array_foreach(grid->rows, r, row)
        json_array_foreach(row, c, cell) {
            bool runs_on = json_is_null(cell) || json_is_null(json_array_get(row, c + 1));
            size_t width = runs_on ? 0 : width_of(json_string_value(cell));
            widths[c] = width > widths[c] ? width : widths[c];
        }
    cli_clear_progress();
    json_array_foreach(grid->rows, r, row) {
        int owed = 0; /* spaces, printed only if text follows */
        json_array_foreach(row, c, cell) {
            const char *text = json_string_value(cell);
            if (json_is_null(json_array_get(row, c + 1))) {
                printf("%*s%s", owed, "", text);
                break;
            }
            int spare = (int)(widths[c] - width_of(text));
            bool right = grid->align[c < letters ? c : letters - 1] == 'r';
            if (*text)
                printf("%*s%s", owed + (right ? spare : 0), "", text);
            owed = 2 + (*text ? (right ? 0 : spare) : owed + spare);
        }
        putchar('\n');
    }
    json_decref(grid->rows);
    grid->rows = NULL;
}
