/* Against a stand-in for perf, which plays each kind of machine, and against the real one. */
#include "support/sandbox.h"

#define GENERIC "cycles instructions cache-references cache-misses branches branch-misses "
#define L1 "L1-dcache-loads L1-dcache-load-misses "
#define SKYLAKE                                                                                    \
    "uops_issued.any uops_retired.retire_slots idq_uops_not_delivered.core "                       \
    "int_misc.recovery_cycles "
#define ICE_LAKE "slots topdown-retiring topdown-bad-spec topdown-fe-bound topdown-be-bound "
#define ZEN                                                                                        \
    "de_no_dispatch_per_slot.no_ops_from_frontend de_no_dispatch_per_slot.backend_stalls "         \
    "de_src_op_disp.all ex_ret_ops "
#define NEOVERSE "stall_slot stall_slot_frontend stall_slot_backend op_spec op_retired "
#define GRACEMONT "topdown_fe_bound.all topdown_be_bound.all topdown_retiring.all "
#define FAKE_PERF "PATH=\"$SOURCE/fixtures/events:$PATH\" "

static void ask(Sandbox *box, const char *machine)
{
    assert_runs(box, FAKE_PERF "%s perfhist events --format json", machine);
}

static void each_ratio_gets_a_group(void **state)
{
    Sandbox *box = *state;
    ask(box, "EVENTS='" GENERIC L1 SKYLAKE ICE_LAKE "'");
    assert_string_equal(json_text(box, "/counting"), "hardware");
    assert_string_equal(
        json_text(box, "/events"),
        "task-clock,context-switches,page-faults,"
        "{slots,topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound},"
        "{cycles,instructions},{cache-references,cache-misses},{branches,branch-misses},"
        "{L1-dcache-loads,L1-dcache-load-misses}");
    assert_int_equal(json_length(box, "/recipes"), 1);
    assert_int_equal(json_length(box, "/notes"), 0);
}

static void cycles_join_the_top_down_group_where_they_fit(void **state)
{
    Sandbox *box = *state;
    ask(box, "COUNTERS=6 EVENTS='" GENERIC L1 SKYLAKE "'");
    assert_contains(json_text(box, "/events"), "{cycles,instructions,uops_issued.any,");
    assert_lacks(json_text(box, "/events"), "{cycles,instructions}");
    assert_contains(box->out, "take turns");
    ask(box, "COUNTERS=5 EVENTS='" GENERIC L1 SKYLAKE "'");
    assert_contains(json_text(box, "/events"), "{uops_issued.any,");
    assert_contains(json_text(box, "/events"), "{cycles,instructions}");
}

/* Ties the table of groups to the table of formulas. */
static void every_suggested_command_gives_top_down(void **state)
{
    Sandbox *box = *state;
    const struct {
        const char *events, *cpu;
    } machines[] = {{SKYLAKE, "skylake"},
                    {ICE_LAKE, "icelake"},
                    {GRACEMONT, "gracemont"},
                    {ZEN, "zen4"},
                    {NEOVERSE, "neoverse-v2"}};
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        g_autofree char *machine =
            g_strdup_printf("EVENTS='cycles instructions %s'", machines[i].events);
        ask(box, machine);
        g_autofree char *events = g_strdup(json_text(box, "/events"));
        assert_runs(
            box, FAKE_PERF "%s perf stat -x, -e '%s' 2> out.csv; perfhist analyze --cpu %s out.csv",
            machine, events, machines[i].cpu);
        assert_contains(box->out, "top-down: frontend");
    }
}

static void what_cannot_be_counted_is_left_out_and_named(void **state)
{
    Sandbox *box = *state;
    assert_runs(box, FAKE_PERF "SCOPE=:u EVENTS='cycles instructions branches branch-misses "
                               "cache-misses' perfhist events");
    assert_contains(box->out, "perf stat -r 5 -e "
                              "'task-clock,context-switches,page-faults,{cycles,instructions},{"
                              "branches,branch-misses}' -o result.txt -- COMMAND\n");
    assert_contains(box->out, "branch miss rate and MPKI");
    assert_contains(box->out, "No cache miss rate");
    assert_contains(box->out, "No top-down");
    assert_contains(box->out, "Only user space");
}

static void a_hybrid_cpu_is_told_to_pin(void **state)
{
    Sandbox *box = *state;
    ask(box, "HYBRID=1 EVENTS='" GENERIC L1 ICE_LAKE "'");
    assert_string_equal(json_text(box, "/counting"), "hardware");
    assert_contains(json_text(box, "/notes/0"), "taskset");
}

static void without_counters_valgrind_comes_first(void **state)
{
    Sandbox *box = *state;
    const char *const machines[] = {"EVENTS=", "COUNT=0 EVENTS='" GENERIC "'"};
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        ask(box, machines[i]);
        assert_string_equal(json_text(box, "/counting"), "software");
        assert_string_equal(json_text(box, "/events"), "task-clock,context-switches,page-faults");
        assert_contains(json_text(box, "/recipes/0/command"), "valgrind --tool=cachegrind");
        assert_contains(json_text(box, "/recipes/1/command"), "perf stat -r 5 -e");
    }
}

static void a_refusal_gets_the_remedy_that_fits(void **state)
{
    Sandbox *box = *state;
    ask(box, "COMPLAINT='perf_event_paranoid setting is 4:'");
    assert_string_equal(json_text(box, "/counting"), "denied");
    assert_string_equal(json_text(box, "/events"), "null");
    assert_contains(json_text(box, "/summary"), "perf_event_paranoid is 4");
    assert_contains(box->out, "kernel.perf_event_paranoid=2");
    ask(box, "COMPLAINT='perf_event_paranoid setting is 2:'");
    assert_contains(box->out, "--cap-add PERFMON");
    assert_lacks(box->out, "sysctl");
}

static void a_missing_or_broken_perf_is_named(void **state)
{
    Sandbox *box = *state;
    assert_runs(box, "program=$(command -v perfhist); PATH=$PWD \"$program\" events");
    assert_contains(box->out, "perf is not installed");
    assert_contains(box->out, "valgrind");
    assert_runs(box, FAKE_PERF "COMPLAINT='perf not found for kernel \033[1m6.8' perfhist events");
    assert_contains(box->out, "perf not found for kernel \\x1b[1m6.8");
}

static void the_real_perf_accepts_the_suggested_events(void **state)
{
    Sandbox *box = *state;
    assert_runs(box, "perfhist events --format json");
    g_autofree char *events = g_strdup(json_text(box, "/events"));
    if (g_str_equal(events, "null")) {
        g_clear_pointer(&events, g_free);
        skip();
    }
    assert_runs(box,
                "perf stat -e '%s' -o out.txt -- true; perfhist ingest --commit one out.txt; "
                "perfhist export",
                events);
    assert_contains(box->out, "task-clock");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(each_ratio_gets_a_group),
        sandbox_test(cycles_join_the_top_down_group_where_they_fit),
        sandbox_test(every_suggested_command_gives_top_down),
        sandbox_test(what_cannot_be_counted_is_left_out_and_named),
        sandbox_test(a_hybrid_cpu_is_told_to_pin),
        sandbox_test(without_counters_valgrind_comes_first),
        sandbox_test(a_refusal_gets_the_remedy_that_fits),
        sandbox_test(a_missing_or_broken_perf_is_named),
        sandbox_test(the_real_perf_accepts_the_suggested_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
