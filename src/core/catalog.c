#include "perfhist/catalog.h"

#include "perfhist/unit.h"

#define TIME_COST PH_DIRECTION_LOWER, PH_FAMILY_TIME
#define TIME_RATE PH_DIRECTION_HIGHER, PH_FAMILY_TIME
#define MEMORY_COST PH_DIRECTION_LOWER, PH_FAMILY_MEMORY
#define EVIDENCE PH_DIRECTION_EVIDENCE, NULL
#define EXACT true
#define NOISY false

/* The costs of a family stand in order of rank: the most direct one first. */
static const PhKnownMetric catalog[] = {
    {PH_WALL_TIME, PH_UNIT_TIME, TIME_COST, NOISY, "wall_time walltime real_time real-time"},
    {PH_TASK_CLOCK, PH_UNIT_TIME, TIME_COST, NOISY, "task_clock cpu_time cpu-time"},
    {PH_THROUGHPUT, "ops/s", TIME_RATE, NOISY, "items_per_second"},
    {PH_BYTE_THROUGHPUT, "bytes/s", TIME_RATE, NOISY, "bytes_per_second"},
    {PH_CYCLES, PH_UNIT_COUNT, TIME_COST, NOISY,
     "cpu-cycles cpu_cycles cpu_clk_unhalted.thread cpu_clk_unhalted.core ls_not_halted_cyc"},
    {PH_INSTRUCTIONS, PH_UNIT_COUNT, TIME_COST, NOISY,
     "inst_retired.any inst_retired ex_ret_instr"},
    {"sim-cycles", PH_UNIT_COUNT, TIME_COST, EXACT, ""},
    {"sim-instructions", PH_UNIT_COUNT, TIME_COST, EXACT, ""},
    {"sampled-task-clock", PH_UNIT_TIME, TIME_COST, NOISY, ""},
    {"sampled-cpu-clock", PH_UNIT_TIME, TIME_COST, NOISY, ""},
    {"sampled-cycles", PH_UNIT_COUNT, TIME_COST, NOISY, ""},
    {"sampled-instructions", PH_UNIT_COUNT, TIME_COST, NOISY, ""},

    {PH_PEAK_MEMORY, PH_UNIT_BYTES, MEMORY_COST, NOISY, "max-rss max_rss maxrss max_bytes_used"},
    {PH_ALLOCATED_BYTES, PH_UNIT_BYTES, MEMORY_COST, NOISY, ""},
    {PH_ALLOCATIONS, PH_UNIT_COUNT, MEMORY_COST, EXACT, "allocs allocs_per_iter"},

    {"cache-references", PH_UNIT_COUNT, EVIDENCE, NOISY, "longest_lat_cache.reference"},
    {"cache-misses", PH_UNIT_COUNT, EVIDENCE, NOISY, "longest_lat_cache.miss"},
    {"branches", PH_UNIT_COUNT, EVIDENCE, NOISY,
     "branch-instructions br_inst_retired.all_branches br_retired ex_ret_brn"},
    {"branch-misses", PH_UNIT_COUNT, EVIDENCE, NOISY,
     "br_misp_retired.all_branches br_mis_pred ex_ret_brn_misp"},
    {"L1-dcache-loads", PH_UNIT_COUNT, EVIDENCE, NOISY,
     "l1d_cache L1-dcache-load L1-dcache-read l1-d-load l1-d-loads l1-d-read l1d-load l1d-loads "
     "l1d-read L1-data-load L1-data-loads L1-data-read"},
    {"L1-dcache-load-misses", PH_UNIT_COUNT, EVIDENCE, NOISY,
     "l1d_cache_refill L1-dcache-load-miss l1d-load-misses l1-d-load-misses L1-data-load-misses"},
    {"uops_issued", PH_UNIT_COUNT, EVIDENCE, NOISY, "uops_issued.any topdown-slots-issued"},
    {"uops_retired", PH_UNIT_COUNT, EVIDENCE, NOISY,
     "uops_retired.retire_slots uops_retired.slots topdown-slots-retired"},
    {"idq_uops_not_delivered", PH_UNIT_COUNT, EVIDENCE, NOISY,
     "idq_uops_not_delivered.core idq_bubbles.core topdown-fetch-bubbles"},
    {"recovery_cycles", PH_UNIT_COUNT, EVIDENCE, NOISY, "int_misc.recovery_cycles"},
    {PH_FRONTEND_SHARE, PH_UNIT_PERCENT, EVIDENCE, NOISY, ""},
    {PH_BAD_SPECULATION_SHARE, PH_UNIT_PERCENT, EVIDENCE, NOISY, ""},
    {PH_RETIRING_SHARE, PH_UNIT_PERCENT, EVIDENCE, NOISY, ""},
    {PH_BACKEND_SHARE, PH_UNIT_PERCENT, EVIDENCE, NOISY, ""},

    {"cpu-clock", PH_UNIT_TIME, EVIDENCE, NOISY, ""},
    {"user-time", PH_UNIT_TIME, EVIDENCE, NOISY, "user_time"},
    {"system-time", PH_UNIT_TIME, EVIDENCE, NOISY, "system_time"},
    {"context-switches", PH_UNIT_COUNT, EVIDENCE, NOISY, "cs"},
    {"cpu-migrations", PH_UNIT_COUNT, EVIDENCE, NOISY, "migrations"},
    {"page-faults", PH_UNIT_COUNT, EVIDENCE, NOISY, "faults"},
};

