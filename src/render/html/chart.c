/*
 * A chart stretches to any width without a script. Its lines are drawn in a square of whole
 * units that the browser stretches, and its text is placed in percent so that it keeps its shape.
 */
#include "chart.h"

#include "scale.h"

#include "perfhist/text.h"

#include <math.h>

#define CHART_UNITS 1000
#define SPARKLINE_UNITS 99

/* As shares of the values' size. Ticks closer than 1% would read the same in three digits. */
#define LEAST_CHART_SPAN 0.06
#define LEAST_SPARKLINE_SPAN 0.2

/* Of the range, left free for the changes' labels above and for the eye below. */
#define HEADROOM 0.22
#define FOOTROOM 0.1

/* The room that a change's label and a letter need on a phone, and that keeps tags' lines apart. */
#define LABEL_UNITS 170
#define LETTER_UNITS 24
#define TAG_UNITS 12

typedef struct {
    PhHtmlPage *page;
    GString *out;
    const PhChart *chart;
    PhExtent range;
    int units;
    const GArray *points; /* the indices of those that are drawn */
    GString *labels;      /* held back, to lie over the lines */
} Plot;

/* Each point stands in the middle of an equal slot, which begins half a point before it. */
static int x_of(const Plot *plot, double point)
{
    return (int)lround(plot->units * (point + 0.5) / plot->chart->count);
}

static int y_of(const Plot *plot, double value)
{
    return (int)lround(plot->units * ph_html_extent_depth(plot->range, value));
}

static size_t drawn_point(const Plot *plot, size_t i)
{
    return g_array_index(plot->points, size_t, i);
}

/* Opens a <text> at a point of the square. */
static void open_label(const Plot *plot, const char *class, int x, int y)
{
    G_STATIC_ASSERT(CHART_UNITS == 1000);
    ph_html_printf(plot->labels, "<text class=\"%s\" x=\"%d.%d%%\" y=\"%d.%d%%\"", class, x / 10,
                   x % 10, y / 10, y % 10);
}

/* The attributes from which the script tells what is pointed at. */
static void write_pointing_data(const Plot *plot, const PhNumber *exact)
{
    ph_html_printf(plot->out, " data-commits=\"");
    for (size_t i = 0; i < plot->points->len; i++)
        ph_html_printf(
            plot->out, "%zu ",
            ph_html_commit_number(plot->page, ph_chart_commit(plot->chart, drawn_point(plot, i))));
    ph_html_printf(plot->out, "\" data-values=\"");
    for (size_t i = 0; i < plot->points->len; i++) {
        const size_t point = drawn_point(plot, i);
        const double value = plot->chart->values[point];
        ph_html_printf(plot->out, "%s", ph_text_quantity(value, plot->chart->unit).text);
        if (exact && exact[point].is_whole && fabs(value) >= 1000)
            ph_html_printf(plot->out, " (%s)", ph_number_format(exact[point]).text);
        /* Escaped text holds no tab. */
        ph_html_printf(plot->out, "\t");
    }
    ph_html_printf(plot->out, "\"");
}

static void write_results(const Plot *plot, bool dotted)
{
    g_autoptr(GString) dots = g_string_new(NULL);
    ph_html_printf(plot->out, "<polyline points=\"");
    for (size_t i = 0; i < plot->points->len; i++) {
        const size_t point = drawn_point(plot, i);
        const int x = x_of(plot, point), y = y_of(plot, plot->chart->values[point]);
        ph_html_printf(plot->out, i ? " %d,%d" : "%d,%d", x, y);
        if (dotted)
            ph_html_printf(dots, "M%d %dh0", x, y);
    }
    ph_html_printf(plot->out, "\"/>");
    if (dotted)
        g_string_append_printf(plot->out, "<path class=\"dots\" d=\"%s\"/>", dots->str);
}

static void open_square(const Plot *plot)
{
    ph_html_printf(plot->out, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\"",
                   plot->units, plot->units);
}

static void write_value_axis(const Plot *plot)
{
    double ticks[PH_HTML_MOST_TICKS];
    const size_t count = ph_html_extent_ticks(plot->range, plot->chart->unit, ticks);
    ph_html_printf(plot->out, "<path class=\"grid\" d=\"M0 %dH%d", CHART_UNITS, CHART_UNITS);
    for (size_t i = 0; i < count; i++) {
        const int y = y_of(plot, ticks[i]);
        ph_html_printf(plot->out, "M0 %dH%d", y, CHART_UNITS);
        open_label(plot, "tick", 0, y);
        ph_html_printf(plot->labels, " dx=\"-8\" dy=\"4\">%s</text>",
                       ph_text_quantity(ticks[i], plot->chart->unit).text);
    }
    ph_html_printf(plot->out, "\"/>");
}

