/* Which columns are inputs: row numbers, ids, dates, free text and constants are left out. */
#include "data/roles/inputs.h"

#include "base/sort.h"
#include "base/text.h"
#include "data/roles/text_channels.h"
#include "data/table/number.h"

#include <ctype.h>
#include <string.h>

enum { LEAST_ROWS = 10, NAMES_SHOWN = 5 };

/* The reasons to leave a column out, from the weakest. */
typedef enum { USED, ROW_NUMBER, DATE, ID, FREE_TEXT, CONSTANT, EMPTY, VERDICTS } verdict;

typedef struct {
    const slimelm_table *table;
    const slm_roles *roles;
    double *values; /* one for each row */
} scan;

/* "id", "user_id", "PassengerId", "Unnamed: 0", "Row No." */
static bool has_id_name(const char *name)
{
    size_t end = strlen(name);
    end -= end > 1 && name[end - 1] == '.';
    size_t start = end;
    while (start && isalpha((unsigned char)name[start - 1]) &&
           !(start < end && isupper((unsigned char)name[start]) &&
             islower((unsigned char)name[start - 1])))
        start--;
    return strncmp(name, "Unnamed: ", 9) == 0 || strcmp(name, "#") == 0 ||
           slm_in_list("id,uid,uuid,idx,key,serial,no,nr", name + start, end - start, true) ||
           slm_in_list("index,row,rowid,rownames,row.names,row_number,serial_number,serial number",
                       name, end, true);
}

/* For a column of whole numbers from `least` to `most`, with none missing. Sorts them. */
static verdict judge_whole_numbers(const scan *s, size_t column, double least, double most)
{
    size_t rows = slimelm_table_rows(s->table);
    const char *name = slm_column_name(s->table, column);
    bool named = slm_table_is_named(s->table), first = column == 0 && strcmp(name, "x1") == 0;
    bool id_name = named && has_id_name(name);
    bool counts = (least == 0 || least == 1) && most - least + 1 == (double)rows;
    /* With no header, only its place and size tell an id from a measurement. */
    bool id_like = id_name || (first && !named && least >= 10000 && rows >= 50);
    if (!counts && !id_like)
        return USED;
    slm_sort(s->values, rows);
    size_t distinct = slm_count_distinct(s->values, rows);
    if (counts && distinct == rows && (rows >= LEAST_ROWS || id_name || (first && named)))
        return ROW_NUMBER;
    return id_like && 10 * distinct >= 9 * rows ? ID : USED;
}

static slimelm_status read_numbers(const scan *s, size_t column, slm_rows rows, slm_ctx *ctx)
{
    return slm_column_numbers_or_advise(
        s->table, column, rows, s->values, 1,
        " (correct it or mark it with --missing, or give the column to --categorical or --ignore; "
        "in delimited text, --bad-rows skip drops the row)",
        ctx);
}

static slimelm_status judge_numbers(const scan *s, size_t column, verdict *out, slm_ctx *ctx)
{
    slm_rows rows = s->roles->rows, listed;
    bool sparse = slm_column_is_sparse(s->table, column, &listed), whole = !sparse;
    double least = INFINITY, most = -INFINITY;
    if (sparse && listed.count < rows.count) {
        rows = listed;
        least = most = 0;
    }
    SLM_TRY(read_numbers(s, column, rows, ctx));
    for (size_t i = 0; i < rows.count; i++) {
        double value = s->values[i];
        least = value < least ? value : least;
        most = value > most ? value : most;
        whole = whole && value == floor(value);
    }
    *out = least > most ? EMPTY : least == most ? CONSTANT : USED;
    if (*out != USED || !whole)
        return SLIMELM_OK;
    /* Rows without a target are numbered too. */
    slm_rows all = slm_all_rows(s->table);
    slm_ctx silent = {.call = ctx->call};
    if (rows.count < all.count) {
        whole = slm_column_numbers(s->table, column, all, s->values, 1, &silent) == SLIMELM_OK;
        for (size_t i = 0; whole && i < all.count; i++) {
            least = fmin(least, s->values[i]);
            most = fmax(most, s->values[i]);
            whole = s->values[i] == floor(s->values[i]);
        }
    }
    if (whole)
        *out = judge_whole_numbers(s, column, least, most);
    return SLIMELM_OK;
}

typedef enum { NUMBER, QUANTITY, HEXADECIMAL, WORD, LOOKS } look;

