/* What the store's files share beyond the SQL layer. Each uses only those listed before it. */
#pragma once

#include "sql.h"

/* Row ids and uids as keys and values of hash tables. */
#define AS_KEY(integer) GSIZE_TO_POINTER((gsize)(integer))
#define FROM_KEY(pointer) ((int64_t)GPOINTER_TO_SIZE(pointer))

/* identity.c */

#define PH_RUN_MARK 'r'
#define PH_BATCH_MARK 'b'

/* The mark keeps a spreadsheet from taking an id for a number. */
typedef struct {
    char text[sizeof "r0123456789abcdef"];
} PhPortableId;

PhPortableId ph_id_format(char mark, int64_t uid);
/* `text` may be NULL. */
bool ph_id_parse(const char *text, char mark, int64_t *uid);

/* Working space for digests. */
typedef struct PhDigest PhDigest;

PhDigest *ph_digest_new(void);
void ph_digest_free(PhDigest *digest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhDigest, ph_digest_free)

int64_t ph_digest_text(PhDigest *digest, const char *text);
int64_t ph_digest_contents(PhDigest *digest, const PhRun *run);
/* The uid that format 1 gave that run, if `ordinal` equal ones came before it in its input. */
int64_t ph_digest_format_1_uid(PhDigest *digest, const PhRun *run, int64_t ordinal);
/* The digest of a sequence, from that of its start and the next element. */
int64_t ph_digest_chain(int64_t before, int64_t next);
/* The digest of a sequence's start, from that of the whole and its last element. */
int64_t ph_digest_unchain(int64_t whole, int64_t last);
/* Of whole 64-bit words. It is little-endian, to be stored as it is. */
uint64_t ph_checksum(const void *bytes, size_t size);
/* The runs of one input all have the same `uid ^ digest`, which is ph_run_uid(0, last_digest). */
int64_t ph_run_uid(int64_t digest, int64_t last_digest);

/* renames.c */

#define PH_NOW INT64_MAX

typedef struct {
    const char *from;
    const char *to; /* NULL undoes */
    int64_t decided, uid;
} PhRename;

void ph_renames_init(PhRenames *renames);
void ph_renames_clear(PhRenames *renames);
/* Fills the store's caches of renames. */
bool ph_load_renames(PhStore *store, GError **error);
/* What is called today what had this name at that moment. */
const char *ph_current_name(const PhRenames *renames, const char *name, int64_t moment);
bool ph_rename_is_in_force(const PhStore *store, const char *from, int64_t uid);
/* Gives the stored benchmarks and machines the names that the loaded renames lead to. */
bool ph_apply_renames(PhStore *store, GError **error);

/* decisions.c */

#define DECISION_COLUMNS                                                                           \
    "kind, target, serial, decided, uid, outcome, machine, benchmark, family, commit_name,"        \
    " metric, old_level, new_level, previous_name"
/* Takes DECISION_COLUMNS. */
extern const char ph_put_decision_sql[];

bool ph_record_decision(PhStore *store, const PhDecision *decision, GError **error);

/* exclusions.c */

/* True of the decisions that each database derives for itself. */
#define IS_INHERITED "(kind = 'exclude' AND serial != 0)"

typedef struct {
    int64_t decided, uid;
    const char *reason; /* NULL once undone */
    bool is_of_batch;
} PhExclusion;

void ph_exclusions_init(PhExclusions *exclusions);
void ph_exclusions_clear(PhExclusions *exclusions);
/* Fills the store's cache of exclusions. */
bool ph_load_exclusions(PhStore *store, GError **error);
/* If not, all the runs of a batch are excluded alike. */
bool ph_has_run_exclusions(const PhStore *store);
/* Either may be NULL. */
const PhExclusion *ph_newer_exclusion(const PhExclusion *one, const PhExclusion *other);
/* The newest decision on a run or its batch, or NULL. A `run_uid` of 0 asks about the batch. */
const PhExclusion *ph_exclusion(const PhStore *store, int64_t run_uid, int64_t batch_uid);
/* The same, without what the run has inherited. */
const PhExclusion *ph_own_exclusion(const PhStore *store, int64_t run_uid, int64_t batch_uid);
/* Records the exclusion of a run that is being dropped as a retry. */
bool ph_exclude_retry(PhStore *store, const char *commit, int64_t uid, int64_t digest,
                      const PhExclusion *exclusion, GError **error);
/* Passes the exclusions of the retries with this digest to an equal run that has no digest. */
bool ph_inherit_without_digest(PhStore *store, int64_t digest, int64_t run_uid, GError **error);
/* Passes the others on. It must follow every write that adds runs or decisions from elsewhere. */
bool ph_inherit_exclusions(PhStore *store, GError **error);

