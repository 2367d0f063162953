/* Tables: named, typed columns, from a file or from the caller's memory. */
#ifndef SLIMELM_TABLE_H
#define SLIMELM_TABLE_H

#include <slimelm/options.h>

SLIMELM_BEGIN

typedef struct slimelm_table slimelm_table;

/* Reads a file, or standard input if `path` is "-". Uses the "reading" options. To predict from
 * it, use slimelm_table_read_for. */
SLIMELM_API slimelm_status slimelm_table_read(const char *path, const slimelm_options *options,
                                              slimelm_table **out, slimelm_error *err);

/* Starts a table of `rows` rows with no columns. */
SLIMELM_API slimelm_status slimelm_table_create(size_t rows, slimelm_table **out,
                                                slimelm_error *err);

/* Adds a numeric column whose row i is values[i * stride]; NAN is missing. `values` is borrowed
 * until the table is freed. A NULL name leaves the column to be matched by position. */
SLIMELM_API slimelm_status slimelm_table_add_numbers(slimelm_table *table, const char *name,
                                                     const double *values, ptrdiff_t stride,
                                                     slimelm_error *err);

/* The same for dates and times, as days since 1970-01-01 UTC. */
SLIMELM_API slimelm_status slimelm_table_add_dates(slimelm_table *table, const char *name,
                                                   const double *days, ptrdiff_t stride,
                                                   slimelm_error *err);

/* Adds a text column whose row i is levels[codes[i]]; a negative code is missing. All is copied. */
SLIMELM_API slimelm_status slimelm_table_add_text(slimelm_table *table, const char *name,
                                                  const int32_t *codes, const char *const *levels,
                                                  size_t level_count, slimelm_error *err);

/* Adds a numeric column that holds values[i] in row rows[i] and 0 elsewhere, as one column of a
 * CSC matrix does. The rows count from 0 and must rise. `values` is borrowed; `rows` is copied. */
SLIMELM_API slimelm_status slimelm_table_add_sparse(slimelm_table *table, const char *name,
                                                    const double *values, const int64_t *rows,
                                                    size_t count, slimelm_error *err);

SLIMELM_API size_t slimelm_table_rows(const slimelm_table *table);

/* How the table was understood: what `slimelm inspect DATA --json` prints. Free it with
 * slimelm_free. */
SLIMELM_API slimelm_status slimelm_table_describe(const slimelm_table *table, char **json,
                                                  slimelm_error *err);

/* One column (by name, or by number from 1) as it was written: its name and then a cell for each
 * row, each ended by a NUL. Free `cells` with slimelm_free. */
SLIMELM_API slimelm_status slimelm_table_cells(const slimelm_table *table, const char *column,
                                               char **cells, slimelm_error *err);

SLIMELM_API void slimelm_table_free(slimelm_table *table);

SLIMELM_END

#endif
