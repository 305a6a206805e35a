/* Our values as the cells of a CSV row. What is missing or not known is an empty cell. */
#pragma once

#include "perfhist/results.h"

/* Users' text, quoted and guarded against being taken for a formula where it needs to be. */
void ph_csv_put_text(GString *out, const char *text);
/* Our own, which needs neither. */
void ph_csv_put_word(GString *out, const char *word);
void ph_csv_put_number(GString *out, PhNumber number);
void ph_csv_put_real(GString *out, double value);
void ph_csv_put_flag(GString *out, bool flag);
void ph_csv_put_commit(GString *out, const PhCommit *commit);

/* After at least one cell. */
void ph_csv_end_row(GString *out);
