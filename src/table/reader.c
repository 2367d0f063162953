#include "table/reader.h"

#include <string.h>

enum { LINES_PER_CHECK = 4096 };

slimelm_status slm_next_line(slm_source *source, char comment, size_t *length, slm_ctx *ctx)
{
    for (;;) {
        const char *end;
        SLM_TRY(slm_source_line(source, &end, ctx));
        *length = end ? (size_t)(end + 1 - source->text) : 0;
        const char *first = source->text + strspn(source->text, " \t\x1a");
        if (!end || (first < end && *first != comment))
            return SLIMELM_OK;
        slm_source_skip(source, *length, 1);
    }
}

slimelm_status slm_read_lines(slm_stream *stream, slimelm_table *table, size_t rows, char comment,
                              slm_row_fn *read_row, slm_ctx *ctx)
{
    slm_source *source = &stream->source;
    while (table->rows < rows) {
        size_t length;
        SLM_TRY(slm_next_line(source, comment, &length, ctx));
        if (!length)
            break;
        SLM_TRY(slm_table_reserve(table, 1, 0, ctx));
        slimelm_status status = read_row(stream, table, ctx);
        if (table->stores->failed)
            return slm_no_memory(ctx);
        SLM_TRY(slm_explain(ctx, status, "%.200s, line %zu", source->name, source->line));
        table->lines[table->rows++] = source->line;
        slm_source_skip(source, length, 1);
        if (table->rows % LINES_PER_CHECK)
            continue;
        SLM_TRY(slm_table_check_memory(table, 0, ctx));
        if (rows == SIZE_MAX)
            SLM_TRY(slm_progress(ctx, "reading", slm_source_fraction(source)));
    }
    return SLIMELM_OK;
}
