/* `cargo bench`: libtest's lines, criterion's text and bencher forms, and cargo-criterion's JSON.
 */
#include "../json.h"
#include "../lines.h"
#include "measure.h"
#include "perfhist/unit.h"

#include <math.h>

#define TEST "test "
#define DOTS " ..."
#define BENCH "bench:"
#define TIME "time:"
#define THROUGHPUT "thrpt:"
#define PROGRESS "Benchmarking "
#define COLLECTING ": Collecting "
/* Criterion's defaults: so many samples, and an interval of 95%, which is 2 x 1.96 errors wide. */
#define USUAL_SAMPLES 100
#define ERRORS_IN_INTERVAL 3.92
#define MOST_NAMES_REMEMBERED 10000

typedef struct {
    PhReading *reading;
    PhRun *run;         /* waits for criterion's throughput line */
    GString *test;      /* libtest's name for a result that is still to come; or "" */
    GString *last_line; /* where criterion puts a long name */
    GHashTable *names;
    unsigned samples;
    bool tests_running; /* libtest has announced tests and not yet summed them up */
} Cargo;

static bool emit(Cargo *cargo, GError **error)
{
    const bool emitted = ph_reading_emit(cargo->reading, cargo->run, error);
    ph_run_reset(cargo->run);
    return emitted;
}

static bool start_run(Cargo *cargo, const char *name, GError **error)
{
    if (!emit(cargo, error) || !ph_name_check("benchmark", name, error))
        return false;
    if (!*name)
        return ph_fail(error, PH_ERROR_INPUT, "a result has no benchmark's name before it");
    const int times = GPOINTER_TO_INT(g_hash_table_lookup(cargo->names, name));
    if (times == 1)
        ph_reading_warn(cargo->reading,
                        "the results named '%s' are stored as repeats; if they are from different "
                        "crates, rename one",
                        name);
    if (times == 1 || (times == 0 && g_hash_table_size(cargo->names) < MOST_NAMES_REMEMBERED))
        g_hash_table_insert(cargo->names, g_strdup(name), GINT_TO_POINTER(times + 1));
    cargo->run->benchmark = ph_run_keep(cargo->run, name);
    cargo->run->repeats = 0;
    return true;
}

static bool parse_measure(const char *number, const char *unit, PhMeasure *measure)
{
    static const struct {
        const char *unit;
        double factor;
    } element_rates[] = {{"Kelem/s", 1e3}, {"Melem/s", 1e6}, {"Gelem/s", 1e9}};
    *measure = (PhMeasure){.unit = unit};
    if (!ph_number_parse_grouped(number, '.', &measure->number))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(element_rates); i++)
        if (g_str_equal(unit, element_rates[i].unit))
            *measure =
                (PhMeasure){ph_number_scale(measure->number, element_rates[i].factor), "elem/s"};
    return true;
}

/* "24,130.23 ns/iter (+/- 8,137.98) = 43455 MB/s". The spread is a range, and no deviation. */
static bool read_bench(Cargo *cargo, char *text, GError **error)
{
    enum { VALUE, UNIT, PLUS_MINUS, SPREAD, EQUALS, RATE, RATE_UNIT, WITH_RATE };
    g_autoptr(GPtrArray) split = ph_split_words(text);
    char *const *words = (char **)split->pdata;
    const bool has_rate = split->len > EQUALS && g_str_equal(words[EQUALS], "=");
    PhMeasure value;
    PhMeasure rate;
    if (split->len <= SPREAD || !g_str_has_suffix(words[SPREAD], ")") ||
        !parse_measure(words[VALUE], words[UNIT], &value) ||
        (has_rate && (split->len < WITH_RATE || !g_str_has_suffix(words[RATE_UNIT], "/s") ||
                      !parse_measure(words[RATE], words[RATE_UNIT], &rate))))
        return ph_fail(error, PH_ERROR_INPUT,
                       "the result of '%.80s' is cut short, or not like 1,234 ns/iter (+/- 56)",
                       cargo->test->str);
    if (!start_run(cargo, cargo->test->str, error))
        return false;
    g_string_truncate(cargo->test, 0);
    ph_measure_add_by_unit(cargo->run, value);
    if (has_rate)
        ph_measure_add_by_unit(cargo->run, rate);
    return emit(cargo, error);
}

