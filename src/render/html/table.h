/* Every benchmark on one line, in a table that the script sorts and filters. */
#pragma once

#include "page.h"

/* About how many bytes the table will take. */
size_t ph_html_table_size(const PhReport *report);

/* `anchors` leads from what ph_say_benchmark() calls a benchmark to its entry, if it has one. */
void ph_html_table(PhHtmlPage *page, const PhReport *report, GHashTable *anchors);
