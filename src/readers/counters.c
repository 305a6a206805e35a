#include "counters.h"

#include "perfhist/limits.h"

char *ph_label_to_metric(const char *label)
{
    GString *name = g_string_new(NULL);
    bool gap = false;
    for (const char *c = label; *c; c++) {
        const bool kept = g_ascii_isalnum(*c) || *c == '+' || (guchar)*c >= 0x80;
        if (kept && gap && name->len > 0)
            g_string_append_c(name, '-');
        if (kept)
            g_string_append_c(name, g_ascii_tolower(*c));
        gap = !kept;
    }
    return g_string_free(name, FALSE);
}

PhValue *ph_run_set_evidence(PhRun *run, const char *metric, PhNumber number, const char *unit)
{
    PhValue *value = ph_run_set(run, metric, number, unit);
    g_autofree char *base = g_strndup(metric, (size_t)(ph_metric_scope(metric) - metric));
    if (!ph_catalog_find(base))
        value->direction = PH_DIRECTION_EVIDENCE;
    return value;
}

bool ph_metric_count_check(size_t count, GError **error)
{
    return count <= PH_MAX_RUN_VALUES ||
           ph_fail(error, PH_ERROR_LIMIT, "a run is over the limit of %d metrics",
                   PH_MAX_RUN_VALUES);
}
