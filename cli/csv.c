#include "csv.h"

#include "base/digits.h"
#include "base/platform/files.h"

#include <stdbool.h>
#include <string.h>

static bool is_formula(const char *text)
{
    const char *start = text + strspn(text, " \t\r\n");
    if (*text == '\t' || *text == '\r' || *start == '=' || *start == '@')
        return true;
    if ((*start != '+' && *start != '-') || !start[strspn(start, "+-")])
        return false;
    const char *digits = start + 1 + strspn(start + 1, "0123456789.,");
    if (*digits == 'e' || *digits == 'E') {
        const char *power = digits + 1 + (digits[1] == '+' || digits[1] == '-');
        if (digits > start + 1 && *power)
            digits = power + strspn(power, "0123456789");
    }
    return *digits != '\0';
}

size_t cli_control_bytes(const char *text)
{
    const unsigned char *c = (const unsigned char *)text;
    return c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0 ? 2 : (*c && *c < ' ') || *c == 0x7f;
}

void cli_csv_text(FILE *out, const char *text)
{
    /* Semicolons and tabs too, since some spreadsheets split on them. */
    bool quoted = text[strcspn(text, ",\"\r\n;\t")] != '\0';
    if (quoted)
        putc('"', out);
    if (is_formula(text))
        putc('\'', out);
    for (; *text; text++) {
        if (cli_control_bytes(text) && slm_is_terminal(out)) {
            text += cli_control_bytes(text) - 1;
            putc('?', out);
            continue;
        }
        if (*text == '"')
            putc('"', out);
        putc(*text, out);
    }
    if (quoted)
        putc('"', out);
}

void cli_csv_number(FILE *out, double value)
{
    char text[32];
    fputs(slm_format_number(value, text), out);
}
