/* What the commands show of a model's front, whichever kind it is. */
#ifndef CLI_FRONT_H
#define CLI_FRONT_H

#include "console.h"

/* Where each window of call->table lies. Zero is empty. */
typedef struct {
    char *cells;
    const char **recordings;
    double *starts;
} cli_places;

slimelm_status cli_read_places(cli_call *call, cli_places *out);
void cli_places_free(cli_places *places);

/* For a model's description: the summary's rows about its front, in place of inputs and rows. */
void cli_front_rows(cli_grid *grid, const json_t *model);

/* Its features in words, the most important first. */
void cli_print_features(const json_t *model);

#endif
