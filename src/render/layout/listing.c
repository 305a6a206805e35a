/* What is stored, as plain tables. */
#include "layout.h"

#include "perfhist/text.h"

/* What a narrow window does without, by a column's key. Names and ids stay whole, to be copied. */
static const PhTableColumn dispensable[] = {
    {"cpu", .fit = PH_FIT_CUT_END, .spare = PH_SPARE_FIRST},
    {"job", .spare = PH_SPARE_FIRST},
    {"first", .spare = PH_SPARE_FIRST},
    {"values", .spare = PH_SPARE_EARLY},
    {"branch", .spare = PH_SPARE_EARLY},
    {"branches", .spare = PH_SPARE_EARLY},
    {"batch", .spare = PH_SPARE_LATE},
    {"format", .spare = PH_SPARE_LATE},
    {"files", .fit = PH_FIT_CUT_MIDDLE, .spare = PH_SPARE_LATE},
    {"file", .fit = PH_FIT_CUT_MIDDLE, .spare = PH_SPARE_LATE},
    {"date", .spare = PH_SPARE_LAST},
    {"ingested", .spare = PH_SPARE_LAST},
    {"last", .spare = PH_SPARE_EARLY},
    {"subject", .fit = PH_FIT_CUT_END},
    {"outcome", .fit = PH_FIT_CUT_END},
    {"excluded", .fit = PH_FIT_CUT_END},
};

static char *heading_of(PhArena *arena, const char *key)
{
    return g_strdelimit(ph_arena_take(arena, g_strdup(key)), "_", ' ');
}

static PhTableColumn column_of(PhArena *arena, const PhColumn *column, bool is_first)
{
    PhTableColumn shown = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(dispensable); i++)
        if (g_str_equal(dispensable[i].heading, column->key))
            shown = dispensable[i];
    /* What a table lists stays, however narrow the window. */
    if (is_first && shown.fit == PH_FIT_WHOLE)
        shown = (PhTableColumn){.fit = g_str_equal(column->key, "benchmark") ? PH_FIT_OWN_LINE
                                                                             : PH_FIT_WHOLE};
    shown.heading = heading_of(arena, column->key);
    shown.right = column->kind == PH_CELL_COUNT || column->kind == PH_CELL_VALUE;
    return shown;
}

/* "2020-01-31 23:59", in UTC. */
static const char *say_minute(PhArena *arena, int64_t date)
{
    char *text =
        ph_arena_take(arena, g_strndup(ph_date_format(date).text, strlen("2020-01-31T23:59")));
    return g_strdelimit(text, "T", ' ');
}

static PhSpan span_of(PhArena *arena, PhCellKind kind, const PhCell *cell)
{
    switch (kind) {
    case PH_CELL_COMMIT:
        return PH_LITERAL(cell->text ? ph_arena_take(arena, ph_text_short_commit(cell->text))
                                     : NULL,
                          PH_TONE_PLAIN);
    case PH_CELL_COUNT:
        return PH_PLAIN(ph_arena_copy(arena, ph_number_format(cell->number).text));
    case PH_CELL_DATE:
        return PH_PLAIN(say_minute(arena, cell->number.whole));
    case PH_CELL_VALUE:
        return PH_PLAIN(ph_arena_copy(
            arena, ph_text_quantity(ph_number_to_double(cell->number), cell->text ? cell->text : "")
                       .text));
    default:
        return PH_PLAIN(cell->text);
    }
}

static void add_listing(PhDocument *document, const PhListing *listing)
{
    PhArena *arena = document->arena;
    char *title = heading_of(arena, listing->key);
    *title = g_ascii_toupper(*title);
    ph_document_section(
        document, PH_SECTION_OPEN,
        PH_LINE(PH_PROSE(title, PH_TONE_STRONG), PH_PLAIN(listing->row_count ? "" : ": none")));
    if (listing->row_count == 0)
        return;
    PhTableColumn *columns = ph_arena_alloc(arena, PhTableColumn, listing->column_count);
    for (size_t i = 0; i < listing->column_count; i++)
        columns[i] = column_of(arena, &listing->columns[i], i == 0);
    PhTable *table = ph_document_table(document, columns, listing->column_count);
    const PhCell *cell = listing->cells;
    for (size_t row = 0; row < listing->row_count; row++) {
        for (size_t i = 0; i < listing->column_count; i++) {
            const PhSpan span = span_of(arena, listing->columns[i].kind, cell++);
            ph_table_add(table, PH_LINE(span));
        }
    }
}

PhDocument *ph_layout_listings(const PhListing *listings, size_t count)
{
    PhDocument *document = ph_document_new(NULL);
    for (size_t i = 0; i < count; i++)
        add_listing(document, &listings[i]);
    return document;
}

/* The value is exact, unlike those of a report. */
static void add_value(PhArena *arena, PhTable *table, const PhValue *value)
{
    const PhNumberText deviation = ph_number_format(ph_number_real(value->deviation));
    ph_table_add(table,
                 PH_LINE(PH_PLAIN(value->metric),
                         PH_PLAIN(ph_arena_copy(arena, ph_number_format(value->number).text)),
                         PH_PLAIN(value->unit),
                         PH_PLAIN(value->deviation ? ph_arena_copy(arena, deviation.text) : NULL),
                         PH_PLAIN(value->running < 1 ? ph_say_share(arena, value->running) : NULL),
                         PH_PLAIN(value->setup)));
}

PhDocument *ph_layout_run(const PhRun *run)
{
    static const PhTableColumn columns[] = {
        {"metric"},
        {"value", .right = true},
        {.attached = true},
        {"deviation", .right = true},
        {"running", .right = true},
        {"setup"},
    };
    PhDocument *document = ph_document_new(NULL);
    PhArena *arena = document->arena;
    ph_document_section(document, PH_SECTION_OPEN,
                        PH_LINE(PH_LITERAL(run->benchmark, PH_TONE_STRONG)));
    ph_document_line(document, "commit",
                     PH_LINE(PH_PLAIN(run->commit), PH_PLAIN(" "), PH_PLAIN(run->subject)));
    ph_document_text(document, "date", ph_arena_copy(arena, ph_date_format(run->date).text));
    ph_document_text(document, "branch", run->branch);
    ph_document_text(document, "machine", run->machine);
    ph_document_text(document, "cpu", run->cpu);
    ph_document_text(document, "batch", run->batch);
    ph_document_text(document, "run", run->id);
    if (run->repeats != 1)
        ph_document_text(document, "repeats",
                         run->repeats ? ph_arena_printf(arena, "%u", run->repeats) : "unknown");
    ph_document_text(document, "excluded", run->excluded);
    PhTable *table = ph_document_table(document, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < run->values->len; i++)
        add_value(arena, table, &g_array_index(run->values, PhValue, i));
    return document;
}
