/* Results: their format, and their way to standard output or to --output's file. */
#pragma once

#include "command.h"

#include <stdio.h>

extern const char *const ph_colour_choices[]; /* ends in NULL */

GPtrArray *ph_output_format_names(PhShows shows);
/* From --format, else from --output's extension, else the default. */
const PhRenderer *ph_output_choose(const PhOptions *options, PhShows shows, GError **error);
bool ph_output_is_text(const PhContext *context);

/* To standard output. A reader that has gone away is no error. */
bool ph_print(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same for one line that may hold users' text. */
bool ph_print_line(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool ph_flush(GError **error);

/* With --check, it also sets the exit status and says why. */
bool ph_output_report(PhContext *context, const PhReport *report, GError **error);
bool ph_output_history(const PhContext *context, const PhHistory *history, GError **error);
bool ph_output_listings(const PhContext *context, const PhListing *listings, size_t count,
                        GError **error);
bool ph_output_text(const PhContext *context, const GString *text, GError **error);
