/*
 * The table format: CSV or its kin, with a row for each value or a column for each metric. The
 * start of the table is surveyed first, to learn what its columns hold and how it writes them.
 */
#include "table.h"

#include "../harness/measure.h"
#include "../lines.h"
#include "perfhist/text.h"
#include "perfhist/unit.h"

#define WAITING_BYTES (80 * PH_MIB)

static bool check_width(const PhTableReader *table, GError **error)
{
    const PhHeader *header = table->header;
    const size_t count = table->csv->count;
    if (count > header->width && ph_csv_width(table->csv) > header->width)
        return ph_fail(error, PH_ERROR_INPUT,
                       "the row has %zu cells and the header %zu; put quotes around a cell that "
                       "holds the delimiter",
                       ph_csv_width(table->csv), header->width);
    if (count >= header->width)
        return true;
    /* Scripts leave out a last cell that would be empty, as the unit of a count is. */
    const bool ended = ph_input_line_was_ended(table->input);
    if (count > value_column(table, header->values->len - 1)->position &&
        (ended || table->rows_are_ragged))
        return true;
    return ph_fail(error, PH_ERROR_INPUT, "the row has %s and the header %zu%s",
                   ph_text_count(count, "cell").text, header->width,
                   ended ? "" : "; the file seems to be cut short");
}

/* A cell that may be empty, and else is a plain number from 0 to `most`. */
static bool read_figure(PhTableReader *table, PhRole column, double most, double *figure,
                        GError **error)
{
    const char *text = cell(table, column);
    if (ph_cell_is_missing(text))
        return true;
    PhNumber number;
    const char *unit = NULL;
    if (!ph_cell_number(&table->notation, text, &number, &unit, error))
        return false;
    *figure = ph_number_to_double(number);
    return (!*unit && *figure >= 0 && *figure <= most) ||
           ph_fail(error, PH_ERROR_INPUT, "'%.80s' is out of range for the column '%s'", text,
                   table->header->titles[table->header->position[column]]);
}

static bool read_date(PhTableReader *table, GError **error)
{
    const char *day = cell(table, PH_ROLE_DATE);
    const char *clock = cell(table, PH_ROLE_TIME);
    g_autofree char *joined = *day && *clock ? g_strconcat(day, " ", clock, NULL) : NULL;
    const char *text = joined ? joined : day;
    if (strcmp(text, table->date_cell->str) == 0)
        return true;
    g_string_assign(table->date_cell, text);
    table->row.date = PH_NO_DATE;
    if (!ph_cell_is_missing(day) &&
        !ph_date_parse_in_order(text, &table->notation.date_orders_ruled_out, &table->row.date,
                                error))
        return false;
    if (table->dates_are_commits) {
        table->date_label = ph_date_format(table->row.date);
        if (table->row.date % PH_SECONDS_A_DAY == 0)
            table->date_label.text[strlen("2024-01-31")] = '\0';
    }
    return true;
}

static bool read_row(PhTableReader *table, GError **error)
{
    PhTableRow *row = &table->row;
    if (!read_date(table, error))
        return false;
    for (PhRole column = 0; column < PH_RUN_TEXTS; column++)
        row->text[column] = cell(table, column);
    row->text[PH_ROLE_BENCHMARK] = ph_table_benchmark(table);
    if (table->dates_are_commits)
        row->text[PH_ROLE_COMMIT] = table->date_label.text;
    if (ph_text_means_no(row->text[PH_ROLE_EXCLUDED]))
        row->text[PH_ROLE_EXCLUDED] = "";
    if (!ph_table_row_is_exported(row))
        ph_table_doubts_note_commit(table->doubts, row);
    if (*row->text[PH_ROLE_COMMIT])
        table->commit_seen = true;
    else if (!table->first_commitless_line)
        table->first_commitless_line = row->line;
    double repeats = 1;
    if (!read_figure(table, PH_ROLE_REPEATS, G_MAXUINT, &repeats, error))
        return false;
    row->repeats = (unsigned)repeats;
    return true;
}

/* A unit may stand in the value, in the unit column and in the header, but all must agree. */
static bool merge_unit(const char **unit, const char *other, GError **error)
{
    if (!**unit)
        *unit = other;
    if (!*other || strcmp(*unit, other) == 0)
        return true;
    double factors[2];
    g_autofree char *first = ph_unit_normalise(*unit, &factors[0]);
    g_autofree char *second = ph_unit_normalise(other, &factors[1]);
    return (g_str_equal(first, second) && factors[0] == factors[1]) ||
           ph_fail(error, PH_ERROR_INPUT, "the value has two units, '%.80s' and '%.80s'", *unit,
                   other);
}

/* A wide table's `unit` is that of its times, say, and not of the iterations beside them. */
static const char *shared_unit(const PhTableReader *table, const PhValueColumn *column)
{
    const bool has_own = column->is_count || (column->metric && *column->unit);
    return has_own && table->header->values->len > 1 ? "" : cell(table, PH_ROLE_UNIT);
}

static const char *metric_of(const char *unit)
{
    const char *known = ph_metric_of_unit(unit);
    return known ? known : "value";
}

static bool read_number(PhTableReader *table, const PhValueColumn *column, PhNumber *number,
                        const char **unit, GError **error)
{
    const char *text = cell_at(table, column->position);
    g_autoptr(GError) failure = NULL;
    if (ph_cell_number(&table->notation, text, number, unit, &failure))
        return true;
    if (!column->metric || table->header->values->len == 1)
        return ph_fail(error, PH_ERROR_INPUT, "%s", failure->message);
    return ph_fail(error, PH_ERROR_INPUT, "%s; --column '%.80s=ignore' leaves its column out",
                   failure->message, table->header->titles[column->position]);
}

