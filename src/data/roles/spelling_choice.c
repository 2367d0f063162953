
#include "data/roles/labels.h"
#include "data/roles/spelling.h"

#include <string.h>

/* A column's levels, each with its rows. `group` is the number of its folded text. */
typedef struct {
    size_t count, groups;
    slm_spelling *spellings;
    size_t *group;
} grouping;

static slimelm_status list_rows(const slm_levels *levels, slm_rows rows, slm_arena *arena,
                                slm_spelling *out, slm_ctx *ctx)
{
    size_t *index, *next;
    SLM_NEW(ctx, arena, index, rows.count);
    SLM_NEW(ctx, arena, next, levels->count);
    for (size_t i = 0; i < rows.count; i++)
        if (levels->code[i] >= 0)
            out[levels->code[i]].rows.count++;
    for (size_t k = 0, start = 0; k < levels->count; start += out[k++].rows.count) {
        out[k].text = levels->text[k];
        out[k].rows.index = index + start;
        next[k] = start;
    }
    for (size_t i = 0; i < rows.count; i++)
        if (levels->code[i] >= 0)
            index[next[levels->code[i]]++] = slm_row(rows, i);
    return SLIMELM_OK;
}

static slimelm_status group_levels(const slimelm_table *table, size_t column, slm_rows rows,
                                   slm_arena *arena, grouping *out, slm_ctx *ctx)
{
    SLM_TEXT(folded);
    slm_levels levels;
    slm_index seen = {0};
    SLM_TRY(slm_column_levels(table, column, rows, arena, &levels, ctx));
    SLM_NEW(ctx, arena, out->group, levels.count);
    SLM_NEW(ctx, arena, out->spellings, levels.count);
    for (size_t k = 0; k < levels.count; k++)
        if ((out->group[k] = slm_add_folded(&seen, arena, levels.text[k], &folded)) == SIZE_MAX)
            return slm_no_memory(ctx);
    out->count = levels.count;
    out->groups = seen.count;
    return seen.count < levels.count ? list_rows(&levels, rows, arena, out->spellings, ctx)
                                     : SLIMELM_OK;
}

/* The commoner one; on a tie the shorter, and then small letters before capitals. */
static bool is_preferred(const slm_spelling *a, const slm_spelling *b)
{
    if (a->rows.count != b->rows.count)
        return a->rows.count > b->rows.count;
    size_t x = strlen(a->text), y = strlen(b->text);
    return x != y ? x < y : strcmp(a->text, b->text) > 0;
}

slimelm_status slm_choose_spellings(const slimelm_table *table, const slm_roles *roles,
                                    size_t column, slm_arena *arena, char ***labels, size_t *count,
                                    slm_ctx *ctx)
{
    *count = 0;
    if (slm_column_is_nominal(table, column)) /* the file lists its categories as different */
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    grouping g;
    SLM_TRY(group_levels(table, column, roles->rows, &scratch, &g, ctx));
    if (g.groups == g.count)
        return SLIMELM_OK;
    /* If one spelling of a group is apart, all stay: the others could belong with either. */
    struct {
        const slm_spelling *usual;
        bool apart;
    } * groups;
    char **kept;
    SLM_NEW(ctx, &scratch, groups, g.groups);
    SLM_NEW(ctx, &scratch, kept, g.count);
    for (size_t k = 0; k < g.count; k++) {
        const slm_spelling **usual = &groups[g.group[k]].usual;
        if (!*usual || is_preferred(&g.spellings[k], *usual))
            *usual = &g.spellings[k];
    }
    for (size_t k = 0; k < g.count; k++) {
        const slm_spelling *usual = groups[g.group[k]].usual;
        bool *apart = &groups[g.group[k]].apart;
        if (usual != &g.spellings[k] && !*apart)
            SLM_TRY(slm_told_apart(table, roles, column, *usual, g.spellings[k], apart, ctx));
    }
    for (size_t k = 0; k < g.count; k++)
        if (groups[g.group[k]].apart || groups[g.group[k]].usual == &g.spellings[k])
            kept[(*count)++] = (char *)g.spellings[k].text;
    slm_sort_labels(kept, *count);
    return slm_copy_labels(kept, *count, arena, labels, ctx);
}
