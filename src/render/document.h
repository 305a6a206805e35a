/*
 * What a reader sees, in order, without any format's syntax: sections of lines, tables and
 * drawings. layout/ builds a document from a result, and the terminal and Markdown each write it
 * their way. All text is plain, and is borrowed from the result or lives in the document's arena.
 */
#pragma once

#include "answer.h"

typedef enum {
    PH_SPAN_PROSE,   /* a line may break at its spaces */
    PH_SPAN_PHRASE,  /* kept together, as a number and its unit are */
    PH_SPAN_LITERAL, /* a name, id or command: kept together, and set as code */
    PH_SPAN_QUOTED,  /* a literal within a sentence, in backticks where nothing else marks it */
} PhSpanKind;

typedef struct {
    const char *text; /* NULL is the same as empty */
    PhTone tone;
    PhSpanKind kind;
    const PhCommit *commit; /* that it links to; or NULL */
} PhSpan;

#define PH_PROSE(text, tone) ((PhSpan){text, tone, PH_SPAN_PROSE, NULL})
#define PH_PHRASE(text, tone) ((PhSpan){text, tone, PH_SPAN_PHRASE, NULL})
#define PH_LITERAL(text, tone) ((PhSpan){text, tone, PH_SPAN_LITERAL, NULL})
#define PH_QUOTED(text) ((PhSpan){text, PH_TONE_PLAIN, PH_SPAN_QUOTED, NULL})
#define PH_COMMIT(commit) ((PhSpan){(commit)->short_id, PH_TONE_PLAIN, PH_SPAN_LITERAL, commit})
#define PH_PLAIN(text) PH_PROSE(text, PH_TONE_PLAIN)
#define PH_QUIET(text) PH_PROSE(text, PH_TONE_QUIET)

typedef struct {
    const PhSpan *spans;
    size_t count;
} PhSpans;

/* Lasts to the end of the enclosing block; a document copies what it is given. */
#define PH_LINE(...) ((PhSpans){(PhSpan[]){__VA_ARGS__}, G_N_ELEMENTS(((PhSpan[]){__VA_ARGS__}))})

/* What a narrow window does to a cell that is too wide. */
typedef enum {
    PH_FIT_WHOLE,
    PH_FIT_CUT_START,
    PH_FIT_CUT_END,
    PH_FIT_CUT_MIDDLE,
    PH_FIT_OWN_LINE, /* for the first column: the rest of the row goes on the next line */
} PhCellFit;

/* When a narrow window leaves a column out. Before the last two, it narrows the others fully. */
typedef enum {
    PH_SPARE_NEVER,
    PH_SPARE_LAST,
    PH_SPARE_LATE,
    PH_SPARE_EARLY,
    PH_SPARE_FIRST,
} PhSpare;

/* A column in which every cell is empty is left out. */
typedef struct {
    const char *heading;
    bool right;    /* aligned to the right */
    bool attached; /* it goes on from the column before, as a spread does from its centre */
    PhCellFit fit;
    PhSpare spare;
} PhTableColumn;

typedef struct {
    PhTableColumn *columns;
    size_t column_count;
    GArray *cells; /* PhSpan, row after row */
    bool nested;   /* it belongs to the labelled line before it */
} PhTable;

typedef enum { PH_BLOCK_LINE, PH_BLOCK_DRAWING, PH_BLOCK_TABLE } PhBlockKind;

typedef struct {
    PhBlockKind kind;
    const char *label; /* of a line: a word before it, "" to go on under the last, or NULL */
    PhSpans line;      /* a drawing is one block for each of its rows */
    PhTable *table;
} PhBlock;

typedef enum {
    PH_SECTION_ANSWER, /* what comes first */
    PH_SECTION_OPEN,
    PH_SECTION_DETAIL, /* folded where the format can fold, and the first to be left out */
} PhSectionKind;

typedef struct {
    PhSectionKind kind;
    PhSpans title;  /* may be empty */
    GArray *blocks; /* PhBlock */
} PhSection;

typedef struct {
    PhArena *arena;
    GArray *sections;       /* PhSection */
    const char *commit_url; /* or NULL */
} PhDocument;

PhDocument *ph_document_new(const char *commit_url);
void ph_document_free(PhDocument *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhDocument, ph_document_free)

/* Starts a section, to which the functions below add. */
void ph_document_section(PhDocument *document, PhSectionKind kind, PhSpans title);
void ph_document_line(PhDocument *document, const char *label, PhSpans line);
/* A line of plain prose, unless `text` is NULL or empty. */
void ph_document_text(PhDocument *document, const char *label, const char *text);
void ph_document_drawing(PhDocument *document, PhSpans row);
PhTable *ph_document_table(PhDocument *document, const PhTableColumn *columns, size_t count);

/* Adds cells, which fill the rows in order. */
void ph_table_add(PhTable *table, PhSpans cells);
size_t ph_table_rows(const PhTable *table);
const PhSpan *ph_table_cell(const PhTable *table, size_t row, size_t column);
bool ph_table_uses(const PhTable *table, size_t column);

static inline bool ph_span_is_empty(const PhSpan *span)
{
    return !span->text || !*span->text;
}
