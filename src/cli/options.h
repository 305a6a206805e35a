/* Every option, declared once for the parser, --help, the manual and the completions. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    PH_OPTION_END, /* ends a command's list */
    PH_OPTION_AGAIN,
    PH_OPTION_ALL,
    PH_OPTION_ALLOW_ANCESTOR,
    PH_OPTION_ALLOW_MISSING,
    PH_OPTION_BEFORE,
    PH_OPTION_BENCHMARK_GLOB,
    PH_OPTION_BENCHMARK_NAME,
    PH_OPTION_BENCHMARK_RUN,
    PH_OPTION_BRANCH_FOLLOWED,
    PH_OPTION_BRANCH_NAME,
    PH_OPTION_CHECK,
    PH_OPTION_COLOR,
    PH_OPTION_COLUMN,
    PH_OPTION_COMMIT_NAME,
    PH_OPTION_COMMIT_SELECTED,
    PH_OPTION_CPU,
    PH_OPTION_DATE,
    PH_OPTION_DB,
    PH_OPTION_DRY_RUN,
    PH_OPTION_FORMAT,
    PH_OPTION_HELP,
    PH_OPTION_INPUT_FORMAT,
    PH_OPTION_JOB,
    PH_OPTION_MACHINE_NAME,
    PH_OPTION_MACHINE_PUSHED,
    PH_OPTION_MACHINE_SELECTED,
    PH_OPTION_MACHINES,
    PH_OPTION_MEASURE,
    PH_OPTION_METRIC,
    PH_OPTION_MIN_CHANGE,
    PH_OPTION_NEW,
    PH_OPTION_NO_CREATE,
    PH_OPTION_NOTE,
    PH_OPTION_OLDER_THAN,
    PH_OPTION_OUTPUT,
    PH_OPTION_REASON,
    PH_OPTION_REMOTE,
    PH_OPTION_REPLACE,
    PH_OPTION_ROUNDS,
    PH_OPTION_RUN,
    PH_OPTION_SHARD,
    PH_OPTION_STEPS,
    PH_OPTION_SUITE,
    PH_OPTION_TIME_LIMIT_COMMAND,
    PH_OPTION_TIME_LIMIT_EXPERIMENT,
    PH_OPTION_UNDO,
    PH_OPTION_YES,
    PH_OPTION_COUNT,
} PhOptionId;

/* What was given; NULL or FALSE otherwise. */
typedef struct {
    char *benchmark, *branch, *color, *commit, *cpu, *date, *db, *format, *input_format, *machine;
    char *before, *machines, *min_change, *note, *older_than, *output, *reason;
    char *measure, *rounds, *shard, *steps, *time_limit;
    char *job, *remote, *suite;
    gboolean replace;
    GStrv benchmarks, columns, metrics, operands;
    gboolean all, allow_ancestor, allow_missing, check, dry_run, help, no_create, undo, yes;
    gboolean again, only_new, run;
    bool has_separator; /* the command line has a -- */
    unsigned words_after_separator;
} PhOptions;

typedef enum {
    PH_TAKES_NOTHING,
    PH_TAKES_TEXT,  /* which must be UTF-8 and not empty */
    PH_TAKES_TEXTS, /* the same, and may be repeated */
    PH_TAKES_PATH,
} PhTakes;

typedef struct {
    const char *name;
    const char *placeholder; /* for its argument; NULL for a flag */
    const char *help;
    size_t offset; /* in PhOptions */
    PhTakes takes;
    char letter; /* or 0 */
} PhOption;

const PhOption *ph_option(PhOptionId id);

/* `argv` starts with the command's name and ends in NULL. --help is always taken. */
bool ph_options_parse(const PhOptionId *accepted, char **argv, PhOptions *options, GError **error);
void ph_options_clear(PhOptions *options);
