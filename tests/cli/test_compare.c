/* Two sides: where the noise comes from, and what can be a side. */
#include "support/project.h"

#define NOISE_SOURCE "/benchmarks/0/metrics/0/noise"

static void the_history_gives_the_noise(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "series parse cycles 30:1000000 1:1100000 | store;"
                      "perfhist compare n029 n030 -f json");
    assert_json(box, "/benchmarks/0/status", "regression");
    assert_json(box, NOISE_SOURCE, "history");
    project_runs(box, "perfhist compare n030 n029 -f json");
    assert_json(box, "/benchmarks/0/status", "improvement");
}

static void several_batches_give_the_noise(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "for n in 1 2 3 4; do run $n 100 | perfhist ingest --commit a;"
                      "  run $n 120 | perfhist ingest --commit b; done >&2;"
                      "perfhist compare a b -f json");
    assert_json(box, "/benchmarks/0/status", "regression");
    assert_json(box, NOISE_SOURCE, "batches");
}

static void runs_within_a_batch_give_the_noise(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "printf 'commit,benchmark,cycles\\n' >t.csv; for v in 1 2 3 4 5; do"
                      "  echo a,parse,100$v; echo b,parse,150$v; done >>t.csv;"
                      "perfhist ingest t.csv >&2; perfhist compare a b -f json");
    assert_json(box, "/benchmarks/0/status", "regression");
    assert_json(box, NOISE_SOURCE, "runs");
    assert_json(box, "/benchmarks/0/metrics/0/after_runs", "5");
}

static void two_single_runs_are_inconclusive_with_advice(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "echo run parse cycles=1000 instructions=2600 | perfhist ingest --commit a;"
                      "echo run parse cycles=4200 instructions=2700 | perfhist ingest --commit b;"
                      "perfhist compare a b");
    assert_contains(box->out, "inconclusive");
    assert_contains(box->out, "4.20x");
    assert_contains(box->out, "record several runs");
}

static void a_deterministic_count_needs_no_repeats(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "NOISE=0 series parse sim-instructions 1:1000 1:1030 | store;"
                      "perfhist compare n000 n001 -f json");
    assert_json(box, "/benchmarks/0/status", "regression");
    assert_json(box, NOISE_SOURCE, "deterministic");
}

static void the_results_between_the_sides_narrow_the_suspects(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "repository 40; measure 100 $(seq 0 21); measure 120 $(seq 24 39);"
                      "perfhist compare $(rev 5) HEAD");
    assert_contains(box->out, "change 22");
    assert_contains(box->out, "change 24");
    assert_lacks(box->out, "change 39");
}

static void counts_past_a_double_s_precision_stay_exact(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "echo run parse cycles=9007199254740993 | perfhist ingest --commit a;"
                      "perfhist report a -f json");
    assert_contains(box->out, "9007199254740993");
}

static void benchmarks_and_files_can_be_sides(void **state)
{
    Sandbox *box = *state;
    project_runs(box, "printf 'run rows cycles=100 instructions=260\\n"
                      "run columns cycles=420 instructions=270\\n' | perfhist ingest --commit a;"
                      "perfhist compare rows columns");
    assert_contains(box->out, "columns vs rows");
    assert_contains(box->out, "4.20x");
    project_runs(box, "perfhist report rows");
    assert_contains(box->out, "IPC 2.60");
    assert_lacks(box->out, "columns");
    project_runs(box, "echo run rows cycles=150 instructions=260 >new.txt; cp perfhist.db was.db;"
                      "perfhist compare rows new.txt; cmp perfhist.db was.db");
    assert_contains(box->out, "1.50x");
}

static void a_file_is_judged_by_the_other_side_s_history(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 1,
                  "series parse cycles 20:1000000 | store; run 1 110 >new.txt;"
                  "perfhist compare HEAD new.txt --check");
    project_runs(box, "run 1 100 >new.txt; perfhist compare HEAD new.txt --check");
}

static void a_mistyped_name_is_named_with_the_nearest(void **state)
{
    Sandbox *box = *state;
    project_exits(box, 2,
                  "repository 3; git tag v1.0; measure 100 0 1 2; perfhist compare mian HEAD");
    assert_contains(box->err, "'mian'; did you mean 'main'?");
    project_exits(box, 2, "perfhist report v1.O..");
    assert_contains(box->err, "did you mean 'v1.0'?");
    project_exits(box, 2, "perfhist report prase");
    assert_contains(box->err, "report prase: no such run");
    assert_contains(box->err, "did you mean 'parse'?");
    project_exits(box, 2, "perfhist report --machine defualt");
    assert_contains(box->err, "did you mean 'default'?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_history_gives_the_noise),
        sandbox_test(several_batches_give_the_noise),
        sandbox_test(runs_within_a_batch_give_the_noise),
        sandbox_test(two_single_runs_are_inconclusive_with_advice),
        sandbox_test(a_deterministic_count_needs_no_repeats),
        sandbox_test(the_results_between_the_sides_narrow_the_suspects),
        sandbox_test(counts_past_a_double_s_precision_stay_exact),
        sandbox_test(benchmarks_and_files_can_be_sides),
        sandbox_test(a_file_is_judged_by_the_other_side_s_history),
        sandbox_test(a_mistyped_name_is_named_with_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
