/*
 * Catch2's benchmarks, versions 2 and 3, from its console or XML reporter. Both give a mean and a
 * standard deviation, under the name TEST CASE/SECTION/.../BENCHMARK.
 */
#include "../lines.h"
#include "measure.h"

#include "perfhist/limits.h"

#define TABLE_TITLE "benchmark name"
#define FAILURE "Benchmark failed ("
/* The console table's three columns of numbers, each 14 wide. The names' column has the rest. */
#define NUMBERS_WIDTH 42
#define NAME_MARGIN 2
#define SHORTEST_RULE 60
#define SECTION_INDENT 2

/* What both reporters' readers share. */
typedef struct {
    PhReading *reading;
    GHashTable *counts; /* of each name in this execution; by its digest, as names may be long */
    GString *scope;     /* "TEST CASE/SECTION/" */
    PhRun *run;         /* the benchmark being read */
} Reader;

static void reader_clear(Reader *reader)
{
    g_hash_table_unref(reader->counts);
    g_string_free(reader->scope, TRUE);
    ph_run_free(reader->run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static void start_execution(Reader *reader, const char *program)
{
    ph_reading_set_origin(reader->reading, program);
    g_hash_table_remove_all(reader->counts);
    g_string_truncate(reader->scope, 0);
}

/* Under GENERATE or in a loop, one name comes again with other parameters, so it is numbered. */
static bool start_benchmark(Reader *reader, const char *name, const char *samples, GError **error)
{
    ph_run_reset(reader->run);
    if (!*name) {
        ph_reading_warn(reader->reading, "a benchmark in '%s' has no name, and is not stored",
                        reader->scope->str);
        return true;
    }
    g_autoptr(GString) full = g_string_append(g_string_new(reader->scope->str), name);
    if (!ph_name_check("benchmark", full->str, error))
        return false;
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, full->str, -1);
    const unsigned times = GPOINTER_TO_UINT(g_hash_table_lookup(reader->counts, digest)) + 1;
    g_hash_table_insert(reader->counts, digest, GUINT_TO_POINTER(times));
    if (times == 2)
        ph_reading_warn(reader->reading,
                        "'%s' comes again, and is stored with #2 and so on after it; put its "
                        "parameters in its name",
                        full->str);
    if (times > 1)
        g_string_append_printf(full, "#%u", times);
    reader->run->benchmark = ph_run_keep(reader->run, full->str);
    guint64 count = 0;
    g_ascii_string_to_unsigned(samples ? samples : "", 10, 0, G_MAXUINT, &count, NULL);
    reader->run->repeats = (unsigned)count;
    return true;
}

static bool finish_benchmark(Reader *reader, GError **error)
{
    if (reader->run->benchmark && reader->run->values->len == 0)
        ph_reading_warn(reader->reading, "'%s' failed, and is not stored", reader->run->benchmark);
    const bool emitted = ph_reading_emit(reader->reading, reader->run, error);
    ph_run_reset(reader->run);
    return emitted;
}

static void set_deviation(PhRun *run, double ns)
{
    PhValue *time = ph_run_find(run, PH_WALL_TIME);
    if (time && ns > 0)
        time->deviation = ns;
}

static void warn_of_test(const Reader *reader, const char *outcome)
{
    ph_reading_warn(reader->reading, "'%.*s' %s, so some of its benchmarks may not have run",
                    (int)MAX(reader->scope->len, 1) - 1, reader->scope->str, outcome);
}

/* The XML reporter */

typedef struct {
    Reader *reader;
    GMarkupParseContext *parser; /* NULL outside a document */
    GArray *scope_lengths;       /* size_t: before each open test case or section */
    bool has_ended;              /* the root element */
} Xml;

static void xml_clear(Xml *xml)
{
    g_clear_pointer(&xml->parser, g_markup_parse_context_free);
    g_array_unref(xml->scope_lengths);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Xml, xml_clear)

static const char *attribute(const char **keys, const char **values, const char *key)
{
    for (size_t i = 0; keys[i]; i++)
        if (g_str_equal(keys[i], key))
            return values[i];
    return "";
}

static bool is_scope(const char *element)
{
    return g_str_equal(element, "TestCase") || g_str_equal(element, "Section");
}

static void open_element(GMarkupParseContext *parser, const char *element, const char **keys,
                         const char **values, void *data, GError **error)
{
    Xml *xml = data;
    Reader *reader = xml->reader;
    PhNumber ns;
    const bool has_value =
        reader->run->benchmark && ph_number_parse(attribute(keys, values, "value"), &ns);
    if (g_slist_nth((GSList *)g_markup_parse_context_get_element_stack(parser), PH_MAX_NESTING)) {
        g_set_error(error, PH_ERROR, PH_ERROR_LIMIT, "over the limit of %d levels of nesting",
                    PH_MAX_NESTING);
    } else if (g_str_has_prefix(element, "Catch")) {
        start_execution(reader, attribute(keys, values, "name"));
    } else if (is_scope(element)) {
        g_array_append_val(xml->scope_lengths, reader->scope->len);
        g_autofree char *name = g_strstrip(g_strdup(attribute(keys, values, "name")));
        g_string_append_printf(reader->scope, "%s/", name);
    } else if (g_str_equal(element, "BenchmarkResults")) {
        start_benchmark(reader, attribute(keys, values, "name"), attribute(keys, values, "samples"),
                        error);
    } else if (g_str_equal(element, "mean") && has_value) {
        ph_run_set(reader->run, PH_WALL_TIME, ns, NULL);
    } else if (g_str_equal(element, "standardDeviation") && has_value) {
        set_deviation(reader->run, ph_number_to_double(ns));
    } else if (g_str_equal(element, "OverallResult") &&
               g_str_equal(attribute(keys, values, "success"), "false")) {
        warn_of_test(reader, "failed");
    } else if (g_str_equal(element, "Skip")) {
        warn_of_test(reader, "was skipped");
    }
}

static void close_element(GMarkupParseContext *parser, const char *element, void *data,
                          GError **error)
{
    Xml *xml = data;
    if (is_scope(element)) {
        const guint depth = xml->scope_lengths->len - 1;
        g_string_truncate(xml->reader->scope, g_array_index(xml->scope_lengths, size_t, depth));
        g_array_set_size(xml->scope_lengths, depth);
    } else if (g_str_equal(element, "BenchmarkResults")) {
        finish_benchmark(xml->reader, error);
    }
    xml->has_ended = !g_markup_parse_context_get_element_stack(parser)->next;
}

static const char *find_root(const char *text)
{
    const char *root = strstr(text, "<Catch2TestRun ");
    return root ? root : strstr(text, "<Catch name=");
}

static bool read_xml_line(char *line, void *data, GError **error)
{
    static const GMarkupParser callbacks = {open_element, close_element};
    Xml *xml = data;
    const char *text = xml->parser ? line : find_root(line);
    if (!text)
        return true;
    if (!xml->parser)
        xml->parser = g_markup_parse_context_new(&callbacks, 0, xml, NULL);
    g_autofree char *ended = g_strconcat(text, "\n", NULL);
    g_autoptr(GError) failure = NULL;
    if (g_markup_parse_context_parse(xml->parser, ended, -1, &failure)) {
        if (xml->has_ended)
            g_clear_pointer(&xml->parser, g_markup_parse_context_free);
        xml->has_ended = false;
        return true;
    }
    if (failure->domain == G_MARKUP_ERROR)
        return ph_fail(error, PH_ERROR_INPUT,
                       "bad XML; if the program's own output is mixed in, run it with --out FILE");
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool read_xml(Reader *reader, GError **error)
{
    g_auto(Xml) xml = {reader, NULL, g_array_new(FALSE, FALSE, sizeof(size_t))};
    return ph_each_printed_line(reader->reading->input, read_xml_line, &xml, error) &&
           (!xml.parser || ph_fail(error, PH_ERROR_INPUT,
                                   "the XML is cut short; did the benchmark run to its end?"));
}

/* The console reporter */

typedef enum {
    OUTSIDE,
    IN_TITLES,      /* of the table, up to the rule below them */
    AWAITS_NAME,    /* in the table */
    AWAITS_SAMPLES, /* the benchmark printed something after its name */
    AWAITS_MEAN,
    AWAITS_DEVIATION,
} ConsoleState;

typedef struct {
    Reader *reader;
    ConsoleState state;
    size_t width;         /* of a rule */
    bool has_analysis;    /* else the mean stands in the name's row */
    GString *heading;     /* the lines since the last rule, read as a test case and its sections */
    GString *enclosed;    /* those between the last two rules, which a line of dots confirms */
    size_t last_length;   /* of the heading's last line */
    GString *name;        /* the lines so far that may be of a wrapped name */
    GString *padded_name; /* the same of only those that are padded like a row */
    bool keeps_padding;   /* no editor has stripped the ends of the lines */
    GRegex *counts;       /* finds the samples and iterations in a row */
    GRegex *time_cell;    /* finds a time that is aligned, unlike one that a benchmark prints */
    GRegex *shifted_row;  /* finds a row whose samples stand in the names' column */
} Console;

/*
 * Catch2 wraps at a space, which it drops, or else beside punctuation. It breaks a word that is
 * wider than the column with a hyphen. The text no longer shows which, so this takes the usual.
 */
static void append_wrapped(GString *text, const char *line, size_t width)
{
    const char last = text->len > 0 ? text->str[text->len - 1] : '/';
    const size_t word = strcspn(line, " ");
    if (text->len > PH_MAX_NAME_BYTES)
        return;
    if (last == '-' && text->len >= width && word > 0 &&
        strcspn(text->str + text->len - width, " -") == width - 1)
        g_string_truncate(text, text->len - 1);
    else if (!strchr("/-.=<([", last) && !g_str_has_suffix(text->str, "::"))
        g_string_append_c(text, ' ');
    g_string_append(text, line);
}

/* Sections are indented, and a line continues the last one if its first word did not fit there. */
static void read_heading(Console *console, const char *line)
{
    const size_t indent = strspn(line, " ");
    const bool continues =
        console->heading->len > 0 &&
        (indent < SECTION_INDENT ||
         console->last_length + 1 + strcspn(line + indent, " ") > console->width);
    if (console->heading->len > 0 && !continues)
        g_string_append_c(console->heading, '/');
    append_wrapped(console->heading, line + indent, console->width);
    console->last_length = strlen(line);
}

static void read_rule(Console *console, size_t width)
{
    console->width = width;
    g_string_truncate(console->name, 0);
    g_string_truncate(console->padded_name, 0);
    g_string_assign(console->enclosed, console->heading->str);
    console->state = console->state == IN_TITLES ? AWAITS_NAME : OUTSIDE;
    g_string_truncate(console->heading, 0);
}

/* Cuts the last word off `text`, and returns it. */
static char *cut_word(char *text)
{
    char *space = strrchr(g_strchomp(text), ' ');
    if (!space)
        return text + strlen(text);
    *space = '\0';
    return space + 1;
}

/* Cuts a time such as "1.5 us" off the end of `text`. Catch2 writes minutes as "m". */
static bool cut_time(char *text, PhNumber *ns)
{
    static const struct {
        const char *unit;
        double factor;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}};
    const char *unit = cut_word(text);
    if (!ph_number_parse(cut_word(text), ns))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_equal(unit, units[i].unit)) {
            *ns = ph_number_scale(*ns, units[i].factor);
            return true;
        }
    }
    return false;
}

