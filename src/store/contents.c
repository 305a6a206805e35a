/* Writing the values and the profile of one run. */
#include "internal.h"

#include "perfhist/unit.h"

static PhParameter number_parameter(PhNumber number)
{
    return number.is_whole ? INTEGER(number.whole) : REAL(number.real);
}

/* OR FAIL spares each row a statement journal; a failure ends the transaction anyway. */
#define INSERT_VALUES "INSERT OR FAIL INTO measurement VALUES "
#define ONE_ROW "(?1, ?, ?, ?, ?)"
#define TWO_ROWS ONE_ROW ", " ONE_ROW
#define FOUR_ROWS TWO_ROWS ", " TWO_ROWS
#define MOST_ROWS 8
#define ROW_PARAMETERS 4

/* Starting a statement costs as much as inserting a row, so each takes several. Largest first. */
static const struct {
    size_t rows;
    const char *sql;
} inserts[] = {
    {MOST_ROWS, INSERT_VALUES FOUR_ROWS ", " FOUR_ROWS},
    {4, INSERT_VALUES FOUR_ROWS},
    {2, INSERT_VALUES TWO_ROWS},
    {1, INSERT_VALUES ONE_ROW},
};

static bool insert_rows(PhRowIds *ids, const char *sql, int64_t run_row, const PhValue *values,
                        size_t count, GError **error)
{
    PhParameter parameters[1 + MOST_ROWS * ROW_PARAMETERS];
    PhParameter *next = parameters;
    *next++ = INTEGER(run_row);
    for (const PhValue *value = values; value < values + count; value++) {
        int64_t metric = 0;
        if (!ph_metric_row(ids, value, &metric, error))
            return false;
        *next++ = INTEGER(metric);
        *next++ = number_parameter(value->number);
        *next++ = value->running == 1 ? NO_VALUE : REAL(value->running);
        *next++ = value->deviation == 0 ? NO_VALUE : REAL(value->deviation);
    }
    return ph_sql_run(ids->store, sql, parameters, error);
}

static bool insert_values(PhRowIds *ids, int64_t run_row, const PhValue *values, size_t count,
                          GError **error)
{
    for (size_t i = 0, done = 0; i < G_N_ELEMENTS(inserts); i++)
        for (; count - done >= inserts[i].rows; done += inserts[i].rows)
            if (!insert_rows(ids, inserts[i].sql, run_row, values + done, inserts[i].rows, error))
                return false;
    return true;
}

static bool insert_cost(PhRowIds *ids, int64_t run_row, const PhCost *cost, GError **error)
{
    const PhValue named = {.metric = cost->metric, .unit = PH_UNIT_COUNT, .setup = ""};
    int64_t metric = 0;
    int64_t place = 0;
    return ph_metric_row(ids, &named, &metric, error) && ph_place_row(ids, cost, &place, error) &&
           ph_sql_run(ids->store, "INSERT INTO cost VALUES (?, ?, ?, ?, ?, ?)",
                      WITH(INTEGER(run_row), INTEGER(metric), INTEGER(place), INTEGER(cost->line),
                           INTEGER(cost->count), INTEGER(cost->samples)),
                      error);
}

static bool insert_profile(PhRowIds *ids, int64_t run_row, const PhRun *run, GError **error)
{
    for (guint i = 0; i < run->profile->len; i++)
        if (!insert_cost(ids, run_row, &g_array_index(run->profile, PhCost, i), error))
            return false;
    return true;
}

bool ph_insert_contents(PhRowIds *ids, int64_t run_row, const PhRun *run, GError **error)
{
    const PhValue *values = (const void *)run->values->data;
    return insert_values(ids, run_row, values, run->values->len, error) &&
           insert_profile(ids, run_row, run, error);
}

enum { ABSENT = -1, DIFFERENT, EQUAL };

static bool match_value(PhStore *store, int64_t run_row, const PhValue *value, int64_t *match,
                        GError **error)
{
    *match = ABSENT;
    return ph_sql_integer(store,
                          "SELECT value = ?3 AND unit = ?4 FROM metric CROSS JOIN measurement"
                          " ON run_id = ?1 AND metric_id = metric.id WHERE name = ?2",
                          WITH(INTEGER(run_row), TEXT(value->metric),
                               number_parameter(value->number), TEXT(value->unit)),
                          match, error);
}

bool ph_contents_conflict(PhStore *store, int64_t run_row, const PhRun *run, bool *conflict,
                          GError **error)
{
    int64_t match = ABSENT;
    for (guint i = 0; i < run->values->len && match != DIFFERENT; i++)
        if (!match_value(store, run_row, &g_array_index(run->values, PhValue, i), &match, error))
            return false;
    *conflict = match == DIFFERENT;
    return true;
}

/* An export has no profiles, and a spreadsheet may have filtered or sorted a run's rows apart. */
bool ph_complete_contents(PhRowIds *ids, int64_t run_row, const PhRun *run, size_t *added,
                          GError **error)
{
    for (guint i = 0; i < run->values->len; i++) {
        const PhValue *value = &g_array_index(run->values, PhValue, i);
        int64_t match = ABSENT;
        if (!match_value(ids->store, run_row, value, &match, error) ||
            (match == ABSENT && !insert_values(ids, run_row, value, 1, error)))
            return false;
        *added += match == ABSENT;
    }
    if (run->profile->len == 0)
        return true;
    int64_t has_profile = false;
    return ph_sql_integer(ids->store, "SELECT 1 FROM cost WHERE run_id = ?", WITH(INTEGER(run_row)),
                          &has_profile, error) &&
           (has_profile || insert_profile(ids, run_row, run, error));
}
