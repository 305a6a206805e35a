/*
 * The libFuzzer targets: one for each row of ph_formats(), and one for the settings.
 * FUZZ_TARGET names the one to run; without it, the program lists them.
 */
#include "cli/settings.h"
#include "perfhist/metrics.h"
#include "render/formats.h"

#include <stdint.h>
#include <stdio.h>

#define SETTINGS_TARGET "settings"
#define INPUT_NAME "input"
/* Detection takes as long as reading, and every target tries the same code. */
#define DETECTION_PERIOD 7
#define MOST_RUNS_TAKEN 64

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const PhFormat *format; /* NULL for the settings */

static void check_outcome(bool ok, const GError *error)
{
    g_assert_true(ok == !error);
    g_assert_true(ok || g_str_has_prefix(error->message, INPUT_NAME ":"));
}

static GHashTable *new_key_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void check_values(const PhRun *run)
{
    g_autoptr(GHashTable) seen = new_key_set();
    for (guint i = 0; i < run->values->len; i++) {
        const PhValue *value = &g_array_index(run->values, PhValue, i);
        g_assert_true(g_hash_table_add(seen, g_strdup(value->metric)));
        g_assert_true(value->deviation >= 0);
        g_assert_true(value->running >= 0 && value->running <= 1);
    }
}

static void check_profile(const PhRun *run)
{
    g_autoptr(GHashTable) seen = new_key_set();
    for (guint i = 0; i < run->profile->len; i++) {
        const PhCost *cost = &g_array_index(run->profile, PhCost, i);
        char *key =
            g_strdup_printf("%s\n%s\n%s\n%d", cost->metric, cost->function, cost->file, cost->line);
        g_assert_true(g_utf8_validate(key, -1, NULL));
        g_assert_true(g_hash_table_add(seen, key));
        g_assert_true(cost->line >= 0 && cost->count >= 0 && cost->samples >= 0);
    }
}

static void check_profile_totals(const PhRun *run)
{
    for (guint i = 0; i < run->values->len; i++) {
        const PhValue *total = &g_array_index(run->values, PhValue, i);
        int64_t sum = 0;
        for (guint j = 0; j < run->profile->len; j++) {
            const PhCost *cost = &g_array_index(run->profile, PhCost, j);
            sum += g_str_equal(cost->metric, total->metric) ? cost->count : 0;
        }
        g_assert_true(sum == 0 || sum == total->number.whole);
    }
}

static void work_out_figures(const PhRun *run, const PhRun *previous)
{
    const PhFigures figures = ph_metrics_figures(run);
    for (PhFigure figure = 0; figure < PH_FIGURE_COUNT; figure++)
        if (figures.has[figure])
            g_assert_true(*ph_ratio_format(figures.ratio[figure]).text);
    PhMultiples multiples;
    if (ph_metrics_multiples(previous, run, &multiples)) {
        g_assert_true(*ph_ratio_format(multiples.cycles).text);
        g_assert_true(*ph_ratio_format(multiples.instructions).text);
    }
}

static void take_warning(const char *message, G_GNUC_UNUSED void *data)
{
    g_assert_true(g_str_has_prefix(message, INPUT_NAME ":"));
}

static bool compare_with_original(const PhRun *run, void *data, G_GNUC_UNUSED GError **error)
{
    const PhRun *original = data;
    g_assert_cmpstr(run->benchmark, ==, original->benchmark);
    g_assert_cmpuint(run->values->len, ==, original->values->len);
    for (guint i = 0; i < run->values->len; i++) {
        const PhValue *value = &g_array_index(run->values, PhValue, i);
        const PhValue *wanted = &g_array_index(original->values, PhValue, i);
        g_assert_cmpstr(value->metric, ==, wanted->metric);
        g_assert_cmpstr(value->unit, ==, wanted->unit);
        g_assert_cmpstr(ph_number_format(value->number).text, ==,
                        ph_number_format(wanted->number).text);
    }
    return true;
}

/* One value that the table reader refused would keep a whole database from being moved. */
static void check_export(PhRun *run)
{
    if (!run->benchmark || !*run->benchmark)
        run->benchmark = INPUT_NAME;
    g_autoptr(GString) csv = g_string_new(NULL);
    ph_renderer_csv.export_head(csv);
    ph_renderer_csv.export_run(csv, run, 0);
    g_autoptr(PhInput) input = ph_input_new(INPUT_NAME, csv->str, csv->len);
    PhReading reading = {input, compare_with_original, run, &(PhWarnings){take_warning}};
    g_autoptr(GError) error = NULL;
    ph_read(ph_format_named("table", NULL), &reading, &error);
    g_assert_no_error(error);
}

/* A caller can fail too, as the store does on a full disk, and the reader must then stop. */
typedef struct {
    PhRun *previous;
    size_t runs_left;
    bool has_failed;
} Caller;

static bool take_run(const PhRun *run, void *data, GError **error)
{
    Caller *caller = data;
    g_assert_false(caller->has_failed);
    g_assert_true(ph_run_check(run, NULL));
    check_values(run);
    check_profile(run);
    check_profile_totals(run);
    work_out_figures(run, caller->previous);
    ph_run_free(caller->previous);
    caller->previous = ph_run_copy(run);
    caller->has_failed = --caller->runs_left == 0;
    return !caller->has_failed || ph_fail(error, PH_ERROR_STORE, "no room");
}

static void detect_format(PhInput *input)
{
    g_autoptr(GError) error = NULL;
    const bool known = ph_format_detect(input, &error) != NULL;
    check_outcome(known, error);
}

static void read_results(PhInput *input, size_t runs_until_failure)
{
    Caller caller = {.previous = ph_run_new(), .runs_left = runs_until_failure};
    PhReading reading = {
        .input = input,
        .on_run = take_run,
        .data = &caller,
        .warnings = &(PhWarnings){take_warning},
        .source_root = "/src",
    };
    g_autoptr(GError) error = NULL;
    const bool ok = ph_read(format, &reading, &error);
    check_outcome(ok, error);
    g_assert_false(ok && caller.has_failed);
    if (caller.previous->values->len > 0)
        check_export(caller.previous);
    ph_run_free(caller.previous);
}

static void read_settings(PhInput *input)
{
    g_autoptr(PhArena) arena = ph_arena_new();
    g_autoptr(GError) error = NULL;
    PhSettings settings = ph_settings_default();
    const bool ok = ph_settings_read(input, arena, &settings, &error);
    check_outcome(ok, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    g_autoptr(PhInput) input = ph_input_new(INPUT_NAME, bytes, length);
    /* The length stands in for a random number, so that every fixture is a seed as it is. */
    if (length % DETECTION_PERIOD == 0)
        detect_format(input);
    if (format)
        read_results(input, length % MOST_RUNS_TAKEN + 1);
    else
        read_settings(input);
    return 0;
}

static void list_targets(void)
{
    for (const PhFormat *const *row = ph_formats(); *row; row++)
        puts((*row)->name);
    puts(SETTINGS_TARGET);
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    const char *target = g_getenv("FUZZ_TARGET");
    if (!target) {
        list_targets();
        exit(EXIT_SUCCESS);
    }
    g_autoptr(GError) error = NULL;
    if (!g_str_equal(target, SETTINGS_TARGET) && !(format = ph_format_named(target, &error))) {
        g_printerr("%s\n", error->message);
        exit(EXIT_FAILURE);
    }
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    return 0;
}
