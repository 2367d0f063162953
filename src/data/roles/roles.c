/* The columns that the options name, the rows that can be used, and the task. */
#include "data/roles/roles.h"

#include "base/text.h"
#include "data/recordings/windows.h"
#include "data/roles/inputs.h"
#include "data/roles/labels.h"
#include "data/roles/rows.h"
#include "data/roles/spelling.h"
#include "data/roles/wild.h"

#include <string.h>

typedef struct {
    const slimelm_table *table;
    const slimelm_options *options;
    slm_roles *roles;
    bool first_batch, surveyed;
    const bool *is_clock; /* for each column, or NULL */
    size_t recording;
    slm_arena *scratch;
} job;

/* Ends `list` after its first column. A name may hold commas, so the longest one that fits wins. */
static char *cut_first(const slimelm_table *table, char *list)
{
    char *cut = list + strcspn(list, ",");
    for (char *end = cut; *end && end - list < 1024;) {
        end += 1 + strcspn(end + 1, ",");
        char saved = *end;
        *end = '\0';
        if (slm_column_find(table, list) != SIZE_MAX)
            cut = end;
        *end = saved;
    }
    char *rest = *cut ? cut + 1 : NULL;
    *cut = '\0';
    return rest;
}

/* Marks the columns in an option's list, and writes up to `most` of them to `out` if it is set. */
static slimelm_status mark(job *j, const char *option, const char *text, uint8_t role, size_t *out,
                           size_t most, size_t *count, slm_ctx *ctx)
{
    static const char *const names[] = {"target", "weights", "group", "ignore"};
    char *rest = text ? slm_strdup(j->scratch, text) : NULL;
    if (text && !rest)
        return slm_no_memory(ctx);
    for (*count = 0; rest; ++*count) {
        char *name = rest;
        rest = cut_first(j->table, name);
        size_t column;
        SLM_TRY(slm_column_lookup(j->table, option, name, &column, ctx));
        unsigned clash = j->roles->marks[column] &
                         (role == SLM_ROLE_USE ? SLM_ROLE_WEIGHTS | SLM_ROLE_GROUP | SLM_ROLE_IGNORE
                          : role <= SLM_ROLE_IGNORE ? SLM_ROLE_TARGET
                                                    : 0);
        if (clash)
            return slm_fail(ctx, SLIMELM_EINVAL, "column '%s' is given to --%s and again to --%s",
                            slm_column_name(j->table, column), names[__builtin_ctz(clash)], option);
        if (out && *count == most)
            return slm_fail(ctx, most == 1 ? SLIMELM_EINVAL : SLIMELM_ELIMIT,
                            "--%s has a limit of %zu column%s", option, most, most == 1 ? "" : "s");
        j->roles->marks[column] |= role;
        if (out)
            out[*count] = column;
    }
    return SLIMELM_OK;
}

