/*
 * The summary report of Intel VTune: a tree of "Name: value" lines, or as CSV the same tree with a
 * column for the depth. Tables lie in between, of which those of hardware events are read.
 */
#include "report.h"

#include "../table/csv.h"

#define ELAPSED "Elapsed Time"
#define PLATFORM "Collection and Platform Info"
#define CSV_HEADER "Hierarchy Level"
#define PROGRESS "Generating a report"
/* VTune flags a lower MUX Reliability. */
#define RELIABLE_MULTIPLEXING 0.7

typedef struct {
    PhReading *reading;
    PhCsv *csv; /* NULL for text */
    char *cpu;
    bool names_cpu; /* the last heading was the platform's "CPU" */
    bool saw_platform;
    bool unreliable;

    PhVtuneReport *report; /* NULL before the first */
    bool in_tree;          /* of its figures, which the platform's description follows */
    bool framed;           /* by the CSV's header or that description, so not the workload's */

    /* The open table of events. */
    int name_column; /* -1 if there is none */
    int count_column;
    int core_column;
} Reader;

static bool close_report(Reader *reader, GError **error)
{
    if (!reader->report || !(reader->framed || ph_vtune_report_is_genuine(reader->report)))
        return true;
    PhRun *run = ph_vtune_report_finish(reader->report);
    run->cpu = ph_run_keep(run, reader->cpu);
    const PhValue *reliability = ph_run_find(run, "mux-reliability");
    if (reliability && ph_number_to_double(reliability->number) < RELIABLE_MULTIPLEXING)
        reader->unreliable = true;
    return ph_reading_emit(reader->reading, run, error);
}

static bool open_report(Reader *reader, const char *elapsed, GError **error)
{
    if (strstr(elapsed, " = "))
        return ph_fail(error, PH_ERROR_INPUT,
                       "this compares two results; make a report of each result alone");
    if (!close_report(reader, error))
        return false;
    g_clear_pointer(&reader->report, ph_vtune_report_free);
    reader->report = ph_vtune_report_new(elapsed);
    reader->in_tree = true;
    reader->framed = reader->csv != NULL;
    return true;
}

static bool read_entry(Reader *reader, size_t depth, const char *label, const char *value,
                       GError **error)
{
    if (g_str_equal(label, ELAPSED) && depth == 0 && !open_report(reader, value, error))
        return false;
    if (g_str_equal(label, PLATFORM)) {
        reader->framed |= reader->in_tree;
        reader->saw_platform = true;
        reader->in_tree = false;
    }
    if (reader->in_tree)
        return ph_vtune_add_entry(reader->report, depth, label, value, error);
    if (reader->names_cpu && g_str_equal(label, "Name") && *value) {
        g_free(reader->cpu);
        reader->cpu = g_strdup(value);
    }
    if (g_str_equal(label, "CPU") || g_str_equal(label, "Name"))
        reader->names_cpu = g_str_equal(label, "CPU");
    return true;
}

static int find_column(char *const *cells, size_t count, const char *suffix)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *heading = g_strndup(cells[i], strcspn(cells[i], ":"));
        if (g_str_has_suffix(heading, suffix))
            return (int)i;
    }
    return -1;
}

static bool read_event_header(Reader *reader, char *const *cells, size_t count)
{
    const int name_column = find_column(cells, count, " Event Type");
    const int count_column = name_column < 0 ? -1 : find_column(cells, count, " Event Count");
    if (count_column < 0 || !reader->report)
        return false;
    reader->name_column = name_column;
    reader->count_column = count_column;
    reader->core_column = find_column(cells, count, "Core Type");
    return true;
}

/* Whether the cells go on with the open table of events; if so, gives their count. */
static bool is_event_row(Reader *reader, char *const *cells, size_t count, PhNumber *number)
{
    const int last = MAX(reader->name_column, MAX(reader->count_column, reader->core_column));
    const bool goes_on = reader->name_column >= 0 && (size_t)last < count &&
                         *cells[reader->name_column] && !strchr(cells[reader->name_column], ' ') &&
                         ph_vtune_parse_count(reader->report, cells[reader->count_column], number);
    if (!goes_on)
        reader->name_column = -1;
    return goes_on;
}

static bool read_event(Reader *reader, char *const *cells, PhNumber count, GError **error)
{
    const char *core_type = reader->core_column < 0 ? NULL : cells[reader->core_column];
    return ph_vtune_add_event(reader->report, cells[reader->name_column], core_type, count, error);
}

static bool read_csv_line(Reader *reader, char *line, GError **error)
{
    if (!ph_csv_add_line(reader->csv, line, "\n", error))
        return false;
    if (reader->csv->in_quotes)
        return true;
    char *const *cells = reader->csv->cells;
    const size_t count = ph_csv_width(reader->csv);
    PhNumber number;
    if (count == 0 || read_event_header(reader, cells, count))
        return true;
    if (is_event_row(reader, cells, count, &number))
        return read_event(reader, cells, number, error);
    /* A level, a name and perhaps a value; tables have more. */
    guint64 depth = 0;
    if (count < 2 || count > 3 ||
        !g_ascii_string_to_unsigned(*cells, 10, 0, PH_VTUNE_DEEPEST, &depth, NULL))
        return true;
    return read_entry(reader, depth, cells[1], count == 3 ? cells[2] : "", error);
}

