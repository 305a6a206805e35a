/*
 * The one layer that prepares, binds and steps. SQL is always a literal, and users' text always a
 * parameter. A statement is prepared once and kept, so no query may be open inside itself.
 */
#pragma once

#include "perfhist/store.h"

#include <sqlite3.h>

#define PH_STRING_BLOCK_BYTES 8192

G_STATIC_ASSERT(sizeof(void *) >= sizeof(int64_t)); /* row ids and uids are keys of hash tables */

/* A benchmark's or a machine's renames. */
typedef struct {
    GPtrArray *log;     /* every PhRename, oldest first */
    GHashTable *events; /* a name to the renames in force from or to it, oldest first */
} PhRenames;

/* Each leads from a uid to the newest decision on it (PhExclusion). */
typedef struct {
    GHashTable *of_runs, *of_batches;
    GHashTable *inherited; /* by runs, from their dropped retries */
} PhExclusions;

struct PhStore {
    sqlite3 *db;
    char *path;
    bool was_created, is_verified;
    bool is_in_memory; /* then `path` is only a name for messages */
    int64_t last_moment;
    GHashTable *statements; /* the address of its SQL to the prepared statement */
    GStringChunk *strings;  /* all that has been handed out */

    /* Caches, which last for one transaction. */
    GHashTable *metrics;    /* row id to a PhValue without a number */
    GHashTable *benchmarks; /* row id to its names */
    PhExclusions exclusions;
    PhRenames benchmark_renames, machine_renames;

    /* For SQL functions. */
    const PhFilter *filter;
    GHashTable *input_ends; /* a batch's row id to the digest of the input that has just ended */
};

typedef struct {
    int type; /* SQLITE_INTEGER and so on; 0 ends a list */
    union {
        int64_t integer;
        double real;
        const char *text; /* borrowed until the query is finished; NULL binds NULL */
        const sqlite3_value *column;
    };
} PhParameter;

#define INTEGER(value) ((PhParameter){SQLITE_INTEGER, .integer = (int64_t)(value)})
#define REAL(value) ((PhParameter){SQLITE_FLOAT, .real = (value)})
#define TEXT(value) ((PhParameter){SQLITE_TEXT, .text = (value)})
#define PH_COLUMN_PARAMETER (-1)
#define COLUMN(query, index)                                                                       \
    ((PhParameter){PH_COLUMN_PARAMETER, .column = sqlite3_column_value((query)->statement, index)})
#define NO_VALUE ((PhParameter){SQLITE_NULL})
#define WITH(...) ((const PhParameter[]){__VA_ARGS__, {0}})

/* A failure ends the rows, and ph_query_finish() reports it. */
typedef struct {
    PhStore *store;
    const char *sql;
    sqlite3_stmt *statement;
    int status;
} PhQuery;

/* `parameters` may be NULL. */
PhQuery ph_query(PhStore *store, const char *sql, const PhParameter *parameters);
bool ph_query_next(PhQuery *query);
bool ph_query_finish(PhQuery *query, GError **error);
void ph_query_clear(PhQuery *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PhQuery, ph_query_clear)

/* Also finishes it. For a row that another row refers to, so that its absence is damage. */
bool ph_query_fail_missing(PhQuery *query, const char *symptom, GError **error);

bool ph_column_is_null(const PhQuery *query, int column);
int64_t ph_column_integer(const PhQuery *query, int column);
double ph_column_real(const PhQuery *query, int column);
PhNumber ph_column_number(const PhQuery *query, int column);
/* Valid UTF-8 that lives as long as the store; equal text has one address. NULL gives "". */
const char *ph_column_text(const PhQuery *query, int column);
/* The same, where NULL stays NULL. */
const char *ph_column_optional(const PhQuery *query, int column);

/* For a statement without rows. */
bool ph_sql_run(PhStore *store, const char *sql, const PhParameter *parameters, GError **error);
/* For several statements, which are not kept. */
bool ph_sql_script(PhStore *store, const char *sql, GError **error);
/* The same for a migration, whose ALTER statements have to look into views. */
bool ph_sql_migration(PhStore *store, const char *sql, GError **error);
/* How many rows the last statement changed. */
size_t ph_sql_changes(const PhStore *store);
/* The first row's first column; `*value` stays as it is without a row. */
bool ph_sql_integer(PhStore *store, const char *sql, const PhParameter *parameters, int64_t *value,
                    GError **error);

/* Sets `error` from the connection's last failure, naming the file. `sql` may be NULL. */
bool ph_sql_fail(const PhStore *store, const char *sql, GError **error);
bool ph_sql_fail_damaged(const PhStore *store, const char *symptom, GError **error);
