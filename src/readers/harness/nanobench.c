/*
 * nanobench's Markdown table, and the JSON of its templates::json(). Both give values for one of
 * the benchmark's units, "op" by default, and both give the same names: TITLE/NAME/COMPLEXITY_N.
 */
#include "../lines.h"
#include "measure.h"
#include "samples.h"

#include "perfhist/limits.h"
#include "perfhist/unit.h"

#define DEFAULT_TITLE "benchmark"
#define DEFAULT_UNIT "op"
/* The standard deviation of a normal distribution, in median absolute deviations. */
#define MADS_IN_DEVIATION 1.4826
#define MOST_COLUMNS 64

/* Each counter by its key in the JSON, and by what its title in the table starts with. */
static const struct {
    const char *key, *title, *metric;
} counters[] = {
    {"instructions", "ins/", PH_INSTRUCTIONS},
    {"cpucycles", "cyc/", PH_CYCLES},
    {"branchinstructions", "bra", "branches"},
    {"branchmisses", NULL, "branch-misses"},
};

static GString *titled_name(const char *title, const char *name)
{
    GString *full = g_string_new(NULL);
    if (title && *title && !g_str_equal(title, DEFAULT_TITLE))
        g_string_printf(full, "%s/", title);
    return g_string_append(full, name);
}

/* A time for each byte is not comparable with one for each operation. */
static bool emit_per_unit(PhReading *reading, PhRun *run, const char *unit, GError **error)
{
    if (unit && !g_str_equal(unit, DEFAULT_UNIT)) {
        g_autofree char *setup = g_strconcat("for each ", unit, NULL);
        const char *kept = ph_run_keep(run, setup);
        for (guint i = 0; i < run->values->len; i++)
            g_array_index(run->values, PhValue, i).setup = kept;
    }
    return ph_reading_emit(reading, run, error);
}

/* The JSON */

/* `source` is an epoch, or the whole result with its medians. */
static bool read_json_number(const json_object *source, const char *key, double batch,
                             PhNumber *number)
{
    g_autofree char *median = g_strdup_printf("median(%s)", key);
    if (!ph_json_number(source, key, number) && !ph_json_number(source, median, number))
        return false;
    *number = ph_number_scale(*number, 1 / batch);
    return true;
}

static bool read_epoch(PhReading *reading, PhRun *run, const json_object *result,
                       const json_object *source, GError **error)
{
    const double batch = ph_json_real(result, "batch") > 0 ? ph_json_real(result, "batch") : 1;
    PhMeasure time = {.unit = "s"};
    if (!read_json_number(source, "elapsed", batch, &time.number))
        return ph_fail(error, PH_ERROR_INPUT, "'%s' has no elapsed time", run->benchmark);
    time.deviation = MADS_IN_DEVIATION * ph_number_to_double(time.number) *
                     ph_json_real(source, "medianAbsolutePercentError(elapsed)");
    g_array_set_size(run->values, 0);
    ph_measure_add(run, PH_WALL_TIME, time);
    /* Without hardware counters, nanobench writes zeros. */
    const bool has_counters = ph_json_real(result, "median(instructions)") > 0;
    for (size_t i = 0; i < G_N_ELEMENTS(counters) && has_counters; i++) {
        PhNumber count;
        if (read_json_number(source, counters[i].key, batch, &count) &&
            (ph_number_to_double(count) > 0 || !g_str_equal(counters[i].metric, PH_CYCLES)))
            ph_run_set(run, counters[i].metric, count, NULL);
    }
    return emit_per_unit(reading, run, ph_json_text(result, "unit"), error);
}

static bool read_result(PhReading *reading, const json_object *result, GError **error)
{
    const char *name = ph_json_require_text(result, "name", error);
    if (!name)
        return false;
    if (!*name || ph_json_real(result, "median(elapsed)") <= 0) {
        ph_reading_warn(reading, "'%s' has no name or no time, and is not stored", name);
        return true;
    }
    g_autoptr(PhRun) run = ph_run_new();
    g_autoptr(GString) full = titled_name(ph_json_text(result, "title"), name);
    if (ph_json_real(result, "complexityN") > 0)
        g_string_append_printf(full, "/%.0f", ph_json_real(result, "complexityN"));
    run->benchmark = ph_run_keep(run, full->str);
    ph_reading_start_benchmark(reading);
    const json_object *epochs = ph_json_field(result, "measurements", json_type_array);
    const size_t count = ph_json_length(epochs);
    if (count == 0 || count > PH_MOST_SAMPLES_KEPT) {
        run->repeats = ph_json_count(result, "epochs");
        return read_epoch(reading, run, result, result, error);
    }
    for (size_t i = 0; i < count; i++)
        if (!read_epoch(reading, run, result, ph_json_item(epochs, i), error))
            return false;
    return true;
}

static bool read_document(PhReading *reading, json_object *document, GError **error)
{
    const json_object *results = ph_json_require(document, "results", json_type_array, error);
    for (size_t i = 0; i < ph_json_length(results); i++)
        if (!read_result(reading, ph_json_item(results, i), error))
            return false;
    return results != NULL;
}

