/*
 * Adding runs, in batches. To tell a repeat within an input from a run that an earlier input
 * stored, the writer keeps one bit for each run that the input has claimed, and no list of uids.
 */
#include "internal.h"

/* A batch names this many of its files, and counts the rest. */
#define NAMED_FILES 5

/* The first few repeats of a run are found by trying each ordinal; after that they are counted. */
#define COUNTED_FROM_ORDINAL 3

#define WORD_BITS 64

typedef struct {
    int64_t commit, machine; /* with the label, its key */
    char *label;
    int64_t row; /* 0 until it has a run that is new */
    int64_t uid;
    int64_t run_count;
    char *files;
    size_t file_count;
    size_t last_input; /* that added to it */
} Batch;

struct PhWriter {
    PhStore *store;
    char *job;
    PhRowIds *rows;
    PhDigest *digest;
    GHashTable *batches; /* the set of them */
    PhWritten written;

    /* The input being read. */
    char *input;
    size_t input_number;
    GHashTable *claimed;  /* runs' row ids, as a sparse array of words of bits */
    GHashTable *ordinals; /* the uid of a run that is often repeated to its next ordinal */
};

/* Where a run goes. */
typedef struct {
    Batch *batch;
    int64_t benchmark, uid;
    int64_t row; /* of the stored run with that uid, or 0 */
} Slot;

static guint hash_batch(const void *data)
{
    const Batch *batch = data;
    return (guint)(batch->commit * 8191 + batch->machine) ^ g_str_hash(batch->label);
}

static gboolean same_batch(const void *left, const void *right)
{
    const Batch *a = left;
    const Batch *b = right;
    return a->commit == b->commit && a->machine == b->machine && g_str_equal(a->label, b->label);
}

static void batch_free(void *data)
{
    Batch *batch = data;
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
        .batches = g_hash_table_new_full(hash_batch, same_batch, batch_free, NULL),
        .claimed = g_hash_table_new(NULL, NULL),
        .ordinals = g_hash_table_new(NULL, NULL),
    };
    return writer;
}

void ph_writer_free(PhWriter *writer)
{
    ph_row_ids_free(writer->rows);
    ph_digest_free(writer->digest);
    g_hash_table_unref(writer->batches);
    g_hash_table_unref(writer->claimed);
    g_hash_table_unref(writer->ordinals);
    g_free(writer->input);
    g_free(writer->job);
    g_free(writer);
}

void ph_writer_start_input(PhWriter *writer, const char *name)
{
    g_free(writer->input);
    writer->input = g_strdup(name);
    writer->input_number++;
    g_hash_table_remove_all(writer->claimed);
    g_hash_table_remove_all(writer->ordinals);
}

/* False if this input has claimed the run before. */
static bool claim(PhWriter *writer, int64_t run_row)
{
    void *index = GSIZE_TO_POINTER((gsize)run_row / WORD_BITS);
    const gsize bit = (gsize)1 << (gsize)run_row % WORD_BITS;
    const gsize word = GPOINTER_TO_SIZE(g_hash_table_lookup(writer->claimed, index));
    g_hash_table_insert(writer->claimed, index, GSIZE_TO_POINTER(word | bit));
    return !(word & bit);
}

static bool find_slot(PhWriter *writer, const PhRun *run, Slot *slot, GError **error)
{
    Batch key = {.label = (char *)(run->batch ? run->batch : "")};
    if (!ph_commit_row(writer->rows, run->commit, &key.commit, error) ||
        !ph_machine_row(writer->rows, run->machine, &key.machine, error) ||
        !ph_benchmark_row(writer->rows, run->benchmark, &slot->benchmark, error))
        return false;
    slot->batch = g_hash_table_lookup(writer->batches, &key);
    if (!slot->batch) {
        key.label = g_strdup(key.label);
        slot->batch = g_memdup2(&key, sizeof key);
        g_hash_table_add(writer->batches, slot->batch);
    }
    return true;
}

