/*
 * The acceptance rule: a change is accepted when the acceptances at its commits add up to its size.
 *
 * An acceptance is tied to a machine, benchmark, family and span of commits, and not to an id, so
 * it survives a rename and follows a step that more results shift. A line in a commit's message is
 * an acceptance at that commit, for every machine and family. Sizes are magnitudes of log
 * ratios, which add up and are the same for a time and for its rate.
 */
#include "internal.h"

#include "perfhist/multimap.h"

#include <math.h>

/* An accepted size was an estimate, perhaps from one result: this much more is still the same. */
#define SIZE_SLACK 1.1
#define NOISE_SLACK_DEVIATIONS 3.0
/* So that a change of exactly the limit is not lost to rounding. */
#define ROUNDING_SLACK 1e-9

/* A decision, placed in the window of the benchmark that it is about. */
typedef struct {
    const PhDecision *decision;
    const char *id;    /* its target, as renames have changed that */
    PhCommitSpan span; /* `last` is PH_NOWHERE if the window lacks its commit */
    bool is_spent;     /* the change points that it was given for have all recovered */
} Acceptance;

typedef struct {
    const PhTrailer *trailer;
    size_t position;
} PlacedTrailer;

static char *key_of(const char *machine, const char *benchmark)
{
    return g_strjoin("\n", machine, benchmark, NULL);
}

void ph_index_acceptances(PhJudge *judge, const GArray *acceptances)
{
    for (guint i = 0; acceptances && i < acceptances->len; i++) {
        PhDecision *decision = &g_array_index(acceptances, PhDecision, i);
        g_autofree char *key = key_of(decision->machine, decision->benchmark);
        GPtrArray *list = g_hash_table_lookup(judge->acceptances, key);
        if (!list) {
            list = g_ptr_array_new();
            g_hash_table_insert(judge->acceptances, g_steal_pointer(&key), list);
        }
        g_ptr_array_add(list, decision);
    }
}

static const char *commit_of(const PhPoints *side)
{
    const PhSeries *series = side->series;
    return series->benchmark->dataset->window->commits[series->positions.at[side->end - 1]]->id;
}

PhDecision ph_change_acceptance(const PhChange *change, const char *target, const char *note)
{
    const PhFinding *finding = &change->finding;
    const bool has_sides = change->found_by != PH_BY_CHANGE_POINT;
    return (PhDecision){
        .kind = PH_DECISION_ACCEPT,
        .target = target,
        .outcome = note,
        .machine = finding->machine,
        .benchmark = finding->benchmark,
        .family = finding->family,
        .previous = has_sides ? commit_of(&change->before) : finding->previous->id,
        .commit = has_sides ? commit_of(&change->after) : finding->commit->id,
        .metric = finding->metric,
        .before = finding->before,
        .after = finding->after,
    };
}

/* As a share of the level before; from zero, as it is. */
static double relative(double amount, double before)
{
    return fabs(amount) / (before == 0 ? 1 : fabs(before));
}

static double size_of(double before, double after)
{
    return before > 0 && after > 0 ? fabs(log(after / before))
                                   : log1p(relative(after - before, before));
}

static double size_of_change(const PhChange *change)
{
    return size_of(change->finding.before, change->finding.after);
}

static double with_slack(double size, const PhChange *change)
{
    return log1p(SIZE_SLACK * expm1(size) +
                 NOISE_SLACK_DEVIATIONS * relative(change->noise, change->finding.before));
}

bool ph_is_within_size_of(const PhChange *change, const PhChange *other)
{
    return size_of_change(change) <= with_slack(size_of_change(other), change);
}

/* A rate that falls by 20% takes 25% longer, but a limit is written as reports show it. */
static double size_of_limit(double limit_pct, const PhFinding *finding)
{
    if (finding->after > finding->before || finding->before <= 0 || finding->after <= 0)
        return log1p(limit_pct / 100);
    return limit_pct < 100 ? -log1p(-limit_pct / 100) : INFINITY;
}

