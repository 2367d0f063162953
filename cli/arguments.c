#include "arguments.h"

#include "base/text.h"
#include "output.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static bool has_word(const char *words, const char *mark, const char *name)
{
    char padded[256], word[64];
    snprintf(padded, sizeof padded, " %s ", words ? words : "");
    snprintf(word, sizeof word, " %s%s ", mark, name);
    return strstr(padded, word) != NULL;
}

static void add_flag(json_t *table, cli_flag flag)
{
    json_array_append_new(table,
                          cli_need(json_pack("{ss ss? ss ss}", "name", flag.name, "argument",
                                             flag.argument, "help", flag.help, "group", "")));
}

json_t *cli_option_table(const cli_command *command)
{
    json_t *table = cli_need(json_array()), *option;
    for (size_t i = 0; i < CLI_MAX_FLAGS && command->flags[i].name; i++)
        add_flag(table, command->flags[i]);
    char *text = NULL;
    slimelm_options_describe(&text, NULL);
    json_auto_t *all = cli_take_json(cli_need(text));
    size_t i;
    /* An option taken without the rest of its group is listed with the command's own. */
    json_array_foreach(all, i, option)
        if (has_word(command->options, "", cli_text(option, "name"))) {
            json_array_append(table, option);
            json_object_set_new(option, "alone", json_true());
        }
    add_flag(table, (cli_flag){"json", NULL, "Print the result as JSON"});
    add_flag(table, (cli_flag){"help", NULL, "Show this help"});
    json_array_foreach(all, i, option)
        if (has_word(command->options, "@", cli_text(option, "group")) &&
            !has_word(command->options, "-", cli_text(option, "name")))
            json_array_append(table, option);
    return table;
}

const char *cli_option_section(const json_t *option)
{
    return json_object_get(option, "alone") ? "" : cli_text(option, "group");
}

char cli_option_letter(const char *name)
{
    return strcmp(name, "output") == 0 || strcmp(name, "help") == 0 ? name[0] : 0;
}

static const json_t *find_option(const json_t *table, const char *name)
{
    for (size_t i = 0; i < json_array_size(table); i++)
        if (strcmp(cli_text(json_array_get(table, i), "name"), name) == 0)
            return json_array_get(table, i);
    return NULL;
}

/* The edits from what was typed to a name. One that starts like the other is near it too. */
static size_t distance(const char *typed, const char *name)
{
    size_t length = strlen(typed), edits = slm_edit_distance(typed, name);
    if (length > 1 && strncmp(typed, name, slm_min(length, strlen(name))) == 0)
        return 1;
    return 2 * edits > length ? SLM_MANY_EDITS : edits;
}

typedef struct {
    const char *name;
    size_t distance;
} guess;

static void consider(guess *best, const char *typed, const char *name)
{
    if (distance(typed, name) < best->distance)
        *best = (guess){name, distance(typed, name)};
}

slimelm_status cli_find_command(cli_call *call, const char *name)
{
    guess best = {NULL, SLM_MANY_EDITS};
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            call->command = *command;
            return SLIMELM_OK;
        }
        consider(&best, name, (*command)->name);
    }
    if (best.name)
        return cli_fail(call, SLIMELM_EINVAL, "unknown command '%s'; did you mean '%s'?", name,
                        best.name);
    return cli_fail(call, SLIMELM_EINVAL, "unknown command '%s'; see 'slimelm --help'", name);
}

static char *before_equals(const char *word)
{
    char *copy = cli_need(strdup(word));
    copy[strcspn(copy, "=")] = '\0';
    return copy;
}

static slimelm_status refuse_option(cli_call *call, const json_t *table, const char *word)
{
    CLI_AUTO char *typed = before_equals(word);
    const char *name = typed + strspn(typed, "-"), *command = call->command->name;
    guess best = {NULL, SLM_MANY_EDITS};
    for (size_t i = 0; i < json_array_size(table); i++)
        consider(&best, name, cli_text(json_array_get(table, i), "name"));
    for (const cli_command *const *other = cli_commands; *other; other++) {
        json_auto_t *theirs = cli_option_table(*other);
        if (!find_option(table, name) && find_option(theirs, name))
            return cli_fail(call, SLIMELM_EINVAL, "%s is an option of '%s', not of '%s'", typed,
                            (*other)->name, command);
    }
    if (best.name)
        return cli_fail(call, SLIMELM_EINVAL, "unknown option %s; did you mean --%s?", typed,
                        best.name);
    return cli_fail(call, SLIMELM_EINVAL, "unknown option %s; see 'slimelm %s --help'", typed,
                    command);
}

/* An option that takes several files has them one on each line. */
static void add_file(cli_call *call, const char *name, const char *path)
{
    SLM_TEXT(list);
    if (call->more_count)
        slm_text_printf(&list, "%s\n", cli_value(call, name));
    slm_text_printf(&list, "%s", path);
    json_object_set_new(call->given, name,
                        cli_need(list.failed ? NULL : json_string_nocheck(list.data)));
    json_array_append_new(call->named, cli_need(json_string_nocheck(path)));
    call->more_files[call->more_count++] = path;
}

/* Takes what getopt_long found in `word`. That function accepts abbreviations, which would break
 * scripts as options are added, so the option is looked up again by its whole name. Sets
 * `listing` to that name if it takes several files, and otherwise to NULL. */
