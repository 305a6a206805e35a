/* Opening and migrating. */
#include "internal.h"

#include "perfhist/limits.h"

#define APPLICATION_ID 0x70686973 /* "phis" */

/* Long enough to queue behind the import of a whole history. */
#define BUSY_TIMEOUT_MS (10 * 60 * 1000)

/* Up to this size, reading every page takes about as long as starting the program. */
#define ALWAYS_VERIFIED_BYTES PH_MIB

/* No row that we write is longer: at most two of its names can each fill a line of input. */
#define MOST_ROW_BYTES (4 * PH_MAX_LINE_BYTES)

#define CHECKSUM_BYTES sizeof(uint64_t)

static const unsigned char format_1[] = {
#include "sql/001-initial.sql.inc"
};

static const unsigned char format_2[] = {
#include "sql/002-inputs-and-experiments.sql.inc"
};

const char *const *ph_store_migrations(void)
{
    static const char *const migrations[] = {(const char *)format_1, (const char *)format_2, NULL};
    return migrations;
}

int ph_store_format_version(void)
{
    return (int)g_strv_length((char **)ph_store_migrations());
}

const char *ph_store_sqlite_version(void)
{
    return sqlite3_libversion();
}

bool ph_store_was_created(const PhStore *store)
{
    return store->was_created;
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static PhStore *store_new(const char *path)
{
    PhStore *store = g_new0(PhStore, 1);
    store->path = g_strdup(path);
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    store->strings = g_string_chunk_new(PH_STRING_BLOCK_BYTES);
    store->metrics = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    store->benchmarks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    ph_exclusions_init(&store->exclusions);
    ph_renames_init(&store->benchmark_renames);
    ph_renames_init(&store->machine_renames);
    return store;
}

void ph_store_free(PhStore *store)
{
    g_hash_table_unref(store->statements);
    sqlite3_close(store->db);
    g_hash_table_unref(store->metrics);
    g_hash_table_unref(store->benchmarks);
    ph_exclusions_clear(&store->exclusions);
    ph_renames_clear(&store->benchmark_renames);
    ph_renames_clear(&store->machine_renames);
    g_string_chunk_free(store->strings);
    g_free(store->path);
    g_free(store);
}

/* The file may be a stranger's, so its triggers, views and virtual tables are never run. */
static bool defend(PhStore *store, GError **error)
{
    static const int settings[][2] = {
        {SQLITE_DBCONFIG_DEFENSIVE, 1},
        {SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0},
        {SQLITE_DBCONFIG_ENABLE_TRIGGER, 0},
        {SQLITE_DBCONFIG_ENABLE_VIEW, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        if (sqlite3_db_config(store->db, settings[i][0], settings[i][1], NULL) != SQLITE_OK)
            return ph_sql_fail(store, NULL, error);
    sqlite3_drop_modules(store->db, NULL);
    sqlite3_limit(store->db, SQLITE_LIMIT_LENGTH, MOST_ROW_BYTES);
    return ph_sql_script(store, "PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0", error);
}

/*
 * Readers ask for writing too, as they may have to roll back a killed writer's journal; SQLite
 * opens a file read-only where it must.
 */
static bool connect_to(PhStore *store, const char *file, bool create, GError **error)
{
    /* Counting its memory costs SQLite a lock for every allocation. Only the first call acts. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    const int flags =
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(file, &store->db, flags, NULL) != SQLITE_OK)
        return ph_sql_fail(store, NULL, error);
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    /*
     * EXTRA also makes the journal's removal, which is the commit, survive a power cut. A cache of
     * 8 MiB holds all of a large batch, whose runs are read in no order.
     */
    static const char for_files[] = "PRAGMA synchronous = EXTRA; PRAGMA cache_size = -8192";
    return defend(store, error) &&
           (store->is_in_memory || ph_sql_script(store, for_files, error)) &&
           ph_add_sql_functions(store, error);
}

/* 0 for an empty file. Refuses what is not ours, or is newer than `newest`. */
static bool read_format(PhStore *store, int64_t newest, int64_t *format, GError **error)
{
    int64_t application = 0;
    int64_t objects = 0;
    if (!ph_sql_integer(store, "PRAGMA application_id", NULL, &application, error) ||
        !ph_sql_integer(store, "PRAGMA user_version", NULL, format, error) ||
        !ph_sql_integer(store, "SELECT count(*) FROM sqlite_schema", NULL, &objects, error))
        return false;
    const bool is_empty = application == 0 && *format == 0 && objects == 0;
    if (!is_empty && (application != APPLICATION_ID || *format < 1))
        return ph_fail(error, PH_ERROR_STORE, "%s: not a perfhist database", store->path);
    return *format <= newest ||
           ph_fail(error, PH_ERROR_STORE,
                   "%s: its format %d is newer than this perfhist's %d; upgrade perfhist",
                   store->path, (int)*format, (int)newest);
}

static bool migrate(PhStore *store, const char *const *migrations, GError **error)
{
    int newest = 0;
    while (migrations[newest])
        newest++;
    /* Read again under the lock: another process may have got there first. */
    int64_t format = 0;
    if (!ph_sql_script(store, "BEGIN IMMEDIATE", error) ||
        !read_format(store, newest, &format, error))
        return false;
    store->was_created = format == 0;
    for (; format < newest; format++)
        if (!ph_sql_migration(store, migrations[format], error))
            return false;
    g_autofree char *stamp = g_strdup_printf(
        "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT", APPLICATION_ID, newest);
    return ph_refresh_batches(store, error) && ph_load_renames(store, error) &&
           ph_apply_renames(store, error) && ph_sql_script(store, stamp, error);
}

/* A temporary database with the same contents, which SQLite deletes when it is closed. */
static PhStore *private_copy(PhStore *store, GError **error)
{
    g_autoptr(PhStore) copy = store_new(store->path);
    if (!connect_to(copy, "", true, error))
        return NULL;
    sqlite3_backup *backup = sqlite3_backup_init(copy->db, "main", store->db, "main");
    if (backup)
        sqlite3_backup_step(backup, -1);
    if (!backup || sqlite3_backup_finish(backup) != SQLITE_OK) {
        ph_sql_fail(copy, NULL, error);
        return NULL;
    }
    return g_steal_pointer(&copy);
}

static bool refuse_missing(const char *path, GError **error)
{
    return ph_fail(error, PH_ERROR_STORE,
                   "%s: no such database; `perfhist run`, `ingest` or `pull` makes one, and --db "
                   "names another",
                   path);
}

static bool verify_if_small(PhStore *store, GError **error)
{
    int64_t pages = 0;
    int64_t page_bytes = 0;
    return ph_sql_integer(store, "PRAGMA page_count", NULL, &pages, error) &&
           ph_sql_integer(store, "PRAGMA page_size", NULL, &page_bytes, error) &&
           (pages * page_bytes > ALWAYS_VERIFIED_BYTES || ph_store_verify(store, error));
}

static bool open_file(PhStore *store, PhOpenMode mode, int64_t newest, int64_t *format,
                      GError **error)
{
    const bool create = mode == PH_OPEN_CREATE;
    if (!create && !g_file_test(store->path, G_FILE_TEST_EXISTS))
        return refuse_missing(store->path, error);
    g_autofree char *folder = g_path_get_dirname(store->path);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return ph_fail(error, PH_ERROR_STORE, "%s: there is no folder %s; make it first",
                       store->path, folder);
    /* With "./" in front, SQLite cannot take a name for ":memory:" or a "file:" URI. */
    g_autofree char *file =
        g_strconcat(g_path_is_absolute(store->path) ? "" : "./", store->path, NULL);
    return connect_to(store, file, create, error) && ph_sql_script(store, "BEGIN", error) &&
           read_format(store, newest, format, error) && verify_if_small(store, error) &&
           ph_sql_script(store, "COMMIT", error) &&
           (*format > 0 || create || refuse_missing(store->path, error));
}

PhStore *ph_store_open_with(const char *path, PhOpenMode mode, const char *const *migrations,
                            GError **error)
{
    const int64_t newest = g_strv_length((char **)migrations);
    g_autoptr(PhStore) store = store_new(path);
    int64_t format = 0;
    if (!open_file(store, mode, newest, &format, error))
        return NULL;
    if (format == newest)
        return g_steal_pointer(&store);
    /* A new file will give back the pages that a removal or a dropped retry frees. */
    if (format == 0 && !ph_sql_script(store, "PRAGMA auto_vacuum = FULL", error))
        return NULL;
    g_autoptr(PhStore) upgraded =
        mode == PH_OPEN_READ ? private_copy(store, error) : g_steal_pointer(&store);
    return upgraded && migrate(upgraded, migrations, error) ? g_steal_pointer(&upgraded) : NULL;
}

PhStore *ph_store_open(const char *path, PhOpenMode mode, GError **error)
{
    return ph_store_open_with(path, mode, ph_store_migrations(), error);
}

bool ph_store_check(const char *path, GError **error)
{
    g_autoptr(PhStore) store = store_new(path);
    int64_t format = 0;
    return open_file(store, PH_OPEN_READ, ph_store_format_version(), &format, error);
}

PhStore *ph_store_new_pack(GError **error)
{
    g_autoptr(PhStore) pack = store_new("a pack");
    pack->is_in_memory = true;
    /* No byte of what the migrations deleted stays behind, and nobody queries a pack's views. */
    g_autofree char *settings = g_strdup_printf(
        "PRAGMA page_size = %d; PRAGMA auto_vacuum = FULL; PRAGMA secure_delete = ON",
        PH_PACK_PAGE_BYTES);
    if (!connect_to(pack, ":memory:", true, error) || !ph_sql_script(pack, settings, error) ||
        !migrate(pack, ph_store_migrations(), error) ||
        !ph_sql_script(pack, "DROP VIEW profiles; DROP VIEW results; DROP VIEW runs", error))
        return NULL;
    return g_steal_pointer(&pack);
}

GBytes *ph_pack_bytes(PhStore *pack, GError **error)
{
    sqlite3_int64 size = 0;
    unsigned char *pages = sqlite3_serialize(pack->db, "main", &size, 0);
    unsigned char *bytes = pages ? sqlite3_realloc64(pages, size + CHECKSUM_BYTES) : NULL;
    if (!bytes) {
        sqlite3_free(pages);
        g_set_error(error, PH_ERROR, PH_ERROR_LIMIT, "a batch is too large to push");
        return NULL;
    }
    const uint64_t checksum = ph_checksum(bytes, (size_t)size);
    memcpy(bytes + size, &checksum, CHECKSUM_BYTES);
    return g_bytes_new_with_free_func(bytes, size + CHECKSUM_BYTES, sqlite3_free, bytes);
}

/*
 * A pack's checksum covers its values, which quick_check cannot, and costs far less. A whole
 * database has none, and its size is a multiple of the smallest page.
 */
static bool verify_checksum(PhStore *store, const char *bytes, gsize *size, GError **error)
{
    if (*size % PH_PACK_PAGE_BYTES != CHECKSUM_BYTES)
        return true;
    *size -= CHECKSUM_BYTES;
    const uint64_t checksum = ph_checksum(bytes, *size);
    store->is_verified = memcmp(bytes + *size, &checksum, CHECKSUM_BYTES) == 0;
    return store->is_verified || ph_sql_fail_damaged(store, "its checksum is wrong", error);
}

static bool load_bytes(PhStore *store, GBytes *contents, GError **error)
{
    gsize size = 0;
    const void *bytes = g_bytes_get_data(contents, &size);
    if (!verify_checksum(store, bytes, &size, error))
        return false;
    unsigned char *copy = sqlite3_malloc64(size);
    if (!copy)
        return ph_fail(error, PH_ERROR_LIMIT, "%s: the database is too large", store->path);
    memcpy(copy, bytes, size);
    return sqlite3_deserialize(store->db, "main", copy, (sqlite3_int64)size, (sqlite3_int64)size,
                               SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE) ==
               SQLITE_OK ||
           ph_sql_fail(store, NULL, error);
}

PhStore *ph_store_open_bytes(const char *name, GBytes *contents, GError **error)
{
    g_autoptr(PhStore) store = store_new(name);
    store->is_in_memory = true;
    const int newest = ph_store_format_version();
    int64_t format = 0;
    if (!connect_to(store, ":memory:", true, error) || !load_bytes(store, contents, error) ||
        !read_format(store, newest, &format, error) || !ph_store_verify(store, error) ||
        (format < newest && !migrate(store, ph_store_migrations(), error)))
        return NULL;
    return g_steal_pointer(&store);
}

bool ph_store_verify(PhStore *store, GError **error)
{
    if (store->is_verified)
        return true;
    g_auto(PhQuery) query = ph_query(store, "PRAGMA quick_check(1)", NULL);
    if (ph_query_next(&query) && !g_str_equal(ph_column_text(&query, 0), "ok"))
        return ph_sql_fail_damaged(store, "SQLite's quick_check met a bad page or an I/O error",
                                   error);
    store->is_verified = ph_query_finish(&query, error);
    return store->is_verified;
}