/* Adds the line's part in the names' column. Returns whether other text stands beyond it. */
static bool append_name(Console *console, const char *line, bool is_padded)
{
    const size_t width = console->width - NUMBERS_WIDTH - NAME_MARGIN;
    const char *end = line;
    for (size_t characters = 0; *end && characters < width; characters++)
        end = g_utf8_find_next_char(end, NULL);
    if (*line == ' ' || !*line || (*end && !g_str_has_prefix(end, "  ")))
        return false;
    g_autofree char *part = g_strchomp(g_strndup(line, (size_t)(end - line)));
    append_wrapped(console->name, part, width);
    if (is_padded || *end)
        append_wrapped(console->padded_name, part, width);
    return *end != '\0';
}

/* Rows end in a space. Where that is intact, a line without it is the program's own output. */
static bool start_row(Console *console, const char *samples, GError **error)
{
    const GString *name = console->keeps_padding ? console->padded_name : console->name;
    const bool started = start_benchmark(console->reader, name->str, samples, error);
    g_string_truncate(console->name, 0);
    g_string_truncate(console->padded_name, 0);
    console->state = AWAITS_MEAN;
    return started;
}

static bool finish_row(Console *console, GError **error)
{
    console->state = AWAITS_NAME;
    return finish_benchmark(console->reader, error);
}

