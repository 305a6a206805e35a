/* What the readers of perf report and perf annotate share. */
#pragma once

#include "profile.h"

/* "cpu_core/cycles/uP" is "sampled-cycles:u". A clock has no scope. */
char *ph_sampled_metric(const char *event);

/* Reads "matrix.c:41" into the cost's file and line. Anything else leaves it as it is. */
bool ph_sampled_locate(PhProfile *profile, const char *text, PhCost *cost);

/* Refuses a line with colour codes, which shift its columns. */
bool ph_sampled_check_plain(const char *line, GError **error);

/* Deals out a whole number in proportion to weights, so that the parts add up to it. */
typedef struct {
    int64_t whole;
    double weight; /* of all parts */
    double weight_dealt;
    int64_t dealt;
} PhDealer;

int64_t ph_deal(PhDealer *dealer, double weight);