static look look_of(const char *text)
{
    double value;
    uint64_t unit;
    if (slm_parse_number(text, strlen(text), &value) != SLM_CELL_TEXT)
        return NUMBER;
    if (!text[strspn(text, "0123456789ABCDEF")] || !text[strspn(text, "0123456789abcdef")])
        return HEXADECIMAL;
    return slm_parse_quantity(text, &value, &unit) != SLM_CELL_TEXT ? QUANTITY : WORD;
}

/* Categories that are mostly numbers, or mostly look like them, may be damaged measurements. */
static slimelm_status note_mixture(const scan *s, size_t column, const slm_levels *levels,
                                   slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    uint8_t *looks;
    SLM_NEW(ctx, &scratch, looks, levels->count);
    size_t kinds[LOOKS] = {0}, cells[LOOKS] = {0}, first[LOOKS] = {0}, present = 0;
    for (size_t k = 0; k < levels->count; k++)
        kinds[looks[k] = (uint8_t)look_of(levels->text[k])]++;
    for (size_t i = s->roles->rows.count; i--;) {
        if (levels->code[i] < 0)
            continue;
        present++;
        cells[looks[levels->code[i]]]++;
        first[looks[levels->code[i]]] = i;
    }
    bool hex = kinds[NUMBER] && kinds[NUMBER] + kinds[HEXADECIMAL] == levels->count;
    look odd = kinds[WORD] ? WORD : kinds[QUANTITY] ? QUANTITY : HEXADECIMAL;
    if (!kinds[odd] || (!hex && 2 * (kinds[NUMBER] + kinds[QUANTITY]) <= levels->count &&
                        2 * (cells[NUMBER] + cells[QUANTITY]) <= present))
        return SLIMELM_OK;
    char where[256];
    slm_note(
        ctx,
        "%s, column '%.80s': '%.60s' is not a number, so the column is read as categories (%s)",
        slm_table_where(s->table, slm_row(s->roles->rows, first[odd]), where),
        slm_column_name(s->table, column), levels->text[levels->code[first[odd]]],
        odd == HEXADECIMAL                  ? "hexadecimal numbers need 0x before them"
        : odd == QUANTITY && !kinds[NUMBER] ? "numbers need the same unit in every row"
                                            : "--missing marks words that stand for no value");
    return SLIMELM_OK;
}

static slimelm_status check_mixture(const scan *s, size_t column, uint8_t marks, slm_ctx *ctx)
{
    if (slm_column_content(s->table, column) != SLM_WORDS || (marks & SLM_ROLE_CATEGORICAL) ||
        slm_column_is_nominal(s->table, column))
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    slm_levels levels;
    SLM_TRY(slm_column_levels(s->table, column, s->roles->rows, &scratch, &levels, ctx));
    return note_mixture(s, column, &levels, ctx);
}

static slimelm_status judge_words(const scan *s, size_t column, bool declared, verdict *out,
                                  slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_levels levels;
    slm_rows rows = s->roles->rows;
    SLM_TRY(slm_column_levels(s->table, column, rows, &scratch, &levels, ctx));
    size_t present = 0;
    for (size_t i = 0; i < rows.count; i++)
        present += levels.code[i] >= 0;
    bool unique = levels.count == present &&
                  (present >= LEAST_ROWS || has_id_name(slm_column_name(s->table, column)));
    if (levels.count <= 1)
        *out = !present ? EMPTY : present == rows.count ? CONSTANT : USED;
    else if (!declared && (unique || (levels.count > 20 && 2 * levels.count > present)))
        *out = FREE_TEXT;
    if (!declared && levels.count > 1 && !has_id_name(slm_column_name(s->table, column)))
        SLM_TRY(note_mixture(s, column, &levels, ctx));
    return SLIMELM_OK;
}

static slimelm_status judge(const scan *s, size_t column, uint8_t marks, verdict *out, slm_ctx *ctx)
{
    slm_content content = slm_column_content(s->table, column);
    if (marks & SLM_ROLE_USE)
        return check_mixture(s, column, marks, ctx);
    bool declared = (marks & SLM_ROLE_CATEGORICAL) || slm_column_is_nominal(s->table, column);
    if (content == SLM_WORDS || declared)
        return judge_words(s, column, declared, out, ctx);
    if (content != SLM_DATES)
        return judge_numbers(s, column, out, ctx);
    *out = DATE;
    return SLIMELM_OK;
}

/* Of a table from memory, only ids and dates are left out, and nothing if it has no names: the
 * caller has already chosen its columns. */
static slimelm_status judge_plain(const scan *s, size_t column, uint8_t marks, verdict *out,
                                  slm_ctx *ctx)
{
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    if (slm_table_is_named(s->table))
        SLM_TRY(judge(s, column, marks, out, &quiet));
    *out = *out >= CONSTANT ? USED : *out;
    return SLIMELM_OK;
}

