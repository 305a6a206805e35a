/* What a report says once: what cannot be judged, what to do next. */
#include "build.h"

#include "perfhist/text.h"

/* perf stat does not show that its workload crashed; a gain this large often does. */
#define IMPLAUSIBLE_GAIN_PCT 95.0
/* Comparing every removed name with every added one is quadratic, so only a few are tried. */
#define MOST_RENAME_HINTS 5

void ph_note(PhBuilder *builder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *note = ph_arena_take(builder->arena, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    if (!ph_names_contain(builder->notes, note))
        g_ptr_array_add(builder->notes, note);
}

static const PhComparedPair *pair_at(const GPtrArray *pairs, guint index)
{
    return pairs->pdata[index];
}

static GPtrArray *names_with(const GPtrArray *pairs, PhStatus status)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < pairs->len; i++)
        if (pair_at(pairs, i)->comparison.status == status)
            g_ptr_array_add(names, (void *)pair_at(pairs, i)->comparison.benchmark);
    return names;
}

/* In a history with an open start, a benchmark counts as new if it began as another ended. */
static GPtrArray *names_new_since(const GPtrArray *pairs, const PhComparison *removed)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < pairs->len; i++) {
        const PhComparison *row = &pair_at(pairs, i)->comparison;
        const PhChart *old = removed->chart;
        const bool began_later = old && row->chart && row->chart->chain == old->chain &&
                                 row->chart->positions[0] > old->positions[old->count - 1];
        if (g_str_equal(row->machine, removed->machine) &&
            (row->status == PH_STATUS_ADDED || (began_later && row->status != PH_STATUS_REMOVED)))
            g_ptr_array_add(names, (void *)row->benchmark);
    }
    return names;
}

static void note_renames(PhBuilder *builder, const GPtrArray *pairs)
{
    for (guint i = 0, tried = 0; i < pairs->len && tried < MOST_RENAME_HINTS; i++) {
        const PhComparison *row = &pair_at(pairs, i)->comparison;
        if (row->status != PH_STATUS_REMOVED || !row->before)
            continue;
        tried++;
        g_autoptr(GPtrArray) added = names_new_since(pairs, row);
        const char *similar = ph_text_nearest(row->benchmark, added);
        if (!similar)
            continue;
        g_autofree char *old_name = g_shell_quote(row->benchmark);
        g_autofree char *new_name = g_shell_quote(similar);
        ph_note(builder, "If %s was renamed, `perfhist rename %s %s` keeps its history.",
                row->benchmark, old_name, new_name);
    }
}

static void note_unknown_noise(PhBuilder *builder, const GPtrArray *pairs)
{
    size_t lost = 0;
    size_t cut_short = 0;
    size_t other_cpu = 0;
    for (guint i = 0; i < pairs->len; i++) {
        const PhComparedPair *pair = pair_at(pairs, i);
        lost += pair->lost_its_costs;
        other_cpu += pair->deciding->runners.older_cpu != NULL;
        cut_short += pair->pair.rounds && !pair->lost_its_costs &&
                     pair->comparison.status == PH_STATUS_INCONCLUSIVE;
    }
    if (cut_short > 0)
        ph_note(builder,
                "The experiment ended too soon to judge %s. It needs a dozen rounds or more; raise "
                "--rounds or --time-limit.",
                ph_text_count(cut_short, "benchmark").text);
    g_autoptr(GPtrArray) inconclusive = names_with(pairs, PH_STATUS_INCONCLUSIVE);
    if (inconclusive->len > lost + cut_short + other_cpu)
        ph_note(builder,
                "%s cannot be judged yet, as the noise is unknown: record several runs of "
                "each side (perfhist run, or perf stat --append), or more commits.",
                ph_text_count(inconclusive->len - lost - cut_short - other_cpu, "benchmark").text);
    if (lost > 0)
        ph_note(builder,
                "%s cannot be judged, as the two sides share no measure of time: measure both with "
                "the same tool, events and privileges.",
                ph_text_count(lost, "benchmark").text);
}

static void note_short_histories(PhBuilder *builder, const GPtrArray *pairs)
{
    size_t count = 0;
    for (guint i = 0; i < pairs->len; i++) {
        const PhComparedPair *row = pair_at(pairs, i);
        const PhStatus status = row->comparison.status;
        const PhFit *fit = ph_judge_fit_if_made(builder->judge, ph_compared_series(row->deciding));
        count += fit && fit->too_short && !row->pair.rounds && status != PH_STATUS_REMOVED &&
                 status != PH_STATUS_INCONCLUSIVE;
    }
    if (count > 0)
        ph_note(builder,
                "Too few results so far for %s: only an obvious change can be found, and "
                "a smaller one cannot be judged yet.",
                ph_text_count(count, "benchmark").text);
}

/* The headline says that noise hides large changes, and this says what to do about it. */
static void note_high_noise(PhBuilder *builder, const GPtrArray *pairs)
{
    if (builder->report.summary.noisy == 0)
        return;
    if (pair_at(pairs, 0)->pair.rounds)
        ph_note(builder, "To see smaller changes, raise --rounds or --time-limit.");
    else if (builder->request->runnable)
        ph_note(builder, "To see smaller changes, set measure = clock cachegrind in .perfhist.ini, "
                         "or test two commits with `perfhist compare A B --run`.");
    else
        ph_note(builder, "To see smaller changes, measure on a quieter machine, or record counts "
                         "as well as times (`perfhist events` shows how).");
}

