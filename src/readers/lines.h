/*
 * For tools that print text. It often arrives by way of a CI log, a terminal, a mail or a web page,
 * so each line is taken without the time stamps, colours and quote marks that those add.
 */
#pragma once

#include "reader.h"

/* ph_input_each_line(), with each line as the tool printed it. */
bool ph_each_printed_line(PhInput *input, PhLineFunc func, void *data, GError **error);

/*
 * All of `text` as it was printed, line for line. That is also without a prefix of no known shape,
 * such as "[job 7] ", if every line has it.
 */
char *ph_printed_text(const char *text);

/* Whether every line starts with such a prefix. */
bool ph_lines_share_prefix(const char *text);

/*
 * For prefixes that only some lines have: a tag such as "[job 7]" or "web |", and whatever stands
 * before a JSON document. Appends those lines to `prefixed` as they are, and to `bare` without it.
 */
void ph_gather_prefixed_lines(const char *text, GString *prefixed, GString *bare);

/* Whether `test` holds for a line of `head`. It gets a copy, cut to the length of a name. */
bool ph_head_has_line(const char *head, bool (*test)(char *line, void *data), void *data);

/* Whether a regular expression matches `head`, in which ^ and $ are the ends of a line. */
bool ph_head_matches(const char *pattern, const char *head);

/* For a prefix that a reader has found by itself: the text after one like it, but for its digits;
 * else NULL. */
const char *ph_past_prefix_like(const char *text, const char *sample, size_t length);

/* The words of a line, which is cut up. */
GPtrArray *ph_split_words(char *line);
