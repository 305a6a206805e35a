/* Reads text or a fixture as `ingest` would, and keeps all that came of it. */
#pragma once

#include "perfhist/readers.h"

typedef struct {
    const char *format; /* the name of the one recognised; or NULL */
    GPtrArray *runs;    /* PhRun */
    GString *warnings;  /* one a line */
    char *error;        /* or NULL */
} Read;

/* Messages call it "input". */
Read *read_text(const char *text);
/* Tests run in the project's root. */
Read *read_file(const char *path);
void read_free(Read *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Read, read_free)

/* These fail the test where there is no such run or value. */
const PhRun *run_at(const Read *result, size_t index);
const PhValue *value_of(const PhRun *run, const char *metric);
double number_of(const PhRun *run, const char *metric);
