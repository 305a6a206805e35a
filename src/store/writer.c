/*
 * Adding runs, in batches. Runs are written as they come, so memory does not grow with an input.
 * What depends on the whole of it is filled in afterwards: the runs' uids when their input ends,
 * and the batches' uids when the writer finishes. Only then are retries recognised and dropped.
 */
#include "internal.h"

/* A batch names this many of its files, and counts the rest. */
#define NAMED_FILES 5

typedef struct {
    int64_t commit, machine; /* row ids; with the label, its key */
    char *label;
    const char *commit_name; /* the store's copy */
    int64_t row, ingested;
    int64_t run_count;
    int64_t date;        /* the earliest stated, or PH_NO_DATE */
    uint64_t contents;   /* the sum of its distinct inputs' digests, which ignores their order */
    int64_t fingerprint; /* a digest of them in order */
    bool has_stated_ids;
    int64_t converted_runs; /* which state an id that is not stored yet */
    int64_t last_converted_uid;
    bool has_unsupported; /* a run has named events that it could not count */
    char *files;
    size_t file_count;
    size_t last_input; /* the number of the last that added to it */
    /* Of the runs without stated ids that the current input has for it: */
    int64_t digest, digested_runs;
} NewBatch;

/* A run that its input says is excluded. */
typedef struct {
    int64_t row;
    const char *reason;
} Excluded;

struct PhWriter {
    PhStore *store;
    char *job;
    PhRowIds *rows;
    PhRunQueue *queue;
    PhDigest *digest;
    int64_t moment; /* at which it began */
    PhAdded added;
    GHashTable *batches;    /* the set of them */
    GHashTable *input_ends; /* the set of the inputs' last digests */
    GArray *excluded;       /* Excluded */
    GHashTable *stated_ids; /* uids to row ids, for the runs of the commits in `checked` */
    GHashTable *checked;    /* the set of commits at which a run has stated its id */

    char *input; /* the name of the current input */
    size_t input_number;
    bool input_has_ended;    /* the next run is the first of another */
    GPtrArray *open_batches; /* to which the current input has added */
    int64_t first_row;       /* of its first run */
};

static guint hash_batch(const void *data)
{
    const NewBatch *batch = data;
    return (guint)(batch->commit * 8191 + batch->machine) ^ g_str_hash(batch->label);
}

static gboolean same_batch(const void *left, const void *right)
{
    const NewBatch *a = left;
    const NewBatch *b = right;
    return a->commit == b->commit && a->machine == b->machine && g_str_equal(a->label, b->label);
}

static void batch_free(void *data)
{
    NewBatch *batch = data;
    g_free(batch->label);
    g_free(batch->files);
    g_free(batch);
}

PhWriter *ph_writer_new(PhStore *store, const char *job)
{
    PhWriter *writer = g_new(PhWriter, 1);
    *writer = (PhWriter){
        .store = store,
        .job = g_strdup(job),
        .rows = ph_row_ids_new(store),
        .digest = ph_digest_new(),
        .moment = ph_store_moment(store),
        .added = {.last_old_batch = INT64_MAX, .commits = g_hash_table_new(NULL, NULL)},
        .batches = g_hash_table_new_full(hash_batch, same_batch, batch_free, NULL),
        .input_ends = g_hash_table_new(NULL, NULL),
        .excluded = g_array_new(FALSE, FALSE, sizeof(Excluded)),
        .stated_ids = g_hash_table_new(NULL, NULL),
        .checked = g_hash_table_new(NULL, NULL),
        .open_batches = g_ptr_array_new(),
    };
    writer->queue = ph_run_queue_new(writer->rows);
    return writer;
}

