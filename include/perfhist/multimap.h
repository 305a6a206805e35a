/* A hash table from each key to a GPtrArray of its values. It owns the arrays, not the values. */
#pragma once

#include <glib.h>

/* The functions are those of g_hash_table_new(); NULL compares addresses. Keys are borrowed. */
GHashTable *ph_multimap_new(GHashFunc hash, GEqualFunc equal);

/* The key's values, starting an empty array if it has none. */
GPtrArray *ph_multimap_values(GHashTable *multimap, const void *key);
