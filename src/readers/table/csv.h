/* Lines to records of cells, as RFC 4180 describes them and with any delimiter. */
#pragma once

#include "perfhist/error.h"

typedef struct {
    char delimiter;
    char **cells; /* of the finished record; valid until the next line is added */
    size_t count; /* of cells */
    size_t capacity;
    GString *pending; /* the lines so far of a record that has a line break in quotes */
    bool in_quotes;   /* so the record goes on in the next line */
} PhCsv;

PhCsv *ph_csv_new(char delimiter);
void ph_csv_free(PhCsv *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhCsv, ph_csv_free)

/*
 * Finishes a record, unless it leaves `in_quotes` set. Cells lose their quotes, the spaces outside
 * them, and the apostrophe that guards a formula. They may point into `line`, which is changed.
 */
bool ph_csv_add_line(PhCsv *csv, char *line, const char *ending, GError **error);

/* The number of cells up to the last one that is not empty. */
size_t ph_csv_width(const PhCsv *csv);
