/* One benchmark's page: a chart for each metric and machine, and the changes in them. */
#include "entry.h"
#include "html.h"

#include "perfhist/text.h"

#include <math.h>

static bool has_several_machines(const PhHistory *history)
{
    for (size_t i = 1; i < history->timeline_count; i++)
        if (g_strcmp0(history->timelines[i].machine, history->timelines[0].machine) != 0)
            return true;
    return false;
}

static void write_range(GString *out, const PhChart *chart)
{
    if (!chart->count)
        return;
    double lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i < chart->count; i++) {
        lowest = fmin(lowest, chart->values[i]);
        highest = fmax(highest, chart->values[i]);
    }
    html_printf(out, "<p class=\"aside\">newest <b>%s</b>, lowest %s, highest %s</p>",
                ph_text_quantity(chart->values[chart->count - 1], chart->unit).text,
                ph_text_quantity(lowest, chart->unit).text,
                ph_text_quantity(highest, chart->unit).text);
}

/* Adds the timeline's findings to `entries`. */
static void write_timeline(HtmlPage *page, const PhHistory *history, const PhTimeline *timeline,
                           GArray *entries)
{
    const char *on = has_several_machines(history)
                         ? ph_arena_printf(page->arena, " on %s", timeline->machine)
                         : "";
    const char *name = ph_arena_printf(page->arena, "%s%s", history->benchmark, on);
    HtmlMark *marks = ph_arena_alloc(page->arena, HtmlMark, timeline->finding_count);
    for (size_t i = 0; i < timeline->finding_count; i++) {
        const HtmlEntry entry = html_finding_entry(page, name, timeline->findings[i]);
        g_array_append_val(entries, entry);
        marks[i] = entry.mark;
    }
    html_printf(page->out, "<article><header><h2>%s%s</h2>", timeline->chart.metric, on);
    write_range(page->out, &timeline->chart);
    html_printf(page->out, "</header>\n");
    html_chart(page,
               &(HtmlSeries){&timeline->chart, timeline->exact, marks, timeline->finding_count});
    html_printf(page->out, "</article>\n");
}

static void write_other_metrics(GString *out, const PhHistory *history)
{
    g_autoptr(GHashTable) charted = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < history->timeline_count; i++)
        g_hash_table_add(charted, (void *)history->timelines[i].chart.metric);
    g_autoptr(GString) others = g_string_new(NULL);
    for (size_t i = 0; i < history->metric_count; i++)
        if (!g_hash_table_contains(charted, history->metrics[i]))
            ph_list_add(others, ", ", history->metrics[i]);
    if (others->len)
        html_printf(out, "<p class=\"aside\"><code>--metric</code> also charts %s.</p>\n",
                    others->str);
}

void html_history(GString *out, const PhHistory *history, const PhRenderOptions *options)
{
    HtmlPage page = html_page_open(out, history->benchmark, history->commit_url, options);
    size_t charts = history->timeline_count;
    for (size_t i = 0; i < history->timeline_count; i++)
        charts += history->timelines[i].finding_count;
    html_page_expect_charts(&page, charts);
    html_printf(out,
                "<p class=\"scope\"><b>perfhist</b> history</p>\n<h1>%s</h1>\n"
                "<div class=\"timelines\">\n",
                history->benchmark);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(HtmlEntry));
    for (size_t i = 0; i < history->timeline_count; i++)
        write_timeline(&page, history, &history->timelines[i], entries);
    html_printf(out, "</div>\n");
    write_other_metrics(out, history);
    html_entries(&page, "Findings", (HtmlEntry *)entries->data, entries->len);
    html_page_close(&page);
}
