/* What each file format provides. */
#ifndef SLM_DATA_TABLE_READER_H
#define SLM_DATA_TABLE_READER_H

#include "base/options.h"
#include "data/source/source.h"
#include "data/table/columns.h"

typedef struct slm_stream slm_stream;

typedef struct {
    const char *name;
    slm_option_set options; /* the reading options that apply to it */

    /* Whether the start of the source looks like this format; NULL if it has no marks. */
    bool (*recognise)(const slm_source *source, slm_ctx *ctx);

    /* Reads up to the first row, and gives `shape` its columns and origin. */
    slimelm_status (*open)(slm_stream *stream, slm_ctx *ctx);

    /* Adds rows until the table has `rows` or the file ends. */
    slimelm_status (*read)(slm_stream *stream, slimelm_table *table, size_t rows, slm_ctx *ctx);

    /* For slm_read_lines: sets the cells of the row after the table's last from the source's first
     * line, which does not start with `comment`. */
    slimelm_status (*read_row)(slm_stream *stream, slimelm_table *table, slm_ctx *ctx);
    char comment;

    /* Frees what `state` holds outside the stream's arena; may be NULL. */
    void (*close)(slm_stream *stream);
} slm_format;

typedef enum {
    SLM_EMPTY_ROWS,
    SLM_COMMENTS,
    SLM_HEADINGS,
    SLM_BAD_ROWS,
    SLM_CUT_ROW,
    SLM_SKIPS
} slm_skip;

struct slm_stream {
    slm_arena memory;
    slm_source source;
    const slm_format *format;
    void *state;          /* the format's, in `memory` */
    slimelm_table *shape; /* the columns, with no rows */
    struct {
        size_t count, line;
    } skipped[SLM_SKIPS];
    slm_text separators; /* the number of each one's line, as a size_t, until a row follows it */
    uint32_t part;       /* how many have been followed by a row, */
    bool has_rows;       /* since the first row */
    size_t batches;
    bool ended;
    bool advised; /* the error of a row names a better remedy than skipping it */
};

/* Counts a line that is left out, for a note when the file ends. */
static inline void slm_count_skipped(slm_stream *stream, slm_skip why, size_t line)
{
    if (!stream->skipped[why].count++ || line < stream->skipped[why].line)
        stream->skipped[why].line = line;
}

/* Records that the source's first line ends a recording. */
static inline void slm_mark_separator(slm_stream *stream)
{
    slm_text_append(&stream->separators, &stream->source.line, sizeof stream->source.line);
}

/* Whether to leave out the source's first line, of `length` bytes, which is no proper row: it is
 * the half-written end of a table, or --bad-rows says so. If so, counts it and moves past it. */
bool slm_pass_bad_line(slm_stream *stream, size_t length, bool has_rows, slm_ctx *ctx);

/* Passes blank lines and comments. `length` is the next line's with its LF, or 0 at the end. */
slimelm_status slm_next_line(slm_source *source, char comment, size_t *length, slm_ctx *ctx);

/* A format's `read`, for one that has `read_row`. Adds the line's number to any error. */
slimelm_status slm_read_lines(slm_stream *stream, slimelm_table *table, size_t rows, slm_ctx *ctx);

/* Whether a number is within the limits of --rate. */
static inline bool slm_is_rate(double rate)
{
    return rate >= 1e-9 && rate <= 1e12;
}

/* A row that is not blank. */
typedef struct {
    size_t line, offset; /* where it starts */
    size_t count;        /* of fields */
    slm_cell *cells;
    bool comment; /* or a repeated heading. `cells` leaves out the comment sign */
} slm_sample_row;

typedef struct {
    size_t first;           /* the first row of data; may be one past the sample */
    size_t columns;         /* without trailing empty ones */
    bool named_cells;       /* there is no header, and cells are written name:value */
    bool header, like_data; /* whether there is one, and whether a row could equal it */

    /* Of samples below an instrument's own header: */
    bool described;
    size_t margin;  /* first columns whose cells are remarks, and no data */
    size_t remarks; /* and further ones, after the last column */
} slm_table_layout;

/* Finds the titles and the header, and gives `shape` its columns. There is at least one row. */
slimelm_status slm_find_layout(slm_sample_row *rows, size_t count, slimelm_table *shape,
                               slm_table_layout *out, slm_ctx *ctx);

#endif
