/*
 * Seeded random commands run in three jobs' databases, and in turn in a fourth. Names and values
 * come from tiny sets, so that inputs often repeat or extend each other and freed names come back.
 * MERGE_SEEDS=N tries more sequences.
 */
#include "support/sandbox.h"

#define USUAL_SEEDS 6
#define COMMANDS 24

/* `both JOB COMMAND...` runs it in that job and in turn, unless either refuses it. */
#define HELPERS                                                                                    \
    "both() { job=$1.db; shift; touch $job turn.db; cp $job one.db; cp turn.db other.db;"          \
    " if perfhist \"$@\" --db one.db && perfhist \"$@\" --db other.db;"                            \
    " then mv one.db $job; mv other.db turn.db; fi >/dev/null 2>&1; };"                            \
    "rows() { sqlite3 $1 \"SELECT commit_id, machine, benchmark, batch, run, value, excluded"      \
    " FROM results ORDER BY 1, 2, 3, 4, 5\"; };"

static const char *pick(GRand *random, const char *const *choices)
{
    return choices[g_rand_int_range(random, 0, (gint32)g_strv_length((char **)choices))];
}

#define PICK(...) pick(random, (const char *const[]){__VA_ARGS__, NULL})
#define BENCHMARK PICK("p", "p", "q", "r")
#define MACHINE PICK("x", "x", "y")

static void add_ingest(GString *script, GRand *random, const char *job)
{
    for (int file = 1; file <= 2; file++) {
        g_string_append(script, "printf 'benchmark,cycles\\n");
        for (int runs = g_rand_int_range(random, 1, 4); runs > 0; runs--) {
            g_string_append_printf(script, "%s,", BENCHMARK);
            g_string_append_printf(script, "%s\\n", PICK("1", "1", "2"));
        }
        g_string_append_printf(script, "' >%d.csv\n", file);
    }
    g_string_append_printf(script, "both %s ingest %s", job, PICK("1.csv", "1.csv", "1.csv 2.csv"));
    g_string_append_printf(script, " --commit %s", PICK("c1", "c1", "c2"));
    g_string_append_printf(script, " -m %s\n", MACHINE);
}

static void add_command(GString *script, GRand *random)
{
    const char *job = PICK("a", "b", "c");
    const char *command = PICK("ingest", "ingest", "ingest", "ingest", "ingest", "ingest",
                               "benchmark", "benchmark", "machine", "undo");
    if (g_str_equal(command, "ingest")) {
        add_ingest(script, random, job);
    } else if (g_str_equal(command, "undo")) {
        g_string_append_printf(script, "both %s rename --undo %s\n", job, BENCHMARK);
    } else {
        const bool is_machine = g_str_equal(command, "machine");
        g_string_append_printf(script, "both %s rename %s", job, is_machine ? MACHINE : BENCHMARK);
        g_string_append_printf(script, " %s\n",
                               is_machine ? PICK("x", "y", "z") : PICK("p", "q", "s"));
    }
}

static char *make_script(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *script = g_string_new("rm -f *.db\n");
    for (const char *const *job = (const char *const[]){"a", "b", "c", NULL}; *job; job++)
        add_ingest(script, random, *job);
    for (int i = 0; i < COMMANDS; i++)
        add_command(script, random);
    return g_string_free(script, FALSE);
}

/* Every order gives the same, whether the sources come at once or one by one, and again. */
#define MERGE_IN_EVERY_ORDER                                                                       \
    "rm -f all.db; perfhist merge --db all.db a.db b.db c.db; rows all.db >wanted;"                \
    "for order in 'a b c' 'a c b' 'b a c' 'b c a' 'c a b' 'c b a'; do set $order; cp $1.db m.db;"  \
    " for job in $2 $3 $1; do perfhist merge --db m.db $job.db; done;"                             \
    " rows m.db | diff wanted - >&2; done;"

#define EXCLUDE_IN_EACH_JOB                                                                        \
    "for job in a:batch b:run c:batch; do db=${job%%:*}.db; perfhist exclude --db $db --reason "   \
    "bad"                                                                                          \
    " $(sqlite3 $db \"SELECT ${job#*:} FROM runs ORDER BY run LIMIT 1\"); done;"

#define EXCLUSIONS_ARE_KEPT                                                                        \
    "excluded() { sqlite3 $1 'SELECT DISTINCT commit_id, value FROM results WHERE excluded > 0'; " \
    "};"                                                                                           \
    "excluded all.db >kept; for job in a b c; do excluded $job.db; done >made; test -s made;"      \
    "if grep -vxFf kept made >&2; then exit 1; fi"

static void merging_in_any_order_equals_ingesting_in_turn(void **state)
{
    Sandbox *box = *state;
    const char *asked = g_getenv("MERGE_SEEDS");
    const guint64 seeds = asked ? g_ascii_strtoull(asked, NULL, 10) : USUAL_SEEDS;
    for (guint32 seed = 1; seed <= seeds; seed++) {
        g_autofree char *script = make_script(seed);
        if (sandbox_run(box,
                        HELPERS
                        "%s" MERGE_IN_EVERY_ORDER
                        "rows turn.db | diff wanted - >&2;" EXCLUDE_IN_EACH_JOB MERGE_IN_EVERY_ORDER
                            EXCLUSIONS_ARE_KEPT,
                        script) != 0)
            fail_msg("seed %u:\n%s\n%s", seed, box->err, script);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {sandbox_test(merging_in_any_order_equals_ingesting_in_turn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
