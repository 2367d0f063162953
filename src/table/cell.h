/* One cell in eight bytes, holding both its value and its exact spelling.
 *
 * A plain decimal such as -12.50 is packed: digits << 8 | places << 3 | comma << 2 | sign << 1 | 1.
 * Any other cell points to a word, which holds the text. Zero is an empty cell. */
#ifndef SLM_TABLE_CELL_H
#define SLM_TABLE_CELL_H

#include "core/memory.h"

typedef uint64_t slm_cell;

enum { SLM_CELL_EMPTY = 0, SLM_CELL_ZERO = 1, SLM_MAX_CELL_BYTES = 1 << 20 };

/* What a cell could be. Its column settles what it is. */
typedef enum {
    SLM_CELL_MISSING,
    SLM_CELL_NOTHING,        /* "None", "-": missing among numbers, a category among words */
    SLM_CELL_WHOLE,          /* a number with no point or comma */
    SLM_CELL_POINT,          /* a number only if the decimal mark is a point: 1.5, 1,000,000 */
    SLM_CELL_COMMA,          /* a number only if it is a comma */
    SLM_CELL_POINT_OR_GROUP, /* 1.234; the value is the smaller reading */
    SLM_CELL_COMMA_OR_GROUP, /* 1,234; likewise */
    SLM_CELL_TRUTH,
    SLM_CELL_DATE, /* or a time; the value is in days since 1970 */
    SLM_CELL_DAY_FIRST,
    SLM_CELL_MONTH_FIRST,
    SLM_CELL_EITHER_FIRST, /* 01/02/2024 */
    SLM_CELL_TEXT,
    SLM_CELL_KINDS
} slm_cell_kind;

typedef struct {
    double value;
    uint8_t kind;
    char text[];
} slm_word;

/* Owns words, and shares the ones that recur. Zero is empty. One thread at a time. */
typedef struct {
    slm_arena memory;
    char *next;
    size_t room, bytes;
    bool failed; /* an allocation failed, and an empty cell was returned */
    const slm_word *recent[512];
} slm_words;

extern const double slm_powers_of_ten[23];

static inline const slm_word *slm_cell_word(slm_cell cell)
{
    return (const slm_word *)(uintptr_t)cell; /* NOLINT(performance-no-int-to-ptr) */
}

/* Packs the plain decimal that starts at `text`, and returns its end, or NULL if there is none.
 * Something other than a digit must follow the text. */
static inline const char *slm_cell_pack(const char *text, char mark, slm_cell *out)
{
    bool negative = *text == '-';
    const char *first = text + negative, *p = first;
    uint64_t digits = 0, places = 0;
    for (unsigned d; (d = (unsigned)(*p - '0')) < 10; p++)
        digits = digits * 10 + d;
    if (p == first || (*first == '0' && p - first > 1))
        return NULL;
    if (*p == mark) {
        const char *fraction = ++p;
        for (unsigned d; (d = (unsigned)(*p - '0')) < 10; p++)
            digits = digits * 10 + d;
        places = (uint64_t)(p - fraction);
        if (!places)
            return NULL;
    }
    if (p - first > 19 || digits >> 53)
        return NULL;
    *out = digits << 8 | places << 3 | (uint64_t)(places && mark == ',') << 2 |
           (uint64_t)negative << 1 | 1;
    return p;
}

static inline slm_cell_kind slm_cell_kind_of(slm_cell cell)
{
    if (!(cell & 1))
        return cell ? slm_cell_word(cell)->kind : SLM_CELL_MISSING;
    uint64_t places = cell >> 3 & 31, comma = cell >> 2 & 1;
    if (places == 3 && (cell >> 8) - 1000 < 999000)
        return SLM_CELL_POINT_OR_GROUP + comma;
    return places ? SLM_CELL_POINT + comma : SLM_CELL_WHOLE;
}

/* Of a cell that is not empty. Digits and power are both exact, so the quotient is well rounded. */
static inline double slm_cell_value(slm_cell cell)
{
    if (!(cell & 1))
        return slm_cell_word(cell)->value;
    static const double sign[] = {1, -1};
    return (double)(int64_t)(cell >> 8) / slm_powers_of_ten[cell >> 3 & 31] * sign[cell >> 1 & 1];
}

/* The cell as written. Uses `room` only for a packed one. */
const char *slm_cell_text(slm_cell cell, char room[static 32]);

/* Works out what trimmed text could be. `missing` is the --missing list, or NULL. The byte after
 * the text must be readable, and not a digit. */
slm_cell slm_cell_read(slm_words *words, const char *text, size_t length, const char *missing);

/* A word whose kind the file's format has settled. */
slm_cell slm_cell_make(slm_words *words, const char *text, size_t length, slm_cell_kind kind,
                       double value);

/* The same cell, owned by `words`. */
slm_cell slm_cell_copy(slm_words *words, slm_cell cell);

/* Each returns SLM_CELL_TEXT unless the text is one of its kinds. */
slm_cell_kind slm_parse_number(const char *text, size_t length, double *value);
slm_cell_kind slm_parse_date(const char *text, size_t length, bool day_first, double *days);

/* In ISO 8601, to the second. Returns `out`. */
enum { SLM_DATE_ROOM = 40 };
char *slm_format_date(double days, char out[static SLM_DATE_ROOM]);

static inline bool slm_kind_is_number(slm_cell_kind kind)
{
    return kind >= SLM_CELL_WHOLE && kind <= SLM_CELL_COMMA_OR_GROUP;
}

static inline bool slm_kind_is_date(slm_cell_kind kind)
{
    return kind >= SLM_CELL_DATE && kind <= SLM_CELL_EITHER_FIRST;
}

static inline bool slm_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Drops spaces, tabs, line breaks and no-break spaces from both ends. */
void slm_trim(const char **text, size_t *length);

/* Whether the text is one of a comma-separated list. */
bool slm_in_list(const char *list, const char *text, size_t length, bool any_case);

#endif
