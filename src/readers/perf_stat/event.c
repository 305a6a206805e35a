/* From the name that perf prints for an event to the metric that is stored. */
#include "row.h"

#include "perfhist/catalog.h"
#include "perfhist/unit.h"

#define SCOPE_LETTERS "ukhGHI"
/* The others ask for precision, pinning and the like, and leave the quantity as it is. */
#define MODIFIERS SCOPE_LETTERS "pPSDWebRX"
#define NS_IN_MS 1e6

/* An event's name taken apart, within a copy of it. */
typedef struct {
    char *pmu; /* or NULL */
    char *name;
    char scope[sizeof ":" SCOPE_LETTERS];
} EventName;

static bool is_core_pmu(const char *pmu)
{
    static const char *const families[] = {"cpu_", "armv7_", "armv8_", "armv9_", "apple_"};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (g_str_has_prefix(pmu, families[i]))
            return true;
    return g_str_equal(pmu, "cpu");
}

/* Cuts off ":mods" and returns them. A tracepoint's name also follows a colon. */
static const char *cut_modifiers(char *name)
{
    char *colon = strrchr(name, ':');
    if (!colon || colon[1 + strspn(colon + 1, MODIFIERS)] != '\0')
        return "";
    *colon = '\0';
    return colon + 1;
}

/* "name", "name:mods", "pmu/name/mods" or "pmu/name:mods/". */
static EventName take_apart(char *event)
{
    EventName parts = {.name = event};
    const char *outer = "";
    char *opening = strchr(event, '/');
    char *closing = strrchr(event, '/');
    if (opening != closing) {
        *opening = *closing = '\0';
        parts = (EventName){.pmu = event, .name = opening + 1};
        outer = closing + 1;
    }
    const char *inner = cut_modifiers(parts.name);
    size_t length = 0;
    for (const char *letter = SCOPE_LETTERS; *letter; letter++)
        if (strchr(inner, *letter) || strchr(outer, *letter))
            parts.scope[++length] = *letter;
    parts.scope[0] = length ? ':' : '\0';
    return parts;
}

static const PhKnownMetric *find_known(const char *name)
{
    if (g_str_equal(name, "duration_time"))
        return ph_catalog_find(PH_WALL_TIME);
    return ph_catalog_find(g_str_equal(name, "task-clock-msecs") ? PH_TASK_CLOCK : name);
}

static bool is_spelled_as_event(const char *name)
{
    const size_t joined = strcspn(name, "-_.:=");
    const bool raw = *name == 'r' && strpbrk(name, DIGITS) &&
                     name[1 + strspn(name + 1, DIGITS "abcdef")] == '\0';
    return raw || g_str_equal(name, "slots") ||
           (joined > 0 && name[joined] && g_ascii_isalnum(name[joined + 1]));
}

/* With no unit, a clock is in ms where it has decimals (perf 3) and in ns where not (6.17). */
static void set_unit(PhStatRow *row, const char *unit, bool is_clock)
{
    const bool in_ms = *unit ? g_str_equal(unit, "msec") : is_clock && row->has_decimals;
    if (in_ms && row->status == ROW_COUNTED)
        row->count = ph_number_scale(row->count, NS_IN_MS);
    row->unit = g_strdup(in_ms || (is_clock && !*unit) ? PH_UNIT_TIME : unit);
}

/* --no-merge, and the first versions for hybrid CPUs, print "name [pmu]". */
static void cut_bracketed_pmu(PhStatRow *row, char *event)
{
    char *bracket = strstr(event, " [");
    if (!bracket)
        return;
    *bracket = '\0';
    char *pmu = bracket + strlen(" [");
    pmu[strcspn(pmu, "]")] = '\0';
    if (is_core_pmu(pmu)) {
        row->core_type = g_strdup(pmu);
        return;
    }
    g_autofree char *cpus = row->place;
    row->place = g_strconcat(pmu, " ", cpus, NULL);
}

bool ph_stat_row_set_event(PhStatRow *row, const char *event, const char *unit)
{
    if (!g_ascii_isalpha(event[strspn(event, DIGITS "_")]))
        return false;
    g_autofree char *copy = g_strstrip(g_strdup(event));
    cut_bracketed_pmu(row, copy);
    const EventName parts = take_apart(copy);
    const bool on_core = !parts.pmu || is_core_pmu(parts.pmu);
    if (on_core && parts.pmu && !row->core_type && !g_str_equal(parts.pmu, "cpu"))
        row->core_type = g_strdup(parts.pmu);

    g_autofree char *full = on_core ? NULL : g_strconcat(parts.pmu, "/", parts.name, "/", NULL);
    g_autofree char *name = g_ascii_strdown(on_core ? parts.name : full, -1);
    const PhKnownMetric *known = find_known(name);
    const bool is_clock = known && ph_unit_quantity(known->unit) == PH_QUANTITY_TIME;
    row->metric = g_strconcat(known ? known->name : name, is_clock ? "" : parts.scope, NULL);
    row->known = known != NULL;
    row->familiar = known || parts.pmu || is_spelled_as_event(name);
    set_unit(row, unit, is_clock);
    return *name != '\0';
}
