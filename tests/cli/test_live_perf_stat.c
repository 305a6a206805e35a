#include "support/sandbox.h"

static void fresh_output_is_stored_in_every_form(void **state)
{
    Sandbox *box = *state;
    if (sandbox_run(box, "perf stat -e task-clock true") != 0)
        skip();
    const char *const options[] = {"", "-r 2", "-I 20", "-x,", "-x ';' -I 20", "-j"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        /* -j came with perf 6.0. */
        if (g_str_equal(options[i], "-j") &&
            sandbox_run(box, "perf stat -j -e task-clock true") != 0)
            continue;
        assert_runs(box,
                    "rm -f nap.txt perfhist.db\n"
                    "for run in 1 2; do\n"
                    "  perf stat %s -e task-clock,page-faults -o nap.txt --append sleep 0.05\n"
                    "done\n"
                    "perfhist ingest --commit one nap.txt >&2\n"
                    "perfhist export --format csv > all.csv\n"
                    "grep -c ',nap,.*,task-clock,[1-9]' all.csv\n"
                    "grep -c ',nap,.*,page-faults' all.csv",
                    options[i]);
        assert_string_equal(box->out, "2\n2\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(fresh_output_is_stored_in_every_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
