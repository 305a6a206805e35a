/* perf report --stdio: for each event, a heading, column titles, and a row for each symbol. */
#include "reader.h"
#include "sampled.h"

#include <math.h>

#define SAMPLES_HEADING "# Samples: "
#define COUNT_HEADING "# Event count (approx.): "
#define PERCENT_ROUNDING 0.005
#define MOST_COLUMNS 64

typedef enum {
    COLUMN_PERCENT,
    COLUMN_SAMPLES,
    COLUMN_PERIOD,
    COLUMN_OBJECT,
    COLUMN_FILE,
    COLUMN_LINE,
    COLUMN_SYMBOL,
    COLUMN_COUNT,
} Column;

/* "Children" is not among them: it includes callees. */
static const struct {
    const char *title;
    Column column;
} titles[] = {
    {"Overhead", COLUMN_PERCENT}, {"Self", COLUMN_PERCENT},         {"Samples", COLUMN_SAMPLES},
    {"Period", COLUMN_PERIOD},    {"Shared Object", COLUMN_OBJECT}, {"Source File", COLUMN_FILE},
    {"Source:Line", COLUMN_LINE}, {"Symbol", COLUMN_SYMBOL},
};

typedef struct {
    PhCost cost;   /* its samples are 0 unless a column gives them */
    double weight; /* in the most exact column that there is */
} Row;

/* One event's table. */
typedef struct {
    const char *metric; /* NULL before the first heading */
    int64_t samples;    /* cut down to whole thousands or millions, if there are that many */
    int64_t total;      /* -1 until it is read */
    char *title_line;
    char separator;              /* with --field-separator; else 0 */
    size_t starts[MOST_COLUMNS]; /* without: where each column starts */
    size_t width;                /* in columns; 0 until the titles are understood */
    int places[COLUMN_COUNT];    /* of each among the columns; or -1 */
    GArray *rows;
    bool is_ended; /* by an empty line */
} EventTable;

typedef struct {
    PhReading *reading;
    PhProfile *profile;
    PhRun *run;
    GHashTable *events; /* of this run, as perf names them */
    EventTable table;
} Parser;

static bool recognise(const char *head)
{
    return strstr(head, COUNT_HEADING) && strstr(head, SAMPLES_HEADING);
}

static bool has(const EventTable *table, Column column)
{
    return table->places[column] >= 0;
}

static GStrv split_cells(const EventTable *table, const char *line)
{
    GStrv cells = NULL;
    if (table->separator) {
        cells = g_strsplit(line, (const char[]){table->separator, '\0'}, MOST_COLUMNS);
    } else {
        const size_t length = strlen(line);
        cells = g_new0(char *, table->width + 1);
        for (size_t i = 0; i < table->width; i++) {
            const size_t start = MIN(table->starts[i], length);
            const size_t end = i + 1 < table->width ? MIN(table->starts[i + 1], length) : length;
            cells[i] = g_strndup(line + start, end - start);
        }
    }
    for (char **cell = cells; *cell; cell++)
        g_strstrip(*cell);
    return cells;
}

static bool place_columns(EventTable *table, GError **error)
{
    table->title_line[0] = ' ';
    g_auto(GStrv) cells = split_cells(table, table->title_line);
    table->width = g_strv_length(cells);
    for (Column column = 0; column < COLUMN_COUNT; column++)
        table->places[column] = -1;
    for (size_t i = 0; i < table->width; i++)
        for (size_t j = 0; j < G_N_ELEMENTS(titles); j++)
            if (g_str_equal(cells[i], titles[j].title))
                table->places[titles[j].column] = (int)i;
    if (!has(table, COLUMN_SYMBOL))
        return ph_fail(error, PH_ERROR_INPUT,
                       "no Symbol column; run perf report with --sort sym,srcline and without "
                       "--hierarchy");
    return has(table, COLUMN_PERCENT) || has(table, COLUMN_PERIOD) ||
           ph_fail(error, PH_ERROR_INPUT, "no Overhead, Self or Period column");
}

/* "# ........  ......." shows how wide each column is. */
static bool read_ruler(EventTable *table, const char *line, GError **error)
{
    for (size_t i = 1; line[i] && table->width < MOST_COLUMNS; i++)
        if (line[i] == '.' && line[i - 1] == ' ')
            table->starts[table->width++] = i;
    table->starts[0] = 0;
    return place_columns(table, error);
}

/* With a separator there is no ruler, and the first title is followed by the separator. */
static bool read_separated_titles(EventTable *table, GError **error)
{
    const char *line = table->title_line;
    table->separator = line[1 + strspn(line + 1, " " G_CSET_A_2_Z G_CSET_a_2_z)];
    return table->separator ? place_columns(table, error)
                            : ph_fail(error, PH_ERROR_INPUT, "no ruler under the columns' titles");
}

