/* One cell in eight bytes, holding both its value and its exact spelling.
 *
 * A plain decimal of up to 17 digits, such as -12.50, is packed: digits << 7 | form << 2 |
 * sign << 1 | 1. The form is the places after a point, or SLM_POINT_FORMS - 1 plus those after a
 * comma. Any other cell points to a word, which holds the text. Zero is an empty cell. */
#ifndef SLM_DATA_TABLE_CELL_H
#define SLM_DATA_TABLE_CELL_H

#include "data/table/date.h"
#include "data/table/decimal.h"
#include "data/table/number.h"

typedef uint64_t slm_cell;

enum { SLM_CELL_EMPTY = 0, SLM_CELL_ZERO = 1, SLM_POINT_FORMS = 22, SLM_MAX_CELL_BYTES = 1 << 20 };

/* A number that is no longer than this is likely to recur, and so shares its word. */
enum { SLM_SHARED_NUMBER_BYTES = 8 };

typedef struct {
    double value;
    uint8_t kind;
    char text[];
} slm_word;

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

static inline const char *slm_append_digits(const char *p, uint64_t *digits)
{
    for (; slm_is_digit(*p); p++)
        *digits = *digits * 10 + (uint64_t)(*p - '0');
    return p;
}

/* Packs the plain decimal that starts at `text`, and returns its end, or NULL if there is none. */
static inline const char *slm_cell_pack(const char *text, char mark, slm_cell *out)
{
    uint64_t negative = *text == '-', digits = 0, form = 0;
    const char *first = text + negative, *p = slm_append_digits(first, &digits);
    size_t count = (size_t)(p - first);
    if (!count || ((*first == '0') & (count > 1)))
        return NULL;
    if (*p == mark) {
        const char *fraction = p + 1;
        p = slm_append_digits(fraction, &digits);
        size_t places = (size_t)(p - fraction);
        form = mark == '.' ? places : places + SLM_POINT_FORMS - 1;
        if (!places || form >= (mark == '.' ? SLM_POINT_FORMS : 32))
            return NULL;
        count += places;
        for (const char *zero = first; count > 19 && (*zero == '0' || *zero == mark); zero++)
            count -= *zero == '0';
    }
    *out = digits << 7 | form << 2 | negative << 1 | 1;
    return count > 19 || digits >> 57 ? NULL : p;
}

static inline slm_cell slm_cell_of_whole(int32_t value)
{
    return (uint64_t)(value < 0 ? -(int64_t)value : value) << 7 | (uint64_t)(value < 0) << 1 | 1;
}

/* These three are for packed cells. */
static inline bool slm_packed_comma(slm_cell cell)
{
    return (cell >> 2 & 31) >= SLM_POINT_FORMS;
}

static inline int slm_packed_places(slm_cell cell)
{
    return (int)(cell >> 2 & 31) - (slm_packed_comma(cell) ? SLM_POINT_FORMS - 1 : 0);
}

static inline double slm_packed_value(slm_cell cell)
{
    static const double sign[] = {1, -1};
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10,
                                  1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21};
    /* Below 2^53 both sides of the division are exact, so its one rounding is the right one. */
    uint64_t digits = cell >> 7;
    int places = slm_packed_places(cell);
    return sign[cell >> 1 & 1] * (digits >> 53 ? slm_long_decimal(digits, places)
                                               : (double)(int64_t)digits / tens[places]);
}

static inline slm_cell_kind slm_cell_kind_of(slm_cell cell)
{
    if (!(cell & 1))
        return cell ? slm_cell_word(cell)->kind : SLM_CELL_MISSING;
    int places = slm_packed_places(cell), group = (places == 3) & ((cell >> 7) - 1000 < 999000);
    return SLM_CELL_WHOLE + (places > 0) + slm_packed_comma(cell) + 2 * group;
}

/* Of a cell that is not empty. */
static inline double slm_cell_value(slm_cell cell)
{
    return cell & 1 ? slm_packed_value(cell) : slm_cell_word(cell)->value;
}

/* Whether it is a number with text around it, such as a unit. */
bool slm_cell_is_quantity(slm_cell cell);

/* The cell as written. Uses `room` only for a packed one. */
const char *slm_cell_text(slm_cell cell, char room[static 32]);

/* Works out what trimmed text could be. `missing` is the --missing list, or NULL. */
slm_cell slm_cell_read(slm_words *words, const char *text, size_t length, const char *missing);

/* A word whose kind the file's format has settled. */
slm_cell slm_cell_make(slm_words *words, const char *text, size_t length, slm_cell_kind kind,
                       double value);

/* The same cell, owned by `words`. */
slm_cell slm_cell_copy(slm_words *words, slm_cell cell);

#endif
