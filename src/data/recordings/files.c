#include "data/recordings/files.h"

#include "base/options.h"
#include "base/text.h"
#include "data/table/columns.h"

#include <string.h>

enum { LABEL_FROM_FILE, LABEL_FROM_FOLDER };

size_t slm_file_of_row(const slimelm_table *table, size_t row, const char **name)
{
    size_t file = table->file ? table->file[row] : 0;
    *name = table->file ? table->file_names[file] : table->name;
    return file;
}

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

/* The start of the part of a path that ends at `end`. */
static const char *part_before(const char *path, const char *end)
{
    while (end > path && !is_separator(end[-1]))
        end--;
    return end;
}

static slimelm_status label_of(const char *path, int from, slimelm_table *table, slm_cell *out,
                               slm_ctx *ctx)
{
    const char *start = part_before(path, path + strlen(path));
    size_t length = strcspn(start, ".");
    if (from == LABEL_FROM_FOLDER) {
        const char *end = start;
        while (end > path && is_separator(end[-1]))
            end--;
        start = part_before(path, end);
        length = strspn(start, ".") == (size_t)(end - start) ? 0 : (size_t)(end - start);
    }
    if (!length || strcmp(path, "-") == 0)
        return slm_fail(ctx, SLIMELM_EINVAL, "--label-from finds no %s's name in '%s'",
                        from == LABEL_FROM_FILE ? "file" : "folder", path);
    if (!slm_is_utf8(path))
        return slm_fail(ctx, SLIMELM_EINVAL, "--label-from needs names in UTF-8, unlike '%s'",
                        path);
    *out = slm_cell_make(table->stores, start, length, SLM_CELL_TEXT, 0);
    return *out ? SLIMELM_OK : slm_no_memory(ctx);
}

/* The first file gives the columns. */
static slimelm_status start_like(const slimelm_table *first, size_t count, const char *label,
                                 slimelm_table **out, slm_ctx *ctx)
{
    SLM_TEXT(name);
    slm_text_printf(&name, "%s", first->name);
    if (count > 1)
        slm_text_printf(&name, " with %zu more file%s", count - 1, count > 2 ? "s" : "");
    if (name.failed)
        return slm_no_memory(ctx);
    SLM_TRY(slm_table_new(name.data, 1, out, ctx));
    slimelm_table *table = *out;
    table->named = first->named;
    table->origin.format = first->origin.format;
    table->conventions = first->conventions;
    const char *missing = first->conventions.missing;
    if (missing)
        SLM_COPY(ctx, &table->memory, table->conventions.missing, missing, strlen(missing) + 1);
    SLM_NEW(ctx, &table->memory, table->file_names, count);
    SLM_TRY(slm_table_copy_columns(first, table, ctx));
    return label ? slm_table_add_column(table, label, false, ctx) : SLIMELM_OK;
}

static slimelm_status check_columns(const slimelm_table *table, size_t columns,
                                    const slimelm_table *part, slm_ctx *ctx)
{
    const char *first = table->file_names[0];
    for (size_t j = 0; j < part->count; j++)
        if (part->columns[j].sparse)
            return slm_fail(ctx, SLIMELM_EDATA, "%s is sparse, so it cannot be joined or labelled",
                            part->name);
    for (size_t j = 0; j < columns; j++)
        if (slm_column_find(part, slm_column_name(table, j)) == SIZE_MAX)
            return slm_fail(ctx, SLIMELM_EDATA, "%s has no column '%.80s', as %s has", part->name,
                            slm_column_name(table, j), first);
    if (part->count > columns)
        return slm_fail(ctx, SLIMELM_EDATA, "%s has %zu columns, and %s has %zu", part->name,
                        part->count, first, columns);
    return SLIMELM_OK;
}

