/* Reading runs back, one commit at a time. */
#include "internal.h"

#include <math.h>

typedef struct {
    int64_t uid;
    PhPortableId id;
    const char *machine, *branch, *cpu;
    PhOrigin origin;
} Batch;

typedef struct {
    const char *name, *current;
} Benchmark;

typedef struct {
    PhStore *store;
    const PhFilter *filter;
    PhReadFlags flags;
    PhStoredRunFunc func;
    void *data;

    /* The commit being read. */
    int64_t commit_row, date;
    GHashTable *batches; /* row id to Batch, for those that the filter selects */
    int64_t only_batch;  /* its row id, where the commit has no other on any machine; or 0 */

    PhRun *run; /* being read; it borrows all its strings */
    PhPortableId id;
    PhQuery values; /* stands on the first value after those of the last run */
} Scan;

static void scan_clear(Scan *scan)
{
    ph_query_clear(&scan->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

enum { RUN, BENCHMARK, BATCH, UID, POSITION, DATE, REPEATS };

#define SELECT_RUNS "SELECT run.id, benchmark_id, batch_id, run.uid, position, date, repeats"
#define OF_COMMIT " FROM run CROSS JOIN batch ON batch.id = batch_id WHERE run.commit_id = ?1"
/* By nothing that depends on row ids, so that the order is the same in any copy of the data. */
#define IN_ORDER " ORDER BY ingested, batch.uid, position, run.uid"

#define OF_BENCHMARK                                                                               \
    " FROM benchmark CROSS JOIN run ON run.commit_id = ?1 AND benchmark_id = benchmark.id"         \
    " CROSS JOIN batch ON batch.id = batch_id WHERE current = ?2"

/* Setting up a sort costs as much as reading a hundred runs, so it is done only where needed. */
static const char all_runs[] = SELECT_RUNS OF_COMMIT;
static const char all_runs_in_order[] = SELECT_RUNS OF_COMMIT IN_ORDER;
static const char runs_of_benchmark[] = SELECT_RUNS OF_BENCHMARK;
static const char runs_of_benchmark_in_order[] = SELECT_RUNS OF_BENCHMARK IN_ORDER;
/* The index holds all of this. */
static const char bare_runs_of_only_batch[] =
    "SELECT id, benchmark_id, ?3, uid FROM run WHERE commit_id = ?1";

static const PhValue *metric_of(PhStore *store, int64_t row, GError **error)
{
    PhValue *metric = g_hash_table_lookup(store->metrics, GSIZE_TO_POINTER(row));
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
    g_hash_table_insert(store->metrics, GSIZE_TO_POINTER(row), metric);
    return metric;
}

static const Benchmark *benchmark_of(PhStore *store, int64_t row, GError **error)
{
    Benchmark *benchmark = g_hash_table_lookup(store->benchmarks, GSIZE_TO_POINTER(row));
    if (benchmark)
        return benchmark;
    g_auto(PhQuery) query =
        ph_query(store, "SELECT name, current FROM benchmark WHERE id = ?", WITH(INTEGER(row)));
    if (!ph_query_next(&query)) {
        ph_query_fail_missing(&query, "a benchmark is missing", error);
        return NULL;
    }
    benchmark = g_new(Benchmark, 1);
    *benchmark = (Benchmark){ph_column_text(&query, 0), ph_column_text(&query, 1)};
    g_hash_table_insert(store->benchmarks, GSIZE_TO_POINTER(row), benchmark);
    return benchmark;
}

static bool load_batches(Scan *scan, GError **error)
{
    g_hash_table_remove_all(scan->batches);
    g_auto(PhQuery) query =
        ph_query(scan->store,
                 "SELECT batch.id, uid, iif(?3, name, current), branch, cpu, ingested, files, job,"
                 " ?2 IS NULL OR current = ?2"
                 " FROM batch CROSS JOIN machine ON machine.id = machine_id WHERE commit_id = ?1",
                 WITH(INTEGER(scan->commit_row), TEXT(scan->filter->machine),
                      INTEGER(scan->flags & PH_READ_AS_INGESTED)));
    for (bool is_first = true; ph_query_next(&query); is_first = false) {
        scan->only_batch = is_first ? ph_column_integer(&query, 0) : 0;
        if (!ph_column_integer(&query, 8))
            continue;
        Batch *batch = g_new(Batch, 1);
        *batch = (Batch){
            .uid = ph_column_integer(&query, 1),
            .id = ph_id_format(PH_BATCH_MARK, ph_column_integer(&query, 1)),
            .machine = ph_column_text(&query, 2),
            .branch = ph_column_text(&query, 3),
            .cpu = ph_column_optional(&query, 4),
            .origin = {ph_column_integer(&query, 5), ph_column_optional(&query, 6),
                       ph_column_optional(&query, 7)},
        };
        g_hash_table_insert(scan->batches, GSIZE_TO_POINTER(ph_column_integer(&query, 0)), batch);
    }
    return ph_query_finish(&query, error);
}

static bool load_profile(Scan *scan, int64_t run_row, GError **error)
{
    g_array_set_size(scan->run->profile, 0);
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

static bool stands_on(const PhQuery *values, int64_t run_row)
{
    return values->status == SQLITE_ROW && ph_column_integer(values, 0) == run_row;
}

static bool add_value(Scan *scan, const PhQuery *row, GError **error)
{
    const PhValue *metric = metric_of(scan->store, ph_column_integer(row, 1), error);
    if (!metric)
        return false;
    PhValue value = *metric;
    value.number = ph_column_number(row, 2);
    value.running = ph_column_is_null(row, 3) ? 1 : ph_column_real(row, 3);
    value.deviation = ph_column_real(row, 4);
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
    if (!stands_on(values, run_row)) {
        ph_query_clear(values);
        *values = ph_query(scan->store,
                           "SELECT run_id, metric_id, value, running, deviation FROM measurement"
                           " WHERE run_id >= ? ORDER BY run_id",
                           WITH(INTEGER(run_row)));
        ph_query_next(values);
    }
    for (; stands_on(values, run_row); ph_query_next(values))
        if (!add_value(scan, values, error))
            return false;
    if (scan->flags & PH_READ_IN_ORDER || scan->filter->benchmark)
        g_array_sort(scan->run->values, by_metric);
    return values->status == SQLITE_ROW || ph_query_finish(values, error);
}

static bool deliver_run(Scan *scan, const PhQuery *row, const Batch *batch, GError **error)
{
    PhRun *run = scan->run;
    run->machine = batch->machine;
    run->branch = batch->branch;
    run->cpu = batch->cpu;
    run->batch = batch->id.text;
    run->date = scan->flags & PH_READ_AS_INGESTED ? PH_NO_DATE : scan->date;
    if (!(scan->flags & PH_READ_BARE)) {
        if (!ph_column_is_null(row, DATE))
            run->date = ph_column_integer(row, DATE);
        run->repeats = (unsigned)ph_column_integer(row, REPEATS);
    }
    PhOrigin origin = batch->origin;
    if (scan->flags & PH_READ_IN_ORDER) {
        origin.position = ph_column_integer(row, POSITION);
        scan->id = ph_id_format(PH_RUN_MARK, ph_column_integer(row, UID));
        run->id = scan->id.text;
    }
    const int64_t run_row = ph_column_integer(row, RUN);
    g_array_set_size(run->values, 0);
    return load_values(scan, run_row, error) &&
           (!(scan->flags & PH_READ_PROFILES) || load_profile(scan, run_row, error)) &&
           scan->func(run, &origin, scan->data, error);
}

static bool read_run(Scan *scan, const PhQuery *row, GError **error)
{
    const Batch *batch =
        g_hash_table_lookup(scan->batches, GSIZE_TO_POINTER(ph_column_integer(row, BATCH)));
    if (!batch)
        return true;
    const Benchmark *names = benchmark_of(scan->store, ph_column_integer(row, BENCHMARK), error);
    if (!names)
        return false;
    PhRun *run = scan->run;
    run->benchmark = scan->flags & PH_READ_AS_INGESTED ? names->name : names->current;
    run->excluded = ph_exclusion(scan->store, ph_column_integer(row, UID), batch->uid);
    const bool is_wanted = ph_filter_has_benchmark(scan->filter, names->current) &&
                           (!run->excluded || scan->flags & PH_READ_EXCLUDED);
    return !is_wanted || deliver_run(scan, row, batch, error);
}

static const char *choose_query(const Scan *scan)
{
    const bool in_order = g_hash_table_size(scan->batches) > 1 || scan->flags & PH_READ_IN_ORDER;
    if (scan->filter->benchmark)
        return in_order ? runs_of_benchmark_in_order : runs_of_benchmark;
    if (in_order)
        return all_runs_in_order;
    return scan->only_batch && scan->flags & PH_READ_BARE ? bare_runs_of_only_batch : all_runs;
}

static bool read_commit(Scan *scan, GError **error)
{
    if (!load_batches(scan, error))
        return false;
    if (g_hash_table_size(scan->batches) == 0)
        return true;
    g_auto(PhQuery) query = ph_query(
        scan->store, choose_query(scan),
        WITH(INTEGER(scan->commit_row), TEXT(scan->filter->benchmark), INTEGER(scan->only_batch)));
    while (ph_query_next(&query))
        if (!read_run(scan, &query, error))
            return false;
    return ph_query_finish(&query, error);
}

bool ph_store_read_runs(PhStore *store, const PhFilter *filter, PhReadFlags flags,
                        PhStoredRunFunc func, void *data, GError **error)
{
    g_autoptr(PhRun) run = ph_run_new();
    g_autoptr(GHashTable) batches = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_auto(Scan) scan = {store, filter, flags, func, data, .batches = batches, .run = run};
    g_auto(PhQuery) commits =
        ph_query(store,
                 filter->commit ? "SELECT id, date, name, subject FROM commits WHERE name = ?"
                                : "SELECT id, date, name, subject FROM commits"
                                  " ORDER BY date, arrival, name",
                 WITH(TEXT(filter->commit)));
    while (ph_query_next(&commits)) {
        scan.commit_row = ph_column_integer(&commits, 0);
        scan.date = ph_column_integer(&commits, 1);
        run->commit = ph_column_text(&commits, 2);
        run->subject = ph_column_optional(&commits, 3);
        if (!read_commit(&scan, error))
            return false;
    }
    return ph_query_finish(&commits, error);
}
