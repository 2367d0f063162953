#include "data/recordings/paths.h"

#include "base/text.h"

#include <string.h>

#define CLASS_FIELD "{class}"
#define GROUP_FIELD "{group}"

enum { LABEL_FROM_FILE, LABEL_FROM_FOLDER };
enum { FIELD_LENGTH = sizeof CLASS_FIELD - 1, LONGEST_PATTERN = 256 };

static bool is_slash(char c)
{
    return c == '/' || c == '\\';
}

/* The start of the part of a path that ends at `end`. */
static const char *part_before(const char *path, const char *end)
{
    while (end > path && !is_slash(end[-1]))
        end--;
    return end;
}

static const char *folder_before(const char *path, const char *part)
{
    while (part > path && is_slash(part[-1]))
        part--;
    return part_before(path, part);
}

static const char *last_part(const char *path)
{
    return part_before(path, path + strlen(path));
}

/* Where a file's name ends, without its extension and any ".gz" after that. */
static const char *before_extension(const char *path)
{
    const char *name = last_part(path), *end = name + strlen(name);
    if (end - name > 3 && strcmp(end - 3, ".gz") == 0)
        end -= 3;
    for (const char *dot = end; dot > name + 1;)
        if (*--dot == '.')
            return dot;
    return end;
}

static bool end_alike(const char *a, const char *a_end, const char *b, const char *b_end)
{
    while (a_end > a && b_end > b &&
           (a_end[-1] == b_end[-1] || (is_slash(a_end[-1]) && is_slash(b_end[-1]))))
        a_end--, b_end--;
    return (a_end == a && (b_end == b || is_slash(b_end[-1]))) ||
           (b_end == b && is_slash(a_end[-1]));
}

bool slm_names_file(const char *name, const char *path)
{
    name += name[0] == '.' && is_slash(name[1]) ? 2 : 0;
    path += path[0] == '.' && is_slash(path[1]) ? 2 : 0;
    const char *end = name + strlen(name);
    return end_alike(name, end, path, path + strlen(path)) ||
           end_alike(name, end, path, before_extension(path));
}

static bool has_field(const slimelm_options *options, const char *field)
{
    return options->name_pattern && strstr(options->name_pattern, field);
}

bool slm_paths_give_classes(const slimelm_options *options)
{
    return options->label_from >= 0 || has_field(options, CLASS_FIELD);
}

bool slm_paths_give_groups(const slimelm_options *options)
{
    return has_field(options, GROUP_FIELD);
}

static slimelm_status check_pattern(const char *pattern, slm_ctx *ctx)
{
    size_t classes = 0, groups = 0, braces = 0;
    for (const char *p = pattern; (p = strchr(p, '{')); p++, braces++) {
        classes += strncmp(p, CLASS_FIELD, FIELD_LENGTH) == 0;
        groups += strncmp(p, GROUP_FIELD, FIELD_LENGTH) == 0;
    }
    if (!braces || braces != classes + groups || classes > 1 || groups > 1 ||
        strlen(pattern) > LONGEST_PATTERN)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--name-pattern takes {class} or {group} or one of each, with * for any "
                        "text, as in '{class}/{group}_*'; not '%.100s'",
                        pattern);
    if (strstr(pattern, "}{") || strstr(pattern, "}*") || strstr(pattern, "*{"))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--name-pattern '%s' does not say where {class} or {group} starts and "
                        "ends; write the mark that stands next to it, as in '{class}_*'",
                        pattern);
    if (classes && ctx->call->options->label_from >= 0)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "give either --label-from or a --name-pattern with {class}, not both");
    return SLIMELM_OK;
}

typedef struct {
    const char *pattern, *text, *end;
    bool *tried; /* for each place in the pattern and in the text, so that none is tried twice */
    slm_path_fields *fields;
} matcher;

/* A field takes as little as it can, and a star as much. Neither takes a slash. */
static bool match(const matcher *m, const char *p, const char *t)
{
    bool *tried = &m->tried[(p - m->pattern) * (m->end - m->text + 1) + (t - m->text)];
    if (*tried)
        return false;
    *tried = true;
    size_t room = 0;
    while (t + room < m->end && !is_slash(t[room]))
        room++;
    if (*p == '*') {
        for (size_t length = room + 1; length--;)
            if (match(m, p + 1, t + length))
                return true;
        return false;
    }
    if (*p == '{') {
        slm_path_part *field = p[1] == CLASS_FIELD[1] ? &m->fields->class : &m->fields->group;
        for (size_t length = strspn(t, ".") + 1; length <= room; length++)
            if (match(m, p + FIELD_LENGTH, t + length)) {
                *field = (slm_path_part){t, length};
                return true;
            }
        return false;
    }
    if (!*p || t == m->end)
        return !*p && t == m->end;
    if (!is_slash(*p))
        return *p == *t && match(m, p + 1, t + 1);
    return is_slash(*t) && match(m, p + 1, t + strspn(t, "/\\"));
}

static slimelm_status match_pattern(const char *pattern, const char *path, slm_path_fields *out,
                                    slm_ctx *ctx)
{
    SLM_TRY(check_pattern(pattern, ctx));
    SLM_ARENA(scratch);
    matcher m = {.pattern = pattern, .text = last_part(path), .fields = out};
    for (const char *p = pattern; *p; p++)
        m.text = is_slash(*p) ? folder_before(path, m.text) : m.text;
    const char *ends[] = {before_extension(path), path + strlen(path)};
    for (size_t k = 0; k < SLM_LENGTH(ends) && strcmp(path, "-") != 0; k++) {
        m.end = ends[k];
        SLM_NEW(ctx, &scratch, m.tried, (strlen(pattern) + 1) * (size_t)(m.end - m.text + 1));
        if (match(&m, pattern, m.text))
            return SLIMELM_OK;
    }
    return slm_fail(ctx, SLIMELM_EINVAL, "'%.200s' does not end as --name-pattern '%s' says", path,
                    pattern);
}

static slimelm_status find_label(const char *path, int from, slm_path_part *out, slm_ctx *ctx)
{
    const char *start = last_part(path);
    size_t length = strcspn(start, ".");
    if (from == LABEL_FROM_FOLDER) {
        start = start > path ? folder_before(path, start) : "";
        length = strcspn(start, "/\\");
        length = strspn(start, ".") == length ? 0 : length;
    }
    if (!length || strcmp(path, "-") == 0)
        return slm_fail(ctx, SLIMELM_EINVAL, "--label-from finds no %s's name in '%s'",
                        from == LABEL_FROM_FILE ? "file" : "folder", path);
    *out = (slm_path_part){start, length};
    return SLIMELM_OK;
}

slimelm_status slm_read_path(const char *path, slm_path_fields *out, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    *out = (slm_path_fields){0};
    if (options->name_pattern)
        SLM_TRY(match_pattern(options->name_pattern, path, out, ctx));
    if (options->label_from >= 0)
        SLM_TRY(find_label(path, options->label_from, &out->class, ctx));
    if ((out->class.length || out->group.length) && !slm_is_utf8(path))
        return slm_fail(ctx, SLIMELM_EINVAL, "--%s needs names in UTF-8, unlike '%s'",
                        options->name_pattern ? "name-pattern" : "label-from", path);
    return SLIMELM_OK;
}
