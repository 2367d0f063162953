#include "data/split/name_words.h"

#include "data/table/kind.h"

#include <ctype.h>
#include <string.h>

slm_name_words slm_words_of(const char *name)
{
    slm_name_words out = {0};
    size_t length = 0;
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        bool letter = isalpha(*c) || *c > 127;
        if (!letter || (length && isupper(*c) && islower(c[-1])))
            length = 0;
        if (!letter)
            continue;
        if (!length && out.count == SLM_NAME_WORDS)
            break;
        out.count += !length;
        if (length < SLM_WORD_LETTERS)
            out.word[out.count - 1][length++] = (char)tolower(*c);
    }
    return out;
}

bool slm_word_is(const char *word, const char *list)
{
    return slm_in_list(list, word, strlen(word), true);
}

size_t slm_count_words(const slm_name_words *name, const char *list)
{
    size_t count = 0;
    for (size_t w = 0; w < name->count; w++)
        count += slm_word_is(name->word[w], list);
    return count;
}
