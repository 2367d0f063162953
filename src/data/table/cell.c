#include "data/table/cell.h"

#include "base/text_index.h"

#include <math.h>
#include <string.h>

enum { LONGEST_PACKED = SLM_POINT_FORMS + 2 };

static const char usual_missing[] = "?,NA,N/A,n/a,NaN,nan,NAN,-nan,NULL,null,#N/A,<NA>,\\N,NaT";
static const char nothing[] = "?,na,n/a,n.a.,nan,null,none,nil,missing,-,--,---,.,..,\u2013,\u2014";
static const char truths[] = "true,yes,wahr,vrai,verdadero";
static const char untruths[] = "false,no,falsch,faux,falso";

const char *slm_cell_text(slm_cell cell, char room[static 32])
{
    if (!(cell & 1))
        return cell ? slm_cell_word(cell)->text : "";
    char *p = room + 31;
    *p = '\0';
    int places = slm_packed_places(cell);
    for (uint64_t digits = cell >> 7; digits || places >= 0; digits /= 10) {
        *--p = (char)('0' + digits % 10);
        if (--places == 0)
            *--p = slm_packed_comma(cell) ? ',' : '.';
    }
    if (cell & 2)
        *--p = '-';
    return p;
}

static char *take(struct slm_room *room, size_t bytes)
{
    room->left -= bytes;
    return (room->next += bytes) - bytes;
}

/* Gives a lane at least `bytes`, from the block or from a new one. */
static bool refill(slm_words *words, struct slm_room *lane, size_t bytes)
{
    size_t run = slm_max(bytes, slm_min(words->bytes / 512 * 8, 4096));
    if (run > words->block.left) {
        size_t size = slm_max(run, slm_min(words->bytes + 1024, 8 << 20));
        char *block = slm_alloc(&words->memory, size, 1);
        if (!block)
            return false;
        slm_use_huge_pages(block, size);
        words->block = (struct slm_room){block, size};
        words->bytes += size;
    }
    *lane = (struct slm_room){take(&words->block, run), run};
    return true;
}

slm_cell slm_cell_make(slm_words *words, const char *text, size_t length, slm_cell_kind kind,
                       double value)
{
    size_t bytes = (offsetof(slm_word, text) + length + 8) / 8 * 8;
    struct slm_room *lane = &words->lanes[words->lane % SLM_LENGTH(words->lanes)];
    if (bytes > lane->left && !refill(words, lane, bytes)) {
        words->failed = true;
        return SLM_CELL_EMPTY;
    }
    slm_word *word = (slm_word *)(void *)take(lane, bytes);
    word->value = value;
    word->kind = (uint8_t)kind;
    memcpy(word->text, text, length);
    return (uintptr_t)word;
}

static const slm_word **recent_slot(slm_words *words, const char *text, size_t length)
{
    return &words->recent[slm_hash(text, length) % SLM_LENGTH(words->recent)];
}

slm_cell slm_cell_copy(slm_words *words, slm_cell cell)
{
    if (!cell || (cell & 1))
        return cell;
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
    if (length <= LONGEST_PACKED && (slm_is_digit(*text) || *text == '-')) {
        char copy[LONGEST_PACKED + 1] = "";
        const char *end = (char *)memcpy(copy, text, length) + length;
        if (slm_cell_pack(copy, '.', &cell) == end || slm_cell_pack(copy, ',', &cell) == end)
            return cell;
    }
    double value = NAN;
    slm_cell_kind kind =
        length > SLM_SHARED_NUMBER_BYTES ? slm_parse_number(text, length, &value) : SLM_CELL_TEXT;
    if (kind != SLM_CELL_TEXT)
        return slm_cell_make(words, text, length, kind, value);

    const slm_word **recent = recent_slot(words, text, length);
    if (*recent && strncmp((*recent)->text, text, length) == 0 && !(*recent)->text[length])
        return (uintptr_t)*recent;
    if (length <= SLM_SHARED_NUMBER_BYTES)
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