double ph_change_limit_pct(const PhChange *change)
{
    const PhFinding *finding = &change->finding;
    const double size = with_slack(size_of_change(change), change);
    if (finding->before == 0)
        return INFINITY;
    return finding->after < finding->before && finding->after > 0 ? -100 * expm1(-size)
                                                                  : 100 * expm1(size);
}

static const GArray *trailers_in(PhJudge *judge, const PhWindow *window)
{
    GArray *placed = g_hash_table_lookup(judge->trailers, window);
    if (placed)
        return placed;
    placed = g_array_new(FALSE, FALSE, sizeof(PlacedTrailer));
    g_hash_table_insert(judge->trailers, (void *)window, placed);
    for (size_t position = 0; position < window->length; position++) {
        size_t count = 0;
        const PhTrailer *trailers = ph_node_trailers(judge->arena, window->nodes[position], &count);
        for (size_t i = 0; i < count; i++)
            g_array_append_vals(placed, &(PlacedTrailer){&trailers[i], position}, 1);
    }
    return placed;
}

static Acceptance place(PhArena *arena, const PhDecision *decision, const PhWindow *window)
{
    const size_t last = ph_window_position_of_id(window, decision->commit);
    const size_t previous = ph_window_position_of_id(window, decision->previous);
    return (Acceptance){decision,
                        ph_id_after_renames(arena, decision, window),
                        {previous < last ? previous + 1 : last, last}};
}

static bool names(const Acceptance *acceptance, const PhChange *change)
{
    return g_strcmp0(acceptance->decision->target, change->finding.id) == 0 ||
           g_strcmp0(acceptance->id, change->finding.id) == 0;
}

static bool goes_the_same_way(const PhDecision *decision, const PhFinding *finding)
{
    return !g_str_equal(decision->metric, finding->metric) ||
           (decision->after > decision->before) == (finding->after > finding->before);
}

/*
 * Reports that end at different commits estimate one change differently. Whoever accepted its id
 * accepted it on all the results stored by then, so its size is only tested once there are newer.
 */
static bool was_seen(const Acceptance *acceptance, const PhChange *change)
{
    for (size_t point = change->after.end; point-- > change->after.first;)
        if (ph_series_batch(change->after.series, point)->ingested > acceptance->decision->decided)
            return false;
    return names(acceptance, change);
}

/* One whose size is not known accepts only what was seen under its id. */
static bool has_size(const Acceptance *acceptance)
{
    return acceptance->decision->before != acceptance->decision->after;
}

static int by_last_commit(const void *left, const void *right)
{
    const size_t a = (*(const Acceptance *const *)left)->span.last;
    const size_t b = (*(const Acceptance *const *)right)->span.last;
    return (a > b) - (a < b);
}

/* The largest sum of sizes over disjoint acceptances. Overlapping ones accept the same change. */
static double total_size(GPtrArray *acceptances)
{
    g_ptr_array_sort(acceptances, by_last_commit);
    g_autofree double *best = g_new0(double, acceptances->len + 1); /* among the first i */
    for (guint i = 0; i < acceptances->len; i++) {
        const Acceptance *acceptance = acceptances->pdata[i];
        guint apart = i;
        while (apart > 0 && ph_spans_overlap(((Acceptance *)acceptances->pdata[apart - 1])->span,
                                             acceptance->span))
            apart--;
        const double size = size_of(acceptance->decision->before, acceptance->decision->after);
        best[i + 1] = fmax(best[i], best[apart] + size);
    }
    return best[acceptances->len];
}

/* What is accepted at one change's commits. */
typedef struct {
    PhChange *change;
    GPtrArray *acceptances; /* Acceptance, oldest first; or NULL */
    const GArray *trailers; /* PlacedTrailer: all that match the benchmark */
    size_t first_unlimited; /* the position from which those without a limit count */
} Allowance;

