#include "evidence.h"

#include "perfhist/text.h"

#include <math.h>

#define UNFOLDED_SUSPECTS 4
#define LISTED_SUSPECTS 30
/* A share below this is shown as 0%. */
#define LEAST_SHARE 0.005
#define TOP_DOWN_PARTS (PH_FIGURE_COUNT - PH_FIGURE_FRONTEND)

static void open_panel(GString *out, const char *class, const char *title)
{
    html_printf(out, "<div class=\"%s\"><h4>%s</h4>\n", class, title);
}

static const char *part_class(size_t index)
{
    static const char *const classes[] = {"part1", "part2", "part3", "part4", "part5"};
    return classes[index % G_N_ELEMENTS(classes)];
}

void html_split(HtmlPage *page, const PhCause *cause)
{
    HtmlPart *parts = ph_arena_alloc(page->arena, HtmlPart, cause->factor_count);
    for (size_t i = 0; i < cause->factor_count; i++) {
        const PhFactor *factor = &cause->factors[i];
        parts[i] = (HtmlPart){factor->title, ph_say_share(page->arena, factor->share),
                              fabs(factor->share) < LEAST_SHARE ? 0 : factor->share, part_class(i)};
    }
    if (cause->factor_count < 2)
        return;
    open_panel(page->out, "panel", "Split of the change");
    html_bar(page->out, parts, cause->factor_count);
    html_bar_key(page->out, parts, cause->factor_count);
    html_printf(page->out, "</div>\n");
}

static void write_suspects(HtmlPage *page, const PhSuspect *suspects, size_t count)
{
    html_printf(page->out, "<ul class=\"suspects\">\n");
    for (const PhSuspect *suspect = suspects; suspect < suspects + count; suspect++) {
        html_printf(page->out, "<li>");
        html_commit(page, suspect->commit);
        if (suspect->commit->subject)
            html_printf(page->out, " %s", suspect->commit->subject);
        if (suspect->lead)
            html_printf(page->out, " <span class=\"lead\">Lead: %s</span>", suspect->lead);
        html_printf(page->out, "</li>\n");
    }
    html_printf(page->out, "</ul>\n");
}

void html_suspects(HtmlPage *page, const PhEvidence *evidence)
{
    const size_t listed = MIN(evidence->suspect_count, page->all ? SIZE_MAX : LISTED_SUSPECTS);
    /* A fold takes a line itself. */
    const size_t unfolded = listed <= UNFOLDED_SUSPECTS + 1 ? listed : UNFOLDED_SUSPECTS;
    if (!listed)
        return;
    open_panel(page->out, "panel", ph_text_count(evidence->suspect_total, "suspect commit").text);
    write_suspects(page, evidence->suspects, unfolded);
    if (unfolded < listed) {
        html_printf(page->out, "<details><summary>%s</summary>\n",
                    ph_say_more_suspects(page->arena, evidence, unfolded));
        write_suspects(page, evidence->suspects + unfolded, listed - unfolded);
    }
    html_paragraph(page->out, "aside", ph_say_more_suspects(page->arena, evidence, listed));
    if (unfolded < listed)
        html_printf(page->out, "</details>\n");
    if (evidence->bisect)
        html_printf(page->out, "<pre>%s</pre>\n", evidence->bisect);
    html_printf(page->out, "</div>\n");
}

static void write_function(HtmlPage *page, const PhFunctionChange *function, const char *unit)
{
    html_printf(
        page->out, "<tr><th><code>%s</code> <small>%s</small><td>%s<td>%s<td>%s<td><b>%s</b>\n",
        function->function, ph_say_function_place(page->arena, function),
        ph_say_cost(page->arena, function->before, function->after, unit),
        ph_say_cost(page->arena, function->after, function->before, unit),
        ph_say_function_change(page->arena, function), ph_say_share(page->arena, function->share));
}

void html_functions(HtmlPage *page, const PhEvidence *evidence)
{
    for (size_t i = 0; i < evidence->attribution_count; i++) {
        const PhAttribution *attribution = &evidence->attributions[i];
        open_panel(page->out, "panel wide", ph_say_attribution(page->arena, attribution));
        html_printf(page->out, "<table><thead><tr><td><th>Before<th>After<th>Change"
                               "<th>Share<tbody>\n");
        for (size_t j = 0; j < attribution->function_count; j++)
            write_function(page, &attribution->functions[j], attribution->unit);
        html_printf(page->out, "</table></div>\n");
    }
}

static bool has_any(const PhFigures *figures, PhFigure first, PhFigure end)
{
    for (PhFigure figure = first; figure < end; figure++)
        if (figures->has[figure])
            return true;
    return false;
}

static const char *say_figure(HtmlPage *page, const PhFigures *figures, PhFigure figure)
{
    if (!figures->has[figure])
        return "-";
    return ph_arena_copy(page->arena, ph_ratio_format(figures->ratio[figure]).text);
}

static void write_verdicts(HtmlPage *page, const PhEvidence *evidence)
{
    const char *before = evidence->before.verdict, *after = evidence->after.verdict;
    if (before && after && !g_str_equal(before, after))
        html_printf(page->out, "<p class=\"aside\">Verdict: %s " PH_ARROW " <b>%s</b></p>\n",
                    before, after);
    else if (after)
        html_printf(page->out, "<p class=\"aside\">Verdict: <b>%s</b></p>\n", after);
    /* The hint is of what to look for, which a counter may have shown already. */
if (evidence->has_multiples && evidence->multiples.hint && !evidence->cause.counter)
        html_printf(page->out, "<p class=\"aside\">Hint: %s</p>\n", evidence->multiples.hint);
}