static const char *const direction_names[] = {
    [PH_DIRECTION_UNKNOWN] = "",
    [PH_DIRECTION_LOWER] = "lower",
    [PH_DIRECTION_HIGHER] = "higher",
    [PH_DIRECTION_EVIDENCE] = "evidence",
};

const char *ph_direction_name(PhDirection direction)
{
    return direction_names[direction];
}

bool ph_direction_parse(const char *name, PhDirection *direction)
{
    for (size_t i = 0; i < G_N_ELEMENTS(direction_names); i++) {
        if (g_ascii_strcasecmp(name, direction_names[i]) == 0) {
            *direction = (PhDirection)i;
            return true;
        }
    }
    return false;
}

static guint hash_any_case(const void *key)
{
    guint hash = 0;
    for (const char *c = key; *c; c++)
        hash = hash * 33 + ((guchar)*c | 0x20);
    return hash;
}

static gboolean equal_any_case(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static GHashTable *index_catalog(void)
{
    GHashTable *index = g_hash_table_new(hash_any_case, equal_any_case);
    for (size_t i = 0; i < G_N_ELEMENTS(catalog); i++) {
        g_hash_table_insert(index, (void *)catalog[i].name, (void *)&catalog[i]);
        g_auto(GStrv) aliases = g_strsplit(catalog[i].aliases, " ", -1);
        for (char **alias = aliases; *alias; alias++)
            g_hash_table_insert(index, (void *)g_intern_string(*alias), (void *)&catalog[i]);
    }
    return index;
}

const PhKnownMetric *ph_catalog_find(const char *base)
{
    static GHashTable *index;
    if (!index)
        index = index_catalog();
    return g_hash_table_lookup(index, base);
}

const char *ph_metric_scope(const char *metric)
{
    const char *colon = strrchr(metric, ':');
    const bool is_scope = colon && colon[1] && colon[1 + strspn(colon + 1, "ukhGHI")] == '\0';
    return is_scope ? colon : metric + strlen(metric);
}

static PhDirection direction_of_unit(const char *unit)
{
    static const PhDirection directions[] = {
        [PH_QUANTITY_OTHER] = PH_DIRECTION_UNKNOWN,
        [PH_QUANTITY_TIME] = PH_DIRECTION_LOWER,
        [PH_QUANTITY_SIZE] = PH_DIRECTION_LOWER,
        [PH_QUANTITY_RATE] = PH_DIRECTION_HIGHER,
    };
    return directions[ph_unit_quantity(unit)];
}

PhTraits ph_metric_traits(const char *metric, const char *unit, PhDirection stated)
{
    g_autofree char *base = g_strndup(metric, (size_t)(ph_metric_scope(metric) - metric));
    const PhKnownMetric *known = ph_catalog_find(base);
    if (known)
        return (PhTraits){known->direction, known->family ? known->family : metric,
                          (int)(known - catalog), known->deterministic};
    const bool simulated = g_str_has_prefix(metric, PH_SIMULATED_PREFIX);
    if (simulated || g_str_has_prefix(metric, PH_SAMPLED_PREFIX))
        stated = PH_DIRECTION_EVIDENCE;
    return (PhTraits){stated ? stated : direction_of_unit(unit), metric, G_N_ELEMENTS(catalog),
                      simulated};
}
