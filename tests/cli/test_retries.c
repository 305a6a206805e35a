/* What counts as a retry, in one database and between several. */
#include "support/project.h"

/* samples VALUE...: a table of runs. put [ingest's options]: ingests it. stored: what is there. */
#define HELPERS                                                                                    \
    IN_PROJECT                                                                                     \
    "samples() { echo benchmark,cycles; for value; do echo p,$value; done; };"                     \
    "put() { perfhist ingest --commit c \"$@\" >/dev/null 2>&1; };"                                \
    "stored() { perfhist export \"$@\" -f csv | sqlite3 :memory: '.import --csv /dev/stdin t'"     \
    " \"SELECT group_concat(value || iif(excluded = '', '', '!'), ' ') FROM t GROUP BY batch"      \
    " ORDER BY min(rowid)\" | paste -sd/; };"

#define runs(box, ...) assert_runs(box, HELPERS __VA_ARGS__)
#define assert_prints(box, wanted, ...)                                                            \
    (runs(box, __VA_ARGS__), assert_string_equal(g_strchomp((box)->out), wanted))

static void measuring_again_keeps_every_sample(void **state)
{
    Sandbox *box = *state;
    assert_prints(box, "1 2 3 1 2/2 1 9 3 1",
                  "samples 1 2 3 1 2 | put; for retry in 1 2; do samples 2 1 9 3 1 | put; done;"
                  "stored");
}

static void inputs_that_start_alike_and_then_differ_lose_nothing(void **state)
{
    Sandbox *box = *state;
    assert_prints(box, "7 1/7 2/7 3",
                  "for n in 1 2 3; do samples 7 $n | put --db $n.db; done;"
                  "perfhist merge 3.db 1.db 2.db >&2; stored");
    assert_prints(box, "6", "sqlite3 perfhist.db 'SELECT count(DISTINCT run) FROM runs'");
}

static void a_file_that_grew_or_an_earlier_copy_of_it_repeats_nothing(void **state)
{
    Sandbox *box = *state;
    assert_prints(box, "1 2/2 4/5",
                  "samples 1 2 | put; samples 1 2 2 4 | put; samples 1 2 2 4 5 | put;"
                  "samples 1 2 2 | put; samples 1 2 | put; stored");
}

static void a_batch_has_one_id_in_whatever_order_its_files_come(void **state)
{
    Sandbox *box = *state;
    runs(box, "samples 1 >a.csv; samples 2 >b.csv; put --date 2020-01-01 --db 1.db a.csv b.csv;"
              "put --date 2020-01-01 --db 2.db b.csv a.csv;"
              "for n in 1 2; do perfhist export --db $n.db | sort >$n.txt; done; cmp 1.txt 2.txt");
}

static void an_exclusion_survives_a_merge_that_moves_its_runs(void **state)
{
    Sandbox *box = *state;
    runs(box, "samples 1 2 | put --db early.db; samples 1 2 3 | put --db late.db;"
              "id=$(sqlite3 late.db 'SELECT batch FROM runs LIMIT 1');"
              "perfhist exclude --db late.db $id --reason hot");
    assert_prints(box, "1! 2!/3!", "perfhist merge early.db late.db >&2; stored");
    assert_prints(box, "1! 2!/3!", "perfhist merge --db late.db early.db >&2; stored --db late.db");
    assert_prints(
        box, "5! 6",
        "rm *.db; samples 5 6 | put --db a.db; for db in b c; do samples 5 | put --db $db.db;"
        "done; id=$(sqlite3 c.db 'SELECT batch FROM runs');"
        "perfhist exclude --db c.db $id --reason hot >&2;"
        "perfhist merge a.db b.db c.db >&2; stored");
}

/* The excluded file is the start of two earlier ones, so it could be a retry of either. */
static void the_earliest_equal_run_inherits_an_exclusion_in_any_order(void **state)
{
    Sandbox *box = *state;
    runs(box, "samples 1 2 | put --db a; samples 1 3 | put --db b; samples 1 | put --db x;"
              "perfhist exclude --db x $(sqlite3 x 'SELECT batch FROM runs') --reason hot");
    static const char *const orders[] = {"a b x", "a x b", "b a x", "b x a", "x a b", "x b a"};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        assert_prints(box, "1! 2/1 3",
                      "rm -f perfhist.db; for db in %s; do perfhist merge $db >&2; done; stored",
                      orders[i]);
    assert_prints(box, "1 2/1 3",
                  "perfhist exclude --undo $(perfhist list triage -f csv | grep e,r | cut -d, -f2)"
                  " >&2; perfhist merge x >&2; stored");
}

static void a_run_that_is_measured_after_an_exclusion_does_not_inherit_it(void **state)
{
    Sandbox *box = *state;
    assert_prints(box, "1! 2",
                  "samples 1 2 | put; samples 1 | put --db x;"
                  "perfhist exclude --db x $(sqlite3 x 'SELECT batch FROM runs') --reason hot >&2;"
                  "perfhist merge x >&2; stored");
    assert_prints(box, "1 3", "perfhist remove --commit c --yes >&2; samples 1 3 | put; stored");
}

static void ingesting_again_brings_back_just_what_was_removed(void **state)
{
    Sandbox *box = *state;
    assert_prints(box, "1 2 3",
                  "printf 'benchmark,cycles\\np,1\\nq,2\\np,3\\n' >t.csv; put t.csv;"
                  "perfhist remove -b q --yes >&2; put t.csv; stored");
}

static void labelled_batches_with_equal_values_are_all_kept(void **state)
{
    Sandbox *box = *state;
    assert_prints(box, "5/5",
                  "printf 'batch,benchmark,cycles\\nx,p,5\\ny,p,5\\n' >t.csv; put t.csv; put t.csv;"
                  "stored");
}

