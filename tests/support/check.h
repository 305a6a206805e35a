/* cmocka, with the headers that it needs first, and a few more assertions. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>
#include <stdbool.h>

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
void check_near(double value, double wanted, double tolerance, const char *file, int line);
void check_no_error(const GError *error, const char *file, int line);

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
#define assert_near(value, wanted, tolerance)                                                      \
    check_near(value, wanted, tolerance, __FILE__, __LINE__)
#define assert_no_error(error) check_no_error(error, __FILE__, __LINE__)

/* A draw from the standard normal distribution. */
double random_normal(GRand *random);
