/* `go test -bench`, as text or as the events of -json, which carry the same text in pieces. */
#include "go.h"

#include "../json.h"
#include "../lines.h"
#include "measure.h"
#include "perfhist/limits.h"

#define PREFIX "Benchmark"
#define EVENT_START "{\"Time\":"
/* Runs wait in case a later repeat of their benchmark fails, but not without bound. */
#define MOST_WAITING_VALUES 100000
#define MOST_SETTINGS 256

typedef struct {
    PhReading *reading;
    GHashTable *settings;   /* from lines such as "pkg: NAME" */
    GHashTable *directions; /* from lines such as "Unit hits better=higher" */
    char *announced;        /* a benchmark whose name has come and whose numbers have not */
    char *name;             /* of the waiting runs, without its package */
    GPtrArray *waiting;
    size_t waiting_values;
    GString *unfinished_line; /* of -json's output */
    GString *prefix;          /* that a log has put before each line; or "" */
    bool announced_with_tab;
    bool is_json;
    bool in_package;              /* go test has begun a package and not given its verdict */
    bool measured;                /* under the present settings */
    bool has_failed, has_crashed; /* in this package, and a warning has said so */
    bool warned_of_settings;
} Go;

static bool is_benchmark_name(const char *word)
{
    return g_str_has_prefix(word, PREFIX) && !g_ascii_islower(word[strlen(PREFIX)]);
}

static bool is_count(const char *word)
{
    return g_ascii_string_to_unsigned(word, 10, 0, G_MAXUINT64, NULL, NULL);
}

static bool is_not_finite(const char *word)
{
    return g_str_equal(word, "NaN") || g_str_equal(word + (*word == '+' || *word == '-'), "Inf");
}

bool ph_go_add_values(PhRun *run, char *const *words, size_t count, GHashTable *directions)
{
    for (size_t i = 0; i + 1 < count; i += 2) {
        PhMeasure measure = {.unit = words[i + 1]};
        if (is_not_finite(words[i]))
            continue;
        if (!ph_number_parse(words[i], &measure.number))
            return false;
        if (directions)
            measure.direction = GPOINTER_TO_INT(g_hash_table_lookup(directions, measure.unit));
        if (g_str_equal(measure.unit, "B/op"))
            ph_measure_add(run, PH_ALLOCATED_BYTES, measure);
        else
            ph_measure_add_by_unit(run, measure);
    }
    return count > 0 && count % 2 == 0;
}

static bool emit_waiting(Go *go, GError **error)
{
    for (guint i = 0; i < go->waiting->len; i++) {
        const PhRun *run = go->waiting->pdata[i];
        /* A name with its package is the same benchmark in any file. */
        ph_reading_set_origin(go->reading, is_benchmark_name(run->benchmark) ? NULL : "go test");
        if (!ph_reading_emit(go->reading, run, error))
            return false;
    }
    g_ptr_array_set_size(go->waiting, 0);
    go->waiting_values = 0;
    return true;
}

/* `words` are the iterations and the values; NULL if they are something else. */
static PhRun *parse_result(const Go *go, char *const *words, size_t count)
{
    if (count < 3 || !is_count(words[0]))
        return NULL;
    g_autoptr(PhRun) run = ph_run_new();
    return ph_go_add_values(run, words + 1, count - 1, go->directions) ? g_steal_pointer(&run)
                                                                       : NULL;
}

/* Takes over the announced benchmark's run. */
static bool keep_result(Go *go, PhRun *taken, GError **error)
{
    g_autoptr(PhRun) run = taken;
    const char *package = g_hash_table_lookup(go->settings, "pkg");
    g_autofree char *name =
        package ? g_strconcat(package, ".", go->announced, NULL) : g_strdup(go->announced);
    run->benchmark = ph_run_keep(run, name);
    run->cpu = ph_run_keep(run, g_hash_table_lookup(go->settings, "cpu"));
    const bool repeats = g_strcmp0(go->name, go->announced) == 0;
    g_free(go->name);
    go->name = g_steal_pointer(&go->announced);
    go->measured = true;
    if (!ph_run_check(run, error) ||
        ((!repeats || go->waiting_values > MOST_WAITING_VALUES) && !emit_waiting(go, error)))
        return false;
    go->waiting_values += run->values->len + 1;
    g_ptr_array_add(go->waiting, g_steal_pointer(&run));
    return true;
}