static bool parse_amount(char *text, double *amount)
{
    PhNumber number;
    text[strcspn(text, "%")] = '\0';
    if (!ph_number_parse(g_strdelimit(text, ",", '.'), &number))
        return false;
    *amount = ph_number_to_double(number);
    return *amount >= 0 && *amount <= (double)PH_MAX_COST;
}

/* What follows "[.] " or "[k] ", which tell user code from the kernel's; or NULL. */
static const char *find_symbol(const char *text)
{
    for (const char *at = text; (at = strchr(at, '[')); at++)
        if (at[1] && strchr(".kguH", at[1]) && at[2] == ']' && (at[3] == ' ' || !at[3]))
            return at + 3;
    return NULL;
}

static char *cell_of(const EventTable *table, GStrv cells, Column column)
{
    return has(table, column) ? cells[table->places[column]] : NULL;
}

static bool parse_row(Parser *parser, const char *line, Row *row)
{
    const EventTable *table = &parser->table;
    g_auto(GStrv) cells = split_cells(table, line);
    if (g_strv_length(cells) < table->width)
        return false;
    const char *symbol = find_symbol(cell_of(table, cells, COLUMN_SYMBOL));
    const Column weight = has(table, COLUMN_PERIOD) ? COLUMN_PERIOD : COLUMN_PERCENT;
    double samples = 0;
    if (!symbol || !parse_amount(cell_of(table, cells, weight), &row->weight) ||
        (has(table, COLUMN_SAMPLES) &&
         !parse_amount(cell_of(table, cells, COLUMN_SAMPLES), &samples)))
        return false;

    const char *file = cell_of(table, cells, COLUMN_FILE);
    row->cost = (PhCost){
        .metric = table->metric,
        .function =
            ph_profile_function(parser->profile, symbol, cell_of(table, cells, COLUMN_OBJECT)),
        .file = ph_profile_file(parser->profile, file ? file : ""),
        .samples = (int64_t)samples,
    };
    if (has(table, COLUMN_LINE))
        ph_sampled_locate(parser->profile, cell_of(table, cells, COLUMN_LINE), &row->cost);
    return true;
}

static bool read_row(Parser *parser, const char *line, GError **error)
{
    EventTable *table = &parser->table;
    /* Call chains have no such mark. */
    if (!find_symbol(line))
        return true;
    if (!ph_sampled_check_plain(line, error))
        return false;
    if (!table->title_line)
        return ph_fail(error, PH_ERROR_INPUT,
                       "a row before its heading; run perf report --stdio without --quiet");
    if (table->width == 0 && !read_separated_titles(table, error))
        return false;
    if (table->rows->len == PH_MAX_PROFILE_ROWS)
        return ph_fail(error, PH_ERROR_LIMIT,
                       "over the limit of %d rows for an event; use perf report --percent-limit",
                       PH_MAX_PROFILE_ROWS);
    Row row;
    if (!parse_row(parser, line, &row))
        return ph_fail(error, PH_ERROR_INPUT, "this row does not fit the columns; it is damaged");
    g_array_append_val(table->rows, row);
    table->is_ended = false;
    return true;
}

/* Hybrid CPUs have a table of one metric for each kind of core. */
static bool add_total(PhRun *run, const EventTable *table, double samples, GError **error)
{
    const PhValue *earlier = ph_run_find(run, table->metric);
    const int64_t total = table->total + (earlier ? earlier->number.whole : 0);
    const double deviation =
        hypot(table->total / sqrt(MAX(samples, 1)), earlier ? earlier->deviation : 0);
    ph_run_set(run, table->metric, ph_number_whole(total), NULL)->deviation = deviation;
    run->repeats = 0;
    return total <= PH_MAX_COST && samples <= (double)PH_MAX_COST
               ? ph_run_check(run, error)
               : ph_fail(error, PH_ERROR_LIMIT, "the counts add up to more than 2^53");
}

/* `whole` is the weight of the event's total: more than the rows', if perf left some out. */
static bool deal_rows(Parser *parser, double whole, GError **error)
{
    const EventTable *table = &parser->table;
    double listed_samples = 0;
    for (guint i = 0; i < table->rows->len; i++)
        listed_samples += g_array_index(table->rows, Row, i).cost.samples;
    const double samples = MAX(listed_samples, table->samples);
    if (!add_total(parser->run, table, samples, error))
        return false;

    PhDealer counts = {table->total, whole};
    for (guint i = 0; i <= table->rows->len; i++) {
        const Row rest = {{table->metric, "", ""}, whole - counts.weight_dealt};
        Row row = i < table->rows->len ? g_array_index(table->rows, Row, i) : rest;
        row.cost.count = ph_deal(&counts, row.weight);
        if (row.cost.samples == 0 && whole > 0)
            row.cost.samples = MAX(1, llround(samples * row.weight / whole));
        ph_profile_add(parser->profile, &row.cost);
    }
    return true;
}

