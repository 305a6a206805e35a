/* Series as inline SVG. Results are spaced evenly, oldest on the left. */
#pragma once

#include "page.h"

/* A change to point out. */
typedef struct {
    size_t previous, point; /* the points on either side of it */
    PhTone tone;
    const char *label;
} HtmlMark;

typedef struct {
    const PhChart *chart;
    const PhNumber *exact; /* to show in full when a point is pointed at; or NULL */
    const HtmlMark *marks; /* worst first */
    size_t mark_count;
} HtmlSeries;

/* With axes, the fitted levels, the noise band, the changes and the tags. */
void html_chart(HtmlPage *page, const HtmlSeries *series);

/* The size of a word, and of at most `points` points. */
void html_sparkline(HtmlPage *page, const HtmlSeries *series, size_t points, bool pointable);
