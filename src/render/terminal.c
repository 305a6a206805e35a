#include "terminal.h"

#include "perfhist/text.h"

#define INDENT 2
#define GAP 2          /* between columns */
#define LABEL_WIDTH 10 /* the longest label and a gap */
/* Spare columns go to keep a name this wide. No cell is cut to less than the second width. */
#define READABLE_WIDTH 30
#define NARROWEST_WIDTH 16
/* The least that the rest of a row is indented by, under a name on a line of its own. */
#define HANGING_WIDTH 1
/* With this much room, a row takes two lines before it loses a column that matters. */
#define ROOMY_WIDTH 64

typedef struct {
    GString *out;
    bool colour;
    size_t width; /* SIZE_MAX where lines need not fit */
} Terminal;

static void pad(GString *out, size_t count)
{
    while (count--)
        g_string_append_c(out, ' ');
}

static void end_line(GString *out)
{
    size_t length = out->len;
    while (length > 0 && out->str[length - 1] == ' ')
        length--;
    g_string_append_c(g_string_truncate(out, length), '\n');
}

/* `text` must be printable. */
static void paint(const Terminal *terminal, GString *out, const char *text, PhTone tone)
{
    static const char *const codes[] = {[PH_TONE_QUIET] = "2",
                                        [PH_TONE_STRONG] = "1",
                                        [PH_TONE_GOOD] = "32",
                                        [PH_TONE_DOUBT] = "33",
                                        [PH_TONE_BAD] = "1;31"};
    if (terminal->colour && codes[tone] && text[strspn(text, " ")])
        g_string_append_printf(out, "\x1b[%sm%s\x1b[0m", codes[tone], text);
    else
        g_string_append(out, text);
}

static char *printable_text(const PhSpan *span)
{
    if (ph_span_is_empty(span))
        return g_strdup("");
    g_autofree char *text = ph_text_printable(span->text);
    return span->kind == PH_SPAN_QUOTED ? g_strdup_printf("`%s`", text) : g_steal_pointer(&text);
}

/* Fills lines with words, each of which may be made of parts of several spans. */
typedef struct {
    const Terminal *terminal;
    size_t margin; /* where a further line starts */
    size_t column; /* after the last word that was placed */
    size_t spaces; /* between that word and the next */
    bool started;
    GString *word;
    size_t word_width;
} Paragraph;

static void place_word(Paragraph *paragraph)
{
    GString *out = paragraph->terminal->out;
    if (paragraph->word->len == 0)
        return;
    paragraph->column += paragraph->spaces + paragraph->word_width;
    if (paragraph->started && paragraph->column > paragraph->terminal->width) {
        end_line(out);
        paragraph->spaces = paragraph->margin;
        paragraph->column = paragraph->margin + paragraph->word_width;
    }
    pad(out, paragraph->spaces);
    g_string_append(out, paragraph->word->str);
    g_string_truncate(paragraph->word, 0);
    paragraph->spaces = paragraph->word_width = 0;
    paragraph->started = true;
}

/* No line ends between a number and what it counts. */
static bool is_number(const char *word)
{
    return g_ascii_isdigit(word[*word == '(']) && word[strspn(word, "(0123456789.")] == '\0';
}

static void add_span(Paragraph *paragraph, const PhSpan *span)
{
    g_autofree char *text = printable_text(span);
    for (char *rest = text; rest;) {
        const char *part = strsep(&rest, span->kind == PH_SPAN_PROSE ? " " : "");
        paint(paragraph->terminal, paragraph->word, part, span->tone);
        paragraph->word_width += ph_text_width(part);
        if (rest && is_number(part) && g_ascii_isalpha(*rest)) {
            g_string_append_c(paragraph->word, ' ');
            paragraph->word_width++;
        } else if (rest) {
            place_word(paragraph);
            paragraph->spaces++;
        }
    }
}

/* Goes on from `column`. A word that is wider than the window sticks out, as it may be an id. */
static void write_wrapped(const Terminal *terminal, PhSpans line, size_t column, size_t margin)
{
    g_autoptr(GString) word = g_string_new(NULL);
    Paragraph paragraph = {.terminal = terminal, .margin = margin, .column = column, .word = word};
    for (size_t i = 0; i < line.count; i++)
        add_span(&paragraph, &line.spans[i]);
    place_word(&paragraph);
    end_line(terminal->out);
}

static void write_line(const Terminal *terminal, const PhBlock *block, size_t indent)
{
    pad(terminal->out, indent);
    if (!block->label) {
        write_wrapped(terminal, block->line, indent, indent + INDENT);
        return;
    }
    paint(terminal, terminal->out, block->label, PH_TONE_QUIET);
    pad(terminal->out, LABEL_WIDTH - MIN(strlen(block->label), LABEL_WIDTH - 1));
    write_wrapped(terminal, block->line, indent + LABEL_WIDTH, indent + LABEL_WIDTH + INDENT);
}

static void write_drawing(const Terminal *terminal, PhSpans row, size_t indent)
{
    pad(terminal->out, indent);
    for (size_t i = 0; i < row.count; i++) {
        g_autofree char *text = printable_text(&row.spans[i]);
        paint(terminal, terminal->out, text, row.spans[i].tone);
    }
    end_line(terminal->out);
}

static size_t span_width(const PhSpan *span)
{
    g_autofree char *text = printable_text(span);
    return ph_text_width(text);
}

