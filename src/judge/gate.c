/* What --check says and why, read from the list of changes, the budgets and what is missing. */
#include "internal.h"

#include "perfhist/text.h"

/* It says "by" a commit, and not "at", if an earlier commit may have caused the change. */
static const char *describe_failure(PhArena *arena, const PhChange *change)
{
    const PhFinding *finding = &change->finding;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "regressed: %s %s", finding->metric,
                    ph_text_change(finding->change_pct).text);
    if (finding->id)
        g_string_append_printf(text, " %s %s (finding %s)",
                               change->place.last > change->place.first ? "by" : "at",
                               finding->commit->short_id, finding->id);
    return ph_arena_take(arena, g_string_free(text, FALSE));
}

/* A benchmark's row shows the regression that fails, although an accepted one may be larger. */
static void let_decide(PhComparedPair *pair, const PhChange *change)
{
    for (size_t i = 0; i < pair->family_count; i++) {
        if (pair->families[i].change == change) {
            pair->deciding = &pair->families[i];
            pair->comparison.deciding = pair->deciding->result;
        }
    }
}

/* Fills in a benchmark's row from its worst regression that fails or is accepted. */
static void tell_pair(PhArena *arena, PhComparedPair *pair, const PhChange *change)
{
    PhComparison *comparison = &pair->comparison;
    const PhFinding *finding = &change->finding;
    if (finding->fails) {
        comparison->failure = describe_failure(arena, change);
        comparison->id = finding->id;
        let_decide(pair, change);
    } else if (comparison->status == PH_STATUS_REGRESSION) {
        comparison->accepted = true;
        comparison->note = finding->note;
        comparison->id = finding->id;
    }
}

static void tell_pairs(PhArena *arena, const PhJudgement *judgement)
{
    g_autoptr(GHashTable) pairs = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < judgement->pairs->len; i++) {
        PhComparedPair *pair = judgement->pairs->pdata[i];
        pair->comparison.failure = pair->comparison.over_budget;
        g_hash_table_insert(pairs, (void *)ph_pair_benchmark(&pair->pair), pair);
    }
    for (guint i = 0; i < judgement->changes->len; i++) {
        const PhChange *change = judgement->changes->pdata[i];
        PhComparedPair *pair = g_hash_table_lookup(pairs, change->benchmark);
        const PhFinding *finding = &change->finding;
        const bool counts = finding->fails || (finding->accepted && !finding->recovered &&
                                               finding->status == PH_STATUS_REGRESSION);
        g_assert(pair || !finding->fails);
        if (pair && counts && g_hash_table_add(told, pair))
            tell_pair(arena, pair, change);
    }
}

static const char *why_missing(const PhComparedPair *pair, GHashTable *present_machines)
{
    if (pair->lost_its_costs)
        return "has no time or other cost that both sides measured (see --allow-missing)";
    if (!pair->pair.is_missed)
        return NULL;
    return g_hash_table_size(present_machines) == 0 ||
                   g_hash_table_contains(present_machines, pair->comparison.machine)
               ? "has no results on the newer side (see --allow-missing)"
               : "has no results on the newer side, nor has its machine (see --machine)";
}

/* In a range, a result is missing if the newest commit lacks it and its baseline has it. */
static void tell_missing(const PhJudgement *judgement)
{
    const GPtrArray *newest =
        judgement->with_baselines ? judgement->with_baselines : judgement->pairs;
    g_autoptr(GHashTable) machines = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_benchmark = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < newest->len; i++) {
        PhComparedPair *pair = newest->pdata[i];
        g_hash_table_insert(by_benchmark, (void *)ph_pair_benchmark(&pair->pair), pair);
        if (pair->pair.after.benchmark)
            g_hash_table_add(machines, (void *)pair->comparison.machine);
    }
    for (guint i = 0; i < judgement->pairs->len; i++) {
        PhComparedPair *pair = judgement->pairs->pdata[i];
        const PhComparedPair *last =
            g_hash_table_lookup(by_benchmark, ph_pair_benchmark(&pair->pair));
        pair->comparison.unjudged = last ? why_missing(last, machines) : NULL;
    }
}

/* Why the newer side is not the one that was asked about; NULL if it is. */
static const char *why_wrong_side(PhArena *arena, const PhGateQuestion *question)
{
    const PhEnd *to = question->to;
    if (to->distance == 0 || question->request->allow_ancestor)
        return question->unjudged;
    return ph_arena_printf(
        arena, "%s has no results of its own; --allow-ancestor judges %s, %s back", to->name,
        to->commit->short_id, ph_text_count(to->distance, "commit").text);
}

