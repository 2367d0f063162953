#ifndef CLI_INSPECT_TABLE_H
#define CLI_INSPECT_TABLE_H

#include "cli.h"

/* Prints what slimelm_table_describe gives, for people. */
void cli_print_table(const json_t *table);

#endif
