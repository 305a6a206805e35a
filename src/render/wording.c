#include "wording.h"

#include "perfhist/date.h"
#include "perfhist/text.h"

#include <math.h>

PhTone ph_status_tone(PhStatus status)
{
    static const PhTone tones[] = {
        [PH_STATUS_REGRESSION] = PH_TONE_BAD,     [PH_STATUS_REMOVED] = PH_TONE_DOUBT,
        [PH_STATUS_CHANGED] = PH_TONE_DOUBT,      [PH_STATUS_IMPROVEMENT] = PH_TONE_GOOD,
        [PH_STATUS_INCONCLUSIVE] = PH_TONE_DOUBT, [PH_STATUS_ADDED] = PH_TONE_PLAIN,
        [PH_STATUS_UNCHANGED] = PH_TONE_QUIET,
    };
    return tones[status];
}

PhTone ph_finding_tone(const PhFinding *finding)
{
    if (finding->accepted || finding->recovered)
        return PH_TONE_QUIET;
    return finding->confirmed ? ph_status_tone(finding->status) : PH_TONE_DOUBT;
}

PhTone ph_comparison_tone(const PhComparison *comparison)
{
    if (comparison->over_budget)
        return PH_TONE_BAD;
    return comparison->accepted ? PH_TONE_QUIET : ph_status_tone(comparison->status);
}

static bool judged_nothing(const PhReport *report)
{
    const size_t *with = report->summary.with_status;
    return report->finding_count == 0 && with[PH_STATUS_REGRESSION] + with[PH_STATUS_CHANGED] +
                                                 with[PH_STATUS_IMPROVEMENT] +
                                                 with[PH_STATUS_UNCHANGED] ==
                                             0;
}

PhTone ph_report_tone(const PhReport *report)
{
    const PhSummary *summary = &report->summary;
    if (summary->open > summary->unconfirmed || summary->over_budget ||
        report->gate.status == PH_GATE_FAILED)
        return PH_TONE_BAD;
    if (ph_report_is_unjudged(report))
        return PH_TONE_STRONG;
    return summary->open || report->gate.status == PH_GATE_UNJUDGED ? PH_TONE_DOUBT : PH_TONE_GOOD;
}

void ph_list_add(GString *list, const char *separator, const char *part)
{
    if (part && *part)
        g_string_append_printf(list, "%s%s", list->len ? separator : "", part);
}

/* Adds "3 recovered", unless there are none. */
static void add_count(GString *list, size_t count, const char *adjective)
{
    if (count > 0)
        g_string_append_printf(list, "%s%zu %s", list->len ? ", " : "", count, adjective);
}

static const char *keep(PhArena *arena, GString *text)
{
    return ph_arena_take(arena, g_string_free(text, FALSE));
}

bool ph_report_is_unjudged(const PhReport *report)
{
    return report->kind == PH_REPORT_REVISION && report->finding_count == 0 &&
           report->summary.with_status[PH_STATUS_ADDED] == report->benchmark_count;
}

const char *ph_say_headline(PhArena *arena, const PhReport *report)
{
    const PhSummary *summary = &report->summary;
    const bool is_history = report->kind == PH_REPORT_HISTORY;
    const char *noun = is_history ? "open regression" : "regression";
    GString *text = g_string_new(NULL);
    if (ph_report_is_unjudged(report))
        g_string_append(text, ph_text_count(report->benchmark_count, "benchmark").text);
    else if (summary->open)
        g_string_append(text, ph_text_count(summary->open, noun).text);
    else if (!is_history && judged_nothing(report))
        g_string_append(text, "Nothing could be judged");
    else
        g_string_append_printf(text, "No %s%ss", !is_history && summary->accepted ? "open " : "",
                               noun);
    if (summary->unconfirmed)
        g_string_append_printf(text, " (%zu not yet confirmed)", summary->unconfirmed);
    add_count(text, summary->over_budget, "over budget");
    add_count(text, summary->recovered, "recovered");
    add_count(text, summary->accepted, "accepted");
    if (summary->improvements)
        ph_list_add(text, ", ", ph_text_count(summary->improvements, "improvement").text);
    add_count(text, summary->changed, "changed");
    return keep(arena, text);
}