static slimelm_status mark_columns(job *j, slm_ctx *ctx)
{
    const slimelm_options *o = j->options;
    slm_roles *r = j->roles;
    size_t columns = slm_table_columns(j->table), count;
    SLM_NEW(ctx, &r->memory, r->marks, columns);
    SLM_NEW(ctx, &r->memory, r->targets, slm_min(columns + 1, SLM_MAX_TARGETS));
    SLM_TRY(mark(j, "target", o->target, SLM_ROLE_TARGET, r->targets, SLM_MAX_TARGETS,
                 &r->target_count, ctx));
    SLM_TRY(mark(j, "weights", o->weights, SLM_ROLE_WEIGHTS, &r->weights, 1, &count, ctx));
    SLM_TRY(mark(j, "group", o->group, SLM_ROLE_GROUP, &r->group, 1, &count, ctx));
    SLM_TRY(mark(j, "ignore", o->ignore, SLM_ROLE_IGNORE, NULL, 0, &count, ctx));
    size_t grouped = slm_table_path_groups(j->table);
    if (grouped != SLM_NO_COLUMN && !r->marks[grouped]) {
        r->marks[grouped] = o->group ? SLM_ROLE_IGNORE : SLM_ROLE_GROUP;
        r->group = o->group ? r->group : grouped;
    }
    if (j->recording != SLM_NO_COLUMN && o->recording &&
        !(r->marks[j->recording] & SLM_ROLE_TARGET))
        r->marks[j->recording] |= SLM_ROLE_IGNORE;
    SLM_TRY(mark(j, "use", o->use, SLM_ROLE_USE, NULL, 0, &count, ctx));
    SLM_TRY(mark(j, "categorical", o->categorical, SLM_ROLE_CATEGORICAL, NULL, 0, &count, ctx));
    SLM_TRY(mark(j, "increasing", o->increasing, SLM_ROLE_INCREASING, NULL, 0, &count, ctx));
    SLM_TRY(mark(j, "decreasing", o->decreasing, SLM_ROLE_DECREASING, NULL, 0, &count, ctx));
    /* A LIBSVM file's label is never an input. */
    if (slm_task_kind(o->task)->detects && !r->target_count && !o->normal &&
        slm_table_index_base(j->table) >= 0)
        r->marks[0] |= SLM_ROLE_IGNORE;
    if (r->target_count || (slm_task_kind(o->task)->detects && !o->normal))
        return SLIMELM_OK;
    /* The last column that has no other role; in a LIBSVM file, the label. */
    size_t last = slm_table_index_base(j->table) < 0 ? columns : 1;
    while (last && (r->marks[last - 1] & (SLM_ROLE_WEIGHTS | SLM_ROLE_GROUP | SLM_ROLE_IGNORE)))
        last--;
    if (last && slm_table_is_sound(j->table) && slm_column_content(j->table, last - 1) != SLM_WORDS)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "%s is sound, which has no target of its own; give --name-pattern, "
                        "--label-from or --labels, or --task anomaly",
                        slm_table_name(j->table));
    if (!last)
        return slm_fail(ctx, SLIMELM_EDATA, "%s has no column left to be the target; see --target",
                        slm_table_name(j->table));
    if (j->is_clock && j->is_clock[last - 1])
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s: the last column, '%.80s', tells the time; say which is the --target",
                        slm_table_name(j->table), slm_column_name(j->table, last - 1));
    r->targets[r->target_count++] = last - 1;
    r->marks[last - 1] |= SLM_ROLE_TARGET;
    return SLIMELM_OK;
}

static const char *target_name(const job *j, size_t k)
{
    return slm_column_name(j->table, j->roles->targets[k]);
}

/* Whether the first target is read as labels without a look at its numbers. */
static bool has_labels(const job *j)
{
    size_t column = j->roles->targets[0];
    slm_content content = slm_column_content(j->table, column);
    if (j->options->task != SLM_TASK_GUESS)
        return slm_task_kind(j->options->task)->one_label;
    return j->roles->target_count == 1 && (content == SLM_WORDS || content == SLM_TRUTHS ||
                                           (j->roles->marks[column] & SLM_ROLE_CATEGORICAL));
}

static slimelm_status read_target(const job *j, size_t k, slm_rows rows, double *out, slm_ctx *ctx)
{
    if (j->options->task == SLM_TASK_MULTILABEL)
        return slm_read_yes_or_no(j->table, j->roles->targets[k], rows, out, 1, ctx);
    slimelm_status status = slm_column_numbers(j->table, j->roles->targets[k], rows, out, 1, ctx);
    if (status != SLIMELM_EDATA || !ctx->err || slm_table_is_plain(j->table))
        return status;
    slimelm_error cause = *ctx->err;
    return slm_fail(ctx, status, "%s (%s)", cause.message,
                    j->roles->target_count > 1
                        ? "several targets must all be numbers"
                        : "correct it, mark it with --missing, or give --task classification");
}

