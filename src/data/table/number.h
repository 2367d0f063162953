/* Numbers as programs write them, and as spreadsheets show them. */
#ifndef SLM_DATA_TABLE_NUMBER_H
#define SLM_DATA_TABLE_NUMBER_H

#include "data/table/kind.h"
#include "data/table/unit.h"

enum { SLM_LONGEST_NUMBER = 400 }; /* holds any double written without an exponent */

/* Returns SLM_CELL_TEXT unless the text is a number. */
slm_cell_kind slm_parse_number(const char *text, size_t length, double *value);

/* The same for a number with text around it, as loggers write: 21.4 °C, T=21.4 or 0x1F. `affixes`
 * is a hash of that text, and never 0. */
slm_cell_kind slm_parse_quantity(const char *text, double *value, uint64_t *affixes);

/* The unit after such a number, or the currency sign of any other. */
slm_unit slm_quantity_unit(const char *text);

/* The length of the "name:" or "name=" that starts a text, or 0. */
size_t slm_name_length(const char *text, size_t length);

#endif
