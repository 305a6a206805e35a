#include "entry.h"

#include "evidence.h"

#include "perfhist/text.h"

#define SPARKLINE_POINTS 48
/* More would push the list of the others out of sight. */
#define MOST_UNFOLDED 3
/* The rest share one fold, so that the table is never far. */
#define MOST_LISTED 20

PhHtmlEntry ph_html_finding_entry(PhHtmlPage *page, const char *name, const PhFinding *finding)
{
    PhArena *arena = page->arena;
    return (PhHtmlEntry){
        .anchor = ph_arena_printf(arena, "finding-%s", finding->id),
        .name = name,
        .state = ph_say_finding_state(arena, finding),
        .place = ph_arena_printf(arena, "%s%s", finding->recovered ? "began " : "",
                                 ph_say_place(arena, finding)),
        .cause = ph_say_cause(finding->evidence.cause.kind, finding->status),
        .metric = finding->metric,
        .values = ph_say_move(arena, finding->before, finding->after, finding->unit),
        .note = finding->note,
        .chart = finding->chart,
        .mark = {finding->previous_point, finding->point, ph_finding_tone(finding),
                 ph_say_change(arena, finding->before, finding->after, finding->change_pct)},
        .is_marked = true,
        .evidence = &finding->evidence,
        .id = finding->id,
    };
}

/* The newest of a commit's results. */
static bool find_point(const PhChart *chart, const PhCommit *commit, size_t *point)
{
    for (*point = chart && commit ? chart->count : 0; (*point)-- > 0;)
        if (g_str_equal(ph_chart_commit(chart, *point)->id, commit->id))
            return true;
    return false;
}

static const char *say_values(PhArena *arena, const PhMetricComparison *metric)
{
    if (metric->before.present && metric->after.present)
        return ph_say_move(arena, ph_side_value(&metric->before), ph_side_value(&metric->after),
                           metric->unit);
    return ph_say_centre(arena, metric->after.present ? &metric->after : &metric->before,
                         metric->unit);
}

PhHtmlEntry ph_html_comparison_entry(PhHtmlPage *page, const char *name,
                                     const PhComparison *comparison, size_t number)
{
    PhArena *arena = page->arena;
    PhHtmlEntry entry = {
        .anchor = ph_arena_printf(arena, "benchmark-%zu", number),
        .name = name,
        .state = ph_say_comparison_state(arena, comparison),
        .place = "",
        .cause = ph_say_cause(comparison->evidence.cause.kind, comparison->status),
        .metric = comparison->deciding->metric,
        .values = say_values(arena, comparison->deciding),
        .note = comparison->note,
        .chart = comparison->chart,
        .mark = {.tone = ph_comparison_tone(comparison),
                 .label = ph_say_metric_change(arena, comparison->deciding)},
        .evidence = &comparison->evidence,
        .comparison = comparison,
    };
    entry.is_marked = comparison->deciding->status != PH_STATUS_UNCHANGED &&
                      find_point(entry.chart, comparison->before, &entry.mark.previous) &&
                      find_point(entry.chart, comparison->after, &entry.mark.point);
    return entry;
}

const char *ph_html_entry_gist(PhHtmlPage *page, const PhHtmlEntry *entry, const char *lead)
{
    const PhEvidence *evidence = entry->evidence;
    GString *gist = g_string_new(lead);
    ph_list_add(gist, " ", entry->place);
    ph_list_add(gist, " \u00b7 ",
                evidence->cause.explanation ? entry->cause : evidence->after.verdict);
    return ph_say_text(page->arena, gist);
}

static void write_heading(PhHtmlPage *page, const PhHtmlEntry *entry, const PhHtmlSeries *series)
{
    const char *tone = ph_html_tone(entry->mark.tone);
    ph_html_printf(page->out,
                   "<summary><h3>%s</h3> <span class=\"gist\"><span class=\"state %s\">%s</span> %s"
                   "</span> <span class=\"trend\" aria-hidden=\"true\">",
                   entry->name, tone, entry->state, ph_html_entry_gist(page, entry, ""));
    ph_html_sparkline(page, series, SPARKLINE_POINTS, false);
    ph_html_printf(page->out,
                   "</span> <b class=\"change %s\">%s</b> <span class=\"values\">%s %s</span>"
                   "</summary>\n",
                   tone, entry->mark.label, entry->metric, entry->values);
}

static void write_account(PhHtmlPage *page, const PhHtmlEntry *entry)
{
    ph_html_paragraph(page->out, "explanation", entry->evidence->cause.explanation);
    ph_html_paragraph(page->out, "remark doubt", entry->evidence->cause.caveat);
    if (entry->comparison)
        ph_html_paragraph(page->out, "remark bad", entry->comparison->over_budget);
    if (entry->note)
        ph_html_printf(page->out, "<p class=\"remark quiet\"><b>Accepted:</b> %s</p>\n",
                       entry->note);
}

static void write_entry(PhHtmlPage *page, const PhHtmlEntry *entry, bool unfolded)
{
    const PhEvidence *evidence = entry->evidence;
    const PhHtmlSeries series = {entry->chart, NULL, &entry->mark, entry->is_marked};
    ph_html_printf(page->out, "<details class=\"entry\" id=\"%s\"%s>", entry->anchor,
                   unfolded ? " open" : "");
    write_heading(page, entry, &series);
    write_account(page, entry);
    ph_html_printf(page->out, "<div class=\"story\">");
    ph_html_chart(page, &series);
    ph_html_printf(page->out, "<div>");
    ph_html_split(page, &evidence->cause);
    ph_html_suspects(page, evidence);
    ph_html_printf(page->out, "</div></div>\n<div class=\"panels\">");
    ph_html_functions(page, evidence);
    ph_html_printf(page->out, "</div><div class=\"panels\">");
    ph_html_figures(page, evidence);
    ph_html_top_down(page, evidence);
    if (entry->comparison)
        ph_html_metrics(page, entry->comparison);
    else
        ph_html_counters(page, evidence);
    ph_html_printf(page->out, "</div>\n");
    if (entry->id)
        ph_html_printf(page->out, "<p class=\"id\">Finding <code>%s</code></p>\n", entry->id);
    ph_html_printf(page->out, "</details>\n");
}

size_t ph_html_entries(PhHtmlPage *page, const char *title, const PhHtmlEntry *entries,
                       size_t count)
{
    if (!count)
        return 0;
    ph_html_printf(page->out, "<section><header><h2>%s <span>%zu</span></h2>", title, count);
    if (count > 1)
        ph_html_printf(page->out, "<button class=\"unfold\">Expand all</button>");
    ph_html_printf(page->out, "</header>\n");
    size_t shown = 0;
    for (; shown < count && ph_html_page_has_room(page); shown++) {
        if (shown == MOST_LISTED)
            ph_html_printf(page->out, "<details class=\"rest\"><summary>and %zu more</summary>\n",
                           count - shown);
        write_entry(page, &entries[shown],
                    shown == 0 ||
                        (shown < MOST_UNFOLDED && entries[shown].mark.tone == PH_TONE_BAD));
    }
    if (shown > MOST_LISTED)
        ph_html_printf(page->out, "</details>\n");
    if (shown < count)
        ph_html_printf(
            page->out,
            "<p class=\"remark doubt\">The last %zu of these are left out to keep the page "
            "small; <code>--all</code> includes them.</p>\n",
            count - shown);
    ph_html_printf(page->out, "</section>\n");
    return shown;
}
