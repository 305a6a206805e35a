/* Figures that several formats derive from the result structs in the same way. */
#pragma once

#include "perfhist/results.h"

/* A computed number without the residue of binary arithmetic: 20, not 19.999999999999996. */
PhNumber ph_tidy_number(double value);

/* NaN where the side is missing. */
double ph_side_value(const PhSide *side);

/* NaN where the run lacks the figure. */
double ph_figure_value(const PhFigures *figures, PhFigure figure);

/* Whether one commit is known to have made the change. */
bool ph_has_one_suspect(const PhEvidence *evidence);
bool ph_finding_is_pinned(const PhFinding *finding);

/* A factor's share in whole percent, rounded so that those of a cause add up to 100. */
double ph_factor_percent(const PhCause *cause, size_t factor);

const PhCommit *ph_chart_commit(const PhChart *chart, size_t point);

typedef struct {
    double level, spread; /* NaN where nothing was fitted */
} PhFitted;

/* For each point of the chart. */
PhFitted *ph_chart_fit(const PhChart *chart);

/* For each point of the timeline, the finding that ends there, or NULL. */
const PhFinding **ph_timeline_marks(const PhTimeline *timeline);

typedef struct {
    double low, high;
} PhExtent;

/* Of no values, `low` is above `high`. */
PhExtent ph_extent_of(const double *values, size_t count);
PhExtent ph_extent_with(PhExtent extent, double value);
/* Of the fitted levels, with so many standard deviations of their noise each way. */
PhExtent ph_extent_of_levels(const PhChart *chart, double deviations);
