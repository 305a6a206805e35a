/* Every kind of result in every format but HTML, against the whole output that it must give. */
#include "support/rendering.h"
#include "support/sample_report.h"

typedef struct {
    const char *fixture; /* its extension chooses the format */
    PhReport *(*report)(PhArena *arena);
    PhRenderOptions options;
} Case;

static const Case cases[] = {
    {"range.txt", sample_range_report, {.width = 80}},
    {"range-all.txt", sample_range_report, {.all = true}},
    {"range.md", sample_range_report},
    {"range.json", sample_range_report},
    {"range.csv", sample_range_report},
    {"range.xml", sample_range_report},
    {"comparison.txt", sample_comparison_report, {.width = 80}},
    {"comparison-narrow.txt", sample_comparison_report, {.width = 56}},
    {"comparison.md", sample_comparison_report},
    {"comparison.csv", sample_comparison_report},
    {"revision.txt", sample_revision_report},
    {"revision-colour.txt", sample_revision_report, {.colour = true}},
    {"revision.xml", sample_revision_report},
    {"file.txt", sample_file_report},
    {"file.json", sample_file_report},
    {"history.txt", NULL, {.width = 72}},
    {"history.md"},
    {"history.json"},
    {"history.csv"},
    {"list.txt"},
    {"list.md"},
    {"list.json"},
    {"list.csv"},
    {"export.txt"},
    {"export.json"},
    {"export.csv"},
};

static const char *format_of(const char *fixture)
{
    const PhRenderer *const *renderer = ph_renderers();
    while (renderer[1] && !strstr((*renderer)->extensions, strrchr(fixture, '.')))
        renderer++;
    return (*renderer)->name;
}

static char *render(const Case *test)
{
    g_autoptr(PhArena) arena = ph_arena_new();
    g_autoptr(PhRun) run = sample_run();
    const char *format = format_of(test->fixture);
    size_t count = 0;
    const PhListing *listings = sample_listings(&count);
    if (test->report)
        return rendered_report(format, test->report(arena), test->options);
    if (g_str_has_prefix(test->fixture, "history"))
        return rendered_history(format, sample_history(arena), test->options);
    if (g_str_has_prefix(test->fixture, "list"))
        return rendered_listings(format, listings, count);
    return rendered_export(format, run, 2);
}

static void output_is_as_recorded(void **state)
{
    const Case *test = *state;
    assert_output(render(test), test->fixture);
}

int main(void)
{
    struct CMUnitTest tests[G_N_ELEMENTS(cases)];
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        tests[i] = (struct CMUnitTest){cases[i].fixture, output_is_as_recorded,
                                       .initial_state = (void *)&cases[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