/* filter.c */

bool ph_add_sql_functions(PhStore *store, GError **error);

/* The runs that a filter means, for a statement that ph_query_filtered() starts. */
#define FILTERED_RUNS                                                                              \
    " FROM commits CROSS JOIN batch ON batch.commit_id = commits.id"                               \
    " CROSS JOIN machine ON machine.id = batch.machine_id"                                         \
    " CROSS JOIN run ON run.batch_id = batch.id"                                                   \
    " CROSS JOIN benchmark ON benchmark.id = run.benchmark_id"                                     \
    " WHERE (?1 IS NULL OR commits.name = ?1) AND (?2 IS NULL OR machine.current = ?2)"            \
    " AND (?3 IS NULL OR commits.date < ?3) AND (NOT ?5 OR is_selected(benchmark.current)) "

/* `limit` is ?4, where 0 is none. ?5 tells whether the filter names benchmarks. */
PhQuery ph_query_filtered(PhStore *store, const char *sql, const PhFilter *filter, size_t limit);

/* row_ids.c: the row ids of names, which are added where they are new */

typedef enum {
    PH_ROW_COMMIT,
    PH_ROW_MACHINE,
    PH_ROW_BENCHMARK,
    PH_ROW_METRIC,
    PH_ROW_PLACE,
    PH_ROW_KINDS
} PhRowKind;

typedef struct {
    PhStore *store;
    GStringChunk *strings;
    GHashTable *rows[PH_ROW_KINDS]; /* names to a row id */
} PhRowIds;

PhRowIds *ph_row_ids_new(PhStore *store);
void ph_row_ids_free(PhRowIds *ids);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhRowIds, ph_row_ids_free)

bool ph_commit_row(PhRowIds *ids, const char *id, int64_t *row, GError **error);
/* `moment` is when the name was used. */
bool ph_machine_row(PhRowIds *ids, const char *name, int64_t moment, int64_t *row, GError **error);
bool ph_benchmark_row(PhRowIds *ids, const char *name, int64_t moment, int64_t *row,
                      GError **error);
bool ph_metric_row(PhRowIds *ids, const PhValue *value, int64_t *row, GError **error);
bool ph_place_row(PhRowIds *ids, const PhCost *cost, int64_t *row, GError **error);

/* contents.c */

/* What the store knows of a run beside its contents. */
typedef struct {
    int64_t row, batch; /* row ids */
    int64_t ingested;   /* the batch's moment */
    int64_t uid;
    int64_t digest; /* 0 where its input is not known */
    int64_t position;
} PhRunKey;

/* Runs on their way into the database. Flush it before any SQL reads them, and g_free() it. */
typedef struct PhRunQueue PhRunQueue;

PhRunQueue *ph_run_queue_new(PhRowIds *ids);
/* Sets `key->row`. */
bool ph_run_queue_add(PhRunQueue *queue, const PhRun *run, PhRunKey *key, GError **error);
bool ph_run_queue_flush(PhRunQueue *queue, GError **error);

/* Whether the stored run has another value of one of these metrics. */
bool ph_contents_conflict(PhStore *store, int64_t run_row, const PhRun *run, bool *conflict,
                          GError **error);

/* batches.c */

typedef struct {
    int64_t row;
    int64_t uid;
    const char *commit, *machine, *branch, *cpu, *unsupported;
    PhOrigin origin;
    int64_t date;        /* or PH_NO_DATE */
    int64_t fingerprint; /* 0 leaves it to ph_refresh_batches() */
    int64_t experiment;  /* its uid, or 0 */
    int64_t side;
    int64_t gains; /* counted by each database for itself, and never copied */
} PhStoredBatch;

/* The machine is named as it was ingested, and the row id comes last. */
#define BATCH_COLUMNS                                                                              \
    "uid, commits.name, machine.name, branch, cpu, ingested, files, job, batch.date,"              \
    " fingerprint, experiment, side, unsupported, gains, batch.id"
#define SELECT_BATCHES                                                                             \
    "SELECT " BATCH_COLUMNS " FROM batch CROSS JOIN commits ON commits.id = commit_id"             \
    " CROSS JOIN machine ON machine.id = machine_id"
PhStoredBatch ph_column_batch(const PhQuery *query);