/* The width that each column needs, or 0 for an empty one. */
static size_t *measure_columns(const PhTable *table)
{
    size_t *widths = g_new0(size_t, table->column_count);
    for (size_t column = 0; column < table->column_count; column++) {
        for (size_t row = 0; row < ph_table_rows(table); row++) {
            const size_t width = span_width(ph_table_cell(table, row, column));
            widths[column] = MAX(widths[column], width);
        }
        const size_t heading = span_width(&PH_PLAIN(table->columns[column].heading));
        if (widths[column] > 0)
            widths[column] = MAX(widths[column], heading);
    }
    return widths;
}

static size_t gap_before(const PhTableColumn *column)
{
    return column->attached ? 1 : GAP;
}

static size_t capped(const PhTableColumn *column, size_t width, size_t cap)
{
    if (column->fit == PH_FIT_WHOLE)
        return width;
    return MIN(width, column->fit == PH_FIT_OWN_LINE ? cap : MAX(cap, NARROWEST_WIDTH));
}

/* The table's width if no column that may be cut were wider than `cap`. */
static size_t table_width(const PhTable *table, const size_t *widths, size_t cap)
{
    size_t total = 0;
    for (size_t i = 0; i < table->column_count; i++)
        if (widths[i] > 0)
            total += (total ? gap_before(&table->columns[i]) : 0) +
                     capped(&table->columns[i], widths[i], cap);
    return total;
}

static void fit_columns(const PhTable *table, size_t *widths, size_t room)
{
    if (table_width(table, widths, SIZE_MAX) <= room)
        return;
    for (PhSpare spare = PH_SPARE_FIRST; spare > PH_SPARE_NEVER; spare--) {
        const size_t least = room >= ROOMY_WIDTH ? HANGING_WIDTH : NARROWEST_WIDTH;
        if (table_width(table, widths, spare > PH_SPARE_LATE ? READABLE_WIDTH : least) <= room)
            break;
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].spare == spare)
                widths[i] = 0;
    }
    size_t cap = MAX(room, HANGING_WIDTH);
    while (cap > HANGING_WIDTH && table_width(table, widths, cap) > room)
        cap--;
    for (size_t i = 0; i < table->column_count; i++)
        widths[i] = capped(&table->columns[i], widths[i], cap);
}

static void write_cell(const Terminal *terminal, const PhTableColumn *column, const PhSpan *cell,
                       size_t width)
{
    g_autofree char *whole = printable_text(cell);
    const size_t tail = column->fit == PH_FIT_CUT_START    ? width - 1
                        : column->fit == PH_FIT_CUT_MIDDLE ? width / 2
                                                           : 0;
    g_autofree char *text = ph_text_cut(whole, width, tail);
    const size_t blank = width - ph_text_width(text);
    pad(terminal->out, column->right ? blank : 0);
    paint(terminal, terminal->out, text, cell->tone);
    pad(terminal->out, column->right ? 0 : blank);
}

static void write_row(const Terminal *terminal, const PhTable *table, const PhSpan *cells,
                      const size_t *widths, size_t indent)
{
    const bool hangs =
        table->columns[0].fit == PH_FIT_OWN_LINE && widths[0] > 0 && span_width(cells) > widths[0];
    if (hangs)
        write_drawing(terminal, (PhSpans){cells, 1}, indent);
    bool first = true;
    for (size_t i = 0; i < table->column_count; i++) {
        if (widths[i] == 0)
            continue;
        pad(terminal->out, first ? indent : gap_before(&table->columns[i]));
        write_cell(terminal, &table->columns[i], hangs && i == 0 ? &PH_PLAIN("") : &cells[i],
                   widths[i]);
        first = false;
    }
    end_line(terminal->out);
}

static void write_table(const Terminal *terminal, const PhTable *table, size_t indent)
{
    g_autofree size_t *widths = measure_columns(table);
    g_autofree PhSpan *headings = g_new(PhSpan, table->column_count);
    indent += table->nested ? LABEL_WIDTH : 0;
    fit_columns(table, widths, terminal->width - MIN(indent, terminal->width));
    for (size_t i = 0; i < table->column_count; i++) {
        const PhSpan heading = PH_QUIET(table->columns[i].heading);
        headings[i] = span_width(&heading) <= widths[i] || table->columns[i].fit == PH_FIT_OWN_LINE
                          ? heading
                          : PH_PLAIN("");
    }
    write_row(terminal, table, headings, widths, indent);
    for (size_t row = 0; row < ph_table_rows(table); row++)
        write_row(terminal, table, ph_table_cell(table, row, 0), widths, indent);
}

static void write_section(const Terminal *terminal, const PhSection *section)
{
    const bool titled = section->title.count > 0;
    const size_t indent = titled && section->kind != PH_SECTION_ANSWER ? INDENT : 0;
    if (titled)
        write_wrapped(terminal, section->title, 0, indent + INDENT);
    for (guint i = 0; i < section->blocks->len; i++) {
        const PhBlock *block = &g_array_index(section->blocks, PhBlock, i);
        if (block->kind == PH_BLOCK_TABLE)
            write_table(terminal, block->table, indent);
        else if (block->kind == PH_BLOCK_DRAWING)
            write_drawing(terminal, block->line, indent);
        else
            write_line(terminal, block, indent);
    }
}

void ph_terminal_write(GString *out, const PhDocument *document, const PhRenderOptions *options)
{
    const Terminal terminal = {out, options->colour, options->width ? options->width : SIZE_MAX};
    for (guint i = 0; i < document->sections->len; i++) {
        if (i > 0)
            g_string_append_c(out, '\n');
        write_section(&terminal, &g_array_index(document->sections, PhSection, i));
    }
}
