/* What a report says once: a shift of the whole machine, what cannot be judged, what to do next. */
#include "draft.h"

#include "perfhist/text.h"

#include <math.h>

/* Fewer benchmarks than this can move together by sharing code. */
#define LEAST_SHIFTED 3
/* "About the same amount": within this factor of their median. */
#define SHIFT_SPREAD 1.5
/* Comparing every removed name with every added one is quadratic, so only a few are tried. */
#define MOST_RENAME_HINTS 5

/* How many of the logarithms of ratios are about the same, which is `*typical`. */
static size_t count_alike(const GArray *changes, double *typical)
{
    size_t count = 0;
    if (changes->len > 0)
        *typical = ph_median(&g_array_index(changes, double, 0), changes->len);
    for (guint i = 0; i < changes->len; i++) {
        const double multiple = g_array_index(changes, double, i) / *typical;
        count += multiple >= 1 / SHIFT_SPREAD && multiple <= SHIFT_SPREAD;
    }
    return count;
}

static bool note_shift(PhSession *session, const char *machine, const GArray *changes,
                       size_t measured, const PhCommit *commit)
{
    double typical = 0;
    const size_t alike = count_alike(changes, &typical);
    if (alike < LEAST_SHIFTED || alike * 2 <= measured)
        return false;
    const bool is_named = !g_str_equal(machine, PH_DEFAULT_MACHINE);
    ph_session_note(session,
                    "%zu of %zu benchmarks%s%s moved together by about %s%s%s: the machine or "
                    "toolchain is the likely cause.",
                    alike, measured, is_named ? " on " : "", is_named ? machine : "",
                    ph_text_change(100 * expm1(typical)).text, commit ? " at " : "",
                    commit ? commit->short_id : "");
    return true;
}

static size_t count_measured_across(const PhDataset *dataset, uint32_t position)
{
    size_t count = 0;
    for (guint i = 0; i < dataset->tracks->len; i++) {
        const GArray *positions = ((const PhTrack *)dataset->tracks->pdata[i])->positions;
        count += ph_position_at(positions, 0) < position && ph_last_position(positions) >= position;
    }
    return count;
}

static int by_machine_and_position(const void *left, const void *right)
{
    const PhFound *a = *(const PhFound *const *)left;
    const PhFound *b = *(const PhFound *const *)right;
    const int order = strcmp(a->finding.machine, b->finding.machine);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

/* Steps count as together when each is at most one result after the first. */
static size_t count_together(const GPtrArray *steps, guint first, GArray *changes)
{
    const PhFound *start = steps->pdata[first];
    g_array_set_size(changes, 0);
    for (guint i = first; i < steps->len; i++) {
        const PhFound *step = steps->pdata[i];
        if (step->dataset != start->dataset || step->previous > start->position)
            break;
        const double sign = step->finding.status == PH_STATUS_REGRESSION ? 1 : -1;
        const double change = sign * fabs(log(step->change.after / step->change.before));
        g_array_append_val(changes, change);
    }
    return changes->len;
}

static void note_shifts_in_history(PhSession *session, const GArray *found)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (guint i = 0; i < found->len; i++) {
        PhFound *one = &g_array_index(found, PhFound, i);
        if (one->finding.kind == PH_CHANGE_STEP && one->change.before > 0 &&
            one->change.after > 0 && g_str_equal(one->finding.family, PH_FAMILY_TIME))
            g_ptr_array_add(steps, one);
    }
    g_ptr_array_sort(steps, by_machine_and_position);
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < steps->len; i++) {
        if (i > 0 && by_machine_and_position(&steps->pdata[i - 1], &steps->pdata[i]) == 0)
            continue;
        const size_t count = count_together(steps, i, changes);
        const PhFound *middle = steps->pdata[i + count / 2];
        if (count >= LEAST_SHIFTED &&
            note_shift(session, middle->finding.machine, changes,
                       count_measured_across(middle->dataset, middle->position),
                       middle->finding.commit))
            i += count - 1;
    }
}

/* The rows are still in order of machine. */
static void note_shifts_in_rows(PhSession *session, const GArray *rows)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(double));
    size_t measured = 0;
    for (guint i = 0; i < rows->len; i++) {
        const PhRow *row = &g_array_index(rows, PhRow, i);
        const char *machine = row->comparison.machine;
        const double change = log(row->time_ratio);
        measured += !isnan(change);
        if (!isnan(change) && ph_status_has_moved(row->comparison.status))
            g_array_append_val(changes, change);
        if (i + 1 < rows->len && g_str_equal(row[1].comparison.machine, machine))
            continue;
        note_shift(session, machine, changes, measured, NULL);
        g_array_set_size(changes, 0);
        measured = 0;
    }
}

