/* What the store's files share beyond the SQL layer. */
#pragma once

#include "sql.h"

/* open.c */

/* Migration n, counting from 1, takes format n - 1 to format n. The list ends in NULL. */
const char *const *ph_store_migrations(void);
PhStore *ph_store_open_with(const char *path, PhOpenMode mode, const char *const *migrations,
                            GError **error);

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

/* Makes uids from runs' contents. */
typedef struct PhDigest PhDigest;

PhDigest *ph_digest_new(void);
void ph_digest_free(PhDigest *digest);
void ph_digest_set_run(PhDigest *digest, const PhRun *run);
/* `ordinal` counts the identical runs before this one in its input. */
int64_t ph_digest_uid(PhDigest *digest, size_t ordinal);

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
bool ph_commit_row(PhRowIds *ids, const char *id, int64_t *row, GError **error);
bool ph_machine_row(PhRowIds *ids, const char *name, int64_t *row, GError **error);
bool ph_benchmark_row(PhRowIds *ids, const char *name, int64_t *row, GError **error);
bool ph_metric_row(PhRowIds *ids, const PhValue *value, int64_t *row, GError **error);
bool ph_place_row(PhRowIds *ids, const PhCost *cost, int64_t *row, GError **error);

/* contents.c: the values and the profile of the run in a row */

bool ph_insert_contents(PhRowIds *ids, int64_t run_row, const PhRun *run, GError **error);
/* Whether the stored run has another value of one of these metrics. */
bool ph_contents_conflict(PhStore *store, int64_t run_row, const PhRun *run, bool *conflict,
                          GError **error);
/* Adds what the stored run lacks, and counts the new values in `*added`. */
bool ph_complete_contents(PhRowIds *ids, int64_t run_row, const PhRun *run, size_t *added,
                          GError **error);

/* writer.c */

/* Adds a run of another database, under its own ids and origin. */
bool ph_writer_copy(PhWriter *writer, const PhRun *run, const PhOrigin *origin, GError **error);

/* decisions.c */

bool ph_record_decision(PhStore *store, const PhDecision *decision, GError **error);
/* Fills the store's caches of exclusions and renames. */
bool ph_load_decisions(PhStore *store, GError **error);
/* Why the run is left out; NULL if it is not. A `run_uid` of 0 asks about the whole batch. */
const char *ph_exclusion(const PhStore *store, int64_t run_uid, int64_t batch_uid);
/* Where one of the store's tables of renames leads. */
const char *ph_current_name(GHashTable *renames, const char *name);
bool ph_merge_decisions(PhStore *store, PhStore *source, GError **error);

/* filter.c */

/* Adds the SQL functions is_selected(benchmark) and exclusion(run's uid, batch's uid). */
bool ph_add_sql_functions(PhStore *store, GError **error);

/* The runs that a filter means, for a statement that ph_query_filtered() starts. */
#define FILTERED_RUNS                                                                              \
    " FROM commits CROSS JOIN run ON run.commit_id = commits.id"                                   \
    " CROSS JOIN benchmark ON benchmark.id = run.benchmark_id"                                     \
    " CROSS JOIN batch ON batch.id = run.batch_id"                                                 \
    " CROSS JOIN machine ON machine.id = batch.machine_id"                                         \
    " WHERE (?1 IS NULL OR commits.name = ?1) AND (?2 IS NULL OR machine.current = ?2)"            \
    " AND (?3 IS NULL OR commits.date < ?3) AND is_selected(benchmark.current) "

/* `limit` is ?4, where 0 is none. */
PhQuery ph_query_filtered(PhStore *store, const char *sql, const PhFilter *filter, size_t limit);

/* commits.c */

#define SELECT_COMMITS "SELECT name, parent, subject, date, arrival, in_git FROM commits"
/* A row of SELECT_COMMITS. */
PhStoredCommit ph_column_commit(const PhQuery *query);

#define OLDEST_MEASURED_DATE                                                                       \
    "SELECT date FROM commits AS oldest"                                                           \
    " WHERE EXISTS (SELECT 1 FROM batch WHERE commit_id = oldest.id) ORDER BY date LIMIT 1"

/* remove.c */

bool ph_delete_empty_batches(PhStore *store, GError **error);
