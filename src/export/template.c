#include "export/template.h"

#include <string.h>

static const char *look_up(const json_t *variables, const char *name, size_t length)
{
    return json_string_value(json_object_getn(variables, name, length));
}

static bool any_holds(const json_t *variables, const char *conditions)
{
    for (const char *word = conditions; *word == ' ';) {
        bool negated = word[1] == '!';
        word += 1 + negated;
        size_t length = strcspn(word, " \n");
        if ((look_up(variables, word, length) != NULL) != negated)
            return true;
        word += length;
    }
    return false;
}

static void expand_line(const char *line, const char *end, const json_t *variables, slm_text *out)
{
    for (; line < end; line++) {
        const char *value = NULL;
        if (line[0] == '$' && line[1] == '{') {
            size_t length = strcspn(line + 2, "}");
            value = look_up(variables, line + 2, length);
            line += 2 + length;
        } else if (line[0] == '$' || line[0] == '@') {
            value =
                json_string_value(json_object_get(variables, *line == '$' ? "prefix" : "PREFIX"));
        } else {
            slm_text_append(out, line, 1);
        }
        if (value)
            slm_text_append(out, value, strlen(value));
    }
}

void slm_template_expand(const unsigned char *template_text, const json_t *variables, slm_text *out)
{
    uint32_t skipping = 0; /* a bit for each open %if, the innermost lowest */
    for (const char *line = (const char *)template_text, *end; *line; line = end) {
        end = strchr(line, '\n') + 1;
        if (strncmp(line, "%if", 3) == 0)
            skipping = skipping << 1 | !any_holds(variables, line + 3);
        else if (strncmp(line, "%else", 5) == 0)
            skipping ^= 1;
        else if (strncmp(line, "%end", 4) == 0)
            skipping >>= 1;
        else if (!skipping)
            expand_line(line, end, variables, out);
    }
}
