/* Long recordings as one table of windows after another. Each block of rows is cut with the last
 * rows of the block before it, so that the clock and the filter have their past. */
#include "base/options.h"
#include "base/platform/files.h"
#include "data/recordings/files.h"
#include "data/recordings/lines.h"
#include "data/table/stream.h"
#include "model/read.h"

#include <slimelm/window.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_CELLS = 1 << 17, FEWEST_ROWS = 4096, SMALL_BYTES = 1 << 20 };

struct slimelm_reader {
    slm_arena memory;
    const slimelm_model *model;
    slimelm_options *options;
    const char **paths;
    size_t count, next;
    bool whole, failed;

    slm_stream *stream;  /* of the file that is being read, or NULL */
    slimelm_table *kept; /* its rows that the next block needs, or NULL */
    slm_resumption from;
    bool begun, order_noted; /* of that file: it has given a table; its order has been noted */
    slm_mending mending;
    bool *strange; /* for each channel, whether it has been noted as such */
    slm_carry carry;
};

void slimelm_reader_free(slimelm_reader *reader)
{
    if (!reader)
        return;
    slm_stream_close(reader->stream);
    slimelm_table_free(reader->kept);
    slimelm_options_free(reader->options);
    slm_carry_free(&reader->carry);
    slm_arena_free(&reader->memory);
    free(reader);
}

static void release(slimelm_reader **reader)
{
    slimelm_reader_free(*reader);
}

/* Small files are quicker to cut together, and intervals are checked against whole recordings. */
static bool is_read_whole(const slimelm_reader *r)
{
    bool large = false;
    if (!slm_model_front(r->model) || r->options->labels)
        return true;
    for (size_t k = 0; k < r->count; k++) {
        slm_file_facts facts = {.kind = SLM_FILE_PIPE};
        if (strcmp(r->paths[k], "-") != 0 &&
            (slm_path_facts(r->paths[k], &facts) != 0 || facts.kind == SLM_FILE_FOLDER))
            return true;
        large |= facts.kind != SLM_FILE_ORDINARY || facts.bytes >= SMALL_BYTES;
    }
    return !large;
}

slimelm_status slimelm_reader_open(const slimelm_model *model, const char *const *paths,
                                   size_t count, const slimelm_options *options,
                                   slimelm_reader **out, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (out)
        *out = NULL;
    bool whole = model && paths && count && out;
    for (size_t k = 0; whole && k < count; k++)
        whole = paths[k] != NULL;
    if (!whole)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "the model, the paths and the output must not be NULL");
    SLM_SCOPED(slimelm_reader *, r, release);
    if (!(r = calloc(1, sizeof *r)))
        return slm_no_memory(ctx);
    r->model = model;
    r->count = count;
    SLM_TRY(slm_options_copy(ctx->call->options, &r->options, ctx));
    SLM_NEW(ctx, &r->memory, r->paths, count);
    for (size_t k = 0; k < count; k++)
        SLM_COPY(ctx, &r->memory, r->paths[k], paths[k], strlen(paths[k]) + 1);
    r->whole = is_read_whole(r);
    if (!r->whole)
        SLM_NEW(ctx, &r->memory, r->strange, slm_model_front(model)->channel_count);
    *out = r;
    r = NULL;
    return SLIMELM_OK;
}

/* Adds up to `rows` more of the file to those that were kept. */
static slimelm_status read_more(slimelm_reader *r, size_t rows, slm_ctx *ctx)
{
    const slm_encoder *encoder = &r->model->encoder;
    SLM_SCOPED(slimelm_table *, batch, slm_table_release);
    slimelm_table *joined;
    SLM_TRY(slm_stream_next(r->stream, rows, &batch, ctx));
    if (!batch)
        return SLIMELM_OK;
    SLM_TRY(slm_join_rows(r->kept, batch, r->paths[r->next - 1],
                          encoder->target_count ? encoder->targets[0].name : NULL, &joined, ctx));
    slimelm_table_free(r->kept);
    r->kept = joined;
    return SLIMELM_OK;
}

/* A file with a window on each line is unfolded whole. */
static slimelm_status unfold_any_lines(slimelm_reader *r, slm_ctx *ctx)
{
    const slm_front *front = slm_model_front(r->model);
    const slm_encoder *encoder = &r->model->encoder;
    slm_known_lines lines = {front->length, front->columns,
                             encoder->target_count ? encoder->targets[0].name : NULL};
    if (!slm_may_hold_lines(r->kept, &lines))
        return SLIMELM_OK;
    while (!slm_stream_ended(r->stream))
        SLM_TRY(read_more(r, SIZE_MAX, ctx));
    return slm_unfold_if_lines(&r->kept, &lines, ctx);
}

