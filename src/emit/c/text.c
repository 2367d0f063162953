#include "emit/c/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

const char *slm_c_type_name(const slm_program *program, slm_c_type type)
{
    static const char *const names[SLM_C_TYPES] = {"double",  "float",    "int32_t", "uint32_t",
                                                   "int16_t", "uint16_t", "int8_t",  "uint8_t"};
    return names[slm_device_type(program, type)];
}

char *slm_c_literal(double value, slm_c_type type, char out[static 40])
{
    if (type > SLM_C_FLOAT) {
        snprintf(out, 40, value == INT32_MIN ? "%.0f - 1%s" : "%.0f%s",
                 fmax(value, -INT32_MAX) + 0.0, value > INT32_MAX ? "u" : "");
        return out;
    }
    slm_format_number(value, out);
    for (int digits = 6; type == SLM_C_FLOAT && digits <= 9; digits++) {
        snprintf(out, 32, "%.*g", digits, value);
        if (strtof(out, NULL) == (float)value)
            break;
    }
    size_t length = strlen(out);
    snprintf(out + length, 40 - length, "%s%s", strpbrk(out, ".e") ? "" : ".0",
             type == SLM_C_FLOAT ? "f" : "");
    return out;
}

void slm_c_initializer(slm_text *text, const slm_array *array)
{
    size_t line = text->length;
    slm_text_printf(text, "    {");
    for (size_t k = 0; k < array->count; k++) {
        char literal[40];
        slm_c_literal(array->values[k], array->type, literal);
        if (k > 0 && text->length - line + strlen(literal) > 97) {
            line = text->length + 1;
            slm_text_printf(text, "\n    ");
        }
        slm_text_printf(text, "%s%s%s", k ? " " : "", literal, k + 1 < array->count ? "," : "},\n");
    }
}

void slm_c_string(slm_text *text, const char *string)
{
    slm_text_printf(text, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        if (*c < ' ' || *c > '~')
            slm_text_printf(text, "\\%03o", *c);
        else /* a question mark could start a trigraph */
            slm_text_printf(text, strchr("\"\\?", *c) ? "\\%c" : "%c", *c);
    }
    slm_text_printf(text, "\"");
}

void slm_c_commented(slm_text *text, const char *string)
{
    slm_text_printf(text, "\"");
    int last = 0;
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        /* U+2000 to U+207F hold the marks that reverse text, which compilers warn of. */
        bool mark = c[0] == 0xe2 && (c[1] & 0xfe) == 0x80 && c[2];
        int shown = mark || *c < ' ' || *c == 0x7f ? '_' : *c;
        c += mark ? 2 : 0;
        bool apart = (last == '*' && shown == '/') || (last == '/' && shown == '*') ||
                     (last == '?' && shown == '?');
        slm_text_printf(text, apart ? " %c" : "%c", last = shown);
    }
    slm_text_printf(text, "\"");
}

/* Keeps letters and digits, with one underscore for whatever lay between them. */
static bool add_words(slm_text *text, const char *string, size_t length, bool capitals)
{
    bool any = false, gap = false;
    for (const unsigned char *c = (const unsigned char *)string; length--; c++) {
        if (isalnum(*c))
            slm_text_printf(text, any && gap ? "_%c" : "%c", capitals ? toupper(*c) : *c);
        gap = !isalnum(*c);
        any |= !gap;
    }
    return any;
}

/* The word for a sign that changes what a label means, or NULL. A hyphen between words does not. */
static const char *sign_word(const char *start, const char *c, size_t *length)
{
    static const char *const signs[][2] = {
        {"<=", "LE"}, {">=", "GE"}, {"!=", "NE"},  {"≤", "LE"},      {"≥", "GE"}, {"<", "LT"},
        {">", "GT"},  {"=", "EQ"},  {"+", "PLUS"}, {"%", "PERCENT"}, {"&", "AND"}};
    for (size_t k = 0; k < SLM_LENGTH(signs); k++)
        if (strncmp(c, signs[k][0], strlen(signs[k][0])) == 0) {
            *length = strlen(signs[k][0]);
            return signs[k][1];
        }
    bool negative = (c == start || !isalnum((unsigned char)c[-1])) && isdigit((unsigned char)c[1]);
    return *c == '-' && (negative || !c[1]) ? "MINUS" : NULL;
}

bool slm_c_spelt_word(slm_text *text, const char *string)
{
    SLM_TEXT(words);
    bool spelt = false;
    utf8proc_int32_t point, parts[18]; /* the longest decomposition in Unicode */
    for (const char *c = string; *c;) {
        utf8proc_ssize_t read = utf8proc_iterate((const utf8proc_uint8_t *)c, -1, &point),
                         count = 0;
        size_t length = read > 0 ? (size_t)read : 1;
        const char *sign = sign_word(string, c, &length);
        spelt |= sign || length > 1;
        if (sign)
            slm_text_printf(&words, " %s ", sign);
        else if (read > 0)
            count = utf8proc_decompose_char(point, parts, SLM_LENGTH(parts),
                                            UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT |
                                                UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK,
                                            NULL);
        for (utf8proc_ssize_t k = 0; k < count && count <= (utf8proc_ssize_t)SLM_LENGTH(parts); k++)
            if (parts[k] < 0x80)
                slm_text_printf(&words, "%c", parts[k]);
            else
                slm_text_printf(&words,
                                strchr("LN", *utf8proc_category_string(parts[k])) ? "U%04X" : " ",
                                (unsigned)parts[k]);
        c += length;
    }
    text->failed |= words.failed;
    if (words.failed || !add_words(text, words.data, words.length, true))
        slm_text_printf(text, "X");
    return spelt;
}

slimelm_status slm_c_prefix(const char *given, const char *file_name, slm_text *out, slm_ctx *ctx)
{
    const char *name = given ? given : file_name, *dot = strrchr(name, '.'), *first = name;
    while (*first && !isalnum((unsigned char)*first))
        first++;
    size_t length = dot && !given ? (size_t)(dot - name) : strlen(name);
    if (first >= name + length)
        slm_text_printf(out, "model");
    else if (isdigit((unsigned char)*first))
        slm_text_printf(out, "model_");
    add_words(out, name, length, false);
    if (out->failed)
        return slm_no_memory(ctx);
    if (given && strcmp(given, out->data) != 0)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--name '%s' cannot start a name in C: begin with a letter, and put single "
                        "underscores between letters and digits, as in '%s'",
                        given, out->data);
    return SLIMELM_OK;
}
