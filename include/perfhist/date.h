/* Dates are seconds since 1970, in UTC. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define PH_NO_DATE INT64_MIN

/* A date with or without a time, which is in UTC unless it names a zone. */
bool ph_date_parse(const char *text, int64_t *date, GError **error);

/* How dates such as 31/01/2024 are written. A set: both bits mean that some go each way. */
typedef enum { PH_DATE_ORDER_UNKNOWN, PH_DATE_DAY_FIRST, PH_DATE_MONTH_FIRST } PhDateOrder;

/* The order that the text shows by a number above 12. */
PhDateOrder ph_date_order(const char *text);

/* Reads 01/02/2024 too, if `*order` is one way. Adds to `*order` what the text shows. */
bool ph_date_parse_in_order(const char *text, PhDateOrder *order, int64_t *date, GError **error);

typedef struct {
    char text[sizeof "2020-01-31T23:59:59Z"];
} PhDateText;

/* ISO 8601; empty for PH_NO_DATE or a date outside the years 1 to 9999. */
PhDateText ph_date_format(int64_t date);
