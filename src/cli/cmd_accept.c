#include "command.h"

#include "console.h"
#include "output.h"

#include "perfhist/text.h"

/* By its own id, as the finding may be gone or on another branch. */
static bool find_acceptance(PhStore *store, const char *id, PhDecision *decision, GError **error)
{
    g_autoptr(GArray) accepted = ph_store_begin_read(store, error)
                                     ? ph_store_decisions(store, PH_DECISION_ACCEPT, error)
                                     : NULL;
    for (guint i = 0; accepted && i < accepted->len; i++)
        if (g_str_equal(g_array_index(accepted, PhDecision, i).target, id))
            *decision = g_array_index(accepted, PhDecision, i);
    return accepted && ph_store_end(store, error);
}

static bool decide(PhContext *context, const char *id, PhDecision *decision, GError **error)
{
    const PhOptions *options = &context->options;
    if (!find_acceptance(context->request.store, id, decision, error))
        return false;
    const bool needs_finding = !options->undo || !decision->target;
    if (needs_finding && !ph_find_finding(&context->request, id, context->arena, decision, error))
        return false;
    const char *earlier_note = decision->outcome;
    if (options->undo) {
        decision->outcome = NULL;
        return earlier_note ||
               ph_fail(error, PH_ERROR_NOT_FOUND, "the finding '%s' is not accepted", id);
    }
    decision->outcome = options->note ? options->note : earlier_note ? earlier_note : "";
    return true;
}

static bool describe(const PhDecision *decision, GError **error)
{
    g_autofree char *commit = ph_text_short_commit(decision->commit);
    const bool names_machine = !g_str_equal(decision->machine, PH_DEFAULT_MACHINE);
    return ph_print_line(
        error, "%s %s: %s%s%s, %s %s at %s.", decision->outcome ? "Accepted" : "Reopened",
        decision->target, decision->benchmark, names_machine ? " on " : "",
        names_machine ? decision->machine : "", decision->metric,
        ph_text_change(ph_percent_change(decision->before, decision->after)).text, commit);
}

static bool run(PhContext *context, GError **error)
{
    char *const *ids = context->options.operands;
    const guint count = g_strv_length(context->options.operands);
    PhDecision *decisions = ph_arena_alloc(context->arena, PhDecision, count);
    if (!ph_context_open(context, PH_OPEN_WRITE, error))
        return false;
    ph_progress_start("finding");
    for (guint i = 0; i < count; i++)
        if (!decide(context, ids[i], &decisions[i], error))
            return false;
    if (!ph_store_decide(context->request.store, decisions, count, error))
        return false;
    for (guint i = 0; i < count; i++)
        if (!describe(&decisions[i], error))
            return false;
    return true;
}

const PhCommand ph_command_accept = {
    .name = "accept",
    .operands = "ID...",
    .summary = "mark a finding as known, so that it fails no gate",
    .description =
        "Marks findings as known. Reports go on showing them, with the note, and --check "
        "passes over them. A later regression in the same benchmark is still reported.",
    .examples = PH_EXAMPLES("perfhist accept 3fa9c1d2 --note 'the price of bounds checks'",
                            "accepts a finding that `perfhist report` listed",
                            "perfhist accept 3fa9c1d2 --undo", "opens it again"),
    .options = PH_OPTIONS(PH_OPTION_NOTE, PH_OPTION_UNDO, PH_OPTION_BRANCH_FOLLOWED,
                          PH_OPTION_MACHINE_SELECTED, PH_OPTION_DB),
    .least_operands = 1,
    .most_operands = PH_ANY_NUMBER,
    .run = run,
};
