/* What the text of a cell could be. Its column settles what it is. */
#ifndef SLM_DATA_TABLE_KIND_H
#define SLM_DATA_TABLE_KIND_H

#include "base/memory.h"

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
    SLM_CELL_FORMULA,      /* in a workbook, with no result */
    SLM_CELL_TEXT,
    SLM_CELL_KINDS
} slm_cell_kind;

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

/* Such as #N/A, #DIV/0! or #SPILL!. */
bool slm_is_sheet_error(const char *text, size_t length);

/* Whether the text is one of a comma-separated list. */
bool slm_in_list(const char *list, const char *text, size_t length, bool any_case);

#endif
