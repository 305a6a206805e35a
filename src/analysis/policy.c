#include "policy.h"

#include "perfhist/metrics.h"
#include "perfhist/text.h"

#include <math.h>

/* So that a change of exactly the threshold is not lost to rounding. */
#define ROUNDING_SLACK 1e-9

bool ph_metric_matches(const char *glob, const char *metric)
{
    const PhKnownMetric *alias = ph_catalog_find(glob);
    g_autofree char *pattern = g_ascii_strdown(alias ? alias->name : glob, -1);
    g_autofree char *full = g_ascii_strdown(metric, -1);
    g_autofree char *base = g_strndup(full, (size_t)(ph_metric_scope(metric) - metric));
    return g_pattern_match_simple(pattern, full) || g_pattern_match_simple(pattern, base);
}

static bool rule_matches_benchmark(const PhRule *rule, const PhSeriesName *name)
{
    return (!rule->machine || g_pattern_match_simple(rule->machine, name->machine)) &&
           (!rule->benchmark || g_pattern_match_simple(rule->benchmark, name->benchmark));
}

static bool rule_matches(const PhRule *rule, const PhSeriesName *name)
{
    return rule_matches_benchmark(rule, name) &&
           (!rule->metric || ph_metric_matches(rule->metric, name->metric));
}

/* Of evidence that is flagged: misses and stalls are bad, and a figure says for itself. */
static PhDirection natural_direction(const char *metric)
{
    PhFigure figure = PH_FIGURE_IPC;
    return ph_figure_parse(metric, &figure) && ph_figure_info(figure)->higher_is_better
               ? PH_DIRECTION_HIGHER
               : PH_DIRECTION_LOWER;
}

static void apply_rule(const PhRule *rule, const char *metric, PhPolicy *policy)
{
    if (!isnan(rule->min_change_pct))
        policy->min_change_pct = rule->min_change_pct;
    if (rule->ignore)
        policy->is_ignored = rule->ignore == PH_YES;
    if (rule->flag == PH_YES && ph_policy_is_evidence(policy))
        policy->traits.direction = natural_direction(metric);
    if (rule->direction)
        policy->traits.direction = rule->direction;
    if (rule->flag == PH_NO)
        policy->traits.direction = PH_DIRECTION_EVIDENCE;
}

PhPolicy ph_policy(const PhRequest *request, const PhSeriesName *name, const char *unit,
                   PhDirection stated)
{
    PhFigure figure = PH_FIGURE_IPC;
    if (ph_figure_parse(name->metric, &figure))
        stated = PH_DIRECTION_EVIDENCE;
    PhPolicy policy = {ph_metric_traits(name->metric, unit, stated), request->min_change_pct};
    for (size_t i = 0; i < request->rule_count; i++)
        if (rule_matches(&request->rules[i], name))
            apply_rule(&request->rules[i], name->metric, &policy);
    return policy;
}

bool ph_policy_is_evidence(const PhPolicy *policy)
{
    return policy->traits.direction == PH_DIRECTION_EVIDENCE;
}

bool ph_policy_is_worth_reporting(const PhPolicy *policy, double before, double after)
{
    const double change_pct = ph_percent_change(before, after);
    return isnan(change_pct) ||
           (change_pct != 0 && fabs(change_pct) + ROUNDING_SLACK >= policy->min_change_pct);
}

PhStatus ph_policy_status(const PhPolicy *policy, double before, double after)
{
    const PhDirection direction = policy->traits.direction;
    if (direction != PH_DIRECTION_LOWER && direction != PH_DIRECTION_HIGHER)
        return PH_STATUS_CHANGED;
    const bool is_worse = (after > before) == (direction == PH_DIRECTION_LOWER);
    return is_worse ? PH_STATUS_REGRESSION : PH_STATUS_IMPROVEMENT;
}

static bool has_budget(const PhRule *rule)
{
    return !isnan(rule->at_most.value) || !isnan(rule->at_least.value);
}

typedef struct {
    PhSession *session;
    PhSeriesName name;
    GString *broken;
} Audit;

static void check_bound(Audit *audit, const PhBound *bound, bool is_upper, double value,
                        const char *unit)
{
    const bool is_broken = is_upper ? value > bound->value : value < bound->value;
    /* A budget that cannot be checked must not pass. */
    const bool has_other_unit = *bound->unit && !g_str_equal(bound->unit, unit);
    if (!is_broken && !has_other_unit)
        return;
    const char *relation = is_upper ? "over" : "under";
    g_string_append_printf(
        audit->broken, "%s%s %s is %s its budget of %s", audit->broken->len ? "; " : "",
        audit->name.metric, ph_text_quantity(value, unit).text,
        has_other_unit ? "in another unit than" : relation,
        ph_text_quantity(bound->value, has_other_unit ? bound->unit : unit).text);
}

