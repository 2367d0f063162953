#include "base/store.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "saved arrays are little-endian"
#endif

enum { MOST_LISTED = 4096 };

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static size_t base64_length(size_t bytes)
{
    return (bytes + 2) / 3 * 4;
}

static json_t *to_base64(const void *data, size_t count)
{
    const unsigned char *bytes = data;
    SLM_ARENA(scratch);
    char *text = slm_alloc(&scratch, base64_length(count), 1), *at = text;
    for (size_t i = 0; text && i < count; i += 3) {
        uint32_t group = 0;
        for (size_t k = 0; k < 3; k++)
            group = group << 8 | (i + k < count ? bytes[i + k] : 0);
        for (size_t k = 0; k < 4; k++)
            *at++ = (char)(i + k <= count ? digits[group >> (18 - 6 * k) & 63] : '=');
    }
    return text ? json_stringn_nocheck(text, base64_length(count)) : NULL;
}

/* `value` is a string of base64_length(count) characters. */
static bool from_base64(const json_t *value, void *data, size_t count)
{
    unsigned char *bytes = data, sixes[256];
    memset(sixes, 64, sizeof sixes);
    for (unsigned char i = 0; i < 64; i++)
        sixes[(unsigned char)digits[i]] = i;
    const unsigned char *at = (const unsigned char *)json_string_value(value);
    for (size_t i = 0; i < count; i += 3) {
        uint32_t group = 0;
        for (size_t k = 0; k < 4; k++, at++) {
            if (i + k <= count ? sixes[*at] == 64 : *at != '=')
                return false;
            group = group << 6 | (sixes[*at] & 63u);
        }
        for (size_t k = 0; k < 3 && i + k < count; k++)
            bytes[i + k] = (unsigned char)(group >> (16 - 8 * k));
    }
    return true;
}

static bool is_plain_zero(double value)
{
    return value == 0 && !signbit(value);
}

static json_t *store_dense(const double *values, size_t count)
{
    return count <= MOST_LISTED ? slm_json_numbers(values, count)
                                : to_base64(values, count * sizeof *values);
}

json_t *slm_store_array(const double *values, size_t count)
{
    size_t nonzero = 0;
    for (size_t i = 0; i < count; i++)
        nonzero += !is_plain_zero(values[i]);
    if (count <= MOST_LISTED || nonzero > count / 4 * 3)
        return store_dense(values, count);

    SLM_ARENA(scratch);
    unsigned char *bits = slm_alloc(&scratch, (count + 7) / 8, 1);
    double *packed = slm_alloc(&scratch, nonzero, sizeof *packed), *at = packed;
    if (!bits || !packed)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (!is_plain_zero(values[i])) {
            bits[i / 8] |= (unsigned char)(1u << i % 8);
            *at++ = values[i];
        }
    json_t *object = json_object();
    slm_json_set(&object, "nonzero", to_base64(bits, (count + 7) / 8));
    slm_json_set(&object, "values", store_dense(packed, nonzero));
    return object;
}

/* Sizes are checked before allocating, so a small file cannot ask for much memory. */
static slimelm_status load_dense(const json_t *value, const char *key, size_t count,
                                 slm_arena *arena, double **out, slm_ctx *ctx)
{
    bool listed = json_is_array(value) && json_array_size(value) == count;
    if (!listed && !(json_is_string(value) && count <= json_string_length(value) &&
                     json_string_length(value) == base64_length(count * sizeof **out)))
        return slm_damaged(ctx, key);
    double *values;
    SLM_NEW(ctx, arena, values, count);
    if (!listed && !from_base64(value, values, count * sizeof *values))
        return slm_damaged(ctx, key);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(value, i);
        if (listed)
            values[i] = json_is_number(item) ? json_number_value(item) : NAN;
        if (!isfinite(values[i]))
            return slm_damaged(ctx, key);
    }
    *out = values;
    return SLIMELM_OK;
}

