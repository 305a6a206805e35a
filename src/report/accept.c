/* `accept`: from ids, commits and --before to decisions. The history is analysed once for all. */
#include "build.h"

#include "perfhist/text.h"

typedef struct {
    PhBuilder *builder;
    const PhAcceptQuery *query;
    GHashTable *in_force; /* PhDecision, by target */
    GHashTable *by_id;    /* the followed branch's changes; NULL until they are needed */
    GArray *decisions;    /* PhDecision: the plan */
    GHashTable *planned;  /* their targets */
} AcceptPlan;

static void plan_clear(AcceptPlan *plan)
{
    g_hash_table_unref(plan->in_force);
    g_hash_table_unref(plan->planned);
    g_clear_pointer(&plan->by_id, g_hash_table_unref);
    g_clear_pointer(&plan->decisions, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AcceptPlan, plan_clear)

static bool analyse_branch(AcceptPlan *plan, GError **error)
{
    PhBuilder *builder = plan->builder;
    const char *branch = builder->request->branch;
    if (plan->by_id)
        return true;
    if (!ph_ask_range(builder, &(PhRangeNames){"", branch ? branch : ""}, NULL, PH_LOAD_COSTS,
                      error))
        return false;
    GPtrArray *changes = builder->judgement.changes;
    ph_sort_changes(changes);
    plan->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < changes->len; i++)
        g_hash_table_insert(plan->by_id, (void *)((PhChange *)changes->pdata[i])->finding.id,
                            changes->pdata[i]);
    return true;
}

static void add_decision(AcceptPlan *plan, PhDecision decision)
{
    if (g_hash_table_add(plan->planned, (void *)decision.target))
        g_array_append_val(plan->decisions, decision);
}

static void add_undo(AcceptPlan *plan, const PhDecision *acceptance)
{
    PhDecision undo = *acceptance;
    undo.outcome = NULL;
    add_decision(plan, undo);
}

static void add_acceptance(AcceptPlan *plan, const PhChange *change, const char *id)
{
    const PhDecision *earlier = g_hash_table_lookup(plan->in_force, id);
    const char *note = plan->query->note ? plan->query->note : earlier ? earlier->outcome : "";
    PhDecision decision = ph_change_acceptance(change, id, note);
    /* The id must be from a report that ended earlier, and the size that it showed is not known. */
    if (change->finding.status == PH_STATUS_IMPROVEMENT)
        decision.after = decision.before;
    add_decision(plan, decision);
}

/* A report that ends earlier may show a regression under an improvement's id, if any cost rose. */
static bool no_cost_rose(const PhChange *change)
{
    for (guint i = 0; i < change->benchmark->series->len; i++) {
        const PhSeries *series = change->benchmark->series->pdata[i];
        const size_t point = ph_positions_before(series->positions, change->place.last);
        if (point > 0 && point < series->positions.count && ph_series_makes_findings(series) &&
            g_str_equal(series->policy.traits.family, change->finding.family) &&
            series->values[point - 1] != series->values[point] &&
            ph_policy_status(&series->policy, series->values[point - 1], series->values[point]) ==
                PH_STATUS_REGRESSION)
            return false;
    }
    return true;
}

static bool decide_named(AcceptPlan *plan, const PhNamedChange *named, GError **error)
{
    const PhChange *change = named->change;
    const char *id = strlen(named->name) < PH_ID_DIGITS ? change->finding.id : named->name;
    if (plan->query->undo && !change->acceptance)
        return ph_fail(error, PH_ERROR_NOT_FOUND, "the finding '%s' is not accepted", id);
    if (change->finding.status == PH_STATUS_IMPROVEMENT && g_strcmp0(change->finding.id, id) == 0 &&
        no_cost_rose(change))
        return ph_fail(error, PH_ERROR_USAGE, "'%s' is an improvement, which fails no gate", id);
    if (plan->query->undo)
        add_undo(plan, change->acceptance);
    else
        add_acceptance(plan, change, id);
    return true;
}

/* Tells whether there was anything to decide. */
static bool decide_if_due(AcceptPlan *plan, const PhChange *change)
{
    if (plan->query->undo && change->acceptance)
        add_undo(plan, change->acceptance);
    else if (!plan->query->undo && ph_finding_is_open(&change->finding))
        add_acceptance(plan, change, change->finding.id);
    else
        return false;
    return true;
}

static bool decide_event(AcceptPlan *plan, const char *name, const PhNode *node, GError **error)
{
    if (!analyse_branch(plan, error))
        return false;
    PhBuilder *builder = plan->builder;
    const size_t position = ph_window_position(builder->results->window, node);
    const GPtrArray *groups = ph_group_changes(builder->arena, builder->judgement.changes);
    bool has_any = false;
    for (guint i = 0; i < groups->len; i++) {
        const PhChangeGroup *group = groups->pdata[i];
        for (guint j = 0; j < group->changes->len; j++) {
            const PhChange *change = group->changes->pdata[j];
            const bool is_inside = change->finding.kind == PH_CHANGE_STEP &&
                                   position >= group->place.first && position < group->place.last;
            if (is_inside || position == group->place.last || position == change->place.last ||
                (change->is_in_branch && g_str_equal(change->test.pair.after, node->commit.id)))
                has_any |= decide_if_due(plan, change);
        }
    }
    return has_any || ph_fail(error, PH_ERROR_NOT_FOUND,
                              "no %s regression began at '%s'; `perfhist report` lists them",
                              plan->query->undo ? "accepted" : "open", name);
}

