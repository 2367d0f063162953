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

/* 1 / 5^k, rounded down to its first 64 bits. */
static const uint64_t fifths[] = {0,
                                  0xcccccccccccccccc,
                                  0xa3d70a3d70a3d70a,
                                  0x83126e978d4fdf3b,
                                  0xd1b71758e219652b,
                                  0xa7c5ac471b478423,
                                  0x8637bd05af6c69b5,
                                  0xd6bf94d5e57a42bc,
                                  0xabcc77118461cefc,
                                  0x89705f4136b4a597,
                                  0xdbe6fecebdedd5be,
                                  0xafebff0bcb24aafe,
                                  0x8cbccc096f5088cb,
                                  0xe12e13424bb40e13,
                                  0xb424dc35095cd80f,
                                  0x901d7cf73ab0acd9,
                                  0xe69594bec44de15b,
                                  0xb877aa3236a4b449,
                                  0x9392ee8e921d5d07,
                                  0xec1e4a7db69561a5,
                                  0xbce5086492111aea,
                                  0x971da05074da7bee,
                                  0xf1c90080baf72cb1,
                                  0xc16d9a0095928a27,
                                  0x9abe14cd44753b52,
                                  0xf79687aed3eec551,
                                  0xc612062576589dda,
                                  0x9e74d1b791e07e48};

static double power_of_two(long power)
{
    uint64_t bits = (uint64_t)(1023 + power) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* 10^k is 5^k x 2^k, so integers give the answer. A quotient is taken to 62 bits or more, and its
 * last bit records any remainder, which is all that rounding it to 53 needs. */
__attribute__((noinline)) static double exact_decimal(uint64_t digits, long power)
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

/* For a negative power, one product gives the quotient to within 2 in its last place. That rounds
 * as the true one does unless a midpoint lies so near: Lemire (2021), "Number parsing at a gigabyte
 * per second". */
static double quick_decimal(uint64_t digits, long power)
{
    int zeros = __builtin_clzll(digits);
    uint64_t quotient = (uint64_t)((wide)(digits << zeros) * fifths[-power] >> 65);
    uint64_t half = UINT64_C(256) << (quotient >> 62);
    if (((quotient + 2) & (2 * half - 1)) - half <= 2)
        return exact_decimal(digits, power);
    long five_bits = (-power * 2378 >> 10) + 1;
    return (double)(int64_t)quotient * power_of_two(2 - five_bits - zeros + power);
}
#endif

__attribute__((noinline)) static double any_decimal(uint64_t digits, long power)
{
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%ld", digits, power);
    return strtod(text, NULL);
}

double slm_long_decimal(uint64_t digits, long power)
{
    if (!digits)
        return 0;
#ifdef __SIZEOF_INT128__
    if (power < 0 && power > -(long)SLM_LENGTH(fifths))
        return quick_decimal(digits, power);
    if (power >= 0 && power < (long)SLM_LENGTH(fives))
        return exact_decimal(digits, power);
#endif
    return any_decimal(digits, power);
}
