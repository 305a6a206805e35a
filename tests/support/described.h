/* Checks all that a reader made of an input at once, as text. */
#pragma once

#include "reading.h"

/*
 * A line for each run, then the warnings; or just the error. What is unstated or usual is left out:
 * COMMIT DATE BENCHMARK xREPEATS: METRIC=VALUE UNIT ~DEVIATION (DIRECTION) {SETUP}, ...
 * Fractions have six significant digits.
 */
char *describe(const Read *result);

void check_described(Read *taken, const char *wanted, const char *file, int line);
void check_refused(Read *taken, const char *part, const char *file, int line);

#define assert_text_gives(text, wanted) check_described(read_text(text), wanted, __FILE__, __LINE__)
#define assert_file_gives(path, wanted) check_described(read_file(path), wanted, __FILE__, __LINE__)
#define assert_text_refused(text, part) check_refused(read_text(text), part, __FILE__, __LINE__)