/* The rule itself. A limit in a commit message was chosen and not estimated, so it has no slack. */
static void decide(const Allowance *allowance)
{
    PhChange *change = allowance->change;
    const PhDecision *newest = NULL;
    const char *note = NULL;
    double size = -1; /* while nothing accepts any of it */
    for (guint i = 0; allowance->acceptances && i < allowance->acceptances->len; i++) {
        const Acceptance *acceptance = allowance->acceptances->pdata[i];
        if (!has_size(acceptance) && !was_seen(acceptance, change))
            continue;
        newest = acceptance->decision;
        note = *newest->outcome ? newest->outcome : NULL;
        size = was_seen(acceptance, change) ? INFINITY : size;
    }
    if (newest)
        size = fmax(size, with_slack(total_size(allowance->acceptances), change));
    for (guint i = 0; i < allowance->trailers->len; i++) {
        const PlacedTrailer *placed = &g_array_index(allowance->trailers, PlacedTrailer, i);
        const size_t first =
            isinf(placed->trailer->limit_pct) ? allowance->first_unlimited : change->range.first;
        if (placed->position < first || placed->position > change->range.last ||
            change->finding.status != PH_STATUS_REGRESSION)
            continue;
        size = fmax(size, 0) + size_of_limit(placed->trailer->limit_pct, &change->finding);
        note = note ? note : placed->trailer->reason;
    }
    if (size_of_change(change) > size + ROUNDING_SLACK)
        return;
    change->acceptance = newest;
    change->finding.accepted = true;
    change->finding.note = note;
}

static GPtrArray *find_recipients(const Acceptance *acceptance, const GPtrArray *change_points)
{
    PhChange *named = ph_change_with_id(change_points, acceptance->id);
    if (!named && acceptance->span.last != PH_NOWHERE)
        return ph_changes_at(change_points, acceptance->decision->family, acceptance->span);
    GPtrArray *recipients = g_ptr_array_new();
    if (named)
        g_ptr_array_add(recipients, named);
    return recipients;
}

/* Adds the acceptance to the lists, in `given`, of the change points that it is for. */
static void give(Acceptance *acceptance, const GPtrArray *change_points, GHashTable *given)
{
    g_autoptr(GPtrArray) recipients = find_recipients(acceptance, change_points);
    acceptance->is_spent = recipients->len > 0;
    for (guint i = 0; i < recipients->len; i++) {
        PhChange *change = recipients->pdata[i];
        acceptance->is_spent &= change->finding.recovered != NULL;
        if (change->finding.status != PH_STATUS_IMPROVEMENT &&
            (names(acceptance, change) ||
             goes_the_same_way(acceptance->decision, &change->finding)))
            g_ptr_array_add(ph_multimap_values(given, change), acceptance);
    }
}

/* The open change points of a comparison's family between its sides. */
static GPtrArray *open_between(const PhChange *compared, const GPtrArray *change_points)
{
    GPtrArray *open = g_ptr_array_new();
    for (guint i = 0; i < change_points->len; i++) {
        PhChange *other = change_points->pdata[i];
        if (ph_finding_is_open(&other->finding) &&
            g_str_equal(other->finding.family, compared->finding.family) &&
            ph_spans_overlap(other->place, compared->range))
            g_ptr_array_add(open, other);
    }
    return open;
}

static bool counts_for(const Acceptance *acceptance, const PhChange *compared,
                       const GPtrArray *open)
{
    const PhDecision *decision = acceptance->decision;
    if (acceptance->is_spent || acceptance->span.last == PH_NOWHERE ||
        compared->range.first > compared->range.last ||
        !ph_spans_overlap(acceptance->span, compared->range) ||
        !g_str_equal(decision->family, compared->finding.family) ||
        !goes_the_same_way(decision, &compared->finding))
        return false;
    for (guint i = 0; i < open->len; i++)
        if (!ph_spans_overlap(((const PhChange *)open->pdata[i])->place, acceptance->span))
            return false;
    return true;
}

