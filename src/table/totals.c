#include "table/totals.h"

#include "core/options.h"

#include <string.h>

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
        numbers += slm_kind_is_number(slm_cell_kind_of(table->columns[j].cells[last]));
    }
    /* In a full row, such a word among other words may well be a category. */
    if (!numbers || (among_words && !empty && (!sum || numbers + 1 < table->count)))
        return;
    char where[256];
    slm_note(ctx, "%s: the row '%s' was skipped (with --skip, no row is skipped on a guess)",
             slm_table_where(table, last, where), text);
    table->rows--;
}
