#include "command.h"

#include "output.h"

/* The mark and four digits, as for git's ids. */
#define SHORTEST_PREFIX 5

static const char *find_id(PhStore *store, const char *prefix, GError **error)
{
    g_autoptr(GPtrArray) ids = ph_store_names(store, PH_NAMES_RUNS_AND_BATCHES, prefix, error);
    if (ids && ids->len == 1 && strlen(prefix) >= SHORTEST_PREFIX)
        return ids->pdata[0];
    if (ids)
        g_set_error(error, PH_ERROR, PH_ERROR_NOT_FOUND,
                    "%s run or batch '%s'; `perfhist list runs` and `list batches` show their ids",
                    ids->len ? "too little of the" : "no", prefix);
    return NULL;
}

static bool run(PhContext *context, GError **error)
{
    const PhOptions *options = &context->options;
    if (!options->undo == !options->reason)
        return ph_fail(error, PH_ERROR_USAGE, "exclude needs either --reason or --undo");
    if (!ph_context_open(context, PH_OPEN_WRITE, error))
        return false;
    PhStore *store = context->request.store;
    const guint count = g_strv_length(options->operands);
    PhDecision *decisions = ph_arena_alloc(context->arena, PhDecision, count);
    if (!ph_store_begin_read(store, error))
        return false;
    for (guint i = 0; i < count; i++) {
        decisions[i] = (PhDecision){PH_DECISION_EXCLUDE,
                                    find_id(store, options->operands[i], error), options->reason};
        if (!decisions[i].target)
            return false;
    }
    if (!ph_store_end(store, error) || !ph_store_decide(store, decisions, count, error))
        return false;
    for (guint i = 0; i < count; i++)
        if (!ph_print_line(error, "%s %s.", options->undo ? "Restored" : "Excluded",
                           decisions[i].target))
            return false;
    return true;
}

const PhCommand ph_command_exclude = {
    .name = "exclude",
    .operands = "ID...",
    .summary = "leave a bad run or batch out of reports, reversibly",
    .description =
        "Leaves runs or batches out of every report and comparison, and keeps them in the "
        "database. `perfhist list runs` and `perfhist list batches` show their ids, of "
        "which the start is enough.",
    .examples = PH_EXAMPLES("perfhist exclude b41c07e2 --reason 'a backup was running'",
                            "leaves one night's batch out", "perfhist exclude b41c07e2 --undo",
                            "brings it back"),
    .options = PH_OPTIONS(PH_OPTION_REASON, PH_OPTION_UNDO, PH_OPTION_DB),
    .least_operands = 1,
    .most_operands = PH_ANY_NUMBER,
    .run = run,
};