bool slm_is_own_matrix(const slimelm_options *options)
{
    return SLM_GIVEN(options, nodes) && options->nodes == 0 && options->direct &&
           options->scale == SLM_SCALE_NONE;
}

static slimelm_status note_left_out(const slimelm_table *table, const uint8_t *verdicts,
                                    verdict why, slm_ctx *ctx)
{
    static const char *const reasons[VERDICTS] = {
        [ROW_NUMBER] = "row numbers (--use keeps a column)",
        [DATE] = "dates or times (--use keeps a column, as days since 1970)",
        [ID] = "ids (--use keeps a column)",
        [FREE_TEXT] = "ids or free text (--use keeps a column, as categories)",
        [CONSTANT] = "constant",
        [EMPTY] = "empty"};
    SLM_TEXT(names);
    size_t count = 0;
    for (size_t j = 0; j < slm_table_columns(table); j++)
        if (verdicts[j] == why && count++ < NAMES_SHOWN)
            slm_text_printf(&names, "%s'%.80s'", count > 1 ? ", " : "", slm_column_name(table, j));
    if (count > NAMES_SHOWN)
        slm_text_printf(&names, " and %zu more", count - NAMES_SHOWN);
    if (names.failed)
        return slm_no_memory(ctx);
    if (count)
        slm_note(ctx, "left out %s: %s", names.data, reasons[why]);
    return SLIMELM_OK;
}

static bool is_candidate(uint8_t marks)
{
    return !(marks & (SLM_ROLE_TARGET | SLM_ROLE_WEIGHTS | SLM_ROLE_GROUP | SLM_ROLE_IGNORE));
}

slimelm_status slm_choose_inputs(const slimelm_table *table, const slimelm_options *options,
                                 bool keep_constants, slm_roles *roles, slm_ctx *ctx)
{
    size_t columns = slm_table_columns(table);
    const uint8_t *marks = roles->marks;
    SLM_ARENA(scratch);
    scan s = {.table = table, .roles = roles};
    uint8_t *verdicts;
    SLM_NEW(ctx, &scratch, verdicts, columns);
    SLM_NEW(ctx, &scratch, s.values, slimelm_table_rows(table));
    if (options->window)
        SLM_TRY(slm_refuse_text_channels(table, roles, ctx));
    /* If every column has a reason to go, those with the weakest stay. */
    verdict weakest = VERDICTS;
    for (size_t j = 0; j < columns; j++) {
        verdict v = USED;
        if ((marks[j] & SLM_ROLE_TARGET) && !slm_table_is_plain(table) && !SLM_GIVEN(options, task))
            SLM_TRY(check_mixture(&s, j, marks[j], ctx));
        if (!is_candidate(marks[j]))
            continue;
        if (!slm_is_own_matrix(options))
            SLM_TRY((slm_table_is_plain(table) ? judge_plain : judge)(&s, j, marks[j], &v, ctx));
        v = v == CONSTANT && keep_constants ? USED : v;
        verdicts[j] = (uint8_t)v;
        weakest = v < weakest ? v : weakest;
    }
    if (options->horizon) /* the target's own past is an input */
        weakest = USED;
    if (weakest == VERDICTS)
        return slm_fail(ctx, SLIMELM_EDATA, "%s has no column to learn from%s%.80s%s%s",
                        slm_table_name(table), roles->target_count ? " besides the target '" : "",
                        roles->target_count ? slm_column_name(table, roles->targets[0]) : "",
                        roles->target_count ? "'" : "",
                        columns == 1 && !slm_table_is_plain(table) ? "; see --delimiter" : "");
    for (verdict why = weakest + 1; why < VERDICTS; why++)
        SLM_TRY(note_left_out(table, verdicts, why, ctx));
    SLM_NEW(ctx, &roles->memory, roles->inputs, columns);
    SLM_NEW(ctx, &roles->memory, roles->kinds, columns);
    for (size_t j = 0; j < columns; j++) {
        if (!is_candidate(marks[j]) || verdicts[j] != weakest)
            continue;
        bool category =
            (marks[j] & SLM_ROLE_CATEGORICAL) || slm_column_content(table, j) == SLM_WORDS;
        roles->kinds[roles->input_count] = category ? SLM_INPUT_CATEGORY : SLM_INPUT_NUMBER;
        roles->inputs[roles->input_count++] = j;
    }
    return SLIMELM_OK;
}