/* The place of the count in "COUNT VALUE ns/op", or `count` if there is none. */
static size_t find_numbers(char *const *words, size_t count)
{
    for (size_t i = 0; i + 2 < count; i++)
        if (g_str_equal(words[i + 2], "ns/op"))
            return i;
    return count;
}

/* Output that lacks its line ending stands before a result, and may run into its name. */
static void announce_hidden_name(Go *go, char *const *words, size_t numbers)
{
    const char *name = numbers > 0 ? strstr(words[numbers - 1], PREFIX) : NULL;
    if (name && is_benchmark_name(name) && name[strlen(PREFIX)]) {
        g_free(go->announced);
        go->announced = g_strdup(name);
    }
}

static bool read_late_result(Go *go, char *const *words, size_t count, GError **error)
{
    const size_t numbers = find_numbers(words, count);
    if (numbers == count)
        return true;
    PhRun *run = parse_result(go, words + numbers, count - numbers);
    if (run)
        announce_hidden_name(go, words, numbers);
    if (go->announced)
        return run ? keep_result(go, run, error)
                   : ph_fail(error, PH_ERROR_INPUT,
                             "the result of %.80s is not a count, then pairs of value and unit",
                             go->announced);
    if (run) {
        ph_reading_warn(go->reading,
                        "the result on line %zu has no name and is not stored; keep the "
                        "benchmark from printing, or use go test -v",
                        ph_input_line(go->reading->input));
        ph_run_free(run);
    }
    return true;
}

/* A benchmark that prints may leave its name, its text and its numbers on several lines. */
static bool read_words(Go *go, char *const *words, size_t count, bool tabbed, GError **error)
{
    const bool named = is_benchmark_name(words[0]);
    if (!named && !go->announced)
        return read_late_result(go, words, count, error);
    g_autoptr(PhRun) run = parse_result(go, words + named, count - named);
    /* Go puts a tab after a name, which sets it apart from a printed "Benchmark is ready". */
    if (named && (run || tabbed || !go->announced || !go->announced_with_tab)) {
        g_free(go->announced);
        go->announced = g_strdup(words[0]);
        go->announced_with_tab = tabbed;
    }
    if (run && (named || ph_run_find(run, PH_WALL_TIME)))
        return keep_result(go, g_steal_pointer(&run), error);
    /* Text with no line ending puts the numbers at the end of its own line. */
    return read_late_result(go, words + named, count - named, error);
}

/* A crash is printed after the name of the benchmark that it ended, on the same line. */
static void warn_of_crash(Go *go, const char *line)
{
    static const char *const signs[] = {"panic: ", "fatal error: ", "SIGQUIT: ", "*** Test killed"};
    const char *tab = is_benchmark_name(line) ? strchr(line, '\t') : NULL;
    const char *text = tab ? tab + 1 : line;
    for (size_t i = 0; i < G_N_ELEMENTS(signs) && !go->has_crashed; i++) {
        go->has_crashed = g_str_has_prefix(text, signs[i]);
        if (go->has_crashed)
            ph_reading_warn(go->reading, "the benchmarks ended in a %.80s%.80s",
                            i == 0 ? "" : "crash: ", text);
    }
}

/* "FAIL PACKAGE 1.2s" or "FAIL PACKAGE [build failed]". A lone FAIL sums up those. */
static void end_package(Go *go, char *const *words, size_t count)
{
    const bool failed = g_str_equal(words[0], "FAIL");
    if (failed && count > 1 && !go->has_failed && !go->has_crashed)
        ph_reading_warn(go->reading, "%.200s failed%s, so its benchmarks may be missing", words[1],
                        count > 2 && *words[2] == '[' ? " to build" : "");
    if (!failed || count > 1)
        go->has_failed = go->has_crashed = false;
    go->in_package = false;
    g_clear_pointer(&go->announced, g_free);
    g_clear_pointer(&go->name, g_free);
}

