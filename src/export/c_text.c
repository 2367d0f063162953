#include "export/c_text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *slm_c_type_name(const slm_program *program, slm_c_type type)
{
    static const char *const names[2][SLM_C_TYPES] = {
        {"double", "float", "int", "short", "unsigned short", "signed char", "unsigned char"},
        {"double", "float", "int32_t", "int16_t", "uint16_t", "int8_t", "uint8_t"}};
    return names[slm_is_integer(program->precision)][type];
}

char *slm_c_literal(double value, slm_c_type type, char out[static 40])
{
    if (type > SLM_C_FLOAT) {
        snprintf(out, 40, value == INT32_MIN ? "-2147483647 - 1" : "%.0f", value + 0.0);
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

static void add_row(slm_text *text, const double *values, size_t count, slm_c_type type, int indent)
{
    size_t line = text->length;
    slm_text_printf(text, "%*s{", indent, "");
    for (size_t k = 0; k < count; k++) {
        char literal[40];
        slm_c_literal(values[k], type, literal);
        if (k > 0 && text->length - line + strlen(literal) > 97) {
            line = text->length + 1;
            slm_text_printf(text, "\n%*s", indent, "");
        }
        slm_text_printf(text, "%s%s%s", k ? " " : "", literal, k + 1 < count ? "," : "},\n");
    }
}

void slm_c_initializer(slm_text *text, const slm_array *array)
{
    if (!array->columns) {
        add_row(text, array->values, array->count, array->type, 4);
        return;
    }
    slm_text_printf(text, "    {\n");
    for (size_t first = 0; first < array->count; first += array->columns)
        add_row(text, array->values + first, array->columns, array->type, 8);
    slm_text_printf(text, "    },\n");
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

void slm_c_macro_word(slm_text *text, const char *string)
{
    if (string[0] == '-' && isdigit((unsigned char)string[1]))
        slm_text_printf(text, "MINUS_");
    if (!add_words(text, string, strlen(string), true))
        slm_text_printf(text, "X");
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
