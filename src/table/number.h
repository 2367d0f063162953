/* Numbers as programs write them, and as spreadsheets show them. */
#ifndef SLM_TABLE_NUMBER_H
#define SLM_TABLE_NUMBER_H

#include "table/kind.h"

enum { SLM_LONGEST_NUMBER = 400 }; /* holds any double written without an exponent */

/* Returns SLM_CELL_TEXT unless the text is a number. */
slm_cell_kind slm_parse_number(const char *text, size_t length, double *value);

#endif