static void note_profiles(PhBuilder *builder)
{
    const PhJudgement *judgement = &builder->judgement;
    bool has_regression = false;
    bool has_functions = false;
    bool could_be_ranked = false;
    for (guint i = 0; i < judgement->changes->len; i++) {
        const PhFinding *finding = &((const PhChange *)judgement->changes->pdata[i])->finding;
        const PhRounds *rounds = ((const PhChange *)judgement->changes->pdata[i])->test.rounds;
        has_regression |= ph_finding_is_open(finding) &&
                          g_str_equal(finding->family, PH_FAMILY_TIME) &&
                          !(rounds && rounds->after_profiles);
        has_functions |= finding->evidence.attribution_count > 0;
        could_be_ranked |= finding->evidence.attribution_count > 0 && finding->evidence.bisect;
    }
    if (has_regression && !has_functions)
        ph_note(builder, "To see which functions changed, ingest a profile of each side "
                         "(cachegrind, callgrind or perf record).");
    if (could_be_ranked && !builder->request->git)
        ph_note(builder, "Run this in a clone to rank the suspects by what they touched.");
}

static const char *lost_cost(const PhComparison *row)
{
    for (size_t i = 0; i < row->metric_count && row->status != PH_STATUS_REMOVED; i++)
        if (row->metrics[i].status == PH_STATUS_REMOVED && !row->metrics[i].is_evidence)
            return row->metrics[i].metric;
    return NULL;
}

/* Results that look like a broken measurement: a cost that has gone, or next to no time at all. */
static void note_broken_results(PhBuilder *builder, const GPtrArray *pairs)
{
    bool said_lost = false;
    bool said_quick = false;
    for (guint i = 0; i < pairs->len; i++) {
        const PhComparedPair *row = pair_at(pairs, i);
        const PhComparison *comparison = &row->comparison;
        const char *lost = said_lost || row->lost_its_costs ? NULL : lost_cost(comparison);
        if (lost)
            ph_note(builder, "Not every cost was measured on the newer side: %s lacks %s.",
                    comparison->benchmark, lost);
        const bool is_quick =
            !said_quick && comparison->status == PH_STATUS_IMPROVEMENT &&
            comparison->deciding->change_pct < -IMPLAUSIBLE_GAIN_PCT &&
            g_str_equal(ph_compared_series(row->deciding)->policy.traits.family, PH_FAMILY_TIME);
        if (is_quick)
            ph_note(builder, "%s now takes next to no time: check that it still does its work.",
                    comparison->benchmark);
        said_lost |= lost != NULL;
        said_quick |= is_quick;
    }
}

static bool is_silent(const PhDataset *dataset)
{
    for (guint i = 0; i < dataset->benchmarks->len; i++) {
        const PhPresence presence = ph_presence(dataset->benchmarks->pdata[i]);
        if (presence == PH_PRESENT || presence == PH_PAUSED)
            return false;
    }
    return dataset->benchmarks->len > 0 &&
           ph_last_position(dataset->positions) + 1 < dataset->window->length;
}

static void note_silent_machines(PhBuilder *builder)
{
    const PhWindow *window = builder->results->window;
    for (guint i = 0; i < builder->results->datasets->len; i++) {
        const PhDataset *dataset = builder->results->datasets->pdata[i];
        if (!is_silent(dataset))
            continue;
        const uint32_t last = ph_last_position(dataset->positions);
        ph_note(builder, "The machine %s has had no results since %s, %s back.", dataset->machine,
                window->commits[last]->short_id,
                ph_text_count(window->length - 1 - last, "commit").text);
    }
}

static void note_if_any(PhBuilder *builder, const char *sentence)
{
    if (sentence)
        ph_note(builder, "%s", sentence);
}

/* Many changes draw the same advice, which is said once for all. */
static void note_advice(PhBuilder *builder)
{
    const PhJudgement *judgement = &builder->judgement;
    for (guint i = 0; i < judgement->changes->len; i++)
        note_if_any(
            builder,
            ((const PhChange *)judgement->changes->pdata[i])->finding.evidence.cause.advice);
    for (guint i = 0; i < judgement->pairs->len; i++) {
        const PhEvidence *evidence = &pair_at(judgement->pairs, i)->comparison.evidence;
        note_if_any(builder, evidence->cause.advice);
        note_if_any(builder, evidence->before.warning);
        note_if_any(builder, evidence->after.warning);
    }
}

void ph_add_notes(PhBuilder *builder)
{
    const GPtrArray *pairs = builder->judgement.pairs;
    if (!builder->report.compares_machines)
        ph_note_shifts(builder);
    if (builder->report.kind != PH_REPORT_COMPARISON)
        note_silent_machines(builder);
    if (builder->report.kind == PH_REPORT_HISTORY)
        note_short_histories(builder, pairs);
    ph_note_statistics(builder);
    note_unknown_noise(builder, pairs);
    note_high_noise(builder, pairs);
    note_broken_results(builder, pairs);
    note_renames(builder, pairs);
    note_profiles(builder);
    note_advice(builder);
}

/* A note with more than one pair of backticks holds a user's, and stays whole. */
const PhNote *ph_lay_out_notes(const PhBuilder *builder, size_t *count)
{
    *count = builder->notes->len;
    PhNote *notes = ph_arena_alloc(builder->arena, PhNote, *count);
    for (size_t i = 0; i < *count; i++) {
        const char *text = builder->notes->pdata[i];
        char **parts =
            ph_arena_own(builder->arena, g_strsplit(text, "`", -1), (GDestroyNotify)g_strfreev);
        const bool quotes = g_strv_length(parts) == 3 && g_str_has_prefix(parts[1], "perfhist ");
        notes[i] =
            quotes ? (PhNote){text, parts[0], parts[1], parts[2]} : (PhNote){text, text, NULL, ""};
    }
    return notes;
}