/* Without the analysis, a row's line stays open after its mean, and other output may follow. */
static bool end_after_cell(const Console *console, char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (!g_regex_match(console->time_cell, text, 0, &match))
        return false;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    text[end] = '\0';
    return true;
}

/* The row of the mean or the deviation: an estimate, and with the analysis its two bounds. */
static bool read_estimate(Console *console, char *text, GError **error)
{
    PhRun *run = console->reader->run;
    if (strstr(text, FAILURE))
        return finish_row(console, error);
    if (!console->has_analysis && !end_after_cell(console, text))
        return true;
    PhNumber time;
    for (int i = 0; i < (console->has_analysis ? 3 : 1); i++)
        if (!cut_time(text, &time))
            return true;
    if (console->state == AWAITS_DEVIATION) {
        set_deviation(run, ph_number_to_double(time));
        return finish_row(console, error);
    }
    if (run->benchmark)
        ph_run_set(run, PH_WALL_TIME, time, NULL);
    console->state = AWAITS_DEVIATION;
    return console->has_analysis || finish_row(console, error);
}

/*
 * A benchmark's cells are its name, perhaps wrapped, then the counts of samples and iterations,
 * then the times. What it prints itself can come between any two of them.
 */
static bool read_table_line(Console *console, char *line, bool is_padded, GError **error)
{
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    int end = 0;
    const bool has_counts = g_regex_match(console->counts, line, 0, &match) &&
                            g_match_info_fetch_pos(match, 0, &start, &end);
    if (console->state >= AWAITS_MEAN && !has_counts)
        return read_estimate(console, line, error);
    if (console->state >= AWAITS_MEAN && !finish_row(console, error))
        return false;
    const char *failure = has_counts ? NULL : strstr(line, FAILURE);
    const size_t length = has_counts ? (size_t)start
                          : failure  ? (size_t)(failure - line)
                                     : strlen(line);
    g_autofree char *name = g_strchomp(g_strndup(line, length));
    const size_t names_width = console->width - NUMBERS_WIDTH;
    /* A whole row shows that the name before it got no numbers. */
    if (console->state == AWAITS_SAMPLES && has_counts && length > names_width && *name &&
        strlen(name) < names_width &&
        !(start_row(console, NULL, error) && finish_row(console, error)))
        return false;
    if (console->state == AWAITS_NAME &&
        append_name(console, name, is_padded || has_counts || failure))
        console->state = AWAITS_SAMPLES;
    if (failure)
        return start_row(console, NULL, error) && finish_row(console, error);
    if (!has_counts)
        return true;
    g_autofree char *samples = g_match_info_fetch(match, 1);
    return start_row(console, samples, error) &&
           (console->has_analysis || read_estimate(console, line + end, error));
}