/* Marks the rows that lack a target. */
static slimelm_status find_unlabelled(job *j, double *values, bool *skip, slm_ctx *ctx)
{
    slm_rows all = slm_all_rows(j->table);
    if (j->roles->target_count && has_labels(j)) {
        slm_levels levels;
        SLM_TRY(slm_column_levels(j->table, j->roles->targets[0], all, j->scratch, &levels, ctx));
        for (size_t i = 0; i < all.count; i++)
            skip[i] = levels.code[i] < 0;
        return SLIMELM_OK;
    }
    for (size_t k = 0; k < j->roles->target_count; k++) {
        SLM_TRY(read_target(j, k, all, values, ctx));
        for (size_t i = 0; i < all.count; i++)
            skip[i] |= isnan(values[i]) != 0;
    }
    return SLIMELM_OK;
}

static slimelm_status choose_rows(job *j, double *values, slm_ctx *ctx)
{
    slm_roles *r = j->roles;
    slm_rows all = slm_all_rows(j->table);
    bool *skip;
    size_t unlabelled = 0, first = 0;
    char where[256];
    SLM_NEW(ctx, j->scratch, skip, all.count);
    SLM_TRY(find_unlabelled(j, values, skip, ctx));
    SLM_TRY(slm_weighed_rows(j->table, all, skip, r->weights, &r->memory, &r->rows, ctx));
    for (size_t i = 0; i < all.count; i++)
        if (skip[i] && !unlabelled++)
            first = i;
    if (unlabelled == all.count)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s: no row has a value for the target '%s'; see --target",
                        slm_table_name(j->table), target_name(j, 0));
    if (!r->rows.count)
        return slm_fail(ctx, SLIMELM_EDATA, "%s: every weight is zero", slm_table_name(j->table));
    if (unlabelled && (j->options->dynamic || j->options->horizon))
        slm_note(ctx, "%zu row%s no target, and will only move the model's state", unlabelled,
                 unlabelled > 1 ? "s have" : " has");
    else if (unlabelled)
        slm_note(ctx, "skipped %zu row%s with no target (%s%s)", unlabelled,
                 unlabelled > 1 ? "s" : "", unlabelled > 1 ? "the first is " : "",
                 slm_table_where(j->table, first, where));
    return SLIMELM_OK;
}

/* A few whole numbers are labels, and so are a few sizes written with their unit. */
static bool are_labels(const double *values, size_t count, bool has_unit)
{
    double seen[SLM_MOST_GUESSED_CLASSES];
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        size_t k = 0;
        while (k < distinct && seen[k] != values[i])
            k++;
        if (k == SLM_MOST_GUESSED_CLASSES || (!has_unit && values[i] != floor(values[i])))
            return false;
        if (k == distinct)
            seen[distinct++] = values[i];
    }
    return true;
}

slimelm_status slm_require_two_classes(const char *target, char *const *classes, size_t count,
                                       slm_ctx *ctx)
{
    if (count != 1)
        return SLIMELM_OK;
    return slm_fail(
        ctx, SLIMELM_EDATA,
        "the target '%s' has only one class, '%.60s', and classification needs two or more", target,
        classes[0]);
}

static slimelm_status list_classes(job *j, slm_ctx *ctx)
{
    slm_roles *r = j->roles;
    slm_levels levels;
    SLM_TRY(slm_column_levels(j->table, r->targets[0], r->rows, j->scratch, &levels, ctx));
    const char *file = slm_table_name(j->table);
    if (levels.count > SLM_MAX_CLASSES)
        return slm_fail(
            ctx, SLIMELM_ELIMIT,
            "%s: the target '%s' has %zu classes, past the limit of %d; see --target and --task",
            file, target_name(j, 0), levels.count, SLM_MAX_CLASSES);
    if (!j->first_batch)
        SLM_TRY(slm_explain(
            ctx, slm_require_two_classes(target_name(j, 0), levels.text, levels.count, ctx), "%s",
            file));
    if (levels.count > SLM_MOST_GUESSED_CLASSES && 2 * levels.count > r->rows.count)
        slm_note(
            ctx,
            "the target '%s' has %zu classes in %zu rows; is it the right column? (see --target)",
            target_name(j, 0), levels.count, r->rows.count);
    SLM_TRY(slm_copy_labels(levels.text, levels.count, &r->memory, &r->classes, ctx));
    r->class_count = levels.count;
    slm_sort_labels(r->classes, r->class_count);
    return SLIMELM_OK;
}

