#include "base/json.h"

#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <string.h>

void slm_json_set(json_t **object, const char *key, json_t *value)
{
    if (json_object_set_new(*object, key, value) != 0) {
        json_decref(*object);
        *object = NULL;
    }
}

void slm_json_push(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

json_t *slm_json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *slm_json_count(size_t value)
{
    return json_integer((json_int_t)value);
}

json_t *slm_json_numbers(const double *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; array && i < count; i++)
        slm_json_push(&array, slm_json_number(values[i]));
    return array;
}

json_t *slm_json_strings(char *const *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; array && i < count; i++)
        slm_json_push(&array, json_string(values[i]));
    return array;
}

/* Jansson overruns its buffer if that fails to double on a token's last byte. So the text is read
 * as "[0.00...,TEXT]", where the number is long enough to make the buffer double beforehand. */
typedef struct {
    const char *text;
    size_t length, prefix, at;
    bool failed;
} source;

static size_t prefix_length(const char *text, size_t length)
{
    size_t longest = 32; /* of the tokens whose length is a power of two; no number is longer */
    for (size_t i = 0; i < length; i++) {
        size_t start = i;
        if (text[i] != '"')
            continue;
        for (i++; i < length && text[i] != '"'; i++)
            i += text[i] == '\\';
        size_t size = i + 1 - start;
        if (size > longest && (size & (size - 1)) == 0)
            longest = size;
    }
    return strlen("[0.,") + longest;
}

/* A byte at a time, to see errno before Jansson clears it to read a number. */
static size_t next_byte(void *buffer, size_t room, void *argument)
{
    (void)room;
    source *s = argument;
    size_t at = s->at++, end = s->prefix + s->length;
    s->failed |= errno == ENOMEM;
    if (s->failed || at > end)
        return 0;
    const char *next = at < strlen("[0.")   ? &"[0."[at]
                       : at + 1 < s->prefix ? "0"
                       : at < s->prefix     ? ","
                       : at < end           ? &s->text[at - s->prefix]
                                            : "]";
    *(char *)buffer = *next;
    return 1;
}

json_t *slm_json_parse(const char *text, size_t length, json_error_t *error)
{
    source s = {text, length, prefix_length(text, length), 0, false};
    errno = 0;
    json_t *pair = json_load_callback(next_byte, &s, JSON_REJECT_DUPLICATES, error);
    bool failed = s.failed || errno == ENOMEM;
    json_t *root =
        !failed && json_array_size(pair) == 2 ? json_incref(json_array_get(pair, 1)) : NULL;
    if (pair && !root && error)
        snprintf(error->text, sizeof error->text, "more than one value");
    json_decref(pair);
    errno = failed ? ENOMEM : 0;
    return root;
}

static int append(const char *bytes, size_t count, void *text)
{
    slm_text_append(text, bytes, count);
    return 0;
}

static void write_scalar(slm_text *text, const json_t *value)
{
    if (json_is_real(value)) {
        /* Jansson would write 0.1 as 0.10000000000000001. The ".0" keeps the sign of zero. */
        char digits[32];
        slm_format_number(json_real_value(value), digits);
        slm_text_printf(text, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
    } else if (json_dump_callback(value, append, text, JSON_ENCODE_ANY) != 0) {
        text->failed = true;
    }
}

/* An object has a member a line, and an array of scalars stays on one line. */
static void write_value(slm_text *text, json_t *value, int indent)
{
    size_t count = 0;
    json_t *member;
    if (json_is_object(value)) {
        const char *key;
        slm_text_printf(text, "{");
        json_object_foreach(value, key, member)
        {
            json_t *name = json_string(key);
            slm_text_printf(text, "%s\n%*s", count++ ? "," : "", indent + 2, "");
            write_scalar(text, name);
            json_decref(name);
            slm_text_printf(text, ": ");
            write_value(text, member, indent + 2);
        }
        slm_text_printf(text, "%s%*s}", count ? "\n" : "", count ? indent : 0, "");
    } else if (json_is_array(value)) {
        slm_text_printf(text, "[");
        json_array_foreach(value, count, member)
        {
            slm_text_append(text, ", ", count ? 2 : 0);
            write_value(text, member, indent);
        }
        slm_text_printf(text, "]");
    } else {
        write_scalar(text, value);
    }
}

slimelm_status slm_json_finish(json_t *root, char **out, slm_ctx *ctx)
{
    *out = NULL;
    if (!root)
        return slm_no_memory(ctx);
    SLM_TEXT(text);
    write_value(&text, root, 0);
    json_decref(root);
    slm_text_printf(&text, "\n");
    return slm_text_take(&text, out, ctx);
}
