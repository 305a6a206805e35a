/* Choosing runs by commit, machine, benchmark and age. */
#include "internal.h"

bool ph_filter_has_benchmark(const PhFilter *filter, const char *benchmark)
{
    if (filter->benchmark && !g_str_equal(filter->benchmark, benchmark))
        return false;
    for (const char *const *glob = filter->globs; glob && *glob; glob++)
        if (g_pattern_match_simple(*glob, benchmark))
            return true;
    return !filter->globs;
}

static void is_selected(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    const PhStore *store = sqlite3_user_data(context);
    const char *benchmark = (const char *)sqlite3_value_text(values[0]);
    sqlite3_result_int(context, benchmark && g_utf8_validate(benchmark, -1, NULL) &&
                                    ph_filter_has_benchmark(store->filter, benchmark));
}

static void exclusion(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    const char *reason = ph_exclusion(sqlite3_user_data(context), sqlite3_value_int64(values[0]),
                                      sqlite3_value_int64(values[1]));
    sqlite3_result_text(context, reason, -1, SQLITE_STATIC);
}

bool ph_add_sql_functions(PhStore *store, GError **error)
{
    const int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;
    if (sqlite3_create_function(store->db, "is_selected", 1, flags, store, is_selected, NULL,
                                NULL) ||
        sqlite3_create_function(store->db, "exclusion", 2, flags, store, exclusion, NULL, NULL))
        return ph_sql_fail(store, error);
    return true;
}

PhQuery ph_query_filtered(PhStore *store, const char *sql, const PhFilter *filter, size_t limit)
{
    store->filter = filter;
    return ph_query(store, sql,
                    WITH(TEXT(filter->commit), TEXT(filter->machine),
                         filter->older_than ? INTEGER(*filter->older_than) : NO_VALUE,
                         INTEGER(limit ? (int64_t)limit : -1)));
}