static bool is_rule(const char *line, char mark)
{
    const size_t length = strspn(line, (const char[]){mark, '\0'});
    return length >= SHORTEST_RULE && line[length] == '\0';
}

static bool leave_table(Console *console, GError **error)
{
    if (console->state >= AWAITS_NAME)
        console->state = OUTSIDE;
    return finish_benchmark(console->reader, error);
}

/* Catch2 prints no cell for an empty name, so each later cell is one column out of place. */
static bool leave_shifted_table(Console *console, GError **error)
{
    ph_reading_warn(console->reader->reading,
                    "a benchmark in '%s' has no name, which shifts the table's columns, so it and "
                    "the rest of its table are not stored; name it",
                    console->reader->scope->str);
    return leave_table(console, error);
}

static bool read_console_line(char *line, void *data, GError **error)
{
    Console *console = data;
    const bool is_padded = g_str_has_suffix(line, " ");
    console->keeps_padding |= is_padded;
    g_strchomp(line);
    if (is_rule(line, '-')) {
        const bool left = leave_table(console, error);
        read_rule(console, strlen(line));
        return left;
    }
    const bool has_failed = g_str_has_suffix(line, ": FAILED:");
    if (has_failed || g_str_has_suffix(line, ": SKIPPED:")) {
        warn_of_test(console->reader, has_failed ? "failed" : "was skipped");
        return leave_table(console, error);
    }
    if (is_rule(line, '='))
        return leave_table(console, error);
    char *banner = strstr(line, " is a Catch");
    if (banner && g_str_has_suffix(line, " host application.")) {
        *banner = '\0';
        start_execution(console->reader, line);
        console->state = OUTSIDE;
    } else if (g_str_has_prefix(line, TABLE_TITLE "  ")) {
        console->has_analysis = !g_str_has_suffix(line, " mean");
        console->state = IN_TITLES;
    } else if (is_rule(line, '.') && console->state == OUTSIDE) {
        g_string_printf(console->reader->scope, "%s/", console->enclosed->str);
    } else if (console->state == OUTSIDE && *line && console->heading->len <= PH_MAX_NAME_BYTES) {
        read_heading(console, line);
    } else if (console->state >= AWAITS_NAME) {
        return g_regex_match(console->shifted_row, line, 0, NULL)
                   ? leave_shifted_table(console, error)
                   : read_table_line(console, line, is_padded, error);
    }
    return true;
}

