#include "train/online/feed.h"

#include "data/roles/rows.h"
#include "fit/examples.h"

#include <string.h>

/* What the program itself takes, as measured. */
enum { PROCESS_BYTES = 12000000 };

double slm_spare_memory(const slm_ctx *ctx)
{
    double limit = slm_memory_limit(ctx);
    return fmax(limit - PROCESS_BYTES, limit / 4);
}

size_t slm_rows_in_batch(const slm_stream *stream, double bytes, const slm_ctx *ctx)
{
    bytes = fmin(bytes, slm_spare_memory(ctx) / 3);
    return slm_max((size_t)(bytes / SLM_CELL_BYTES) / slm_max(slm_stream_columns(stream), 1), 1024);
}

static slimelm_status keep_normal(const slm_encoder *encoder, slm_arena *arena,
                                  slm_batch_rows *batch, slm_ctx *ctx)
{
    double *truth;
    bool *other;
    SLM_NEW(ctx, arena, truth, batch->rows.count);
    SLM_NEW(ctx, arena, other, batch->rows.count);
    SLM_TRY(slm_read_targets(encoder, batch->table, batch->rows, truth, ctx));
    for (size_t i = 0; i < batch->rows.count; i++)
        other[i] = truth[i] != 0;
    return slm_weighed_rows(batch->table, batch->rows, other, SLM_NO_COLUMN, arena, &batch->rows,
                            ctx);
}

slimelm_status slm_feed_select(const slimelm_accumulator *a, const slimelm_table *table,
                               slm_arena *arena, slm_batch_rows *out, slm_ctx *ctx)
{
    const slm_encoder *encoder = slm_accumulator_encoder(a);
    *out = (slm_batch_rows){.table = table, .weights = SLM_NO_COLUMN};
    if (a->weights)
        SLM_TRY(slm_match_column(encoder, table, a->weights, a->weights_place, &out->weights, ctx));
    SLM_TRY(
        slm_usable_rows(encoder, table, slm_all_rows(table), out->weights, arena, &out->rows, ctx));
    return encoder->normal ? keep_normal(encoder, arena, out, ctx) : SLIMELM_OK;
}

slimelm_status slm_feed_screen(slimelm_accumulator *a, slm_arena *arena, slm_batch_rows *batch,
                               slm_ctx *ctx)
{
    return slm_screen_later_rows(&a->encoder, a->rows, &a->wild_notes, batch->table, arena,
                                 &batch->rows, ctx);
}

slimelm_status slm_feed_limit(const slimelm_accumulator *a, slm_arena *arena, slm_batch_rows *batch,
                              slm_ctx *ctx)
{
    return a->limits ? slm_rows_within_limits(slm_accumulator_encoder(a), a->limits, batch->table,
                                              arena, &batch->rows, ctx)
                     : SLIMELM_OK;
}

slimelm_status slm_feed_start(const slimelm_table *table, const slm_roles *roles,
                              const slimelm_options *options, bool surveys,
                              slimelm_accumulator **out, slm_ctx *ctx)
{
    SLM_TRY(slm_accumulator_for_table(options, table, roles, SLM_PHASE_SUMMARY, out, ctx));
    (*out)->surveys = surveys;
    return slm_summary_start(table, roles, &(*out)->summary, ctx);
}

slimelm_status slm_feed_encode(const slimelm_accumulator *a, slm_batch_rows batch, slm_data *out,
                               slm_ctx *ctx)
{
    SLM_TRY(slm_encode(&a->encoder, batch.table, batch.rows, batch.weights, out, ctx));
    slm_scale_weights(out, a->weight_factor);
    return a->class_weight ? slm_weigh_classes(out, a->class_weight, ctx) : SLIMELM_OK;
}

