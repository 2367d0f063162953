/* One cell in eight bytes, holding both its value and its exact spelling.
 *
 * A plain decimal of up to 17 digits, such as -12.50, is packed: digits << 7 | form << 2 |
 * sign << 1 | 1. The form is the places after a point, or SLM_POINT_FORMS - 1 plus those after a
 * comma. A scientific one, such as 1.25e-03, is laid out below. Any other cell points to a word,
 * which holds the text. Zero is an empty cell. */
#ifndef SLM_DATA_TABLE_CELL_H
#define SLM_DATA_TABLE_CELL_H

#include "data/source/source.h"
#include "data/table/date.h"
#include "data/table/decimal.h"
#include "data/table/number.h"

#include <string.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

typedef uint64_t slm_cell;

enum { SLM_CELL_EMPTY = 0, SLM_CELL_ZERO = 1, SLM_POINT_FORMS = 22, SLM_MAX_CELL_BYTES = 1 << 20 };

typedef struct {
    double value;
    uint8_t kind;
    char text[];
} slm_word;

/* The two lowest bits of a scientific cell, and the bit at which each of its fields starts. */
enum { SLM_SCIENTIFIC = 2 };
enum {
    SLM_NEGATIVE_AT = 2,
    SLM_DIGITS_AT = 3, /* the digits, or past SLM_INLINE_PLACES an eighth of their address */
    SLM_PLACES_AT = 48,
    SLM_EXPONENT_AT = 53,
    SLM_PLUS_AT = 59, /* this and the rest say how the exponent is written */
    SLM_MINUS_AT = 60,
    SLM_WIDTH_AT = 61,
    SLM_CAPITAL_AT = 63,
};
enum { SLM_INLINE_PLACES = 12 };

/* Owns words, and shares the ones that recur. Zero is empty. One thread at a time. */
typedef struct {
    slm_arena memory;
    struct slm_room {
        char *next;
        size_t left;
    } block, lanes[32]; /* a lane keeps one column's words together, for the cache */
    size_t lane, bytes; /* the caller may set `lane` to the number of the column */
    bool failed;        /* an allocation failed, and an empty cell was returned */
    const slm_word *recent[512];
} slm_words;

static inline const slm_word *slm_cell_word(slm_cell cell)
{
    return (const slm_word *)(uintptr_t)cell; /* NOLINT(performance-no-int-to-ptr) */
}

static inline bool slm_cell_is_scientific(slm_cell cell)
{
    return (cell & 3) == SLM_SCIENTIFIC;
}

/* Gives the lane at least `bytes`, or else sets words->failed and returns false. */
bool slm_refill_lane(slm_words *words, struct slm_room *lane, size_t bytes);

/* Zeroed room in the present lane, or NULL. */
static inline void *slm_words_take(slm_words *words, size_t bytes)
{
    enum { AHEAD_BYTES = 128 }; /* a processor cannot foresee so many lanes by itself */
    struct slm_room *lane = &words->lanes[words->lane % SLM_LENGTH(words->lanes)];
    if (lane->left > bytes + AHEAD_BYTES)
        __builtin_prefetch(lane->next + AHEAD_BYTES, 1);
    else if (lane->left < bytes && !slm_refill_lane(words, lane, bytes))
        return NULL;
    lane->left -= bytes;
    return (lane->next += bytes) - bytes;
}

