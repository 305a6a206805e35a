/* Every format that there has been opens whole. fixtures/database holds a dump of each. */
#include "support/project.h"
#include "support/stored.h"

static void load_dump(Sandbox *box, int format)
{
    assert_runs(
        box, "rm -f *.db; sqlite3 -bail perfhist.db <\"$SOURCE/fixtures/database/format-%d.sql\"",
        format);
}

static void assert_is_whole(Sandbox *box, int format)
{
    /* Later versions may add columns at the end of a row. */
    assert_runs(box,
                "perfhist export | awk 'NR == FNR { old[++rows] = $0; next }"
                " index($0 \",\", old[FNR] \",\") != 1 { print; wrong = 1 }"
                " END { exit wrong || FNR != rows }' \"$SOURCE/fixtures/database/format-%d.csv\" -",
                format);
    assert_runs(box, "perfhist report --branch main --machine default --format json");
    assert_json(box, "/findings/0/accepted", "true");
    assert_runs(box, "perfhist report v1.0 --machine default; perfhist list triage");
    assert_contains(box->out, "v1.0: measured at");
    assert_contains(box->out, "it's the price of größe");
}

static void every_format_can_be_read_and_is_left_as_it_is(void **state)
{
    for (int format = 1; format <= ph_store_format_version(); format++) {
        load_dump(*state, format);
        assert_runs(*state, "cp perfhist.db copy.db");
        assert_is_whole(*state, format);
        assert_runs(*state, "cmp perfhist.db copy.db");
    }
}

static void every_format_can_be_merged_and_written_to(void **state)
{
    Sandbox *box = *state;
    for (int format = 1; format <= ph_store_format_version(); format++) {
        load_dump(box, format);
        assert_runs(box, "mv perfhist.db old.db; perfhist merge old.db");
        assert_is_whole(box, format);
        assert_runs(box, "cp \"$SOURCE/fixtures/valgrind/cachegrind-rows.out\" walk.out;"
                         "head=$(sqlite3 perfhist.db 'SELECT commit_id FROM profiles LIMIT 1');"
                         "perfhist ingest --db old.db --commit $head walk.out");
        assert_contains(box->out, "Nothing new");
        assert_runs(box, "for db in old.db perfhist.db; do"
                         " sqlite3 $db 'SELECT * FROM profiles' | sort >$db.txt; done;"
                         "grep -q traverse old.db.txt; cmp old.db.txt perfhist.db.txt");
    }
}

/* The first format that `push` wrote. */
#define FIRST_PUSHED_FORMAT 2

static void a_push_of_every_format_can_be_pulled(void **state)
{
    Sandbox *box = *state;
    for (int format = FIRST_PUSHED_FORMAT; format <= ph_store_format_version(); format++) {
        load_dump(box, format);
        assert_runs(
            box, "sqlite3 perfhist.db \"SELECT 'DROP ' || type || ' ' || name || ';'"
                 " FROM sqlite_schema WHERE type IN ('view', 'index') AND sql IS NOT NULL"
                 " AND name != 'run_by_batch'\" >drops; sqlite3 -bail perfhist.db <drops;"
                 "git init -q; git add perfhist.db;"
                 "git update-ref refs/perfhist/history $(git commit-tree -m a $(git write-tree));"
                 "rm perfhist.db; perfhist pull --remote .; rm -rf .git");
        assert_is_whole(box, format);
    }
}

static void the_newest_dump_has_todays_schema(void **state)
{
    load_dump(*state, ph_store_format_version());
    if (sandbox_run(*state, "perfhist merge --db new.db perfhist.db; for db in *.db; do"
                            " sqlite3 $db 'SELECT sql FROM sqlite_schema ORDER BY name' >$db.sql;"
                            "done; cmp new.db.sql perfhist.db.sql") != 0)
        fail_msg("the schema has changed: add a migration, and run `make database-fixture`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(every_format_can_be_read_and_is_left_as_it_is),
        sandbox_test(every_format_can_be_merged_and_written_to),
        sandbox_test(a_push_of_every_format_can_be_pulled),
        sandbox_test(the_newest_dump_has_todays_schema),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