/* A row of such a log may belong anywhere before it, so the rest must be read at once. */
static bool is_far_out_of_order(const slm_timeline *time)
{
    return time->reversed || time->interleaved || 16 * time->late > time->order.count;
}

static slimelm_status start_block(slimelm_reader *r, slm_cut *cut, slm_ctx *ctx)
{
    slm_ctx again = *ctx; /* what the columns are has been said */
    again.quiet = true;
    bool first = !r->kept;
    SLM_TRY(read_more(
        r, slm_max(BLOCK_CELLS / slm_max(slm_stream_columns(r->stream), 1), FEWEST_ROWS), ctx));
    if (first)
        SLM_TRY(unfold_any_lines(r, ctx));
    SLM_TRY(slm_start_cut_for(r->model, r->kept, cut, first ? ctx : &again));
    if (!first && !r->order_noted)
        slm_note_order(&cut->time, ctx);
    r->order_noted |= cut->time.copy != NULL;
    while (is_far_out_of_order(&cut->time) && !slm_stream_ended(r->stream)) {
        slm_cut_free(cut);
        *cut = (slm_cut){0};
        while (!slm_stream_ended(r->stream))
            SLM_TRY(read_more(r, SIZE_MAX, ctx));
        SLM_TRY(slm_start_cut_for(r->model, r->kept, cut, &again));
    }
    cut->more = !slm_stream_ended(r->stream);
    cut->among_files = r->count > 1;
    cut->from = r->from;
    cut->mending = r->mending;
    return SLIMELM_OK;
}

/* Keeps what the next block needs, or else closes the file. */
static slimelm_status end_block(slimelm_reader *r, const slm_cut *cut, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_table *, kept, slm_table_release);
    size_t rows = slimelm_table_rows(cut->table);
    if (cut->more)
        SLM_TRY(slm_table_reorder(cut->table, (slm_rows){NULL, rows - cut->to.rows, cut->to.rows},
                                  &kept, ctx));
    else if (r->next == r->count)
        SLM_TRY(slm_cut_conclude(cut, ctx));
    r->from = cut->to;
    r->mending = cut->mending;
    slimelm_table *used = r->kept;
    r->kept = kept;
    kept = used;
    if (!cut->more) {
        slm_stream_close(r->stream);
        r->stream = NULL;
    }
    return SLIMELM_OK;
}

/* Gives NULL if the block completes no window. */
static slimelm_status cut_block(slimelm_reader *r, slimelm_table **out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_cut, cut, slm_cut_free);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    if (!r->stream) {
        SLM_TRY(slm_open_unlabelled(r->paths[r->next++], &r->stream, ctx));
        r->begun = r->order_noted = false;
    }
    slm_windows *windows;
    SLM_TRY(start_block(r, &cut, ctx));
    SLM_TRY(slm_cut_block(&cut, &table, &windows, ctx));
    SLM_TRY(end_block(r, &cut, ctx));
    if (!table)
        return SLIMELM_OK;
    SLM_TRY(slm_add_forecast(&cut, &slm_model_front(r->model)->forecast, table, ctx));
    windows->follows = r->begun;
    windows->carry = &r->carry;
    r->carry.table++;
    r->begun = true;
    SLM_TRY(slm_note_strange_channels(slm_model_front(r->model), table, r->strange, ctx));
    *out = table;
    table = NULL;
    return SLIMELM_OK;
}

slimelm_status slimelm_reader_next(slimelm_reader *reader, slimelm_table **out, slimelm_error *err)
{
    SLM_ENTER(ctx, reader ? reader->options : NULL, err);
    if (out)
        *out = NULL;
    if (!reader || !out || reader->failed)
        return slm_fail(ctx, SLIMELM_EINVAL, "%s",
                        reader && out ? "the reader has failed, and can only be freed"
                                      : "the reader and the output must not be NULL");
    slimelm_status status = SLIMELM_OK;
    if (reader->whole && reader->next < reader->count) {
        reader->next = reader->count;
        status = slimelm_table_read_files(reader->model, reader->paths, reader->count,
                                          reader->options, out, err);
    }
    slimelm_options reading = slm_encoder_reading(&reader->model->encoder, reader->options);
    ctx->call->options = &reading;
    while (status == SLIMELM_OK && !*out && (reader->stream || reader->next < reader->count))
        status = cut_block(reader, out, ctx);
    reader->failed = status != SLIMELM_OK;
    return status;
}
