/* Adding runs, in batches. */
#include "internal.h"

#include "perfhist/unit.h"

/* A batch names this many of its files, and counts the rest. */
#define NAMED_FILES 5

typedef struct {
    int64_t row; /* 0 until it has a run that is new */
    int64_t uid;
    GString *files;
    size_t file_count;
    size_t last_input; /* that added to it */
} Batch;

struct PhWriter {
    PhStore *store;
    char *job;
    PhRowIds *rows;
    GHashTable *batches; /* by commit, machine and label */
    GString *batch_key;
    PhWritten written;

    char *input;
    size_t input_number;
    PhIdentities *identities;
};

/* Where a run goes. */
typedef struct {
    int64_t commit, machine, benchmark, uid;
    Batch *batch;
} Slot;

static void batch_free(void *data)
{
    Batch *batch = data;
    g_string_free(batch->files, TRUE);
    g_free(batch);
}

PhWriter *ph_writer_new(PhStore *store, const char *job)
{
    PhWriter *writer = g_new0(PhWriter, 1);
    writer->store = store;
    writer->job = g_strdup(job);
    writer->rows = ph_row_ids_new(store);
    writer->batches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, batch_free);
    writer->batch_key = g_string_new(NULL);
    return writer;
}

void ph_writer_free(PhWriter *writer)
{
    g_clear_pointer(&writer->identities, ph_identities_free);
    ph_row_ids_free(writer->rows);
    g_hash_table_unref(writer->batches);
    g_string_free(writer->batch_key, TRUE);
    g_free(writer->input);
    g_free(writer->job);
    g_free(writer);
}

void ph_writer_start_input(PhWriter *writer, const char *name)
{
    g_free(writer->input);
    writer->input = g_strdup(name);
    writer->input_number++;
    g_clear_pointer(&writer->identities, ph_identities_free);
    writer->identities = ph_identities_new();
}

static bool find_slot(PhWriter *writer, const PhRun *run, Slot *slot, GError **error)
{
    if (!ph_commit_row(writer->rows, run->commit, &slot->commit, error) ||
        !ph_machine_row(writer->rows, run->machine, &slot->machine, error) ||
        !ph_benchmark_row(writer->rows, run->benchmark, &slot->benchmark, error))
        return false;
    g_string_printf(writer->batch_key, "%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s", slot->commit,
                    slot->machine, run->batch ? run->batch : "");
    slot->batch = g_hash_table_lookup(writer->batches, writer->batch_key->str);
    if (!slot->batch) {
        slot->batch = g_new0(Batch, 1);
        slot->batch->files = g_string_new(NULL);
        g_hash_table_insert(writer->batches, g_strdup(writer->batch_key->str), slot->batch);
    }
    return true;
}

/* Under any of the benchmark's names, as an export carries the current one. */
static bool find_stored_run(PhStore *store, const Slot *slot, int64_t *row, GError **error)
{
    *row = 0;
    return ph_sql_integer(store,
                          "SELECT run.id FROM benchmark AS named"
                          " CROSS JOIN benchmark ON benchmark.current = named.current"
                          " CROSS JOIN run ON run.commit_id = ?1"
                          "  AND run.benchmark_id = benchmark.id AND run.uid = ?3"
                          " WHERE named.id = ?2",
                          WITH(INTEGER(slot->commit), INTEGER(slot->benchmark), INTEGER(slot->uid)),
                          row, error);
}

