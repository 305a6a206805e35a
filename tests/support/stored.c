#include "stored.h"

#include "perfhist/ingest.h"

#include <sqlite3.h>

char *sandbox_path(const Sandbox *box, const char *name)
{
    return g_build_filename(box->folder, name, NULL);
}

static bool add_run(PhIngest *ingest, int commit, int benchmark, GError **error)
{
    g_autofree char *label = g_strdup_printf("c%d", commit);
    g_autofree char *name = g_strdup_printf("case%d", benchmark);
    g_autoptr(PhRun) run = ph_run_new();
    run->commit = label;
    run->benchmark = name;
    run->cpu = "Example CPU";
    run->date = INT64_C(3600) * commit;
    const int64_t cycles = 1000 * (benchmark + 1) + commit % 3;
    ph_run_set(run, "cycles", ph_number_whole(cycles), NULL);
    ph_run_set(run, "instructions", ph_number_whole(2 * cycles), NULL);
    ph_run_append_cost(run, &(PhCost){"cycles", "main", "main.c", 7, cycles});
    return ph_ingest_add(ingest, run, error);
}

bool stored_ingest(PhStore *store, int first, int count, GError **error)
{
    const PhRequest request = {.store = store};
    const PhIngestDefaults defaults = {.date = PH_NO_DATE};
    g_autoptr(PhIngest) ingest = ph_ingest_begin(&request, &defaults, error);
    if (!ingest)
        return false;
    ph_ingest_start_input(ingest, "invented");
    for (int commit = first; commit < first + count; commit++)
        for (int benchmark = 0; benchmark < STORED_BENCHMARKS; benchmark++)
            if (!add_run(ingest, commit, benchmark, error))
                return false;
    PhIngested ingested;
    return ph_ingest_finish(ingest, &ingested, error);
}

void stored_create(const char *path, int first, int count)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PhStore) store = ph_store_open(path, PH_OPEN_CREATE, &error);
    assert_no_error(error);
    stored_ingest(store, first, count, &error);
    assert_no_error(error);
}

static int append_row(void *text, int count, char **cells, G_GNUC_UNUSED char **names)
{
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%c", cells[i] ? cells[i] : "", i + 1 < count ? '|' : '\n');
    return 0;
}

char *stored_query(const char *path, const char *sql)
{
    sqlite3 *db = NULL;
    GString *text = g_string_new(NULL);
    if (sqlite3_open(path, &db) || sqlite3_exec(db, sql, append_row, text, NULL))
        fail_msg("%s: %s", sql, sqlite3_errmsg(db));
    sqlite3_close(db);
    return g_string_free(text, FALSE);
}

void check_query(const char *path, const char *sql, const char *wanted, const char *file, int line)
{
    g_autofree char *rows = stored_query(path, sql);
    _assert_string_equal(rows, wanted, file, line);
}
