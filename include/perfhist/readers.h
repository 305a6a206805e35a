/* Bytes to runs. */
#pragma once

#include "perfhist/error.h"
#include "perfhist/limits.h"
#include "perfhist/run.h"

/* A file being read, once and from its start. */
typedef struct PhInput PhInput;

/* "-" is standard input. */
PhInput *ph_input_open(const char *path, GError **error);
/* The files, which end in NULL, one after the other. Each is opened when it is reached. */
PhInput *ph_input_join(const char *name, const char *const *paths);
/* Copies the bytes. */
PhInput *ph_input_new(const char *name, const void *bytes, size_t length);
void ph_input_free(PhInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhInput, ph_input_free)

/* Replaces PH_MAX_FILE_BYTES as the size past which the input is refused. */
void ph_input_set_limit(PhInput *input, int64_t bytes);

/* What messages call it. */
const char *ph_input_name(const PhInput *input);
/* The number of the line last read, from 1. */
size_t ph_input_line(const PhInput *input);

/* Receives a line without its ending. It may change the line, and must not keep it. */
typedef bool (*PhLineFunc)(char *line, void *data, GError **error);

/* Lines end in LF, CRLF or CR. An error from `func` gets "FILE:LINE: " in front. */
bool ph_input_each_line(PhInput *input, PhLineFunc func, void *data, GError **error);

/*
 * With --separate-threads=yes, callgrind leaves its output file empty, and writes PATH-01, PATH-02
 * and so on. These are the paths of those files, ending in NULL; or NULL if `path` has none.
 */
GStrv ph_callgrind_thread_files(const char *path);
#define PH_LONE_THREAD_WARNING                                                                     \
    "this is only one of its run's threads; give all their files together, and they add up"

/* Remembers where each benchmark's name came from, over the inputs of one command. */
typedef struct PhNamesakes PhNamesakes;

PhNamesakes *ph_namesakes_new(void);
void ph_namesakes_free(PhNamesakes *namesakes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhNamesakes, ph_namesakes_free)

typedef struct PhFormat PhFormat;

/* One input on its way to its caller. */
typedef struct {
    PhInput *input;
    PhRunFunc on_run;
    void *data;
    const PhWarnings *warnings;

    /* What the caller may add. */
    const char *source_root;    /* the repository's top, which profiles' paths are relative to */
    const char *const *columns; /* "TITLE=ROLE" for a table's columns, ending in NULL */
    PhNamesakes *namesakes;     /* shared with the inputs that are stored with this one */
    const char *default_name;   /* that the caller gives to runs without one */
    bool name_is_given;         /* the user chose that name */
    bool dates_may_be_commits;  /* the runs are to be stored, and the user named no commit */
    bool format_is_given;       /* the user chose the format, and so to skip other tools' results */

    /* Kept by ph_read(). */
    const PhFormat *format;
    size_t runs; /* handed over so far */
    size_t nameless_runs;
    size_t warning_count;
    bool is_table; /* which may hold any number of runs */
    bool has_future_date;
    char origin[PH_MAX_NAME_BYTES]; /* see ph_reading_set_origin() */
} PhReading;

struct PhFormat {
    const char *name;    /* for --input-format */
    const char *summary; /* for --help and messages: "perf stat, in its human, -x or -j form" */
    /* `head` is the input's start, perhaps cut in mid-line, and NUL-terminated. */
    bool (*recognise)(const char *head);
    bool (*read)(PhReading *reading, GError **error);
    bool may_be_empty; /* its files come as a set, of which one may have no runs */
};

/* Ends in NULL. */
const PhFormat *const *ph_formats(void);
const PhFormat *ph_format_named(const char *name, GError **error);
/* By content. Consumes nothing. */
const PhFormat *ph_format_detect(PhInput *input, GError **error);

/* Hands over every run. An input without runs is usually an error. Errors name the input. */
bool ph_read(const PhFormat *format, PhReading *reading, GError **error);