/* Under any of the benchmark's names, as an export carries the current one. */
static bool find_stored_run(PhStore *store, Slot *slot, GError **error)
{
    static const char by_name[] =
        "SELECT id FROM run WHERE commit_id = ?1 AND benchmark_id = ?2 AND uid = ?3";
    static const char by_any_name[] =
        "SELECT run.id FROM benchmark AS named"
        " CROSS JOIN benchmark ON benchmark.current = named.current"
        " CROSS JOIN run ON commit_id = ?1 AND benchmark_id = benchmark.id AND uid = ?3"
        " WHERE named.id = ?2";
    slot->row = 0;
    return ph_sql_integer(
        store, g_hash_table_size(store->benchmark_renames) > 0 ? by_any_name : by_name,
        WITH(INTEGER(slot->batch->commit), INTEGER(slot->benchmark), INTEGER(slot->uid)),
        &slot->row, error);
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
    const PhParameter *parameters = WITH(
        INTEGER(batch->commit), INTEGER(batch->machine), INTEGER(batch->uid), TEXT(run->branch),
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

static bool insert_run(PhWriter *writer, const PhRun *run, Slot *slot, int64_t position,
                       GError **error)
{
    if (!ph_sql_run(writer->store,
                    "INSERT OR FAIL INTO run (commit_id, benchmark_id, uid, batch_id, position,"
                    " date, repeats) VALUES (?, ?, ?, ?, ?, ?, ?)",
                    WITH(INTEGER(slot->batch->commit), INTEGER(slot->benchmark), INTEGER(slot->uid),
                         INTEGER(slot->batch->row), INTEGER(position),
                         run->date == PH_NO_DATE ? NO_VALUE : INTEGER(run->date),
                         INTEGER(run->repeats)),
                    error))
        return false;
    slot->row = sqlite3_last_insert_rowid(writer->store->db);
    writer->written.runs++;
    writer->written.values += run->values->len;
    return ph_insert_contents(writer->rows, slot->row, run, error);
}

static void note_file(const PhWriter *writer, Batch *batch)
{
    if (batch->last_input == writer->input_number)
        return;
    batch->last_input = writer->input_number;
    if (batch->file_count++ >= NAMED_FILES)
        return;
    g_autofree char *before = batch->files;
    batch->files = before ? g_strjoin(", ", before, writer->input, NULL) : g_strdup(writer->input);
}

static bool exclude_as_stated(PhStore *store, const PhRun *run, int64_t uid, GError **error)
{
    if (!run->excluded || !*run->excluded)
        return true;
    const PhPortableId id = ph_id_format(PH_RUN_MARK, uid);
    return ph_record_decision(store, &(PhDecision){PH_DECISION_EXCLUDE, id.text, run->excluded},
                              error);
}

static bool add_new_run(PhWriter *writer, const PhRun *run, Slot *slot, GError **error)
{
    if (!store_batch(writer, run, slot, NULL, error) ||
        !insert_run(writer, run, slot, slot->batch->run_count++, error))
        return false;
    claim(writer, slot->row);
    note_file(writer, slot->batch);
    return exclude_as_stated(writer->store, run, slot->uid, error);
}

/* A run from an export keeps its id, unless it has been edited into another run. */
static bool take_stated_uid(PhWriter *writer, const PhRun *run, Slot *slot, bool *taken,
                            GError **error)
{
    PhStore *store = writer->store;
    *taken = ph_id_parse(run->id, PH_RUN_MARK, &slot->uid);
    if (*taken && !find_stored_run(store, slot, error))
        return false;
    if (!slot->row)
        return true;
    int64_t same_machine = false;
    bool conflict = false;
    if (!ph_sql_integer(
            store,
            "SELECT current = ?2 FROM run CROSS JOIN batch ON batch.id = batch_id"
            " CROSS JOIN machine ON machine.id = machine_id WHERE run.id = ?1",
            WITH(INTEGER(slot->row), TEXT(ph_current_name(store->machine_renames, run->machine))),
            &same_machine, error) ||
        !ph_contents_conflict(store, slot->row, run, &conflict, error))
        return false;
    *taken = same_machine && !conflict;
    writer->written.known_runs += *taken && claim(writer, slot->row);
    return true;
}

/* That of the first of the identical runs that this input has not claimed yet. */
static bool take_digested_uid(PhWriter *writer, const PhRun *run, Slot *slot, GError **error)
{
    ph_digest_set_run(writer->digest, run);
    const int64_t first = ph_digest_uid(writer->digest, 0);
    gsize ordinal =
        GPOINTER_TO_SIZE(g_hash_table_lookup(writer->ordinals, GSIZE_TO_POINTER(first)));
    do {
        slot->uid = ordinal == 0 ? first : ph_digest_uid(writer->digest, ordinal);
        ordinal++;
        if (!find_stored_run(writer->store, slot, error))
            return false;
    } while (slot->row && !claim(writer, slot->row));
    if (ordinal > COUNTED_FROM_ORDINAL)
        g_hash_table_insert(writer->ordinals, GSIZE_TO_POINTER(first), GSIZE_TO_POINTER(ordinal));
    writer->written.known_runs += slot->row != 0;
    return true;
}

bool ph_writer_add(PhWriter *writer, const PhRun *run, GError **error)
{
    Slot slot = {0};
    bool has_uid = false;
    if (!find_slot(writer, run, &slot, error) ||
        !take_stated_uid(writer, run, &slot, &has_uid, error) ||
        (!has_uid && !take_digested_uid(writer, run, &slot, error)))
        return false;
    return slot.row
               ? ph_complete_contents(writer->rows, slot.row, run, &writer->written.values, error)
               : add_new_run(writer, run, &slot, error);
}

/* A run that two databases hold in different batches goes to the lesser uid, in any order. */
static bool settle_batch(PhStore *store, const Slot *slot, int64_t position, GError **error)
{
    return ph_sql_run(store,
                      "UPDATE run SET batch_id = ?2, position = ?4 WHERE id = ?1"
                      " AND (?3, ?4) < ((SELECT uid FROM batch WHERE id = batch_id), position)",
                      WITH(INTEGER(slot->row), INTEGER(slot->batch->row), INTEGER(slot->batch->uid),
                           INTEGER(position)),
                      error);
}

bool ph_writer_copy(PhWriter *writer, const PhRun *run, const PhOrigin *origin, GError **error)
{
    Slot slot = {0};
    ph_id_parse(run->id, PH_RUN_MARK, &slot.uid);
    if (!find_slot(writer, run, &slot, error) || !store_batch(writer, run, &slot, origin, error) ||
        !find_stored_run(writer->store, &slot, error))
        return false;
    if (!slot.row)
        return insert_run(writer, run, &slot, origin->position, error);
    writer->written.known_runs++;
    return settle_batch(writer->store, &slot, origin->position, error) &&
           ph_complete_contents(writer->rows, slot.row, run, &writer->written.values, error);
}

static bool record_files(PhStore *store, const Batch *batch, GError **error)
{
    return batch->file_count < 2 ||
           ph_sql_run(store,
                      "UPDATE batch SET files = ?1 || iif(?2 > 0, ' and ' || ?2 || ' more', '')"
                      " WHERE id = ?3",
                      WITH(TEXT(batch->files), INTEGER((int64_t)batch->file_count - NAMED_FILES),
                           INTEGER(batch->row)),
                      error);
}

bool ph_writer_finish(PhWriter *writer, PhWritten *written, GError **error)
{
    GHashTableIter batches;
    g_hash_table_iter_init(&batches, writer->batches);
    for (void *batch = NULL; g_hash_table_iter_next(&batches, &batch, NULL);)
        if (!record_files(writer->store, batch, error))
            return false;
    *written = writer->written;
    return true;
}
