/* What the store's files share beyond the SQL layer. */
#pragma once

#include "sql.h"

/* open.c */

/* Migration n, counting from 1, takes format n - 1 to format n. The list ends in NULL. */
const char *const *ph_store_migrations(void);
PhStore *ph_store_open_with(const char *path, PhOpenMode mode, const char *const *migrations,
                            GError **error);
/* Reads every page, so its time grows with the file. */
bool ph_store_verify(PhStore *store, GError **error);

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

/* Gives the runs of one input their uids. */
typedef struct PhIdentities PhIdentities;

PhIdentities *ph_identities_new(void);
void ph_identities_free(PhIdentities *identities);
/* `*was_stated` tells whether the run brought its id along, as in an export. */
int64_t ph_identities_next(PhIdentities *identities, const PhRun *run, bool *was_stated);

/* row_ids.c: the row ids of names, which are added where they are new */

typedef struct PhRowIds PhRowIds;

PhRowIds *ph_row_ids_new(PhStore *store);
void ph_row_ids_free(PhRowIds *ids);
bool ph_commit_row(PhRowIds *ids, const char *id, int64_t *row, GError **error);
bool ph_machine_row(PhRowIds *ids, const char *name, int64_t *row, GError **error);
bool ph_benchmark_row(PhRowIds *ids, const char *name, int64_t *row, GError **error);
bool ph_metric_row(PhRowIds *ids, const PhValue *value, int64_t *row, GError **error);
bool ph_place_row(PhRowIds *ids, const PhCost *cost, int64_t *row, GError **error);

/* writer.c */

/* Adds a run of another database, under its own ids and origin. */
bool ph_writer_copy(PhWriter *writer, const PhRun *run, const PhOrigin *origin, GError **error);

/* decisions.c */

bool ph_record_decision(PhStore *store, const PhDecision *decision, GError **error);
bool ph_load_exclusions(PhStore *store, GError **error);
/* Why the run is left out; NULL if it is not. A `run_uid` of 0 asks about the whole batch. */
const char *ph_exclusion(const PhStore *store, int64_t run_uid, int64_t batch_uid);
/* Brings every benchmark's and machine's current name into line with the renames. */
bool ph_apply_renames(PhStore *store, GError **error);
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
