/* What the rest of the library sees of a table. Any column can be viewed as numbers or as text,
 * since only the encoder knows that "01" is a label here and a measurement there. */
#ifndef SLM_DATA_TABLE_TABLE_H
#define SLM_DATA_TABLE_TABLE_H

#include "base/memory.h"
#include "data/table/unit.h"

#include <slimelm/table.h>

/* Some rows of a table: index[0..count), or first to first + count - 1 if `index` is NULL. */
typedef struct {
    const size_t *index;
    size_t first, count;
} slm_rows;

static inline size_t slm_row(slm_rows rows, size_t i)
{
    return rows.index ? rows.index[i] : rows.first + i;
}

#define SLM_NO_COLUMN SIZE_MAX

static inline slm_rows slm_rows_part(slm_rows rows, size_t first, size_t count)
{
    return (slm_rows){rows.index ? rows.index + first : NULL, rows.first + first, count};
}

static inline slm_rows slm_all_rows(const slimelm_table *table)
{
    return (slm_rows){.count = slimelm_table_rows(table)};
}

/* What the user said that a file's cells mean. A model remembers it for later files. */
typedef struct {
    char *missing;           /* --missing, or NULL */
    int decimal, date_order; /* the word of each option, or -1 */
} slm_conventions;

slm_conventions slm_table_conventions(const slimelm_table *table);

size_t slm_table_columns(const slimelm_table *table);

/* The column of groups that --name-pattern added, or SLM_NO_COLUMN. */
size_t slm_table_path_groups(const slimelm_table *table);

/* The columns that count when they are matched by position. Later files need no path's group. */
size_t slm_table_placed_columns(const slimelm_table *table);

/* For messages: the file's name, "standard input" or "the table". */
const char *slm_table_name(const slimelm_table *table);

/* For messages: "data.csv, line 12", or "row 11" for a table made in memory. Returns `out`. */
char *slm_table_where(const slimelm_table *table, size_t row, char out[static 256]);

/* False if the names were made up (x1, x2, ...), so that columns match by position. */
bool slm_table_is_named(const slimelm_table *table);

/* True for a table made in memory, whose columns are never left out on a guess. */
bool slm_table_is_plain(const slimelm_table *table);

/* True for the samples of sound files, and for windows of them. */
bool slm_table_is_sound(const slimelm_table *table);
#define SLM_SOUND_FORMAT "sound"

/* -1, or for a LIBSVM file the first index (0 or 1). Its columns are "label" and then xI for each
 * index I up to the highest in the file; any higher index is a column of zeros. */
int slm_table_index_base(const slimelm_table *table);

/* Unique within the table, and valid UTF-8. */
const char *slm_column_name(const slimelm_table *table, size_t column);

/* The column with exactly this name, or SIZE_MAX. Takes constant time. */
size_t slm_column_find(const slimelm_table *table, const char *name);

/* Finds the column that a user means: by name, by number from 1, or by name in another letter case
 * or padding if only one fits. Fails with SLIMELM_EINVAL, naming `option`. */
slimelm_status slm_column_lookup(const slimelm_table *table, const char *option, const char *text,
                                 size_t *out, slm_ctx *ctx);

/* Whether an option's list, which may be NULL, has the column's name or its number from 1. */
bool slm_column_is_listed(const slimelm_table *table, size_t column, const char *list);

/* In more detail than its type. As numbers, true and yes are 1, and dates are days since 1970. */
typedef enum { SLM_EMPTY, SLM_NUMBERS, SLM_TRUTHS, SLM_DATES, SLM_WORDS } slm_content;
slm_content slm_column_content(const slimelm_table *table, size_t column);

/* True if the file itself says that the column holds categories. */
bool slm_column_is_nominal(const slimelm_table *table, size_t column);

/* True if its numbers are written with a unit or a name, or in hexadecimal. */
bool slm_column_has_unit(const slimelm_table *table, size_t column);

/* The unit in its cells, or else in a row of units. See also slm_unit_in_name. */
slm_unit slm_column_unit(const slimelm_table *table, size_t column);

/* True if every row outside `listed` (rising, and owned by the table) holds the number 0. */
bool slm_column_is_sparse(const slimelm_table *table, size_t column, slm_rows *listed);

/* One cell as written, even if it stands for a missing value. May use `room`. */
const char *slm_column_text(const slimelm_table *table, size_t column, size_t row,
                            char room[static 32]);

/* Writes out[i * stride] for each row; NAN is missing. A cell that is not a finite number fails
 * with SLIMELM_EDATA, naming the line, column and cell. `advice` ends that message, unless the cell
 * has a remedy of its own. Safe from several threads. */
slimelm_status slm_column_numbers_or_advise(const slimelm_table *table, size_t column,
                                            slm_rows rows, double *out, size_t stride,
                                            const char *advice, slm_ctx *ctx);

static inline slimelm_status slm_column_numbers(const slimelm_table *table, size_t column,
                                                slm_rows rows, double *out, size_t stride,
                                                slm_ctx *ctx)
{
    return slm_column_numbers_or_advise(table, column, rows, out, stride, "", ctx);
}

typedef struct {
    size_t count;
    char **text;   /* the distinct cells of those rows, exactly as written, in no set order */
    int32_t *code; /* for each of the rows, an index into `text`, or -1 if missing */
} slm_levels;

/* A column as text, allocated in `arena`. Numbers from memory are spelt by slm_format_number. */
slimelm_status slm_column_levels(const slimelm_table *table, size_t column, slm_rows rows,
                                 slm_arena *arena, slm_levels *out, slm_ctx *ctx);

/* slimelm_table_read, inside another call. */
slimelm_status slm_table_read(const char *path, slimelm_table **out, slm_ctx *ctx);

/* For SLM_SCOPED. */
static inline void slm_table_release(slimelm_table **table)
{
    slimelm_table_free(*table);
}

#endif
