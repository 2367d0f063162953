#include "data/table/cell.h"

#include "base/text_index.h"

#include <math.h>
#include <string.h>

enum { AHEAD_BYTES = 1024 };
enum { LONGEST_SCANNED = 26 }; /* a sign, 19 digits with their point, and an exponent */

/* A number that is no longer than this is likely to recur, and so shares its word. */
enum { SHARED_NUMBER_BYTES = 8 };

static const char usual_missing[] = "?,NA,N/A,n/a,NaN,nan,NAN,-nan,NULL,null,#N/A,<NA>,\\N,NaT";
static const char nothing[] = "?,na,n/a,n.a.,nan,null,none,nil,missing,-,--,---,.,..,\u2013,\u2014";
static const char truths[] = "true,yes,wahr,vrai,verdadero";
static const char untruths[] = "false,no,falsch,faux,falso";

/* Of a scientific cell: the field that starts at bit `first` and ends before bit `end`. */
static uint64_t field_of(slm_cell cell, int first, int end)
{
    return cell << (64 - end) >> (64 - end + first);
}

typedef struct {
    uint64_t digits;
    int places, power; /* of ten, by which the digits are multiplied */
    bool negative;
} decimal;

/* Of a packed or a scientific cell. */
static inline decimal decimal_of(slm_cell cell)
{
    if (cell & 1)
        return (decimal){cell >> 7, slm_packed_places(cell), -slm_packed_places(cell), cell & 2};
    uint64_t digits = field_of(cell, SLM_DIGITS_AT, SLM_PLACES_AT);
    int places = (int)field_of(cell, SLM_PLACES_AT, SLM_EXPONENT_AT);
    int size = (int)field_of(cell, SLM_EXPONENT_AT, SLM_PLUS_AT);
    if (places > SLM_INLINE_PLACES) { /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        const uint64_t *kept = (const uint64_t *)(uintptr_t)(digits << SLM_DIGITS_AT);
        __builtin_prefetch((const char *)kept + AHEAD_BYTES); /* its column's next digits */
        digits = *kept;
    }
    return (decimal){digits, places, (1 - 2 * (int)(cell >> SLM_MINUS_AT & 1)) * size - places,
                     cell >> SLM_NEGATIVE_AT & 1};
}

/* Writes it to end before `p`, and returns its start. */
static char *spell_exponent(slm_cell cell, char *p)
{
    uint64_t size = field_of(cell, SLM_EXPONENT_AT, SLM_PLUS_AT);
    for (uint64_t width = field_of(cell, SLM_WIDTH_AT, SLM_CAPITAL_AT); width--; size /= 10)
        *--p = (char)('0' + size % 10);
    if (field_of(cell, SLM_PLUS_AT, SLM_WIDTH_AT))
        *--p = cell >> SLM_MINUS_AT & 1 ? '-' : '+';
    *--p = cell >> SLM_CAPITAL_AT ? 'E' : 'e';
    return p;
}

const char *slm_cell_text(slm_cell cell, char room[static 32])
{
    if (!(cell & 1) && !slm_cell_is_scientific(cell))
        return cell ? slm_cell_word(cell)->text : "";
    decimal d = decimal_of(cell);
    char *p = room + 31;
    *p = '\0';
    if (!(cell & 1))
        p = spell_exponent(cell, p);
    for (; d.digits || d.places >= 0; d.digits /= 10) {
        *--p = (char)('0' + d.digits % 10);
        if (--d.places == 0)
            *--p = (cell & 1) && slm_packed_comma(cell) ? ',' : '.';
    }
    if (d.negative)
        *--p = '-';
    return p;
}

double slm_scientific_value(slm_cell cell)
{
    decimal d = decimal_of(cell);
    return slm_signs[d.negative] * slm_nearest_double(d.digits, d.power);
}

