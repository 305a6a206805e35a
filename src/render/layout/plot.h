/* A series drawn in characters. */
#pragma once

#include "../document.h"

#define PH_SPARKLINE_CELLS 24

/* The results around a finding, in at most `cells` characters. */
const char *ph_finding_sparkline(PhArena *arena, const PhFinding *finding, size_t cells);

/* The newest results, in at most `cells` characters; "" if they are too few to show a trend. */
const char *ph_recent_sparkline(PhArena *arena, const PhChart *chart, size_t cells);

/* Every result, the fitted levels and the findings, as a drawing that is `width` wide. */
void ph_add_chart(PhDocument *document, const PhTimeline *timeline, size_t width);
