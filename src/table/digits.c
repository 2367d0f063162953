#include "table/digits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const double slm_powers_of_ten[23] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

#ifdef __SIZEOF_INT128__
__extension__ typedef unsigned __int128 wide;

static const uint64_t fives[] = {1,
                                 5,
                                 25,
                                 125,
                                 625,
                                 3125,
                                 15625,
                                 78125,
                                 390625,
                                 1953125,
                                 9765625,
                                 48828125,
                                 244140625,
                                 1220703125,
                                 6103515625,
                                 30517578125,
                                 152587890625,
                                 762939453125,
                                 3814697265625,
                                 19073486328125,
                                 95367431640625,
                                 476837158203125,
                                 2384185791015625,
                                 11920928955078125,
                                 59604644775390625,
                                 298023223876953125,
                                 1490116119384765625,
                                 7450580596923828125};

static double power_of_two(long power)
{
    uint64_t bits = (uint64_t)(1023 + power) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* 10^k is 5^k x 2^k, so integers give the answer. A quotient is taken to 62 bits or more, and its
 * last bit records any remainder, which is all that rounding it to 53 needs. */
static double exact_decimal(uint64_t digits, long power)
{
    uint64_t five = fives[labs(power)];
    if (power >= 0)
        return (double)((wide)digits * five) * power_of_two(power);
    int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(five);
    wide scaled = (wide)digits << shift;
    uint64_t quotient = (uint64_t)(scaled / five);
    quotient |= quotient * five != (uint64_t)scaled;
    return (double)(int64_t)quotient * power_of_two(power - shift);
}
#endif

double slm_long_decimal(uint64_t digits, long power)
{
    if (!digits)
        return 0;
#ifdef __SIZEOF_INT128__
    if (labs(power) < (long)SLM_LENGTH(fives))
        return exact_decimal(digits, power);
#endif
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%ld", digits, power);
    return strtod(text, NULL);
}
