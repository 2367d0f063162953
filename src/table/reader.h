/* What each file format provides. */
#ifndef SLM_TABLE_READER_H
#define SLM_TABLE_READER_H

#include "core/options.h"
#include "table/columns.h"
#include "table/source.h"
#include "table/stream.h"

typedef struct {
    const char *name;
    uint64_t options; /* the reading options that apply to it */

    /* Whether the start of the source looks like this format. */
    bool (*recognise)(const slm_source *source);

    /* Reads up to the first row, and gives `shape` its columns and origin. */
    slimelm_status (*open)(slm_stream *stream, slm_ctx *ctx);

    /* Adds rows until the table has `rows` or the file ends. */
    slimelm_status (*read)(slm_stream *stream, slimelm_table *table, size_t rows, slm_ctx *ctx);
} slm_format;

struct slm_stream {
    slm_arena memory;
    slm_source source;
    const slm_format *format;
    void *state;          /* the format's, in `memory` */
    slimelm_table *shape; /* the columns, with no rows */
    size_t batches;
    bool ended;
};

extern const slm_format slm_format_delimited, slm_format_libsvm, slm_format_arff, slm_format_xlsx;

#endif
