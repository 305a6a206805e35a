#include "report.h"

#include "perfhist/unit.h"

#define LONGEST_LABEL 128
/* Shares add up to 100 as percentages, and to 1 as the fractions that early versions print. */
#define LARGEST_SUM_OF_FRACTIONS 2

typedef struct {
    size_t depth;
    char path[(LONGEST_LABEL + 1) * PH_VTUNE_DEEPEST]; /* what its children's names start with */
} ParentRow;

struct PhVtuneReport {
    PhRun *run;
    bool genuine;
    char decimal_mark;
    ParentRow ancestors[PH_VTUNE_DEEPEST];
    size_t ancestor_count;
    PhRun *events;       /* apart from the tree's figures, which give some of them again */
    GHashTable *counted; /* "event core-type" */
};

static const char *const names[][2] = {
    {"elapsed-time", PH_WALL_TIME},
    {"clockticks", PH_CYCLES},
    {"instructions-retired", PH_INSTRUCTIONS},
    {"front-end-bound", PH_FRONTEND_SHARE},
    {"back-end-bound", PH_BACKEND_SHARE},
};

static const char *const level_one[] = {"front-end-bound", "bad-speculation", "retiring",
                                        "back-end-bound"};
static const char *const core_types[] = {"p-core", "e-core", "lpe-core"};

/* Headings that only introduce the whole program's figures, and so are no part of their names. */
static const char *const introductions[] = {"elapsed-time", "cpu", "microarchitecture-usage", NULL};
static const char *const telltales[] = {"cpu-time",    "clockticks",         "cpi-rate",
                                        "paused-time", "total-thread-count", NULL};

static const char *stored_name(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(path, names[i][0]))
            return names[i][1];
    return path;
}

PhVtuneReport *ph_vtune_report_new(const char *elapsed)
{
    PhVtuneReport *report = g_new(PhVtuneReport, 1);
    *report = (PhVtuneReport){
        .run = ph_run_new(),
        /* Seconds always have a fraction. */
        .decimal_mark = strchr(elapsed, ',') && !strchr(elapsed, '.') ? ',' : '.',
        .events = ph_run_new(),
        .counted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return report;
}

void ph_vtune_report_free(PhVtuneReport *report)
{
    ph_run_free(report->run);
    ph_run_free(report->events);
    g_hash_table_unref(report->counted);
    g_free(report);
}

static PhValue *find_under(const PhRun *run, const char *parent, const char *child)
{
    g_autofree char *path = g_strconcat(parent, "/", child, NULL);
    return ph_run_find(run, path);
}

/* A hybrid CPU has a breakdown for each core type. The run's is that of the busiest, or first. */
static void choose_breakdown(PhRun *run)
{
    const char *chosen = NULL;
    double most_cycles = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(core_types); i++) {
        const PhValue *ticks = find_under(run, "clockticks", core_types[i]);
        const double cycles = ticks ? ph_number_to_double(ticks->number) : 0;
        if (cycles > most_cycles && find_under(run, core_types[i], PH_RETIRING_SHARE)) {
            chosen = core_types[i];
            most_cycles = cycles;
        }
    }
    for (size_t i = 0; chosen && i < G_N_ELEMENTS(level_one); i++) {
        const PhValue *share = find_under(run, chosen, level_one[i]);
        if (share && !ph_run_find(run, stored_name(level_one[i])))
            ph_run_set(run, stored_name(level_one[i]), share->number, NULL);
    }
}

static void make_percentages(PhRun *run)
{
    PhValue *shares[G_N_ELEMENTS(level_one)];
    double sum = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(level_one); i++) {
        shares[i] = ph_run_find(run, stored_name(level_one[i]));
        if (!shares[i])
            return;
        sum += ph_number_to_double(shares[i]->number);
    }
    for (size_t i = 0; sum < LARGEST_SUM_OF_FRACTIONS && i < G_N_ELEMENTS(level_one); i++)
        shares[i]->number = ph_number_scale(shares[i]->number, 100);
}

PhRun *ph_vtune_report_finish(PhVtuneReport *report)
{
    PhRun *run = report->run;
    for (guint i = 0; i < report->events->values->len; i++) {
        const PhValue *event = &g_array_index(report->events->values, PhValue, i);
        if (!ph_run_find(run, event->metric))
            ph_run_append(run, event);
    }
    choose_breakdown(run);
    make_percentages(run);
    return run;
}

