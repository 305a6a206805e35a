/*
 * The form of -j: one object on each line. It is often not JSON, as perf escapes no strings, writes
 * the locale's decimal comma and in some versions leaves a comma out or over. So keys are looked
 * for, not parsed.
 */
#include "row.h"

/* What follows `key` and its colon, without an opening quote; or NULL. */
static const char *find_value(const char *line, const char *key)
{
    for (const char *at = strstr(line, key); at; at = strstr(at + 1, key)) {
        const char *colon = at + strlen(key);
        colon += strspn(colon, BLANKS);
        if (*colon != ':')
            continue;
        const char *value = colon + 1 + strspn(colon + 1, BLANKS);
        return value + (*value == '"');
    }
    return NULL;
}

static char *find_text(const char *line, const char *key)
{
    const char *value = find_value(line, key);
    return value ? g_strndup(value, strcspn(value, "\"")) : NULL;
}

static double find_number(const char *line, const char *key, double divisor)
{
    const char *value = find_value(line, key);
    double number = 0;
    return value && ph_stat_scan_decimal(value, &number) ? number / divisor : NOT_STATED;
}

static void read_place(const char *line, PhStatRow *row)
{
    static const char *const keys[] = {"\"cpu\"",  "\"core\"",  "\"die\"",    "\"socket\"",
                                       "\"node\"", "\"cache\"", "\"cluster\""};
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && !row->place; i++)
        row->place = find_text(line, keys[i]);
    row->system_wide = row->place != NULL;
    /* A quote in a thread's name would end it before its id. */
    const char *thread = find_value(line, "\"thread\"");
    const char *end = thread ? strstr(thread, "\"counter-value\"") : NULL;
    if (end && !row->place)
        row->place = g_strndup(thread, (size_t)(end - thread));
}

static bool read_event(const char *line, const char *count, PhStatRow *row)
{
    if (!ph_stat_scan_absence(count, row) &&
        !ph_stat_row_set_count(row, count, strcspn(count, "\"")))
        row->status = ROW_GARBLED;
    /* Every count has six decimals here, so they say nothing of its unit. */
    row->has_decimals = false;
    row->time = MAX(find_number(line, "\"interval\"", 1), 0);
    row->noise = find_number(line, "\"variance\"", 100);
    row->run_time = find_number(line, "\"event-runtime\"", 1);
    row->running = MIN(find_number(line, "\"pcnt-running\"", 100), 1);
    row->cgroup = find_text(line, "\"cgroup\"");
    row->certain = true;
    read_place(line, row);
    g_autofree char *event = find_text(line, "\"event\"");
    g_autofree char *unit = find_text(line, "\"unit\"");
    return event && ph_stat_row_set_event(row, event, unit ? unit : "");
}

static bool read_row(const char *line, PhStatRow *row)
{
    const char *count = find_value(line, "\"counter-value\"");
    const char *label = find_value(line, "\"metric-unit\"");
    const char *value = find_value(line, "\"metric-value\"");
    const char *group = find_value(line, "\"metricgroup\"");
    if (count && (find_value(count, "\"counter-value\"") || !strchr(count, '}')))
        return false;
    if (label)
        ph_stat_row_set_share(row, value ? value : "", label);
    row->complete = strchr(line, '}') != NULL;
    if (count)
        return read_event(line, count, row);
    if (group)
        ph_stat_row_set_group(row, group);
    return label || group;
}

bool ph_stat_parse_json(const char *line, PhStatRow *row)
{
    *row = PH_STAT_ROW(FORM_JSON);
    if (strstr(line, "{\"") && read_row(line, row))
        return true;
    ph_stat_row_clear(row);
    return false;
}