slimelm_status slm_feed_second(const slimelm_accumulator *first, slm_batch_rows sample,
                               size_t capacity, slimelm_accumulator **out, slm_ctx *ctx)
{
    SLM_TRY(slm_accumulator_second(first, capacity, out, ctx));
    slimelm_accumulator *a = *out;
    if (a->phase == SLM_PHASE_SAMPLE)
        return SLIMELM_OK;
    SLM_SCOPED(slm_data, data, slm_data_free);
    if (a->phase == SLM_PHASE_SQUARES && a->options->draw == SLM_DRAW_UNIFORM)
        sample.rows.count = 0;
    SLM_TRY(slm_feed_encode(a, sample, &data, ctx));
    return slm_accumulator_draw(a, &first->summary, &data, ctx);
}

static slimelm_status follow(slimelm_accumulator *a, slm_batch_rows batch, slm_ctx *ctx)
{
    SLM_SCOPED(slm_summary, seen, slm_summary_free);
    SLM_TRY(slm_encoder_copy(&a->encoder, &seen.outline, ctx));
    SLM_NEW(ctx, &seen.memory, seen.columns, a->encoder.input_count + a->encoder.target_count);
    SLM_TRY(slm_summary_add(&seen, batch.table, batch.rows, batch.weights, ctx));
    return slm_accumulator_follow(a, &seen, ctx);
}

slimelm_status slm_feed(slimelm_accumulator *a, slm_batch_rows batch, bool unseen, slm_ctx *ctx)
{
    slm_rows rows = batch.rows;
    if (a->phase == SLM_PHASE_SUMMARY) {
        a->rows += rows.count;
        SLM_TRY(slm_summary_add(&a->summary, batch.table, rows, batch.weights, ctx));
        return a->surveys
                   ? slm_add_to_survey(&a->summary.outline, batch.table, rows, &a->survey, ctx)
                   : SLIMELM_OK;
    }
    if (unseen)
        SLM_TRY(follow(a, batch, ctx));
    slm_ctx inner = *ctx;
    inner.quiet |= unseen; /* following has noted the new categories, once for all batches */
    /* Categories can make a row far wider, so encode at most 32 MB at a time. */
    size_t most = slm_max(4000000 / (a->encoder.features + 1), 256);
    for (size_t first = 0; first < rows.count; first += most) {
        SLM_SCOPED(slm_data, data, slm_data_free);
        batch.rows = slm_rows_part(rows, first, slm_min(most, rows.count - first));
        SLM_TRY(slm_feed_encode(a, batch, &data, &inner));
        SLM_TRY(slm_accumulator_add(a, &data, &inner));
    }
    return SLIMELM_OK;
}

slimelm_status slm_feed_stream(slimelm_accumulator *a, slm_stream *stream, bool unseen,
                               slm_ctx *ctx)
{
    size_t size = slm_rows_in_batch(stream, 24e6, ctx), skipped = 0, widest = 0;
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    for (;;) {
        SLM_SCOPED(slimelm_table *, batch, slm_table_release);
        SLM_ARENA(scratch);
        slm_batch_rows usable;
        SLM_TRY(slm_progress(ctx, a->phase == SLM_PHASE_SUMMARY ? "scanning" : "reading",
                             slm_stream_fraction(stream)));
        SLM_TRY(slm_stream_next(stream, size, &batch, ctx));
        if (!batch)
            break;
        SLM_TRY(slm_feed_select(a, batch, &scratch, &usable, ctx));
        skipped += slimelm_table_rows(batch) - usable.rows.count;
        SLM_TRY(unseen ? slm_feed_screen(a, &scratch, &usable, ctx)
                       : slm_feed_limit(a, &scratch, &usable, ctx));
        SLM_TRY(slm_feed(a, usable, unseen, unseen ? ctx : &quiet));
        if (slm_table_index_base(batch) >= 0)
            widest = slm_table_columns(batch);
    }
    if (a->phase == SLM_PHASE_SUMMARY)
        return SLIMELM_OK;
    if (!a->encoder.normal)
        slm_note_skipped(skipped, a->weights != NULL, ctx);
    if (widest > a->encoder.columns)
        slm_note(ctx, "left out the %zu highest indices, which the first rows did not have",
                 widest - a->encoder.columns);
    return SLIMELM_OK;
}
