/* Fails the first I/O call of a change, then the second and so on, and checks the file each time.
 */
#include "store/internal.h"
#include "support/faults.h"
#include "support/stored.h"

#include "perfhist/ingest.h"

#include <glib/gstdio.h>

/* Every change makes more writes than this, so fewer would mean that the shim is not in use. */
#define FEWEST_CALLS 10

typedef bool (*Change)(PhStore *store, const char *other, GError **error);

typedef struct {
    Change change;
    const char *path, *other;
    const char *bytes; /* of the file before the change */
    size_t length;
    const char *before, *after; /* its contents */
} Trial;

/* All but the moments, which differ from one trial to the next. */
static char *contents_of(const char *path)
{
    return stored_query(path, "PRAGMA integrity_check; PRAGMA foreign_key_check;"
                              "SELECT * FROM results; SELECT * FROM profiles;"
                              "SELECT name, date FROM commits; SELECT * FROM branch;"
                              "SELECT * FROM commit_branch; SELECT * FROM benchmark;"
                              "SELECT uid, files FROM batch; SELECT target FROM decision");
}

static bool attempt(const Trial *trial, GError **error)
{
    g_autoptr(PhStore) store = ph_store_open(trial->path, PH_OPEN_CREATE, error);
    return store && trial->change(store, trial->other, error);
}

static void restore(const Trial *trial)
{
    g_autofree char *journal = g_strconcat(trial->path, "-journal", NULL);
    g_remove(journal);
    g_remove(trial->path);
    assert_true(g_file_set_contents_full(trial->path, trial->bytes, (gssize)trial->length,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* As the next command would, which must first undo what a lasting fault left half done. */
static char *recovered_contents(const Trial *trial)
{
    g_autoptr(GError) error = NULL;
    faults_start(FAULT_IO_ERROR, INT_MAX, false);
    PhStore *store =
        ph_store_open(trial->path, trial->length ? PH_OPEN_READ : PH_OPEN_CREATE, &error);
    g_clear_pointer(&store, ph_store_free);
    faults_stop();
    assert_no_error(error);
    return contents_of(trial->path);
}

static void fail_each_call(const Trial *trial, FaultKind kind, bool lasting)
{
    int call = 0;
    for (bool struck = true; struck;) {
        restore(trial);
        g_autoptr(GError) error = NULL;
        faults_start(kind, ++call, lasting);
        const bool done = attempt(trial, &error);
        struck = faults_stop();
        g_autofree char *contents = recovered_contents(trial);
        if (!g_str_equal(contents, done ? trial->after : trial->before))
            fail_msg("wrong contents after call %d: %s", call, done ? "done" : error->message);
        assert_true(done || struck);
        if (done)
            continue;
        assert_true(g_str_has_prefix(error->message, trial->path) ||
                    g_str_has_prefix(error->message, trial->other));
        assert_contains(error->message, kind == FAULT_DISK_FULL ? "disk is full" : "I/O error");
    }
    assert_true(call > FEWEST_CALLS);
}

static void check_all_or_nothing(const Sandbox *box, Change change, int stored_commits)
{
    g_autofree char *path = sandbox_path(box, "ours.db");
    g_autofree char *other = sandbox_path(box, "theirs.db");
    stored_create(other, 2, 4);
    Trial trial = {change, path, other, ""};
    g_autofree char *bytes = NULL;
    if (stored_commits > 0) {
        stored_create(path, 0, stored_commits);
        assert_true(g_file_get_contents(path, &bytes, &trial.length, NULL));
        trial.bytes = bytes;
    }
    g_autofree char *before = recovered_contents(&trial);
    assert_true(attempt(&trial, NULL));
    g_autofree char *after = contents_of(path);
    assert_true(g_str_has_prefix(after, "ok\nc"));
    assert_string_not_equal(before, after);
    trial.before = before;
    trial.after = after;
    for (int lasting = false; lasting <= true; lasting++) {
        fail_each_call(&trial, FAULT_IO_ERROR, lasting);
        fail_each_call(&trial, FAULT_DISK_FULL, lasting);
    }
}

static bool ingest(PhStore *store, G_GNUC_UNUSED const char *other, GError **error)
{
    return stored_ingest(store, 3, 4, error);
}

static bool merge(PhStore *store, const char *other, GError **error)
{
    PhWritten written;
    return ph_merge(&(PhRequest){.store = store}, (const char *const[]){other, NULL}, &written,
                    error);
}

/* With so small a cache, pages reach the file before the commit, as they do in a large change. */
static bool remove_spilling(PhStore *store, G_GNUC_UNUSED const char *other, GError **error)
{
    return ph_store_begin_write(store, error) &&
           ph_sql_script(store, "PRAGMA cache_size = 8", error) &&
           ph_store_remove(store, &(PhFilter){.commit = "c1"}, error) && ph_store_end(store, error);
}

static void a_failed_ingest_changes_nothing(void **state)
{
    check_all_or_nothing(*state, ingest, 4);
}

static void a_failed_first_ingest_leaves_a_file_that_can_be_used(void **state)
{
    check_all_or_nothing(*state, ingest, 0);
}

static void a_failed_merge_changes_nothing(void **state)
{
    check_all_or_nothing(*state, merge, 4);
}

static void a_failed_removal_that_outgrew_the_cache_changes_nothing(void **state)
{
    check_all_or_nothing(*state, remove_spilling, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_failed_ingest_changes_nothing),
        sandbox_test(a_failed_first_ingest_leaves_a_file_that_can_be_used),
        sandbox_test(a_failed_merge_changes_nothing),
        sandbox_test(a_failed_removal_that_outgrew_the_cache_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