const char *ph_say_tally(PhArena *arena, const PhReport *report)
{
    static const char *const words[PH_STATUS_COUNT] = {
        [PH_STATUS_REGRESSION] = "worse", [PH_STATUS_IMPROVEMENT] = "better"};
    const PhSummary *summary = &report->summary;
    if (report->benchmark_count == 0 || ph_report_is_unjudged(report))
        return "";
    GString *text = g_string_new(NULL);
    for (PhStatus status = 0; status < PH_STATUS_COUNT; status++)
        add_count(text, summary->with_status[status],
                  words[status] ? words[status] : ph_status_name(status));
    if (isfinite(summary->time_change_pct))
        g_string_append_printf(text, "; time %s%s", ph_text_change(summary->time_change_pct).text,
                               report->benchmark_count > 1 ? " overall (geometric mean)" : "");
    return ph_arena_printf(
        arena, "%s%s: %s", ph_text_count(report->benchmark_count, "benchmark").text,
        report->kind == PH_REPORT_HISTORY ? ", end against start" : "", keep(arena, text));
}

const char *ph_say_commit(PhArena *arena, const PhCommit *commit)
{
    if (commit->tag_count == 0)
        return commit->short_id;
    return ph_arena_printf(arena, "%s (%s)", commit->short_id, commit->tags[0]);
}

const char *ph_say_day(PhArena *arena, const PhCommit *commit)
{
    return ph_arena_printf(arena, "%.*s", (int)strlen("2020-01-31"),
                           ph_date_format(commit->date).text);
}

/* Whether the title, which has the ends' names, has thereby said which commit this one is. */
static bool names_itself(const PhEnd *end)
{
    return !end->commit || (end->name && g_str_has_prefix(end->commit->id, end->name));
}

static const char *say_ends(PhArena *arena, const PhReport *report)
{
    const PhCommit *from = report->from.commit;
    const PhCommit *to = report->to.commit;
    if (from && to && strcmp(from->id, to->id) != 0)
        return ph_arena_printf(arena, "%s to %s", from->short_id, to->short_id);
    if (!from && !to)
        return NULL;
    return ph_arena_printf(arena, "%s %s",
                           report->kind == PH_REPORT_HISTORY ? "up to" : "measured at",
                           (to ? to : from)->short_id);
}

const char *ph_say_scope(PhArena *arena, const PhReport *report)
{
    g_autoptr(GString) parts = g_string_new(NULL);
    if (report->kind == PH_REPORT_HISTORY)
        ph_list_add(parts, ", ", ph_text_count(report->commit_count, "measured commit").text);
    if (!names_itself(&report->from) || !names_itself(&report->to))
        ph_list_add(parts, ", ", say_ends(arena, report));
    if (report->machine_count > 1)
        ph_list_add(parts, ", ", ph_text_count(report->machine_count, "machine").text);
    return ph_arena_printf(arena, "%s%s%s", report->title, parts->len ? ": " : "", parts->str);
}

static const char *say_stand_in(PhArena *arena, const PhEnd *end)
{
    if (end->distance == 0 || !end->commit)
        return NULL;
    g_autofree char *name = ph_text_short_commit(end->name ? end->name : "The newest commit");
    return ph_arena_printf(arena, "%s has no results: %s, %s back, stands in for it", name,
                           end->commit->short_id, ph_text_count(end->distance, "commit").text);
}

const char *ph_say_stand_ins(PhArena *arena, const PhReport *report)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ph_list_add(text, "; ", say_stand_in(arena, &report->from));
    ph_list_add(text, "; ", say_stand_in(arena, &report->to));
    return text->len ? ph_arena_copy(arena, text->str) : NULL;
}

static void add_note(GPtrArray *notes, GHashTable *said, const char *note)
{
    if (note && g_hash_table_add(said, (void *)note))
        g_ptr_array_add(notes, (void *)note);
}

