/* The arithmetic of a chart: which values its height spans, and which points it draws. */
#pragma once

#include "../data.h"

/* The noise band is this many standard deviations each way, and so holds about 95% of results. */
#define PH_HTML_BAND_DEVIATIONS 2

/*
 * Spans the fitted levels and every result but far outliers, which would flatten all else. It is
 * at least `least_span` of the values' size, so that a steady series looks steady.
 */
PhExtent ph_html_extent_of(const PhChart *chart, double least_span);

/* How far below the top of the range a value lies, from 0 to 1. */
double ph_html_extent_depth(PhExtent range, double value);

#define PH_HTML_MOST_TICKS 6

/* Values in the range that are round in the unit as it is shown. Returns how many. */
size_t ph_html_extent_ticks(PhExtent range, const char *unit, double ticks[PH_HTML_MOST_TICKS]);

/*
 * The indices (size_t) of at most `limit` points, in order: both ends, and the lowest and highest
 * of each stretch between, so that no spike is lost. `limit` is at least 4.
 */
GArray *ph_html_thin(const double *values, size_t count, size_t limit);

/* Puts a point back among those that ph_html_thin() kept. */
void ph_html_thin_restore(GArray *kept, size_t point);
