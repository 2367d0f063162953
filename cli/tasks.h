/* Scores by class, and those of anomaly and multilabel models, as the commands print them. */
#ifndef CLI_TASKS_H
#define CLI_TASKS_H

#include "console.h"

bool cli_has_task(const json_t *result, const char *task);

/* Of a model's description: whether a front turns samples into its inputs, and whether its whole
 * answer is a score for how strange a row is. */
bool cli_has_front(const json_t *model);
bool cli_detects(const json_t *model);

/* Whether the result's task is one of the two. */
bool cli_has_figures(const json_t *result);

/* A row for each figure, or a cell: its heading if `result` is NULL. `task` holds the task. */
void cli_figure_rows(cli_grid *grid, const json_t *result);
void cli_figure_cells(cli_grid *grid, const json_t *task, const json_t *result);

/* A summary's rows on a guard and a learner. */
void cli_learning_rows(cli_grid *grid, const json_t *model);

/* What `eval` prints. */
void cli_print_figures(const json_t *scores);

/* Prints each class's or label's scores, from a model's `validation` or from an evaluation. */
void cli_print_breakdown(const json_t *scores);

#endif