static bool read_console(Reader *reader, GError **error)
{
    g_autoptr(GString) heading = g_string_new(NULL);
    g_autoptr(GString) enclosed = g_string_new(NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) padded_name = g_string_new(NULL);
    g_autoptr(GRegex) counts = g_regex_new(" {4}(\\d++) {4} *+\\d++(?= |$)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) time_cell =
        g_regex_new("(?:^ |  )\\d[\\d.e+-]*+ (?:[num]?s|m)(?= |$)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) shifted_row =
        g_regex_new("\\d {20,}+\\d++ ++\\d[\\d.e+-]*+ (?:[num]?s|m)(?= |$)", G_REGEX_RAW, 0, NULL);
    Console console = {reader,
                       .counts = counts,
                       .time_cell = time_cell,
                       .shifted_row = shifted_row,
                       .heading = heading,
                       .enclosed = enclosed,
                       .name = name,
                       .padded_name = padded_name};
    if (!ph_each_printed_line(reader->reading->input, read_console_line, &console, error))
        return false;
    if (console.state > AWAITS_NAME)
        return ph_fail(error, PH_ERROR_INPUT,
                       "the table is cut short; did the benchmark run to its end?");
    if (console.state == AWAITS_NAME)
        ph_reading_warn(reader->reading,
                        "Catch2's closing totals are missing; did the run finish?");
    return true;
}

static bool read_catch2(PhReading *reading, GError **error)
{
    const char *head = ph_input_head(reading->input, PH_MAX_PREAMBLE_BYTES, error);
    if (!head)
        return false;
    g_auto(Reader) reader = {reading, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             g_string_new(NULL), ph_run_new()};
    return find_root(head) ? read_xml(&reader, error) : read_console(&reader, error);
}

static bool recognise_catch2(const char *head)
{
    return find_root(head) || (strstr(head, TABLE_TITLE "  ") &&
                               ph_head_matches("^" TABLE_TITLE " ++samples ++iterations ", head));
}

const PhFormat ph_format_catch2 = {
    .name = "catch2",
    .summary = "Catch2's console or XML report",
    .recognise = recognise_catch2,
    .read = read_catch2,
};