/* Sets `batch->row`. */
bool ph_insert_batch(PhRowIds *ids, PhStoredBatch *batch, GError **error);
/* The greatest row id so far; batches that are added get greater ones. */
bool ph_last_batch_row(PhStore *store, int64_t *row, GError **error);
/* Notes that the batch's runs have changed. A batch that has gained is pushed again. */
bool ph_touch_batch(PhStore *store, int64_t row, bool has_gained, GError **error);
/* Deletes the changed batches that are empty, and works out the others' dates and fingerprints. */
bool ph_refresh_batches(PhStore *store, GError **error);

/* commits.c */

#define COMMIT_COLUMNS                                                                             \
    "name, parent, subject, date, arrival, in_git, author, acceptances, is_complete"
/* Takes COMMIT_COLUMNS. */
extern const char ph_put_commit_sql[];

#define OLDEST_MEASURED_DATE                                                                       \
    "SELECT date FROM commits AS oldest WHERE EXISTS"                                              \
    " (SELECT 1 FROM batch WHERE commit_id = oldest.id AND experiment IS NULL)"                    \
    " ORDER BY date LIMIT 1"

/* runs.c */

typedef bool (*PhKeyedRunFunc)(const PhRun *run, const PhRunKey *key, void *data, GError **error);

/* Reads all of a batch with the names and dates that were stated. `flags` may ask for the order. */
bool ph_read_batch(PhStore *store, const PhStoredBatch *batch, PhReadFlags flags,
                   PhKeyedRunFunc func, void *data, GError **error);

/* experiments.c */

#define EXPERIMENT_COLUMNS "uid, outer_before, outer_after, comparisons"
/* Takes EXPERIMENT_COLUMNS. */
extern const char ph_put_experiment_sql[];

#define BUILD_COLUMNS "commit_name, machine, recorded, artifacts, command, failure"
/* Takes BUILD_COLUMNS. */
extern const char ph_put_build_sql[];

/* retries.c */

/* Takes the commit's name, the digest, the count of runs, the moment and the contents. */
extern const char ph_put_input_sql[];

/* What a write has added, among which there may be repeats. */
typedef struct {
    int64_t last_old_batch; /* a row id */
    GHashTable *commits;    /* the set of their row ids */
    bool has_many_inputs;   /* so that a batch may repeat itself */
    GHashTable *exclusions; /* only in a merge: runs' row ids to their source's PhExclusion */
    PhWritten written;
} PhAdded;

/* Deletes the runs that repeat earlier ones, and corrects `added->written`. */
bool ph_drop_retries(PhStore *store, PhAdded *added, GError **error);

/* remove.c */

/* Deletes the labels, branches and inputs that have no results. */
bool ph_forget_unmeasured(PhStore *store, GError **error);

/* copy.c */

/* The tables that are copied row by row, in this order. All but decisions start with a commit. */
typedef enum {
    PH_TABLE_COMMITS,
    PH_TABLE_TAGS,
    PH_TABLE_BRANCHES,
    PH_TABLE_INPUTS,
    PH_TABLE_BUILDS,
    PH_TABLE_DECISIONS,
    PH_TABLE_COUNT
} PhCopiedTable;

typedef struct {
    PhStore *store; /* the destination */
    PhRowIds *rows;
    PhRunQueue *queue;
    PhAdded added;
} PhCopy;

bool ph_copy_begin(PhCopy *copy, PhStore *store, GError **error);
void ph_copy_clear(PhCopy *copy);
PhQuery ph_query_table(PhStore *source, PhCopiedTable table);
/* `row` is from ph_query_table(). */
bool ph_copy_row(PhCopy *copy, PhCopiedTable table, const PhQuery *row, GError **error);
/* Notes what a source had decided about a run, if anything. */
void ph_copy_exclusion(PhCopy *copy, const PhExclusion *exclusion, int64_t run_row);
/* The destination must have the batch's commit. */
bool ph_copy_batch(PhCopy *copy, PhStore *source, const PhStoredBatch *batch, GError **error);

/* shared.c: each is true if the remote was not known to hold it */

bool ph_shared_add_row(PhShared *shared, const PhQuery *row);
bool ph_shared_add_batch(PhShared *shared, const PhStoredBatch *batch);

/* open.c */

/* Every table and index takes a page at least, and a night's pack is mostly those. */
#define PH_PACK_PAGE_BYTES 512

/* An empty database in memory. */
PhStore *ph_store_new_pack(GError **error);
/* Its pages and then their checksum, for ph_store_open_bytes(). */
GBytes *ph_pack_bytes(PhStore *pack, GError **error);

/* Migration n, counting from 1, takes format n - 1 to format n. The list ends in NULL. */
const char *const *ph_store_migrations(void);
PhStore *ph_store_open_with(const char *path, PhOpenMode mode, const char *const *migrations,
                            GError **error);
