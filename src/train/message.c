/* How messages name things. An option is "--NAME", or "--NAME VALUE" with one of its choices or its
 * placeholder, and a command is "'slimelm NAME'". Anything else in quotes is the user's text. */
#include "base/options.h"
#include "train/methods.h"

#include <ctype.h>
#include <string.h>

static const char WORD[] = "abcdefghijklmnopqrstuvwxyz0123456789-", COMMAND[] = "'slimelm ";

static bool is_word(const char *text, size_t length, const char *word)
{
    return strncmp(text, word, length) == 0 && strcspn(word, "|") == length;
}

/* The length of the value that `text` starts with, or 0. `choices` are as in "no|yes". */
static size_t value_length(const char *text, const char *choices, bool of_method)
{
    size_t length =
        strspn(text, isupper((unsigned char)*text) ? "ABCDEFGHIJKLMNOPQRSTUVWXYZ" : WORD);
    for (size_t i = 0; of_method && slm_method_at(i); i++)
        if (is_word(text, length, slm_method_at(i)->name))
            return length;
    for (const char *c = choices; c; c = strchr(c, '|') ? strchr(c, '|') + 1 : NULL)
        if (is_word(text, length, c))
            return length;
    return 0;
}

/* `*at` is past the dashes, and moves past the option. */
static json_t *take_option(const char **at)
{
    const char *name = *at, *end = name + strspn(name, WORD), *choices = "";
    size_t length = (size_t)(end - name);
    for (size_t i = 0; i < SLM_OPTIONS; i++)
        if (is_word(name, length, slm_option_name(i)))
            choices = slm_option_argument(i);
    size_t value =
        *end == ' ' ? value_length(end + 1, choices, is_word(name, length, "method")) : 0;
    *at = value ? end + 1 + value : end;
    json_t *part = json_pack("{ss%}", "option", name, length);
    if (value && !isupper((unsigned char)end[1]))
        slm_json_set(&part, "value", json_stringn(end + 1, value));
    else if (!choices && strncmp(end, " takes ", strlen(" takes ")) != 0)
        slm_json_set(&part, "value", json_string("yes"));
    return part;
}

slimelm_status slimelm_message_parts(const char *message, char **json, slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (!message || !json || !slm_is_utf8(message))
        return slm_fail(ctx, SLIMELM_EINVAL, "this needs a message in UTF-8, and an output");
    json_t *parts = json_array();
    const char *plain = message;
    for (const char *at = message; *at;) {
        bool starts = at == message || !(isalnum((unsigned char)at[-1]) || at[-1] == '-');
        const char *start = at, *close = starts && *at == '\'' ? strchr(at + 1, '\'') : NULL;
        bool command = close && strncmp(at, COMMAND, strlen(COMMAND)) == 0;
        bool option = starts && strncmp(at, "--", 2) == 0 && islower((unsigned char)at[2]);
        at = close ? close + 1 : at + 1 + option;
        if (!command && !option)
            continue;
        slm_json_push(&parts, json_stringn(plain, (size_t)(start - plain)));
        start += command ? strlen(COMMAND) : 0;
        slm_json_push(&parts, option
                                  ? take_option(&at)
                                  : json_pack("{ss%}", "command", start, (size_t)(close - start)));
        plain = at;
    }
    slm_json_push(&parts, json_string(plain));
    return slm_json_finish(parts, json, ctx);
}
