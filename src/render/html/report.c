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

static const char *name_of(PhHtmlPage *page, const PhReport *report, const PhComparison *row)
{
    return ph_say_benchmark(page->arena, report, row->benchmark, row->machine);
}

static bool deserves_entry(const PhHtmlPage *page, const PhReport *report, const PhComparison *row)
{
    const bool few =
        report->kind == PH_REPORT_REVISION && report->benchmark_count <= FEW_BENCHMARKS;
    return page->all || few || row->over_budget ||
           (row->status != PH_STATUS_UNCHANGED && row->status != PH_STATUS_ADDED &&
            row->status != PH_STATUS_REMOVED);
}

static PhHtmlEntry finding_entry(PhHtmlPage *page, const PhReport *report, const PhFinding *finding)
{
    return ph_html_finding_entry(
        page, ph_say_benchmark(page->arena, report, finding->benchmark, finding->machine), finding);
}

/* From a benchmark's name on the page to the ids of its findings, which `accept` takes. */
static GHashTable *index_ids(PhHtmlPage *page, const PhReport *report)
{
    GHashTable *ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < report->finding_count; i++) {
        const PhHtmlEntry entry = finding_entry(page, report, &report->findings[i]);
        const char *others = g_hash_table_lookup(ids, entry.name);
        const char *all =
            others ? ph_arena_printf(page->arena, "%s, %s", others, entry.id) : entry.id;
        g_hash_table_insert(ids, (void *)entry.name, (void *)all);
    }
    return ids;
}

static GArray *benchmark_entries(PhHtmlPage *page, const PhReport *report)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(PhHtmlEntry));
    g_autoptr(GHashTable) ids = index_ids(page, report);
    for (size_t i = 0; i < report->benchmark_count; i++) {
        const PhComparison *row = &report->benchmarks[i];
        const char *name = name_of(page, report, row);
        if (!deserves_entry(page, report, row) && !g_hash_table_contains(ids, name))
            continue;
        PhHtmlEntry entry = ph_html_comparison_entry(page, name, row, i + 1);
        entry.id = g_hash_table_lookup(ids, name);
        if (ph_report_is_unjudged(report) && !row->over_budget)
            entry.state = "";
        g_array_append_val(entries, entry);
    }
    return entries;
}

static GArray *finding_entries(PhHtmlPage *page, const PhReport *report)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(PhHtmlEntry));
    for (size_t i = 0; i < report->finding_count; i++) {
        const PhHtmlEntry entry = finding_entry(page, report, &report->findings[i]);
        g_array_append_val(entries, entry);
    }
    return entries;
}

/* Open regressions lead the entries. */
static void write_worst(PhHtmlPage *page, const PhReport *report, const GArray *entries)
{
    const size_t open = report->summary.open;
    size_t named = 0;
    ph_html_printf(page->out, "<ul class=\"worst\">\n");
    for (guint i = 0; i < entries->len && named < MIN(open, NAMED_IN_ANSWER); i++) {
        const PhHtmlEntry *entry = &g_array_index(entries, PhHtmlEntry, i);
        if (entry->mark.tone == PH_TONE_QUIET)
            continue;
        ph_html_printf(page->out,
                       "<li><b class=\"%s\">%s</b> <span><a href=\"#%s\">%s</a> %s</span></li>\n",
                       ph_html_tone(entry->mark.tone), entry->mark.label, entry->anchor,
                       entry->name, ph_html_entry_gist(page, entry, entry->metric));
        named++;
    }
    if (named < open)
        ph_html_printf(page->out, "<li><b></b> <span>and %zu more</span></li>\n", open - named);
    ph_html_printf(page->out, "</ul>\n");
}

static void write_gate(PhHtmlPage *page, const PhGate *gate)
{
    static const char *const outcomes[] = {
        [PH_GATE_PASSED] = "passes",
        [PH_GATE_FAILED] = "fails",
        [PH_GATE_UNJUDGED] = "cannot judge",
    };
    ph_html_printf(page->out, "<p class=\"gate\"><code>--check</code> %s%s%s</p>\n",
                   outcomes[gate->status], gate->reason ? ": " : "",
                   gate->reason ? gate->reason : "");
}

static void write_tally(PhHtmlPage *page, const PhReport *report)
{
    const PhSummary *summary = &report->summary;
    PhHtmlPart parts[PH_STATUS_COUNT];
    size_t count = 0;
    for (PhStatus status = 0; status < PH_STATUS_COUNT; status++) {
        const size_t with = summary->with_status[status];
        if (with)
            parts[count++] =
                (PhHtmlPart){ph_say_counted(status), ph_arena_printf(page->arena, "%zu", with),
                             with, ph_html_tone(ph_status_tone(status))};
    }
    ph_html_printf(page->out, "<div class=\"tally\">\n");
    if (isfinite(summary->time_change_pct))
        ph_html_printf(page->out,
                       "<p class=\"overall\"><b>%s</b> time overall (geometric mean)</p>\n",
                       ph_text_change(summary->time_change_pct).text);
    ph_html_printf(page->out, "<p><a href=\"#benchmarks\">%s</a>%s</p>\n",
                   ph_text_count(report->benchmark_count, "benchmark").text,
                   report->kind == PH_REPORT_HISTORY ? ", end against start" : "");
    ph_html_bar(page->out, parts, count);
    ph_html_bar_key(page->out, parts, count);
    ph_html_printf(page->out, "</div>\n");
}

