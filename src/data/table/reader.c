#include "data/table/reader.h"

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

bool slm_pass_bad_line(slm_stream *stream, size_t length, bool has_rows, slm_ctx *ctx)
{
    slm_source *source = &stream->source;
    bool cut = source->unterminated && length == source->length && (has_rows || stream->batches);
    if (!cut && !ctx->call->options->bad_rows)
        return false;
    slm_count_skipped(stream, cut ? SLM_CUT_ROW : SLM_BAD_ROWS, source->line);
    slm_source_skip(source, length, 1);
    return true;
}

slimelm_status slm_read_lines(slm_stream *stream, slimelm_table *table, size_t rows, slm_ctx *ctx)
{
    slm_source *source = &stream->source;
    while (table->rows < rows) {
        size_t length;
        SLM_TRY(slm_next_line(source, stream->format->comment, &length, ctx));
        if (!length)
            break;
        SLM_TRY(slm_table_reserve(table, 1, 0, ctx));
        slimelm_status status = stream->format->read_row(stream, table, ctx);
        if (table->stores->failed)
            return slm_no_memory(ctx);
        if (status == SLIMELM_EDATA && slm_pass_bad_line(stream, length, table->rows, ctx)) {
            for (slm_column *c = table->columns; c < table->columns + table->count; c++)
                c->entries -= c->entries && c->rows[c->entries - 1] == table->rows;
            continue;
        }
        if (status == SLIMELM_EDATA && ctx->err && !stream->advised) {
            slimelm_error cause = *ctx->err;
            slm_record_error(ctx, status, "%s" SLM_BAD_ROW_ADVICE, cause.message);
        }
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
