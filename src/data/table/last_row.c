#include "data/table/columns.h"

#include "base/options.h"

#include <string.h>

enum { LEAST_ROWS = 10 }; /* to know a column's usual cells by */

void slm_drop_totals(slimelm_table *table, slm_ctx *ctx)
{
    if (table->rows < 3 || SLM_GIVEN(ctx->call->options, skip))
        return;
    size_t last = table->rows - 1, first = 0, empty = 0, numbers = 0;
    while (first + 1 < table->count && !table->columns[first].cells[last])
        first++;
    const slm_cell *cells = table->columns[first].cells;
    if (slm_cell_kind_of(cells[last]) != SLM_CELL_TEXT)
        return;
    const char *text = slm_cell_word(cells[last])->text;
    size_t length = strlen(text);
    length -= length && text[length - 1] == ':';
    bool sum = slm_in_list("total,totals,grand total,sum,summe,gesamt", text, length, true);
    if (!sum && !slm_in_list("average,mean", text, length, true))
        return;
    bool among_words = false;
    for (size_t i = 0; i < last; i++) {
        if (slm_cell_kind_of(cells[i]) != SLM_CELL_TEXT)
            continue;
        if (strcmp(slm_cell_word(cells[i])->text, text) == 0)
            return;
        among_words = true;
    }
    for (size_t j = 0; j < table->count; j++) {
        empty += !table->columns[j].cells[last];
        slm_cell_kind kind = slm_cell_kind_of(table->columns[j].cells[last]);
        numbers += slm_kind_is_number(kind) || kind == SLM_CELL_FORMULA;
    }
    /* In a full row, such a word among other words may well be a category. */
    if (!numbers || (among_words && !empty && (!sum || numbers + 1 < table->count)))
        return;
    char where[256];
    slm_note(ctx, "%s: the row '%s' was skipped (with --skip, no row is skipped on a guess)",
             slm_table_where(table, last, where), text);
    table->rows--;
}

static size_t decimals(const char *number)
{
    return strlen(number + strcspn(number, ".,"));
}

/* A number looks cut if it is shorter than all the others, or has fewer decimals. A unit counts
 * towards the length. */
void slm_drop_cut_row(slimelm_table *table, slm_ctx *ctx)
{
    const slm_cell *cells = table->columns[table->count - 1].cells;
    if (table->rows < LEAST_ROWS || !cells[table->rows - 1])
        return;
    size_t last = table->rows - 1, numbers = 0, wider = 0, finer = 0;
    char a[32], b[32], where[256];
    const char *text = slm_cell_text(cells[last], a), *longer = "";
    bool number = slm_kind_is_number(slm_cell_kind_of(cells[last])), starts_label = false;
    for (size_t i = 0, length = strlen(text); i < last; i++) {
        const char *other = slm_cell_text(cells[i], b);
        if (strcmp(other, text) == 0)
            return;
        if (slm_cell_kind_of(cells[i]) == SLM_CELL_TEXT && strncmp(other, text, length) == 0) {
            starts_label |= strcmp(other, longer) == 0;
            longer = slm_cell_word(cells[i])->text;
        }
        if (number &&
            (slm_kind_is_number(slm_cell_kind_of(cells[i])) || slm_cell_is_quantity(cells[i]))) {
            numbers++;
            wider += strlen(other) > length;
            finer += decimals(other) > decimals(text);
        }
    }
    if (!starts_label && (!numbers || slm_max(wider, finer) < numbers))
        return;
    slm_note(ctx,
             "%s: the file ends at '%.60s', which looks half written; the row was skipped (a final "
             "line break keeps it)",
             slm_table_where(table, last, where), text);
    table->rows--;
}
