/* What a command is, and what every command may use. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "base/json.h"

#include <slimelm/slimelm.h>
#include <stdio.h>

/* Marks a pointer that is freed when its scope ends. Jansson's json_auto_t does so for JSON. */
#define CLI_AUTO __attribute__((cleanup(cli_free)))
void cli_free(void *pointer);

/* An option that the command handles itself. --output is also -o. */
typedef struct {
    const char *name;
    const char *argument; /* NULL for a flag; "a|b" for a choice */
    const char *help;
} cli_flag;

enum { CLI_MAX_FLAGS = 8, CLI_MAX_EXAMPLES = 5, CLI_MAX_OPERANDS = 2 };

typedef struct cli_call cli_call;

typedef struct {
    const char *name;
    const char *operands[CLI_MAX_OPERANDS]; /* files that it reads, such as "MODEL", "DATA" */
    const char *needs_output;               /* -o's argument, if -o must be given */
    const char *summary;                    /* a few words */
    const char *description;                /* a paragraph */
    /* The library's options that it takes, between spaces: "@reading" is a whole group, "seed" is
     * one option, and "-method" leaves one out. */
    const char *options;
    cli_flag flags[CLI_MAX_FLAGS]; /* --json and --help are added */
    const char *examples[CLI_MAX_EXAMPLES];
    bool takes_lists; /* training options may hold lists, which go to cli_call.lists */
    bool rewrites;    /* -o may name the first operand, of which a copy is kept */
    slimelm_status (*run)(cli_call *call);
} cli_command;

#define COMMAND(name) extern const cli_command cli_##name;
#include "commands.def"
#undef COMMAND

/* Ends with NULL. */
extern const cli_command *const cli_commands[];

/* One run of a command. `main` frees all of it. */
struct cli_call {
    const cli_command *command;
    const char *operands[CLI_MAX_OPERANDS];
    const char **data; /* the operands from "DATA..." on, for a command that takes several */
    size_t data_count;
    const char **more_files; /* those of the command's one option that takes several */
    size_t more_count;
    json_t *named;      /* the files that options name for reading, as an array of paths */
    const char *output; /* -o, known to be writable and not an input; or NULL */
    bool json;
    slimelm_options *options;
    json_t *given, *lists; /* from an option's name to its text; a flag's is "yes" */
    slimelm_model *model;
    slimelm_table *table;
    slimelm_error err;
};

/* The text given for an option, or NULL. */
const char *cli_value(const cli_call *call, const char *name);

/* Reads an option that lies strictly between 0 and 1. Leaves `out` alone if it was not given. */
slimelm_status cli_fraction(cli_call *call, const char *name, double *out);

/* Reads the operands DATA... into call->table, for call->model if there is one. */
slimelm_status cli_read_data(cli_call *call);

/* Loads the operands MODEL and DATA into call->model and call->table. */
slimelm_status cli_load_model_and_table(cli_call *call);

/* Records a message, and evaluates to `status`. SLIMELM_EINVAL is wrong usage. */
#define cli_fail(call, status, ...) (cli_record_error(call, __VA_ARGS__), (status))
void cli_record_error(cli_call *call, const char *format, ...) SLM_PRINTF(2, 3);

/* Returns `pointer`; if it is NULL, says that memory ran out and ends the process. */
void *cli_need(void *pointer) __attribute__((returns_nonnull));

/* What must be tidied before that. `main` sets it first. */
extern void (*cli_before_abort)(void);

/* Parses and frees JSON that the library returned. */
json_t *cli_take_json(char *text);

/* A member of a JSON object, or "" if it is absent or null. */
const char *cli_text(const json_t *object, const char *key);

/* Seconds since some fixed moment. */
double cli_clock(void);

#endif