static slimelm_status take_option(cli_call *call, const json_t *table, int code, const char *word,
                                  const char **listing)
{
    bool is_long = word[1] == '-';
    CLI_AUTO char *name = cli_need(is_long          ? before_equals(word + 2)
                                   : word[1] == 'o' ? strdup("output")
                                                    : strdup(strcmp(word, "-h") ? "" : "help"));
    if (!find_option(table, name))
        return refuse_option(call, table, word);
    /* BSD's getopt_long, which MinGW has, gives ':' for a value that was not wanted too. */
    code = code == ':' && strchr(word, '=') ? '?' : code;
    if (code == ':' || (optarg && optarg != word && !strchr(word, '=') &&
                        strncmp(optarg, "--", 2) == 0 && find_option(table, optarg + 2)))
        return cli_fail(call, SLIMELM_EINVAL, "%s needs a value", word);
    if (code == '?')
        return cli_fail(call, SLIMELM_EINVAL, "--%s takes no value", name);
    const json_t *option = find_option(table, name);
    bool several = optarg && has_word("DATA... FILE...", "", cli_text(option, "argument"));
    *listing = several ? cli_text(option, "name") : NULL;
    if (several)
        add_file(call, name, optarg);
    else
        json_object_set_new(call->given, name,
                            cli_need(json_string_nocheck(optarg ? optarg : "yes")));
    return SLIMELM_OK;
}

static slimelm_status take_operand(cli_call *call, const char *word)
{
    for (size_t i = 0; i < CLI_MAX_OPERANDS && call->command->operands[i]; i++)
        if (!call->operands[i]) {
            call->operands[i] = word;
            if (!strstr(call->command->operands[i], "..."))
                return SLIMELM_OK;
            call->data[call->data_count++] = word;
            return SLIMELM_OK;
        }
    if (call->data_count) {
        call->data[call->data_count++] = word;
        return SLIMELM_OK;
    }
    return cli_fail(call, SLIMELM_EINVAL, "unexpected argument '%s'; see 'slimelm %s --help'", word,
                    call->command->name);
}

static bool has_operands(const cli_call *call)
{
    for (size_t i = 0; i < CLI_MAX_OPERANDS; i++)
        if (call->command->operands[i] && !call->operands[i])
            return false;
    return true;
}

static slimelm_status read_words(cli_call *call, const json_t *table, int argc, char **argv)
{
    CLI_AUTO struct option *options = cli_need(calloc(json_array_size(table) + 1, sizeof *options));
    for (size_t i = 0; i < json_array_size(table); i++) {
        const json_t *option = json_array_get(table, i);
        options[i].name = cli_text(option, "name");
        options[i].has_arg = *cli_text(option, "argument") ? required_argument : no_argument;
    }
    const char *listing = NULL;
    while (optind < argc && !cli_value(call, "help")) {
        const char *word = argv[optind];
        optarg = NULL;
        int code = getopt_long(argc, argv, "-:ho:", options, NULL);
        if (code == -1)
            break;
        /* Files that follow such an option are its own, unless the command still lacks one. */
        listing = has_operands(call) ? listing : NULL;
        if (code == 1 && listing)
            add_file(call, listing, word);
        else
            SLM_TRY(code == 1 ? take_operand(call, word)
                              : take_option(call, table, code, word, &listing));
    }
    while (optind < argc && !cli_value(call, "help"))
        SLM_TRY(take_operand(call, argv[optind++]));
    return SLIMELM_OK;
}

static slimelm_status set_options(cli_call *call, const json_t *table)
{
    const char *name;
    json_t *value;
    json_object_foreach(call->given, name, value) {
        const char *group = cli_text(find_option(table, name), "group");
        const char *text = json_string_value(value);
        if (call->command->takes_lists && strcmp(group, "training") == 0 && strchr(text, ','))
            json_object_set(call->lists, name, value);
        else if (*group)
            SLM_TRY(slimelm_options_set(call->options, name, text, &call->err));
    }
    return SLIMELM_OK;
}

static void list_named_files(cli_call *call, const json_t *table)
{
    const char *name;
    json_t *value;
    json_object_foreach(call->given, name, value)
        if (has_word("DATA FILE MODEL", "", cli_text(find_option(table, name), "argument")) &&
            strcmp(name, "output") != 0)
            json_array_append(call->named, value);
}

static slimelm_status check_files(cli_call *call)
{
    const cli_command *command = call->command;
    size_t from_standard_input = 0;
    for (size_t i = 0; i < CLI_MAX_OPERANDS && command->operands[i]; i++) {
        if (!call->operands[i])
            return cli_fail(call, SLIMELM_EINVAL, "%.*s is missing, as in: slimelm %s",
                            (int)strcspn(command->operands[i], "."), command->operands[i],
                            command->examples[0]);
        from_standard_input += cli_is_standard_stream(call->operands[i]);
    }
    for (size_t i = 1; i < call->data_count; i++)
        from_standard_input += cli_is_standard_stream(call->data[i]);
    if (from_standard_input > 1)
        return cli_fail(call, SLIMELM_EINVAL, "only one file can come from standard input");
    if (command->needs_output && !call->output)
        return cli_fail(call, SLIMELM_EINVAL, "-o %s is missing, as in: slimelm %s",
                        command->needs_output, command->examples[0]);
    const char *format = cli_value(call, "format");
    bool folder = format && strcmp(format, "arduino") == 0; /* its files are checked later */
    return folder ? SLIMELM_OK : cli_check_output(call, call->output);
}

slimelm_status cli_parse(cli_call *call, int argc, char **argv)
{
    json_auto_t *table = cli_option_table(call->command);
    call->data = cli_need(calloc((size_t)argc, sizeof *call->data));
    call->more_files = cli_need(calloc((size_t)argc, sizeof *call->more_files));
    SLM_TRY(read_words(call, table, argc, argv));
    if (cli_value(call, "help"))
        return SLIMELM_OK;
    call->output = cli_value(call, "output");
    call->json = cli_value(call, "json") != NULL;
    SLM_TRY(set_options(call, table));
    list_named_files(call, table);
    return check_files(call);
}