/* A history passes when a new CPU model joins its runners, because the next run on it is judged. */
static const char *why_nothing_judged(const GPtrArray *pairs, bool is_history)
{
    bool has_other_cpu = false;
    bool is_noise_unknown = false;
    bool was_cut_short = false;
    for (guint i = 0; i < pairs->len; i++) {
        const PhComparedPair *pair = pairs->pdata[i];
        const PhComparison *row = &pair->comparison;
        has_other_cpu |= pair->deciding->runners.older_cpu != NULL;
        if (row->failure || row->status == PH_STATUS_UNCHANGED || ph_status_has_moved(row->status))
            return NULL;
        is_noise_unknown |= row->status == PH_STATUS_INCONCLUSIVE;
        was_cut_short |= row->deciding->interval.rounds > 0;
    }
    if (has_other_cpu)
        return is_history ? NULL : "nothing could be judged: the sides ran on different CPU models";
    if (was_cut_short)
        return "nothing could be judged: the experiment had too few rounds";
    return is_noise_unknown
               ? "nothing could be judged: the noise is unknown, so record more commits or "
                 "repeated runs"
               : "nothing could be judged: no benchmark has an earlier result, so measure another "
                 "commit";
}

/* A benchmark that began inside a range is judged by its history, though it has no older end. */
static const char *why_question_unjudged(const PhGateQuestion *question,
                                         const PhJudgement *judgement)
{
    if (judgement->with_baselines && !why_nothing_judged(judgement->with_baselines, true))
        return NULL;
    return why_nothing_judged(judgement->pairs, !question->from);
}

/* The worst benchmark's reason, and how many more have one; NULL if none has. */
static const char *sum_up(PhArena *arena, const PhGateQuestion *question,
                          const PhJudgement *judgement, bool of_failures)
{
    const PhChange *worst = judgement->changes->len > 0 ? judgement->changes->pdata[0] : NULL;
    const PhComparison *first = NULL;
    size_t count = 0;
    for (guint i = 0; i < judgement->pairs->len; i++) {
        const PhComparedPair *pair = judgement->pairs->pdata[i];
        if ((of_failures ? pair->comparison.failure : pair->comparison.unjudged) &&
            (count++ == 0 || (worst && worst->benchmark == ph_pair_benchmark(&pair->pair))))
            first = &pair->comparison;
    }
    if (!first)
        return NULL;
    const bool names_machine =
        question->names_machines && !g_str_equal(first->machine, PH_DEFAULT_MACHINE);
    const char *more = count > 1 ? ph_arena_printf(arena, "; and %zu more", count - 1) : "";
    return ph_arena_printf(arena, "%s%s%s %s%s", first->benchmark, names_machine ? " on " : "",
                           names_machine ? first->machine : "",
                           of_failures ? first->failure : first->unjudged, more);
}

PhGate ph_gate(PhArena *arena, const PhGateQuestion *question, const PhJudgement *judgement)
{
    const bool allows_missing = question->request->allow_missing;
    const PhRule *unchecked = question->ignores_budgets
                                  ? NULL
                                  : ph_check_budgets(arena, question->request, judgement->pairs);
    tell_pairs(arena, judgement);
    if (!allows_missing)
        tell_missing(judgement);

    const char *wrong_side = why_wrong_side(arena, question);
    if (wrong_side)
        return (PhGate){PH_GATE_UNJUDGED, wrong_side, wrong_side};
    const char *unjudged =
        unchecked && !allows_missing
            ? ph_arena_printf(
                  arena,
                  "the budget of [%s] needs %s, which was not measured (see --allow-missing)",
                  unchecked->name, unchecked->metric)
            : why_question_unjudged(question, judgement);
    const char *missing = sum_up(arena, question, judgement, false);
    if (missing || unjudged)
        return (PhGate){PH_GATE_UNJUDGED, missing ? missing : unjudged, unjudged};

    const char *failure = sum_up(arena, question, judgement, true);
    if (failure && question->from && question->from->distance > 0)
        failure = ph_arena_printf(arena, "%s (the older side's results are from %s back)", failure,
                                  ph_text_count(question->from->distance, "commit").text);
    return (PhGate){failure ? PH_GATE_FAILED : PH_GATE_PASSED, failure};
}
