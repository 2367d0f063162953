#include "table/quick.h"

#if defined(__SSE2__) && defined(__x86_64__)
#include <emmintrin.h>

#define EIGHT(byte) byte, byte, byte, byte, byte, byte, byte, byte

static inline __m128i load(const char *p)
{
    return _mm_loadu_si128((const __m128i *)(const void *)p);
}

/* Set in its last `count` bytes, for a count from -16 to 32. */
static inline __m128i last_bytes(long count)
{
    static const char ramp[64] = {[32] = EIGHT(-1), EIGHT(-1), EIGHT(-1), EIGHT(-1)};
    return load(ramp + 16 + count);
}

/* A bit for each of 16 bytes that is not a digit. */
static inline uint64_t find_others(const char *p)
{
    __m128i shifted = _mm_add_epi8(load(p), _mm_set1_epi8(0x80 - '0'));
    return (unsigned)_mm_movemask_epi8(_mm_cmpgt_epi8(shifted, _mm_set1_epi8(-0x80 + 9)));
}

/* The value of up to 16 of the `count` digits that stop at `end`, where a point comes before the
 * last `places`. They are lined up on the right, then added in pairs, fours and eights. */
static inline uint64_t add_digits(const char *end, long count, long places)
{
    __m128i after = load(end - 16), before = load(end - 17);
    __m128i v =
        _mm_xor_si128(before, _mm_and_si128(_mm_xor_si128(before, after), last_bytes(places)));
    v = _mm_and_si128(_mm_and_si128(v, _mm_set1_epi8(15)), last_bytes(count));
    v = _mm_srli_epi16(_mm_mullo_epi16(v, _mm_set1_epi16(10 << 8 | 1)), 8);
    v = _mm_madd_epi16(v, _mm_set1_epi32(1 << 16 | 100));
    v = _mm_madd_epi16(_mm_packs_epi32(v, v), _mm_set1_epi32(1 << 16 | 10000));
    uint64_t halves = (uint64_t)_mm_cvtsi128_si64(v);
    return (halves & 0xffffffff) * 100000000 + (halves >> 32);
}

/* After any sign, digits with perhaps one point among them, as in slm_cell_pack. Returns their end,
 * or NULL if they are spelt otherwise or reach 10^19. */
static inline const char *read_decimal(const char *text, bool negative, uint64_t *digits,
                                       long *places)
{
    /* The search does not wait for the sign, since the next cell waits for the search. */
    const char *first = text + negative;
    uint64_t others = find_others(text) >> negative;
    if (!(others & (others - 1)))
        others |= (find_others(text + 16) << 16 >> negative) | UINT64_C(3) << 32;
    long count = __builtin_ctzll(others), behind = 32;
    const char *end = first + count;
    /* One test, since a branch on the first digit could not be predicted. */
    if ((unsigned long)(count - 1) > ((unsigned long)(*first != '0') << 5))
        return NULL;
    *places = 0;
    if (*end == '.') {
        long length = __builtin_ctzll(others & (others - 1));
        behind = *places = length - count - 1;
        if (!behind)
            return NULL;
        end = first + length;
        count = length - 1;
    }
    if (count <= 16) {
        *digits = add_digits(end, count, behind);
        return end;
    }
    if (count > 28)
        return NULL;
    uint64_t high = add_digits(end - 16, count - 16, behind - 16);
    *digits = high * UINT64_C(10000000000000000) + add_digits(end, count, behind);
    return high < 1000 ? end : NULL;
}
#else
static inline const char *read_decimal(const char *text, bool negative, uint64_t *digits,
                                       long *places)
{
    const char *first = text + negative;
    *digits = 0;
    const char *mark = slm_read_digits(first, digits), *end = mark;
    if (*mark == '.')
        end = slm_read_digits(mark + 1, digits);
    *places = end == mark ? 0 : end - mark - 1;
    bool plain = mark > first && (*first != '0' || mark == first + 1) && end != mark + 1;
    return plain && mark - first + *places - (*first == '0') <= 19 ? end : NULL;
}
#endif

size_t slm_pack_run(const char **at, char delimiter, slm_cell *out, size_t most)
{
    const char *p = *at;
    size_t count = 0;
    while (count < most) {
        uint64_t negative = *p == '-', digits;
        long places;
        const char *end = read_decimal(p, negative, &digits, &places);
        if (!end || digits >> 57 || places >= SLM_POINT_FORMS ||
            (*end != delimiter && *end != '\n'))
            break;
        out[count++] = slm_packed(digits, (uint64_t)places, negative);
        p = end + 1;
        if (*end == '\n')
            break;
    }
    *at = p;
    return count;
}

const char *slm_quick_number(const char *text, char delimiter, slm_words *words, slm_cell *out)
{
    bool negative = *text == '-';
    uint64_t digits;
    long places, power = 0;
    const char *last = read_decimal(text, negative, &digits, &places);
    const char *end = last ? slm_read_exponent(last, &power) : NULL;
    if (!end || (*end != delimiter && *end != '\n') || power > 280)
        return NULL;
    if (end == last && slm_cell_pack(text, '.', out))
        return end;
    double value = slm_decimal(digits, power - places) * (1 - 2 * negative);
    *out = slm_cell_make(words, text, (size_t)(end - text),
                         places ? SLM_CELL_POINT : SLM_CELL_WHOLE, value);
    return end;
}
