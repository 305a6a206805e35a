#include "command.h"

#include "console.h"
#include "experiment.h"
#include "files.h"
#include "folders.h"
#include "output.h"

#include "perfhist/text.h"

static bool could_be_file(const char *name)
{
    return g_str_equal(name, "-") || g_file_test(name, G_FILE_TEST_EXISTS);
}

/* The files and folders, which end in NULL, as one side. */
static bool read_files(PhContext *context, const char *const *names, PhOperand *side,
                       GError **error)
{
    g_autoptr(GPtrArray) paths = ph_result_files(context, names, error);
    if (!paths)
        return false;
    GPtrArray *runs = ph_arena_list(context->arena);
    context->namesakes =
        ph_arena_own(context->arena, ph_namesakes_new(), (GDestroyNotify)ph_namesakes_free);
    for (guint i = 0; i < paths->len; i++) {
        if (!ph_file_operand(context, paths->pdata[i], NULL, side, error))
            return false;
        g_ptr_array_extend(runs, (GPtrArray *)side->runs, NULL, NULL);
    }
    context->namesakes = NULL;
    side->runs = runs;
    if (paths->len > 1)
        side->name = names[1]
                         ? ph_arena_copy(context->arena, ph_text_count(paths->len, "file").text)
                         : names[0];
    return true;
}

static bool read_side(PhContext *context, const char *const *names, PhOperand *side, GError **error)
{
    *side = (PhOperand){names[0]};
    if (names[1])
        return read_files(context, names, side, error);
    if (!could_be_file(names[0]))
        return ph_name_check("name", names[0], error);
    bool is_stored = false;
    if (context->request.store &&
        !ph_is_stored_name(&context->request, names[0], &is_stored, error))
        return false;
    return is_stored || read_files(context, names, side, error);
}

static const PhReport *compare_machines(PhContext *context, GError **error)
{
    char *const *names = context->options.operands;
    char **machines = ph_arena_own(context->arena, g_strsplit(context->options.machines, ",", -1),
                                   (GDestroyNotify)g_strfreev);
    if (g_strv_length(machines) != 2 || context->options.machine || (names[0] && names[1])) {
        g_set_error(
            error, PH_ERROR, PH_ERROR_USAGE,
            "--machines takes two names, as in gcc,clang, one revision at most, and no --machine");
        return NULL;
    }
    if (!ph_context_open(context, PH_OPEN_READ, error))
        return NULL;
    return ph_compare_machines(&context->request, (const char *const *)machines, names[0],
                               context->arena, error);
}

static const PhReport *compare(PhContext *context, GError **error)
{
    const char *const *names = (const char *const *)context->options.operands;
    if (context->options.machines)
        return compare_machines(context, error);
    if (!names[0]) {
        g_set_error(error, PH_ERROR, PH_ERROR_USAGE,
                    "usage: perfhist compare A B, as in `perfhist compare v1.0 HEAD`");
        return NULL;
    }
    const bool needs_database = !names[1] || !could_be_file(names[0]) || !could_be_file(names[1]) ||
                                g_file_test(context->database, G_FILE_TEST_EXISTS);
    if (needs_database && !ph_context_open(context, PH_OPEN_READ, error))
        return NULL;
    ph_progress_start("comparing");
    if (!names[1])
        return ph_compare_range(&context->request, names[0], context->arena, error);
    PhOperand before;
    PhOperand after;
    if (!read_side(context, (const char *const[]){names[0], NULL}, &before, error) ||
        !read_side(context, names + 1, &after, error))
        return NULL;
    return ph_compare(&context->request, &before, &after, context->arena, error);
}

static bool run(PhContext *context, GError **error)
{
    if (context->options.suite && (context->options.run || context->options.machines))
        return ph_fail(error, PH_ERROR_USAGE,
                       "--suite names the benchmarks of result files; select others with -b");
    if (context->options.run)
        return ph_compare_by_running(context, error);
    if (context->options.rounds || context->options.time_limit)
        return ph_fail(error, PH_ERROR_USAGE,
                       "--rounds and --time-limit bound an experiment; add --run");
    const PhReport *report = compare(context, error);
    return report && ph_output_report(context, report, error);
}

const PhCommand ph_command_compare = {
    .name = "compare",
    .operands = "A B | A...B | A FILE... | A [B] --run",
    .summary = "show what moved between two commits, and why",
    .description =
        "Compares the stored results of commit B with those of commit A. A...B compares B with the "
        "merge base of the two. A revision without results stands for its nearest measured "
        "ancestor. A side may also be the name of a benchmark, or result files, which are not "
        "stored.\n\n"
        "With --run, it builds both commits as .perfhist.ini says, and runs them in turn until the "
        "answer is clear. If you name only one commit, the other side is your working tree.",
    .examples =
        PH_EXAMPLES("perfhist compare v1.0 HEAD", "shows what moved since a release",
                    "perfhist compare main...HEAD --run --check", "gates a pull request",
                    "perfhist compare HEAD --run", "tells whether an edit made it faster",
                    "perfhist compare --machines gcc,clang", "compares two compilers at HEAD"),
    .options =
        PH_OPTIONS(PH_OPTION_BENCHMARK_GLOB, PH_OPTION_MACHINE_SELECTED, PH_OPTION_MACHINES,
                   PH_OPTION_RUN, PH_OPTION_ROUNDS, PH_OPTION_TIME_LIMIT_EXPERIMENT,
                   PH_OPTION_BRANCH_FOLLOWED, PH_OPTION_MIN_CHANGE, PH_GATE_OPTIONS, PH_OPTION_ALL,
                   PH_OPTION_SUITE, PH_OPTION_INPUT_FORMAT, PH_OPTION_DB, PH_OUTPUT_OPTIONS),
    .most_operands = PH_ANY_NUMBER,
    .shows = PH_SHOWS_REPORT,
    .run = run,
};
