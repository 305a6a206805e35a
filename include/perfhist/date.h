/* Dates are seconds since 1970, in UTC. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define PH_NO_DATE INT64_MIN

/* A date with or without a time, which is in UTC unless it names a zone. */
bool ph_date_parse(const char *text, int64_t *date, GError **error);

typedef struct {
    char text[sizeof "2020-01-31T23:59:59Z"];
} PhDateText;

/* ISO 8601; empty for PH_NO_DATE or a date outside the years 1 to 9999. */
PhDateText ph_date_format(int64_t date);
