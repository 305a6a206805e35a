/* Pages made by the real binary, used in a real browser. The tests share one, as it starts slowly.
 */
#include "support/browser.h"

#define NIGHTS "60"

typedef struct {
    Sandbox *box;
    Browser *browser; /* NULL where there is none */
} Desk;

static int setup(void **state)
{
    Desk *desk = g_new0(Desk, 1);
    *state = desk;
    if (sandbox_setup((void **)&desk->box) != 0)
        return -1;
    desk->browser = browser_start(desk->box);
    if (!desk->browser)
        print_message("Skipping the browser tests: chromium is not on the PATH.\n");
    return sandbox_run(desk->box, "perfhist ingest \"$SOURCE/fixtures/demo/history.csv\"");
}

static int teardown(void **state)
{
    g_autofree Desk *desk = *state;
    g_clear_pointer(&desk->browser, browser_stop);
    return sandbox_teardown((void **)&desk->box);
}

static Browser *show(void **state, const char *command)
{
    const Desk *desk = *state;
    if (!desk->browser)
        skip();
    assert_runs(desk->box, "%s --output page.html", command);
    browser_open(desk->browser, "page.html");
    return desk->browser;
}

/* Whatever a test did, it drew no error and loaded nothing. */
static int check_silence(void **state)
{
    const Desk *desk = *state;
    if (desk->browser)
        assert_string_equal(browser_complaints(desk->browser), "");
    return 0;
}

#define assert_page(browser, expression, wanted)                                                   \
    assert_string_equal(browser_ask(browser, expression), wanted)

static void a_heading_sorts_the_table_and_then_reverses_it(void **state)
{
    Browser *browser = show(state, "perfhist report");
    browser_click(browser, "heading('Benchmark')");
    assert_page(browser, "rows()",
                "compress/text|hash/strings|index/lookup|json/parse|log/append|sort/records");
    /* As text, 185 ms would come between 16 ms and 26 ms. */
    browser_click(browser, "heading('Before')");
    assert_page(browser, "rows()",
                "compress/text|sort/records|json/parse|index/lookup|log/append|hash/strings");
    browser_click(browser, "heading('Before')");
    assert_page(browser, "rows()",
                "hash/strings|log/append|index/lookup|json/parse|sort/records|compress/text");
}

static void typing_filters_the_table_by_every_word(void **state)
{
    Browser *browser = show(state, "perfhist report");
    browser_click(browser, "place(visible('input')[0])");
    browser_send(browser, "Input.insertText", "{\"text\": \"LO\"}");
    assert_page(browser, "rows()", "index/lookup|log/append");
    assert_page(browser, "shownText('output')", "2 of 6");
    browser_send(browser, "Input.insertText", "{\"text\": \" regression\"}");
    assert_page(browser, "rows()", "index/lookup");
}

static void pointing_at_a_result_shows_its_commit_and_value(void **state)
{
    Browser *browser = show(state, "perfhist report");
    browser_point(browser, "result('.chart', 47, " NIGHTS ")");
    assert_page(browser, "shownText('#tip > *')",
                "22.8 ms|nightly-47 2025-05-17\nCheck errors in the log format");
    browser_point(browser, "place(visible('h1')[0])");
    assert_page(browser, "shownText('#tip')", "");
    browser_point(browser, "result('#benchmarks svg', 1, " NIGHTS ")");
    assert_contains(browser_ask(browser, "shownText('#tip > *')"), "16.5 ms|nightly-01");
}

static void arrow_keys_step_through_the_results_of_a_history(void **state)
{
    Browser *browser = show(state, "perfhist history index/lookup --metric ipc");
    browser_ask(browser, "visible('.chart')[0].focus()");
    for (int i = 0; i < 15; i++)
        browser_send(browser, "Input.dispatchKeyEvent",
                     "{\"type\": \"keyDown\", \"key\": \"ArrowLeft\"}");
    assert_contains(browser_ask(browser, "shownText('#tip > *')"), "1.33|nightly-46");
}

static void a_name_in_the_table_unfolds_its_finding(void **state)
{
    Browser *browser = show(state, "perfhist report");
    assert_page(browser, "shownText('.entry[open] h3')", "index/lookup");
    browser_click(browser, "place(withText('#benchmarks a', 'sort/records'))");
    assert_page(browser, "shownText('.entry[open] h3')", "index/lookup|sort/records");
}

static void a_long_table_is_filtered_whole_and_shown_on_request(void **state)
{
    Browser *browser = show(state, "{ echo benchmark,wall-time; seq -f b%g,100 300; } > many.csv\n"
                                   "perfhist ingest --db many.db --commit one many.csv\n"
                                   "perfhist report --db many.db one");
    assert_page(browser, "visible('#benchmarks tbody tr').length", "250");
    browser_click(browser, "place(visible('input')[0])");
    browser_send(browser, "Input.insertText", "{\"text\": \"b\"}");
    browser_click(browser, "place(withText('button', 'Show every row'))");
    assert_page(browser, "visible('#benchmarks tbody tr').length", "300");
}

static void markup_in_names_and_subjects_stays_text(void **state)
{
    Browser *browser = show(state, "echo commit,subject,benchmark,allocations > odd.csv\n"
                                   "for n in 1 2 3; do\n"
                                   "  echo \"c$n,</template><i>$n,<img src=x>,5\" >> odd.csv\n"
                                   "done\n"
                                   "perfhist ingest --db odd.db odd.csv\n"
                                   "perfhist report --db odd.db");
    assert_page(browser, "rows()", "<img src=x>");
    browser_point(browser, "result('#benchmarks svg', 2, 3)");
    assert_contains(browser_ask(browser, "shownText('#tip')"), "</template><i>2");
}

static void it_fits_a_phone_and_reads_without_its_script(void **state)
{
    Browser *browser = show(state, "perfhist report");
    browser_send(browser, "Emulation.setDeviceMetricsOverride",
                 "{\"width\": 360, \"height\": 700, \"deviceScaleFactor\": 1, \"mobile\": true}");
    browser_send(browser, "Emulation.setScriptExecutionDisabled", "{\"value\": true}");
    browser_open(browser, "page.html");
    assert_contains(browser_ask(browser, "shownText('h1')"), "1 open regression");
    assert_page(browser, "visible('.chart').length", "1");
    assert_page(browser, "visible('#benchmarks tbody tr').length", "6");
    assert_page(browser, "visible('input, button').length", "0");
    assert_page(browser, "overflows()", "false");
    browser_send(browser, "Emulation.setScriptExecutionDisabled", "{\"value\": false}");
    browser_send(browser, "Emulation.clearDeviceMetricsOverride", "{}");
}

#define browser_test(test) cmocka_unit_test_teardown(test, check_silence)

int main(void)
{
    const struct CMUnitTest tests[] = {
        browser_test(a_heading_sorts_the_table_and_then_reverses_it),
        browser_test(typing_filters_the_table_by_every_word),
        browser_test(pointing_at_a_result_shows_its_commit_and_value),
        browser_test(arrow_keys_step_through_the_results_of_a_history),
        browser_test(a_name_in_the_table_unfolds_its_finding),
        browser_test(a_long_table_is_filtered_whole_and_shown_on_request),
        browser_test(markup_in_names_and_subjects_stays_text),
        browser_test(it_fits_a_phone_and_reads_without_its_script),
    };
    return cmocka_run_group_tests(tests, setup, teardown);
}
