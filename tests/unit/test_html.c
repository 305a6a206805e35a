#include "support/check.h"
#include "support/sample_report.h"

#include "render/html/html.h"
#include "render/html/scale.h"

#define MOST_BYTES 5000000

static int setup(void **state)
{
    *state = ph_arena_new();
    return 0;
}

static int teardown(void **state)
{
    ph_arena_free(*state);
    return 0;
}

/* The page from its <body> on, as the style and the script hold many of the same words. */
static const char *body_of(PhArena *arena, GString *page)
{
    return strstr(ph_arena_take(arena, g_string_free(page, FALSE)), "<body>");
}

static const char *render_with(PhArena *arena, const PhReport *report, bool all)
{
    GString *page = g_string_new(NULL);
    ph_renderer_html.report(page, report, &(PhRenderOptions){.all = all});
    return body_of(arena, page);
}

static const char *render(PhArena *arena, const PhReport *report)
{
    return render_with(arena, report, false);
}

static size_t occurrences(const char *text, const char *part)
{
    const char *end = text + strlen(text);
    size_t count = 0;
    for (; text < end; text++)
        count += *text == *part && g_str_has_prefix(text, part);
    return count;
}

static void the_answer_comes_first_and_names_the_open_regressions(void **state)
{
    const char *page = render(*state, sample_range_report(*state));
    g_autofree char *answer = g_strndup(page, strstr(page, "</header>") - page);
    assert_contains(answer,
                    "<h1>3 open regressions (1 not yet confirmed), 1 over budget <small>"
                    "1 recovered, 1 accepted, 1 improvement, 1 could not be judged</small></h1>");
    assert_contains(answer, "v1.5 has no results; using ");
    assert_contains(answer, "+61.0%</b> <span><a href=\"#finding-3fa9c1\">transpose</a>");
    assert_lacks(answer, ">parse<");
    assert_contains(answer, "<b>+7.2%</b> time overall");
    assert_contains(answer, "inconclusive <b>1</b>");
    assert_contains(answer, "cannot judge: v1.5 has no results of its own");
}

