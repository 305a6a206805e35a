/*
 * likwid-perfctr and likwid-mpirun, as text or CSV. For each marker region and event group they
 * print tables with a column for each hardware thread. The program's own output can look like
 * results, so nothing outside those tables is read.
 */
#include "regions.h"

#define CPU_NAME "CPU name:"
#define RUNTIME_METRIC "Runtime (RDTSC) [s]"
#define REGION_RUNTIME "RDTSC Runtime [s]"
/* A text table has a rule below its header, and one at its end. */
#define RULES_AFTER_HEADER 2

typedef enum { TABLE_NONE, TABLE_REGION_INFO, TABLE_EVENTS, TABLE_METRICS, TABLE_SUMMARY } Table;

typedef struct {
    PhInput *input;
    PhLikwidRegions *regions;
    char *cpu;
    char delimiter; /* of the CSV */

    /* A title, until a table shows that it is not the program's. */
    char *region;
    guint64 group; /* 0 if there is none */

    bool in_group;
    bool owes_metrics; /* a group ends in its metrics, or has its run time among the events */
    bool owes_table;   /* CSV: after STRUCT */

    Table table;
    guint columns;
    guint rules_left;  /* text */
    guint64 rows_left; /* CSV */
} Reader;

static bool check_table_ended(const Reader *reader, GError **error)
{
    return (reader->rules_left == 0 && reader->rows_left == 0) ||
           ph_fail(error, PH_ERROR_INPUT, "cut short in the middle of a table");
}

static bool check_group_ended(const Reader *reader, GError **error)
{
    return !reader->owes_metrics ||
           ph_fail(error, PH_ERROR_INPUT, "cut short: a group ends before its table of metrics");
}

static void set_title(Reader *reader, const char *region, guint64 group)
{
    char *copy = g_strdup(region);
    g_free(reader->region);
    reader->region = copy;
    reader->group = group;
}

/* "Core 3", "HWThread 3", or likwid-mpirun's "host:rank:cpu". */
static bool names_thread(const char *heading)
{
    return g_ascii_strncasecmp(heading, "Core ", strlen("Core ")) == 0 ||
           g_str_has_prefix(heading, "HWThread ") || strchr(heading, ':');
}

