/* The files that perf record writes, which only perf itself can read. */
#pragma once

#include "perfhist/error.h"

/* By its first bytes. Only a regular file can be one, so a pipe is left unread. */
bool ph_perf_is_recording(const char *path);

/* Runs perf report on it, for text in the format "perf-report". */
char *ph_perf_report_text(const char *path, GError **error);