/* The number whose eight digits are these bytes, with the first digit in the lowest. */
static inline uint64_t slm_join_digits(uint64_t x)
{
    x = (x * (1 + (10 << 8)) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    x = (x * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return x * (1 + (UINT64_C(10000) << 32)) >> 32;
}

/* Eight bytes with the first in the lowest, in which a digit has become its value. */
static inline uint64_t slm_load_digits(const char *p)
{
    uint64_t x;
    memcpy(&x, p, 8);
    x = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(x) : x;
    return x ^ UINT64_C(0x3030303030303030);
}

/* The top bit of the first of those bytes that is no digit, and perhaps of later ones. */
static inline uint64_t slm_non_digits(uint64_t x)
{
    return ((x + UINT64_C(0x7676767676767676)) | x) & UINT64_C(0x8080808080808080);
}

/* Takes eight bytes at once: a loop over digits would be mispredicted at nearly every number's end.
 */
static inline const char *slm_append_digits(const char *p, uint64_t *digits)
{
    static const uint32_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    for (;; p += 8) {
        uint64_t x = slm_load_digits(p), others = slm_non_digits(x);
        if (others) {
            unsigned count = (unsigned)__builtin_ctzll(others) / 8;
            *digits = *digits * tens[count] + slm_join_digits(x << 8 << (56 - 8 * count));
            return p + count;
        }
        *digits = *digits * 100000000 + slm_join_digits(x);
    }
}

/* Reads the digits that start `text`, after a minus sign if it is `negative`; there is at least
 * one. Their end is found without waiting to know of the sign, so the next number can be begun
 * sooner. */
static inline const char *slm_scan_whole(const char *text, uint64_t negative, uint64_t *digits)
{
    uint64_t x = slm_load_digits(text), others = slm_non_digits(x) & ~UINT64_C(0x80);
    if (!others)
        return slm_append_digits(text + negative, digits);
    unsigned end = (unsigned)__builtin_ctzll(others);
    *digits = slm_join_digits((x & ~(-negative & 0xff)) << (71 - end));
    return text + end / 8;
}

/* Takes sixteen digits at once, if so many are there and the processor can. */
static inline bool slm_append_sixteen(const char *p, uint64_t *digits)
{
#ifdef __x86_64__
    __m128i x = _mm_sub_epi8(_mm_loadu_si128((const void *)p), _mm_set1_epi8('0'));
    if (_mm_movemask_epi8(_mm_adds_epu8(x, _mm_set1_epi8(0x80 - 10))) == 0) {
        x = _mm_srli_epi16(_mm_mullo_epi16(x, _mm_set1_epi16(1 + (10 << 8))), 8);
        x = _mm_madd_epi16(x, _mm_set1_epi32(100 + (1 << 16)));
        x = _mm_madd_epi16(_mm_packs_epi32(x, x), _mm_set1_epi32(10000 + (1 << 16)));
        uint64_t halves = (uint64_t)_mm_cvtsi128_si64(x);
        *digits = (*digits * 100000000 + (uint32_t)halves) * 100000000 + (halves >> 32);
        return true;
    }
#endif
    (void)p, (void)digits;
    return false;
}

/* For the digits after a point, of which a double that is printed in full has over 15. */
static inline const char *slm_append_fraction(const char *p, uint64_t *digits)
{
    if (!slm_append_sixteen(p, digits))
        return slm_append_digits(p, digits);
    for (p += 16; slm_is_digit(*p); p++)
        *digits = *digits * 10 + (uint64_t)(*p - '0');
    return p;
}

/* `exponent` has the fields from SLM_EXPONENT_AT on. Fails if long digits find no room. */
static inline bool slm_pack_scientific(slm_words *words, uint64_t digits, uint64_t places,
                                       uint64_t negative, uint64_t exponent, slm_cell *out)
{
    uint64_t field = digits << SLM_DIGITS_AT;
    if (places > SLM_INLINE_PLACES) {
        uint64_t *kept = slm_words_take(words, sizeof *kept);
        field = (uintptr_t)kept;
        if (!kept || field >> SLM_PLACES_AT)
            return false;
        *kept = digits;
    }
    *out =
        SLM_SCIENTIFIC | negative << SLM_NEGATIVE_AT | field | places << SLM_PLACES_AT | exponent;
    return true;
}

/* For slm_cell_scan, which has read a number up to the `letter` of its exponent. */
static inline const char *slm_scan_exponent(slm_words *words, const char *letter, uint64_t digits,
                                            uint64_t places, uint64_t negative, slm_cell *out)
{
    uint64_t sign = 0, size = 0, width = 0;
    const char *first = letter + 1;
    if (*first == '+' || *first == '-')
        sign = (uint64_t)(*first++ - '+') / 2 + 1; /* 1 or 2, with no branch to mispredict */
    for (; slm_is_digit(first[width]) && width < 3; width++)
        size = 10 * size + (uint64_t)(first[width] - '0');
    int power = (1 - (int)(sign & 2)) * (int)size - (int)places;
    if (!width || size >> (SLM_PLUS_AT - SLM_EXPONENT_AT) || power < SLM_LEAST_POWER ||
        power > SLM_MOST_POWER)
        return NULL;
    uint64_t exponent = size << SLM_EXPONENT_AT | sign << SLM_PLUS_AT | width << SLM_WIDTH_AT |
                        (uint64_t)(*letter == 'E') << SLM_CAPITAL_AT;
    return slm_pack_scientific(words, digits, places, negative, exponent, out) ? first + width
                                                                               : NULL;
}

/* Reads a number just as printf's %.18e writes it, if its exponent is at most 9; or returns NULL.
 * That is how numpy.savetxt writes, and with every length known it takes far fewer steps. `first`
 * follows any sign, and is a digit before a point. */
static inline const char *slm_scan_full(slm_words *words, const char *first, uint64_t negative,
                                        slm_cell *out)
{
    enum { PLACES = 18 };
    const uint64_t last_digits = UINT64_C(0x00ffff000000ffff), after = UINT64_C(0x80) << 48;
    uint64_t digits = (uint64_t)(*first - '0');
    if (first[2 + PLACES] != 'e' || !slm_append_sixteen(first + 2, &digits))
        return NULL;
    const char *rest = first + 2 + 16; /* "dde+0d" or "dde-0d", and then no digit */
    uint64_t x = slm_load_digits(rest), sign = (uint64_t)(rest[3] - '+');
    if ((slm_non_digits(x & last_digits) << 8 >> 8) != after || (sign & ~UINT64_C(2)) ||
        rest[4] != '0')
        return NULL;
    digits = 100 * digits + 10 * (x & 0xff) + (x >> 8 & 0xff);
    uint64_t exponent = (x >> 40 & 0xff) << SLM_EXPONENT_AT | (sign / 2 + 1) << SLM_PLUS_AT |
                        UINT64_C(2) << SLM_WIDTH_AT;
    return slm_pack_scientific(words, digits, PLACES, negative, exponent, out) ? rest + 6 : NULL;
}

/* Reads the plain or scientific decimal that starts at `text`, and returns its end, or NULL if
 * there is none. SLM_END_BYTES must be readable where the text ends. */
static inline const char *slm_cell_scan(slm_words *words, const char *text, char mark,
                                        slm_cell *out)
{
    enum { MOST_DIGITS = 19 }; /* that 64 bits always hold */
    uint64_t negative = *text == '-', digits = 0, form = 0;
    const char *first = text + negative, *p = first;
    if (!slm_is_digit(*p))
        return NULL;
    if (p[1] == mark) {
        const char *end = mark == '.' ? slm_scan_full(words, first, negative, out) : NULL;
        if (end)
            return end;
        digits = (uint64_t)(*p++ - '0');
    } else {
        p = slm_scan_whole(text, negative, &digits);
    }
    size_t count = (size_t)(p - first);
    if ((*first == '0') & (count > 1))
        return NULL;
    if (*p == mark) {
        const char *fraction = p + 1;
        p = slm_append_fraction(fraction, &digits);
        size_t places = (size_t)(p - fraction);
        form = mark == '.' ? places : places + SLM_POINT_FORMS - 1;
        if (!places || form >= (mark == '.' ? SLM_POINT_FORMS : 32))
            return NULL;
        if ((*p | 0x20) == 'e' && mark == '.' && count == 1 && places < MOST_DIGITS)
            return slm_scan_exponent(words, p, digits, places, negative, out);
        count += places;
        for (const char *zero = first; count > MOST_DIGITS && (*zero == '0' || *zero == mark);
             zero++)
            count -= *zero == '0';
    }
    *out = digits << 7 | form << 2 | negative << 1 | 1;
    return count > MOST_DIGITS || digits >> 57 ? NULL : p;
}

static inline slm_cell slm_cell_of_whole(int32_t value)
{
    return (uint64_t)(value < 0 ? -(int64_t)value : value) << 7 | (uint64_t)(value < 0) << 1 | 1;
}

/* Whether it is a whole number that a double holds exactly. */
static inline bool slm_cell_is_short_whole(slm_cell cell)
{
    return (cell & (UINT64_MAX << 7 << 53 | 31 << 2 | 1)) == 1;
}

/* These four are for packed cells. */
static inline bool slm_packed_is_long(slm_cell cell)
{
    return cell >> 7 >> 53; /* its digits are more than a double holds */
}

static inline bool slm_packed_comma(slm_cell cell)
{
    return (cell >> 2 & 31) >= SLM_POINT_FORMS;
}

static inline int slm_packed_places(slm_cell cell)
{
    return (int)(cell >> 2 & 31) - (slm_packed_comma(cell) ? SLM_POINT_FORMS - 1 : 0);
}

static const double slm_signs[] = {1, -1}; /* a branch on the sign would be mispredicted */

static inline double slm_packed_value(slm_cell cell)
{
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10,
                                  1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21};
    /* Below 2^53 both sides of the division are exact, so its one rounding is the right one. */
    uint64_t digits = cell >> 7;
    int places = slm_packed_places(cell);
    return slm_signs[cell >> 1 & 1] * (slm_packed_is_long(cell)
                                           ? slm_nearest_double(digits, -places)
                                           : (double)(int64_t)digits / tens[places]);
}

static inline slm_cell_kind slm_cell_kind_of(slm_cell cell)
{
    if (!(cell & 1))
        return cell & SLM_SCIENTIFIC ? SLM_CELL_POINT
               : cell                ? slm_cell_word(cell)->kind
                                     : SLM_CELL_MISSING;
    int places = slm_packed_places(cell), group = (places == 3) & ((cell >> 7) - 1000 < 999000);
    return SLM_CELL_WHOLE + (places > 0) + slm_packed_comma(cell) + 2 * group;
}

double slm_scientific_value(slm_cell cell);

/* Of a cell that is not empty. */
static inline double slm_cell_value(slm_cell cell)
{
    if (slm_cell_is_scientific(cell))
        return slm_scientific_value(cell);
    return cell & 1 ? slm_packed_value(cell) : slm_cell_word(cell)->value;
}

/* Writes out[i * stride] for a batch of the first cells, which ends at any that is a word, is empty
 * or has a comma. Returns how many. For long decimals it is quicker than slm_cell_value. */
size_t slm_cell_values(const slm_cell *cells, size_t count, double *out, size_t stride);

/* Whether it is a number with text around it, such as a unit. */
bool slm_cell_is_quantity(slm_cell cell);

/* The cell as written. Uses `room` unless it is a word. */
const char *slm_cell_text(slm_cell cell, char room[static 32]);

/* Works out what trimmed text could be. `missing` is the --missing list, or NULL. */
slm_cell slm_cell_read(slm_words *words, const char *text, size_t length, const char *missing);

/* A word whose kind the file's format has settled. */
slm_cell slm_cell_make(slm_words *words, const char *text, size_t length, slm_cell_kind kind,
                       double value);

/* The same cell, owned by `words`. */
slm_cell slm_cell_copy(slm_words *words, slm_cell cell);

#endif