static void write_headline(PhHtmlPage *page, const PhReport *report)
{
    const char *news = ph_say_other_news(page->arena, report);
    ph_html_printf(page->out, "<h1>%s", ph_say_alarms(page->arena, report));
    if (*news)
        ph_html_printf(page->out, " <small>%s</small>", news);
    ph_html_printf(page->out, "</h1>\n");
}

static void write_answer(PhHtmlPage *page, const PhReport *report, const GArray *entries)
{
    const bool judged = !ph_report_is_unjudged(report);
    ph_html_printf(page->out,
                   "<p class=\"scope\"><b>perfhist</b> %s</p>\n"
                   "<header class=\"answer %s\"><div>\n",
                   ph_say_scope(page->arena, report), ph_html_tone(ph_report_tone(report)));
    write_headline(page, report);
    ph_html_paragraph(page->out, "remark doubt", ph_say_stand_ins(page->arena, report));
    if (report->summary.open)
        write_worst(page, report, entries);
    if (judged)
        write_gate(page, &report->gate);
    ph_html_printf(page->out, "</div>\n");
    if (judged && report->benchmark_count)
        write_tally(page, report);
    ph_html_printf(page->out, "</header>\n");
}

static void write_budgets(PhHtmlPage *page, const PhReport *report)
{
    size_t listed = 0;
    for (size_t i = 0; i < report->benchmark_count; i++) {
        const PhComparison *row = &report->benchmarks[i];
        if (row->over_budget && (page->all || listed < LISTED_NAMES)) {
            ph_html_printf(page->out, "<p class=\"remark bad\"><b>%s:</b> %s</p>\n",
                           name_of(page, report, row), row->over_budget);
            listed++;
        }
    }
    if (listed < report->summary.over_budget)
        ph_html_printf(page->out, "<p class=\"remark bad\">and %zu more over budget</p>\n",
                       report->summary.over_budget - listed);
}

/* The table has them all. */
static void write_names(PhHtmlPage *page, const PhReport *report, PhStatus status,
                        const char *title)
{
    const size_t total = report->summary.with_status[status];
    if (!total || total == report->benchmark_count)
        return;
    ph_html_printf(page->out, "<p class=\"remark %s\"><b>%s:</b>",
                   ph_html_tone(ph_status_tone(status)), title);
    size_t listed = 0;
    for (size_t i = 0; i < report->benchmark_count && listed < NAMED_IN_ANSWER; i++)
        if (report->benchmarks[i].status == status)
            ph_html_printf(page->out, "%s %s", listed++ ? "," : "",
                           name_of(page, report, &report->benchmarks[i]));
    if (listed < total)
        ph_html_printf(page->out, " and %zu more", total - listed);
    ph_html_printf(page->out, "</p>\n");
}

static void write_notes(PhHtmlPage *page, const PhReport *report)
{
    size_t count = 0;
    const PhNote *notes = ph_say_notes(page->arena, report, &count);
    /* A fold takes a line itself. */
    const bool folds = count > UNFOLDED_NOTES + 1;
    for (size_t i = 0; i < count; i++) {
        if (folds && i == UNFOLDED_NOTES)
            ph_html_printf(page->out, "<details><summary>and %s</summary>\n",
                           ph_text_count(count - i, "more note").text);
        ph_html_printf(page->out, "<p class=\"remark quiet\">%s", notes[i].start);
        if (notes[i].command)
            ph_html_printf(page->out, "<code>%s</code>", notes[i].command);
        ph_html_printf(page->out, "%s</p>\n", notes[i].end);
    }
    if (folds)
        ph_html_printf(page->out, "</details>\n");
}

void ph_html_report(GString *out, const PhReport *report, const PhRenderOptions *options)
{
    const bool of_range = report->kind == PH_REPORT_HISTORY;
    PhHtmlPage page = ph_html_page_open(out, report->title, report->commit_url, options);
    g_autoptr(GArray) entries =
        of_range ? finding_entries(&page, report) : benchmark_entries(&page, report);
    ph_html_page_expect_charts(&page, entries->len);
    write_answer(&page, report, entries);
    write_budgets(&page, report);
    write_names(&page, report, PH_STATUS_REMOVED, "Removed");
    write_names(&page, report, PH_STATUS_ADDED, "Added");
    write_notes(&page, report);

    page.reserved = ph_html_table_size(report);
    size_t shown = ph_html_entries(&page, of_range ? "Findings" : "In detail",
                                   (PhHtmlEntry *)entries->data, entries->len);
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    /* Backwards, so that a benchmark's worst entry has the last word. */
    while (shown-- > 0) {
        const PhHtmlEntry *entry = &g_array_index(entries, PhHtmlEntry, shown);
        g_hash_table_insert(anchors, (void *)entry->name, (void *)entry->anchor);
    }
    ph_html_table(&page, report, anchors);
    ph_html_page_close(&page);
}