static GPtrArray *names_with(const GArray *rows, PhStatus status)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++)
        if (g_array_index(rows, PhRow, i).comparison.status == status)
            g_ptr_array_add(names, (void *)g_array_index(rows, PhRow, i).comparison.benchmark);
    return names;
}

/* In a history with an open start, a benchmark counts as new if it began as another ended. */
static GPtrArray *names_new_since(const GArray *rows, const PhComparison *removed)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++) {
        const PhComparison *row = &g_array_index(rows, PhRow, i).comparison;
        const PhChart *old = removed->chart;
        const bool began_later = old && row->chart && row->chart->line == old->line &&
                                 row->chart->positions[0] > old->positions[old->count - 1];
        if (g_str_equal(row->machine, removed->machine) &&
            (row->status == PH_STATUS_ADDED || (began_later && row->status != PH_STATUS_REMOVED)))
            g_ptr_array_add(names, (void *)row->benchmark);
    }
    return names;
}

static void note_renames(PhSession *session, const GArray *rows)
{
    for (guint i = 0, tried = 0; i < rows->len && tried < MOST_RENAME_HINTS; i++) {
        const PhComparison *row = &g_array_index(rows, PhRow, i).comparison;
        if (row->status != PH_STATUS_REMOVED || !row->before)
            continue;
        tried++;
        g_autoptr(GPtrArray) added = names_new_since(rows, row);
        const char *similar = ph_text_nearest(row->benchmark, added);
        if (!similar)
            continue;
        g_autofree char *old_name = g_shell_quote(row->benchmark);
        g_autofree char *new_name = g_shell_quote(similar);
        ph_session_note(session, "If %s was renamed, `perfhist rename %s %s` keeps its history.",
                        row->benchmark, old_name, new_name);
    }
}

static void note_unknown_noise(PhSession *session, const GArray *rows)
{
    size_t lost = 0;
    for (guint i = 0; i < rows->len; i++)
        lost += g_array_index(rows, PhRow, i).lost_its_costs;
    g_autoptr(GPtrArray) inconclusive = names_with(rows, PH_STATUS_INCONCLUSIVE);
    if (inconclusive->len > lost)
        ph_session_note(session,
                        "%s cannot be judged yet, as the noise is unknown: record several runs of "
                        "each side (perf stat -r 5, or repeats with --append), or more commits.",
                        ph_text_count(inconclusive->len - lost, "benchmark").text);
    if (lost > 0)
        ph_session_note(
            session,
            "%s cannot be judged, as the two sides share no measure of time: measure both with "
            "the same tool, events and privileges.",
            ph_text_count(lost, "benchmark").text);
}

static void note_short_histories(PhSession *session, const GArray *rows)
{
    size_t count = 0;
    for (guint i = 0; i < rows->len; i++) {
        const PhRow *row = &g_array_index(rows, PhRow, i);
        const PhStatus status = row->comparison.status;
        count += row->series->fit && row->series->fit->too_short && status != PH_STATUS_REMOVED &&
                 status != PH_STATUS_INCONCLUSIVE;
    }
    if (count > 0)
        ph_session_note(session,
                        "Too few results so far for %s: only an obvious change can be found, and "
                        "a smaller one cannot be judged yet.",
                        ph_text_count(count, "benchmark").text);
}

static void note_profiles(PhSession *session, const PhDraft *draft)
{
    bool has_regression = false;
    bool has_functions = false;
    bool lacks_clone = false;
    for (guint i = 0; i < draft->found->len + draft->rows->len; i++) {
        const bool is_finding = i < draft->found->len;
        const PhFinding *finding =
            is_finding ? &g_array_index(draft->found, PhFound, i).finding : NULL;
        const PhComparison *row =
            is_finding ? NULL
                       : &g_array_index(draft->rows, PhRow, i - draft->found->len).comparison;
        const PhEvidence *evidence = is_finding ? &finding->evidence : &row->evidence;
        has_regression |= is_finding ? ph_finding_is_open(finding) : row->failure != NULL;
        has_functions |= evidence->attribution_count > 0;
        lacks_clone |=
            evidence->attribution_count > 0 && evidence->bisect && !session->request->git;
    }
    if (has_regression && !has_functions)
        ph_session_note(session, "To see which functions changed, ingest a profile of each side "
                                 "(cachegrind, callgrind or perf record).");
    if (lacks_clone)
        ph_session_note(session, "Run this in a clone to rank the suspects by what they touched.");
}

void ph_add_notes(PhSession *session, const PhDraft *draft)
{
    if (draft->report.kind == PH_REPORT_HISTORY) {
        note_shifts_in_history(session, draft->found);
        note_short_histories(session, draft->rows);
    } else {
        note_shifts_in_rows(session, draft->rows);
    }
    note_unknown_noise(session, draft->rows);
    note_renames(session, draft->rows);
    note_profiles(session, draft);
}
