/* Filling a database through the library, and looking into it past the library. */
#pragma once

#include "sandbox.h"

#include "perfhist/store.h"

#define STORED_BENCHMARKS 3

char *sandbox_path(const Sandbox *box, const char *name);

/* Ingests invented runs of "case0" and on, each with a profile, at the labels "c`first`" and on. */
bool stored_ingest(PhStore *store, int first, int count, GError **error);
/* The same into a file, which is made if need be. */
void stored_create(const char *path, int first, int count);

/* Runs SQL on a connection of its own, and gives a line for each row, with | between cells. */
char *stored_query(const char *path, const char *sql);
void check_query(const char *path, const char *sql, const char *wanted, const char *file, int line);
#define assert_query(path, sql, wanted) check_query(path, sql, wanted, __FILE__, __LINE__)
