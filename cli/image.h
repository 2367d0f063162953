/* Images, as `inspect` and `export` show them. */
#ifndef CLI_IMAGE_H
#define CLI_IMAGE_H

#include "console.h"

/* Adds rows for what slimelm_image_describe says, but for the precision. */
void cli_image_rows(cli_grid *grid, const json_t *image);

slimelm_status cli_inspect_image(cli_call *call, const char *path);

#endif