size_t slm_cell_values(const slm_cell *cells, size_t count, double *out, size_t stride)
{
    enum { BATCH = 64 };
    uint64_t digits[BATCH];
    int powers[BATCH];
    bool negative[BATCH];
    size_t i = 0;
    for (count = slm_min(count, BATCH); i < count; i++) {
        if (cells[i] & 1 ? slm_packed_comma(cells[i]) : !slm_cell_is_scientific(cells[i]))
            break;
        __builtin_prefetch((const char *)&cells[i] + AHEAD_BYTES);
        decimal d = decimal_of(cells[i]);
        digits[i] = d.digits;
        powers[i] = d.power;
        negative[i] = d.negative;
    }
    if (i)
        slm_nearest_doubles(digits, powers, negative, i, out, stride);
    return i;
}

/* From the block, or from a new one. */
bool slm_refill_lane(slm_words *words, struct slm_room *lane, size_t bytes)
{
    size_t run = slm_max(bytes, slm_min(words->bytes / 512 * 8, 1 << 15));
    if (run > words->block.left) {
        size_t size = slm_max(run, slm_min(words->bytes + 1024, 8 << 20));
        char *block = slm_alloc(&words->memory, size, 1);
        words->failed |= !block;
        if (!block)
            return false;
        slm_use_huge_pages(block, size);
        words->block = (struct slm_room){block, size};
        words->bytes += size;
    }
    *lane = (struct slm_room){words->block.next, run};
    words->block = (struct slm_room){words->block.next + run, words->block.left - run};
    return true;
}

slm_cell slm_cell_make(slm_words *words, const char *text, size_t length, slm_cell_kind kind,
                       double value)
{
    slm_word *word = slm_words_take(words, (offsetof(slm_word, text) + length + 8) / 8 * 8);
    if (!word)
        return SLM_CELL_EMPTY;
    word->value = value;
    word->kind = (uint8_t)kind;
    memcpy(word->text, text, length);
    return (uintptr_t)word;
}

static const slm_word **recent_slot(slm_words *words, const char *text, size_t length)
{
    return &words->recent[slm_hash(text, length) % SLM_LENGTH(words->recent)];
}

/* It becomes a word if the address of its digits does not fit their field. */
static slm_cell copy_scientific(slm_words *words, slm_cell cell)
{
    decimal d = decimal_of(cell);
    if (d.places <= SLM_INLINE_PLACES)
        return cell;
    uint64_t *kept = slm_words_take(words, sizeof *kept), address = (uintptr_t)kept;
    if (kept && !(address >> SLM_PLACES_AT)) {
        *kept = d.digits;
        return cell - (field_of(cell, SLM_DIGITS_AT, SLM_PLACES_AT) << SLM_DIGITS_AT) + address;
    }
    char room[32];
    const char *text = slm_cell_text(cell, room);
    return slm_cell_make(words, text, strlen(text), SLM_CELL_POINT, slm_scientific_value(cell));
}

slm_cell slm_cell_copy(slm_words *words, slm_cell cell)
{
    if (!cell || (cell & 1))
        return cell;
    if (slm_cell_is_scientific(cell))
        return copy_scientific(words, cell);
    const slm_word *word = slm_cell_word(cell);
    size_t length = strlen(word->text);
    const slm_word **recent = recent_slot(words, word->text, length);
    if (!*recent || (*recent)->kind != word->kind || word->kind == SLM_CELL_DATE ||
        strcmp((*recent)->text, word->text) != 0)
        *recent = slm_cell_word(slm_cell_make(words, word->text, length, word->kind, word->value));
    return (uintptr_t)*recent;
}

static slm_cell_kind classify_word(const char *text, size_t length, bool usual, double *value)
{
    if (length <= 9) {
        if (usual && slm_in_list(usual_missing, text, length, false))
            return SLM_CELL_MISSING;
        if (slm_in_list(nothing, text, length, true))
            return SLM_CELL_NOTHING;
        *value = slm_in_list(truths, text, length, true);
        if (*value == 1 || slm_in_list(untruths, text, length, true))
            return SLM_CELL_TRUTH;
    }
    return slm_is_sheet_error(text, length) ? SLM_CELL_NOTHING
                                            : slm_parse_date(text, length, true, value);
}

