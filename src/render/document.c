#include "document.h"

static void clear_block(void *data)
{
    const PhBlock *block = data;
    if (block->table)
        g_array_unref(block->table->cells);
}

static void clear_section(void *data)
{
    g_array_unref(((PhSection *)data)->blocks);
}

PhDocument *ph_document_new(const char *commit_url)
{
    PhDocument *document = g_new(PhDocument, 1);
    *document =
        (PhDocument){ph_arena_new(), g_array_new(FALSE, FALSE, sizeof(PhSection)), commit_url};
    g_array_set_clear_func(document->sections, clear_section);
    return document;
}

void ph_document_free(PhDocument *document)
{
    g_array_unref(document->sections);
    ph_arena_free(document->arena);
    g_free(document);
}

static PhSpans keep_line(PhDocument *document, PhSpans line)
{
    line.spans = ph_arena_take(document->arena, g_memdup2(line.spans, line.count * sizeof(PhSpan)));
    return line;
}

void ph_document_section(PhDocument *document, PhSectionKind kind, PhSpans title)
{
    const PhSection section = {kind, keep_line(document, title),
                               g_array_new(FALSE, FALSE, sizeof(PhBlock))};
    g_array_set_clear_func(section.blocks, clear_block);
    g_array_append_val(document->sections, section);
}

static void add_block(PhDocument *document, PhBlock block)
{
    GArray *sections = document->sections;
    g_assert(sections->len > 0);
    g_array_append_val(g_array_index(sections, PhSection, sections->len - 1).blocks, block);
}

void ph_document_line(PhDocument *document, const char *label, PhSpans line)
{
    add_block(document, (PhBlock){PH_BLOCK_LINE, label, keep_line(document, line), NULL});
}

void ph_document_text(PhDocument *document, const char *label, const char *text)
{
    if (text && *text)
        ph_document_line(document, label, PH_LINE(PH_PLAIN(text)));
}

void ph_document_drawing(PhDocument *document, PhSpans row)
{
    add_block(document, (PhBlock){PH_BLOCK_DRAWING, NULL, keep_line(document, row), NULL});
}

PhTable *ph_document_table(PhDocument *document, const PhTableColumn *columns, size_t count)
{
    PhTable *table = ph_arena_alloc(document->arena, PhTable, 1);
    *table = (PhTable){ph_arena_take(document->arena, g_memdup2(columns, count * sizeof *columns)),
                       count, g_array_new(FALSE, FALSE, sizeof(PhSpan))};
    add_block(document, (PhBlock){.kind = PH_BLOCK_TABLE, .table = table});
    return table;
}

void ph_table_add(PhTable *table, PhSpans cells)
{
    g_array_append_vals(table->cells, cells.spans, (guint)cells.count);
}

size_t ph_table_rows(const PhTable *table)
{
    return table->cells->len / table->column_count;
}

const PhSpan *ph_table_cell(const PhTable *table, size_t row, size_t column)
{
    return &g_array_index(table->cells, PhSpan, row * table->column_count + column);
}

bool ph_table_uses(const PhTable *table, size_t column)
{
    for (size_t row = 0; row < ph_table_rows(table); row++)
        if (!ph_span_is_empty(ph_table_cell(table, row, column)))
            return true;
    return false;
}
