#include "command.h"

#include "console.h"
#include "output.h"

#include "perfhist/text.h"

static bool describe(const PhDecision *decision, GError **error)
{
    g_autofree char *commit = ph_text_short_commit(decision->commit);
    const bool names_machine = !g_str_equal(decision->machine, PH_DEFAULT_MACHINE);
    const bool has_size = decision->before != decision->after;
    const PhText change = ph_text_change(ph_percent_change(decision->before, decision->after));
    return ph_print_line(
        error, "%s %s: %s%s%s, %s %s at %s.", decision->outcome ? "Accepted" : "Reopened",
        decision->target, decision->benchmark, names_machine ? " on " : "",
        names_machine ? decision->machine : "", has_size ? decision->metric : decision->family,
        has_size ? change.text : "as measured so far", commit);
}

static bool run(PhContext *context, GError **error)
{
    const PhOptions *options = &context->options;
    const PhAcceptQuery query = {(const char *const *)options->operands, options->before,
                                 options->note, options->undo};
    if (!query.names[0] && !query.before)
        return ph_fail(error, PH_ERROR_USAGE, "accept needs a finding's id, a commit or --before");
    if (!ph_context_open(context, PH_OPEN_WRITE, error))
        return false;
    ph_progress_start("finding");
    g_autoptr(GArray) plan = ph_plan_acceptances(&context->request, &query, context->arena, error);
    if (!plan)
        return false;
    if (plan->len == 0)
        return ph_print_line(error, "No regression up to %s is %s.", query.before,
                             query.undo ? "accepted" : "open");
    if (!ph_store_decide(context->request.store, &g_array_index(plan, PhDecision, 0), plan->len,
                         error))
        return false;
    for (guint i = 0; i < plan->len; i++)
        if (!describe(&g_array_index(plan, PhDecision, i), error))
            return false;
    return true;
}

const PhCommand ph_command_accept = {
    .name = "accept",
    .operands = "[ID | COMMIT]...",
    .summary = "mark a regression as known, so that it fails no gate",
    .description =
        "Marks regressions as known, so that --check passes them. Name one by the id that "
        "`report` or `compare` gave, or name a commit to accept all that began there. "
        "Reports go on showing them, with your note. A larger or later regression in "
        "the same benchmark is still reported.\n\n"
        "A commit message can accept its own cost, with a line such as:\n"
        "Perfhist-Accept: parse +10% the price of bounds checks",
    .examples = PH_EXAMPLES(
        "perfhist accept 3fa9c1d2 --note 'the price of bounds checks'",
        "accepts a finding that `perfhist report` listed", "perfhist accept 3fa9c1d2 --undo",
        "opens it again", "perfhist accept --before v1.0", "starts afresh on an imported history"),
    .options = PH_OPTIONS(PH_OPTION_NOTE, PH_OPTION_BEFORE, PH_OPTION_UNDO,
                          PH_OPTION_BRANCH_FOLLOWED, PH_OPTION_MACHINE_SELECTED, PH_OPTION_DB),
    .most_operands = PH_ANY_NUMBER,
    .run = run,
};