/* A number in the list stands for every spelling of it, as -999 does for -999.0. */
static bool is_named_missing(const char *list, const char *text, size_t length)
{
    double value, listed;
    if (slm_in_list(list, text, length, false))
        return true;
    if (!strpbrk(list, "0123456789") || slm_parse_number(text, length, &value) == SLM_CELL_TEXT)
        return false;
    for (const char *end; *list; list = end + (*end == ',')) {
        end = list + strcspn(list, ",");
        if (slm_parse_number(list, (size_t)(end - list), &listed) != SLM_CELL_TEXT &&
            listed == value)
            return true;
    }
    return false;
}

static bool is_control(char c)
{
    return (unsigned char)c < ' ' || c == '\x7f';
}

/* The length of a control character, or of a terminal's colour code, at the start of the text. */
static size_t control_length(const char *text, size_t length)
{
    size_t end = 2;
    if (length < 3 || text[0] != '\x1b' || text[1] != '[')
        return length && is_control(*text);
    while (end < length && (slm_is_digit(text[end]) || text[end] == ';'))
        end++;
    return end + (end < length);
}

/* A serial link leaves control characters around numbers. Any other text keeps them. */
static void drop_controls(const char **text, size_t *length)
{
    const char *start = *text, *end = start + *length, *rest;
    for (size_t step; (step = control_length(start, (size_t)(end - start)));)
        start += step;
    for (rest = start; rest < end && !is_control(*rest);)
        rest++;
    size_t kept = (size_t)(rest - start);
    for (size_t step; (step = control_length(rest, (size_t)(end - rest)));)
        rest += step;
    slm_trim(&start, &kept);
    double value;
    if (rest == end && kept < *length && slm_parse_number(start, kept, &value) != SLM_CELL_TEXT) {
        *text = start;
        *length = kept;
    }
}

slm_cell slm_cell_read(slm_words *words, const char *text, size_t length, const char *missing)
{
    if (!length)
        return SLM_CELL_EMPTY;
    if (is_control(*text) || is_control(text[length - 1]) || text[length - 1] == 'm')
        drop_controls(&text, &length);
    if (missing && is_named_missing(missing, text, length))
        return slm_cell_make(words, text, length, SLM_CELL_MISSING, NAN);
    slm_cell cell = SLM_CELL_EMPTY;
    if (length <= LONGEST_SCANNED && (slm_is_digit(*text) || *text == '-')) {
        char copy[LONGEST_SCANNED + SLM_END_BYTES] = "";
        const char *end = (char *)memcpy(copy, text, length) + length;
        if (slm_cell_scan(words, copy, '.', &cell) == end ||
            slm_cell_scan(words, copy, ',', &cell) == end)
            return cell;
    }
    double value = NAN;
    slm_cell_kind kind =
        length > SHARED_NUMBER_BYTES ? slm_parse_number(text, length, &value) : SLM_CELL_TEXT;
    if (kind != SLM_CELL_TEXT)
        return slm_cell_make(words, text, length, kind, value);

    const slm_word **recent = recent_slot(words, text, length);
    if (*recent && strncmp((*recent)->text, text, length) == 0 && !(*recent)->text[length])
        return (uintptr_t)*recent;
    if (length <= SHARED_NUMBER_BYTES)
        kind = slm_parse_number(text, length, &value);
    if (kind == SLM_CELL_TEXT)
        kind = classify_word(text, length, !missing, &value);
    cell = slm_cell_make(words, text, length, kind, value);
    *recent = slm_cell_word(cell);
    return cell;
}

bool slm_cell_is_quantity(slm_cell cell)
{
    double value;
    uint64_t unit;
    return slm_cell_kind_of(cell) == SLM_CELL_TEXT &&
           slm_parse_quantity(slm_cell_word(cell)->text, &value, &unit) != SLM_CELL_TEXT;
}
