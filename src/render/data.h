/* Figures that several formats derive from the result structs in the same way. */
#pragma once

#include "perfhist/results.h"

/* A computed number without the residue of binary arithmetic: 20, not 19.999999999999996. */
PhNumber ph_tidy_number(double value);

/* NaN where the side is missing. */
double ph_side_value(const PhSide *side);

/* NaN where the run lacks the figure. */
double ph_figure_value(const PhFigures *figures, PhFigure figure);

const PhCommit *ph_chart_commit(const PhChart *chart, size_t point);

/* The fitted value at each point of the chart, or NaN where there is none. */
double *ph_chart_fit(const PhChart *chart);

/* For each point of the timeline, the finding that ends there, or NULL. */
const PhFinding **ph_timeline_marks(const PhTimeline *timeline);
