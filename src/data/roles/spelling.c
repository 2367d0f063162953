#include "data/roles/spelling.h"

#include "data/table/cell.h"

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
        slm_text_printf(out, "%.15g", value + 0.0);
        return;
    }
    slm_append_letters(out, text);
    if (!out->failed && out->length > 1 && out->data[out->length - 1] == '.')
        out->data[--out->length] = '\0';
}

size_t slm_add_folded(slm_index *index, slm_arena *arena, const char *label, slm_text *folded)
{
    fold(label, folded);
    return folded->failed ? SIZE_MAX : slm_index_add(index, arena, folded->data);
}

/* Finds the label that a text is a spelling of. */
typedef struct {
    slm_arena memory;
    slm_text folded; /* scratch */
    slm_index exact, alike;
    size_t *owner; /* for each of `alike`, its label in `exact`; SIZE_MAX if several share it */
} speller;

static void speller_free(speller *s)
{
    slm_text_free(&s->folded);
    slm_arena_free(&s->memory);
}

static slimelm_status add_label(speller *s, const char *label, slm_ctx *ctx)
{
    size_t before = s->alike.count, own = slm_index_add(&s->exact, &s->memory, label);
    size_t at = slm_add_folded(&s->alike, &s->memory, label, &s->folded);
    if (own == SIZE_MAX || at == SIZE_MAX)
        return slm_no_memory(ctx);
    s->owner[at] = at == before || s->owner[at] == own ? own : SIZE_MAX;
    return SLIMELM_OK;
}

/* Leaves room for `more` labels. */
static slimelm_status start_speller(speller *s, char *const *labels, size_t count, size_t more,
                                    slm_ctx *ctx)
{
    SLM_NEW(ctx, &s->memory, s->owner, count + more);
    for (size_t i = 0; i < count; i++)
        SLM_TRY(add_label(s, labels[i], ctx));
    return SLIMELM_OK;
}

/* The label's number in `exact`, or SIZE_MAX. */
static slimelm_status find_label(speller *s, const char *text, size_t *out, slm_ctx *ctx)
{
    *out = slm_index_find(&s->exact, text);
    if (*out != SIZE_MAX)
        return SLIMELM_OK;
    fold(text, &s->folded);
    if (s->folded.failed)
        return slm_no_memory(ctx);
    size_t at = slm_index_find(&s->alike, s->folded.data);
    *out = at == SIZE_MAX ? at : s->owner[at];
    return SLIMELM_OK;
}

slimelm_status slm_respell_levels(slm_levels *levels, size_t rows, char *const *known, size_t count,
                                  slm_arena *arena, slm_ctx *ctx)
{
    SLM_SCOPED(speller, s, speller_free);
    SLM_TRY(start_speller(&s, known, count, levels->count, ctx));
    slm_index merged = {0};
    size_t *code;
    SLM_NEW(ctx, &s.memory, code, levels->count);
    for (size_t k = 0, label; k < levels->count; k++) {
        SLM_TRY(find_label(&s, levels->text[k], &label, ctx));
        if (label == SIZE_MAX)
            SLM_TRY(add_label(&s, levels->text[k], ctx));
        code[k] = slm_index_add(&merged, arena,
                                label == SIZE_MAX ? levels->text[k] : s.exact.text[label]);
        if (code[k] == SIZE_MAX)
            return slm_no_memory(ctx);
    }
    for (size_t i = 0; i < rows; i++)
        if (levels->code[i] >= 0)
            levels->code[i] = (int32_t)code[levels->code[i]];
    levels->count = merged.count;
    levels->text = merged.text;
    return SLIMELM_OK;
}

slimelm_status slm_match_spellings(const slimelm_table *table, size_t column,
                                   const slm_levels *levels, char *const *labels, size_t count,
                                   double *index, slm_ctx *ctx)
{
    SLM_SCOPED(speller, s, speller_free);
    SLM_TRY(start_speller(&s, labels, count, 0, ctx));
    for (size_t k = 0, matched = 0, label; k < levels->count; k++) {
        if (index[k] >= 0)
            continue;
        SLM_TRY(find_label(&s, levels->text[k], &label, ctx));
        if (label == SIZE_MAX)
            continue;
        index[k] = (double)label;
        if (!matched++)
            slm_note(ctx, "'%.60s' in column '%.80s' was taken as the model's '%.60s'",
                     levels->text[k], slm_column_name(table, column), labels[label]);
    }
    return SLIMELM_OK;
}
