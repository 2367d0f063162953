#include "csv.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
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

void cli_csv_text(FILE *out, const char *text)
{
    /* Semicolons and tabs too, since some spreadsheets split on them. */
    bool quoted = text[strcspn(text, ",\"\r\n;\t")] != '\0';
    if (quoted)
        putc('"', out);
    if (is_formula(text))
        putc('\'', out);
    for (; *text; text++) {
        if (*text == '"')
            putc('"', out);
        putc(*text, out);
    }
    if (quoted)
        putc('"', out);
}

/* 10^power, for a power from 0 to 54, with at most one rounding. */
static long double power_of_ten(int power)
{
    static const long double exact[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                        1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                        1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                        1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    return power > 27 ? exact[27] * exact[power - 27] : exact[power];
}

/* Finds the digits, with no zeros at the end, and the power of ten of the first. printf and strtod
 * would take most of a prediction's time. With 64 bits or more, `scaled` is off by under 2% of the
 * gap between doubles. So 17 digits always read back, and fewer do if they are well inside it. */
static int find_digits(double size, char digits[static 20])
{
    int exponent = (int)floor(log10(size));
    exponent -= size * power_of_ten(16 - exponent) < 1e16L;
    exponent += size * power_of_ten(16 - exponent) >= 1e17L;
    long double scale = power_of_ten(16 - exponent), scaled = size * scale;
    long double near = 0.49L * (size - nextafter(size, 0)) * scale;
    uint64_t whole = (uint64_t)(scaled + 0.5L);
    for (uint64_t step = 100; step > 1; step /= 10) {
        uint64_t rounded = ((uint64_t)scaled + step / 2) / step * step;
        if (fabsl(rounded - scaled) < near) {
            whole = rounded;
            break;
        }
    }
    int count = whole < UINT64_C(100000000000000000) ? 17 : 18;
    for (int i = count; i-- > 0; whole /= 10)
        digits[i] = (char)('0' + whole % 10);
    exponent += count - 17;
    while (count > 1 && digits[count - 1] == '0')
        count--;
    digits[count] = '\0';
    return exponent;
}

void cli_csv_number(FILE *out, double value)
{
    if (LDBL_MANT_DIG < 64 || !(fabs(value) > 1e-36 && fabs(value) < 1e15)) {
        fprintf(out, "%.17g", value);
        return;
    }
    char digits[20], text[32], *end = text;
    int exponent = find_digits(fabs(value), digits), count = (int)strlen(digits);
    int point = exponent < -4 ? 0 : exponent; /* the digit before the point, counted from 0 */
    if (value < 0)
        *end++ = '-';
    for (int i = point < 0 ? point : 0; i < count || i <= point; i++) {
        if (i == point + 1)
            *end++ = '.';
        *end++ = (char)(i >= 0 && i < count ? digits[i] : '0');
    }
    if (point != exponent) {
        end = stpcpy(end, "e-");
        *end++ = (char)('0' + -exponent / 10);
        *end++ = (char)('0' + -exponent % 10);
    }
    fwrite(text, 1, (size_t)(end - text), out);
}
