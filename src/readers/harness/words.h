/* For the harnesses that print text. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The words of a line, which is cut up. */
GPtrArray *ph_split_words(char *line);

/* Whether a regular expression matches, in which ^ and $ are the ends of a line. */
bool ph_head_matches(const char *pattern, const char *head);
