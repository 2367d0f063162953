#include "help.h"

#include "arguments.h"

#include <string.h>

enum { LINE = 80, HELP_COLUMN = 26 };

const char cli_about[] = "turn a table into a very small, accurate model";

/* Prints words, starting at column `indent`, where the cursor is. */
static void print_wrapped(const char *text, int indent)
{
    for (int column = indent; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
    }
    putchar('\n');
}

void cli_print_overview(FILE *out)
{
    fprintf(out, "slimelm: %s\n\nUsage: slimelm COMMAND [arguments]\n\nCommands:\n", cli_about);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs(
        "\nTo start:\n"
        "  slimelm train data.csv -o model.json\n"
        "  slimelm predict model.json new.csv\n\n"
        "'slimelm COMMAND --help' shows options and examples; 'slimelm --version', the version.\n",
        out);
}

void cli_print_usage(const cli_command *command)
{
    fputs(command->name, stdout);
    for (size_t i = 0; i < CLI_MAX_OPERANDS && command->operands[i]; i++)
        printf(" %s", command->operands[i]);
    if (command->needs_output)
        printf(" -o %s", command->needs_output);
    puts(" [options]");
}

const char *cli_group_title(const char *group)
{
    static const char *const titles[][2] = {{"", "Options"},          {"columns", "Columns"},
                                            {"training", "Training"}, {"reading", "Reading DATA"},
                                            {"validation", "Folds"},  {"export", "Export"},
                                            {"running", "Resources"}};
    for (size_t i = 0; i < sizeof titles / sizeof *titles; i++)
        if (strcmp(titles[i][0], group) == 0)
            return titles[i][1];
    return group;
}

static void print_option(const json_t *option)
{
    const char *name = cli_text(option, "name"), *argument = cli_text(option, "argument");
    int column = printf("  ");
    if (cli_option_letter(name))
        column += printf("-%c, ", cli_option_letter(name));
    column += printf("--%s%s%s", name, *argument ? " " : "", argument);
    if (column + 2 > HELP_COLUMN)
        printf("\n%*s", HELP_COLUMN, "");
    else
        printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(cli_text(option, "help"), HELP_COLUMN);
}

void cli_print_help(const cli_command *command)
{
    fputs("Usage: slimelm ", stdout);
    cli_print_usage(command);
    putchar('\n');
    print_wrapped(command->description ? command->description : command->summary, 0);
    puts("\nExamples:");
    for (size_t i = 0; i < CLI_MAX_EXAMPLES && command->examples[i]; i++)
        printf("  slimelm %s\n", command->examples[i]);
    json_auto_t *table = cli_option_table(command);
    const char *last = NULL;
    for (size_t i = 0; i < json_array_size(table); i++) {
        const char *group = cli_text(json_array_get(table, i), "group");
        if (!last || strcmp(group, last) != 0)
            printf("\n%s:\n", cli_group_title(group));
        last = group;
        print_option(json_array_get(table, i));
    }
}
