/* Every benchmark on one line, in a table that the script sorts and filters. */
#pragma once

#include "page.h"

/* About how many bytes the table will take. */
size_t html_table_size(const PhReport *report);

/* `anchors` leads from what ph_say_benchmark() calls a benchmark to its entry, if it has one. */
void html_table(HtmlPage *page, const PhReport *report, GHashTable *anchors);
