/* The columns that cv and compare share. */
#ifndef CLI_SCORES_H
#define CLI_SCORES_H

#include "console.h"

bool cli_classifies(const json_t *result);

/* Add cells to the grid's last row, for a setting that was scored. */
void cli_score_headings(cli_grid *grid, const json_t *result);
void cli_score_cells(cli_grid *grid, const json_t *result, const json_t *setting);

#endif
