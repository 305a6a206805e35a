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

const PhCommit *ph_chart_commit(const PhChart *chart, size_t point)
{
    return chart->line[chart->positions[point]];
}

double *ph_chart_fit(const PhChart *chart)
{
    double *fit = g_new(double, chart->count);
    for (size_t i = 0; i < chart->count; i++)
        fit[i] = NAN;
    for (size_t l = 0; l < chart->level_count; l++) {
        const PhLevel *level = &chart->levels[l];
        const double slope = (level->last - level->first) / MAX(1, level->end - level->start - 1);
        for (size_t i = level->start; i < MIN(level->end, chart->count); i++)
            fit[i] = level->first + slope * (i - level->start);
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
