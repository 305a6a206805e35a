/* What a format's reader builds on. See docs/contributing/adding-a-format.md. */
#pragma once

#include "perfhist/readers.h"

/* Most files show their format within this many bytes. */
#define PH_FIRST_LOOK_BYTES ((size_t)64 * 1024)

/* The start of the input, at least `length` bytes of it unless it ends first. */
const char *ph_input_head(PhInput *input, size_t length, GError **error);

/* Refuses a file that is known to be over its limit, before any more of it is read. */
bool ph_input_check_size(const PhInput *input, GError **error);

/* The whole input, for a format that cannot be streamed. Borrowed from the input. */
const char *ph_input_document(PhInput *input, GError **error);

/* After ph_input_document(), makes `text` what is read in its place. */
void ph_input_replace_document(PhInput *input, const char *text);

/* Whether the line last read had its line ending, which a file that was cut short lacks. */
bool ph_input_line_was_ended(const PhInput *input);

/* That ending: "\n", "\r\n", "\r" or "". */
const char *ph_input_line_ending(const PhInput *input);

/*
 * Checks a finished run and hands it to the caller. A benchmark of NULL is named by the caller; one
 * of "" should have had a name in the input, and is skipped with a warning.
 */
bool ph_reading_emit(PhReading *reading, const PhRun *run, GError **error);

/* Warns, with the input's name in front, up to PH_MAX_WARNINGS times. */
void ph_reading_warn(PhReading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * Says which command or program made the runs that are handed over from now on; NULL if unknown.
 * Runs of one name draw a warning if their origins differ, or are unknown and their files differ.
 */
void ph_reading_set_origin(PhReading *reading, const char *origin);

/* The same for a format that gives each benchmark once: the next runs repeat no earlier ones. */
void ph_reading_start_benchmark(PhReading *reading);

/* That warning, for what only a reader can see. `sources` is such as "two families". */
void ph_reading_warn_pooled(PhReading *reading, const char *name, const char *sources);

/* The part of ph_reading_emit() that gives it. */
void ph_reading_check_namesakes(PhReading *reading, const PhRun *run);

/* Warns of results near the input's start that are in other formats than the one read. */
bool ph_reading_look_for_other_tools(PhReading *reading, GError **error);

/* The same for a part of it, as ph_printed_text() gives that. */
void ph_reading_warn_of_other_tools(PhReading *reading, const char *printed);

/* Whether `head` is to be read as a table, given that no format recognises it. */
bool ph_table_is_likely(const char *head);
