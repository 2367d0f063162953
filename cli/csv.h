/* Cells of CSV that spreadsheets and programs both read safely. */
#ifndef CLI_CSV_H
#define CLI_CSV_H

#include <stdio.h>

/* The bytes of the control character that starts `text`, or 0. A file's text must not move the
 * cursor or recolour the terminal, so there such bytes are shown as '?'. */
size_t cli_control_bytes(const char *text);

/* Text that a spreadsheet would run as a formula gets an apostrophe before it. Signed numbers and
 * bare signs, which are common labels, do not. */
void cli_csv_text(FILE *out, const char *text);

/* With enough digits to read back to the same bits. */
void cli_csv_number(FILE *out, double value);

#endif
