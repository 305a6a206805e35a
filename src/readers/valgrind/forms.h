/* The two forms in which cachegrind and callgrind give their counts. */
#pragma once

#include "../reader.h"

/* The output file, with costs by line. */
bool ph_valgrind_is_file(const char *head);
bool ph_valgrind_read_file(PhReading *reading, GError **error);

/* The totals on standard error. */
bool ph_valgrind_is_log(const char *head);
bool ph_valgrind_read_log(PhReading *reading, GError **error);
