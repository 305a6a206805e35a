#include "options.h"

#include "perfhist/error.h"
#include "perfhist/run.h"
#include "perfhist/text.h"

#define FLAG(field) offsetof(PhOptions, field), PH_TAKES_NOTHING
#define TEXT(field) offsetof(PhOptions, field), PH_TAKES_TEXT
#define TEXTS(field) offsetof(PhOptions, field), PH_TAKES_TEXTS
#define PATH(field) offsetof(PhOptions, field), PH_TAKES_PATH

static const PhOption table[PH_OPTION_COUNT] = {
    [PH_OPTION_AGAIN] = {"again", NULL, "also measure commits that have results or failed to build",
                         FLAG(again)},
    [PH_OPTION_ALL] = {"all", NULL, "show in full the lists that are otherwise cut short",
                       FLAG(all)},
    [PH_OPTION_ALLOW_ANCESTOR] = {"allow-ancestor", NULL,
                                  "let --check judge the nearest measured ancestor",
                                  FLAG(allow_ancestor)},
    [PH_OPTION_ALLOW_MISSING] = {"allow-missing", NULL,
                                 "let --check pass if a benchmark is missing", FLAG(allow_missing)},
    [PH_OPTION_BEFORE] = {"before", "REV", "accept every open regression up to and including REV",
                          TEXT(before)},
    [PH_OPTION_BENCHMARK_GLOB] = {"benchmark", "GLOB", "only these benchmarks; may be repeated",
                                  TEXTS(benchmarks), 'b'},
    [PH_OPTION_BENCHMARK_NAME] = {"benchmark", "NAME",
                                  "the benchmark's name, if the input has none (default: the "
                                  "file's name without its extension)",
                                  TEXT(benchmark), 'b'},
    [PH_OPTION_BENCHMARK_RUN] =
        {"benchmark", "NAME",
         "the name for COMMAND's results, or a glob that picks benchmarks from the settings",
         TEXTS(benchmarks), 'b'},
    [PH_OPTION_BRANCH_FOLLOWED] = {"branch", "NAME",
                                   "follow this branch (default: the current one)", TEXT(branch)},
    [PH_OPTION_BRANCH_NAME] = {"branch", "NAME",
                               "the branch to store under (default: the current one)",
                               TEXT(branch)},
    [PH_OPTION_CHECK] = {"check", NULL, "exit 1 on a regression, and 2 if results are missing",
                         FLAG(check)},
    [PH_OPTION_COLOR] = {"color", "WHEN", "colour the output", TEXT(color)},
    [PH_OPTION_COLUMN] = {"column", "TITLE=ROLE", "what a table's column holds; may be repeated",
                          TEXTS(columns)},
    [PH_OPTION_COMMIT_NAME] = {"commit", "REV", "the revision or label measured (default: HEAD)",
                               TEXT(commit)},
    [PH_OPTION_COMMIT_SELECTED] = {"commit", "REV", "only this commit", TEXT(commit)},
    [PH_OPTION_CPU] = {"cpu", "MODEL", "the CPU's model, if the input has none", TEXT(cpu)},
    [PH_OPTION_DATE] = {"date", "DATE", "when the results were measured", TEXT(date)},
    [PH_OPTION_DB] = {"db", "FILE", "the database (default: $PERFHIST_DB, else perfhist.db)",
                      PATH(db)},
    [PH_OPTION_DRY_RUN] = {"dry-run", NULL, "show what would be done, and change nothing",
                           FLAG(dry_run), 'n'},
    [PH_OPTION_FORMAT] = {"format", "FORMAT", "the output format", TEXT(format), 'f'},
    [PH_OPTION_HELP] = {"help", NULL, "show this help", FLAG(help), 'h'},
    [PH_OPTION_INPUT_FORMAT] = {"input-format", "FORMAT",
                                "read the input as this format, whatever it looks like",
                                TEXT(input_format)},
    [PH_OPTION_JOB] = {"job", "NAME", "the CI job (default: from the CI's variables)", TEXT(job)},
    [PH_OPTION_MACHINE_NAME] =
        {"machine", "NAME",
         "the machine to store under (default: the machine setting, else 'default')", TEXT(machine),
         'm'},
    [PH_OPTION_MACHINE_PUSHED] = {"machine", "NAME", "send this machine's results too",
                                  TEXT(machine), 'm'},
    [PH_OPTION_MACHINE_SELECTED] = {"machine", "NAME", "only this machine", TEXT(machine), 'm'},
    [PH_OPTION_MACHINES] = {"machines", "A,B", "compare machine B with machine A, at one commit",
                            TEXT(machines)},
    [PH_OPTION_MEASURE] = {"measure", "METHODS",
                           "perf, clock or cachegrind (default: perf, else clock)", TEXT(measure)},
    [PH_OPTION_METRIC] = {"metric", "GLOB", "metrics or figures, such as ipc; may be repeated",
                          TEXTS(metrics)},
    [PH_OPTION_MIN_CHANGE] = {"min-change", "PERCENT",
                              "the smallest change worth reporting (default: 1)", TEXT(min_change)},
    [PH_OPTION_NEW] = {"new", NULL, "show only the regressions that the newest results confirmed",
                       FLAG(only_new)},
    [PH_OPTION_NO_CREATE] = {"no-create", NULL, "fail if the database does not exist",
                             FLAG(no_create)},
    [PH_OPTION_NOTE] = {"note", "TEXT", "why it is accepted, which reports show", TEXT(note)},
    [PH_OPTION_OLDER_THAN] = {"older-than", "AGE",
                              "only commits before a date, or an age: 90d, 12w, 2y",
                              TEXT(older_than)},
    [PH_OPTION_OUTPUT] = {"output", "FILE", "write to this file; its extension sets the format",
                          PATH(output), 'o'},
    [PH_OPTION_REASON] = {"reason", "TEXT", "why it is left out", TEXT(reason)},
    [PH_OPTION_REMOTE] = {"remote", "REMOTE", "a git remote's name or address (default: origin)",
                          PATH(remote)},
    [PH_OPTION_REPLACE] = {"replace", NULL, "overwrite the remote's history with this database",
                           FLAG(replace)},
    [PH_OPTION_ROUNDS] = {"rounds", "N", "execute each benchmark up to N times", TEXT(rounds)},
    [PH_OPTION_RUN] = {"run", NULL, "build both sides and run them in turn", FLAG(run)},
    [PH_OPTION_SHARD] = {"shard", "K/N", "split the commits among N jobs, and measure job K's",
                         TEXT(shard)},
    [PH_OPTION_STEPS] = {"steps", "N", "measure N commits, spread evenly over the range",
                         TEXT(steps)},
    [PH_OPTION_SUITE] = {"suite", "NAME",
                         "put NAME/ before the name of each benchmark in the files", TEXT(suite)},
    [PH_OPTION_TIME_LIMIT_COMMAND] =
        {"time-limit", "TIME",
         "stop a build or benchmark after this time, such as 90s or 10m (default: 1h)",
         TEXT(time_limit)},
    [PH_OPTION_TIME_LIMIT_EXPERIMENT] =
        {"time-limit", "TIME", "end each experiment after this time, such as 90s (default: 10m)",
         TEXT(time_limit)},
    [PH_OPTION_UNDO] = {"undo", NULL, "take the decision back", FLAG(undo)},
    [PH_OPTION_YES] = {"yes", NULL, "do not ask for confirmation", FLAG(yes), 'y'},
};

