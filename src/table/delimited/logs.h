/* What a logger or a serial monitor adds to its rows. */
#ifndef SLM_TABLE_DELIMITED_LOGS_H
#define SLM_TABLE_DELIMITED_LOGS_H

#include "table/layout.h"

/* Passes the "12:34:56.789 -> " that Arduino's serial monitor may put before a line. */
const char *slm_pass_stamp(const char *line);

/* Takes "name:" off the cells of a sample, in each column where all have it, if a number follows in
 * one of them. `names` gains those names, and is otherwise left empty. */
slimelm_status slm_take_names(slm_sample_row *rows, size_t count, slm_words *words,
                              slm_sample_row *names, slm_ctx *ctx);

#endif
