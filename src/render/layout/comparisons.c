/* Benchmarks, newer side against older: a table of them, then each that has more to tell. */
#include "parts.h"
#include "plot.h"

#include "perfhist/figures_text.h"
#include "perfhist/text.h"

#include <math.h>

/* Whoever compares this few came to see each of them, moved or not. */
#define FEW_BENCHMARKS 5
#define FEW_NAMES 3
#define SPARKLINE_CELLS 24

enum { NAME, METRIC, BEFORE, AFTER = BEFORE + 3, CHANGE = AFTER + 3, DETECTS, NOISE, STATE, CELLS };

/* `paired` is whether any row has an older side. */
static PhTable *add_metric_table(const PhLayout *layout, bool paired)
{
    const PhTableColumn columns[CELLS] = {
        [NAME] = {"benchmark", .cut = PH_CUT_MIDDLE},
        [METRIC] = {"metric", .cut = PH_CUT_MIDDLE},
        [BEFORE] = {"before", .right = true},
        [BEFORE + 1] = {.attached = true, .spare = 1},
        [BEFORE + 2] = {.attached = true, .spare = 2},
        [AFTER] = {paired ? "after" : "value", .right = true},
        [AFTER + 1] = {.attached = true, .spare = 1},
        [AFTER + 2] = {.attached = true, .spare = 2},
        [CHANGE] = {"change", .right = true},
        [DETECTS] = {"detects", .right = true, .spare = 3},
        [NOISE] = {"noise", .spare = 4},
        [STATE] = {"status"},
    };
    return ph_document_table(layout->document, columns, CELLS);
}

static void fill_side(PhArena *arena, PhSpan *cells, const PhSide *side, const PhSide *other,
                      const char *unit)
{
    if (!side->present)
        return;
    cells[0] = PH_PLAIN(ph_say_value(arena, ph_side_value(side), ph_side_value(other), unit));
    cells[1] = PH_QUIET(ph_say_spread(arena, side, unit));
    cells[2] = PH_QUIET(ph_say_runs(arena, side));
}

static void fill_metric(PhArena *arena, PhSpan *cells, const PhMetricComparison *metric)
{
    cells[METRIC] = PH_PLAIN(metric->metric);
    fill_side(arena, cells + BEFORE, &metric->before, &metric->after, metric->unit);
    fill_side(arena, cells + AFTER, &metric->after, &metric->before, metric->unit);
    cells[CHANGE] = PH_PROSE(ph_say_metric_change(arena, metric), ph_status_tone(metric->status));
    cells[DETECTS] = PH_QUIET(ph_say_detectable(arena, metric));
}

static bool is_paired(const PhMetricComparison *metric)
{
    return metric->before.present && metric->after.present;
}

/* The one noise source of all the judged rows, or NULL if they differ or there are none. */
static const PhMetricComparison *common_noise(const GPtrArray *comparisons)
{
    const PhMetricComparison *first = NULL;
    for (guint i = 0; i < comparisons->len; i++) {
        const PhMetricComparison *metric = ((PhComparison *)comparisons->pdata[i])->deciding;
        if (!is_paired(metric))
            continue;
        if (first && first->noise != metric->noise)
            return NULL;
        first = metric;
    }
    return first;
}

static bool share_metric(const GPtrArray *comparisons)
{
    const PhComparison *const *all = (const PhComparison *const *)comparisons->pdata;
    for (guint i = 1; i < comparisons->len; i++)
        if (strcmp(all[i]->deciding->metric, all[0]->deciding->metric) != 0)
            return false;
    return true;
}

/* What all rows have in common is said once, in the title. */
static void add_overview(const PhLayout *layout, const GPtrArray *comparisons)
{
    PhArena *arena = layout->arena;
    const PhReport *report = layout->report;
    const bool unjudged = ph_report_is_unjudged(report);
    const bool one_metric = share_metric(comparisons);
    const PhMetricComparison *noise = common_noise(comparisons);
    const PhComparison *first = comparisons->pdata[0];
    ph_document_section(
        layout->document, PH_SECTION_OPEN,
        PH_LINE(
            PH_PROSE(report->kind == PH_REPORT_HISTORY ? "End against start" : "Benchmarks",
                     PH_TONE_STRONG),
            PH_PLAIN(one_metric ? ph_arena_printf(arena, ": %s", first->deciding->metric) : ""),
            PH_QUIET(noise ? ph_arena_printf(arena, " (%s)", ph_say_noise(noise->noise)) : "")));
    PhTable *table = add_metric_table(layout, !unjudged);
    for (guint i = 0; i < comparisons->len; i++) {
        const PhComparison *comparison = comparisons->pdata[i];
        PhSpan cells[CELLS] = {0};
        fill_metric(arena, cells, comparison->deciding);
        cells[NAME] =
            PH_LITERAL(ph_say_benchmark(arena, report, comparison->benchmark, comparison->machine),
                       PH_TONE_PLAIN);
        if (one_metric)
            cells[METRIC].text = NULL;
        if (!noise && is_paired(comparison->deciding))
            cells[NOISE] = PH_QUIET(ph_noise_source_name(comparison->deciding->noise));
        if (!unjudged)
            cells[STATE] = PH_PROSE(ph_say_comparison_state(arena, comparison),
                                    ph_comparison_tone(comparison));
        ph_table_add(table, (PhLine){cells, CELLS});
    }
}