const PhOption *ph_option(PhOptionId id)
{
    return &table[id];
}

/*
 * Text is parsed as file names, which GLib takes as they are, whatever the locale; and into a list,
 * so that an option that comes twice is seen.
 */
static void add_entry(GArray *entries, const PhOption *option, PhOptions *options, GStrv *given)
{
    GOptionEntry entry = {option->name, option->letter, 0, G_OPTION_ARG_FILENAME_ARRAY, given};
    if (option->takes == PH_TAKES_NOTHING)
        entry = (GOptionEntry){option->name, option->letter, 0, G_OPTION_ARG_NONE,
                               G_STRUCT_MEMBER_P(options, option->offset)};
    g_array_append_val(entries, entry);
}

/* An empty argument is most often a variable that was not set. */
static bool check_text(const PhOption *option, const char *text, GError **error)
{
    if (text && !*text)
        return ph_fail(error, PH_ERROR_USAGE, "--%s is empty", option->name);
    return option->takes == PH_TAKES_PATH || ph_name_check(option->name, text, error);
}

static bool take_argument(const PhOption *option, GStrv given, PhOptions *options, GError **error)
{
    for (char **text = given; *text; text++) {
        if (!check_text(option, *text, error))
            return false;
        if (option->takes != PH_TAKES_TEXTS && !g_str_equal(*text, *given))
            return ph_fail(error, PH_ERROR_USAGE, "--%s is given twice, and takes one value",
                           option->name);
    }
    if (option->takes == PH_TAKES_TEXTS)
        G_STRUCT_MEMBER(GStrv, options, option->offset) = g_strdupv(given);
    else
        G_STRUCT_MEMBER(char *, options, option->offset) = g_strdup(*given);
    return true;
}