/* The table */

typedef struct {
    PhReading *reading;
    GStrv leading;        /* the titles before the time's, such as "relative" */
    GStrv titles;         /* from the time's on, without the last; NULL before the first table */
    char *title;          /* of the last column, which holds the names */
    const char *unit;     /* what follows "ns/" */
    double time_factor;   /* to ns; 0 for a unit of the user's own */
    bool has_other_table; /* since the header, so that a row which does not fit is no error */
} Reader;

static void reader_clear(Reader *reader)
{
    g_clear_pointer(&reader->leading, g_strfreev);
    g_clear_pointer(&reader->titles, g_strfreev);
    g_clear_pointer(&reader->title, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

/* The cells after the line's first bar. */
static GStrv split_cells(const char *line, guint most)
{
    GStrv cells = g_strsplit(line + 1, "|", (int)most);
    for (char **cell = cells; *cell; cell++)
        g_strstrip(*cell);
    return cells;
}

/* Whether two titles are "ns/op" and "op/s", with any units. */
static bool are_time_and_rate(const char *time, const char *rate)
{
    const char *slash = strchr(time, '/');
    return slash && g_str_has_prefix(rate, slash + 1) &&
           g_str_equal(rate + strlen(slash + 1), "/s");
}

static bool is_total(const char *title)
{
    return g_str_equal(title, "total") || g_str_equal(title, "total sec");
}

static GStrv copy_cells(char **cells, guint count)
{
    GStrv copy = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        copy[i] = g_strdup(cells[i]);
    return copy;
}

/* False if the line is no header. */
static bool read_header(Reader *reader, const char *line)
{
    g_auto(GStrv) cells = split_cells(line, MOST_COLUMNS);
    const guint count = g_strv_length(cells);
    guint time = 0;
    while (time + 2 < count && !are_time_and_rate(cells[time], cells[time + 1]))
        time++;
    if (time + 2 >= count)
        return false;
    guint last = time + 2;
    while (last + 1 < count && !is_total(cells[last - 1]))
        last++;
    reader_clear(reader);
    reader->has_other_table = false;
    reader->leading = copy_cells(cells, time);
    reader->title = g_strjoinv("|", cells + last);
    reader->titles = copy_cells(cells + time, last - time);
    reader->unit = strchr(reader->titles[0], '/') + 1;
    g_autofree char *spelling = g_strndup(cells[time], strcspn(cells[time], "/"));
    g_autofree char *unit = ph_unit_normalise(spelling, &reader->time_factor);
    if (ph_unit_quantity(unit) != PH_QUANTITY_TIME)
        reader->time_factor = 0;
    return true;
}

/* Negative for a cell that holds no number. */
static double number_in(const char *cell)
{
    g_autofree char *digits = g_strndup(cell, strcspn(cell, "%"));
    PhNumber number;
    return ph_number_parse_grouped(digits, '.', &number) ? ph_number_to_double(number) : -1;
}

/* `cells` lie under the table's titles. */
static void add_cells(PhRun *run, const Reader *reader, char **cells)
{
    /* The time has two decimals, so below 1 its rate has more digits. */
    const double printed = number_in(cells[0]);
    const double rate = number_in(cells[1]);
    const bool by_rate = (printed < 1 || reader->time_factor == 0) && rate > 0;
    const PhNumber time = by_rate ? ph_number_real(1e9 / rate)
                                  : ph_number_scale(ph_number_real(printed), reader->time_factor);
    if (ph_number_to_double(time) <= 0)
        return;
    ph_run_set(run, PH_WALL_TIME, time, NULL);
    for (guint i = 2; reader->titles[i]; i++) {
        const char *title = reader->titles[i];
        const double number = number_in(cells[i]);
        if (number < 0)
            continue;
        const PhValue *branches = ph_run_find(run, "branches");
        if (g_str_has_prefix(title, "err") || g_str_equal(title, "MdAPE"))
            ph_run_find(run, PH_WALL_TIME)->deviation =
                MADS_IN_DEVIATION * ph_number_to_double(time) * number / 100;
        else if (g_str_has_prefix(title, "miss") && branches)
            ph_run_set(run, "branch-misses", ph_number_scale(branches->number, number / 100), NULL);
        for (size_t j = 0; j < G_N_ELEMENTS(counters); j++)
            if (counters[j].title && g_str_has_prefix(title, counters[j].title))
                ph_run_set(run, counters[j].metric, ph_number_real(number), NULL);
    }
}

/* The text between backticks, in which a doubled one stands for itself; else the whole cell. */
static char *name_in(const char *cell)
{
    const char *c = strchr(cell, '`');
    if (!c)
        return g_strdup(cell);
    GString *name = g_string_new(NULL);
    for (c++; *c && (*c != '`' || c[1] == '`'); c += *c == '`' ? 2 : 1)
        g_string_append_c(name, *c);
    return g_string_free(name, *c == '\0'); /* NULL if it is cut short */
}

/* nanobench prints no new header when complexityN comes or goes, so each row's bars are counted. */
static guint count_leading(const Reader *reader, const char *line)
{
    const char *name = strchr(line, '`');
    guint bars = 0;
    for (const char *c = line + 1; name && c < name; c++)
        bars += *c == '|';
    const guint titled = g_strv_length(reader->titles);
    return name && bars >= titled ? MIN(bars - titled, MOST_COLUMNS)
                                  : g_strv_length(reader->leading);
}

/* Adds the cells before the time to the name: complexityN, and columns of the user's context. */
static void append_parameters(GString *name, const Reader *reader, char **cells, guint leading)
{
    const bool is_titled = leading == g_strv_length(reader->leading);
    for (guint i = 0; i < leading; i++) {
        const char *title = is_titled               ? reader->leading[i]
                            : strchr(cells[i], '%') ? "relative"
                                                    : "complexityN";
        if (!*cells[i] || g_str_equal(title, "relative") || g_str_has_suffix(title, "% CI"))
            continue;
        if (g_str_equal(title, "complexityN") && number_in(cells[i]) > 0)
            g_string_append_printf(name, "/%.0f", number_in(cells[i]));
        else if (!g_str_equal(cells[i], "-"))
            g_string_append_printf(name, "/%s=%s", title, cells[i]);
    }
}

/* A row with more or fewer counters than its header has other numbers under the time and rate. */
static bool fits_header(const Reader *reader, char **cells)
{
    const double time = number_in(cells[0]);
    const double rate = number_in(cells[1]);
    if (time < 0 || rate < 0)
        return g_str_equal(cells[0], "-");
    if (reader->time_factor == 0 || rate == 0)
        return true;
    /* Each is rounded to two decimals. A table that was typed or shortened may be further out. */
    const double one_second = 1e9 / reader->time_factor;
    return !strchr(cells[1], '%') && (time - 0.01) * (rate - 0.01) < 2 * one_second &&
           (time + 0.01) * (rate + 0.01) > one_second / 2;
}

static bool read_row(Reader *reader, const char *line, GError **error)
{
    const guint leading = count_leading(reader, line);
    const guint last = leading + g_strv_length(reader->titles);
    g_auto(GStrv) cells = split_cells(line, last + 1);
    g_autofree char *name = g_strv_length(cells) > last ? name_in(cells[last]) : NULL;
    if (!name || !fits_header(reader, cells + leading)) {
        /* Another table, such as that of the complexities, starts with a title. */
        reader->has_other_table |= cells[0] && g_ascii_isalpha(*cells[0]) && !strchr(line, '`');
        return reader->has_other_table ||
               ph_fail(error, PH_ERROR_INPUT, "the row is cut short or does not fit its header");
    }
    g_autoptr(PhRun) run = ph_run_new();
    g_autoptr(GString) full = titled_name(reader->title, name);
    append_parameters(full, reader, cells, leading);
    run->benchmark = ph_run_keep(run, full->str);
    run->repeats = 0;
    add_cells(run, reader, cells + leading);
    if (run->values->len == 0 || !*name) {
        ph_reading_warn(reader->reading, "'%s' has no name or no time, and is not stored", name);
        return true;
    }
    ph_reading_start_benchmark(reader->reading);
    return emit_per_unit(reader->reading, run, reader->unit, error);
}

static bool read_line(char *line, void *data, GError **error)
{
    Reader *reader = data;
    g_strstrip(line);
    const bool is_rule = line[strspn(line, "|-: ")] == '\0';
    if (*line != '|' || is_rule || read_header(reader, line) || !reader->titles)
        return true;
    return read_row(reader, line, error);
}

static bool is_json(const char *text)
{
    return ph_json_mentions(ph_json_object_start(text), "median(elapsed)");
}

static bool has_table(const char *text)
{
    static const char pattern[] = "\\| *+[^|/\\n]{1,16}+/([^|\\n]{1,64}?) *+\\| *+\\1/s *+\\|"
                                  " *+(?:err|MdAPE|ins/|total)";
    return strstr(text, "/s") && ph_head_matches(pattern, text);
}

/* Where a program prints both, only the table is sure to have all of its benchmarks. */
static bool read_nanobench(PhReading *reading, GError **error)
{
    const char *head = ph_input_head(reading->input, PH_MAX_PREAMBLE_BYTES, error);
    if (!head)
        return false;
    if (is_json(head) && !has_table(head))
        return ph_json_read(reading, ph_json_object_start, read_document, error);
    g_auto(Reader) reader = {reading};
    return ph_each_printed_line(reading->input, read_line, &reader, error);
}

static bool recognise_nanobench(const char *head)
{
    return is_json(head) || has_table(head);
}

const PhFormat ph_format_nanobench = {
    .name = "nanobench",
    .summary = "nanobench's table or JSON",
    .recognise = recognise_nanobench,
    .read = read_nanobench,
};
