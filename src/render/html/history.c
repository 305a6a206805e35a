/* One benchmark's page: a chart for each metric and machine, and the changes in them. */
#include "entry.h"
#include "html.h"

#include "perfhist/text.h"

static void write_range(GString *out, const PhChart *chart)
{
    if (!chart->count)
        return;
    const PhExtent extent = ph_extent_of(chart->values, chart->count);
    ph_html_printf(out, "<p class=\"aside\">newest <b>%s</b>, lowest %s, highest %s</p>",
                   ph_text_quantity(chart->values[chart->count - 1], chart->unit).text,
                   ph_text_quantity(extent.low, chart->unit).text,
                   ph_text_quantity(extent.high, chart->unit).text);
}

/* Adds the timeline's findings to `entries`. */
static void write_timeline(PhHtmlPage *page, const PhHistory *history, const PhTimeline *timeline,
                           GArray *entries)
{
    const char *name = ph_say_on_machine(page->arena, history->benchmark, timeline->machine);
    PhHtmlMark *marks = ph_arena_alloc(page->arena, PhHtmlMark, timeline->finding_count);
    for (size_t i = 0; i < timeline->finding_count; i++) {
        const PhHtmlEntry entry = ph_html_finding_entry(page, name, timeline->findings[i]);
        g_array_append_val(entries, entry);
        marks[i] = entry.mark;
    }
    ph_html_printf(page->out, "<article><header><h2>%s</h2>",
                   ph_say_on_machine(page->arena, timeline->chart.metric, timeline->machine));
    write_range(page->out, &timeline->chart);
    ph_html_printf(page->out, "</header>\n");
    ph_html_chart(
        page, &(PhHtmlSeries){&timeline->chart, timeline->exact, marks, timeline->finding_count});
    ph_html_printf(page->out, "</article>\n");
}

void ph_html_history(GString *out, const PhHistory *history, const PhRenderOptions *options)
{
    PhHtmlPage page = ph_html_page_open(out, history->benchmark, history->commit_url, options);
    size_t charts = history->timeline_count;
    for (size_t i = 0; i < history->timeline_count; i++)
        charts += history->timelines[i].finding_count;
    ph_html_page_expect_charts(&page, charts);
    ph_html_printf(out,
                   "<p class=\"scope\"><b>perfhist</b> history</p>\n<h1>%s</h1>\n"
                   "<div class=\"timelines\">\n",
                   history->benchmark);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(PhHtmlEntry));
    for (size_t i = 0; i < history->timeline_count; i++)
        write_timeline(&page, history, &history->timelines[i], entries);
    ph_html_printf(out, "</div>\n");
    const char *others = ph_say_other_metrics(page.arena, history);
    if (*others)
        ph_html_printf(out, "<p class=\"aside\"><code>--metric</code> also charts %s.</p>\n",
                       others);
    ph_html_entries(&page, "Findings", (PhHtmlEntry *)entries->data, entries->len);
    ph_html_page_close(&page);
}
