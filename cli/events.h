/* What the commands show of a model with events. */
#ifndef CLI_EVENTS_H
#define CLI_EVENTS_H

#include "console.h"

/* For a model's description: the summary's rows about its detector. */
void cli_event_rows(cli_grid *grid, const json_t *model);

/* For stated or evaluated scores: a row of them all, and a table with a line for each class. `rate`
 * may be NAN. */
void cli_caught_row(cli_grid *grid, const char *heading, const json_t *scores);
void cli_print_events(const json_t *scores, double rate);

#endif