/* Criterion's interval is that of its estimate. One sample's spread is wider by their root. */
static double deviation_of_interval(double low, double high, unsigned samples)
{
    return (high - low) / ERRORS_IN_INTERVAL * sqrt(samples);
}

/* "[16.652 µs 18.019 µs 19.562 µs]": the estimate between its bounds, each with its own unit. */
static bool read_interval(Cargo *cargo, char *text, GError **error)
{
    enum { LOW, ESTIMATE, HIGH, PARTS };
    const bool closed = strchr(text, ']');
    g_autoptr(GPtrArray) words = ph_split_words(g_strdelimit(text, "[]", ' '));
    PhMeasure parts[PARTS];
    double stored[PARTS];
    for (size_t i = 0; i < PARTS; i++) {
        if (!closed || words->len < 2 * PARTS ||
            !parse_measure(words->pdata[2 * i], words->pdata[2 * i + 1], &parts[i]))
            return ph_fail(error, PH_ERROR_INPUT,
                           "the result of '%.80s' is cut short, or not like [1 ns 2 ns 3 ns]",
                           cargo->run->benchmark);
        double factor = 1;
        g_free(ph_unit_normalise(parts[i].unit, &factor));
        stored[i] = ph_number_to_double(parts[i].number) * factor;
    }
    if (stored[LOW] > stored[HIGH])
        return ph_fail(error, PH_ERROR_INPUT, "the bounds of '%.80s' are the wrong way round",
                       cargo->run->benchmark);
    cargo->run->repeats = cargo->samples;
    ph_measure_add_by_unit(cargo->run, parts[ESTIMATE])->deviation =
        deviation_of_interval(stored[LOW], stored[HIGH], cargo->samples);
    return true;
}

/* The bracket after the last `label`, unless it holds a change in percent; else NULL. */
static char *find_interval(char *line, const char *label, char **at)
{
    *at = g_strrstr(line, label);
    if (!*at || (*at > line && (*at)[-1] != ' '))
        return NULL;
    char *bracket = *at + strlen(label) + strspn(*at + strlen(label), " \t");
    return *bracket == '[' && g_ascii_isdigit(bracket[1]) && !strchr(bracket, '%') ? bracket : NULL;
}

/*
 * The name in the text before a result; NULL if that only shows progress. Copied from a terminal,
 * "Benchmarking NAME: Analyzing" is not erased, and NAME follows it on the same line.
 */
static char *name_in(const char *text)
{
    if (!g_str_has_prefix(text, PROGRESS))
        return g_strdup(text);
    const char *start = g_strrstr(text, PROGRESS) + strlen(PROGRESS);
    const char *colon = g_str_has_suffix(start, ":") ? strrchr(start, ':') : strstr(start, ": ");
    g_autofree char *name = colon ? g_strndup(start, (size_t)(colon - start)) : NULL;
    return name && (!colon[1] || g_str_has_suffix(colon, name)) ? g_steal_pointer(&name) : NULL;
}

/* Returns false for a line that only shows progress. */
static bool note_line(Cargo *cargo, const char *line)
{
    const char *collecting = strstr(line, COLLECTING);
    if (collecting)
        cargo->samples = (unsigned)CLAMP(g_ascii_strtoll(collecting + strlen(COLLECTING), NULL, 10),
                                         1, G_MAXINT);
    g_autofree char *name = name_in(line);
    if (name && *name)
        g_string_assign(cargo->last_line, name);
    return name != NULL;
}

static bool read_criterion(Cargo *cargo, char *line, GError **error)
{
    char *label = NULL;
    char *interval = find_interval(line, TIME, &label);
    if (interval) {
        *label = '\0';
        if (!note_line(cargo, g_strchomp(line)))
            g_string_assign(cargo->last_line, line);
        return start_run(cargo, cargo->last_line->str, error) &&
               read_interval(cargo, interval, error);
    }
    interval = find_interval(line, THROUGHPUT, &label);
    if (interval && cargo->run->benchmark)
        return read_interval(cargo, interval, error);
    note_line(cargo, line);
    return true;
}

