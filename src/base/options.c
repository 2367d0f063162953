#include "base/options.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { FLAG, COUNT, BYTES, REAL, CHOICE, TEXT } option_type;

typedef struct {
    const char *name, *group, *argument, *help;
    option_type type;
    size_t offset, size;
    double least, most;
} option;

static const option table[] = {
#define OPTION(field, name, type, argument, initial, least, most, help)                            \
    {name,                                                                                         \
     GROUP,                                                                                        \
     argument,                                                                                     \
     help,                                                                                         \
     type,                                                                                         \
     offsetof(slimelm_options, field),                                                             \
     sizeof(slm_option_##type),                                                                    \
     least,                                                                                        \
     most},
#include "base/options/all.def"
#undef OPTION
};

const char *slm_option_name(size_t index)
{
    return table[index].name;
}

const char *slm_option_argument(size_t index)
{
    return table[index].argument;
}

bool slm_option_in(size_t index, const char *group)
{
    return !group || strcmp(table[index].group, group) == 0;
}

const char *slm_option_outside(const slimelm_options *options, const char *group,
                               const slm_option_set allowed)
{
    for (size_t i = 0; i < SLM_OPTIONS; i++)
        if (options->given[i] && !allowed[i] && slm_option_in(i, group))
            return table[i].name;
    return NULL;
}

slimelm_options *slimelm_options_create(void)
{
    slimelm_options *options = malloc(sizeof *options);
    if (options)
        *options = slm_default_options;
    return options;
}

static void restore_default(slimelm_options *options, size_t index)
{
    const option *o = &table[index];
    void *field = (char *)options + o->offset;
    if (o->type == TEXT && options->given[index])
        free(*(char **)field);
    memcpy(field, (const char *)&slm_default_options + o->offset, o->size);
    options->given[index] = false;
}

void slimelm_options_free(slimelm_options *options)
{
    for (size_t i = 0; options && i < SLM_OPTIONS; i++)
        restore_default(options, i);
    free(options);
}

void slm_options_fill(slimelm_options *options, const slimelm_options *usual,
                      const slm_option_set exempt)
{
    for (size_t i = 0; i < SLM_OPTIONS; i++) {
        void *own = (char *)options + table[i].offset;
        const void *other = (const char *)usual + table[i].offset;
        if (!options->given[i])
            memcpy(own, other, table[i].size);
        else if (!exempt[i] && memcmp(own, other, table[i].size) == 0)
            options->given[i] = false;
    }
}

slimelm_status slm_options_copy(const slimelm_options *options, slimelm_options **out, slm_ctx *ctx)
{
    *out = malloc(sizeof **out);
    bool copied = *out;
    if (copied)
        **out = *options;
    for (size_t i = 0; *out && i < SLM_OPTIONS; i++)
        if (table[i].type == TEXT && options->given[i]) {
            char **text = (char **)((char *)*out + table[i].offset);
            *text = strdup(*text);
            copied &= *text != NULL;
        }
    return copied ? SLIMELM_OK : slm_no_memory(ctx);
}

typedef union {
    bool flag;
    size_t count;
    double real;
    int choice;
    char *text;
} value;

static slimelm_status parse_choice(const option *o, const char *text, int *out, slm_ctx *ctx)
{
    const char *choices = o->type == FLAG ? "no|yes" : o->argument;
    *out = 0;
    for (const char *word = choices; *word; ++*out) {
        size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncmp(word, text, length) == 0)
            return SLIMELM_OK;
        word += length + (word[length] == '|');
    }
    return slm_fail(ctx, SLIMELM_EINVAL, "--%s takes %s, not '%s'", o->name, choices, text);
}

static double byte_unit(char **suffix)
{
    static const char units[] = "KMGTkmgt";
    const char *unit = **suffix ? strchr(units, **suffix) : NULL;
    *suffix += unit != NULL;
    *suffix += unit && **suffix == 'i';
    *suffix += **suffix == 'B' || (unit && **suffix == 'b');
    return unit ? ldexp(1, 10 * (int)((unit - units) % 4 + 1)) : 1;
}

static slimelm_status parse_number(const option *o, const char *text, double *out, slm_ctx *ctx)
{
    char *end;
    *out = strtod(text, &end);
    bool is_number = end != text;
    if (o->type == BYTES)
        *out = floor(*out * byte_unit(&end));
    if (is_number && !*end && *out >= o->least && *out <= o->most &&
        (o->type == REAL || *out == floor(*out)))
        return SLIMELM_OK;
    const char *kind = o->type == REAL    ? "a number"
                       : o->type == BYTES ? "a size in bytes (or with K, M or G)"
                                          : "a whole number";
    return slm_fail(ctx, SLIMELM_EINVAL, "--%s takes %s from %.10g to %.10g, not '%s'", o->name,
                    kind, o->least, o->most, text);
}

