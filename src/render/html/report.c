/* A report's page: the answer, what stands behind it, and then every benchmark. */
#include "entry.h"
#include "html.h"
#include "table.h"

#include "perfhist/text.h"

#include <math.h>

/* What the answer names. The rest follow it. */
#define NAMED_IN_ANSWER 5
#define LISTED_NAMES 30
#define UNFOLDED_NOTES 3
/* Up to this many, a revision shows each benchmark in full, changed or not. */
#define FEW_BENCHMARKS 20

static const char *name_of(HtmlPage *page, const PhReport *report, const PhComparison *row)
{
    return ph_say_benchmark(page->arena, report, row->benchmark, row->machine);
}

static bool deserves_entry(const HtmlPage *page, const PhReport *report, const PhComparison *row)
{
    const bool few =
        report->kind == PH_REPORT_REVISION && report->benchmark_count <= FEW_BENCHMARKS;
    return page->all || few || row->over_budget ||
           (row->status != PH_STATUS_UNCHANGED && row->status != PH_STATUS_ADDED &&
            row->status != PH_STATUS_REMOVED);
}

static GArray *entries_of(HtmlPage *page, const PhReport *report)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(HtmlEntry));
    if (report->kind == PH_REPORT_HISTORY) {
        for (size_t i = 0; i < report->finding_count; i++) {
            const PhFinding *finding = &report->findings[i];
            const HtmlEntry entry = html_finding_entry(
                page, ph_say_benchmark(page->arena, report, finding->benchmark, finding->machine),
                finding);
            g_array_append_val(entries, entry);
        }
        return entries;
    }
    for (size_t i = 0; i < report->benchmark_count; i++) {
        const PhComparison *row = &report->benchmarks[i];
        if (!deserves_entry(page, report, row))
            continue;
        HtmlEntry entry = html_comparison_entry(page, name_of(page, report, row), row, i + 1);
        if (ph_report_is_unjudged(report) && !row->over_budget)
            entry.state = "";
        g_array_append_val(entries, entry);
    }
    return entries;
}

/* Open regressions lead the entries. */
static void write_worst(HtmlPage *page, const PhReport *report, const GArray *entries)
{
    const size_t open = report->summary.open;
    size_t named = 0;
    html_printf(page->out, "<ul class=\"worst\">\n");
    for (guint i = 0; i < entries->len && named < MIN(open, NAMED_IN_ANSWER); i++) {
        const HtmlEntry *entry = &g_array_index(entries, HtmlEntry, i);
        if (entry->mark.tone == PH_TONE_QUIET)
            continue;
        html_printf(page->out,
                    "<li><b class=\"%s\">%s</b> <span><a href=\"#%s\">%s</a> %s</span></li>\n",
                    html_tone(entry->mark.tone), entry->mark.label, entry->anchor, entry->name,
                    html_entry_gist(page, entry, entry->metric));
        named++;
    }
    if (named < open)
        html_printf(page->out, "<li><b></b> <span>and %zu more</span></li>\n", open - named);
    html_printf(page->out, "</ul>\n");
}

static void write_gate(HtmlPage *page, const PhGate *gate)
{
    static const char *const outcomes[] = {
        [PH_GATE_PASSED] = "passes",
        [PH_GATE_FAILED] = "fails",
        [PH_GATE_UNJUDGED] = "cannot judge",
    };
    html_printf(page->out, "<p class=\"gate\"><code>--check</code> %s%s%s</p>\n",
                outcomes[gate->status], gate->reason ? ": " : "", gate->reason ? gate->reason : "");
}

static void write_tally(HtmlPage *page, const PhReport *report)
{
    static const char *const words[PH_STATUS_COUNT] = {
        [PH_STATUS_REGRESSION] = "worse",
        [PH_STATUS_IMPROVEMENT] = "better",
        [PH_STATUS_INCONCLUSIVE] = "could not be judged",
    };
    const PhSummary *summary = &report->summary;
    HtmlPart parts[PH_STATUS_COUNT];
    size_t count = 0;
    for (PhStatus status = 0; status < PH_STATUS_COUNT; status++) {
        const size_t with = summary->with_status[status];
        if (with)
            parts[count++] = (HtmlPart){words[status] ? words[status] : ph_status_name(status),
                                        ph_arena_printf(page->arena, "%zu", with), with,
                                        html_tone(ph_status_tone(status))};
    }
    html_printf(page->out, "<div class=\"tally\">\n");
    if (isfinite(summary->time_change_pct))
        html_printf(page->out, "<p class=\"overall\"><b>%s</b> time overall (geometric mean)</p>\n",
                    ph_text_change(summary->time_change_pct).text);
    html_printf(page->out, "<p><a href=\"#benchmarks\">%s</a>%s</p>\n",
                ph_text_count(report->benchmark_count, "benchmark").text,
                report->kind == PH_REPORT_HISTORY ? ", end against start" : "");
    html_bar(page->out, parts, count);
    html_bar_key(page->out, parts, count);
    html_printf(page->out, "</div>\n");
}