static const char *say_figure(PhArena *arena, const PhFigures *figures, PhFigure figure)
{
    return figures->has[figure] ? ph_arena_copy(arena, ph_ratio_format(figures->ratio[figure]).text)
                                : NULL;
}

static void add_figure_rows(PhArena *arena, PhTable *table, const PhEvidence *evidence)
{
    for (PhFigure figure = 0; figure < PH_FIGURE_COUNT; figure++) {
        if (figure == PH_FIGURE_CPI ||
            (!evidence->before.has[figure] && !evidence->after.has[figure]))
            continue;
        PhSpan cells[CELLS] = {
            [METRIC] = PH_PLAIN(ph_figure_info(figure)->title),
            [BEFORE] = PH_PLAIN(say_figure(arena, &evidence->before, figure)),
            [AFTER] = PH_PLAIN(say_figure(arena, &evidence->after, figure)),
        };
        ph_table_add(table, (PhLine){cells, CELLS});
    }
}

static void add_metrics(const PhLayout *layout, const PhComparison *comparison, bool with_figures)
{
    const bool paired = comparison->status != PH_STATUS_ADDED;
    PhTable *table = add_metric_table(layout, paired);
    for (size_t i = 0; i < comparison->metric_count; i++) {
        const PhMetricComparison *metric = &comparison->metrics[i];
        PhSpan cells[CELLS] = {0};
        fill_metric(layout->arena, cells, metric);
        /* The title has the deciding metric's status, and evidence has none worth a word. */
        if (metric->is_evidence)
            cells[CHANGE].tone =
                metric->status == PH_STATUS_UNCHANGED ? PH_TONE_QUIET : PH_TONE_PLAIN;
        else if (metric->status != comparison->status && metric->status != PH_STATUS_UNCHANGED)
            cells[STATE] = PH_PROSE(ph_status_name(metric->status), ph_status_tone(metric->status));
        ph_table_add(table, (PhLine){cells, CELLS});
    }
    if (with_figures)
        add_figure_rows(layout->arena, table, &comparison->evidence);
}

static void add_verdicts(const PhLayout *layout, const PhEvidence *evidence)
{
    const char *before = evidence->before.verdict;
    const char *after = evidence->after.verdict;
    if (!before && !after)
        return;
    if (g_strcmp0(before, after) == 0) {
        ph_document_line(layout->document, "verdict",
                         PH_LINE(PH_PLAIN(after), PH_QUIET(", on both sides")));
        return;
    }
    if (before)
        ph_document_line(layout->document, "verdict",
                         PH_LINE(PH_QUIET("before: "), PH_PLAIN(before)));
    if (after)
        ph_document_line(layout->document, before ? "" : "verdict",
                         PH_LINE(PH_QUIET("after: "), PH_PLAIN(after)));
}

/* The metrics engine's own lines, as `analyze` prints them under a run's name. */
static void add_figure_lines(const PhLayout *layout, const PhFigures *figures)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ph_render_figures(text, "", figures);
    const char *label = "figures";
    for (char *rest = text->str; rest;) {
        const char *line = g_strstrip(strsep(&rest, "\n"));
        ph_document_text(layout->document, label, ph_arena_copy(layout->arena, line));
        label = *line ? "" : label;
    }
}

static void add_multiples(const PhLayout *layout, const PhMultiples *multiples)
{
    ph_document_text(layout->document, "multiples",
                     ph_arena_printf(layout->arena, "cycles %s, instructions %s",
                                     ph_ratio_format(multiples->cycles).text,
                                     ph_ratio_format(multiples->instructions).text));
}

static bool has_figures(const PhFigures *figures)
{
    return figures->verdict || figures->simulated;
}

/* Whether `comparison` went beyond its noise, or might have. */
static bool moved(const PhComparison *comparison)
{
    return comparison->status != PH_STATUS_UNCHANGED && is_paired(comparison->deciding);
}

