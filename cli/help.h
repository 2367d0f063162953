/* The help, made from the commands and their tables of options. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli.h"

extern const char cli_about[];

void cli_print_overview(FILE *out);
void cli_print_help(const cli_command *command);

/* Such as "train DATA -o MODEL [options]". The caller frees it. */
char *cli_usage(const cli_command *command);

/* The heading of a group of options. */
const char *cli_group_title(const char *group);

#endif
