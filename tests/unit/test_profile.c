/* The names in a profile, and what trimming keeps. */
#include "perfhist/source.h"
#include "readers/profile.h"
#include "readers/symbols.h"
#include "support/check.h"
#include "support/costs.h"

static void a_compilers_copy_is_the_same_function(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"parse.isra.0", "parse"},
        {"parse.constprop.1.isra.0.cold", "parse"},
        {"parse.part.0'2", "parse"},
        {"parse'main'(below main)", "parse"},
        {"parse.llvm.1234567", "parse"},
        {"Grid::sum(int) [clone .isra.0] [clone .cold]", "Grid::sum(int)"},
        {"operator<<(std::ostream&, int)'2", "operator<<(std::ostream&, int)"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"memcpy@plt", "memcpy@plt"},
        {"demo::parse::h0123456789abcdef", "demo::parse"},
        {"main.(*Parser).next.func1.2", "main.(*Parser).next.func1.2"},
        {"main.part", "main.part"},
        {"(below main)", "(below main)"},
        {"0x0000000000401000", "(no symbol in libz)"},
        {"???", "(no symbol in libz)"},
        {"caf\xe9", "caf\xef\xbf\xbd"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = ph_symbol_function(cases[i][0], "/lib/libz.so.1.2");
        assert_string_equal(name, cases[i][1]);
    }
}

static void a_long_name_is_cut_between_characters(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) symbol = g_string_new("x");
    while (symbol->len < 9000)
        g_string_append(symbol, "\u00e9");
    g_autofree char *name = ph_symbol_function(symbol->str, NULL);
    assert_in_range(strlen(name), 190, 210);
    assert_true(g_str_has_suffix(name, "\u00e9..."));
}

static void paths_are_relative_to_the_repository(G_GNUC_UNUSED void **state)
{
    g_autofree char *root = g_get_current_dir();
    g_autofree char *inside = g_strconcat(root, "/build/../src/gone.c", NULL);
    const char *const cases[][2] = {
        {inside, "src/gone.c"},
        {"/ci/job/7/src/core/run.c", "src/core/run.c"},
        {"../src/core/run.c", "src/core/run.c"},
        {"./src/core/run.c", "src/core/run.c"},
        {"/ci/job/7/other.c", "/ci/job/7/other.c"},
        {"/usr/include/perfhist/run.h", "/usr/include/perfhist/run.h"},
        {"./malloc/./malloc/malloc.c", "./malloc/malloc.c"},
        {"???", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *file = ph_symbol_file(cases[i][0], root);
        assert_string_equal(file, cases[i][1]);
    }
}

static void add(PhProfile *profile, const char *metric, const char *function, const char *file,
                int line, int64_t count)
{
    ph_profile_add(profile, &(PhCost){ph_profile_metric(profile, metric),
                                      ph_profile_function(profile, function, NULL),
                                      ph_profile_file(profile, file), line, count});
}

/* Function i costs 10 * i, on ten lines. */
static void add_many(PhProfile *profile, const char *metric, const char *file, int functions)
{
    for (int i = 1; i <= functions; i++) {
        g_autofree char *name = g_strdup_printf("f%d", i);
        for (int line = 1; line <= 10; line++)
            add(profile, metric, name, file, 10 * i + line, i);
    }
}

static void a_large_profile_is_trimmed_and_still_adds_up(G_GNUC_UNUSED void **state)
{
    static const char *const metrics[] = {"a", "b", "c", "d", "e"};
    g_autoptr(PhProfile) profile = ph_profile_new(NULL);
    g_autoptr(PhRun) run = ph_run_new();
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        add_many(profile, metrics[i], "big.c", 2000);
    add(profile, "a", "f2000", "inlined.h", 1, 3);
    ph_profile_finish(profile, run);
    assert_in_range(run->profile->len, 400, 500);
    assert_int_equal(cost_of(run, "e", NULL, ANY_LINE), 10 * 2000 * 2001 / 2);
    assert_int_equal(cost_of(run, "a", "f2000", ANY_LINE), 20003);
    assert_int_equal(cost_of(run, "a", "f2000", 20001), 2000);
    assert_int_equal(cost_of(run, "a", "f1", ANY_LINE), 0);
    assert_string_equal(file_of(run, ""), "");
}

static void system_code_is_trimmed_before_the_projects(G_GNUC_UNUSED void **state)
{
    static const char *const system_files[] = {"/usr/include/big.h", "???"};
    for (size_t i = 0; i < G_N_ELEMENTS(system_files); i++) {
        g_autoptr(PhProfile) profile = ph_profile_new(NULL);
        g_autoptr(PhRun) run = ph_run_new();
        add_many(profile, "a", system_files[i], 2000);
        add(profile, "a", "tiny", "main.c", 7, 1);
        ph_profile_finish(profile, run);
        assert_int_equal(cost_of(run, "a", "tiny", 7), 1);
        assert_string_equal(file_of(run, ""), PH_SYSTEM_FILES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_compilers_copy_is_the_same_function),
        cmocka_unit_test(a_long_name_is_cut_between_characters),
        cmocka_unit_test(paths_are_relative_to_the_repository),
        cmocka_unit_test(a_large_profile_is_trimmed_and_still_adds_up),
        cmocka_unit_test(system_code_is_trimmed_before_the_projects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
