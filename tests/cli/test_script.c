/* `analyze` on the run language. The counts are invented. */
#include "support/sandbox.h"

static void errors_stay_in_order_and_the_script_goes_on(void **state)
{
    Sandbox *box = *state;
    sandbox_write(box, "script",
                  "run scan cycles=400 instructions=1300\n"
                  "report scan\n"
                  "run probe cycles=900 speed=3 instructions=1350 branches\n"
                  "report prob\n"
                  "compare scan probe\n"
                  "compare scan\n"
                  "plot scan\n"
                  "report scan probe\n"
                  "report\n");
    assert_exits(box, 2, "perfhist analyze script 2>&1");
    assert_string_equal(
        box->out, "scan\n"
                  "  IPC 3.25, CPI 0.31\n"
                  "  verdict: running efficiently (IPC >= 2.5)\n"
                  "run probe: bad counter speed=3\n"
                  "run probe: bad counter branches\n"
                  "report prob: no such run\n"
                  "probe vs scan: cycles 2.25x, instructions 1.04x\n"
                  "  hint: more cycles without much more work, so look for stalls (cache misses, "
                  "branch mispredictions)\n"
                  "compare: need two runs with cycles\n"
                  "script:7: unknown command 'plot'; the commands are run, report and compare\n"
                  "report scan probe: no such run\n"
                  "script:9: report: need the name of a run\n");
}

static void a_report_shows_the_run_as_it_then_stands(void **state)
{
    Sandbox *box = *state;
    assert_runs(box, "printf 'run a cycles=4\\r\\nreport a\\r\\nRun a INSTRUCTIONS=2\\r\\nREPORT "
                     "a' | perfhist analyze");
    assert_string_equal(box->out,
                        "a\n  need cycles and instructions\n"
                        "a\n  IPC 0.50, CPI 2.00\n  verdict: no single obvious bottleneck\n");
    assert_string_equal(box->err, "");
}

static void disagreeing_counters_warn_without_failing(void **state)
{
    Sandbox *box = *state;
    assert_runs(
        box, "printf '%%s\\n' 'run a cycles=50 instructions=60 uops_issued=57 uops_retired=60' "
             "'run a idq_uops_not_delivered=20 recovery_cycles=0' 'report a' | perfhist analyze");
    assert_contains(box->out, "bad speculation -1.5%");
    assert_contains(box->err, "a: the top-down counters disagree");
}

static void a_script_cannot_steer_the_terminal(void **state)
{
    Sandbox *box = *state;
    assert_exits(box, 2, "printf 'run a \\033[2J=1\\n' | perfhist analyze");
    assert_string_equal(box->err, "run a: bad counter \\x1b[2J=1\n");
}

static void ingest_stores_nothing_after_a_bad_counter(void **state)
{
    Sandbox *box = *state;
    sandbox_write(box, "good", "run kept cycles=5\n");
    sandbox_write(box, "bad", "run lost cycles=5\nrun lost instructions=five\n");
    assert_runs(box, "perfhist ingest --commit one good");
    assert_exits(box, 2, "perfhist ingest --commit two bad");
    assert_contains(box->err, "bad:2: run lost: bad counter instructions=five");
    assert_runs(box, "perfhist export");
    assert_contains(box->out, "kept");
    assert_lacks(box->out, "lost");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(errors_stay_in_order_and_the_script_goes_on),
        sandbox_test(a_report_shows_the_run_as_it_then_stands),
        sandbox_test(disagreeing_counters_warn_without_failing),
        sandbox_test(a_script_cannot_steer_the_terminal),
        sandbox_test(ingest_stores_nothing_after_a_bad_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