/* The columns of a text table are at least two spaces apart. */
static GPtrArray *split_columns(char *text)
{
    GPtrArray *cells = g_ptr_array_new();
    for (char *gap = strstr(text, "  "); gap; gap = strstr(text, "  ")) {
        *gap = '\0';
        g_ptr_array_add(cells, text);
        text = gap + 1 + strspn(gap + 1, " ");
    }
    g_ptr_array_add(cells, text);
    return cells;
}

/* The progress message has no line ending, so the report's first line can follow it. */
static char *skip_progress(char *line)
{
    char *progress = strstr(line, PROGRESS);
    return progress ? g_strchug(progress + strlen(PROGRESS)) : line;
}

static bool read_text_line(Reader *reader, char *line, GError **error)
{
    line = skip_progress(line);
    const size_t depth = strspn(line, " \t");
    char *text = g_strchomp(line + depth);
    if (*text == '|' || *text == '-' || !*text)
        return true;
    char *colon = strstr(text, ": ");
    if (colon) {
        *colon = '\0';
        reader->name_column = -1;
        return read_entry(reader, g_str_equal(text, ELAPSED) && !reader->in_tree ? 0 : depth, text,
                          g_strchug(colon + 1), error);
    }
    g_autoptr(GPtrArray) columns = split_columns(text);
    char *const *cells = (char **)columns->pdata;
    PhNumber number;
    if (read_event_header(reader, cells, columns->len))
        return true;
    if (is_event_row(reader, cells, columns->len, &number))
        return read_event(reader, cells, number, error);
    if (columns->len > 1 && reader->in_tree)
        return true;
    return read_entry(reader, depth, cells[0], columns->len > 1 ? cells[1] : "", error);
}

/* The delimiter, if this is the CSV's header; else NUL. */
static char csv_delimiter(const char *line)
{
    const char *header = strstr(line, CSV_HEADER);
    if (!header || !strstr(header, "Metric Name"))
        return '\0';
    const char *after = header + strlen(CSV_HEADER);
    return after[strspn(after, "\" ")];
}

static bool read_line(char *line, void *data, GError **error)
{
    Reader *reader = data;
    const char delimiter = csv_delimiter(line);
    if (delimiter) {
        g_clear_pointer(&reader->csv, ph_csv_free);
        reader->csv = ph_csv_new(delimiter);
        return true;
    }
    const bool cut = !ph_input_line_was_ended(reader->reading->input) && *line &&
                     strchr("0123456789.,", line[strlen(line) - 1]);
    if (cut && (reader->in_tree || reader->name_column >= 0))
        return ph_fail(error, PH_ERROR_INPUT, "cut short in the middle of a line");
    return reader->csv ? read_csv_line(reader, line, error) : read_text_line(reader, line, error);
}

static void clear_reader(Reader *reader)
{
    g_clear_pointer(&reader->csv, ph_csv_free);
    g_free(reader->cpu);
    g_clear_pointer(&reader->report, ph_vtune_report_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, clear_reader)

static bool read_vtune(PhReading *reading, GError **error)
{
    g_auto(Reader) reader = {.reading = reading, .name_column = -1};
    if (!ph_each_printed_line(reading->input, read_line, &reader, error))
        return false;
    /* People paste the top of the text; nobody trims the CSV. */
    if (reader.csv && reader.in_tree)
        return ph_fail(error, PH_ERROR_INPUT, "cut short: the report ends before '" PLATFORM "'");
    if (!close_report(&reader, error))
        return false;
    if (!reader.saw_platform)
        ph_reading_warn(reading, "no '" PLATFORM "', so the report may be cut short; "
                                 "write it with -report-output FILE");
    if (reader.unreliable)
        ph_reading_warn(reading, "MUX Reliability is low, so counts are poor estimates; "
                                 "measure a longer run, or use -allow-multiple-runs");
    return true;
}

static bool shows_vtune(char *line, void *data)
{
    static const char *const signs[] = {
        "Clockticks: ",         "CPI Rate: ",          "Paused Time: ",
        "Total Thread Count: ", "Hardware Event Type", PLATFORM};
    bool *after_elapsed = data;
    const char *text = g_strchug(skip_progress(line));
    *after_elapsed |= g_str_has_prefix(text, ELAPSED ": ");
    for (size_t i = 0; *after_elapsed && i < G_N_ELEMENTS(signs); i++)
        if (g_str_has_prefix(text, signs[i]))
            return true;
    return csv_delimiter(text) != '\0';
}

static bool recognise_vtune(const char *head)
{
    bool after_elapsed = false;
    return strstr(head, "Elapsed") && ph_head_has_line(head, shows_vtune, &after_elapsed);
}

const PhFormat ph_format_vtune = {
    .name = "vtune",
    .summary = "Intel VTune's summary report, as text or CSV",
    .recognise = recognise_vtune,
    .read = read_vtune,
};
