/* The row ids of names, remembered for the length of a write. */
#include "internal.h"

typedef enum { COMMIT, MACHINE, BENCHMARK, METRIC, PLACE, KIND_COUNT } Kind;

static const struct {
    const char *find, *add;
} statements[KIND_COUNT] = {
    [COMMIT] = {"SELECT id FROM commits WHERE name = ?1", NULL},
    [MACHINE] = {"SELECT id FROM machine WHERE name = ?1",
                 "INSERT INTO machine (name, current) VALUES (?1, ?1)"},
    [BENCHMARK] = {"SELECT id FROM benchmark WHERE name = ?1",
                   "INSERT INTO benchmark (name, current) VALUES (?1, ?1)"},
    [METRIC] = {"SELECT id FROM metric"
                " WHERE name = ?1 AND unit = ?2 AND setup = ?3 AND direction = ?4",
                "INSERT INTO metric (name, unit, setup, direction) VALUES (?1, ?2, ?3, ?4)"},
    [PLACE] = {"SELECT id FROM place WHERE function = ?1 AND file = ?2",
               "INSERT INTO place (function, file) VALUES (?1, ?2)"},
};

#define MOST_PARTS 4

/* A name, or the several that together are a row's key. */
typedef struct {
    const char *parts[MOST_PARTS];
} Key;

struct PhRowIds {
    PhStore *store;
    GStringChunk *strings;
    GHashTable *rows[KIND_COUNT]; /* Key to row id */
};

static guint hash_key(const void *key)
{
    return g_str_hash(((const Key *)key)->parts[0]);
}

static gboolean equal_keys(const void *left, const void *right)
{
    const Key *a = left;
    const Key *b = right;
    for (size_t i = 0; i < MOST_PARTS && a->parts[i]; i++)
        if (strcmp(a->parts[i], b->parts[i]) != 0)
            return FALSE;
    return TRUE;
}

PhRowIds *ph_row_ids_new(PhStore *store)
{
    PhRowIds *ids = g_new(PhRowIds, 1);
    ids->store = store;
    ids->strings = g_string_chunk_new(PH_STRING_BLOCK_BYTES);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        ids->rows[kind] = g_hash_table_new_full(hash_key, equal_keys, g_free, NULL);
    return ids;
}

void ph_row_ids_free(PhRowIds *ids)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        g_hash_table_unref(ids->rows[kind]);
    g_string_chunk_free(ids->strings);
    g_free(ids);
}

static bool find_or_add(PhStore *store, Kind kind, const Key *key, int64_t *row, GError **error)
{
    const PhParameter *parameters =
        WITH(TEXT(key->parts[0]), TEXT(key->parts[1]), TEXT(key->parts[2]), TEXT(key->parts[3]));
    if (!ph_sql_integer(store, statements[kind].find, parameters, row, error))
        return false;
    if (*row)
        return true;
    if (!statements[kind].add)
        return ph_sql_fail_damaged(store, "a run's commit is missing", error);
    if (!ph_sql_run(store, statements[kind].add, parameters, error))
        return false;
    *row = sqlite3_last_insert_rowid(store->db);
    return true;
}

static bool row_of(PhRowIds *ids, Kind kind, const Key *key, int64_t *row, GError **error)
{
    *row = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(ids->rows[kind], key));
    if (*row)
        return true;
    if (!find_or_add(ids->store, kind, key, row, error))
        return false;
    Key *kept = g_new0(Key, 1);
    for (size_t i = 0; i < MOST_PARTS && key->parts[i]; i++)
        kept->parts[i] = g_string_chunk_insert(ids->strings, key->parts[i]);
    g_hash_table_insert(ids->rows[kind], kept, GSIZE_TO_POINTER(*row));
    return true;
}

bool ph_commit_row(PhRowIds *ids, const char *id, int64_t *row, GError **error)
{
    return row_of(ids, COMMIT, &(Key){{id}}, row, error);
}

bool ph_machine_row(PhRowIds *ids, const char *name, int64_t *row, GError **error)
{
    return row_of(ids, MACHINE, &(Key){{name}}, row, error);
}

bool ph_benchmark_row(PhRowIds *ids, const char *name, int64_t *row, GError **error)
{
    return row_of(ids, BENCHMARK, &(Key){{name}}, row, error);
}

bool ph_metric_row(PhRowIds *ids, const PhValue *value, int64_t *row, GError **error)
{
    const Key key = {
        {value->metric, value->unit, value->setup, ph_direction_name(value->direction)}};
    return row_of(ids, METRIC, &key, row, error);
}

bool ph_place_row(PhRowIds *ids, const PhCost *cost, int64_t *row, GError **error)
{
    return row_of(ids, PLACE, &(Key){{cost->function, cost->file}}, row, error);
}
