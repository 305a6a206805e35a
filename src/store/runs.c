/* Reading runs back, one batch at a time. */
#include "internal.h"

#include <math.h>

typedef struct {
    const char *name, *current;
} BenchmarkNames;

typedef struct {
    PhStore *store;
    const PhFilter *filter;
    PhReadFlags flags;
    PhStoredRunFunc func;
    PhKeyedRunFunc keyed_func; /* instead of `func`, to read runs as they were ingested */
    void *data;

    const PhStoredBatch *batch; /* being read */
    int64_t date;               /* for runs that state none */
    PhRun *run;                 /* being read; it borrows all its strings */
    PhQuery values;             /* stands on the first value after those of the last run */
    int64_t values_run;         /* the row id of that value's run, or 0 */
    const PhValue *metric;      /* of the last value; or NULL */
    int64_t metric_row;
    int64_t no_profiles_from, next_profile; /* runs' row ids; none between them has a profile */
} Scan;

static void scan_clear(Scan *scan)
{
    ph_query_clear(&scan->values);
    ph_run_free(scan->run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

enum { RUN, BENCHMARK, UID, DATE, REPEATS, POSITION, DIGEST };

#define SELECT_RUNS "SELECT run.id, benchmark_id, uid, date, repeats, position, digest"
/* By nothing that depends on row ids, so that the order is the same in any copy of the data. */
#define IN_ORDER " ORDER BY position, uid"

/* The index holds all of the first, and setting up a sort costs as much as reading 100 runs. */
static const char bare_runs[] = "SELECT id, benchmark_id FROM run WHERE batch_id = ?1";
static const char all_runs[] = SELECT_RUNS " FROM run WHERE batch_id = ?1";
static const char all_runs_in_order[] = SELECT_RUNS " FROM run WHERE batch_id = ?1" IN_ORDER;
#define OF_BENCHMARK                                                                               \
    " FROM benchmark CROSS JOIN run ON batch_id = ?1 AND benchmark_id = benchmark.id"              \
    " WHERE current = ?2"
static const char runs_of_benchmark[] = SELECT_RUNS OF_BENCHMARK;
static const char runs_of_benchmark_in_order[] = SELECT_RUNS OF_BENCHMARK IN_ORDER;

#define VALUES_FROM_RUN " FROM measurement WHERE run_id >= ? ORDER BY run_id"
static const char bare_values[] = "SELECT run_id, metric_id, value, running" VALUES_FROM_RUN;
static const char all_values[] =
    "SELECT run_id, metric_id, value, running, deviation" VALUES_FROM_RUN;

static const PhValue *metric_of(PhStore *store, int64_t row, GError **error)
{
    PhValue *metric = g_hash_table_lookup(store->metrics, AS_KEY(row));
    if (metric)
        return metric;
    g_auto(PhQuery) query = ph_query(
        store, "SELECT name, unit, setup, direction FROM metric WHERE id = ?", WITH(INTEGER(row)));
    if (!ph_query_next(&query)) {
        ph_query_fail_missing(&query, "a metric is missing", error);
        return NULL;
    }
    metric = g_new(PhValue, 1);
    *metric =
        (PhValue){ph_column_text(&query, 0), ph_column_text(&query, 1), ph_column_text(&query, 2)};
    ph_direction_parse(ph_column_text(&query, 3), &metric->direction);
    g_hash_table_insert(store->metrics, AS_KEY(row), metric);
    return metric;
}

/* A batch's benchmarks mostly have successive rows, so a miss also loads the next few. */
static const BenchmarkNames *benchmark_of(PhStore *store, int64_t row, GError **error)
{
    const BenchmarkNames *known = g_hash_table_lookup(store->benchmarks, AS_KEY(row));
    if (known)
        return known;
    g_auto(PhQuery) query = ph_query(
        store, "SELECT id, name, current FROM benchmark WHERE id >= ? ORDER BY id LIMIT 32",
        WITH(INTEGER(row)));
    while (ph_query_next(&query) &&
           !g_hash_table_contains(store->benchmarks, AS_KEY(ph_column_integer(&query, 0)))) {
        const BenchmarkNames names = {ph_column_text(&query, 1), ph_column_text(&query, 2)};
        g_hash_table_insert(store->benchmarks, AS_KEY(ph_column_integer(&query, 0)),
                            g_memdup2(&names, sizeof names));
    }
    known = g_hash_table_lookup(store->benchmarks, AS_KEY(row));
    if (!known)
        ph_query_fail_missing(&query, "a benchmark is missing", error);
    return known && ph_query_finish(&query, error) ? known : NULL;
}

static bool load_profile(Scan *scan, int64_t run_row, GError **error)
{
    g_array_set_size(scan->run->profile, 0);
    /* Most runs have none, and the query below is slow to start. */
    if (run_row < scan->no_profiles_from || run_row > scan->next_profile) {
        scan->no_profiles_from = run_row;
        scan->next_profile = INT64_MAX;
        if (!ph_sql_integer(scan->store,
                            "SELECT run_id FROM cost WHERE run_id >= ? ORDER BY run_id LIMIT 1",
                            WITH(INTEGER(run_row)), &scan->next_profile, error))
            return false;
    }
    if (run_row != scan->next_profile)
        return true;
    g_auto(PhQuery) query = ph_query(scan->store,
                                     "SELECT name, function, file, line, count, samples FROM cost"
                                     " CROSS JOIN metric ON metric.id = metric_id"
                                     " CROSS JOIN place ON place.id = place_id WHERE run_id = ?"
                                     " ORDER BY name, function, file, line",
                                     WITH(INTEGER(run_row)));
    while (ph_query_next(&query)) {
        const PhCost cost = {ph_column_text(&query, 0),    ph_column_text(&query, 1),
                             ph_column_text(&query, 2),    (int)ph_column_integer(&query, 3),
                             ph_column_integer(&query, 4), ph_column_integer(&query, 5)};
        g_array_append_val(scan->run->profile, cost);
    }
    return ph_query_finish(&query, error);
}

static int by_metric(const void *a, const void *b)
{
    return strcmp(((const PhValue *)a)->metric, ((const PhValue *)b)->metric);
}

static void step_values(Scan *scan)
{
    scan->values_run = ph_query_next(&scan->values) ? ph_column_integer(&scan->values, 0) : 0;
}

static bool add_value(Scan *scan, const PhQuery *row, GError **error)
{
    const int64_t metric_row = ph_column_integer(row, 1);
    if (!scan->metric || scan->metric_row != metric_row)
        scan->metric = metric_of(scan->store, metric_row, error);
    scan->metric_row = metric_row;
    if (!scan->metric)
        return false;
    PhValue value = *scan->metric;
    value.number = ph_column_number(row, 2);
    value.running = ph_column_is_null(row, 3) ? 1 : ph_column_real(row, 3);
    value.deviation = scan->flags & PH_READ_BARE ? 0 : ph_column_real(row, 4);
    if (!isfinite(ph_number_to_double(value.number)) || !isfinite(value.running) ||
        !isfinite(value.deviation))
        return ph_sql_fail_damaged(scan->store, "a value is not a number", error);
    g_array_append_val(scan->run->values, value);
    return true;
}

/* Runs are mostly read in the order that they were stored, and then one seek serves them all. */
static bool load_values(Scan *scan, int64_t run_row, GError **error)
{
    PhQuery *values = &scan->values;
    if (scan->values_run != run_row) {
        ph_query_clear(values);
        *values = ph_query(scan->store, scan->flags & PH_READ_BARE ? bare_values : all_values,
                           WITH(INTEGER(run_row)));
        step_values(scan);
    }
    g_array_set_size(scan->run->values, 0);
    for (; values->status == SQLITE_ROW && scan->values_run == run_row; step_values(scan))
        if (!add_value(scan, values, error))
            return false;
    if (scan->flags & PH_READ_IN_ORDER || scan->filter->benchmark)
        g_array_sort(scan->run->values, by_metric);
    return values->status == SQLITE_ROW || values->status == SQLITE_DONE ||
           ph_query_finish(values, error);
}

static bool deliver_run(Scan *scan, const PhQuery *row, GError **error)
{
    PhRun *run = scan->run;
    run->date = scan->date;
    if (!(scan->flags & PH_READ_BARE)) {
        if (!ph_column_is_null(row, DATE))
            run->date = ph_column_integer(row, DATE);
        run->repeats = (unsigned)ph_column_integer(row, REPEATS);
    }
    const int64_t run_row = ph_column_integer(row, RUN);
    if (!load_values(scan, run_row, error) ||
        (scan->flags & PH_READ_PROFILES && !load_profile(scan, run_row, error)))
        return false;
    const PhStoredBatch *batch = scan->batch;
    if (scan->keyed_func) {
        const PhRunKey key = {run_row,
                              batch->row,
                              batch->origin.ingested,
                              ph_column_integer(row, UID),
                              ph_column_integer(row, DIGEST),
                              ph_column_integer(row, POSITION)};
        return scan->keyed_func(run, &key, scan->data, error);
    }
    PhPortableId id;
    if (scan->flags & PH_READ_IN_ORDER) {
        id = ph_id_format(PH_RUN_MARK, ph_column_integer(row, UID));
        run->id = id.text;
    }
    const bool ok = scan->func(run, &batch->origin, scan->data, error);
    run->id = NULL;
    return ok;
}

static const char *choose_query(const Scan *scan, bool needs_uids)
{
    if (scan->filter->benchmark)
        return scan->flags & PH_READ_IN_ORDER ? runs_of_benchmark_in_order : runs_of_benchmark;
    if (scan->flags & PH_READ_IN_ORDER)
        return all_runs_in_order;
    return scan->flags & PH_READ_BARE && !needs_uids ? bare_runs : all_runs;
}

static bool read_batch(Scan *scan, const PhStoredBatch *batch, GError **error)
{
    PhStore *store = scan->store;
    PhRun *run = scan->run;
    const PhPortableId id = ph_id_format(PH_BATCH_MARK, batch->uid);
    scan->batch = batch;
    run->commit = batch->commit;
    run->branch = batch->branch;
    run->cpu = batch->cpu;
    run->batch = id.text;
    const bool needs_uids = ph_has_run_exclusions(store);
    const PhExclusion *exclusion = ph_exclusion(store, 0, batch->uid);
    g_auto(PhQuery) row = ph_query(store, choose_query(scan, needs_uids),
                                   WITH(INTEGER(batch->row), TEXT(scan->filter->benchmark)));
    while (ph_query_next(&row)) {
        const BenchmarkNames *names =
            benchmark_of(store, ph_column_integer(&row, BENCHMARK), error);
        if (!names)
            return false;
        if (needs_uids)
            exclusion = ph_exclusion(store, ph_column_integer(&row, UID), batch->uid);
        run->benchmark = scan->keyed_func ? names->name : names->current;
        run->excluded = exclusion ? exclusion->reason : NULL;
        const bool is_wanted = ph_filter_has_benchmark(scan->filter, names->current) &&
                               (!run->excluded || scan->flags & PH_READ_EXCLUDED);
        if (is_wanted && !deliver_run(scan, &row, error))
            return false;
    }
    return ph_query_finish(&row, error);
}

bool ph_read_batch(PhStore *store, const PhStoredBatch *batch, PhReadFlags flags,
                   PhKeyedRunFunc func, void *data, GError **error)
{
    const PhReadFlags everything = PH_READ_PROFILES | PH_READ_EXCLUDED | flags;
    g_auto(Scan) scan = {store, &(PhFilter){0},     everything,         .keyed_func = func,
                         data,  .date = PH_NO_DATE, .run = ph_run_new()};
    scan.run->machine = batch->machine;
    return read_batch(&scan, batch, error);
}

static int in_order_of_measuring(const void *left, const void *right)
{
    const PhStoredBatch *a = left;
    const PhStoredBatch *b = right;
    const int64_t dates[] = {a->date == PH_NO_DATE ? a->origin.ingested / G_USEC_PER_SEC : a->date,
                             b->date == PH_NO_DATE ? b->origin.ingested / G_USEC_PER_SEC : b->date};
    if (dates[0] != dates[1])
        return dates[0] < dates[1] ? -1 : 1;
    if (a->origin.ingested != b->origin.ingested)
        return a->origin.ingested < b->origin.ingested ? -1 : 1;
    return (a->uid > b->uid) - (a->uid < b->uid);
}

static bool read_commit(Scan *scan, int64_t commit, GError **error)
{
    PhStore *store = scan->store;
    g_autoptr(GArray) batches = g_array_new(FALSE, FALSE, sizeof(PhStoredBatch));
    static const char of_any_machine[] =
        SELECT_BATCHES " WHERE commit_id = ? AND experiment IS NULL";
    static const char of_machine[] =
        "SELECT " BATCH_COLUMNS " FROM commits CROSS JOIN machine CROSS JOIN batch"
        " ON commit_id = commits.id AND machine_id = machine.id"
        " WHERE commits.id = ? AND current = ? AND experiment IS NULL";
    g_auto(PhQuery) query = ph_query(store, scan->filter->machine ? of_machine : of_any_machine,
                                     WITH(INTEGER(commit), TEXT(scan->filter->machine)));
    while (ph_query_next(&query)) {
        const PhStoredBatch batch = ph_column_batch(&query);
        g_array_append_val(batches, batch);
    }
    if (!ph_query_finish(&query, error))
        return false;
    g_array_sort(batches, in_order_of_measuring);
    for (guint i = 0; i < batches->len; i++) {
        const PhStoredBatch *batch = &g_array_index(batches, PhStoredBatch, i);
        scan->run->machine =
            ph_current_name(&store->machine_renames, batch->machine, batch->origin.ingested);
        if (!read_batch(scan, batch, error))
            return false;
    }
    return true;
}

bool ph_store_read_runs(PhStore *store, const PhFilter *filter, PhReadFlags flags,
                        PhStoredRunFunc func, void *data, GError **error)
{
    g_auto(Scan) scan = {store, filter, flags, func, .data = data, .run = ph_run_new()};
    g_auto(PhQuery) commits =
        ph_query(store,
                 filter->commit ? "SELECT id, date, subject FROM commits WHERE name = ?"
                                : "SELECT id, date, subject FROM commits"
                                  " ORDER BY date, arrival, name",
                 WITH(TEXT(filter->commit)));
    while (ph_query_next(&commits)) {
        scan.date = ph_column_integer(&commits, 1);
        scan.run->subject = ph_column_optional(&commits, 2);
        if (!read_commit(&scan, ph_column_integer(&commits, 0), error))
            return false;
    }
    return ph_query_finish(&commits, error);
}
