#include "trim.h"

#include "perfhist/source.h"

/* Shares of the budget. Functions get this one, and lines what they leave. */
#define FUNCTION_SHARE 0.4
/*
 * While the project's own functions fit in this one, all are kept, however cheap, so that one that
 * a profile lacks is known to be new. The system's still get some room.
 */
#define OWN_SHARE 0.6
#define SYSTEM_SHARE 0.1
/* Below these shares of the total, system code is not worth a row. Nobody edits its lines. */
#define LEAST_SYSTEM_FUNCTION 0.0001
#define LEAST_SYSTEM_LINE 0.01

/* What one function costs in one file. Inlining gives a function several. */
typedef struct Part {
    PhCost cost;
    bool is_own;
    struct Part *home; /* that is charged for it: itself if kept; NULL for the remainder */
} Part;

typedef struct {
    GHashTable *by_place; /* Part, by function and file */
    GPtrArray *parts;     /* the dearest first */
    PhCost remainder;
    double total;
} Trimming;

static guint hash_part(const void *key)
{
    const PhCost *cost = key;
    return g_direct_hash(cost->function) * 31 + g_direct_hash(cost->file);
}

static gboolean is_same_part(const void *a, const void *b)
{
    const PhCost *x = a;
    const PhCost *y = b;
    return x->function == y->function && x->file == y->file;
}

/* For pointers to a PhCost, or to a Part, which starts with one. */
static int dearest_first(const void *a, const void *b)
{
    const PhCost *x = *(const PhCost *const *)a;
    const PhCost *y = *(const PhCost *const *)b;
    if (x->count != y->count)
        return x->count > y->count ? -1 : 1;
    int order = strcmp(x->function, y->function);
    order = order ? order : strcmp(x->file, y->file);
    return order ? order : (x->line > y->line) - (x->line < y->line);
}

static void add_counts(PhCost *sum, const PhCost *cost, int sign)
{
    sum->count += sign * cost->count;
    sum->samples += sign * cost->samples;
}

static void add_to_remainder(Trimming *trimming, const PhCost *cost, bool is_own)
{
    add_counts(&trimming->remainder, cost, 1);
    if (is_own)
        trimming->remainder.file = "";
}

static void sum_parts(Trimming *trimming, const GPtrArray *costs)
{
    for (guint i = 0; i < costs->len; i++) {
        const PhCost *cost = costs->pdata[i];
        trimming->total += cost->count;
        if (!*cost->function) {
            add_to_remainder(trimming, cost, !ph_source_is_system(cost->file));
            continue;
        }
        Part *part = g_hash_table_lookup(trimming->by_place, cost);
        if (!part) {
            part = g_new(Part, 1);
            *part = (Part){{cost->metric, cost->function, cost->file}};
            g_ptr_array_add(trimming->parts, part);
            g_hash_table_add(trimming->by_place, part);
        }
        add_counts(&part->cost, cost, 1);
    }
    g_ptr_array_sort(trimming->parts, dearest_first);
}

/* Returns how many there are. */
static size_t mark_own_parts(const GPtrArray *parts)
{
    bool has_sources = false;
    for (guint i = 0; i < parts->len; i++)
        has_sources |= ph_source_is_own(((const Part *)parts->pdata[i])->cost.file, true);
    size_t count = 0;
    for (guint i = 0; i < parts->len; i++) {
        Part *part = parts->pdata[i];
        part->is_own = ph_source_is_own(part->cost.file, has_sources);
        count += part->is_own;
    }
    return count;
}

/* Returns how many are kept. */
static size_t choose_parts(const Trimming *trimming, size_t budget)
{
    const size_t own = mark_own_parts(trimming->parts);
    const bool spares_own = own <= budget * OWN_SHARE;
    size_t kept = spares_own ? own : 0;
    const double room = MAX(budget * FUNCTION_SHARE, kept + budget * SYSTEM_SHARE);
    for (guint i = 0; i < trimming->parts->len; i++) {
        Part *part = trimming->parts->pdata[i];
        const bool matters =
            part->is_own || part->cost.count >= trimming->total * LEAST_SYSTEM_FUNCTION;
        if (spares_own && part->is_own) {
            part->home = part;
        } else if (kept < room && matters) {
            part->home = part;
            kept++;
        }
    }
    return kept;
}

/* A kept function keeps its whole cost: its other parts go to its dearest. */
static void fold_parts(Trimming *trimming)
{
    g_autoptr(GHashTable) homes = g_hash_table_new(NULL, NULL);
    for (guint i = trimming->parts->len; i-- > 0;) {
        Part *part = trimming->parts->pdata[i];
        if (part->home)
            g_hash_table_insert(homes, (void *)part->cost.function, part);
    }
    for (guint i = 0; i < trimming->parts->len; i++) {
        Part *part = trimming->parts->pdata[i];
        if (part->home)
            continue;
        part->home = g_hash_table_lookup(homes, part->cost.function);
        if (part->home)
            add_counts(&part->home->cost, &part->cost, 1);
        else
            add_to_remainder(trimming, &part->cost, part->is_own);
    }
}

/* Takes each kept line's cost out of its part. */
static void keep_lines(const Trimming *trimming, const GPtrArray *costs, size_t budget, PhRun *run)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < costs->len; i++) {
        const PhCost *cost = costs->pdata[i];
        const Part *part = g_hash_table_lookup(trimming->by_place, cost);
        if (cost->line > 0 && part && part->home == part &&
            (part->is_own || cost->count >= trimming->total * LEAST_SYSTEM_LINE))
            g_ptr_array_add(lines, (void *)cost);
    }
    g_ptr_array_sort(lines, dearest_first);
    for (guint i = 0; i < MIN(lines->len, budget); i++) {
        Part *part = g_hash_table_lookup(trimming->by_place, lines->pdata[i]);
        add_counts(&part->cost, lines->pdata[i], -1);
        ph_run_append_cost(run, lines->pdata[i]);
    }
}

void ph_trim_costs(const GPtrArray *costs, size_t budget, PhRun *run)
{
    g_autoptr(GHashTable) by_place = g_hash_table_new(hash_part, is_same_part);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    const char *metric = ((const PhCost *)costs->pdata[0])->metric;
    Trimming trimming = {by_place, parts, {metric, "", PH_SYSTEM_FILES}};
    sum_parts(&trimming, costs);
    const size_t kept = choose_parts(&trimming, budget);
    fold_parts(&trimming);
    keep_lines(&trimming, costs, budget - kept - 1, run);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (part->home == part && part->cost.count > 0)
            ph_run_append_cost(run, &part->cost);
    }
    if (trimming.remainder.count > 0)
        ph_run_append_cost(run, &trimming.remainder);
}