static void batches_are_in_order_of_their_stated_dates(void **state)
{
    Sandbox *box = *state;
    assert_prints(box, "1/2/3",
                  "for day in 3 1 2; do samples $day | put --date 2020-01-0$day; done; stored");
}

/* As a migration from format 1 leaves them: no digests, and a row of `input` for each batch. */
#define AS_FORMAT_1                                                                                \
    "sqlite3 perfhist.db 'UPDATE run SET digest = NULL, uid = id; DELETE FROM input;"              \
    " INSERT INTO input (commit_id, digest, runs, ingested)"                                       \
    " SELECT 1, max(uid), count(*), 0 FROM run GROUP BY batch_id';"

static void runs_of_format_1_are_recognised_only_as_a_whole(void **state)
{
    Sandbox *box = *state;
    assert_prints(box, "1 2 2", "samples 1 2 2 | put;" AS_FORMAT_1 "samples 1 2 2 | put; stored");
    assert_prints(box, "1 2 2/2/4",
                  "samples 1 2 2 2 | put; samples 1 2 2 2 | put; samples 1 2 2 2 4 | put; stored");
    assert_prints(box, "1 2 2/2/4/2 1 9", "samples 2 1 9 | put; stored");
}

static void a_run_whose_file_is_unknown_inherits_an_exclusion_in_any_order(void **state)
{
    Sandbox *box = *state;
    runs(box, "samples 1 2 | put; perfhist export | perfhist ingest --db exported;" AS_FORMAT_1
              "mv perfhist.db old; samples 1 2 | put --db a; samples 1 | put --db x;"
              "perfhist exclude --db x $(sqlite3 x 'SELECT batch FROM runs') --reason hot");
    static const char *const orders[] = {"a x $it", "a $it x", "x a $it", "x $it a", "$it x a"};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        assert_prints(box, "1! 2\n1! 2",
                      "for it in old exported; do rm -f perfhist.db;"
                      " for db in %s; do perfhist merge $db >&2; done; stored; done",
                      orders[i]);
}

static void copies_of_a_file_that_grew_across_the_upgrade_merge_in_any_order(void **state)
{
    Sandbox *box = *state;
    runs(box, "samples 1 2 | put; cp perfhist.db whole;" AS_FORMAT_1 "mv perfhist.db short;"
              "mv whole perfhist.db; samples 1 2 1 | put;" AS_FORMAT_1 "mv perfhist.db long;"
              "samples 1 | put --db grown; samples 1 2 1 4 | put --db grown");
    static const char *const orders[] = {"short long grown", "short grown long", "grown short long",
                                         "grown long short"};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        assert_prints(box, "1 2/1/4",
                      "rm -f perfhist.db; for db in %s; do perfhist merge $db >&2; done; stored",
                      orders[i]);
}

static void an_export_and_its_grown_file_neither_repeat_nor_replace_each_other(void **state)
{
    Sandbox *box = *state;
    runs(box, "samples 1 2 | put --date 2020-01-01 --db other; perfhist export --db other >old.csv;"
              "samples 1 2 3 >grown.csv; put --date 2020-01-01 grown.csv; perfhist export >before;"
              "put old.csv; perfhist export | diff before -");
    assert_prints(box, "1 2/3",
                  "rm perfhist.db; put old.csv; put --date 2020-01-01 grown.csv; stored");
}

static void a_suite_keeps_equal_names_apart(void **state)
{
    Sandbox *box = *state;
    assert_prints(box, "json/p\nxml/p",
                  "samples 1 | put --suite json; samples 1 | put --suite xml;"
                  "sqlite3 perfhist.db 'SELECT benchmark FROM runs ORDER BY 1'");
}

static void each_attempt_of_a_ci_job_has_a_name_of_its_own(void **state)
{
    Sandbox *box = *state;
    assert_prints(box, "17 1 bench\n17 2 bench\nmine",
                  "export GITHUB_RUN_ID=17 GITHUB_JOB=bench GITHUB_RUN_ATTEMPT=1; samples 1 | put;"
                  "GITHUB_RUN_ATTEMPT=2; samples 2 | put; samples 3 | put --job mine;"
                  "sqlite3 perfhist.db 'SELECT job FROM batch ORDER BY ingested'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(measuring_again_keeps_every_sample),
        sandbox_test(inputs_that_start_alike_and_then_differ_lose_nothing),
        sandbox_test(a_file_that_grew_or_an_earlier_copy_of_it_repeats_nothing),
        sandbox_test(a_batch_has_one_id_in_whatever_order_its_files_come),
        sandbox_test(an_exclusion_survives_a_merge_that_moves_its_runs),
        sandbox_test(the_earliest_equal_run_inherits_an_exclusion_in_any_order),
        sandbox_test(a_run_that_is_measured_after_an_exclusion_does_not_inherit_it),
        sandbox_test(a_run_whose_file_is_unknown_inherits_an_exclusion_in_any_order),
        sandbox_test(ingesting_again_brings_back_just_what_was_removed),
        sandbox_test(labelled_batches_with_equal_values_are_all_kept),
        sandbox_test(batches_are_in_order_of_their_stated_dates),
        sandbox_test(runs_of_format_1_are_recognised_only_as_a_whole),
        sandbox_test(copies_of_a_file_that_grew_across_the_upgrade_merge_in_any_order),
        sandbox_test(an_export_and_its_grown_file_neither_repeat_nor_replace_each_other),
        sandbox_test(a_suite_keeps_equal_names_apart),
        sandbox_test(each_attempt_of_a_ci_job_has_a_name_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