/* Newest first, as those matter most where tags crowd. An unmeasured tag lies between results. */
static void write_tags(const Plot *plot)
{
    const PhChart *chart = plot->chart;
    int last_line = G_MAXINT, last_label = G_MAXINT;
    for (size_t point = chart->count; point-- > 0;) {
        const uint32_t own = chart->positions[point];
        const uint32_t commits = point ? own - MIN(own, chart->positions[point - 1]) : 1;
        for (uint32_t back = 0; back < commits; back++) {
            const PhCommit *commit = chart->line[own - back];
            if (!commit->tag_count)
                continue;
            const int x = x_of(plot, point - (double)back / commits);
            if (last_line - x < TAG_UNITS)
                continue;
            last_line = x;
            ph_html_printf(plot->out, "<path class=\"release\" d=\"M%d 0V%d\"/>", x, CHART_UNITS);
            const int width = LETTER_UNITS * (int)g_utf8_strlen(commit->tags[0], -1);
            const bool centred = x + width / 2 <= CHART_UNITS;
            const int right = centred ? x + width / 2 : x;
            if (right > last_label - LETTER_UNITS)
                continue;
            last_label = right - width;
            open_label(plot, centred ? "middle" : "end", x, 0);
            ph_html_printf(plot->labels, " dy=\"-6\">%s</text>", commit->tags[0]);
        }
    }
}

/* A change at one commit is a line; one that lies somewhere among several is a span. */
static int write_mark(const Plot *plot, const PhHtmlMark *mark)
{
    const uint32_t *positions = plot->chart->positions;
    const bool is_pinned = mark->point == mark->previous + 1 &&
                           positions[mark->point] <= positions[mark->previous] + 1;
    const double inset = is_pinned ? 0.5 : 0;
    const int left = x_of(plot, mark->previous + inset), right = x_of(plot, mark->point - inset);
    if (left < right)
        ph_html_printf(plot->out, "<path class=\"span %s\" d=\"M%d 0V%dH%dV0z\"/>",
                       ph_html_tone(mark->tone), left, plot->units, right);
    ph_html_printf(plot->out, "<path class=\"mark %s\" d=\"M%d 0V%d\"/>", ph_html_tone(mark->tone),
                   right, plot->units);
    return right;
}

static void write_marks(const Plot *plot, const PhHtmlSeries *series)
{
    g_autoptr(GArray) labelled = g_array_new(FALSE, FALSE, sizeof(int));
    for (size_t i = 0; i < series->mark_count; i++) {
        const PhHtmlMark *mark = &series->marks[i];
        const int x = write_mark(plot, mark);
        bool crowded = false;
        for (size_t j = 0; j < labelled->len; j++)
            crowded |= ABS(g_array_index(labelled, int, j) - x) < LABEL_UNITS;
        if (crowded)
            continue;
        g_array_append_val(labelled, x);
        const bool before_line = x > LABEL_UNITS;
        g_autofree char *class =
            g_strconcat("size ", ph_html_tone(mark->tone), before_line ? " end" : "", NULL);
        open_label(plot, class, x, 0);
        ph_html_printf(plot->labels, " dx=\"%d\" dy=\"15\">%s</text>", before_line ? -7 : 7,
                       mark->label);
    }
}

static void write_levels(const Plot *plot)
{
    g_autoptr(GString) fit = g_string_new(NULL);
    ph_html_printf(plot->out, "<path class=\"band\" d=\"");
    for (size_t i = 0; i < plot->chart->level_count; i++) {
        const PhLevel *level = &plot->chart->levels[i];
        const int left = x_of(plot, level->start - 0.5), right = x_of(plot, level->end - 0.5);
        const double band = PH_HTML_BAND_DEVIATIONS * level->noise;
        ph_html_printf(fit, "M%d %dL%d %d", left, y_of(plot, level->first), right,
                       y_of(plot, level->last));
        if (band > 0)
            ph_html_printf(plot->out, "M%d %dL%d %dV%dL%d %dz", left,
                           y_of(plot, level->first + band), right, y_of(plot, level->last + band),
                           y_of(plot, level->last - band), left, y_of(plot, level->first - band));
    }
    ph_html_printf(plot->out, "\"/>");
    write_results(plot, plot->points->len == plot->chart->count);
    g_string_append_printf(plot->out, "<path class=\"fit\" d=\"%s\"/>", fit->str);
}

