#include "base/json.h"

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

double slm_json_get(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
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

/* The longest string, quotes included, that ends just as Jansson's buffer fills: at a power of two.
 * No number is longer than the least result. */
static size_t longest_token(const char *text, size_t length)
{
    size_t longest = 32;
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
    return longest;
}

typedef struct {
    const char *next, *end;
    bool failed;
} source;

/* A byte at a time, to see errno before Jansson clears it to read a number. */
static size_t next_byte(void *buffer, size_t room, void *argument)
{
    (void)room;
    source *s = argument;
    s->failed |= errno == ENOMEM;
    if (s->failed || s->next == s->end)
        return 0;
    *(char *)buffer = *s->next++;
    return 1;
}

/* Jansson doubles its token buffer when that is full. If it cannot, it drops the byte, and if that
 * was a closing quote it reads past the buffer. So it is given "[0.000,TEXT]", with enough zeros
 * that the buffer has grown before TEXT starts. */
json_t *slm_json_parse(const char *text, size_t length, json_error_t *error)
{
    SLM_TEXT(padded);
    slm_text_printf(&padded, "[0.%0*d,", (int)longest_token(text, length), 0);
    slm_text_append(&padded, text, length);
    slm_text_append(&padded, "]", 1);
    source s = {padded.data, padded.failed ? padded.data : padded.data + padded.length,
                padded.failed};
    errno = 0;
    json_auto_t *pair = json_load_callback(next_byte, &s, JSON_REJECT_DUPLICATES, error);
    errno = s.failed || errno == ENOMEM ? ENOMEM : 0;
    if (pair && error)
        snprintf(error->text, sizeof error->text, "more than one value");
    return !errno && json_array_size(pair) == 2 ? json_incref(json_array_get(pair, 1)) : NULL;
}

/* Jansson escapes the control characters below the space. A terminal also obeys U+007F to U+009F.
 */
static int append(const char *bytes, size_t count, void *text)
{
    for (const unsigned char *c = (const unsigned char *)bytes, *end = c + count; c < end; c++)
        if (*c == 0x7f || (*c == 0xc2 && c + 1 < end && c[1] < 0xa0))
            slm_text_printf(text, "\\u%04X", *c == 0x7f ? *c : *++c);
        else
            slm_text_append(text, c, 1);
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

void slm_json_write(slm_text *text, const json_t *value)
{
    write_value(text, (json_t *)value, 0);
}

slimelm_status slm_json_finish(json_t *root, char **out, slm_ctx *ctx)
{
    *out = NULL;
    if (!root)
        return slm_no_memory(ctx);
    SLM_TEXT(text);
    slm_json_write(&text, root);
    json_decref(root);
    slm_text_printf(&text, "\n");
    return slm_text_take(&text, out, ctx);
}
