/* Where a row of a table came from. */
#ifndef SLM_DATA_RECORDINGS_PROVENANCE_H
#define SLM_DATA_RECORDINGS_PROVENANCE_H

#include "data/table/table.h"

/* The number of the file that a row came from, and that file's name. */
size_t slm_file_of_row(const slimelm_table *table, size_t row, const char **name);

/* How many separators, such as a blank line, lie above a row in its file. Each ends a recording. */
size_t slm_part_of_row(const slimelm_table *table, size_t row);

/* Its line in that file, or else its number from 1. */
size_t slm_line_of_row(const slimelm_table *table, size_t row);

/* The samples in a second that a row's file declares, or 0. */
double slm_rate_of_row(const slimelm_table *table, size_t row);

#endif