static void read_verdict(Go *go, const char *verdict, const char *name)
{
    if (!is_benchmark_name(name))
        return;
    ph_reading_warn(go->reading, "'%s' %s, and is not stored", name, verdict);
    go->has_failed |= g_str_equal(verdict, "failed");
    g_clear_pointer(&go->announced, g_free);
    if (g_strcmp0(go->name, name) == 0)
        g_ptr_array_set_size(go->waiting, 0);
}

static void read_unit(Go *go, char *const *words, size_t count)
{
    for (size_t i = 2; i < count && g_hash_table_size(go->directions) < MOST_SETTINGS; i++) {
        PhDirection direction;
        if (g_str_has_prefix(words[i], "better=") &&
            ph_direction_parse(words[i] + strlen("better="), &direction))
            g_hash_table_insert(go->directions, g_strdup(words[1]), GINT_TO_POINTER(direction));
    }
}

/* Returns whether the line is "key: value". */
static bool read_setting(Go *go, char *line)
{
    const size_t length = strcspn(line, ": \t");
    if (!g_ascii_islower(*line) || line[length] != ':' || !strchr(" \t", line[length + 1]))
        return false;
    line[length] = '\0';
    const char *value = g_strstrip(line + length + 1);
    const char *before = g_hash_table_lookup(go->settings, line);
    const bool is_package = g_str_equal(line, "pkg");
    go->in_package |= g_str_equal(line, "goos");
    go->measured &= !is_package;
    if (before && go->measured && !go->announced && !g_str_equal(before, value) &&
        !go->warned_of_settings) {
        go->warned_of_settings = true;
        ph_reading_warn(go->reading,
                        "'%.80s' changes from '%.80s' to '%.80s', yet results of one name are "
                        "stored as repeats; to keep them apart, split the file and give each part "
                        "its own --suite",
                        line, before, value);
    }
    if (is_package || before || g_hash_table_size(go->settings) < MOST_SETTINGS)
        g_hash_table_insert(go->settings, g_strdup(line), g_strdup(value));
    return true;
}

/* An indented "key: value" is a benchmark's log, unless the key is one that go test prints. */
static char *unindent_setting(char *line)
{
    static const char *const keys[] = {"goos: ", "goarch: ", "pkg: ", "cpu: "};
    char *text = line + strspn(line, " \t");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (g_str_has_prefix(text, keys[i]))
            return text;
    return line;
}

static bool read_text(Go *go, char *line, GError **error)
{
    warn_of_crash(go, line);
    if (!strstr(line, " ns/op") && read_setting(go, unindent_setting(line)))
        return true;
    const bool tabbed = strchr(line, '\t');
    g_autoptr(GPtrArray) split = ph_split_words(line);
    char *const *words = (char **)split->pdata;
    const size_t count = split->len;
    if (count == 0)
        return true;
    for (size_t i = 0; i + 2 < count; i++) {
        const bool failed = g_str_equal(words[i + 1], "FAIL:");
        if (g_str_equal(words[i], "---") && (failed || g_str_equal(words[i + 1], "SKIP:"))) {
            read_verdict(go, failed ? "failed" : "was skipped", words[i + 2]);
            return true;
        }
    }
    if (g_str_equal(words[0], "FAIL") || (count == 1 && g_str_equal(words[0], "PASS")))
        end_package(go, words, count);
    else if (g_str_equal(words[0], "Unit"))
        read_unit(go, words, count);
    return read_words(go, words, count, tabbed, error);
}

static bool is_event(const char *line)
{
    return g_str_has_prefix(line, "{\"") &&
           (g_str_has_prefix(line, EVENT_START) || ph_json_mentions(line, "Action"));
}

static bool read_event(Go *go, const char *line, GError **error)
{
    g_autoptr(json_object) event = ph_json_parse_line(line, error);
    if (!event)
        return false;
    go->is_json = true;
    for (const char *text = ph_json_text(event, "Output"); text && *text;) {
        const size_t length = strcspn(text, "\r\n");
        g_string_append_len(go->unfinished_line, text, (gssize)length);
        if (go->unfinished_line->len > PH_MAX_LINE_BYTES)
            return ph_fail(error, PH_ERROR_LIMIT, "over the limit of %d MiB for a line",
                           (int)(PH_MAX_LINE_BYTES / PH_MIB));
        if (!text[length])
            break;
        if (!read_text(go, go->unfinished_line->str, error))
            return false;
        g_string_truncate(go->unfinished_line, 0);
        text += length + 1;
    }
    return true;
}