void ph_writer_free(PhWriter *writer)
{
    g_free(writer->queue);
    ph_row_ids_free(writer->rows);
    ph_digest_free(writer->digest);
    g_hash_table_unref(writer->added.commits);
    g_hash_table_unref(writer->batches);
    g_hash_table_unref(writer->input_ends);
    g_array_unref(writer->excluded);
    g_hash_table_unref(writer->stated_ids);
    g_hash_table_unref(writer->checked);
    g_ptr_array_unref(writer->open_batches);
    g_free(writer->input);
    g_free(writer->job);
    g_free(writer);
}

void ph_writer_start_input(PhWriter *writer, const char *name)
{
    g_free(writer->input);
    writer->input = g_strdup(name);
    writer->input_number++;
    writer->input_has_ended = true;
}

static bool record_input(PhWriter *writer, NewBatch *batch, GError **error)
{
    if (g_hash_table_add(writer->input_ends, AS_KEY(batch->digest)))
        batch->contents += (uint64_t)batch->digest;
    batch->fingerprint = ph_digest_chain(batch->fingerprint, batch->digest);
    return ph_sql_run(writer->store, ph_put_input_sql,
                      WITH(TEXT(batch->commit_name), INTEGER(batch->digest),
                           INTEGER(batch->digested_runs), INTEGER(batch->ingested), NO_VALUE),
                      error);
}

/* Gives the input's runs their uids, which until now are placeholders of the same size. */
static bool end_input(PhWriter *writer, GError **error)
{
    writer->input_has_ended = false;
    if (writer->open_batches->len == 0)
        return true;
    g_autoptr(GHashTable) ends = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < writer->open_batches->len; i++) {
        NewBatch *batch = writer->open_batches->pdata[i];
        g_hash_table_insert(ends, AS_KEY(batch->row), AS_KEY(batch->digest));
        if (batch->digested_runs > 0 && !record_input(writer, batch, error))
            return false;
    }
    g_ptr_array_set_size(writer->open_batches, 0);
    writer->store->input_ends = ends;
    const bool ok = ph_run_queue_flush(writer->queue, error) &&
                    ph_sql_run(writer->store,
                               "UPDATE OR FAIL run SET uid = run_uid(batch_id, digest)"
                               " WHERE id >= ? AND digest IS NOT NULL",
                               WITH(INTEGER(writer->first_row)), error);
    writer->store->input_ends = NULL;
    writer->first_row = 0;
    return ok;
}

static NewBatch *add_batch(PhWriter *writer, const PhRun *run, NewBatch *key, GError **error)
{
    PhStore *store = writer->store;
    PhStoredBatch stored = {.commit = run->commit,
                            .machine = run->machine,
                            .branch = run->branch,
                            .cpu = run->cpu,
                            .origin = {ph_store_moment(store), NULL, writer->job},
                            .date = PH_NO_DATE};
    if (!ph_insert_batch(writer->rows, &stored, error))
        return NULL;
    writer->added.last_old_batch = MIN(writer->added.last_old_batch, stored.row - 1);
    g_hash_table_add(writer->added.commits, AS_KEY(key->commit));
    NewBatch *batch = g_memdup2(key, sizeof *key);
    batch->label = g_strdup(key->label);
    batch->commit_name = g_string_chunk_insert_const(store->strings, run->commit);
    batch->row = stored.row;
    batch->ingested = stored.origin.ingested;
    batch->date = PH_NO_DATE;
    g_hash_table_add(writer->batches, batch);
    return batch;
}

/* Any of a batch's inputs may be the one that perf wrote. */
static bool note_unsupported(PhWriter *writer, NewBatch *batch, const PhRun *run, GError **error)
{
    if (!run->unsupported || batch->has_unsupported)
        return true;
    batch->has_unsupported = *run->unsupported != '\0';
    return ph_sql_run(writer->store,
                      "UPDATE batch SET unsupported = ?1 WHERE id = ?2 AND unsupported IS NOT ?1",
                      WITH(TEXT(run->unsupported), INTEGER(batch->row)), error);
}