static Table table_headed(char **cells, guint count)
{
    static const struct {
        const char *heading;
        guint labels;
        Table table;
    } tables[] = {
        {"Region Info", 1, TABLE_REGION_INFO},
        {"Event", 2, TABLE_EVENTS},
        {"Metric", 1, TABLE_METRICS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (count <= tables[i].labels || !g_str_equal(cells[0], tables[i].heading))
            continue;
        if (g_str_equal(cells[tables[i].labels], "Sum"))
            return TABLE_SUMMARY;
        if (names_thread(cells[tables[i].labels]))
            return tables[i].table;
    }
    return TABLE_NONE;
}

static bool open_table(Reader *reader, Table table, guint columns, GError **error)
{
    if (reader->group) {
        if (!check_group_ended(reader, error) ||
            !ph_likwid_open_group(reader->regions, reader->region ? reader->region : "",
                                  reader->group, reader->cpu, error))
            return false;
        reader->in_group = reader->owes_metrics = true;
        set_title(reader, NULL, 0);
    }
    reader->table = table;
    reader->columns = columns;
    reader->rules_left = reader->rows_left > 0 ? 0 : RULES_AFTER_HEADER;
    reader->owes_metrics &= table != TABLE_METRICS;
    return reader->in_group ||
           ph_fail(error, PH_ERROR_INPUT, "a table has no 'Group' title before it");
}

static bool read_values(Reader *reader, char **cells, GError **error)
{
    char **threads = cells + (reader->table == TABLE_EVENTS ? 2 : 1);
    reader->owes_metrics &= !g_str_equal(cells[0], RUNTIME_METRIC);
    if (g_str_equal(cells[0], RUNTIME_METRIC) || g_str_equal(cells[0], REGION_RUNTIME))
        return ph_likwid_add_runtime(reader->regions, threads, error);
    if (reader->table == TABLE_EVENTS)
        return ph_likwid_add_event(reader->regions, cells[0], cells[1], threads, error);
    return ph_likwid_add_metric(reader->regions, cells[0], threads, error);
}

static bool read_row(Reader *reader, const char *text, const char *separator, GError **error)
{
    g_auto(GStrv) cells = g_strsplit(text, separator, -1);
    guint count = g_strv_length(cells);
    for (guint i = 0; i < count; i++)
        g_strstrip(cells[i]);
    while (count > 0 && !*cells[count - 1])
        g_clear_pointer(&cells[--count], g_free);
    const Table headed = table_headed(cells, count);
    if (headed != TABLE_NONE)
        return open_table(reader, headed, count, error);
    if (reader->table == TABLE_NONE || count == 0)
        return true;
    if (reader->table != TABLE_REGION_INFO && reader->rows_left > 0)
        reader->rows_left--;
    if (count != reader->columns)
        return ph_fail(error, PH_ERROR_INPUT, "a row has %u cells where its header has %u%s", count,
                       reader->columns, count < reader->columns ? "; is the file cut short?" : "");
    return reader->table == TABLE_SUMMARY || read_values(reader, cells, error);
}

/* Splits "[Region NAME, ]Group N" and what follows it. False if the text is no such title. */
static bool parse_title(char *text, const char **region, guint64 *group, char **rest)
{
    char *word = text;
    if (g_str_has_prefix(text, "Region "))
        word = g_strrstr(text, "Group ");
    if (!word || !g_str_has_prefix(word, "Group ") || !g_ascii_isdigit(word[strlen("Group ")]))
        return false;
    char *comma = word == text ? NULL : g_strrstr_len(text, word - text, ",");
    if (word != text && !comma)
        return false;
    *group = g_ascii_strtoull(word + strlen("Group "), rest, 10);
    *region = comma ? text + strlen("Region ") : "";
    if (comma)
        *comma = '\0';
    return true;
}

/* "[Region NAME,]Group N Raw|Metric[ STAT],GROUP,ROWS" */
static bool read_csv_title(Reader *reader, char *text, GError **error)
{
    const char *region = NULL;
    guint64 group = 0;
    char *rest = NULL;
    if (!parse_title(text, &region, &group, &rest))
        return true;
    if (!check_table_ended(reader, error))
        return false;
    if (g_str_has_prefix(rest, " Raw,"))
        set_title(reader, region, group);
    g_auto(GStrv) fields = g_strsplit(rest, ",", 4);
    if (g_strv_length(fields) < 3 || !g_ascii_isdigit(*fields[2]))
        return ph_fail(error, PH_ERROR_INPUT, "cut short in the title of a table");
    reader->table = TABLE_NONE;
    reader->owes_table = false;
    reader->rows_left = g_ascii_strtoull(fields[2], NULL, 10);
    return true;
}

/* "[Region NAME, ]Group N: GROUP", or likwid-mpirun's "[Region: NAME]" and "Group: N". */
static void read_text_title(Reader *reader, char *line)
{
    const char *region = NULL;
    guint64 group = 0;
    char *rest = NULL;
    if (g_str_has_prefix(line, "Region: "))
        set_title(reader, line + strlen("Region: "), 0);
    else if (g_str_has_prefix(line, "Group: ") &&
             g_ascii_string_to_unsigned(line + strlen("Group: "), 10, 1, G_MAXUINT, &group, NULL))
        set_title(reader, reader->region, group);
    else if (parse_title(line, &region, &group, &rest) && *rest == ':')
        set_title(reader, region, group);
    else
        set_title(reader, NULL, 0);
}

static void read_cpu_name(Reader *reader, char *text)
{
    text += strspn(text, ", \t");
    text[strcspn(text, ",")] = '\0';
    g_free(reader->cpu);
    reader->cpu = *g_strchomp(text) ? g_strdup(text) : NULL;
}

/* What follows "TABLE" or "STRUCT" at the start of a line; NUL for any other line. */
static char csv_delimiter(const char *line)
{
    line += strspn(line, " \"");
    if (g_str_has_prefix(line, "TABLE"))
        line += strlen("TABLE");
    else if (g_str_has_prefix(line, "STRUCT"))
        line += strlen("STRUCT");
    else
        return '\0';
    line += *line == '"';
    return strchr(",;\t", *line) ? *line : '\0';
}

/* Undoes a spreadsheet's quotes, delimiter and decimal commas. likwid itself quotes nothing. */
static void restore_csv(char *line, char delimiter)
{
    char *out = line;
    for (const char *in = line; *in; in++) {
        if (*in == delimiter)
            *out++ = ',';
        else if (*in == ',' && g_ascii_isdigit(in[1]))
            *out++ = '.';
        else if (*in != '"')
            *out++ = *in;
    }
    *out = '\0';
}

static bool read_line(char *line, void *data, GError **error)
{
    Reader *reader = data;
    if (csv_delimiter(line))
        reader->delimiter = csv_delimiter(line);
    if (csv_delimiter(line) || reader->owes_table || reader->rows_left > 0)
        restore_csv(line, reader->delimiter);
    line = g_strstrip(line);
    if (!*line)
        return true;
    if (g_str_has_prefix(line, "TABLE,"))
        return read_csv_title(reader, line + strlen("TABLE,"), error);
    if (g_str_has_prefix(line, "STRUCT,")) {
        reader->owes_table = true;
        return check_table_ended(reader, error);
    }
    if (reader->rows_left > 0) {
        /* A comma pads every last row but that of a custom group, whose digits may be cut. */
        if (!ph_input_line_was_ended(reader->input) && !g_str_has_suffix(line, ","))
            return ph_fail(error, PH_ERROR_INPUT, "cut short in the middle of a line");
        return read_row(reader, line, ",", error);
    }
    if (g_str_has_prefix(line, "+-")) {
        reader->rules_left -= reader->rules_left > 0;
        return true;
    }
    if (reader->rules_left == 0)
        reader->table = TABLE_NONE;
    if (*line == '|')
        return read_row(reader, line + 1, "|", error);
    if (g_str_has_prefix(line, CPU_NAME))
        read_cpu_name(reader, line + strlen(CPU_NAME));
    else
        read_text_title(reader, line);
    return check_table_ended(reader, error);
}

static bool read_likwid(PhReading *reading, GError **error)
{
    g_autoptr(PhLikwidRegions) regions = ph_likwid_regions_new(reading);
    Reader reader = {reading->input, regions};
    const bool read = ph_each_printed_line(reading->input, read_line, &reader, error);
    g_free(reader.cpu);
    g_free(reader.region);
    if (!read || !check_table_ended(&reader, error) || !check_group_ended(&reader, error))
        return false;
    if (reader.group || reader.owes_table)
        return ph_fail(error, PH_ERROR_INPUT, "cut short: a title has no table after it");
    return ph_likwid_finish(regions, error);
}

static bool heads_events(char *line, G_GNUC_UNUSED void *data)
{
    line = g_strchug(line);
    if (*line != '|')
        return csv_delimiter(line) && strstr(line, "Group ") && strstr(line, " Raw");
    line = g_strchug(line + 1);
    return g_str_has_prefix(line, "Event ") && strstr(line, " Counter ");
}

static bool recognise_likwid(const char *head)
{
    return strstr(head, "Group") && ph_head_has_line(head, heads_events, NULL);
}

const PhFormat ph_format_likwid = {
    .name = "likwid",
    .summary = "likwid-perfctr or likwid-mpirun, as text or CSV",
    .recognise = recognise_likwid,
    .read = read_likwid,
};