static bool read_value(PhTableReader *table, const PhValueColumn *column, GError **error)
{
    PhKindCells cells = {
        .metric = column->metric ? column->metric : cell(table, PH_ROLE_METRIC),
        .direction = *column->direction ? column->direction : cell(table, PH_ROLE_DIRECTION),
        .setup = cell(table, PH_ROLE_SETUP),
    };
    PhNumber number;
    if (!read_number(table, column, &number, &cells.unit, error) ||
        !merge_unit(&cells.unit, shared_unit(table, column), error) ||
        !merge_unit(&cells.unit, column->unit, error))
        return false;
    if (!column->metric && ph_header_is_wide(table->header))
        cells.metric = metric_of(cells.unit);
    const PhKind *kind = ph_kinds_find(table->kinds, &cells, error);
    if (!kind)
        return false;
    table->has_direction |= kind->has_direction;
    PhValue value = kind->value;
    if (!read_figure(table, PH_ROLE_RUNNING, 1, &value.running, error) ||
        !read_figure(table, PH_ROLE_DEVIATION, G_MAXDOUBLE, &value.deviation, error))
        return false;
    value.number = ph_number_scale(number, kind->factor);
    value.deviation *= kind->factor;
    return ph_gatherer_add(table->gatherer, &table->row, &value, error);
}

static bool read_record(PhTableReader *table, GError **error)
{
    if (!check_width(table, error) || !read_row(table, error))
        return false;
    table->rows_are_ragged |= table->csv->count < table->header->width;
    if (table->header->position[PH_ROLE_BENCHMARK] != PH_NO_COLUMN &&
        !*table->row.text[PH_ROLE_BENCHMARK]) {
        table->reading->nameless_runs++;
        return true;
    }
    for (size_t i = 0; i < table->header->values->len; i++) {
        const PhValueColumn *column = value_column(table, i);
        const char *text = cell_at(table, column->position);
        if (!ph_cell_is_missing(text)) {
            if (!read_value(table, column, error))
                return false;
        } else if ((*text || !column->metric) && table->missing++ == 0) {
            table->first_missing_line = table->row.line;
        }
    }
    return true;
}

static bool read_rows(PhTableReader *table, const char *head, GError **error)
{
    ph_table_survey(table, head);
    if (table->header->values->len == 0)
        return ph_fail(error, PH_ERROR_INPUT, "%s:%zu: the header has no column of values",
                       ph_input_name(table->reading->input), table->header->line);
    g_autoptr(GError) unreadable = NULL;
    if (ph_table_each_record(table, table->reading->input, read_record, &unreadable) &&
        ph_gatherer_finish(table->gatherer, &table->failure)) {
        ph_table_warn(table);
        return true;
    }
    if (!table->failure) {
        g_propagate_error(error, g_steal_pointer(&unreadable));
        return false;
    }
    /* The line at fault may lie before the one last read. */
    const size_t refused = ph_gatherer_refused_line(table->gatherer);
    g_propagate_prefixed_error(error, table->failure, "%s:%zu: ", ph_input_name(table->input),
                               refused ? refused : table->row.line);
    return false;
}

/* What stands above the header is skipped, and may be another tool's output. */
static void look_above_header(PhReading *reading, const char *head, const PhHeader *header)
{
    const char *end = head;
    for (size_t line = 1; line < header->line && strchr(end, '\n'); line++)
        end = strchr(end, '\n') + 1;
    g_autofree char *above = g_strndup(head, (size_t)(end - head));
    g_autofree char *printed = ph_printed_text(above);
    if (*printed)
        ph_reading_warn_of_other_tools(reading, printed);
}

static bool read_table(PhReading *reading, GError **error)
{
    const char *head = ph_input_head(reading->input, PH_SURVEYED_BYTES, error);
    if (!head)
        return false;
    g_autoptr(PhHeader) header = ph_header_find(head);
    if (!header)
        return ph_fail(error, PH_ERROR_INPUT, "no header such as benchmark,metric,value");
    if (!ph_header_interpret(header, reading->columns, error)) {
        g_prefix_error(error, "%s:%zu: ", ph_input_name(reading->input), header->line);
        return false;
    }
    look_above_header(reading, head, header);
    g_autoptr(PhKinds) kinds = ph_kinds_new();
    g_autoptr(PhGatherer) gatherer =
        ph_gatherer_new(reading, ph_header_is_wide(header), WAITING_BYTES);
    g_autoptr(GString) date_cell = g_string_new(NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(PhTableDoubts) doubts = ph_table_doubts_new();
    g_autoptr(GArray) watched = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autofree PhColumnSurvey *contents = g_new0(PhColumnSurvey, header->width);
    PhTableReader table = {
        .reading = reading,
        .header = header,
        .kinds = kinds,
        .gatherer = gatherer,
        /* Spreadsheets use semicolons where the comma marks decimals. */
        .notation.point_is_usual = header->delimiter != ';',
        .contents = contents,
        .doubts = doubts,
        .watched = watched,
        .earliest = INT64_MAX,
        .latest = INT64_MIN,
        .name = name,
        .row.date = PH_NO_DATE,
        .date_cell = date_cell,
    };
    return read_rows(&table, head, error);
}

static bool recognise_table(const char *head)
{
    g_autoptr(PhHeader) header = ph_header_find(head);
    return header && header->likeness == PH_HEADER_SURE;
}

bool ph_table_is_likely(const char *head)
{
    g_autoptr(PhHeader) header = ph_header_find(head);
    return header && header->likeness >= PH_HEADER_LIKELY;
}

const PhFormat ph_format_table = {
    .name = "table",
    .summary = "CSV with metric and value columns, or a column for each metric",
    .recognise = recognise_table,
    .read = read_table,
};
