/* A model, described for people. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "cli.h"
#include "console.h"

/* What slimelm_model_describe gives for call->model. */
slimelm_status cli_describe_model(cli_call *call, json_t **out);

/* The task, size, validation score and sizes tried. */
void cli_print_summary(const json_t *model);

/* Says how the score in an object was obtained, and what it holds for. */
void cli_split_rows(cli_grid *grid, const json_t *validation);

/* Saves call->model, and describes it with the time since `started`. */
slimelm_status cli_finish_training(cli_call *call, const char *path, double started);

#endif
