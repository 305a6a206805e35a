/* Watches a table's rows for two signs that its history would not be the one that was meant. */
#pragma once

#include "gather.h"

typedef struct PhTableDoubts PhTableDoubts;

PhTableDoubts *ph_table_doubts_new(void);
void ph_table_doubts_free(PhTableDoubts *doubts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhTableDoubts, ph_table_doubts_free)

/*
 * Takes a cell that is no part of its row's benchmark. Rows with an equal `key` are stored as
 * repeats, which is doubtful if they differ in that column. Returns whether they do.
 */
bool ph_table_doubts_cell_differs(PhTableDoubts *doubts, const char *key, size_t position,
                                  const char *cell);

/* Takes each row's commit and date, in the order of the rows. */
void ph_table_doubts_note_commit(PhTableDoubts *doubts, const PhTableRow *row);

/* Warns if the commits take their order from the rows, and those may not be oldest first. */
void ph_table_doubts_warn_of_order(const PhTableDoubts *doubts, PhReading *reading);