/* This comes after the inputs are chosen, since they may tell two spellings apart. */
static slimelm_status merge_class_spellings(job *j, slm_ctx *ctx)
{
    slm_roles *r = j->roles;
    size_t count = 0;
    if (r->task == SLM_TASK_CLASSIFICATION && !slm_table_is_plain(j->table))
        SLM_TRY(
            slm_choose_spellings(j->table, r, r->targets[0], &r->memory, &r->classes, &count, ctx));
    if (!count)
        return SLIMELM_OK;
    r->class_count = count;
    if (j->first_batch)
        return SLIMELM_OK;
    return slm_explain(ctx, slm_require_two_classes(target_name(j, 0), r->classes, count, ctx),
                       "%s", slm_table_name(j->table));
}

/* Narrows the rows to those labelled --normal. */
static slimelm_status keep_normal_rows(job *j, double *values, slm_ctx *ctx)
{
    slm_roles *r = j->roles;
    const char *normal = j->options->normal;
    bool *other;
    SLM_NEW(ctx, j->scratch, other, r->rows.count);
    SLM_TRY(slm_read_anomalies(j->table, r->targets[0], r->rows, normal, values, ctx));
    for (size_t i = 0; i < r->rows.count; i++)
        other[i] = values[i] != 0;
    SLM_TRY(slm_weighed_rows(j->table, r->rows, other, SLM_NO_COLUMN, &r->memory, &r->rows, ctx));
    if (!r->rows.count)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s: no row has '%.60s' in the column '%s'; see --normal",
                        slm_table_name(j->table), normal, target_name(j, 0));
    SLM_COPY(ctx, &r->memory, r->normal, normal, strlen(normal) + 1);
    return SLIMELM_OK;
}

static slimelm_status check_targets(const job *j, slm_ctx *ctx)
{
    const slimelm_options *o = j->options;
    size_t count = j->roles->target_count;
    if (o->normal && !slm_is_utf8(o->normal))
        return slm_fail(ctx, SLIMELM_EINVAL, "--normal takes UTF-8 text");
    if (slm_task_kind(o->task)->detects && count && !o->normal)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "with --target, --task anomaly needs --normal LABEL, the label of the rows "
                        "to learn from");
    if (slm_task_kind(o->task)->one_label && count > 1)
        return slm_fail(ctx, SLIMELM_EINVAL, "%s takes one --target, not %zu",
                        slm_task_kind(o->task)->detects ? "--task anomaly" : "classification",
                        count);
    return SLIMELM_OK;
}

static slimelm_status guess_task(job *j, double *values, slm_ctx *ctx)
{
    slm_roles *r = j->roles;
    r->task = has_labels(j) ? SLM_TASK_CLASSIFICATION : SLM_TASK_REGRESSION;
    if (r->task == SLM_TASK_CLASSIFICATION)
        return SLIMELM_OK;
    bool yes_or_no = true;
    for (size_t k = 0; yes_or_no && k < r->target_count; k++) {
        SLM_TRY(read_target(j, k, r->rows, values, ctx));
        for (size_t i = 0; i < r->rows.count; i++)
            yes_or_no &= values[i] == 0 || values[i] == 1;
    }
    if (r->target_count == 1 && !j->options->horizon &&
        are_labels(values, r->rows.count, slm_column_has_unit(j->table, r->targets[0])))
        r->task = SLM_TASK_CLASSIFICATION;
    else if (yes_or_no && !j->options->horizon)
        slm_note(ctx, "the targets are all 0 or 1, and are taken as a regression; for the "
                      "probability of each, use --task multilabel");
    return SLIMELM_OK;
}