static slimelm_status parse(const option *o, const char *text, value *out, slm_ctx *ctx)
{
    int word;
    double number;
    switch (o->type) {
    case FLAG:
        SLM_TRY(parse_choice(o, text, &word, ctx));
        out->flag = word;
        return SLIMELM_OK;
    case CHOICE:
        return parse_choice(o, text, &out->choice, ctx);
    case REAL:
        return parse_number(o, text, &out->real, ctx);
    case TEXT:
        out->text = strdup(text);
        return out->text ? SLIMELM_OK : slm_no_memory(ctx);
    default:
        SLM_TRY(parse_number(o, text, &number, ctx));
        out->count = (size_t)number;
        return SLIMELM_OK;
    }
}

static slimelm_status find(const char *name, size_t *index, slm_ctx *ctx)
{
    for (*index = 0; *index < SLM_OPTIONS; ++*index)
        if (strcmp(table[*index].name, name) == 0)
            return SLIMELM_OK;
    for (size_t i = 0; i < SLM_OPTIONS; i++)
        if (slm_nearly_equal(name, table[i].name))
            return slm_fail(ctx, SLIMELM_EINVAL, "unknown option --%s; did you mean --%s?", name,
                            table[i].name);
    return slm_fail(ctx, SLIMELM_EINVAL, "unknown option --%s", name);
}

slimelm_status slimelm_options_set(slimelm_options *options, const char *name, const char *text,
                                   slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (!options || !name)
        return slm_fail(ctx, SLIMELM_EINVAL, "the options and the name must not be NULL");
    size_t index;
    SLM_TRY(find(name, &index, ctx));
    const option *o = &table[index];
    value parsed = {0};
    if (text)
        SLM_TRY(parse(o, text, &parsed, ctx));
    restore_default(options, index);
    if (text && (o->type != FLAG || parsed.flag)) {
        memcpy((char *)options + o->offset, &parsed, o->size);
        options->given[index] = true;
    }
    return SLIMELM_OK;
}

slimelm_status slm_options_set_number(slimelm_options *options, const char *name, double number,
                                      slm_ctx *ctx)
{
    char digits[32];
    return slimelm_options_set(options, name, slm_format_number(number, digits), ctx->err);
}

static json_t *spell(const option *o, const slimelm_options *options)
{
    value v = {0};
    memcpy(&v, (const char *)options + o->offset, o->size);
    char digits[32];
    const char *word = o->argument;
    switch (o->type) {
    case FLAG:
        return json_string(v.flag ? "yes" : "no");
    case TEXT:
        return json_string(v.text);
    case CHOICE:
        while (v.choice-- > 0)
            word += strcspn(word, "|") + 1;
        return json_stringn(word, strcspn(word, "|"));
    default:
        return json_string(slm_format_number(o->type == REAL ? v.real : (double)v.count, digits));
    }
}

json_t *slm_options_to_json(const slimelm_options *options, const char *group)
{
    json_t *object = json_object();
    for (size_t i = 0; i < SLM_OPTIONS; i++)
        if (options->given[i] && slm_option_in(i, group))
            slm_json_set(&object, table[i].name, spell(&table[i], options));
    return object;
}

slimelm_status slm_options_from_json(const json_t *object, slimelm_options **out, slm_ctx *ctx)
{
    *out = slimelm_options_create();
    if (!*out)
        return slm_no_memory(ctx);
    const char *name;
    json_t *text;
    json_object_foreach((json_t *)object, name, text)
    {
        SLM_TRY(slimelm_options_set(*out, name, json_string_value(text), ctx->err));
    }
    return SLIMELM_OK;
}

slimelm_status slimelm_options_describe(char **json, slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (!json)
        return slm_fail(ctx, SLIMELM_EINVAL, "the output must not be NULL");
    json_t *list = json_array();
    for (const option *o = table; o < table + SLM_OPTIONS; o++)
        slm_json_push(&list, json_pack("{ss ss ss? ss}", "name", o->name, "group", o->group,
                                       "argument", o->argument, "help", o->help));
    return slm_json_finish(list, json, ctx);
}

void slimelm_options_on_progress(slimelm_options *options, slimelm_progress_fn *fn, void *user)
{
    if (!options)
        return;
    options->on_progress = fn;
    options->progress_user = user;
}

void slimelm_options_on_note(slimelm_options *options, slimelm_note_fn *fn, void *user)
{
    if (!options)
        return;
    options->on_note = fn;
    options->note_user = user;
}
