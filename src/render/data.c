#include "data.h"

#include <math.h>

/* More than any measurement has, and fewer than a chain of arithmetic on doubles disturbs. */
#define TIDY_FORMAT "%.12g"

PhNumber ph_tidy_number(double value)
{
    const PhNumber number = ph_number_real(value);
    if (number.is_whole)
        return number;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, TIDY_FORMAT, value);
    return ph_number_real(g_ascii_strtod(text, NULL));
}

double ph_side_value(const PhSide *side)
{
    return side->present ? ph_number_to_double(side->centre) : NAN;
}

double ph_figure_value(const PhFigures *figures, PhFigure figure)
{
    return figures->has[figure] ? ph_ratio_to_double(figures->ratio[figure]) : NAN;
}

bool ph_has_one_suspect(const PhEvidence *evidence)
{
    return evidence->suspect_total <= 1 && !evidence->has_gap;
}

bool ph_finding_is_pinned(const PhFinding *finding)
{
    return finding->kind == PH_CHANGE_STEP && !finding->same_build &&
           ph_has_one_suspect(&finding->evidence);
}

/* A share below 1% is the noise of the counters. */
static double rounded_percent(const PhFactor *factor)
{
    const double percent = 100 * factor->share;
    return fabs(percent) < 1 ? 0 : round(percent);
}

/* The largest takes up what rounding leaves over, as it matters least there. */
double ph_factor_percent(const PhCause *cause, size_t factor)
{
    size_t largest = 0;
    double left_over = 100;
    for (size_t i = 0; i < cause->factor_count; i++) {
        left_over -= rounded_percent(&cause->factors[i]);
        if (cause->factors[i].share > cause->factors[largest].share)
            largest = i;
    }
    return rounded_percent(&cause->factors[factor]) + (factor == largest ? left_over : 0);
}

const PhCommit *ph_chart_commit(const PhChart *chart, size_t point)
{
    return chart->chain[chart->positions[point]];
}

PhFitted *ph_chart_fit(const PhChart *chart)
{
    PhFitted *fit = g_new(PhFitted, chart->count);
    for (size_t i = 0; i < chart->count; i++)
        fit[i] = (PhFitted){NAN, NAN};
    for (size_t l = 0; l < chart->level_count; l++) {
        const PhLevel *level = &chart->levels[l];
        for (size_t i = level->start; i < MIN(level->end, chart->count); i++)
            fit[i] = (PhFitted){ph_level_value(level, (double)i), level->noise};
    }
    return fit;
}

const PhFinding **ph_timeline_marks(const PhTimeline *timeline)
{
    const PhFinding **marks = g_new0(const PhFinding *, timeline->chart.count);
    for (size_t i = 0; i < timeline->finding_count; i++)
        if (timeline->findings[i]->point < timeline->chart.count)
            marks[timeline->findings[i]->point] = timeline->findings[i];
    return marks;
}

PhExtent ph_extent_with(PhExtent extent, double value)
{
    return (PhExtent){MIN(extent.low, value), MAX(extent.high, value)};
}

PhExtent ph_extent_of(const double *values, size_t count)
{
    PhExtent extent = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++)
        extent = ph_extent_with(extent, values[i]);
    return extent;
}

PhExtent ph_extent_of_levels(const PhChart *chart, double deviations)
{
    PhExtent extent = ph_extent_of(NULL, 0);
    for (size_t i = 0; i < chart->level_count; i++) {
        const PhLevel *level = &chart->levels[i];
        /* fmax() takes an unknown noise for none. */
        const double band = deviations * fmax(level->noise, 0);
        extent = ph_extent_with(extent, fmin(level->first, level->last) - band);
        extent = ph_extent_with(extent, fmax(level->first, level->last) + band);
    }
    return extent;
}
