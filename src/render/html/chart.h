/* Series as inline SVG. Results are spaced evenly, oldest on the left. */
#pragma once

#include "page.h"

/* A change to point out. */
typedef struct {
    size_t previous, point; /* the points on either side of it */
    PhTone tone;
    const char *label;
} PhHtmlMark;

typedef struct {
    const PhChart *chart;
    const PhNumber *exact;   /* to show in full when a point is pointed at; or NULL */
    const PhHtmlMark *marks; /* worst first */
    size_t mark_count;
} PhHtmlSeries;

/* With axes, the fitted levels, the noise band, the changes and the tags. */
void ph_html_chart(PhHtmlPage *page, const PhHtmlSeries *series);

/* The size of a word, and of at most `points` points. */
void ph_html_sparkline(PhHtmlPage *page, const PhHtmlSeries *series, size_t points, bool pointable);
