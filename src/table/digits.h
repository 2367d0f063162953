/* Decimal digits to the nearest double. */
#ifndef SLM_TABLE_DIGITS_H
#define SLM_TABLE_DIGITS_H

#include "core/memory.h"

#include <string.h>

/* The bytes around a number that the parsers may read. */
enum { SLM_OVERREAD = 40 };

extern const double slm_powers_of_ten[23];

/* Appends a run of digits to `*digits`, modulo 2^64, and returns its end. It takes eight bytes at a
 * time, so that the run's length costs no mispredicted branch. */
static inline const char *slm_read_digits(const char *p, uint64_t *digits)
{
    static const uint32_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    for (;;) {
        uint64_t bytes;
        memcpy(&bytes, p, 8);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
        bytes = __builtin_bswap64(bytes);
#endif
        bytes ^= 0x3030303030303030;
        uint64_t others = (bytes | (bytes + 0x7676767676767676)) & 0x8080808080808080;
        unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
        /* Drop what follows the digits, then add them up in pairs, fours and eights. */
        bytes = bytes << (32 - 4 * count) << (32 - 4 * count);
        bytes = (bytes * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
        bytes = (bytes * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
        *digits = *digits * tens[count] + (bytes * (UINT64_C(10000) << 32 | 1) >> 32);
        p += count;
        if (others)
            return p;
    }
}

/* Reads an exponent such as "e-05" and returns its end, or `p` if there is none. */
static inline const char *slm_read_exponent(const char *p, long *out)
{
    if ((*p | 0x20) != 'e')
        return p;
    const char *first = p + 1 + ((p[1] == '-') | (p[1] == '+')), *end = first;
    long power = 0;
    for (; (unsigned)(*end - '0') < 10 && end - first < 4; end++)
        power = power * 10 + (*end - '0');
    *out = power * (1 - 2L * (p[1] == '-'));
    return end > first ? end : p;
}

double slm_long_decimal(uint64_t digits, long power);

/* digits x 10^power. If both factors are exact, one operation rounds correctly: Clinger (1990),
 * "How to read floating point numbers accurately". */
static inline double slm_decimal(uint64_t digits, long power)
{
    if (digits >> 53 || power > 0 || power < -22)
        return slm_long_decimal(digits, power);
    return (double)(int64_t)digits / slm_powers_of_ten[-power];
}

#endif