static void a_finding_shows_its_chart_cause_figures_and_suspects(void **state)
{
    const char *page = render(*state, sample_range_report(*state));
    static const char *const parts[] = {
        "<path class=\"band\" d=\"M0 ",
        "<path class=\"span bad\" d=\"M527 0V1000H554V0z\"/>", /* results 20 and 21 of 37 */
        ">v1.4</text>",
        "cycles for each instruction <b>102%</b>",
        " against\" style=\"flex:19\">", /* 2% beside 102% */
        "<tr><th>IPC<td>1.45<td>0.90",
        "backend <b>35.0% \u2192 63.0%</b>",
        "<th>cache-misses<td>318k<td>538k<td>+69.2%",
        "<code>transpose</code> <small>src/matrix.c:41, 44</small>",
        "Lead: changed transpose in src/matrix.c",
        "<pre>git bisect start ",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_contains(page, parts[i]);
    assert_int_equal(occurrences(page, "<svg class=\"chart\""), 6);
}

static void notes_budgets_and_added_and_removed_benchmarks_are_shown(void **state)
{
    const char *page = render(*state, sample_range_report(*state));
    assert_contains(page, "<b>Accepted:</b> The price of *strict* parsing");
    assert_contains(page, "<b>transpose:</b> wall-time 19.3 ms is over its budget of 15 ms");
    assert_contains(page, "<b>Removed:</b> legacy");
    assert_contains(page, "<b>Added:</b> fresh");
    assert_int_equal(occurrences(page, "too few results to judge yet"), 1);
}

static void users_text_stays_text(void **state)
{
    const char *page = render(*state, sample_range_report(*state));
    assert_contains(page, "=&lt;b&gt;a|b`c&lt;/b&gt; \\x1b[31m@all");
    assert_contains(page, "&lt;script&gt;alert(1)&lt;/script&gt; &amp; &quot;*more*&quot;");
    assert_lacks(page, "<script");
    assert_lacks(page, "\x1b");
}

static void commits_are_linked_only_where_there_is_a_forge(void **state)
{
    PhReport *report = sample_range_report(*state);
    const char *id = report->findings[0].commit->id;
    assert_contains(
        render(*state, report),
        ph_arena_printf(*state, "<a href=\"https://example.com/project/commit/%s\">", id));
    report->commit_url = NULL;
    assert_lacks(render(*state, report), "href=\"http");
}

static void a_comparison_details_what_moved_unless_all_is_asked_for(void **state)
{
    const PhReport *report = sample_comparison_report(*state);
    const char *page = render(*state, report);
    assert_contains(page, "<td>12.0 ms <small>\u00b11.0% n=5</small>");
    assert_contains(page, "no measurable change; noise from ");
    assert_contains(page, "<tr><th>hash<td");
    assert_lacks(page, "<h3>hash</h3>");
    assert_contains(render_with(*state, report, true), "<h3>hash</h3>");
}

static void a_lone_file_shows_its_figures_and_judges_nothing(void **state)
{
    const char *page = render(*state, sample_file_report(*state));
    assert_contains(page, "<tr><th>IPC<td>0.90\n");
    assert_contains(page, "Verdict: <b>backend bound</b>");
    assert_lacks(page, "Before");
    assert_lacks(page, "--check");
}

static void a_history_charts_each_machine_and_offers_the_other_metrics(void **state)
{
    GString *out = g_string_new(NULL);
    ph_renderer_html.history(out, sample_history(*state), &(PhRenderOptions){0});
    const char *page = body_of(*state, out);
    assert_contains(page, "<h2>wall-time</h2>");
    assert_contains(page, "<h2>wall-time on arm &lt;64&gt;</h2>");
    assert_contains(page, "id=\"finding-3fa9c1\"");
    assert_contains(page, "also charts instructions, cache-misses, ipc.");
}

/* A noisy series with one spike, of 987 ms. */
static const PhChart *long_chart(PhArena *arena, size_t count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double *values = ph_arena_alloc(arena, double, count);
    uint32_t *positions = ph_arena_alloc(arena, uint32_t, count);
    const PhCommit **line = ph_arena_alloc(arena, const PhCommit *, count);
    PhCommit *commits = ph_arena_alloc(arena, PhCommit, count);
    for (size_t i = 0; i < count; i++) {
        const char *id = ph_arena_printf(arena, "build-%zu", i);
        commits[i] = (PhCommit){id, id, "A subject of the usual length for a commit", 0};
        line[i] = &commits[i];
        positions[i] = i;
        values[i] = i == count / 3 ? 987e6 : 20e6 + 2e5 * random_normal(random);
    }
    PhLevel *level = ph_arena_alloc(arena, PhLevel, 1);
    *level = (PhLevel){0, count, 20e6, 20e6, 2e5};
    PhChart *chart = ph_arena_alloc(arena, PhChart, 1);
    *chart = (PhChart){"wall-time", "ns", values, positions, count, line, level, 1};
    return chart;
}

/* Copies of the sample's fullest finding and benchmark, over 1,000 commits. */
static PhReport *large_report(PhArena *arena, size_t findings, size_t benchmarks)
{
    PhReport *report = sample_range_report(arena);
    PhFinding finding = report->findings[0];
    PhComparison benchmark = report->benchmarks[0];
    finding.chart = benchmark.chart = long_chart(arena, 1000);
    report->findings = ph_arena_alloc(arena, PhFinding, findings);
    report->benchmarks = ph_arena_alloc(arena, PhComparison, benchmarks);
    for (report->finding_count = 0; report->finding_count < findings; report->finding_count++)
        report->findings[report->finding_count] = finding;
    for (size_t i = 0; i < benchmarks; i++) {
        report->benchmarks[i] = benchmark;
        report->benchmarks[i].benchmark = ph_arena_printf(arena, "suite/group/benchmark-%zu", i);
    }
    report->benchmark_count = benchmarks;
    return report;
}

static void a_thousand_commits_of_a_hundred_benchmarks_fit_with_every_spike(void **state)
{
    const char *page = render(*state, large_report(*state, 300, 100));
    assert_in_range(strlen(page), 0, MOST_BYTES);
    assert_int_equal(occurrences(page, "\t987 ms\t"), 300 + 100);
    assert_int_equal(occurrences(page, "<text class=\"outlier\""), 300);
    assert_contains(page, "<summary>and 280 more</summary>");
    assert_lacks(page, "left out");
}

static void a_huge_report_keeps_every_benchmark_and_says_what_it_left_out(void **state)
{
    const char *page = render(*state, large_report(*state, 2000, 10000));
    assert_in_range(strlen(page), 0, MOST_BYTES);
    assert_int_equal(occurrences(page, "<tr><th>suite/"), 10000);
    const size_t left_out = 2000 - occurrences(page, "<details class=\"entry\"");
    assert_contains(page, ph_arena_printf(*state, "The last %zu of these are left out", left_out));
}

static void no_table_is_so_large_that_it_crowds_out_the_worst_findings(void **state)
{
    const char *page = render(*state, large_report(*state, 10, 20000));
    assert_int_equal(occurrences(page, "<details class=\"entry\""), 10);
}

static void the_results_on_both_sides_of_a_change_are_never_thinned_away(void **state)
{
    PhReport *report = large_report(*state, 1, 0);
    for (size_t point = 500; point < 510; point++) {
        report->findings[0].previous_point = point - 1;
        report->findings[0].point = point;
        const char *page = render(*state, report);
        assert_contains(page, ph_arena_printf(*state, "<code>build-%zu</code>", point - 1));
        assert_contains(page, ph_arena_printf(*state, "<code>build-%zu</code>", point));
    }
}

static void thinning_keeps_the_ends_and_the_extremes_in_order(void **state)
{
    (void)state;
    const double values[] = {5, 5, 9, 1, 5, 5, 0, 5, 8, 5};
    const size_t wanted[] = {0, 2, 3, 6, 8, 9};
    g_autoptr(GArray) kept = ph_html_thin(values, G_N_ELEMENTS(values), 6);
    assert_int_equal(kept->len, G_N_ELEMENTS(wanted));
    assert_memory_equal(kept->data, wanted, sizeof wanted);
}

static void a_far_outlier_does_not_flatten_the_chart(void **state)
{
    const PhExtent range = ph_html_extent_of(long_chart(*state, 100), 0.06);
    assert_in_range(range.high, 21e6, 23e6);
    assert_near(ph_html_extent_depth(range, 987e6), 0, 0);
}

static void ticks_are_round_in_the_unit_that_is_shown(void **state)
{
    (void)state;
    double ticks[PH_HTML_MOST_TICKS];
    assert_int_equal(ph_html_extent_ticks((PhExtent){11e6, 21e6}, "ns", ticks), 5);
    assert_near(ticks[0], 12e6, 0);
    assert_int_equal(ph_html_extent_ticks((PhExtent){3e6, 6e6}, "bytes", ticks), 6);
    assert_near(ticks[0], 3 * 1024 * 1024, 0);
}

static void extreme_values_are_drawn_within_the_chart(void **state)
{
    static const double series[][2] = {{0, 0}, {-1.7e308, 1.7e308}, {5e-324, 0}, {-3, -3}};
    for (size_t i = 0; i < G_N_ELEMENTS(series); i++) {
        PhReport *report = sample_revision_report(*state);
        PhChart chart = *report->benchmarks[0].chart;
        chart.values = series[i];
        chart.count = 2;
        chart.level_count = 0;
        report->benchmarks[0].chart = &chart;
        assert_true(g_regex_match_simple("<polyline points=\"250,\\d{1,4} 750,\\d{1,4}\"",
                                         render(*state, report), 0, 0));
    }
}

#define html_test(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        html_test(the_answer_comes_first_and_names_the_open_regressions),
        html_test(a_finding_shows_its_chart_cause_figures_and_suspects),
        html_test(notes_budgets_and_added_and_removed_benchmarks_are_shown),
        html_test(users_text_stays_text),
        html_test(commits_are_linked_only_where_there_is_a_forge),
        html_test(a_comparison_details_what_moved_unless_all_is_asked_for),
        html_test(a_lone_file_shows_its_figures_and_judges_nothing),
        html_test(a_history_charts_each_machine_and_offers_the_other_metrics),
        html_test(a_thousand_commits_of_a_hundred_benchmarks_fit_with_every_spike),
        html_test(a_huge_report_keeps_every_benchmark_and_says_what_it_left_out),
        html_test(no_table_is_so_large_that_it_crowds_out_the_worst_findings),
        html_test(the_results_on_both_sides_of_a_change_are_never_thinned_away),
        html_test(thinning_keeps_the_ends_and_the_extremes_in_order),
        html_test(a_far_outlier_does_not_flatten_the_chart),
        html_test(ticks_are_round_in_the_unit_that_is_shown),
        html_test(extreme_values_are_drawn_within_the_chart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