/* A new batch takes its first run's uid, so one file makes one batch wherever it is ingested. */
static bool store_batch(PhWriter *writer, const PhRun *run, const Slot *slot,
                        const PhOrigin *origin, GError **error)
{
    Batch *batch = slot->batch;
    if (batch->row)
        return true;
    if (!ph_id_parse(run->batch, PH_BATCH_MARK, &batch->uid))
        batch->uid = slot->uid;
    const PhOrigin here = {ph_store_moment(writer->store), writer->input, writer->job};
    origin = origin ? origin : &here;
    const PhParameter *parameters =
        WITH(INTEGER(slot->commit), INTEGER(slot->machine), INTEGER(batch->uid), TEXT(run->branch),
             INTEGER(origin->ingested), TEXT(origin->files), TEXT(origin->job), TEXT(run->cpu));
    return ph_sql_run(writer->store,
                      "INSERT INTO batch (commit_id, machine_id, uid, branch, ingested, files, job,"
                      " cpu) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE"
                      " SET branch = ?4, ingested = ?5, files = ?6, job = ?7, cpu = ?8"
                      " WHERE ?5 < ingested",
                      parameters, error) &&
           ph_sql_integer(writer->store,
                          "SELECT id FROM batch WHERE commit_id = ?1 AND machine_id = ?2"
                          " AND uid = ?3",
                          parameters, &batch->row, error);
}

static bool insert_value(PhWriter *writer, int64_t run_row, const PhValue *value, GError **error)
{
    int64_t metric = 0;
    if (!ph_metric_row(writer->rows, value, &metric, error))
        return false;
    const PhNumber number = value->number;
    /* OR FAIL spares each row a statement journal; a failure ends the transaction anyway. */
    return ph_sql_run(writer->store, "INSERT OR FAIL INTO measurement VALUES (?, ?, ?, ?, ?)",
                      WITH(INTEGER(run_row), INTEGER(metric),
                           number.is_whole ? INTEGER(number.whole) : REAL(number.real),
                           value->running == 1 ? NO_VALUE : REAL(value->running),
                           value->deviation == 0 ? NO_VALUE : REAL(value->deviation)),
                      error);
}

static bool insert_cost(PhWriter *writer, int64_t run_row, const PhCost *cost, GError **error)
{
    const PhValue named = {.metric = cost->metric, .unit = PH_UNIT_COUNT, .setup = ""};
    int64_t metric = 0;
    int64_t place = 0;
    return ph_metric_row(writer->rows, &named, &metric, error) &&
           ph_place_row(writer->rows, cost, &place, error) &&
           ph_sql_run(writer->store, "INSERT INTO cost VALUES (?, ?, ?, ?, ?, ?)",
                      WITH(INTEGER(run_row), INTEGER(metric), INTEGER(place), INTEGER(cost->line),
                           INTEGER(cost->count), INTEGER(cost->samples)),
                      error);
}

/* A run that came without its profile, as from an export, gains it when the original arrives. */
static bool insert_profile(PhWriter *writer, int64_t run_row, const PhRun *run, GError **error)
{
    int64_t has_one = false;
    if (run->profile->len > 0 &&
        !ph_sql_integer(writer->store, "SELECT 1 FROM cost WHERE run_id = ?",
                        WITH(INTEGER(run_row)), &has_one, error))
        return false;
    for (guint i = 0; i < run->profile->len && !has_one; i++)
        if (!insert_cost(writer, run_row, &g_array_index(run->profile, PhCost, i), error))
            return false;
    return true;
}

/* `*row` stays 0 if the run is stored already. */
static bool insert_run(PhWriter *writer, const PhRun *run, const Slot *slot, int64_t *row,
                       GError **error)
{
    PhStore *store = writer->store;
    if (!ph_sql_run(store,
                    "INSERT INTO run (commit_id, benchmark_id, uid, batch_id, date, repeats)"
                    " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                    WITH(INTEGER(slot->commit), INTEGER(slot->benchmark), INTEGER(slot->uid),
                         INTEGER(slot->batch->row),
                         run->date == PH_NO_DATE ? NO_VALUE : INTEGER(run->date),
                         INTEGER(run->repeats)),
                    error))
        return false;
    if (sqlite3_changes(store->db) == 0)
        return true;
    *row = sqlite3_last_insert_rowid(store->db);
    writer->written.runs++;
    writer->written.values += run->values->len;
    for (guint i = 0; i < run->values->len; i++)
        if (!insert_value(writer, *row, &g_array_index(run->values, PhValue, i), error))
            return false;
    return insert_profile(writer, *row, run, error);
}