/* Arrows at the edge stand for the results beyond it. Returns whether there are any. */
static bool write_outliers(const Plot *plot)
{
    bool any = false;
    for (size_t i = 0; i < plot->points->len; i++) {
        const size_t point = drawn_point(plot, i);
        const double value = plot->chart->values[point];
        if (value >= plot->range.low && value <= plot->range.high)
            continue;
        open_label(plot, "outlier", x_of(plot, point), y_of(plot, value));
        ph_html_printf(plot->labels, " dy=\"3\">%s</text>",
                       value > plot->range.high ? "\u25b2" : "\u25bc");
        any = true;
    }
    return any;
}

static void write_commit_axis(const Plot *plot)
{
    const size_t count = plot->chart->count;
    const size_t points[] = {0, count / 2, count - 1};
    ph_html_printf(plot->out, "<div class=\"axis\">");
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++) {
        /* With few results, the one nearest the middle is visibly not in it. */
        if (i == 1 ? count % 2 == 0 && count < 20 : count == 1) {
            ph_html_printf(plot->out, "<span></span>");
            continue;
        }
        const PhCommit *commit = ph_chart_commit(plot->chart, points[i]);
        ph_html_printf(plot->out, "<span>%s <time>%s</time></span>", commit->short_id,
                       ph_say_day(plot->page->arena, commit));
    }
    ph_html_printf(plot->out, "</div>");
}

static void write_legend(const Plot *plot, bool has_outliers)
{
    const PhChart *chart = plot->chart;
    ph_html_printf(plot->out, "<figcaption><span class=\"key result\">%s, %s%s</span>",
                   chart->metric, ph_text_count(chart->count, "result").text,
                   plot->points->len < chart->count ? ", thinned" : "");
    if (chart->level_count)
        ph_html_printf(plot->out, " <span class=\"key level\">fitted level</span>"
                                  " <span class=\"key noise\">usual noise</span>");
    if (has_outliers)
        ph_html_printf(plot->out, " <span>\u25b2 off the scale</span>");
    ph_html_printf(plot->out, "</figcaption>");
}

static PhExtent with_margins(PhExtent range, const PhChart *chart)
{
    const double span = range.high - range.low;
    PhExtent wide = {range.low - FOOTROOM * span, range.high + HEADROOM * span};
    if (ph_extent_of(chart->values, chart->count).low >= 0)
        wide.low = fmax(wide.low, 0);
    return wide;
}

void ph_html_chart(PhHtmlPage *page, const PhHtmlSeries *series)
{
    const PhChart *chart = series->chart;
    if (!chart || !chart->count)
        return;
    g_autoptr(GArray) drawn = ph_html_thin(chart->values, chart->count, page->chart_points);
    for (size_t i = 0; i < series->mark_count; i++) {
        ph_html_thin_restore(drawn, series->marks[i].previous);
        ph_html_thin_restore(drawn, series->marks[i].point);
    }
    const PhExtent range = with_margins(ph_html_extent_of(chart, LEAST_CHART_SPAN), chart);
    g_autoptr(GString) labels = g_string_new(NULL);
    const Plot plot = {page, page->out, chart, range, CHART_UNITS, drawn, labels};
    ph_html_printf(plot.out,
                   "<figure><svg class=\"chart\" role=\"img\" aria-label=\"%s over time\"",
                   chart->metric);
    write_pointing_data(&plot, series->exact);
    ph_html_printf(plot.out, ">");
    open_square(&plot);
    ph_html_printf(plot.out, ">");
    write_value_axis(&plot);
    write_tags(&plot);
    write_marks(&plot, series);
    write_levels(&plot);
    const bool has_outliers = write_outliers(&plot);
    g_string_append_printf(plot.out, "</svg>%s</svg>", labels->str);
    write_commit_axis(&plot);
    write_legend(&plot, has_outliers);
    ph_html_printf(plot.out, "</figure>\n");
}

void ph_html_sparkline(PhHtmlPage *page, const PhHtmlSeries *series, size_t points, bool pointable)
{
    const PhChart *chart = series->chart;
    if (!chart || chart->count < 2)
        return;
    g_autoptr(GArray) drawn = ph_html_thin(chart->values, chart->count, points);
    const PhExtent range = ph_html_extent_of(chart, LEAST_SPARKLINE_SPAN);
    const Plot plot = {page, page->out, chart, range, SPARKLINE_UNITS, drawn};
    open_square(&plot);
    if (pointable)
        write_pointing_data(&plot, NULL);
    ph_html_printf(plot.out, ">");
    for (size_t i = 0; i < series->mark_count; i++)
        write_mark(&plot, &series->marks[i]);
    write_results(&plot, false);
    ph_html_printf(plot.out, "</svg>");
}
