#include "profile.h"

#include "symbols.h"
#include "trim.h"

/* At about 20 bytes each in the store, and with their names, these fit in 20 KB. */
#define MOST_COSTS 500
#define MOST_COSTS_OF_A_METRIC 300
/* With more, none would have room to say anything. */
#define MOST_METRICS 20
#define NAME_BLOCK_BYTES 4096

struct PhProfile {
    const char *source_root;
    GStringChunk *names; /* one copy of each, so that pointers compare */
    GHashTable *files;   /* paths as given, to their names; finding one takes system calls */
    GHashTable *costs;   /* PhCost, as a set of places */
    GPtrArray *metrics;  /* those with costs, in order of arrival */
};

static guint hash_place(const void *key)
{
    const PhCost *cost = key;
    const void *const parts[] = {cost->metric, cost->function, cost->file};
    guint hash = (guint)cost->line;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = hash * 1000003 + g_direct_hash(parts[i]);
    return hash;
}

static gboolean is_same_place(const void *a, const void *b)
{
    const PhCost *x = a;
    const PhCost *y = b;
    return x->metric == y->metric && x->function == y->function && x->file == y->file &&
           x->line == y->line;
}

PhProfile *ph_profile_new(const char *source_root)
{
    PhProfile *profile = g_new(PhProfile, 1);
    *profile = (PhProfile){
        .source_root = source_root,
        .names = g_string_chunk_new(NAME_BLOCK_BYTES),
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .costs = g_hash_table_new_full(hash_place, is_same_place, g_free, NULL),
        .metrics = g_ptr_array_new(),
    };
    return profile;
}

void ph_profile_free(PhProfile *profile)
{
    g_string_chunk_free(profile->names);
    g_hash_table_unref(profile->files);
    g_hash_table_unref(profile->costs);
    g_ptr_array_unref(profile->metrics);
    g_free(profile);
}

const char *ph_profile_function(PhProfile *profile, const char *symbol, const char *object)
{
    g_autofree char *name = ph_symbol_function(symbol, object);
    return g_string_chunk_insert_const(profile->names, name);
}

const char *ph_profile_file(PhProfile *profile, const char *path)
{
    char *file = g_hash_table_lookup(profile->files, path);
    if (!file) {
        g_autofree char *name = ph_symbol_file(path, profile->source_root);
        file = g_string_chunk_insert_const(profile->names, name);
        g_hash_table_insert(profile->files, g_strdup(path), file);
    }
    return file;
}

const char *ph_profile_metric(PhProfile *profile, const char *metric)
{
    return g_string_chunk_insert_const(profile->names, metric);
}

static bool has_room_for(PhProfile *profile, const char *metric)
{
    if (g_ptr_array_find(profile->metrics, metric, NULL))
        return true;
    if (profile->metrics->len == MOST_METRICS)
        return false;
    g_ptr_array_add(profile->metrics, (void *)metric);
    return true;
}

void ph_profile_add(PhProfile *profile, const PhCost *cost)
{
    if (cost->count == 0)
        return;
    PhCost *known = g_hash_table_lookup(profile->costs, cost);
    if (known) {
        known->count += cost->count;
        known->samples += cost->samples;
    } else if (has_room_for(profile, cost->metric)) {
        g_hash_table_add(profile->costs, g_memdup2(cost, sizeof *cost));
    }
}

static GPtrArray *costs_of(const PhProfile *profile, const char *metric)
{
    GPtrArray *costs = g_ptr_array_new();
    GHashTableIter each;
    PhCost *cost = NULL;
    g_hash_table_iter_init(&each, profile->costs);
    while (g_hash_table_iter_next(&each, (void **)&cost, NULL))
        if (cost->metric == metric)
            g_ptr_array_add(costs, cost);
    return costs;
}

void ph_profile_finish(PhProfile *profile, PhRun *run)
{
    for (guint i = 0; i < profile->metrics->len; i++) {
        g_autoptr(GPtrArray) costs = costs_of(profile, profile->metrics->pdata[i]);
        ph_trim_costs(costs, MIN(MOST_COSTS / profile->metrics->len, MOST_COSTS_OF_A_METRIC), run);
    }
    g_hash_table_remove_all(profile->costs);
    g_ptr_array_set_size(profile->metrics, 0);
}
