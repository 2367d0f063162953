/* From tables and streams to accumulators. A batch goes one way: it is summarised or encoded here,
 * and the accumulator never sees the table. */
#ifndef SLM_TRAIN_ONLINE_FEED_H
#define SLM_TRAIN_ONLINE_FEED_H

#include "data/table/stream.h"
#include "train/online/accumulator.h"

/* The rows of a table that an accumulator can use. */
typedef struct {
    const slimelm_table *table;
    slm_rows rows;  /* those with their targets and some weight */
    size_t weights; /* a column number, or SLM_NO_COLUMN */
} slm_batch_rows;

static inline slm_batch_rows slm_batch_of_roles(const slimelm_table *table, const slm_roles *roles)
{
    return (slm_batch_rows){table, roles->rows, roles->weights};
}

/* The batch of a later table. Its rows are allocated in `arena`. */
slimelm_status slm_feed_select(const slimelm_accumulator *a, const slimelm_table *table,
                               slm_arena *arena, slm_batch_rows *out, slm_ctx *ctx);

/* For a batch that no first pass has seen: leaves out the rows that have wild cells, and gives the
 * accumulator any new error codes. */
slimelm_status slm_feed_screen(slimelm_accumulator *a, slm_arena *arena, slm_batch_rows *batch,
                               slm_ctx *ctx);

/* For any other: leaves out the rows in which the survey found glitches. */
slimelm_status slm_feed_limit(const slimelm_accumulator *a, slm_arena *arena, slm_batch_rows *batch,
                              slm_ctx *ctx);

/* An empty first pass. If it `surveys`, the roles are those of slm_assign_surveyed_roles. */
slimelm_status slm_feed_start(const slimelm_table *table, const slm_roles *roles,
                              const slimelm_options *options, bool surveys,
                              slimelm_accumulator **out, slm_ctx *ctx);

/* slm_accumulator_second, with its nodes drawn from `sample`. */
slimelm_status slm_feed_second(const slimelm_accumulator *first, slm_batch_rows sample,
                               size_t capacity, slimelm_accumulator **out, slm_ctx *ctx);

slimelm_status slm_feed_encode(const slimelm_accumulator *a, slm_batch_rows batch, slm_data *out,
                               slm_ctx *ctx);

/* Adds a batch. It is `unseen` if the first pass did not summarise it. */
slimelm_status slm_feed(slimelm_accumulator *a, slm_batch_rows batch, bool unseen, slm_ctx *ctx);

/* Adds every row that is left in a stream. */
slimelm_status slm_feed_stream(slimelm_accumulator *a, slm_stream *stream, bool unseen,
                               slm_ctx *ctx);

/* The bytes for each cell of a batch: as text, as a number and encoded. */
enum { SLM_CELL_BYTES = 32 };

/* The memory that rows may take, and the rows of a batch of at most `bytes`. */
double slm_spare_memory(const slm_ctx *ctx);
size_t slm_rows_in_batch(const slm_stream *stream, double bytes, const slm_ctx *ctx);

#endif