/*
 * An acceptance between two compared commits must not hide another regression between them. Nor
 * may a line without a limit hide a later one, though it may follow the one that it accepts.
 */
static void decide_compared(PhChange *compared, const GArray *acceptances, const GArray *trailers,
                            const GPtrArray *change_points)
{
    g_autoptr(GPtrArray) open = open_between(compared, change_points);
    g_autoptr(GPtrArray) counted = g_ptr_array_new();
    for (guint i = 0; i < acceptances->len; i++) {
        Acceptance *acceptance = &g_array_index(acceptances, Acceptance, i);
        if (names(acceptance, compared) || counts_for(acceptance, compared, open))
            g_ptr_array_add(counted, acceptance);
    }
    size_t first = compared->range.first;
    for (guint i = 0; i < open->len; i++)
        first = MAX(first, ((const PhChange *)open->pdata[i])->range.first);
    decide(&(Allowance){compared, counted, trailers, first});
}

/* An accepted change point goes by the id that was accepted, unless that names another change. */
static void keep_accepted_ids(const GPtrArray *change_points, const GPtrArray *compared)
{
    for (guint i = 0; i < change_points->len; i++) {
        PhChange *change = change_points->pdata[i];
        const PhDecision *decision = change->acceptance;
        if (decision && strlen(decision->target) == PH_ID_DIGITS &&
            !ph_change_with_id(change_points, decision->target) &&
            !ph_change_with_id(compared, decision->target))
            change->finding.id = decision->target;
    }
}

static GArray *trailers_of(PhJudge *judge, const PhBenchmark *benchmark)
{
    const GArray *all = trailers_in(judge, benchmark->dataset->window);
    GArray *matching = g_array_new(FALSE, FALSE, sizeof(PlacedTrailer));
    for (guint i = 0; i < all->len; i++) {
        const PlacedTrailer *placed = &g_array_index(all, PlacedTrailer, i);
        if (ph_trailer_matches(placed->trailer, benchmark->dataset->request->store,
                               benchmark->name))
            g_array_append_val(matching, *placed);
    }
    return matching;
}

static GArray *acceptances_of(const PhJudge *judge, const PhBenchmark *benchmark)
{
    g_autofree char *key = key_of(benchmark->dataset->machine, benchmark->name);
    const GPtrArray *decisions = g_hash_table_lookup(judge->acceptances, key);
    GArray *acceptances = g_array_new(FALSE, FALSE, sizeof(Acceptance));
    for (guint i = 0; decisions && i < decisions->len; i++) {
        const Acceptance acceptance =
            place(judge->arena, decisions->pdata[i], benchmark->dataset->window);
        g_array_append_val(acceptances, acceptance);
    }
    return acceptances;
}

void ph_apply_acceptances(PhJudge *judge, const PhBenchmark *benchmark, GPtrArray *change_points,
                          GPtrArray *compared)
{
    g_autoptr(GArray) acceptances = acceptances_of(judge, benchmark);
    g_autoptr(GArray) trailers = trailers_of(judge, benchmark);
    g_autoptr(GHashTable) given = ph_multimap_new(NULL, NULL);
    for (guint i = 0; i < acceptances->len; i++)
        give(&g_array_index(acceptances, Acceptance, i), change_points, given);
    for (guint i = 0; i < change_points->len; i++) {
        PhChange *change = change_points->pdata[i];
        decide(&(Allowance){change, g_hash_table_lookup(given, change), trailers,
                            change->range.first});
    }
    for (guint i = 0; i < compared->len; i++) {
        PhChange *change = compared->pdata[i];
        if (change->finding.id && change->finding.status != PH_STATUS_IMPROVEMENT)
            decide_compared(change, acceptances, trailers, change_points);
    }
    keep_accepted_ids(change_points, compared);
}
