/* What `list` shows: for each listing, its columns and the query that fills them. */
#include "internal.h"

#define MOST_COLUMNS 10

typedef struct {
    PhColumn columns[MOST_COLUMNS + 1];
    const char *sql;
} Listing;

#define LISTED_RUNS FILTERED_RUNS "AND experiment IS NULL "

#define SPAN "count(DISTINCT commits.id), count(*), min(commits.date), max(commits.date)"
#define SPAN_COLUMNS                                                                               \
    {"commits", PH_CELL_COUNT}, {"runs", PH_CELL_COUNT}, {"first", PH_CELL_DATE},                  \
    {                                                                                              \
        "last", PH_CELL_DATE                                                                       \
    }

enum { BENCHMARKS, MACHINES, COMMITS, BATCHES, RUNS, TRIAGE, EXPERIMENTS, LISTING_COUNT };

static const char *const keys[LISTING_COUNT + 1] = {
    [BENCHMARKS] = "benchmarks",   [MACHINES] = "machines", [COMMITS] = "commits",
    [BATCHES] = "batches",         [RUNS] = "runs",         [TRIAGE] = "triage",
    [EXPERIMENTS] = "experiments",
};

static const Listing listings[LISTING_COUNT] = {
    [BENCHMARKS] = {{{"benchmark"}, {"machine"}, SPAN_COLUMNS},
                    "SELECT benchmark.current, machine.current, " SPAN LISTED_RUNS
                    "GROUP BY 1, 2 ORDER BY 1, 2 LIMIT ?4"},
    [MACHINES] = {{{"machine"}, {"benchmarks", PH_CELL_COUNT}, SPAN_COLUMNS},
                  "SELECT machine.current, count(DISTINCT benchmark.current), " SPAN LISTED_RUNS
                  "GROUP BY 1 ORDER BY 1 LIMIT ?4"},
    [COMMITS] =
        {{{"commit", PH_CELL_COMMIT},
          {"date", PH_CELL_DATE},
          {"branches"},
          {"tags"},
          {"runs", PH_CELL_COUNT},
          {"subject"}},
         "SELECT commits.name, commits.date,"
         " (SELECT group_concat(branch, ' ') FROM commit_branch"
         "  WHERE commit_id = commits.id),"
         " (SELECT group_concat(name, ' ') FROM tag WHERE commit_name = commits.name),"
         " count(*), subject" LISTED_RUNS
         "GROUP BY commits.id ORDER BY commits.date DESC, arrival DESC, commits.name LIMIT ?4"},
    [BATCHES] =
        {{{"batch"},
          {"commit", PH_CELL_COMMIT},
          {"machine"},
          {"branch"},
          {"ingested", PH_CELL_DATE},
          {"runs", PH_CELL_COUNT},
          {"files"},
          {"job"},
          {"cpu"},
          {"excluded"}},
         "SELECT printf('b%016x', batch.uid), commits.name, machine.current, branch,"
         " ingested / 1000000, count(*), files, job, cpu, exclusion(0, batch.uid)" LISTED_RUNS
         "GROUP BY batch.id ORDER BY ingested DESC, batch.uid LIMIT ?4"},
    [RUNS] = {{{"run"},
               {"batch"},
               {"commit", PH_CELL_COMMIT},
               {"machine"},
               {"benchmark"},
               {"date", PH_CELL_DATE},
               {"values", PH_CELL_COUNT},
               {"files"},
               {"excluded"}},
              "SELECT printf('r%016x', run.uid), printf('b%016x', batch.uid), commits.name,"
              " machine.current, benchmark.current, coalesce(run.date, commits.date),"
              " (SELECT count(*) FROM measurement WHERE run_id = run.id), files,"
              " exclusion(run.uid, batch.uid)" LISTED_RUNS
              "ORDER BY ingested DESC, batch.uid, position, run.uid LIMIT ?4"},
    [TRIAGE] = {{{"decision"},
                 {"target"},
                 {"date", PH_CELL_DATE},
                 {"note"},
                 {"benchmark"},
                 {"commit", PH_CELL_COMMIT}},
                "SELECT DISTINCT kind, target, decided / 1000000, outcome,"
                " current_name(0, benchmark, decided), commit_name FROM decision"
                " WHERE outcome IS NOT NULL AND (kind IN ('accept', 'exclude') OR "
                "is_in_force(target, uid))"
                " AND (coalesce(?1, ?2, ?3) IS NULL AND NOT ?5 OR CASE kind"
                "  WHEN 'accept' THEN is_selected(current_name(0, benchmark, decided))"
                "   AND (?1 IS NULL OR commit_name = ?1)"
                "   AND (?2 IS NULL OR current_name(1, machine, decided) = ?2)"
                "   AND (?3 IS NULL OR (SELECT date FROM commits WHERE name = commit_name) < ?3)"
                "  WHEN 'exclude' THEN"
                "   target IN (SELECT printf('b%016x', batch.uid)" FILTERED_RUNS ")"
                "   OR target IN (SELECT printf('r%016x', run.uid)" FILTERED_RUNS ")"
                "  WHEN 'rename-benchmark' THEN current_name(0, target, decided)"
                "   IN (SELECT benchmark.current" FILTERED_RUNS ") AND ?5"
                "  ELSE current_name(1, target, decided) = ?2 END)"
                " ORDER BY decided DESC, uid, target LIMIT ?4"},
    [EXPERIMENTS] =
        {{{"batch"},
          {"before", PH_CELL_COMMIT},
          {"after", PH_CELL_COMMIT},
          {"machine"},
          {"date", PH_CELL_DATE},
          {"benchmarks", PH_CELL_COUNT},
          {"runs", PH_CELL_COUNT},
          {"excluded"}},
         "SELECT printf('b%016x', batch.uid), (SELECT name FROM batch AS older CROSS JOIN commits"
         "  ON commits.id = older.commit_id WHERE experiment = batch.experiment AND side = 0),"
         " commits.name, machine.current, ingested / 1000000, count(DISTINCT benchmark.current),"
         " count(*), exclusion(0, batch.uid)" FILTERED_RUNS
         "AND side = 1 GROUP BY batch.id ORDER BY ingested DESC, batch.uid LIMIT ?4"},
};

