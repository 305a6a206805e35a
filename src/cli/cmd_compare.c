#include "command.h"

#include "console.h"
#include "files.h"
#include "output.h"

static bool could_be_file(const char *name)
{
    return g_str_equal(name, "-") ||
           (g_file_test(name, G_FILE_TEST_EXISTS) && !g_file_test(name, G_FILE_TEST_IS_DIR));
}

static bool read_operand(PhContext *context, const char *name, PhOperand *operand, GError **error)
{
    *operand = (PhOperand){name};
    if (!could_be_file(name))
        return ph_name_check("name", name, error);
    bool is_stored = false;
    if (context->request.store && !ph_is_stored_name(&context->request, name, &is_stored, error))
        return false;
    return is_stored || ph_file_operand(context, name, NULL, operand, error);
}

static const PhReport *compare(PhContext *context, GError **error)
{
    char *const *names = context->options.operands;
    const bool needs_database = !names[1] || !could_be_file(names[0]) || !could_be_file(names[1]) ||
                                g_file_test(context->database, G_FILE_TEST_EXISTS);
    if (needs_database && !ph_context_open(context, PH_OPEN_READ, error))
        return NULL;
    ph_progress_start("comparing");
    if (!names[1])
        return ph_compare_range(&context->request, names[0], context->arena, error);
    PhOperand before;
    PhOperand after;
    if (!read_operand(context, names[0], &before, error) ||
        !read_operand(context, names[1], &after, error))
        return NULL;
    return ph_compare(&context->request, &before, &after, context->arena, error);
}

static bool run(PhContext *context, GError **error)
{
    const PhReport *report = compare(context, error);
    return report && ph_output_report(context, report, error);
}

const PhCommand ph_command_compare = {
    .name = "compare",
    .operands = "A B | A...B",
    .summary = "show what moved between two commits, and why",
    .description =
        "Judges every benchmark at B against A, or with A...B against their merge base. A revision "
        "without results stands for its nearest measured ancestor. A name that is no revision may "
        "be a benchmark, at its newest commit, or a result file, which is not stored.",
    .examples = PH_EXAMPLES("perfhist compare v1.0 HEAD", "shows what moved since a release",
                            "perfhist compare main...HEAD --check", "gates a pull request",
                            "perfhist compare HEAD parse.txt", "tries uncommitted work"),
    .options = PH_OPTIONS(PH_OPTION_BENCHMARK_GLOB, PH_OPTION_MACHINE_SELECTED,
                          PH_OPTION_BRANCH_FOLLOWED, PH_OPTION_MIN_CHANGE, PH_GATE_OPTIONS,
                          PH_OPTION_ALL, PH_OPTION_INPUT_FORMAT, PH_OPTION_DB, PH_OUTPUT_OPTIONS),
    .least_operands = 1,
    .most_operands = 2,
    .shows = PH_SHOWS_REPORT,
    .run = run,
};