static bool read_message(Cargo *cargo, const char *line, GError **error)
{
    g_autoptr(json_object) message = ph_json_parse_line(line, error);
    if (g_strcmp0(ph_json_text(message, "reason"), "benchmark-complete") != 0)
        return message != NULL;
    const char *name = ph_json_require_text(message, "id", error);
    if (!name || !start_run(cargo, name, error))
        return false;
    const json_object *typical = ph_json_field(message, "typical", json_type_object);
    PhMeasure measure = {.unit = ph_json_text(typical, "unit")};
    if (!measure.unit || !ph_json_number(typical, "estimate", &measure.number))
        return ph_fail(error, PH_ERROR_INPUT, "'%s' has no typical estimate and unit", name);
    cargo->run->repeats =
        (unsigned)ph_json_length(ph_json_field(message, "measured_values", json_type_array));
    measure.deviation =
        deviation_of_interval(ph_json_real(typical, "lower_bound"),
                              ph_json_real(typical, "upper_bound"), cargo->run->repeats);
    ph_measure_add_by_unit(cargo->run, measure);
    return emit(cargo, error);
}

static bool announces_tests(const char *line)
{
    return g_str_has_prefix(line, "running ") && g_ascii_isdigit(line[strlen("running ")]) &&
           (g_str_has_suffix(line, " test") || g_str_has_suffix(line, " tests"));
}

static bool read_line(char *line, void *data, GError **error)
{
    Cargo *cargo = data;
    g_strstrip(line);
    if (g_str_has_prefix(line, "{\"reason\":"))
        return read_message(cargo, line, error);
    if (announces_tests(line) || g_str_has_prefix(line, "test result:"))
        cargo->tests_running = announces_tests(line);
    if (g_str_has_prefix(line, "thread '") && strstr(line, "panicked at"))
        ph_reading_warn(cargo->reading, "the benchmark whose panic is on line %zu is not stored",
                        ph_input_line(cargo->reading->input));

    /* Other output can come between "test NAME ..." and its result. */
    char *dots = g_str_has_prefix(line, TEST) ? strstr(line + strlen(TEST), DOTS) : NULL;
    if (dots) {
        *dots = '\0';
        g_string_assign(cargo->test, g_strstrip(line + strlen(TEST)));
        line = g_strchug(dots + strlen(DOTS));
    }
    if (!cargo->test->len)
        return read_criterion(cargo, line, error);
    char *bench = strstr(line, BENCH);
    if (bench && (bench == line || strstr(bench, "(+/-")))
        return read_bench(cargo, bench + strlen(BENCH), error);
    if (g_str_equal(line, "FAILED"))
        ph_reading_warn(cargo->reading, "'%s' failed, and is not stored", cargo->test->str);
    if (g_str_equal(line, "FAILED") || g_str_equal(line, "ok") || g_str_has_prefix(line, "ignored"))
        g_string_truncate(cargo->test, 0);
    return read_criterion(cargo, line, error);
}

static bool read_cargo(PhReading *reading, GError **error)
{
    g_autoptr(PhRun) run = ph_run_new();
    g_autoptr(GString) test = g_string_new(NULL);
    g_autoptr(GString) last_line = g_string_new(NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Cargo cargo = {reading, run, test, last_line, names, USUAL_SAMPLES};
    if (!ph_each_printed_line(reading->input, read_line, &cargo, error))
        return false;
    if (cargo.tests_running)
        return ph_fail(error, PH_ERROR_INPUT,
                       "the file is cut short: it ends before libtest's 'test result:'");
    return emit(&cargo, error);
}

static bool recognise_cargo(const char *head)
{
    static const char pattern[] = "^running \\d++ tests? *+$"
                                  "|(?:^|\\.\\.\\. )bench: ++\\d"
                                  "|(?:^| )time: ++\\[[\\d.]++ [^\\s\\d]"
                                  "|^\\{\"reason\":\"benchmark-complete\"";
    return ph_head_matches(pattern, head);
}

const PhFormat ph_format_cargo = {
    .name = "cargo",
    .summary = "cargo bench, with libtest or criterion",
    .recognise = recognise_cargo,
    .read = read_cargo,
};
