/* Which branch and machine an ingest files its results under, and which commit becomes the tip. */
#include "support/project.h"

#define TOPIC "repository 6; measure 100 0 1 2; git switch -qc topic main~; commit work;"

/* Each branch, with the subject of its stored tip. */
static void assert_tips(Sandbox *box, const char *wanted)
{
    project_runs(box, "sqlite3 perfhist.db"
                      " 'SELECT branch.name, subject FROM branch JOIN commits ON id = tip'");
    assert_string_equal(box->out, wanted);
}

static void a_commit_named_by_its_branch_is_filed_there(void **state)
{
    project_runs(*state, TOPIC "git switch -q main; run 0 100 | perfhist ingest --commit topic");
    assert_tips(*state, "main|change 2\ntopic|work\n");
}

static void a_commit_off_the_first_parents_never_becomes_the_tip(void **state)
{
    Sandbox *box = *state;
    project_runs(box, TOPIC "git switch -q --detach; run 0 100 | perfhist ingest");
    assert_contains(box->err, "HEAD is not on the branch 'main'");
    project_runs(box, "git switch -q main; git merge -q --no-ff -m merge topic;"
                      "run 1 100 | perfhist ingest --commit main^2");
    assert_tips(box, "detached|work\nmain|change 2\n");
}

static void a_detached_commit_of_the_main_branch_stays_on_it(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 6; git branch -m master; git switch -q --detach $(rev 3);"
                      "run 3 100 | perfhist ingest; measure 100 4");
    assert_lacks(box->err, "--branch");
    assert_tips(box, "master|change 4\n");
}

static void a_branch_that_can_only_be_assumed_is_named(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 2; git switch -q --detach main; git branch -qD main;"
                      "run 0 100 | perfhist ingest");
    assert_contains(box->err, "the branch is taken to be 'main'");
}

static void the_tip_follows_ancestry_whatever_the_order_and_dates(void **state)
{
    project_runs(*state, "STRIDE=7 repository 20; measure 100 $(seq 18 -3 0); measure 100 17 1");
    assert_tips(*state, "main|change 18\n");
    project_runs(*state,
                 "git reset -q --hard $(rev 9); commit rewritten; run 0 100 | perfhist ingest;"
                 "measure 100 19");
    assert_tips(*state, "main|rewritten\n");
}

static void a_machine_that_is_new_is_pointed_out_once(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "run 0 100 | perfhist ingest --commit a --machine arm");
    assert_string_equal(box->out, "Stored 1 run (2 values) of parse at a on arm.\n");
    assert_lacks(box->err, "is new");
    project_runs(box, "run 1 100 | perfhist ingest --commit b");
    assert_contains(box->err, "machine 'default' is new to this database");
    project_runs(box, "run 2 100 | perfhist ingest --commit c");
    assert_lacks(box->err, "is new");
}

static void a_renamed_machine_answers_to_its_old_name(void **state)
{
    Sandbox *box = *state;
    project_runs(box,
                 "run 0 100 | perfhist ingest --commit a --machine x86 2>&1;"
                 "perfhist rename x86 amd64; run 1 100 | perfhist ingest --commit b --machine x86");
    assert_string_equal(box->err, "");
    project_runs(box, "perfhist compare a b --machine x86 --format json");
    assert_json(box, "/benchmarks/0/machine", "amd64");
}

static void a_rename_that_pools_results_warns(void **state)
{
    Sandbox *box = *state;
    project_runs(
        box, "(series a cycles 3:100; series b cycles 1:- 5:200; series c cycles 6:- 1:9) | store;"
             "perfhist rename c b");
    assert_string_equal(box->err, "");
    project_runs(box, "perfhist rename a b");
    assert_contains(box->err, "'a' and 'b' both have results at 2 commits");
}

static void a_missing_folder_is_named(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 2, "run 0 100 | perfhist ingest --commit a --db bench/h.db");
    assert_contains(box->err, "bench/h.db: there is no folder bench");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_commit_named_by_its_branch_is_filed_there),
        sandbox_test(a_commit_off_the_first_parents_never_becomes_the_tip),
        sandbox_test(a_detached_commit_of_the_main_branch_stays_on_it),
        sandbox_test(a_branch_that_can_only_be_assumed_is_named),
        sandbox_test(the_tip_follows_ancestry_whatever_the_order_and_dates),
        sandbox_test(a_machine_that_is_new_is_pointed_out_once),
        sandbox_test(a_renamed_machine_answers_to_its_old_name),
        sandbox_test(a_rename_that_pools_results_warns),
        sandbox_test(a_missing_folder_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