static void check_budget(Audit *audit, const char *metric, double value, const char *unit)
{
    audit->name.metric = metric;
    PhBound at_most = {NAN, ""};
    PhBound at_least = {NAN, ""};
    for (size_t i = 0; i < audit->session->request->rule_count; i++) {
        const PhRule *rule = &audit->session->request->rules[i];
        if (!rule_matches(rule, &audit->name))
            continue;
        audit->session->budgets[i].met_value = true;
        at_most = isnan(rule->at_most.value) ? at_most : rule->at_most;
        at_least = isnan(rule->at_least.value) ? at_least : rule->at_least;
    }
    check_bound(audit, &at_most, true, value, unit);
    check_bound(audit, &at_least, false, value, unit);
}

const char *ph_broken_budgets(PhSession *session, const PhSeriesName *name, const PhRun *run)
{
    if (session->request->rule_count == 0)
        return NULL;
    g_autoptr(GString) broken = g_string_new(NULL);
    Audit audit = {session, *name, broken};
    for (size_t i = 0; i < session->request->rule_count; i++)
        session->budgets[i].met_benchmark |=
            rule_matches_benchmark(&session->request->rules[i], name);
    for (guint i = 0; i < run->values->len; i++) {
        const PhValue *value = &g_array_index(run->values, PhValue, i);
        check_budget(&audit, value->metric, ph_number_to_double(value->number), value->unit);
    }
    const PhFigures figures = ph_metrics_figures(run);
    for (PhFigure figure = 0; figure < PH_FIGURE_COUNT; figure++) {
        const char *metric = ph_figure_info(figure)->name;
        if (figures.has[figure] && !ph_run_find(run, metric))
            check_budget(&audit, metric, ph_ratio_to_double(figures.ratio[figure]),
                         figures.ratio[figure].unit);
    }
    return broken->len ? ph_arena_copy(session->arena, broken->str) : NULL;
}

const PhRule *ph_unchecked_budget(const PhSession *session)
{
    for (size_t i = 0; i < session->request->rule_count; i++)
        if (has_budget(&session->request->rules[i]) && session->budgets[i].met_benchmark &&
            !session->budgets[i].met_value)
            return &session->request->rules[i];
    return NULL;
}

static bool glob_matches(const char *glob, const char *name)
{
    return g_pattern_match_simple(glob, name);
}

static const struct {
    const char *what;
    PhNames names;
    size_t glob_offset;
    bool (*matches)(const char *glob, const char *name);
} rule_targets[] = {
    {"machine", PH_NAMES_MACHINES, offsetof(PhRule, machine), glob_matches},
    {"benchmark", PH_NAMES_BENCHMARKS, offsetof(PhRule, benchmark), glob_matches},
    {"metric", PH_NAMES_METRICS, offsetof(PhRule, metric), ph_metric_matches},
};

static void check_rule(const PhRequest *request, const PhRule *rule, size_t target,
                       const GPtrArray *names)
{
    const char *glob = G_STRUCT_MEMBER(const char *, rule, rule_targets[target].glob_offset);
    if (!glob)
        return;
    for (guint i = 0; i < names->len; i++)
        if (rule_targets[target].matches(glob, names->pdata[i]))
            return;
    g_autofree char *suggestion = ph_text_suggestion(glob, names);
    ph_warn(request->warnings, "[%s] matches nothing: no %s is '%s'%s", rule->name,
            rule_targets[target].what, glob, suggestion);
}

bool ph_check_rules(const PhSession *session, GError **error)
{
    const PhRequest *request = session->request;
    if (!request->store || request->rule_count == 0)
        return true;
    for (size_t target = 0; target < G_N_ELEMENTS(rule_targets); target++) {
        const PhNames which = rule_targets[target].names;
        g_autoptr(GPtrArray) names = ph_store_names(request->store, which, NULL, error);
        if (!names)
            return false;
        for (PhFigure figure = 0; which == PH_NAMES_METRICS && figure < PH_FIGURE_COUNT; figure++)
            g_ptr_array_add(names, (void *)ph_figure_info(figure)->name);
        for (size_t i = 0; i < request->rule_count; i++)
            check_rule(request, &request->rules[i], target, names);
    }
    return true;
}
