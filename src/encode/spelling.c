#include "encode/spelling.h"

#include "core/letters.h"
#include "core/options.h"
#include "core/text_index.h"
#include "table/cell.h"

#include <string.h>

/* Writes what is left of a label without its letter case, spaces and final full stop; of a number
 * that has one reading, its value. */
static void fold(const char *text, slm_text *out)
{
    size_t length = strlen(text);
    double value;
    slm_cell_kind kind = slm_parse_number(text, length, &value);
    out->length = 0;
    slm_text_append(out, "", 0);
    if (kind != SLM_CELL_TEXT && kind != SLM_CELL_COMMA_OR_GROUP && length < 16) {
        slm_text_printf(out, "%.15g", value);
        return;
    }
    slm_append_letters(out, text);
    if (!out->failed && out->length > 1 && out->data[out->length - 1] == '.')
        out->data[--out->length] = '\0';
}

/* The place of a label's folded text in `index`, which gains it if it is new; or SIZE_MAX if memory
 * ran out. `folded` is scratch. */
static size_t add_folded(slm_index *index, slm_arena *arena, const char *label, slm_text *folded)
{
    fold(label, folded);
    return folded->failed ? SIZE_MAX : slm_index_add(index, arena, folded->data);
}

slimelm_status slm_note_spellings(const slimelm_table *table, size_t column,
                                  const slm_levels *levels, size_t rows, slm_ctx *ctx)
{
    if (ctx->quiet || !ctx->call->options->on_note)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    SLM_TEXT(folded);
    slm_index seen = {0};
    size_t *counts, *first;
    SLM_NEW(ctx, &scratch, counts, levels->count + 1);
    SLM_NEW(ctx, &scratch, first, levels->count);
    for (size_t i = 0; i < rows; i++)
        counts[levels->code[i] + 1]++;
    for (size_t k = 0; k < levels->count; k++) {
        size_t before = seen.count;
        size_t at = add_folded(&seen, &scratch, levels->text[k], &folded);
        if (at == SIZE_MAX)
            return slm_no_memory(ctx);
        if (at == before) {
            first[at] = k;
            continue;
        }
        /* Short codes, such as "m" and "M", that are both common differ on purpose. */
        const char *other = levels->text[first[at]];
        size_t a = counts[first[at] + 1], b = counts[k + 1];
        if (strlen(other) <= 3 && strcasecmp(other, levels->text[k]) == 0 &&
            4 * slm_min(a, b) > slm_max(a, b))
            continue;
        slm_note(ctx,
                 "column '%.80s' has both '%.60s' and '%.60s', which are kept apart; if they mean "
                 "the same, spell them alike",
                 slm_column_name(table, column), other, levels->text[k]);
        break;
    }
    return SLIMELM_OK;
}

slimelm_status slm_match_spellings(const slimelm_table *table, size_t column,
                                   const slm_levels *levels, char *const *labels, size_t count,
                                   double *index, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    SLM_TEXT(folded);
    slm_index known = {0};
    double *owner; /* the label of each folded text, or -1 if several share it */
    SLM_NEW(ctx, &scratch, owner, count);
    for (size_t i = 0; i < count; i++) {
        size_t before = known.count;
        size_t at = add_folded(&known, &scratch, labels[i], &folded);
        if (at == SIZE_MAX)
            return slm_no_memory(ctx);
        owner[at] = at == before ? (double)i : -1;
    }
    for (size_t k = 0, matched = 0; k < levels->count; k++) {
        if (index[k] >= 0)
            continue;
        fold(levels->text[k], &folded);
        if (folded.failed)
            return slm_no_memory(ctx);
        size_t at = slm_index_find(&known, folded.data);
        index[k] = at == SIZE_MAX ? -1 : owner[at];
        if (index[k] >= 0 && !matched++)
            slm_note(ctx, "'%.60s' in column '%.80s' was taken as the model's '%.60s'",
                     levels->text[k], slm_column_name(table, column), labels[(size_t)index[k]]);
    }
    return SLIMELM_OK;
}
