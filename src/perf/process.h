/* The one place where perf is started. */
#pragma once

#include "perfhist/error.h"

/*
 * Runs perf in the C locale, with `arguments` (which end in NULL), and returns its standard output.
 * If perf cannot be started, the error is GLib's G_SPAWN_ERROR; if it fails, a PH_ERROR_TOOL with
 * perf's own words. Once it has run, `complaint` (unless NULL) gets its standard error either way.
 */
char *ph_perf_output(const char *const *arguments, char **complaint, GError **error);
