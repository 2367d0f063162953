/* The words of a column's name, as "elapsed" and "ms" are of "elapsedMs" and "Elapsed (ms)". */
#ifndef SLM_DATA_SPLIT_NAME_WORDS_H
#define SLM_DATA_SPLIT_NAME_WORDS_H

#include <stdbool.h>
#include <stddef.h>

enum { SLM_NAME_WORDS = 8, SLM_WORD_LETTERS = 23 };

/* In lower case. Digits and punctuation only part words. */
typedef struct {
    size_t count;
    char word[SLM_NAME_WORDS][SLM_WORD_LETTERS + 1];
} slm_name_words;

slm_name_words slm_words_of(const char *name);

/* `list` is words parted by commas. */
bool slm_word_is(const char *word, const char *list);
size_t slm_count_words(const slm_name_words *name, const char *list);

#endif
