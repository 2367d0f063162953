/* What a model would cost on a board, for the commands that describe one. */
#ifndef CLI_EXPORT_H
#define CLI_EXPORT_H

#include "console.h"

/* Adds "export" to a model's description: what `export --json` gives with no options. A model that
 * cannot be exported gets none. */
void cli_add_export(const slimelm_model *model, json_t *description);

void cli_export_row(cli_grid *grid, const json_t *description);

#endif
