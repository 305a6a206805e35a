#include "command.h"

#include "output.h"

#include "perfhist/text.h"

#include <unistd.h>

static bool confirm(GError **error)
{
    if (!isatty(STDIN_FILENO))
        return ph_fail(error, PH_ERROR_USAGE, "nothing was removed; add --yes to go ahead");
    fputs("This cannot be undone. Remove them? [y/N] ", stderr);
    char answer[sizeof "yes\n"] = "";
    if (fgets(answer, sizeof answer, stdin) &&
        (g_ascii_strcasecmp(answer, "y\n") == 0 || g_ascii_strcasecmp(answer, "yes\n") == 0))
        return true;
    return ph_fail(error, PH_ERROR_USAGE, "nothing was removed");
}

static bool announce(const PhExtent *extent, GError **error)
{
    return ph_print_line(error, "To remove: %s of %s at %s on %s.",
                         ph_text_count(extent->runs, "run").text,
                         ph_text_count(extent->benchmarks, "benchmark").text,
                         ph_text_count(extent->commits, "commit").text,
                         ph_text_count(extent->machines, "machine").text);
}

/* No lock is held while the user thinks, so what they agreed to is counted again. */
static bool remove_runs(PhStore *store, const PhFilter *filter, size_t agreed, GError **error)
{
    PhExtent extent;
    if (!ph_store_begin_write(store, error) || !ph_store_extent(store, filter, &extent, error))
        return false;
    if (extent.runs != agreed)
        return ph_fail(error, PH_ERROR_STORE, "the results changed meanwhile; nothing was removed");
    return ph_store_remove(store, filter, error) && ph_store_end(store, error) &&
           ph_print_line(error, "Removed %s.", ph_text_count(agreed, "run").text);
}

static bool run(PhContext *context, GError **error)
{
    const PhOptions *options = &context->options;
    if (!options->commit && !options->benchmarks && !options->machine && !options->older_than)
        return ph_fail(error, PH_ERROR_USAGE,
                       "say what to remove with --commit, --benchmark, --machine or --older-than");
    PhFilter filter;
    if (!ph_context_open(context, PH_OPEN_WRITE, error) ||
        !ph_context_filter(context, &filter, error))
        return false;
    PhStore *store = context->request.store;
    PhExtent extent;
    if (!ph_store_begin_read(store, error) || !ph_store_extent(store, &filter, &extent, error) ||
        !ph_store_end(store, error))
        return false;
    if (extent.runs == 0)
        return ph_print_line(error, "Nothing to remove.");
    return announce(&extent, error) &&
           (options->dry_run ||
            ((options->yes || confirm(error)) && remove_runs(store, &filter, extent.runs, error)));
}

const PhCommand ph_command_remove = {
    .name = "remove",
    .operands = "",
    .summary = "delete results for good",
    .description = "Deletes the runs that match all of the options given, with their profiles. It "
                   "says what it will delete and asks first; `perfhist list` with the same options "
                   "shows them. To leave results out reversibly, use `exclude`.",
    .examples = PH_EXAMPLES("perfhist remove --machine laptop", "deletes one machine's results",
                            "perfhist remove --older-than 2y --yes", "prunes old results"),
    .options =
        PH_OPTIONS(PH_OPTION_COMMIT_SELECTED, PH_OPTION_BENCHMARK_GLOB, PH_OPTION_MACHINE_SELECTED,
                   PH_OPTION_OLDER_THAN, PH_OPTION_YES, PH_OPTION_DRY_RUN, PH_OPTION_DB),
    .run = run,
};
