/*
 * A range of history. All the history up to its end is analysed, with every benchmark, so that a
 * change has the same commit and confirmation wherever the range starts and whatever is selected.
 */
#include "build.h"

static bool resolve(PhBuilder *builder, const PhRangeNames *names, PhRange *range, GError **error)
{
    *range = (PhRange){.fork = PH_NOWHERE};
    return (*names->from ? ph_range_resolve(builder->graph, names, range, error)
                         : ph_revision_named(builder->graph, names->to, &range->to, error)) &&
           ph_revision_require(&range->to, error);
}

/* It also counts the range's measured commits. */
static GPtrArray *machines_in_range(PhBuilder *builder, const PhRange *range, GError **error)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    for (size_t depth = range->to.depth; depth < range->fork; depth++) {
        PhNode *node = NULL;
        if (!ph_chain_find_measured(range->to.chain, builder->request->machine, &depth, &node,
                                    error))
            return NULL;
        if (!node || depth >= range->fork)
            break;
        g_ptr_array_add(nodes, node);
    }
    builder->report.commit_count = nodes->len;
    g_ptr_array_add(nodes, range->to.node);
    g_ptr_array_add(nodes, range->from.node);
    return ph_machines_at(builder, (PhNode *const *)nodes->pdata, nodes->len, error);
}

static void describe_ends(PhBuilder *builder, const PhRange *range)
{
    PhReport *report = &builder->report;
    report->kind = PH_REPORT_HISTORY;
    report->title = report->title ? report->title : range->to.name;
    report->from = ph_builder_end(builder, &range->from);
    report->to = ph_builder_end(builder, &range->to);
    if (report->commit_count == 0)
        builder->unjudged = ph_arena_printf(
            builder->arena, "nothing could be judged: no commit in %s has results", report->title);
    if (range->from.chain && !range->from.node)
        ph_note(builder,
                "Nothing was measured at or before %s, so each benchmark starts from its first "
                "results.",
                range->from.name);
}

bool ph_ask_range(PhBuilder *builder, const PhRangeNames *names, const char *benchmark,
                  PhDetail detail, GError **error)
{
    PhRange range;
    if (!resolve(builder, names, &range, error))
        return false;
    const PhLoad load = {.end = &range.to,
                         .start_depth = PH_NOWHERE,
                         .machines = machines_in_range(builder, &range, error),
                         .benchmark = benchmark,
                         .detail = detail};
    builder->results = load.machines ? ph_builder_load(builder, &load, error) : NULL;
    PhResultsAt from = {0};
    if (!builder->results ||
        (range.from.node && !ph_find_older_side(builder, &range.from, &load, &from, error)))
        return false;
    builder->start = ph_window_after_depth(builder->results->window, range.fork);
    builder->ends_at_branch = !*names->to || g_str_equal(names->to, "HEAD");
    describe_ends(builder, &range);
    return ph_judge_range(builder->judge, builder->results, builder->start,
                          from.results ? &from : NULL, &builder->judgement, error);
}