void html_figures(HtmlPage *page, const PhEvidence *evidence)
{
    const PhFigures *before = &evidence->before, *after = &evidence->after;
    const bool has_before = has_any(before, 0, PH_FIGURE_FRONTEND);
    if (!has_before && !has_any(after, 0, PH_FIGURE_FRONTEND))
        return;
    open_panel(page->out, "panel", after->simulated ? "Figures, simulated" : "Figures");
    html_printf(page->out,
                has_before ? "<table><thead><tr><td><th>Before<th>After<tbody>\n" : "<table>\n");
    for (PhFigure figure = 0; figure < PH_FIGURE_FRONTEND; figure++) {
        if (!before->has[figure] && !after->has[figure])
            continue;
        html_printf(page->out, "<tr><th>%s", ph_figure_info(figure)->title);
        if (has_before)
            html_printf(page->out, "<td>%s", say_figure(page, before, figure));
        html_printf(page->out, "<td>%s\n", say_figure(page, after, figure));
    }
    html_printf(page->out, "</table>\n");
    write_verdicts(page, evidence);
    html_printf(page->out, "</div>\n");
}

static void write_slots(HtmlPage *page, const char *side, const PhFigures *figures)
{
    HtmlPart parts[TOP_DOWN_PARTS];
    for (size_t i = 0; i < TOP_DOWN_PARTS; i++) {
        const double size = ph_figure_value(figures, PH_FIGURE_FRONTEND + i);
        parts[i] = (HtmlPart){.size = size, .class = part_class(i)};
    }
    html_printf(page->out, "<div class=\"slots\"><span>%s</span>", side);
    html_bar(page->out, parts, TOP_DOWN_PARTS);
    html_printf(page->out, "</div>\n");
}

void html_top_down(HtmlPage *page, const PhEvidence *evidence)
{
    const PhFigures *before = &evidence->before, *after = &evidence->after;
    const bool has_before = has_any(before, PH_FIGURE_FRONTEND, PH_FIGURE_COUNT);
    if (!has_any(after, PH_FIGURE_FRONTEND, PH_FIGURE_COUNT))
        return;
    HtmlPart key[TOP_DOWN_PARTS];
    size_t count = 0;
    for (PhFigure figure = PH_FIGURE_FRONTEND; figure < PH_FIGURE_COUNT; figure++) {
        const char *value = say_figure(page, after, figure);
        if (has_before)
            value = ph_arena_printf(page->arena, "%s " PH_ARROW " %s",
                                    say_figure(page, before, figure), value);
        if (before->has[figure] || after->has[figure])
            key[count++] = (HtmlPart){.label = ph_figure_info(figure)->title,
                                      .value = value,
                                      .class = part_class(figure - PH_FIGURE_FRONTEND)};
    }
    open_panel(page->out, "panel", "Top-down: where the CPU's slots go");
    if (has_before)
        write_slots(page, "Before", before);
    write_slots(page, has_before ? "After" : "Slots", after);
    html_bar_key(page->out, key, count);
    html_printf(page->out, "</div>\n");
}

void html_counters(HtmlPage *page, const PhEvidence *evidence)
{
    /* A lone counter is the one in the entry's heading. */
    if (evidence->counter_count < 2)
        return;
    open_panel(page->out, "panel", "Counters");
    html_printf(page->out, "<table><thead><tr><td><th>Before<th>After<th>Change<tbody>\n");
    for (size_t i = 0; i < evidence->counter_count; i++) {
        const PhCounterChange *counter = &evidence->counters[i];
        const bool shows_cause = g_strcmp0(counter->metric, evidence->cause.counter) == 0;
        html_printf(page->out, shows_cause ? "<tr class=\"cause\">" : "<tr>");
        html_printf(
            page->out, "<th>%s<td>%s<td>%s<td>%s\n", counter->metric,
            ph_say_value(page->arena, counter->before, counter->after, counter->unit),
            ph_say_value(page->arena, counter->after, counter->before, counter->unit),
            ph_say_change(page->arena, counter->before, counter->after, counter->change_pct));
    }
    html_printf(page->out, "</table></div>\n");
}

static void write_side(HtmlPage *page, const PhSide *side, const char *unit)
{
    html_printf(page->out, "<td>%s <small>%s %s</small>", ph_say_centre(page->arena, side, unit),
                ph_say_spread(page->arena, side, unit), ph_say_runs(page->arena, side));
}

void html_metrics(HtmlPage *page, const PhComparison *comparison)
{
    const bool has_before = comparison->status != PH_STATUS_ADDED;
    open_panel(page->out, has_before ? "panel wide" : "panel", "Metrics");
    html_printf(page->out, has_before ? "<table><thead><tr><td><th>Before<th>After<th>Change"
                                        "<th class=\"minor\">Detectable<tbody>\n"
                                      : "<table>\n");
    for (size_t i = 0; i < comparison->metric_count; i++) {
        const PhMetricComparison *metric = &comparison->metrics[i];
        html_printf(page->out, "<tr><th>%s", metric->metric);
        if (has_before)
            write_side(page, &metric->before, metric->unit);
        write_side(page, &metric->after, metric->unit);
        if (has_before)
            html_printf(page->out, "<td class=\"%s\">%s<td class=\"minor\">%s",
                        html_tone(metric->is_evidence && metric->status != PH_STATUS_UNCHANGED
                                      ? PH_TONE_PLAIN
                                      : ph_status_tone(metric->status)),
                        ph_say_metric_change(page->arena, metric),
                        ph_say_detectable(page->arena, metric));
        html_printf(page->out, "\n");
    }
    html_printf(page->out, "</table>\n");
    if (has_before)
        html_printf(page->out, "<p class=\"aside\">~ is no measurable change; %s.</p>\n",
                    ph_say_noise(comparison->deciding->noise));
    html_printf(page->out, "</div>\n");
}
