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

char *cli_usage(const cli_command *command)
{
    char text[128];
    int length = snprintf(text, sizeof text, "%s", command->name);
    for (size_t i = 0; i < CLI_MAX_OPERANDS && command->operands[i]; i++)
        length += snprintf(text + length, sizeof text - length, " %s", command->operands[i]);
    snprintf(text + length, sizeof text - length, "%s%s [options]",
             command->needs_output ? " -o " : "",
             command->needs_output ? command->needs_output : "");
    return cli_need(strdup(text));
}

const char *cli_group_title(const char *group)
{
    static const char *const titles[][2] = {{"", "Options"},
                                            {"columns", "Columns"},
                                            {"training", "Training"},
                                            {"reading", "Reading DATA"},
                                            {"validation", "Holding out rows"},
                                            {"decision", "Decisions"},
                                            {"export", "Export"},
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
    CLI_AUTO char *usage = cli_usage(command);
    printf("Usage: slimelm %s\n\n", usage);
    print_wrapped(command->description ? command->description : command->summary, 0);
    puts("\nExamples:");
    for (size_t i = 0; i < CLI_MAX_EXAMPLES && command->examples[i]; i++)
        printf("  slimelm %s\n", command->examples[i]);
    json_auto_t *table = cli_option_table(command);
    const char *last = NULL;
    for (size_t i = 0; i < json_array_size(table); i++) {
        const char *group = cli_option_section(json_array_get(table, i));
        if (!last || strcmp(group, last) != 0)
            printf("\n%s:\n", cli_group_title(group));
        last = group;
        print_option(json_array_get(table, i));
    }
}
