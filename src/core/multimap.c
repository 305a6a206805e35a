#include "perfhist/multimap.h"

GHashTable *ph_multimap_new(GHashFunc hash, GEqualFunc equal)
{
    return g_hash_table_new_full(hash, equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

GPtrArray *ph_multimap_values(GHashTable *multimap, const void *key)
{
    GPtrArray *values = g_hash_table_lookup(multimap, key);
    if (!values) {
        values = g_ptr_array_new();
        g_hash_table_insert(multimap, (void *)key, values);
    }
    return values;
}