static PhCell read_cell(const PhQuery *query, int column, PhCellKind kind, PhArena *arena)
{
    if (kind == PH_CELL_COUNT || kind == PH_CELL_DATE)
        return (PhCell){.number = ph_number_whole(ph_column_integer(query, column))};
    return (PhCell){ph_arena_copy(arena, ph_column_optional(query, column))};
}

bool ph_store_list(PhStore *store, const char *key, const PhFilter *filter, size_t limit,
                   PhArena *arena, PhListing *listing, GError **error)
{
    size_t which = 0;
    while (keys[which] && !g_str_equal(keys[which], key))
        which++;
    if (!keys[which]) {
        g_autofree char *known = g_strjoinv(", ", (char **)keys);
        return ph_fail(error, PH_ERROR_USAGE, "cannot list '%s'; there are %s", key, known);
    }
    *listing = (PhListing){keys[which], listings[which].columns};
    while (listing->columns[listing->column_count].key)
        listing->column_count++;

    GArray *cells = g_array_new(FALSE, FALSE, sizeof(PhCell));
    g_auto(PhQuery) query = ph_query_filtered(store, listings[which].sql, filter, limit);
    for (; ph_query_next(&query); listing->row_count++) {
        for (size_t i = 0; i < listing->column_count; i++) {
            const PhCell cell = read_cell(&query, (int)i, listing->columns[i].kind, arena);
            g_array_append_val(cells, cell);
        }
    }
    listing->cells = ph_arena_take(arena, g_array_free(cells, FALSE));
    return ph_query_finish(&query, error);
}
