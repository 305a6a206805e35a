/*
 * Ids. A report stores nothing, so an id is a hash of what names the change, and `accept` finds the
 * change again by trying the stored names. Released ids must stay as they are.
 */
#include "internal.h"

/* An id still names a finding that has moved by this many results, unless its count is exact. */
#define LEAST_ID_REACH 3

static PhChangeId hash(const char *key)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, key, -1);
    PhChangeId id;
    g_strlcpy(id.text, digest, sizeof id.text);
    return id;
}

PhChangeId ph_change_id(const PhChangeName *name)
{
    g_autofree char *key =
        g_strjoin("\n", name->machine, name->benchmark, name->family, name->commit, NULL);
    return hash(key);
}

PhChangeId ph_older_side_id(const char *commit)
{
    return hash(commit);
}

static PhChangeId id_at(const PhChange *change, const char *commit)
{
    const PhFinding *finding = &change->finding;
    return ph_change_id(
        &(PhChangeName){finding->machine, finding->benchmark, finding->family, commit});
}

const char *ph_change_point_id(PhArena *arena, const PhChange *change)
{
    const char *commit = change->finding.commit->id;
    if (change->place.first <= change->place.last)
        return ph_arena_copy(arena, id_at(change, commit).text);
    /* The batches of one commit can hold several changes. */
    const size_t first_batch =
        ph_positions_before(change->after.series->positions, change->place.last);
    g_autofree char *batch = g_strdup_printf("%s\n%zu", commit, change->after.first - first_batch);
    return ph_arena_copy(arena, id_at(change, batch).text);
}

/* The first regression keeps the plain id, as it is the one that `accept` must be able to trace. */
void ph_make_ids_unique(PhArena *arena, const GPtrArray *change_points)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (int regressions = 1; regressions >= 0; regressions--) {
        for (guint i = 0; i < change_points->len; i++) {
            PhFinding *finding = &((PhChange *)change_points->pdata[i])->finding;
            if ((finding->status == PH_STATUS_REGRESSION) != regressions)
                continue;
            while (g_hash_table_contains(ids, finding->id)) {
                const PhChangeName name = {finding->machine, finding->benchmark, finding->metric,
                                           finding->id};
                finding->id = ph_arena_copy(arena, ph_change_id(&name).text);
            }
            g_hash_table_add(ids, (void *)finding->id);
        }
    }
}

const char *ph_comparison_id(PhArena *arena, const PhChange *change, const PhPair *pair,
                             bool names_older_side)
{
    const PhBenchmark *older = pair->before.benchmark;
    const PhCommit *before = ph_snapshot_commit(&pair->before);
    const PhCommit *after = ph_snapshot_commit(&pair->after);
    if (!before || !after || !g_str_equal(older->name, change->benchmark->name) ||
        !g_str_equal(older->dataset->machine, change->finding.machine))
        return NULL;
    return ph_arena_printf(arena, "%s%s", id_at(change, after->id).text,
                           names_older_side ? ph_older_side_id(before->id).text : "");
}

PhChange *ph_change_with_id(const GPtrArray *changes, const char *id)
{
    for (guint i = 0; i < changes->len; i++)
        if (g_strcmp0(((const PhChange *)changes->pdata[i])->finding.id, id) == 0)
            return changes->pdata[i];
    return NULL;
}

const char *ph_id_after_renames(PhArena *arena, const PhDecision *decision, const PhWindow *window)
{
    PhChangeName then = {decision->machine_then, decision->benchmark_then, decision->family,
                         decision->commit};
    if (g_str_equal(then.machine, decision->machine) &&
        g_str_equal(then.benchmark, decision->benchmark))
        return decision->target;
    /* The id is that of the decision's commit, unless the step had moved before it was accepted. */
    for (size_t next = 0; !g_str_has_prefix(decision->target, ph_change_id(&then).text); next++) {
        if (next == window->length || !window->commits[next])
            return decision->target;
        then.commit = window->commits[next]->id;
    }
    const PhChangeName now = {decision->machine, decision->benchmark, then.family, then.commit};
    return ph_arena_printf(arena, "%s%s", ph_change_id(&now).text, decision->target + PH_ID_DIGITS);
}

/* How many results away the change had the id; SIZE_MAX if it never can have had it. */
static size_t distance_to_id(const PhChange *change, const char *id)
{
    const PhBenchmark *benchmark = change->benchmark;
    const size_t reach = change->is_exact ? 0 : MAX(ph_change_reach(change), LEAST_ID_REACH);
    const size_t first = ph_positions_before(benchmark->positions, change->place.first);
    const size_t level_end = change->after.series->positions.at[change->after.end - 1];
    for (size_t i = first - MIN(first, reach); i < benchmark->positions.count; i++) {
        const size_t position = benchmark->positions.at[i];
        if (position > MAX(level_end, change->place.last))
            break;
        if (!g_str_equal(id_at(change, benchmark->dataset->window->commits[position]->id).text, id))
            continue;
        const size_t distance =
            ph_results_between(benchmark, change->place, (PhCommitSpan){position, position});
        return distance <= reach || ph_was_moved_from(change, position) ? distance : SIZE_MAX;
    }
    return SIZE_MAX;
}

const PhChange *ph_change_by_former_id(const GPtrArray *changes, const char *id)
{
    const PhChange *nearest = NULL;
    size_t least = SIZE_MAX;
    for (guint i = 0; i < changes->len; i++) {
        const PhChange *change = changes->pdata[i];
        if (change->found_by != PH_BY_CHANGE_POINT ||
            change->finding.status == PH_STATUS_IMPROVEMENT)
            continue;
        const size_t distance = distance_to_id(change, id);
        nearest = distance < least ? change : nearest;
        least = MIN(least, distance);
    }
    return nearest;
}
