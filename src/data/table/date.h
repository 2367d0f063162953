/* Dates and times in their usual spellings, as days since 1970-01-01 UTC. */
#ifndef SLM_DATA_TABLE_DATE_H
#define SLM_DATA_TABLE_DATE_H

#include "data/table/kind.h"

/* Returns SLM_CELL_TEXT unless the text is a date or a time. */
slm_cell_kind slm_parse_date(const char *text, size_t length, bool day_first, double *days);

/* By a pattern of Java's SimpleDateFormat, such as "dd/MM/yy HH:mm". */
slm_cell_kind slm_parse_date_as(const char *pattern, const char *text, double *days);

/* In ISO 8601, to the second. Returns `out`. */
enum { SLM_DATE_ROOM = 40 };
char *slm_format_date(double days, char out[static SLM_DATE_ROOM]);

#endif
