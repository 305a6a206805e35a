/* Which results are compared with which, and what counts as missing. */
#include "internal.h"

static const PhSnapshot missing = {0};

/* The benchmark's newest results at or before a position. `benchmark` may be NULL. */
static PhSnapshot snapshot_until(const PhBenchmark *benchmark, size_t position)
{
    const size_t count = benchmark ? ph_positions_before(benchmark->positions, position + 1) : 0;
    return count > 0 ? (PhSnapshot){benchmark, benchmark->positions.at[count - 1]} : missing;
}

static PhSnapshot newest_of(const PhBenchmark *benchmark)
{
    return (PhSnapshot){benchmark, ph_last_position(benchmark->positions)};
}

static bool is_at(PhSnapshot snapshot, size_t position)
{
    return snapshot.benchmark && snapshot.position == position;
}

/* `fork` is the first new position, should the older side lie off the newer one's chain. */
static void add_pair(GArray *pairs, PhSnapshot before, PhSnapshot after, size_t fork)
{
    PhPair pair = {before, after, fork};
    if (before.benchmark && after.benchmark) {
        const PhNode *node = before.benchmark->dataset->window->nodes[before.position];
        const size_t position = ph_window_position(after.benchmark->dataset->window, node);
        if (position != PH_NOWHERE)
            pair.first_new = position + 1;
        pair.first_new = MIN(pair.first_new, after.position + 1);
    }
    g_array_append_val(pairs, pair);
}

static void add_removed(GArray *pairs, PhSnapshot before, bool is_missed)
{
    const PhPair pair = {.before = before, .is_missed = is_missed};
    g_array_append_val(pairs, pair);
}

/* The last of the positions before `end`; PH_NOWHERE if there is none. */
static size_t last_before(PhPositions positions, size_t end)
{
    const size_t count = ph_positions_before(positions, end);
    return count > 0 ? positions.at[count - 1] : PH_NOWHERE;
}

/* In measured commits, as the number of commits between two nightlies says nothing. */
static size_t longest_pause(const PhBenchmark *benchmark)
{
    const PhPositions measured = benchmark->dataset->window->measured;
    size_t longest = 1;
    for (size_t i = 1; i < benchmark->positions.count; i++)
        longest = MAX(longest, ph_positions_before(measured, benchmark->positions.at[i]) -
                                   ph_positions_before(measured, benchmark->positions.at[i - 1]));
    return longest;
}

PhPresence ph_presence(const PhBenchmark *benchmark)
{
    const PhDataset *dataset = benchmark->dataset;
    const PhPositions measured = dataset->window->measured;
    const size_t end = dataset->window->length - 1;
    const size_t last = ph_last_position(benchmark->positions);
    if (last == end)
        return PH_PRESENT;
    const bool machine_is_active =
        ph_last_position(dataset->positions) >= last_before(measured, end);
    if (machine_is_active && last == last_before(dataset->positions, end))
        return PH_MISSED;
    const size_t pause = measured.count - ph_positions_before(measured, last + 1);
    return pause < longest_pause(benchmark) ? PH_PAUSED : PH_RETIRED;
}

static bool is_of_one_job(PhSnapshot before, PhSnapshot after)
{
    const GPtrArray *series = after.benchmark->series;
    for (guint i = 0; i < series->len; i++) {
        PhPoints older = ph_own_points(&before, series->pdata[i]);
        PhPoints newer = ph_own_points(&after, series->pdata[i]);
        if (older.series && newer.series && ph_narrow_to_job(&older, &newer))
            return true;
    }
    return false;
}

/* The result before the newest one. While a step is unconfirmed, the result before that step. */
static PhSnapshot find_baseline(PhJudge *judge, const PhBenchmark *benchmark)
{
    const size_t newest = ph_last_position(benchmark->positions);
    const PhSnapshot previous = newest > 0 ? snapshot_until(benchmark, newest - 1) : missing;
    if (previous.benchmark && is_of_one_job(previous, newest_of(benchmark)))
        return previous;
    size_t start = newest;
    const GPtrArray *changes = ph_change_points(judge, benchmark);
    for (guint i = 0; i < changes->len; i++) {
        const PhChange *change = changes->pdata[i];
        if (ph_change_is_news(change))
            start = MIN(start, change->place.first);
    }
    return start > 0 ? snapshot_until(benchmark, start - 1) : missing;
}

void ph_pair_with_baselines(PhJudge *judge, const PhDataset *dataset, GArray *pairs)
{
    for (guint i = 0; i < dataset->benchmarks->len; i++) {
        const PhBenchmark *benchmark = dataset->benchmarks->pdata[i];
        if (!benchmark->is_selected)
            continue;
        const PhPresence presence = ph_presence(benchmark);
        if (presence == PH_PRESENT)
            add_pair(pairs, find_baseline(judge, benchmark), newest_of(benchmark), 0);
        else if (presence == PH_MISSED)
            add_removed(pairs, newest_of(benchmark), true);
    }
}