const char *const *ph_say_notes(PhArena *arena, const PhReport *report)
{
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *notes = g_ptr_array_new();
    for (size_t i = 0; i < report->note_count; i++)
        add_note(notes, said, report->notes[i]);
    for (size_t i = 0; i < report->finding_count; i++)
        add_note(notes, said, report->findings[i].evidence.cause.advice);
    for (size_t i = 0; i < report->benchmark_count; i++) {
        const PhEvidence *evidence = &report->benchmarks[i].evidence;
        add_note(notes, said, evidence->cause.advice);
        add_note(notes, said, evidence->before.warning);
        add_note(notes, said, evidence->after.warning);
    }
    g_ptr_array_add(notes, NULL);
    return ph_arena_take(arena, g_ptr_array_free(notes, FALSE));
}

const char *ph_say_benchmark(PhArena *arena, const PhReport *report, const char *benchmark,
                             const char *machine)
{
    if (report->machine_count <= 1)
        return benchmark;
    return ph_arena_printf(arena, "%s on %s", benchmark, machine);
}

const char *ph_say_finding_state(PhArena *arena, const PhFinding *finding)
{
    return ph_arena_printf(arena, "%s%s%s%s%s", ph_status_name(finding->status),
                           finding->confirmed ? "" : ", not yet confirmed",
                           finding->accepted ? ", accepted" : "",
                           finding->recovered ? ", recovered at " : "",
                           finding->recovered ? finding->recovered->short_id : "");
}

const char *ph_say_place(PhArena *arena, const PhFinding *finding)
{
    const size_t commits = finding->evidence.suspect_total;
    const bool drifts = finding->kind == PH_CHANGE_DRIFT;
    if (!drifts && commits <= 1)
        return ph_arena_printf(arena, "at %s", ph_say_commit(arena, finding->commit));
    return ph_arena_printf(arena, "%s %s..%s%s", drifts ? "drifting over" : "in",
                           finding->previous->short_id, finding->commit->short_id,
                           commits > 1 ? ph_arena_printf(arena, " (%zu commits)", commits) : "");
}

const char *ph_say_comparison_state(PhArena *arena, const PhComparison *comparison)
{
    return ph_arena_printf(arena, "%s%s%s", ph_status_name(comparison->status),
                           comparison->accepted ? ", accepted" : "",
                           comparison->over_budget ? ", over budget" : "");
}

const char *ph_say_value(PhArena *arena, double value, double other, const char *unit)
{
    return ph_arena_copy(arena, ph_text_quantity_beside(value, other, unit).text);
}

const char *ph_say_move(PhArena *arena, double before, double after, const char *unit)
{
    return ph_arena_printf(arena, "%s " PH_ARROW " %s", ph_say_value(arena, before, after, unit),
                           ph_say_value(arena, after, before, unit));
}

const char *ph_say_change(PhArena *arena, double before, double after, double change_pct)
{
    if (isnan(before) || isnan(after))
        return "";
    return ph_arena_copy(arena, ph_text_change(before == after ? 0 : change_pct).text);
}

const char *ph_say_metric_change(PhArena *arena, const PhMetricComparison *metric)
{
    if (metric->status == PH_STATUS_UNCHANGED)
        return "~";
    return ph_say_change(arena, ph_side_value(&metric->before), ph_side_value(&metric->after),
                         metric->change_pct);
}

const char *ph_say_centre(PhArena *arena, const PhSide *side, const char *unit)
{
    if (!side->present)
        return "-";
    return ph_arena_copy(arena, ph_text_quantity(ph_side_value(side), unit).text);
}

/* "1.2%", without a sign. */
static const char *say_percent(PhArena *arena, double percent)
{
    const PhText change = ph_text_change(fabs(percent));
    return ph_arena_copy(arena, change.text + (change.text[0] == '+'));
}

const char *ph_say_spread(PhArena *arena, const PhSide *side, const char *unit)
{
    if (!side->present || !(side->spread > 0) || isinf(side->spread))
        return "";
    const double percent = 100 * side->spread / ph_side_value(side);
    return ph_arena_printf(arena, "\u00b1%s",
                           isfinite(percent) ? say_percent(arena, percent)
                                             : ph_text_quantity(side->spread, unit).text);
}

