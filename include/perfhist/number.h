/* A measured number: an exact 64-bit integer wherever it is whole. Independent of the locale. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_whole;
    union {
        int64_t whole;
        double real; /* fractional at the source, or beyond 64 bits */
    };
} PhNumber;

PhNumber ph_number_whole(int64_t whole);
/* Whole if `real` is a whole number that fits. */
PhNumber ph_number_real(double real);
double ph_number_to_double(PhNumber number);

PhNumber ph_number_add(PhNumber a, PhNumber b);
/* For a change of unit: 1.1 x 1000 is 1100, without the binary fraction's residue. */
PhNumber ph_number_scale(PhNumber number, double factor);
/* Sorts `numbers`, of which there is at least one. */
PhNumber ph_number_median(PhNumber *numbers, size_t count);

/* In percent of `before`; NaN from zero. */
double ph_percent_change(double before, double after);

/* All of `text` as a finite decimal number, such as -12, 0.5 or 1.2e+09. */
bool ph_number_parse(const char *text, PhNumber *number);

/*
 * The same with the given decimal mark, '.' or ',', and digits that may be grouped by the other
 * mark, '_', an apostrophe or a space. Groups have three digits, or two as in 12,34,567.
 */
bool ph_number_parse_grouped(const char *text, char decimal_mark, PhNumber *number);

typedef struct {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
} PhNumberText;

/* Text that ph_number_parse() reads back as the same number. */
PhNumberText ph_number_format(PhNumber number);