static void note_file(const PhWriter *writer, Batch *batch)
{
    if (batch->last_input == writer->input_number)
        return;
    batch->last_input = writer->input_number;
    if (batch->file_count++ < NAMED_FILES)
        g_string_append_printf(batch->files, "%s%s", batch->files->len ? ", " : "", writer->input);
}

static bool exclude_as_stated(PhStore *store, const PhRun *run, int64_t uid, GError **error)
{
    if (!run->excluded || !*run->excluded)
        return true;
    const PhPortableId id = ph_id_format(PH_RUN_MARK, uid);
    return ph_record_decision(store, &(PhDecision){PH_DECISION_EXCLUDE, id.text, run->excluded},
                              error);
}

bool ph_writer_add(PhWriter *writer, const PhRun *run, GError **error)
{
    bool has_stated_id = false;
    Slot slot = {.uid = ph_identities_next(writer->identities, run, &has_stated_id)};
    if (!find_slot(writer, run, &slot, error))
        return false;
    /* Looking first costs time, so it is left to the insert wherever that can tell. */
    int64_t known = 0;
    if ((has_stated_id || !slot.batch->row || run->profile->len > 0) &&
        !find_stored_run(writer->store, &slot, &known, error))
        return false;
    int64_t added = 0;
    if (!known && !(store_batch(writer, run, &slot, NULL, error) &&
                    insert_run(writer, run, &slot, &added, error)))
        return false;
    if (!added) {
        writer->written.known_runs++;
        return insert_profile(writer, known, run, error);
    }
    note_file(writer, slot.batch);
    return exclude_as_stated(writer->store, run, slot.uid, error);
}

/* A run that two databases hold in different batches belongs to the one ingested first. */
static bool move_to_earlier_batch(PhStore *store, int64_t run_row, const Batch *batch,
                                  GError **error)
{
    return ph_sql_run(store,
                      "UPDATE run SET batch_id = ?2 WHERE id = ?1 AND batch_id != ?2"
                      " AND (SELECT ingested, uid FROM batch WHERE id = ?2)"
                      "   < (SELECT ingested, uid FROM batch WHERE id = batch_id)",
                      WITH(INTEGER(run_row), INTEGER(batch->row)), error);
}

bool ph_writer_copy(PhWriter *writer, const PhRun *run, const PhOrigin *origin, GError **error)
{
    Slot slot = {0};
    ph_id_parse(run->id, PH_RUN_MARK, &slot.uid);
    int64_t row = 0;
    if (!find_slot(writer, run, &slot, error) || !store_batch(writer, run, &slot, origin, error) ||
        !find_stored_run(writer->store, &slot, &row, error))
        return false;
    if (!row)
        return insert_run(writer, run, &slot, &row, error);
    writer->written.known_runs++;
    return move_to_earlier_batch(writer->store, row, slot.batch, error) &&
           insert_profile(writer, row, run, error);
}

static bool record_files(PhStore *store, Batch *batch, GError **error)
{
    if (batch->file_count > NAMED_FILES)
        g_string_append_printf(batch->files, " and %zu more", batch->file_count - NAMED_FILES);
    return batch->file_count < 2 ||
           ph_sql_run(store, "UPDATE batch SET files = ? WHERE id = ?",
                      WITH(TEXT(batch->files->str), INTEGER(batch->row)), error);
}

bool ph_writer_finish(PhWriter *writer, PhWritten *written, GError **error)
{
    GHashTableIter batches;
    g_hash_table_iter_init(&batches, writer->batches);
    for (void *batch = NULL; g_hash_table_iter_next(&batches, NULL, &batch);)
        if (!record_files(writer->store, batch, error))
            return false;
    *written = writer->written;
    return ph_apply_renames(writer->store, error);
}
