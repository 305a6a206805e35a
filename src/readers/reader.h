/* What a format's reader builds on. docs/adding-a-format.md shows how to add one. */
#pragma once

#include "perfhist/readers.h"

/* The start of the input, at least `length` bytes of it unless it ends first. */
const char *ph_input_head(PhInput *input, size_t length, GError **error);

/* The whole input, for a format that cannot be streamed. Borrowed from the input. */
const char *ph_input_document(PhInput *input, GError **error);

/* Whether the line last read had its line ending, which a file that was cut short lacks. */
bool ph_input_line_was_ended(const PhInput *input);

/* That ending: "\n", "\r\n", "\r" or "". */
const char *ph_input_line_ending(const PhInput *input);

/* Checks a finished run and hands it to the caller. */
bool ph_reading_emit(PhReading *reading, const PhRun *run, GError **error);

/* Warns, with the input's name in front, up to PH_MAX_WARNINGS times. */
void ph_reading_warn(PhReading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);