static void open_batch(PhWriter *writer, NewBatch *batch)
{
    g_ptr_array_add(writer->open_batches, batch);
    batch->last_input = writer->input_number;
    batch->digest = ph_digest_text(writer->digest, batch->label);
    batch->digested_runs = 0;
    writer->added.has_many_inputs |= batch->file_count > 0;
    if (batch->file_count++ >= NAMED_FILES)
        return;
    g_autofree char *before = batch->files;
    batch->files = before ? g_strjoin(", ", before, writer->input, NULL) : g_strdup(writer->input);
}

static NewBatch *batch_of(PhWriter *writer, const PhRun *run, GError **error)
{
    NewBatch key = {.label = (char *)(run->batch ? run->batch : "")};
    if (!ph_commit_row(writer->rows, run->commit, &key.commit, error) ||
        !ph_machine_row(writer->rows, run->machine, writer->moment, &key.machine, error))
        return NULL;
    NewBatch *batch = g_hash_table_lookup(writer->batches, &key);
    batch = batch ? batch : add_batch(writer, run, &key, error);
    if (batch && batch->last_input != writer->input_number)
        open_batch(writer, batch);
    return batch && note_unsupported(writer, batch, run, error) ? batch : NULL;
}

static bool load_stated_ids(PhWriter *writer, int64_t commit, GError **error)
{
    if (!g_hash_table_add(writer->checked, AS_KEY(commit)))
        return true;
    g_auto(PhQuery) query = ph_query(writer->store,
                                     "SELECT run.uid, run.id FROM batch CROSS JOIN run ON batch_id "
                                     "= batch.id WHERE commit_id = ?",
                                     WITH(INTEGER(commit)));
    while (ph_query_next(&query))
        g_hash_table_insert(writer->stated_ids, AS_KEY(ph_column_integer(&query, 0)),
                            AS_KEY(ph_column_integer(&query, 1)));
    return ph_query_finish(&query, error);
}

/* A run from an export keeps its id, unless it has been edited into another run. */
static bool check_stated_id(PhWriter *writer, const PhRun *run, NewBatch *batch, int64_t uid,
                            bool *keeps_it, GError **error)
{
    if (!load_stated_ids(writer, batch->commit, error))
        return false;
    const int64_t row = FROM_KEY(g_hash_table_lookup(writer->stated_ids, AS_KEY(uid)));
    int64_t has_same_names = true;
    bool conflict = false;
    if (row &&
        !(ph_run_queue_flush(writer->queue, error) &&
          ph_sql_integer(writer->store,
                         "SELECT commit_id = ?2 AND machine.current = current_name(1, ?3, ?5)"
                         " AND benchmark.current = current_name(0, ?4, ?5) FROM run"
                         " CROSS JOIN batch ON batch.id = batch_id"
                         " CROSS JOIN machine ON machine.id = machine_id"
                         " CROSS JOIN benchmark ON benchmark.id = benchmark_id WHERE run.id = ?1",
                         WITH(INTEGER(row), INTEGER(batch->commit), TEXT(run->machine),
                              TEXT(run->benchmark), INTEGER(PH_NOW)),
                         &has_same_names, error) &&
          ph_contents_conflict(writer->store, row, run, &conflict, error)))
        return false;
    *keeps_it = has_same_names && !conflict;
    if (!row) {
        batch->converted_runs++;
        batch->last_converted_uid = uid;
    }
    /* A spreadsheet may have sorted a run's rows apart. */
    writer->added.has_many_inputs |= row != 0;
    return true;
}