static slimelm_status assign(job *j, slm_ctx *ctx)
{
    slm_roles *r = j->roles;
    if (!slimelm_table_rows(j->table))
        return slm_fail(ctx, SLIMELM_EDATA, "%s has no rows", slm_table_name(j->table));
    SLM_TRY(mark_columns(j, ctx));
    for (size_t k = 0; j->is_clock && k < slm_table_columns(j->table); k++)
        if (j->is_clock[k] || (k == j->recording && !r->marks[k]))
            r->marks[k] |= SLM_ROLE_IGNORE;
    bool sound = slm_table_is_sound(j->table);
    for (size_t k = 0; sound && k < slm_table_columns(j->table); k++)
        if (!r->marks[k]) /* a channel, whatever its samples look like */
            r->marks[k] = SLM_ROLE_USE;
    SLM_TRY(check_targets(j, ctx));
    double *values;
    SLM_NEW(ctx, j->scratch, values, slimelm_table_rows(j->table));
    SLM_TRY(choose_rows(j, values, ctx));
    r->task = j->options->task;
    if (r->task == SLM_TASK_GUESS)
        SLM_TRY(guess_task(j, values, ctx));
    if (r->task == SLM_TASK_CLASSIFICATION)
        SLM_TRY(list_classes(j, ctx));
    if (j->options->normal)
        SLM_TRY(keep_normal_rows(j, values, ctx));
    /* An input that never moves in normal rows is the plainest sign of an anomaly when it does. */
    bool keep_constants =
        j->first_batch || j->options->scale == SLM_SCALE_NONE || slm_task_kind(r->task)->detects;
    SLM_TRY(slm_choose_inputs(j->table, j->options, keep_constants, r, ctx));
    SLM_TRY(merge_class_spellings(j, ctx));
    if (sound)
        return SLIMELM_OK;
    bool are_windows = slm_table_windows(j->table), signal = are_windows || j->is_clock;
    for (size_t k = 0; are_windows && k < r->input_count; k++)
        r->marks[r->inputs[k]] |= SLM_ROLE_USE; /* their cells are no readings */
    slm_screened kind = signal           ? SLM_SAMPLES
                        : j->surveyed    ? SLM_SURVEYED
                        : j->first_batch ? SLM_FIRST_BATCH
                                         : SLM_WHOLE_TABLE;
    if (j->options->tolerance == 0) /* which is a promise about every row */
        SLM_TRY(slm_screen_wild_cells(j->table, kind, r, ctx));
    /* A table's inputs are not final until its clocks and sources have been looked for. */
    return signal && !j->options->horizon ? slm_warn_of_leaks(j->table, r, ctx) : SLIMELM_OK;
}

static slimelm_status assign_or_free(job j, slm_ctx *ctx)
{
    *j.roles = (slm_roles){.weights = SLM_NO_COLUMN, .group = SLM_NO_COLUMN};
    j.roles->layout.kind = j.options->time_order ? SLM_SPLIT_TIME : SLM_SPLIT_ROWS;
    SLM_ARENA(scratch);
    j.scratch = &scratch;
    slimelm_status status = assign(&j, ctx);
    if (status != SLIMELM_OK)
        slm_roles_free(j.roles);
    return status;
}

slimelm_status slm_assign_roles(const slimelm_table *table, const slimelm_options *options,
                                slm_roles *out, slm_ctx *ctx)
{
    return assign_or_free((job){table, options, out, .recording = SLM_NO_COLUMN}, ctx);
}

slimelm_status slm_assign_first_roles(const slimelm_table *table, const slimelm_options *options,
                                      slm_roles *out, slm_ctx *ctx)
{
    return assign_or_free(
        (job){table, options, out, .first_batch = true, .recording = SLM_NO_COLUMN}, ctx);
}

slimelm_status slm_assign_surveyed_roles(const slimelm_table *table, const slimelm_options *options,
                                         slm_roles *out, slm_ctx *ctx)
{
    return assign_or_free((job){table, options, out, .first_batch = true, .surveyed = true,
                                .recording = SLM_NO_COLUMN},
                          ctx);
}

slimelm_status slm_assign_sample_roles(const slimelm_table *table, const slimelm_options *options,
                                       const bool *is_clock, size_t recording, slm_roles *out,
                                       slm_ctx *ctx)
{
    return assign_or_free((job){table, options, out, .is_clock = is_clock, .recording = recording},
                          ctx);
}

void slm_roles_free(slm_roles *roles)
{
    slimelm_table_free(roles->windows);
    slm_arena_free(&roles->memory);
    *roles = (slm_roles){0};
}
