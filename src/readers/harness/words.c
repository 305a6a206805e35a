#include "words.h"

GPtrArray *ph_split_words(char *line)
{
    GPtrArray *words = g_ptr_array_new();
    for (char *rest = NULL, *word = strtok_r(line, " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest))
        g_ptr_array_add(words, word);
    return words;
}

bool ph_head_matches(const char *pattern, const char *head)
{
    return g_regex_match_simple(pattern, head, G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE,
                                0);
}