/* The end of the first level; where nothing changed, a result with some history behind it. */
static PhSnapshot find_first_level(PhJudge *judge, const PhBenchmark *benchmark)
{
    const PhPositions positions = benchmark->positions;
    if (positions.count < 2)
        return missing;
    const GPtrArray *changes = ph_change_points(judge, benchmark);
    size_t position = changes->len > 0
                          ? PH_NOWHERE
                          : positions.at[MIN((positions.count - 1) / 2, PH_HISTORY_WINDOW)];
    for (guint i = 0; i < changes->len; i++)
        position = MIN(position, ((const PhChange *)changes->pdata[i])->place.first - 1);
    return (PhSnapshot){benchmark, (uint32_t)position};
}

/* Whether any series that was loaded has a point there. A range loads only the costs. */
static bool has_points(PhSnapshot snapshot)
{
    for (guint i = 0; snapshot.benchmark && i < snapshot.benchmark->series->len; i++)
        if (ph_own_points(&snapshot, snapshot.benchmark->series->pdata[i]).series)
            return true;
    return false;
}

/* The newest results from `start` on that have points, or else the newest of all. */
static PhSnapshot newest_with_points(const PhBenchmark *benchmark, size_t start)
{
    const PhPositions positions = benchmark->positions;
    for (size_t i = positions.count; i-- > 0 && positions.at[i] >= start;)
        if (has_points((PhSnapshot){benchmark, positions.at[i]}))
            return (PhSnapshot){benchmark, positions.at[i]};
    return newest_of(benchmark);
}

void ph_pair_range_ends(PhJudge *judge, const PhDataset *dataset, size_t start,
                        const PhDataset *from, size_t from_position, GArray *pairs)
{
    for (guint i = 0; i < dataset->benchmarks->len; i++) {
        const PhBenchmark *benchmark = dataset->benchmarks->pdata[i];
        if (!benchmark->is_selected)
            continue;
        const PhSnapshot earlier =
            from ? snapshot_until(ph_dataset_benchmark(from, benchmark->name), from_position)
                 : find_first_level(judge, benchmark);
        const PhPresence presence = ph_presence(benchmark);
        const bool is_measured = presence == PH_PRESENT || presence == PH_PAUSED;
        /* A pair without points would be dropped, and the gate needs one for each change. */
        const PhSnapshot newest = is_measured && has_points(earlier)
                                      ? newest_of(benchmark)
                                      : newest_with_points(benchmark, start);
        const bool is_in_range = newest.position >= start;
        if (is_in_range && is_measured)
            add_pair(pairs, earlier, newest, start);
        else if (is_in_range || presence == PH_MISSED || is_at(earlier, from_position))
            add_removed(pairs, newest, presence == PH_MISSED);
    }
}

/* The newest results of each benchmark that a side selects, by name. */
static GArray *list_snapshots(const PhResultsAt *side, guint machine)
{
    GArray *snapshots = g_array_new(FALSE, FALSE, sizeof(PhSnapshot));
    const PhDataset *dataset = side ? side->results->datasets->pdata[machine] : NULL;
    for (guint i = 0; dataset && i < dataset->benchmarks->len; i++) {
        const PhBenchmark *benchmark = dataset->benchmarks->pdata[i];
        const PhSnapshot snapshot = snapshot_until(benchmark, side->position);
        if (snapshot.benchmark && benchmark->is_selected &&
            (!side->benchmark || g_str_equal(side->benchmark, benchmark->name)))
            g_array_append_val(snapshots, snapshot);
    }
    return snapshots;
}

static PhSnapshot namesake(const PhResultsAt *side, guint machine, PhSnapshot like)
{
    const char *name = like.benchmark->name;
    if (!side || (side->benchmark && !g_str_equal(side->benchmark, name)))
        return missing;
    return snapshot_until(ph_dataset_benchmark(side->results->datasets->pdata[machine], name),
                          side->position);
}

/* Earlier results may stand in for the older side, and never for the newer. */
static void pair_machine(const PhResultsAt *before, const PhResultsAt *after, guint machine,
                         size_t first_new, GArray *pairs)
{
    g_autoptr(GArray) older = list_snapshots(before, machine);
    g_autoptr(GArray) newer = list_snapshots(after, machine);
    if (older->len == 1 && newer->len == 1 && !(before->is_revision && after->is_revision) &&
        is_at(g_array_index(newer, PhSnapshot, 0), after->position)) {
        add_pair(pairs, g_array_index(older, PhSnapshot, 0), g_array_index(newer, PhSnapshot, 0),
                 first_new);
        return;
    }
    for (guint i = 0; i < newer->len; i++) {
        const PhSnapshot later = g_array_index(newer, PhSnapshot, i);
        const PhSnapshot earlier = namesake(before, machine, later);
        if (is_at(later, after->position) && (earlier.benchmark || !before || !before->benchmark))
            add_pair(pairs, earlier, later, first_new);
    }
    for (guint i = 0; i < older->len && !after->benchmark; i++) {
        const PhSnapshot earlier = g_array_index(older, PhSnapshot, i);
        if (is_at(earlier, before->position) &&
            !is_at(namesake(after, machine, earlier), after->position))
            add_removed(pairs, earlier, true);
    }
}

void ph_pair_sides(const PhResultsAt *before, const PhResultsAt *after, size_t first_new,
                   GArray *pairs)
{
    g_assert(!before || before->results->datasets->len == after->results->datasets->len);
    for (guint machine = 0; machine < after->results->datasets->len; machine++)
        pair_machine(before, after, machine, first_new, pairs);
}