bool ph_writer_add(PhWriter *writer, const PhRun *run, GError **error)
{
    g_assert(writer->input_number > 0);
    if (writer->input_has_ended && !end_input(writer, error))
        return false;
    NewBatch *batch = batch_of(writer, run, error);
    if (!batch)
        return false;
    PhRunKey key = {
        .batch = batch->row, .ingested = writer->moment, .position = batch->run_count++};
    bool is_stated = ph_id_parse(run->id, PH_RUN_MARK, &key.uid);
    if (is_stated && !check_stated_id(writer, run, batch, key.uid, &is_stated, error))
        return false;
    if (is_stated) {
        batch->has_stated_ids = true;
        batch->contents += (uint64_t)key.uid;
    } else {
        batch->digest = ph_digest_chain(batch->digest, ph_digest_contents(writer->digest, run));
        batch->digested_runs++;
        key.uid = key.digest = batch->digest;
    }
    if (!ph_run_queue_add(writer->queue, run, &key, error))
        return false;
    if (is_stated)
        g_hash_table_insert(writer->stated_ids, AS_KEY(key.uid), AS_KEY(key.row));
    if (run->excluded && *run->excluded) {
        const Excluded excluded = {
            key.row, g_string_chunk_insert_const(writer->store->strings, run->excluded)};
        g_array_append_val(writer->excluded, excluded);
    }
    if (run->profile->len > 0)
        batch->fingerprint = ph_digest_chain(batch->fingerprint, key.position);
    if (run->date != PH_NO_DATE && (batch->date == PH_NO_DATE || run->date < batch->date))
        batch->date = run->date;
    writer->first_row = writer->first_row ? writer->first_row : key.row;
    writer->added.written.runs++;
    writer->added.written.values += run->values->len;
    return true;
}

static bool finish_batch(PhStore *store, const NewBatch *batch, GError **error)
{
    int64_t uid = 0;
    if (!ph_id_parse(batch->label, PH_BATCH_MARK, &uid))
        uid = ph_digest_chain(0, (int64_t)batch->contents);
    if (batch->converted_runs > 0 &&
        !ph_sql_run(store, ph_put_input_sql,
                    WITH(TEXT(batch->commit_name), INTEGER(batch->last_converted_uid),
                         INTEGER(batch->converted_runs), INTEGER(0), NO_VALUE),
                    error))
        return false;
    return ph_sql_run(store,
                      "UPDATE batch SET uid = ?2, date = ?3, fingerprint = ?4,"
                      " files = ?5 || iif(?6 > 0, ' and ' || ?6 || ' more', '') WHERE id = ?1",
                      WITH(INTEGER(batch->row), INTEGER(uid),
                           batch->date == PH_NO_DATE ? NO_VALUE : INTEGER(batch->date),
                           batch->has_stated_ids ? NO_VALUE : INTEGER(batch->fingerprint),
                           TEXT(batch->files), INTEGER((int64_t)batch->file_count - NAMED_FILES)),
                      error);
}

/* A run that was dropped as a retry keeps the triage that it has had since. */
static bool exclude_as_stated(PhStore *store, const Excluded *excluded, GError **error)
{
    int64_t uid = 0;
    if (!ph_sql_integer(store, "SELECT uid FROM run WHERE id = ?", WITH(INTEGER(excluded->row)),
                        &uid, error))
        return false;
    const PhPortableId id = ph_id_format(PH_RUN_MARK, uid);
    return !uid || ph_record_decision(
                       store, &(PhDecision){PH_DECISION_EXCLUDE, id.text, excluded->reason}, error);
}

bool ph_writer_finish(PhWriter *writer, PhWritten *written, GError **error)
{
    if (!end_input(writer, error))
        return false;
    GHashTableIter batches;
    g_hash_table_iter_init(&batches, writer->batches);
    for (void *batch = NULL; g_hash_table_iter_next(&batches, &batch, NULL);)
        if (!finish_batch(writer->store, batch, error))
            return false;
    if (!ph_drop_retries(writer->store, &writer->added, error))
        return false;
    for (guint i = 0; i < writer->excluded->len; i++)
        if (!exclude_as_stated(writer->store, &g_array_index(writer->excluded, Excluded, i), error))
            return false;
    *written = writer->added.written;
    return true;
}
