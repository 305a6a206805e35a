/* Standard error: messages, and progress where a person is watching. */
#pragma once

#include "perfhist/error.h"

/* One line, after "perfhist: ". Users' text in it cannot steer the terminal. */
void ph_console_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

extern const PhWarnings ph_console_warnings;

/* Shows the activity once it has gone on for a while, and only on a terminal. */
void ph_progress_start(const char *activity);
void ph_progress_count_run(void);
void ph_progress_stop(void);
