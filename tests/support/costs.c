#include "costs.h"

#include "check.h"
#include "reading.h"

int64_t cost_of(const PhRun *run, const char *metric, const char *function, int line)
{
    int64_t sum = 0;
    for (guint i = 0; i < run->profile->len; i++) {
        const PhCost *cost = &g_array_index(run->profile, PhCost, i);
        if (g_str_equal(cost->metric, metric) && (line == ANY_LINE || cost->line == line) &&
            (!function || g_str_equal(cost->function, function)))
            sum += cost->count;
    }
    return sum;
}

const char *file_of(const PhRun *run, const char *function)
{
    for (guint i = 0; i < run->profile->len; i++)
        if (g_str_equal(g_array_index(run->profile, PhCost, i).function, function))
            return g_array_index(run->profile, PhCost, i).file;
    fail_msg("the profile has no %s", function);
    return NULL;
}

void assert_costs_add_up(const PhRun *run)
{
    assert_true(run->profile->len > 0);
    for (guint i = 0; i < run->profile->len; i++) {
        const char *metric = g_array_index(run->profile, PhCost, i).metric;
        assert_int_equal(cost_of(run, metric, NULL, ANY_LINE), value_of(run, metric)->number.whole);
    }
}

void assert_profile_refused(const char *text, const char *part)
{
    g_autoptr(Read) result = read_text(text);
    assert_contains(result->error ? result->error : "no error", part);
    assert_int_equal(result->runs->len, 0);
}