/* A column is read as the first file that could tell says. Files may not differ in their marks. */
static slimelm_status merge_style(slm_style *into, slm_style from, const char *file,
                                  const char *column, slm_ctx *ctx)
{
    if (into->content == SLM_EMPTY)
        *into = from;
    if (from.content == SLM_EMPTY)
        return SLIMELM_OK;
    if (from.content != into->content &&
        (into->content == SLM_NUMBERS || from.content == SLM_NUMBERS) &&
        (into->content == SLM_DATES || from.content == SLM_DATES))
        return slm_fail(ctx, SLIMELM_EDATA, "%s, column '%.80s': the files mix dates with numbers",
                        file, column);
    if (slm_units_differ(from.unit, into->unit))
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s: column '%.80s' is in '%s', and in '%s' in the files before it; "
                        "convert them to one unit",
                        file, column, from.unit.text, into->unit.text);
    if (!*into->unit.text)
        into->unit = from.unit;
    if (from.content != into->content)
        into->content = SLM_WORDS;
    if (into->decimal == SLM_GUESS)
        into->decimal = from.decimal;
    if (into->date_order == SLM_GUESS)
        into->date_order = from.date_order;
    into->has_numbers |= from.has_numbers;
    if (from.content == SLM_NUMBERS && from.decimal != SLM_GUESS && from.decimal != into->decimal)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s, column '%.80s': the decimal mark is not that of the files before it",
                        file, column);
    return SLIMELM_OK;
}

static slimelm_status append(slimelm_table *table, size_t columns, const slimelm_table *part,
                             slm_cell label, size_t expected, slm_ctx *ctx)
{
    if (!(table->file_names[table->file_count++] = slm_strdup(&table->memory, part->name)))
        return slm_no_memory(ctx);
    SLM_TRY(check_columns(table, columns, part, ctx));
    if (!part->rows)
        return SLIMELM_OK;
    SLM_TRY(slm_table_reserve(table, part->rows, expected, ctx));
    for (size_t j = 0; j < columns; j++) {
        const char *name = slm_column_name(table, j);
        const slm_column *from = &part->columns[slm_column_find(part, name)];
        slm_column *to = &table->columns[j];
        SLM_TRY(merge_style(&to->style, from->style, part->name, name, ctx));
        to->style.unlisted = SLM_CELL_ZERO;
        for (size_t i = 0; i < part->rows; i++)
            to->cells[table->rows + i] = slm_cell_copy(table->stores, from->cells[i]);
    }
    for (size_t i = 0; i < part->rows; i++) {
        table->lines[table->rows + i] = part->lines ? part->lines[i] : i + 1;
        if (label)
            table->columns[columns].cells[table->rows + i] = label;
    }
    table->rows += part->rows;
    return slm_table_check_memory(table, 0, ctx);
}

slimelm_status slm_read_unlabelled(const char *path, slimelm_table **out, slm_ctx *ctx)
{
    const slimelm_options *given = ctx->call->options;
    slimelm_options own = *given;
    SLM_GIVEN(&own, label_from) = false;
    ctx->call->options = &own;
    slimelm_status status = slm_table_read(path, out, ctx);
    ctx->call->options = given;
    return status;
}

slimelm_status slm_read_files(const char *const *paths, size_t count, const char *label,
                              slimelm_table **out, slm_ctx *ctx)
{
    int from = ctx->call->options->label_from;
    if (count == 1 && from < 0)
        return slm_table_read(paths[0], out, ctx);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    SLM_ARENA(scratch);
    size_t columns = 0, *ends;
    SLM_NEW(ctx, &scratch, ends, count);
    for (size_t k = 0; k < count; k++) {
        SLM_SCOPED(slimelm_table *, part, slm_table_release);
        slm_cell class = 0;
        SLM_TRY(slm_read_unlabelled(paths[k], &part, ctx));
        if (!k) {
            columns = part->count;
            if (from >= 0 && label && slm_column_find(part, label) != SIZE_MAX)
                return slm_fail(ctx, SLIMELM_EINVAL,
                                "%s has the model's target '%.80s', so it needs no --label-from",
                                part->name, label);
            SLM_TRY(start_like(part, count,
                               from < 0 ? NULL
                               : label  ? label
                                        : "class",
                               &table, ctx));
        }
        if (from >= 0)
            SLM_TRY(label_of(paths[k], from, table, &class, ctx));
        SLM_TRY(append(table, columns, part, class, part->rows * count, ctx));
        ends[k] = table->rows;
    }
    if (from >= 0)
        table->columns[columns].style.content = SLM_WORDS;
    SLM_NEW(ctx, &table->memory, table->file, table->rows);
    for (size_t i = 0, k = 0; i < table->rows; i++) {
        while (i == ends[k])
            k++;
        table->file[i] = (uint32_t)k;
    }
    *out = table;
    table = NULL;
    return SLIMELM_OK;
}