static bool refuse(const PhOptionId *accepted, const GError *failure, GError **error)
{
    const char *unknown = strstr(failure->message, " --");
    g_autofree char *name = NULL;
    if (unknown && g_error_matches(failure, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
        name = g_strndup(unknown + 1, strcspn(unknown + 1, "="));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (; *accepted; accepted++)
        g_ptr_array_add(names, g_strconcat("--", table[*accepted].name, NULL));
    g_autofree char *suggestion = ph_text_suggestion(name ? name : "", names);
    return ph_fail(error, PH_ERROR_USAGE, "%c%s%s", g_ascii_tolower(*failure->message),
                   failure->message + 1, *suggestion ? suggestion : "; see --help");
}

bool ph_options_parse(const PhOptionId *accepted, char **argv, PhOptions *options, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    g_autoptr(GPtrArray) given = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_ptr_array_set_size(given, PH_OPTION_COUNT);
    for (const PhOptionId *id = accepted; *id; id++)
        add_entry(entries, &table[*id], options, (GStrv *)&given->pdata[*id]);
    add_entry(entries, &table[PH_OPTION_HELP], options, NULL);
    add_entry(entries, &(PhOption){G_OPTION_REMAINING, .takes = PH_TAKES_TEXTS}, options,
              &options->operands);

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, &g_array_index(entries, GOptionEntry, 0), NULL);
    g_auto(GStrv) arguments = g_strdupv(argv);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse_strv(context, &arguments, &failure))
        return refuse(accepted, failure, error);
    while (*argv && !g_str_equal(*argv, "--"))
        argv++;
    options->has_separator = *argv != NULL;
    options->words_after_separator = *argv ? g_strv_length(argv + 1) : 0;
    if (!options->operands)
        options->operands = g_new0(char *, 1);
    for (; *accepted; accepted++)
        if (given->pdata[*accepted] &&
            !take_argument(&table[*accepted], given->pdata[*accepted], options, error))
            return false;
    return true;
}

void ph_options_clear(PhOptions *options)
{
    for (PhOptionId id = PH_OPTION_END + 1; id < PH_OPTION_COUNT; id++) {
        void **field = G_STRUCT_MEMBER_P(options, table[id].offset);
        if (table[id].takes == PH_TAKES_TEXTS)
            g_strfreev(g_steal_pointer(field));
        else if (table[id].takes != PH_TAKES_NOTHING)
            g_free(g_steal_pointer(field));
    }
    g_strfreev(options->operands);
}