slimelm_status slm_load_array(const json_t *object, const char *key, size_t count, slm_arena *arena,
                              double **out, slm_ctx *ctx)
{
    const json_t *value = json_object_get(object, key), *mask = json_object_get(value, "nonzero");
    if (!mask)
        return load_dense(value, key, count, arena, out, ctx);
    size_t bytes = count / 8 + (count % 8 != 0), nonzero = 0;
    if (!json_is_string(mask) || json_string_length(mask) != base64_length(bytes))
        return slm_damaged(ctx, key);
    SLM_ARENA(scratch);
    unsigned char *bits;
    double *packed;
    SLM_NEW(ctx, &scratch, bits, bytes);
    if (!from_base64(mask, bits, bytes))
        return slm_damaged(ctx, key);
    for (size_t i = 0; i < count; i++)
        nonzero += bits[i / 8] >> i % 8 & 1;
    SLM_TRY(load_dense(json_object_get(value, "values"), key, nonzero, &scratch, &packed, ctx));
    SLM_NEW(ctx, arena, *out, count);
    for (size_t i = 0; i < count; i++)
        if (bits[i / 8] >> i % 8 & 1)
            (*out)[i] = *packed++;
    return SLIMELM_OK;
}

slimelm_status slm_store_open(const char *text, size_t length, const char *format, int newest,
                              json_t **out, slm_ctx *ctx)
{
    if (length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) { /* an editor's byte order mark */
        text += 3;
        length -= 3;
    }
    json_error_t error;
    *out = slm_json_parse(text, length, &error);
    if (!*out && errno == ENOMEM)
        return slm_no_memory(ctx);
    char start[257] = "";
    if (!*out && length && strstr(memcpy(start, text, slm_min(length, sizeof start - 1)), format))
        return slm_fail(ctx, SLIMELM_EMODEL, "the file is damaged or cut off: %s on line %d",
                        error.text, error.line);
    if (slm_word_index(json_object_get(*out, "format"), &format, 1) != 0)
        return slm_fail(ctx, SLIMELM_EMODEL, "not a %s file%s", format,
                        length ? "" : ": it is empty");
    json_int_t version = json_integer_value(json_object_get(*out, "version"));
    if (version > newest)
        return slm_fail(ctx, SLIMELM_EMODEL,
                        "the file is %s version %lld, and slimelm %s reads up to version %d; "
                        "use a newer slimelm",
                        format, (long long)version, SLM_VERSION, newest);
    return version < 1 ? slm_damaged(ctx, "version") : SLIMELM_OK;
}

slimelm_status slm_load_count(const json_t *object, const char *key, size_t most, size_t *out,
                              slm_ctx *ctx)
{
    const json_t *value = json_object_get(object, key);
    json_int_t count = json_is_integer(value) ? json_integer_value(value) : -1;
    *out = (size_t)count;
    return count < 0 || *out > most ? slm_damaged(ctx, key) : SLIMELM_OK;
}

slimelm_status slm_load_number(const json_t *object, const char *key, double *out, slm_ctx *ctx)
{
    const json_t *value = json_object_get(object, key);
    *out = json_number_value(value);
    return json_is_number(value) ? SLIMELM_OK : slm_damaged(ctx, key);
}

slimelm_status slm_load_list(const json_t *object, const char *key, size_t most, const json_t **out,
                             size_t *count, slm_ctx *ctx)
{
    *out = json_object_get(object, key);
    *count = json_array_size(*out);
    return json_is_array(*out) && *count <= most ? SLIMELM_OK : slm_damaged(ctx, key);
}

slimelm_status slm_load_string(const json_t *object, const char *key, slm_arena *arena, char **out,
                               slm_ctx *ctx)
{
    const char *text = json_string_value(json_object_get(object, key));
    if (!text)
        return slm_damaged(ctx, key);
    SLM_COPY(ctx, arena, *out, text, strlen(text) + 1);
    return SLIMELM_OK;
}

slimelm_status slm_load_choice(const json_t *object, const char *key, const char *const *words,
                               size_t count, int *out, slm_ctx *ctx)
{
    const json_t *value = json_object_get(object, key);
    if (!value)
        return SLIMELM_OK;
    size_t index = slm_word_index(value, words, count);
    if (index == count)
        return slm_damaged(ctx, key);
    *out = (int)index;
    return SLIMELM_OK;
}

size_t slm_word_index(const json_t *value, const char *const *words, size_t count)
{
    const char *text = json_string_value(value);
    size_t i = 0;
    while (i < count && !(text && strcmp(text, words[i]) == 0))
        i++;
    return i;
}
