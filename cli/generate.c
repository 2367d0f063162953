#include "generate.h"

#include "arguments.h"
#include "help.h"

#include <string.h>

#define EACH_COMMAND(c) for (const cli_command *const *c = cli_commands; *c; c++) /* NOLINT */

/* Prints text, with each character in `special` replaced by its entry in `instead`. */
static void print_escaped(const char *text, const char *special, const char *const *instead)
{
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(instead[found - special], stdout);
        else
            putchar(*text);
    }
}

static void roff(const char *before, const char *text, const char *after)
{
    printf("%s\\&", before);
    print_escaped(text, "\\-'^", (const char *[]){"\\e", "\\-", "\\(aq", "\\(ha"});
    fputs(after, stdout);
}

static void man_option(const json_t *option)
{
    const char *name = cli_text(option, "name");
    puts(".TP");
    if (cli_option_letter(name))
        printf("\\fB\\-%c\\fR, ", cli_option_letter(name));
    roff("\\fB\\-\\-", name, "\\fR");
    if (*cli_text(option, "argument"))
        roff(" \\fI", cli_text(option, "argument"), "\\fR");
    roff("\n", cli_text(option, "help"), ".\n");
}

/* Also files the library's options in `groups`, by group and name. */
static void man_command(const cli_command *command, json_t *groups)
{
    fputs(".SS slimelm ", stdout);
    CLI_AUTO char *usage = cli_usage(command);
    roff("", usage, "\n");
    roff("", command->description ? command->description : command->summary, "\n.PP\n.EX\n");
    for (size_t i = 0; i < CLI_MAX_EXAMPLES && command->examples[i]; i++)
        roff("slimelm ", command->examples[i], "\n");
    puts(".EE");
    json_auto_t *table = cli_option_table(command);
    size_t i, shared = 0;
    json_t *option;
    json_array_foreach(table, i, option) {
        const char *group = cli_option_section(option), *name = cli_text(option, "name");
        if (!*group) {
            if (strcmp(name, "help") != 0)
                man_option(option);
            continue;
        }
        roff(shared++ ? ",\n\\-\\-" : ".PP\nAlso takes \\-\\-", name, "");
        if (!json_object_get(groups, group))
            json_object_set_new(groups, group, cli_need(json_object()));
        json_object_set(json_object_get(groups, group), name, option);
    }
    fputs(shared ? ".\n" : "", stdout);
}

static void print_man_page(void)
{
    printf(".TH SLIMELM 1 \"\" \"slimelm %s\"\n.nr HY 0\n.nh\n.ad l\n.SH NAME\nslimelm \\- %s\n",
           slimelm_version(), cli_about);
    puts(".SH SYNOPSIS\n.nf");
    EACH_COMMAND(command) {
        CLI_AUTO char *usage = cli_usage(*command);
        roff("\\fBslimelm\\fR ", usage, "\n");
    }
    puts("\\fBslimelm\\fR [COMMAND] \\-\\-help\n\\fBslimelm\\fR \\-\\-version\n"
         "\\fBslimelm\\fR \\-\\-generate man|bash|zsh|runtime\n.fi\n.SH DESCRIPTION\n"
         "slimelm trains classifiers and regressions on tables of measurements, and exports them "
         "as plain C.\nResults go to standard output, and notes, errors and progress to standard "
         "error.\nA file named \\- is standard input or output.\nAn output file is written whole "
         "or left as it was, and never replaces an input.\n.SH COMMANDS");
    json_auto_t *groups = cli_need(json_object());
    EACH_COMMAND(command)
        man_command(*command, groups);
    puts(".SH OPTIONS");
    const char *group, *name;
    json_t *options, *option;
    json_object_foreach(groups, group, options) {
        roff(".SS ", cli_group_title(group), "\n");
        json_object_foreach(options, name, option)
            man_option(option);
    }
    puts(".SH EXIT STATUS\n0 for success, 1 for a failure, and 2 for wrong usage.");
}

typedef enum { NOTHING, FILES, WORDS } completion;

static completion completion_of(const json_t *option)
{
    const char *name = cli_text(option, "name"), *argument = cli_text(option, "argument");
    if (strcmp(name, "output") == 0 || strstr(argument, "..."))
        return FILES;
    return strchr(argument, '|') || strncmp(name, "method", 6) == 0 ? WORDS : NOTHING;
}