const char *ph_say_runs(PhArena *arena, const PhSide *side)
{
    return side->present ? ph_arena_printf(arena, "n=%zu", side->runs) : "";
}

const char *ph_say_detectable(PhArena *arena, const PhMetricComparison *metric)
{
    return isfinite(metric->detectable_pct) ? say_percent(arena, metric->detectable_pct) : "";
}

const char *ph_say_noise(PhNoiseSource source)
{
    static const char *const phrases[] = {
        [PH_NOISE_HISTORY] = "noise from each side's history",
        [PH_NOISE_BATCHES] = "noise from each side's batches",
        [PH_NOISE_RUNS] = "noise from the runs within a batch",
        [PH_NOISE_REPEATS] = "noise from the spread that the tool printed",
        [PH_NOISE_DETERMINISTIC] = "noise absent, as the count is deterministic",
        [PH_NOISE_UNKNOWN] = "noise unknown",
    };
    return phrases[source];
}

const char *ph_say_noise_origin(PhNoiseSource source)
{
    return ph_say_noise(source) + strlen("noise ");
}

const char *ph_say_cause(PhCauseKind cause)
{
    static const char *const phrases[] = {
        [PH_CAUSE_UNKNOWN] = "",
        [PH_CAUSE_MORE_WORK] = "more work",
        [PH_CAUSE_LESS_WORK] = "less work",
        [PH_CAUSE_CACHE_MISSES] = "cache misses",
        [PH_CAUSE_BRANCH_MISSES] = "branch misses",
        [PH_CAUSE_FRONTEND] = "frontend",
        [PH_CAUSE_STALLS] = "stalls",
        [PH_CAUSE_WAITING] = "waiting",
        [PH_CAUSE_CLOCK_SPEED] = "clock speed",
    };
    return phrases[cause];
}

const char *ph_say_share(PhArena *arena, double share)
{
    /* Adding zero turns -0 into 0. */
    return isfinite(share) ? ph_arena_printf(arena, "%.0f%%", round(100 * share) + 0.0) : "";
}

const char *ph_say_factors(PhArena *arena, const PhCause *cause)
{
    if (cause->factor_count < 2)
        return NULL;
    GString *text = g_string_new(NULL);
    for (const PhFactor *factor = cause->factors; factor < cause->factors + cause->factor_count;
         factor++)
        if (round(100 * factor->share) != 0)
            ph_list_add(
                text, ", ",
                ph_arena_printf(arena, "%s %s", factor->title, ph_say_share(arena, factor->share)));
    return keep(arena, text);
}

const char *ph_say_attribution(PhArena *arena, const PhAttribution *attribution)
{
    return ph_arena_printf(arena, "%s by function%s", attribution->metric,
                           attribution->sampled ? ", estimated from samples" : "");
}

const char *ph_say_cost(PhArena *arena, double cost, double other, const char *unit)
{
    return isnan(cost) ? "little" : ph_say_value(arena, cost, other, unit);
}

const char *ph_say_function_change(PhArena *arena, const PhFunctionChange *function)
{
    if (function->appeared || function->vanished)
        return function->appeared ? "appeared" : "vanished";
    return ph_say_change(arena, function->before, function->after,
                         ph_percent_change(function->before, function->after));
}

const char *ph_say_function_place(PhArena *arena, const PhFunctionChange *function)
{
    GString *text = g_string_new(function->file);
    for (size_t i = 0; *function->file && i < function->line_count; i++)
        g_string_append_printf(text, "%s%d", i ? ", " : ":", function->lines[i].line);
    return keep(arena, text);
}

const char *ph_say_more_suspects(PhArena *arena, const PhEvidence *evidence, size_t shown)
{
    if (evidence->suspect_total <= shown)
        return NULL;
    return ph_arena_printf(arena, "and %s",
                           ph_text_count(evidence->suspect_total - shown, "more commit").text);
}
