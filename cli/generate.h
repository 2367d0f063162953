/* The man page and the shells' completions, made from the commands and their options. */
#ifndef CLI_GENERATE_H
#define CLI_GENERATE_H

#include "cli.h"

/* Prints "man", "bash" or "zsh". */
slimelm_status cli_generate(cli_call *call, const char *what);

#endif