bool ph_vtune_report_is_genuine(const PhVtuneReport *report)
{
    return report->genuine;
}

bool ph_vtune_parse_count(const PhVtuneReport *report, const char *text, PhNumber *count)
{
    return ph_number_parse_grouped(text, report->decimal_mark, count);
}

/* "1,234", "4.427s", "4.658 GHz", "38.5% of Pipeline Slots" or "0.9 out of 16". */
static bool parse_value(const char *text, char decimal_mark, PhNumber *number, const char **unit)
{
    size_t length = strspn(text, "0123456789.,+-");
    if (text[length] == 'e' && text[length + 1] && strchr("+-", text[length + 1]))
        length += 2 + strspn(text + length + 2, "0123456789");
    g_autofree char *digits = g_strndup(text, length);
    const char *rest = text + length + (text[length] == ' ');
    if (*rest == '%')
        *unit = PH_UNIT_PERCENT;
    else
        *unit = strchr(rest, ' ') ? "" : rest;
    return ph_number_parse_grouped(digits, decimal_mark, number);
}

/* "Performance-core (P-core)" is "p-core". */
static char *name_of(const char *label)
{
    const char *brief = g_str_has_suffix(label, "-core)") ? strrchr(label, '(') : NULL;
    return ph_label_to_metric(brief ? brief : label);
}

/* The full name of an entry, which becomes the parent of the deeper ones that follow. */
static char *enter_tree(PhVtuneReport *report, size_t depth, const char *name)
{
    while (report->ancestor_count > 0 &&
           report->ancestors[report->ancestor_count - 1].depth >= depth)
        report->ancestor_count--;
    if (report->ancestor_count == PH_VTUNE_DEEPEST)
        return NULL;
    ParentRow *entry = &report->ancestors[report->ancestor_count++];
    char *path = g_strconcat(entry > report->ancestors ? entry[-1].path : "", name, NULL);
    entry->depth = depth;
    g_snprintf(entry->path, sizeof entry->path, "%s/", path);
    if (g_strv_contains(introductions, path))
        *entry->path = '\0';
    return path;
}

bool ph_vtune_add_entry(PhVtuneReport *report, size_t depth, const char *label, const char *value,
                        GError **error)
{
    if (strlen(label) > LONGEST_LABEL)
        return true;
    g_autofree char *name = name_of(label);
    g_autofree char *path = enter_tree(report, depth, name);
    PhNumber number;
    const char *unit = NULL;
    if (!path || !*name)
        return true;
    /* A unit after a count is somebody's abbreviation, as in "6.4 G". */
    const PhKnownMetric *known = ph_catalog_find(stored_name(path));
    if (!parse_value(value, report->decimal_mark, &number, &unit) ||
        (known && !*known->unit && *unit))
        return !g_ascii_isdigit(*value) || !known ||
               ph_fail(error, PH_ERROR_INPUT, "%s: '%.40s' is not a number", label, value);
    if (!*unit && g_str_has_suffix(name, "-time"))
        unit = "s";
    report->genuine |= g_strv_contains(telltales, path);
    if (!ph_run_find(report->run, stored_name(path)))
        ph_run_set_evidence(report->run, stored_name(path), number, unit);
    return ph_metric_count_check(report->run->values->len, error);
}

/* "_PS" marks an event that is sampled precisely, and counts the same thing. */
static const char *event_metric(char *name)
{
    if (g_str_has_suffix(name, "_ps"))
        name[strlen(name) - strlen("_ps")] = '\0';
    const PhKnownMetric *known = ph_catalog_find(name);
    return known ? known->name : name;
}

bool ph_vtune_add_event(PhVtuneReport *report, const char *event, const char *core_type,
                        PhNumber count, GError **error)
{
    g_autofree char *name = g_ascii_strdown(event, -1);
    /* These rows add up latencies, not occurrences. */
    if (g_str_has_prefix(name, "retire_latency_"))
        return true;
    const char *metric = event_metric(name);
    if (!g_hash_table_add(report->counted, g_strjoin(" ", metric, core_type, NULL)))
        return true;
    const PhValue *earlier = ph_run_find(report->events, metric);
    ph_run_set_evidence(report->events, metric,
                        earlier ? ph_number_add(earlier->number, count) : count, NULL);
    report->genuine = true;
    return ph_metric_count_check(report->events->values->len, error);
}
