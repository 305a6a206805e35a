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

    /* The run being read, which borrows all its strings. */
    PhRun *run;
    int64_t run_row;
    const Batch *batch; /* NULL while a run is being skipped */
    PhPortableId id;
} Scan;

enum { RUN, METRIC, VALUE, RUNNING, DEVIATION, BENCHMARK, BATCH, UID, DATE, REPEATS };

#define RUNS_OF_COMMIT                                                                             \
    "SELECT run.id, metric_id, value, running, deviation, benchmark_id, batch_id, run.uid,"        \
    " run.date, repeats FROM run LEFT JOIN measurement ON run_id = run.id WHERE commit_id = ?1"
#define BY_BATCH " ORDER BY (SELECT ingested FROM batch WHERE id = batch_id), batch_id, run.id"

static const char all_runs[] = RUNS_OF_COMMIT;
static const char runs_of_benchmark[] =
    RUNS_OF_COMMIT " AND benchmark_id IN (SELECT id FROM benchmark WHERE current = ?2)" BY_BATCH;
/* By the metric's name, not its row id, so that the order is the same in any copy of the data. */
static const char runs_in_order[] =
    RUNS_OF_COMMIT BY_BATCH ", (SELECT name FROM metric WHERE id = metric_id)";

static const PhValue *metric_of(PhStore *store, int64_t row, GError **error)
{
    PhValue *metric = g_hash_table_lookup(store->metrics, GSIZE_TO_POINTER(row));
    if (metric)
        return metric;
    g_auto(PhQuery) query = ph_query(
        store, "SELECT name, unit, setup, direction FROM metric WHERE id = ?", WITH(INTEGER(row)));
    if (!ph_query_next(&query)) {
        if (ph_query_finish(&query, error))
            ph_sql_fail_damaged(store, "a metric is missing", error);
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
        if (ph_query_finish(&query, error))
            ph_sql_fail_damaged(store, "a benchmark is missing", error);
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
                 "SELECT batch.id, uid, iif(?3, name, current), branch, cpu, ingested, files, job"
                 " FROM batch CROSS JOIN machine ON machine.id = machine_id"
                 " WHERE commit_id = ?1 AND (?2 IS NULL OR current = ?2)",
                 WITH(INTEGER(scan->commit_row), TEXT(scan->filter->machine),
                      INTEGER(scan->flags & PH_READ_AS_INGESTED)));
    while (ph_query_next(&query)) {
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

static bool load_profile(Scan *scan, GError **error)
{
    g_auto(PhQuery) query = ph_query(scan->store,
                                     "SELECT name, function, file, line, count, samples FROM cost"
                                     " CROSS JOIN metric ON metric.id = metric_id"
                                     " CROSS JOIN place ON place.id = place_id WHERE run_id = ?",
                                     WITH(INTEGER(scan->run_row)));
    while (ph_query_next(&query)) {
        const PhCost cost = {ph_column_text(&query, 0),    ph_column_text(&query, 1),
                             ph_column_text(&query, 2),    (int)ph_column_integer(&query, 3),
                             ph_column_integer(&query, 4), ph_column_integer(&query, 5)};
        g_array_append_val(scan->run->profile, cost);
    }
    return ph_query_finish(&query, error);
}

static bool finish_run(Scan *scan, GError **error)
{
    const Batch *batch = g_steal_pointer(&scan->batch);
    if (!batch)
        return true;
    return (!(scan->flags & PH_READ_PROFILES) || load_profile(scan, error)) &&
           scan->func(scan->run, &batch->origin, scan->data, error);
}

static bool start_run(Scan *scan, const PhQuery *row, GError **error)
{
    scan->run_row = ph_column_integer(row, RUN);
    const Batch *batch =
        g_hash_table_lookup(scan->batches, GSIZE_TO_POINTER(ph_column_integer(row, BATCH)));
    const Benchmark *names = benchmark_of(scan->store, ph_column_integer(row, BENCHMARK), error);
    if (!names)
        return false;
    if (!batch || !ph_filter_has_benchmark(scan->filter, names->current))
        return true;
    PhRun *run = scan->run;
    run->excluded = ph_exclusion(scan->store, ph_column_integer(row, UID), batch->uid);
    if (run->excluded && !(scan->flags & PH_READ_EXCLUDED))
        return true;

    const bool as_ingested = scan->flags & PH_READ_AS_INGESTED;
    scan->batch = batch;
    run->benchmark = as_ingested ? names->name : names->current;
    run->machine = batch->machine;
    run->branch = batch->branch;
    run->cpu = batch->cpu;
    run->batch = batch->id.text;
    run->date = as_ingested ? PH_NO_DATE : scan->date;
    if (!ph_column_is_null(row, DATE))
        run->date = ph_column_integer(row, DATE);
    run->repeats = (unsigned)ph_column_integer(row, REPEATS);
    if (scan->flags & PH_READ_IN_ORDER) {
        scan->id = ph_id_format(PH_RUN_MARK, ph_column_integer(row, UID));
        run->id = scan->id.text;
    }
    g_array_set_size(run->values, 0);
    g_array_set_size(run->profile, 0);
    return true;
}

static bool add_value(Scan *scan, const PhQuery *row, GError **error)
{
    const int64_t metric_row = ph_column_integer(row, METRIC);
    if (!metric_row)
        return true; /* a run that is only a profile */
    const PhValue *metric = metric_of(scan->store, metric_row, error);
    if (!metric)
        return false;
    PhValue value = *metric;
    value.number = ph_column_number(row, VALUE);
    value.running = ph_column_is_null(row, RUNNING) ? 1 : ph_column_real(row, RUNNING);
    value.deviation = ph_column_real(row, DEVIATION);
    if (!isfinite(ph_number_to_double(value.number)) || !isfinite(value.running + value.deviation))
        return ph_sql_fail_damaged(scan->store, "a value is not a number", error);
    g_array_append_val(scan->run->values, value);
    return true;
}

static bool read_commit(Scan *scan, GError **error)
{
    if (!load_batches(scan, error))
        return false;
    const char *sql = scan->filter->benchmark ? runs_of_benchmark : all_runs;
    g_auto(PhQuery) query =
        ph_query(scan->store, scan->flags & PH_READ_IN_ORDER ? runs_in_order : sql,
                 WITH(INTEGER(scan->commit_row), TEXT(scan->filter->benchmark)));
    while (ph_query_next(&query)) {
        if (ph_column_integer(&query, RUN) != scan->run_row &&
            !(finish_run(scan, error) && start_run(scan, &query, error)))
            return false;
        if (scan->batch && !add_value(scan, &query, error))
            return false;
    }
    return ph_query_finish(&query, error) && finish_run(scan, error);
}

bool ph_store_read_runs(PhStore *store, const PhFilter *filter, PhReadFlags flags,
                        PhStoredRunFunc func, void *data, GError **error)
{
    g_autoptr(PhRun) run = ph_run_new();
    g_autoptr(GHashTable) batches = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Scan scan = {store, filter, flags, func, data, .batches = batches, .run = run};
    g_auto(PhQuery) commits =
        ph_query(store,
                 filter->commit ? "SELECT id, date, name, subject FROM commits WHERE name = ?"
                                : "SELECT id, date, name, subject FROM commits"
                                  " WHERE id IN (SELECT commit_id FROM batch)"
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