static void decide_up_to(AcceptPlan *plan, size_t end)
{
    const GPtrArray *changes = plan->builder->judgement.changes;
    for (guint i = 0; i < changes->len; i++)
        if (((const PhChange *)changes->pdata[i])->place.last < end)
            decide_if_due(plan, changes->pdata[i]);
}

/* It ends by asking another question, so the followed branch's changes must be decided first. */
static bool decide_before(AcceptPlan *plan, const char *name, GError **error)
{
    PhBuilder *builder = plan->builder;
    PhRange range;
    if (!analyse_branch(plan, error) ||
        !ph_revision_named(builder->graph, name, &range.from, error))
        return false;
    const PhWindow *window = builder->results->window;
    range.to.chain = window->chain;
    if (!ph_range_find_fork(&range, error))
        return false;
    decide_up_to(plan, ph_window_after_depth(window, range.fork));
    if (ph_window_position(window, range.from.node) >= window->length - 1)
        return true;
    /* Without the later results, a report that ends there may find other regressions. */
    if (!ph_ask_range(builder, &(PhRangeNames){"", name}, NULL, PH_LOAD_COSTS, error))
        return false;
    ph_sort_changes(builder->judgement.changes);
    decide_up_to(plan, PH_NOWHERE);
    return true;
}

/* Leaves in `unknown` (PhNamedChange) a name that only tracing can find. */
static bool decide_name(AcceptPlan *plan, const char *name, GArray *unknown, GError **error)
{
    const PhDecision *acceptance = g_hash_table_lookup(plan->in_force, name);
    if (plan->query->undo && acceptance) {
        add_undo(plan, acceptance);
        return true;
    }
    PhNamedChange named = {.name = name};
    if (strlen(name) <= PH_ID_DIGITS) {
        if (!analyse_branch(plan, error))
            return false;
        named.change = g_hash_table_lookup(plan->by_id, name);
        named.change = named.change ? named.change : ph_find_listed_change(plan->builder, name);
    }
    if (named.change)
        return decide_named(plan, &named, error);
    PhNode *node = NULL;
    if (!ph_find_commit(plan->builder->graph, name, &node, error))
        return false;
    if (!node)
        g_array_append_val(unknown, named);
    return !node || decide_event(plan, name, node, error);
}

static bool refuse(AcceptPlan *plan, const char *name, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GList) keys = plan->by_id ? g_hash_table_get_keys(plan->by_id) : NULL;
    for (const GList *key = keys; key; key = key->next)
        g_ptr_array_add(ids, key->data);
    g_autofree char *suggestion = ph_text_suggestion(name, ids);
    return ph_fail(error, PH_ERROR_NOT_FOUND, "no finding or commit '%s'%s", name,
                   *suggestion ? suggestion : "; `perfhist report` lists the findings");
}

static bool make_plan(AcceptPlan *plan, GError **error)
{
    g_autoptr(GArray) unknown = g_array_new(FALSE, FALSE, sizeof(PhNamedChange));
    for (const char *const *name = plan->query->names; *name; name++)
        if (!decide_name(plan, *name, unknown, error))
            return false;
    if ((plan->query->before && !decide_before(plan, plan->query->before, error)) ||
        !ph_trace_changes(plan->builder, (PhNamedChange *)(void *)unknown->data, unknown->len,
                          error))
        return false;
    for (guint i = 0; i < unknown->len; i++) {
        const PhNamedChange *named = &g_array_index(unknown, PhNamedChange, i);
        if (!(named->change ? decide_named(plan, named, error) : refuse(plan, named->name, error)))
            return false;
    }
    return true;
}

GArray *ph_plan_acceptances(const PhRequest *request, const PhAcceptQuery *query, PhArena *arena,
                            GError **error)
{
    PhBuilder *builder = ph_builder_begin(request, arena, error);
    if (!builder || !ph_check_selection(request, error))
        return NULL;
    g_auto(AcceptPlan) plan = {builder, query,
                               .in_force = g_hash_table_new(g_str_hash, g_str_equal),
                               .decisions = g_array_new(FALSE, FALSE, sizeof(PhDecision)),
                               .planned = g_hash_table_new(g_str_hash, g_str_equal)};
    for (guint i = 0; i < builder->acceptances->len; i++) {
        PhDecision *decision = &g_array_index(builder->acceptances, PhDecision, i);
        g_hash_table_insert(plan.in_force, (void *)decision->target, decision);
    }
    return make_plan(&plan, error) && ph_builder_end_read(builder, error)
               ? g_steal_pointer(&plan.decisions)
               : NULL;
}