/* A last line may just lack its ending; one that stops within a result may not. */
static bool stops_midway(const char *line)
{
    static const char *const units[] = {"ns/op", "MB/s", "B/op", "allocs/op"};
    g_autofree char *copy = g_strdup(line);
    g_autoptr(GPtrArray) words = ph_split_words(copy);
    if (words->len == 0 || !is_benchmark_name(words->pdata[0]))
        return false;
    const char *last = words->pdata[words->len - 1];
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_str_has_prefix(units[i], last) && !g_str_equal(units[i], last))
            return true;
    return words->len < 4 || words->len % 2 == 1;
}

/* Whatever stands before "goos: linux" is a log's prefix, which the lines after it have too. */
static char *past_prefix(Go *go, char *line)
{
    const char *goos = strstr(line, "goos: ");
    if (goos && !strpbrk(goos + strlen("goos: "), " \\\""))
        g_string_append_len(g_string_truncate(go->prefix, 0), line, goos - line);
    const char *rest = ph_past_prefix_like(line, go->prefix->str, go->prefix->len);
    return rest ? line + (rest - line) : line;
}

static bool read_line(char *line, void *data, GError **error)
{
    Go *go = data;
    line = past_prefix(go, line);
    const char *text = line + strspn(line, " \t");
    if (is_event(text))
        return read_event(go, text, error);
    if (!ph_input_line_was_ended(go->reading->input) && stops_midway(line))
        return ph_fail(error, PH_ERROR_INPUT, "the file is cut short within a result");
    return read_text(go, line, error);
}

static bool finish(Go *go, GError **error)
{
    /* People filter the text form, so only there may the verdict be missing. */
    if (go->in_package && (go->is_json || go->announced) && !go->has_crashed)
        return ph_fail(error, PH_ERROR_INPUT,
                       "the file is cut short: it ends before go test's PASS or FAIL");
    return emit_waiting(go, error);
}

static bool read_go(PhReading *reading, GError **error)
{
    g_autoptr(GHashTable) settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) directions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) waiting = ph_runs_new();
    g_autoptr(GString) unfinished_line = g_string_new(NULL);
    g_autoptr(GString) prefix = g_string_new(NULL);
    Go go = {reading,          settings,
             directions,       .waiting = waiting,
             .prefix = prefix, .unfinished_line = unfinished_line};
    const bool read =
        ph_each_printed_line(reading->input, read_line, &go, error) && finish(&go, error);
    g_free(go.announced);
    g_free(go.name);
    return read;
}

/* g_str_has_prefix() would measure all the text after the line. */
static bool is_own_line(const char *line, size_t length)
{
    const char *sign = strncmp(line, PREFIX, strlen(PREFIX)) == 0             ? " ns/op"
                       : strncmp(line, EVENT_START, strlen(EVENT_START)) == 0 ? "\"Action\":"
                                                                              : NULL;
    return sign && memmem(line, length, sign, strlen(sign));
}

void ph_go_remove_own_lines(char *text)
{
    char *out = text;
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\r\n");
        length += strspn(text + length, "\r\n");
        if (!is_own_line(text, length)) {
            memmove(out, text, length);
            out += length;
        }
    }
    *out = '\0';
}

static bool recognise_go(const char *head)
{
    static const char pattern[] =
        "(?:^| )goos: \\w++ *+$"
        "|^--- (?:FAIL|SKIP): Benchmark"
        "|^[ \\t]*+Benchmark(?![a-z])\\S*+[ \\t]++\\d++[ \\t]++[-+.\\de]++[ \\t]++[^\\s\\d]"
        "|[{,] ?\"Action\": ?\"output\"";
    return ph_head_matches(pattern, head);
}

const PhFormat ph_format_go = {
    .name = "go",
    .summary = "go test -bench, with or without -json",
    .recognise = recognise_go,
    .read = read_go,
};
