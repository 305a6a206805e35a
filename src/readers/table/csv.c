#include "csv.h"

#include "perfhist/limits.h"

#define QUOTE '"'
#define NO_BREAK_SPACE "\u00a0"
#define FORMULA_STARTS "=+-@\t\r"

PhCsv *ph_csv_new(char delimiter)
{
    PhCsv *csv = g_new0(PhCsv, 1);
    csv->delimiter = delimiter;
    csv->pending = g_string_new(NULL);
    return csv;
}

void ph_csv_free(PhCsv *csv)
{
    g_free(csv->cells);
    g_string_free(csv->pending, TRUE);
    g_free(csv);
}

/* Of the space that starts at `text`; 0 if there is none. */
static size_t space_length(const char *text, char delimiter)
{
    if (*text == ' ' || (*text == '\t' && delimiter != '\t'))
        return 1;
    return text[0] == NO_BREAK_SPACE[0] && text[1] == NO_BREAK_SPACE[1] ? 2 : 0;
}

static char *skip_spaces(char *text, char delimiter)
{
    for (size_t length = 0; (length = space_length(text, delimiter));)
        text += length;
    return text;
}

static char *trim_end(const char *start, char *end, char delimiter)
{
    for (;;) {
        if (end - start >= 1 && space_length(end - 1, delimiter) == 1)
            end -= 1;
        else if (end - start >= 2 && space_length(end - 2, delimiter) == 2)
            end -= 2;
        else
            return end;
    }
}

/* From inside quotes, the quote that closes them; NULL if the text ends first. */
static char *closing_quote(char *text)
{
    while ((text = strchr(text, QUOTE)) && text[1] == QUOTE)
        text += 2;
    return text;
}

/* A quote opens quotes only at the start of a cell: 3.5" is a plain cell. */
static bool ends_in_quotes(char *line, char delimiter, bool in_quotes)
{
    for (;; in_quotes = false) {
        if (!in_quotes) {
            line = skip_spaces(line, delimiter);
            in_quotes = *line == QUOTE;
            line += in_quotes;
        }
        if (in_quotes && !(line = closing_quote(line)))
            return true;
        if (!(line = strchr(line, delimiter)))
            return false;
        line++;
    }
}

/* Makes each pair of quotes one, and returns the new end. */
static char *undouble_quotes(char *start, const char *end)
{
    char *out = start;
    for (const char *in = start; in < end; in += *in == QUOTE ? 2 : 1)
        *out++ = *in;
    return out;
}

static void add_cell(PhCsv *csv, char *cell)
{
    if (*cell == '\'') {
        const char guarded = cell[strspn(cell, "'")];
        cell += guarded && strchr(FORMULA_STARTS, guarded);
    }
    if (csv->count == csv->capacity) {
        csv->capacity = 2 * csv->capacity + 1;
        csv->cells = g_renew(char *, csv->cells, csv->capacity);
    }
    csv->cells[csv->count++] = cell;
}

/* Every quoted cell in `record` is closed. */
static bool split(PhCsv *csv, char *record, GError **error)
{
    const char delimiter = csv->delimiter;
    for (bool more = true; more; record++) {
        char *start = skip_spaces(record, delimiter);
        char *end = NULL;
        if (*start == QUOTE) {
            char *close = closing_quote(++start);
            end = undouble_quotes(start, close);
            record = skip_spaces(close + 1, delimiter);
            if (*record && *record != delimiter)
                return ph_fail(error, PH_ERROR_INPUT,
                               "text follows the closing quote in column %zu; write a quote "
                               "inside quotes twice",
                               csv->count + 1);
        } else {
            record = strchrnul(start, delimiter);
            end = trim_end(start, record, delimiter);
        }
        more = *record != '\0';
        *end = '\0';
        add_cell(csv, start);
    }
    return true;
}

bool ph_csv_add_line(PhCsv *csv, char *line, const char *ending, GError **error)
{
    const bool continued = csv->in_quotes;
    csv->count = 0;
    if (strchr(line, QUOTE))
        csv->in_quotes = ends_in_quotes(line, csv->delimiter, continued);
    if (!continued && !csv->in_quotes)
        return split(csv, line, error);

    if (!continued)
        g_string_truncate(csv->pending, 0);
    g_string_append(csv->pending, line);
    if (!csv->in_quotes)
        return split(csv, csv->pending->str, error);
    g_string_append(csv->pending, ending);
    return csv->pending->len <= PH_MAX_LINE_BYTES ||
           ph_fail(error, PH_ERROR_LIMIT, "a quote is still open at the limit of %d MiB for a row",
                   (int)(PH_MAX_LINE_BYTES / PH_MIB));
}

size_t ph_csv_width(const PhCsv *csv)
{
    size_t width = csv->count;
    while (width > 0 && !*csv->cells[width - 1])
        width--;
    return width;
}