/* The regressions and the budgets decide; the headline's other clauses go on a quieter line. */
static void write_headline(HtmlPage *page, const PhReport *report)
{
    const int deciding = report->summary.over_budget ? 2 : 1;
    g_auto(GStrv) clauses = g_strsplit(ph_say_headline(page->arena, report), ", ", deciding + 1);
    html_printf(page->out, "<h1>%s", clauses[0]);
    for (int i = 1; clauses[i]; i++)
        html_printf(page->out, i < deciding ? ", %s" : " <small>%s</small>", clauses[i]);
    html_printf(page->out, "</h1>\n");
}

static void write_answer(HtmlPage *page, const PhReport *report, const GArray *entries)
{
    const bool judged = !ph_report_is_unjudged(report);
    html_printf(page->out,
                "<p class=\"scope\"><b>perfhist</b> %s</p>\n"
                "<header class=\"answer %s\"><div>\n",
                ph_say_scope(page->arena, report), html_tone(ph_report_tone(report)));
    write_headline(page, report);
    html_paragraph(page->out, "remark doubt", ph_say_stand_ins(page->arena, report));
    if (report->summary.open)
        write_worst(page, report, entries);
    if (judged)
        write_gate(page, &report->gate);
    html_printf(page->out, "</div>\n");
    if (judged && report->benchmark_count)
        write_tally(page, report);
    html_printf(page->out, "</header>\n");
}

static void write_budgets(HtmlPage *page, const PhReport *report)
{
    size_t listed = 0;
    for (size_t i = 0; i < report->benchmark_count; i++) {
        const PhComparison *row = &report->benchmarks[i];
        if (row->over_budget && (page->all || listed < LISTED_NAMES)) {
            html_printf(page->out, "<p class=\"remark bad\"><b>%s:</b> %s</p>\n",
                        name_of(page, report, row), row->over_budget);
            listed++;
        }
    }
    if (listed < report->summary.over_budget)
        html_printf(page->out, "<p class=\"remark bad\">and %zu more over budget</p>\n",
                    report->summary.over_budget - listed);
}

/* The table has them all. */
static void write_names(HtmlPage *page, const PhReport *report, PhStatus status, const char *title)
{
    const size_t total = report->summary.with_status[status];
    if (!total || total == report->benchmark_count)
        return;
    html_printf(page->out, "<p class=\"remark %s\"><b>%s:</b>", html_tone(ph_status_tone(status)),
                title);
    size_t listed = 0;
    for (size_t i = 0; i < report->benchmark_count && listed < NAMED_IN_ANSWER; i++)
        if (report->benchmarks[i].status == status)
            html_printf(page->out, "%s %s", listed++ ? "," : "",
                        name_of(page, report, &report->benchmarks[i]));
    if (listed < total)
        html_printf(page->out, " and %zu more", total - listed);
    html_printf(page->out, "</p>\n");
}

static void write_notes(HtmlPage *page, const PhReport *report)
{
    const char *const *notes = ph_say_notes(page->arena, report);
    const size_t count = g_strv_length((char **)notes);
/* A fold takes a line itself. */
const bool folds = count > UNFOLDED_NOTES + 1;
    for (size_t i = 0; i < count; i++) {
        if (folds && i == UNFOLDED_NOTES)
            html_printf(page->out, "<details><summary>and %s</summary>\n",
                        ph_text_count(count - i, "more note").text);
        html_paragraph(page->out, "remark quiet", notes[i]);
    }
    if (folds) html_printf(page->out, "</details>\n");
}

void html_report(GString *out, const PhReport *report, const PhRenderOptions *options)
{
    static const char *const titles[] = {
        [PH_REPORT_HISTORY] = "Findings",
        [PH_REPORT_REVISION] = "In detail",
        [PH_REPORT_COMPARISON] = "In detail",
    };
    HtmlPage page = html_page_open(out, report->title, report->commit_url, options);
    g_autoptr(GArray) entries = entries_of(&page, report);
    html_page_expect_charts(&page, entries->len);
    write_answer(&page, report, entries);
    write_budgets(&page, report);
    write_names(&page, report, PH_STATUS_REMOVED, "Removed");
    write_names(&page, report, PH_STATUS_ADDED, "Added");
    write_notes(&page, report);

    page.reserved = html_table_size(report);
    size_t shown =
        html_entries(&page, titles[report->kind], (HtmlEntry *)entries->data, entries->len);
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    /* Backwards, so that a benchmark's worst entry has the last word. */
    while (shown-- > 0) {
        const HtmlEntry *entry = &g_array_index(entries, HtmlEntry, shown);
        g_hash_table_insert(anchors, (void *)entry->name, (void *)entry->anchor);
    }
    html_table(&page, report, anchors);
    html_page_close(&page);
}
