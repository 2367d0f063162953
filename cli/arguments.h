/* A command's one table of options, and the parsing that it drives. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "cli.h"

/* An array of objects with `name`, `argument`, `help` and `group`, which is "" for the options
 * that the command handles itself. The caller frees it. */
json_t *cli_option_table(const cli_command *command);

/* The group under which the help lists it. */
const char *cli_option_section(const json_t *option);

/* The one-letter form of an option, or 0. */
char cli_option_letter(const char *name);

slimelm_status cli_find_command(cli_call *call, const char *name);

/* Fills in `call` from the words after the command's name, which is argv[0]. With --help, nothing
 * else is checked. */
slimelm_status cli_parse(cli_call *call, int argc, char **argv);

#endif
