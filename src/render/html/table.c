/* Rows leave out the end tags that HTML lets them, as there may be ten thousand. */
#include "table.h"

#include "chart.h"

#include <math.h>

#define POINTS_IN_A_TABLE 30000
#define FEWEST_ROW_POINTS 12
#define MOST_ROW_POINTS 64
#define MOST_POINTABLE_ROWS 500

/* Typical sizes. What is said of a point when it is pointed at takes more than its place. */
#define ROW_BYTES 320
#define POINT_BYTES 6
#define POINTABLE_POINT_BYTES 18

static const PhFigure shown_figures[] = {PH_FIGURE_IPC, PH_FIGURE_CACHE_MPKI,
                                         PH_FIGURE_BRANCH_MPKI};

/* A column that every row would leave empty is left out. */
typedef struct {
    bool compared, trend, verdict;
    bool figure[G_N_ELEMENTS(shown_figures)];
} Columns;

static size_t row_points(const PhReport *report)
{
    const size_t share = POINTS_IN_A_TABLE / MAX(report->benchmark_count, 1);
    return CLAMP(share, FEWEST_ROW_POINTS, MOST_ROW_POINTS);
}

static bool is_pointable(const PhReport *report)
{
    return report->benchmark_count <= MOST_POINTABLE_ROWS;
}

size_t ph_html_table_size(const PhReport *report)
{
    const size_t point_bytes = is_pointable(report) ? POINTABLE_POINT_BYTES : POINT_BYTES;
    return report->benchmark_count * (ROW_BYTES + row_points(report) * point_bytes);
}

static Columns columns_of(const PhReport *report)
{
    Columns columns = {.compared = !ph_report_is_unjudged(report)};
    for (size_t i = 0; i < report->benchmark_count; i++) {
        const PhComparison *row = &report->benchmarks[i];
        columns.trend |= row->chart && row->chart->count > 1;
        if (report->kind != PH_REPORT_REVISION)
            continue;
        columns.verdict |= row->evidence.after.verdict != NULL;
        for (size_t j = 0; j < G_N_ELEMENTS(shown_figures); j++)
            columns.figure[j] |= row->evidence.after.has[shown_figures[j]];
    }
    return columns;
}

static void write_headings(GString *out, const Columns *columns)
{
    ph_html_printf(out, "<thead><tr><th>Benchmark");
    if (columns->compared)
        ph_html_printf(out, "<th>Status<th class=\"number\">Change");
    if (columns->trend)
        ph_html_printf(out, "<th class=\"trend\">History");
    ph_html_printf(out, columns->compared ? "<th class=\"number\">Before<th class=\"number\">After"
                                          : "<th class=\"number\">Value");
    ph_html_printf(out, "<th class=\"metric\">Metric");
    for (size_t i = 0; i < G_N_ELEMENTS(shown_figures); i++)
        if (columns->figure[i])
            ph_html_printf(out, "<th class=\"number\">%s", ph_figure_info(shown_figures[i])->title);
    if (columns->verdict)
        ph_html_printf(out, "<th>Verdict");
    ph_html_printf(out, "\n<tbody>\n");
}

/* The script sorts by `key`, and leaves NaN last. */
static void write_number(GString *out, double key, const char *text)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.5g", CLAMP(key, -1e308, 1e308));
    ph_html_printf(out, "<td data-sort=\"%s\">%s", digits, text);
}

static void write_side(PhHtmlPage *page, const PhSide *side, const char *unit)
{
    write_number(page->out, ph_side_value(side), ph_say_centre(page->arena, side, unit));
}

static void write_comparison(PhHtmlPage *page, const PhComparison *row)
{
    const PhMetricComparison *metric = row->deciding;
    const double rise = ph_side_value(&metric->after) - ph_side_value(&metric->before);
    ph_html_printf(page->out, "<td data-sort=\"%d\"><span class=\"state %s\">%s</span>",
                   (int)row->status, ph_html_tone(ph_comparison_tone(row)),
                   ph_say_comparison_state(page->arena, row));
    /* A change from zero sorts as an endless one, and what noise could explain as none. */
    const double change = isnan(metric->change_pct) ? rise * INFINITY : metric->change_pct;
    write_number(page->out, metric->status == PH_STATUS_UNCHANGED ? 0 : change,
                 ph_say_metric_change(page->arena, metric));
}

static void write_figures(PhHtmlPage *page, const Columns *columns, const PhFigures *figures)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shown_figures); i++)
        if (columns->figure[i])
            write_number(page->out, ph_figure_value(figures, shown_figures[i]),
                         ph_say_figure(page->arena, figures, shown_figures[i]));
    if (columns->verdict)
        ph_html_printf(page->out, "<td>%s", figures->verdict ? figures->verdict : "");
}

static void write_name(GString *out, const char *name, const char *anchor)
{
    if (anchor)
        ph_html_printf(out, "<tr><th><a href=\"#%s\">%s</a>", anchor, name);
    else
        ph_html_printf(out, "<tr><th>%s", name);
}

void ph_html_table(PhHtmlPage *page, const PhReport *report, GHashTable *anchors)
{
    if (!report->benchmark_count)
        return;
    GString *out = page->out;
    const Columns columns = columns_of(report);
    ph_html_printf(out,
                   "<section id=\"benchmarks\"><header><h2>All benchmarks <span>%zu</span></h2>"
                   "<output></output><input type=\"search\" placeholder=\"Filter\" "
                   "aria-label=\"Filter the benchmarks\"></header>\n<div class=\"sheet\"><table>\n",
                   report->benchmark_count);
    write_headings(out, &columns);
    for (size_t i = 0; i < report->benchmark_count; i++) {
        const PhComparison *row = &report->benchmarks[i];
        const char *name = ph_say_benchmark(page->arena, report, row->benchmark, row->machine);
        write_name(out, name, g_hash_table_lookup(anchors, name));
        if (columns.compared)
            write_comparison(page, row);
        if (columns.trend) {
            ph_html_printf(out, "<td>");
            ph_html_sparkline(page, &(PhHtmlSeries){.chart = row->chart}, row_points(report),
                              is_pointable(report));
        }
        if (columns.compared)
            write_side(page, &row->deciding->before, row->deciding->unit);
        write_side(page, &row->deciding->after, row->deciding->unit);
        ph_html_printf(out, "<td class=\"metric\">%s", row->deciding->metric);
        write_figures(page, &columns, &row->evidence.after);
        ph_html_printf(out, "\n");
    }
    ph_html_printf(out, "</table></div>\n<button class=\"more\" hidden>Show every row</button>\n");
    if (columns.compared)
        ph_html_printf(out, "<p class=\"aside\">%s~ is no measurable change.</p>\n",
                       report->kind == PH_REPORT_HISTORY ? "The end against the start; " : "");
    ph_html_printf(out, "</section>\n");
}
