/* What Go's own output shares with the files that quote its results. */
#pragma once

#include "perfhist/run.h"

/*
 * Adds the pairs in `words`, such as 72.3 ns/op 64 B/op; false if they are not such pairs.
 * `directions` maps a unit to its PhDirection, or is NULL.
 */
bool ph_go_add_values(PhRun *run, char *const *words, size_t count, GHashTable *directions);

/* Removes the lines that nothing but go test prints: its results, and the events of -json. */
void ph_go_remove_own_lines(char *text);
