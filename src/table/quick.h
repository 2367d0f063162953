/* The fast path for bare numbers in delimited text. It gives the cells that slm_cell_read would,
 * and reads up to SLM_OVERREAD bytes either side of the text. */
#ifndef SLM_TABLE_QUICK_H
#define SLM_TABLE_QUICK_H

#include "table/cell.h"

/* Packs the plain decimals that start at `*at` into out[0..most), and moves past them and their
 * delimiters. Stops at any other cell, or after an LF. Returns how many there were. */
size_t slm_pack_run(const char **at, char delimiter, slm_cell *out, size_t most);

/* Any number with no comma that fills its field. Returns the delimiter or LF after it, or NULL. */
const char *slm_quick_number(const char *text, char delimiter, slm_words *words, slm_cell *out);

#endif
