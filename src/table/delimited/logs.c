#include "table/delimited/logs.h"

#include "core/options.h"

#include <string.h>

const char *slm_pass_stamp(const char *line)
{
    const char *end = line + strspn(line, "0123456789:.");
    return end - line == 12 && line[2] == ':' && strncmp(end, " -> ", 4) == 0 ? end + 4 : line;
}

/* The text after `label`, or NULL. */
static const char *after_label(const slm_sample_row *row, size_t j, const char *label,
                               size_t length)
{
    bool word = j < row->count && slm_cell_kind_of(row->cells[j]) == SLM_CELL_TEXT;
    const char *text = word ? slm_cell_word(row->cells[j])->text : "";
    return strncmp(text, label, length) == 0 ? text + length + strspn(text + length, " ") : NULL;
}

slimelm_status slm_take_names(slm_sample_row *rows, size_t count, slm_words *words,
                              slm_sample_row *names, slm_ctx *ctx)
{
    /* A capture may start and end in the middle of a line, so a row between is the pattern. */
    const slm_sample_row *usual = &rows[(count - 1) / 2];
    usual += count > 2 && usual[0].count < usual[1].count;
    slm_cell *pattern;
    SLM_COPY(ctx, &words->memory, pattern, usual->cells, usual->count);
    SLM_NEW(ctx, &words->memory, names->cells, usual->count);
    for (size_t j = 0; j < usual->count; j++) {
        const char *label =
            slm_cell_kind_of(pattern[j]) == SLM_CELL_TEXT ? slm_cell_word(pattern[j])->text : "";
        size_t length = slm_name_length(label, strlen(label)), others = 0;
        for (size_t i = 1; length && i + 1 < count; i++)
            others += rows[i].count == usual->count && !rows[i].comment &&
                      !after_label(&rows[i], j, label, length);
        if (!length || others > count / 20)
            continue;
        names->cells[j] = slm_cell_make(words, label, length - 1, SLM_CELL_TEXT, 0);
        for (size_t i = 0; i < count; i++) {
            const char *text = after_label(&rows[i], j, label, length);
            if (text)
                rows[i].cells[j] =
                    slm_cell_read(words, text, strlen(text), ctx->call->options->missing);
        }
        double value;
        uint64_t unit;
        if (slm_parse_quantity(label, &value, &unit) != SLM_CELL_TEXT)
            names->count = usual->count;
    }
    return words->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}