static void print_words(const json_t *option)
{
    if (strchr(cli_text(option, "argument"), '|')) {
        print_escaped(cli_text(option, "argument"), "|", (const char *[]){" "});
        return;
    }
    char *text = NULL;
    slimelm_methods(&text, NULL);
    json_auto_t *methods = cli_take_json(cli_need(text));
    for (size_t i = 0; i < json_array_size(methods); i++)
        printf("%s%s", i ? " " : "", cli_text(json_array_get(methods, i), "name"));
}

static void bash_command(const cli_command *command)
{
    json_auto_t *table = cli_option_table(command);
    size_t i;
    json_t *option;
    printf("    %s)\n        case $previous in\n", command->name);
    json_array_foreach(table, i, option) {
        if (!*cli_text(option, "argument") || completion_of(option) == FILES)
            continue;
        printf("        --%s) words='", cli_text(option, "name"));
        if (completion_of(option) == WORDS)
            print_words(option);
        puts("' ;;");
    }
    fputs("        *) [[ $word == -* ]] || return 0\n           words='", stdout);
    json_array_foreach(table, i, option)
        printf("%s--%s", i ? " " : "", cli_text(option, "name"));
    puts("' ;;\n        esac ;;");
}

static void print_bash(void)
{
    puts("# Completion of slimelm for bash.\n_slimelm() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} "
         "command words\n"
         "    COMPREPLY=()\n"
         "    [[ $word == = ]] && word=\n"
         "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}\n"
         "    case $command in");
    EACH_COMMAND(command)
        bash_command(*command);
    fputs("    *) words='--help --version", stdout);
    EACH_COMMAND(command)
        printf(" %s", (*command)->name);
    puts("' ;;\n    esac\n    compopt +o default 2>/dev/null\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
         "complete -o default -F _slimelm slimelm");
}

static void zsh_text(const char *text)
{
    print_escaped(text, "'[]:\\", (const char *[]){"'\\''", "\\[", "\\]", "\\:", "\\\\"});
}

static void zsh_option(const json_t *option)
{
    const char *name = cli_text(option, "name"), *argument = cli_text(option, "argument");
    fputs(" \\\n        ", stdout);
    if (cli_option_letter(name))
        printf("{-%c%s,--%s%s}'[", cli_option_letter(name), *argument ? "+" : "", name,
               *argument ? "=" : "");
    else
        printf("'--%s%s[", name, *argument ? "=" : "");
    zsh_text(cli_text(option, "help"));
    putchar(']');
    if (completion_of(option) == WORDS) {
        printf(":%s:(", name);
        print_words(option);
        putchar(')');
    } else if (*argument) {
        printf(":%s:%s", argument, completion_of(option) == FILES ? "_files" : " ");
    }
    putchar('\'');
}

static void print_zsh(void)
{
    puts("#compdef slimelm\n\nif ((CURRENT == 2)); then\n    local -a choices=(");
    EACH_COMMAND(command) {
        printf("        '%s:", (*command)->name);
        zsh_text((*command)->summary);
        puts("'");
    }
    puts("    )\n    _describe command choices\n    return\nfi\n"
         "shift words\n((CURRENT--))\ncase $words[1] in");
    EACH_COMMAND(command) {
        printf("%s)\n    _arguments", (*command)->name);
        for (size_t i = 0; i < CLI_MAX_OPERANDS && (*command)->operands[i]; i++)
            printf(" ':%s:_files'", (*command)->operands[i]);
        json_auto_t *table = cli_option_table(*command);
        for (size_t i = 0; i < json_array_size(table); i++)
            zsh_option(json_array_get(table, i));
        puts(" ;;");
    }
    puts("esac");
}

static slimelm_status print_runtime(cli_call *call)
{
    CLI_AUTO char *text = NULL;
    SLM_TRY(slimelm_image_runtime(&text, &call->err));
    fputs(text, stdout);
    return SLIMELM_OK;
}

slimelm_status cli_generate(cli_call *call, const char *what)
{
    if (what && strcmp(what, "man") == 0)
        print_man_page();
    else if (what && strcmp(what, "bash") == 0)
        print_bash();
    else if (what && strcmp(what, "zsh") == 0)
        print_zsh();
    else if (what && strcmp(what, "runtime") == 0)
        return print_runtime(call);
    else
        return cli_fail(call, SLIMELM_EINVAL, "--generate takes man, bash, zsh or runtime");
    return SLIMELM_OK;
}
