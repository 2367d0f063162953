#include "data/roles/labels.h"

#include "base/text.h"
#include "data/roles/spelling.h"
#include "data/table/kind.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

slimelm_status slm_copy_labels(char *const *labels, size_t count, slm_arena *arena, char ***out,
                               slm_ctx *ctx)
{
    char **copy;
    SLM_NEW(ctx, arena, copy, count);
    for (size_t i = 0; i < count; i++)
        SLM_COPY(ctx, arena, copy[i], labels[i], strlen(labels[i]) + 1);
    *out = copy;
    return SLIMELM_OK;
}

bool slm_label_number(const char *label, double *value)
{
    char *end;
    *value = strtod(label, &end);
    return end != label && !*end && isfinite(*value) && !strpbrk(label, "xX");
}

int slm_compare_labels(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int by_number(const void *a, const void *b)
{
    double x = strtod(*(char *const *)a, NULL), y = strtod(*(char *const *)b, NULL);
    return x < y ? -1 : x > y ? 1 : slm_compare_labels(a, b);
}

void slm_sort_labels(char **labels, size_t count)
{
    bool numeric = true;
    double value;
    for (size_t i = 0; numeric && i < count; i++)
        numeric = slm_label_number(labels[i], &value);
    if (count)
        qsort(labels, count, sizeof *labels, numeric ? by_number : slm_compare_labels);
}

typedef struct {
    const char *text; /* first, for slm_compare_labels */
    size_t index;
} known_label;

/* `known` is in byte order. */
static double same_text(const char *text, const known_label *known, size_t count)
{
    const known_label *found = bsearch(&text, known, count, sizeof *known, slm_compare_labels);
    return found ? (double)found->index : -1;
}

/* The label equal as a number ("1.0" for "1"), if there is just one; otherwise -1. */
static double equal_number(const char *text, char *const *labels, size_t count)
{
    double value, other, index = -1;
    for (size_t i = 0; count <= 1000 && i < count && slm_label_number(text, &value); i++) {
        if (!slm_label_number(labels[i], &other) || other != value)
            continue;
        if (index >= 0)
            return -1;
        index = (double)i;
    }
    return index;
}

double slm_find_label(const char *text, char *const *labels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(text, labels[i]) == 0)
            return (double)i;
    return equal_number(text, labels, count);
}

slimelm_status slm_read_labels(const slimelm_table *table, size_t column, slm_rows rows,
                               char *const *labels, size_t count, bool is_target, double *out,
                               size_t stride, slm_ctx *ctx)
{
    if (column == SLM_NO_COLUMN) {
        double zero = equal_number("0", labels, count);
        for (size_t i = 0; i < rows.count; i++)
            out[i * stride] = zero;
        return SLIMELM_OK;
    }
    SLM_ARENA(scratch);
    slm_levels levels;
    known_label *known;
    double *index;
    SLM_TRY(slm_column_levels(table, column, rows, &scratch, &levels, ctx));
    SLM_NEW(ctx, &scratch, known, count);
    SLM_NEW(ctx, &scratch, index, levels.count);
    for (size_t i = 0; i < count; i++)
        known[i] = (known_label){labels[i], i};
    qsort(known, count, sizeof *known, slm_compare_labels);
    bool strangers = false, from_file = !slm_table_is_plain(table);
    for (size_t i = 0; i < levels.count; i++) {
        index[i] = same_text(levels.text[i], known, count);
        if (index[i] < 0)
            index[i] = equal_number(levels.text[i], labels, count);
        strangers |= index[i] < 0;
    }
    if (strangers && (from_file || !is_target))
        SLM_TRY(slm_match_spellings(table, column, &levels, labels, count, index, ctx));
    /* "NA" is missing only on a guess, so it gives way to a model that has it as a category. */
    const char *missing = slm_table_conventions(table).missing;
    for (size_t i = 0; i < rows.count; i++) {
        out[i * stride] = levels.code[i] < 0 ? NAN : index[levels.code[i]];
        if (levels.code[i] >= 0 || !from_file)
            continue;
        char room[32];
        const char *word = slm_column_text(table, column, slm_row(rows, i), room);
        double named = *word ? same_text(word, known, count) : -1;
        if (named >= 0 && !(missing && slm_in_list(missing, word, strlen(word), false)))
            out[i * stride] = named;
    }
    return SLIMELM_OK;
}

slimelm_status slm_read_numbers(const slimelm_table *table, size_t column, slm_rows rows,
                                double *out, size_t stride, slm_ctx *ctx)
{
    if (column != SLM_NO_COLUMN)
        return slm_column_numbers(table, column, rows, out, stride, ctx);
    for (size_t i = 0; i < rows.count; i++)
        out[i * stride] = 0;
    return SLIMELM_OK;
}

slimelm_status slm_read_anomalies(const slimelm_table *table, size_t column, slm_rows rows,
                                  const char *normal, double *out, slm_ctx *ctx)
{
    SLM_TRY(slm_read_labels(table, column, rows, (char *const *)&normal, 1, true, out, 1, ctx));
    for (size_t i = 0; i < rows.count; i++)
        out[i] = fabs(out[i]); /* any other label's index is -1 */
    return SLIMELM_OK;
}

slimelm_status slm_read_yes_or_no(const slimelm_table *table, size_t column, slm_rows rows,
                                  double *out, size_t stride, slm_ctx *ctx)
{
    SLM_TRY(slm_read_numbers(table, column, rows, out, stride, ctx));
    for (size_t i = 0; i < rows.count; i++) {
        double value = out[i * stride];
        char where[256];
        if (value != 0 && value != 1 && !isnan(value))
            return slm_fail(
                ctx, SLIMELM_EDATA,
                "%s: the target '%s' is %g, and a multilabel target is 0 or 1, or yes or no",
                slm_table_where(table, slm_row(rows, i), where), slm_column_name(table, column),
                value);
    }
    return SLIMELM_OK;
}