void ph_add_comparison(const PhLayout *layout, const PhComparison *comparison, bool with_suspects)
{
    PhDocument *document = layout->document;
    PhArena *arena = layout->arena;
    const PhReport *report = layout->report;
    const PhEvidence *evidence = &comparison->evidence;
    const PhMetricComparison *deciding = comparison->deciding;
    const PhTone tone = ph_comparison_tone(comparison);
    const bool one_sided = report->kind == PH_REPORT_REVISION;
    const char *name = ph_say_benchmark(arena, report, comparison->benchmark, comparison->machine);
    const PhLine title =
        PH_LINE(PH_LITERAL(name, PH_TONE_STRONG), PH_PLAIN(": "),
                PH_PLAIN(moved(comparison) ? ph_arena_printf(arena, "%s ", deciding->metric) : ""),
                PH_PHRASE(moved(comparison) ? ph_say_metric_change(arena, deciding) : "", tone),
                PH_PLAIN(moved(comparison) ? ", " : ""),
                PH_PROSE(ph_say_comparison_state(arena, comparison), tone));
    ph_document_section(document, PH_SECTION_DETAIL,
                        (PhLine){title.spans, ph_report_is_unjudged(report) ? 1 : title.count});
    add_metrics(layout, comparison, !one_sided);
    if (!one_sided)
        add_verdicts(layout, evidence);
    else if (has_figures(&evidence->after) || report->benchmark_count == 1)
        add_figure_lines(layout, &evidence->after);
    if (is_paired(deciding))
        ph_document_text(document, "judged", ph_say_noise(deciding->noise));
    ph_document_text(document, "history",
                     ph_recent_sparkline(arena, comparison->chart, SPARKLINE_CELLS));
    if (comparison->over_budget)
        ph_document_line(document, "budget",
                         PH_LINE(PH_PROSE(comparison->over_budget, PH_TONE_BAD)));
    ph_document_text(document, "note", comparison->note);
    if (evidence->has_multiples && (!one_sided || moved(comparison)))
        add_multiples(layout, &evidence->multiples);
    /* Noise alone can make the one side's cycles the greater. */
    if (evidence->has_multiples && moved(comparison))
        ph_document_text(document, "hint", evidence->multiples.hint);
    ph_add_cause(layout, evidence);
    ph_add_functions(layout, evidence);
    if (with_suspects)
        ph_add_suspects(layout, evidence, "suspects");
}

/* Whether it has more to tell than its row of the overview. */
static bool has_details(const PhComparison *comparison)
{
    const PhEvidence *evidence = &comparison->evidence;
    return comparison->metric_count > 1 || comparison->over_budget || comparison->note ||
           evidence->has_multiples || evidence->attribution_count ||
           ph_cause_is_telling(evidence) ||
           (evidence->suspect_count > 0 && !ph_suspects_key(evidence));
}

static const char *say_names(const PhLayout *layout, const GPtrArray *comparisons)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(comparisons->len, FEW_NAMES); i++) {
        const PhComparison *comparison = comparisons->pdata[i];
        ph_list_add(names, ", ",
                    ph_say_benchmark(layout->arena, layout->report, comparison->benchmark,
                                     comparison->machine));
    }
    if (comparisons->len > FEW_NAMES)
        g_string_append_printf(names, " and %u more", comparisons->len - FEW_NAMES);
    return ph_arena_copy(layout->arena, names->str);
}

/* Most benchmarks have the same suspects, the commits between the sides, so those come once. */
static void add_shared_suspects(const PhLayout *layout, const GPtrArray *comparisons)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < comparisons->len; i++) {
        PhComparison *comparison = comparisons->pdata[i];
        const char *key = ph_suspects_key(&comparison->evidence);
        if (!key)
            continue;
        if (!g_hash_table_contains(by_key, key)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_key, (void *)key, groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_key, key), comparison);
    }
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        ph_document_section(layout->document, PH_SECTION_DETAIL,
                            PH_LINE(PH_PROSE("Suspects", PH_TONE_STRONG), PH_PLAIN(" for "),
                                    PH_PLAIN(say_names(layout, group))));
        ph_add_suspects(layout, &((const PhComparison *)group->pdata[0])->evidence, NULL);
    }
}

/* A range's findings have told the details. */
static void add_range_ends(const PhLayout *layout, const GPtrArray *listed)
{
    add_overview(layout, listed);
    const char *label = "budget";
    for (guint i = 0; i < listed->len; i++) {
        const PhComparison *comparison = listed->pdata[i];
        if (!comparison->over_budget)
            continue;
        const char *name = ph_say_benchmark(layout->arena, layout->report, comparison->benchmark,
                                            comparison->machine);
        ph_document_line(layout->document, label,
                         PH_LINE(PH_LITERAL(name, PH_TONE_PLAIN), PH_PLAIN(": "),
                                 PH_PROSE(comparison->over_budget, PH_TONE_BAD)));
        label = "";
    }
}

void ph_add_comparisons(const PhLayout *layout)
{
    const PhReport *report = layout->report;
    const bool every =
        layout->all || report->kind == PH_REPORT_REVISION ||
        (report->kind == PH_REPORT_COMPARISON && report->benchmark_count <= FEW_BENCHMARKS);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (PhComparison *each = report->benchmarks;
         each < report->benchmarks + report->benchmark_count; each++)
        if (every || each->status != PH_STATUS_UNCHANGED || each->over_budget)
            g_ptr_array_add(listed, each);
    if (listed->len == 0)
        return;
    if (report->kind == PH_REPORT_HISTORY) {
        add_range_ends(layout, listed);
        return;
    }
    const bool alone = listed->len == 1;
    if (!alone || layout->details == PH_DETAILS_FOLDED)
        add_overview(layout, listed);
    for (guint i = 0; i < listed->len; i++) {
        const PhComparison *each = listed->pdata[i];
        if (alone || (has_details(each) && (every || moved(each) || each->over_budget)))
            ph_add_comparison(layout, each, alone || !ph_suspects_key(&each->evidence));
    }
    if (!alone)
        add_shared_suspects(layout, listed);
}