static bool close_table(Parser *parser, GError **error)
{
    const EventTable *table = &parser->table;
    if (!table->metric || table->samples == 0)
        return true;
    if (table->total < 0 || table->rows->len == 0)
        return ph_fail(error, PH_ERROR_INPUT, "cut short: the table of %s has no rows",
                       table->metric);
    double listed = 0;
    for (guint i = 0; i < table->rows->len; i++)
        listed += g_array_index(table->rows, Row, i).weight;
    const bool is_exact = has(table, COLUMN_PERIOD);
    const double whole = is_exact ? (double)table->total : 100;
    const double rounding = is_exact ? 0 : PERCENT_ROUNDING * (table->rows->len + 1);
    if (listed > whole + rounding)
        return ph_fail(error, PH_ERROR_INPUT,
                       "damaged: the rows of %s add up to more than its event count",
                       table->metric);
    if (listed < whole - rounding && !table->is_ended)
        return ph_fail(error, PH_ERROR_INPUT,
                       "cut short: the rows of %s cover only %d%% of it; for a shorter report, "
                       "use perf report --percent-limit",
                       table->metric, (int)(100 * listed / whole));
    /* Rows that round to 0.00% are what a long table's sum falls short by. */
    const bool is_complete = listed >= whole - MIN(rounding, 1);
    return deal_rows(parser, is_complete ? listed : whole, error);
}

static bool emit(Parser *parser, GError **error)
{
    ph_profile_finish(parser->profile, parser->run);
    const bool done = ph_reading_emit(parser->reading, parser->run, error);
    ph_run_reset(parser->run);
    g_hash_table_remove_all(parser->events);
    return done;
}

/* "1K of event 'cycles:P'" */
static bool open_table(Parser *parser, char *text, GError **error)
{
    char *unit = NULL;
    double samples = (double)g_ascii_strtoull(text, &unit, 10);
    const char *multiples = "KMG";
    if (*unit && strchr(multiples, *unit))
        samples *= pow(1000, (double)(strchr(multiples, *unit) - multiples + 1));
    char *event = strchr(unit, '\'');
    char *end = strrchr(unit, '\'');
    if (event == end || unit == text || samples > (double)PH_MAX_COST)
        return ph_fail(error, PH_ERROR_INPUT, "this heading is damaged or cut short");
    *end = '\0';
    event++;
    if (strchr(event, '{') || strstr(event, ", "))
        return ph_fail(error, PH_ERROR_INPUT,
                       "this table mixes several events; run perf report with --no-group");
    /* An event comes once in a report, so this is the next report. */
    if (g_hash_table_contains(parser->events, event) && !emit(parser, error))
        return false;
    g_hash_table_add(parser->events, g_strdup(event));

    EventTable *table = &parser->table;
    g_autofree char *metric = ph_sampled_metric(event);
    g_free(table->title_line);
    *table = (EventTable){ph_profile_metric(parser->profile, metric), (int64_t)samples, -1,
                          .rows = g_array_set_size(table->rows, 0)};
    return true;
}

static bool read_comment(EventTable *table, char *line, GError **error)
{
    const char *text = line + strspn(line, "# ");
    if (g_str_has_prefix(line, COUNT_HEADING))
        return g_ascii_string_to_signed(line + strlen(COUNT_HEADING), 10, 0, PH_MAX_COST,
                                        &table->total, NULL) ||
               ph_fail(error, PH_ERROR_INPUT, "the event count is not a number");
    if (table->total < 0 || table->width > 0 || !*text)
        return true;
    if (*text == '.' && table->title_line)
        return read_ruler(table, line, error);
    g_free(table->title_line);
    table->title_line = g_strdup(line);
    return true;
}

static bool read_line(char *line, void *data, GError **error)
{
    Parser *parser = data;
    g_strchomp(line);
    if (g_str_has_prefix(line, SAMPLES_HEADING))
        return close_table(parser, error) &&
               open_table(parser, line + strlen(SAMPLES_HEADING), error);
    if (*line == '#')
        return read_comment(&parser->table, line, error);
    parser->table.is_ended |= !*line;
    return read_row(parser, line, error);
}

static bool read_report(PhReading *reading, GError **error)
{
    g_autoptr(PhProfile) profile = ph_profile_new(reading->source_root);
    g_autoptr(PhRun) run = ph_run_new();
    g_autoptr(GHashTable) events = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    Parser parser = {reading, profile, run, events, {.total = -1, .rows = rows}};
    bool done = ph_input_each_line(reading->input, read_line, &parser, error);
    if (done && !close_table(&parser, error)) {
        g_prefix_error(error, "%s:%zu: ", ph_input_name(reading->input),
                       ph_input_line(reading->input));
        done = false;
    }
    g_free(parser.table.title_line);
    return done && emit(&parser, error);
}

const PhFormat ph_format_perf_report = {"perf-report", "perf report --stdio, or a perf.data",
                                        recognise, read_report};
