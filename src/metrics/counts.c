#include "counts.h"

#include <math.h>

/* A double holds 15 decimal digits, so scaling to this size keeps a fraction as it was written. */
#define SCALED_DIGITS 15
#define MOST_DECIMALS 18
#define WHOLE_LIMIT 0x1p63

#define COUNTER_NAME(id, name) name,
static const char *const counter_names[] = {PH_COUNTERS(COUNTER_NAME)};

static bool find_counter(const char *base, size_t length, PhCounter *counter)
{
    for (*counter = 0; *counter < COUNTER_COUNT; (*counter)++) {
        const char *name = counter_names[*counter];
        if (*name == *base && strncmp(name, base, length) == 0 && name[length] == '\0')
            return true;
    }
    return false;
}

static PhCounterSet *set_for(PhCounterSet *sets, size_t *count, const char *scope, bool simulated)
{
    for (size_t i = 0; i < *count; i++)
        if (sets[i].simulated == simulated && g_str_equal(sets[i].scope, scope))
            return &sets[i];
    if (*count == PH_MAX_COUNTER_SETS)
        return NULL;
    PhCounterSet *set = &sets[(*count)++];
    *set = (PhCounterSet){.scope = scope, .simulated = simulated};
    for (PhCounter counter = 0; counter < COUNTER_COUNT; counter++)
        set->number[counter] = ph_number_whole(0);
    return set;
}

/* A set that gives IPC outranks any that does not. */
static int fullness(const PhCounterSet *set)
{
    int score = !set->simulated && set->has[CYCLES] && set->has[INSTRUCTIONS] ? COUNTER_COUNT : 0;
    for (PhCounter counter = 0; counter < COUNTER_COUNT; counter++)
        score += set->has[counter];
    return score;
}

/* On a tie: measured counts, then the whole program, then user space, which sorts last. */
static int fullest_first(const void *left, const void *right)
{
    const PhCounterSet *a = left;
    const PhCounterSet *b = right;
    if (fullness(a) != fullness(b))
        return fullness(b) - fullness(a);
    if (a->simulated != b->simulated)
        return a->simulated - b->simulated;
    return *a->scope && *b->scope ? strcmp(b->scope, a->scope) : *a->scope - *b->scope;
}

size_t ph_counter_sets(const PhRun *run, PhCounterSet sets[static PH_MAX_COUNTER_SETS])
{
    size_t count = 0;
    for (guint i = 0; i < run->values->len; i++) {
        const PhValue *value = &g_array_index(run->values, PhValue, i);
        const bool simulated = g_str_has_prefix(value->metric, PH_SIMULATED_PREFIX);
        const char *base = value->metric + (simulated ? strlen(PH_SIMULATED_PREFIX) : 0);
        const char *scope = ph_metric_scope(base);
        const double number = ph_number_to_double(value->number);
        PhCounter counter = 0;
        if (!find_counter(base, (size_t)(scope - base), &counter) || !isfinite(number) ||
            number < 0)
            continue;
        PhCounterSet *set = set_for(sets, &count, scope, simulated);
        if (set) {
            set->has[counter] = true;
            set->number[counter] = value->number;
        }
    }
    qsort(sets, count, sizeof *sets, fullest_first);
    return count;
}

/* A power of ten, so that 2.605 is still a tie when it comes to be rounded. */
static double common_factor(const PhNumber *numbers, size_t count)
{
    double largest = 0;
    bool all_whole = true;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(ph_number_to_double(numbers[i])));
        all_whole = all_whole && numbers[i].is_whole;
    }
    if (all_whole || largest == 0)
        return 1;
    const double decimals = fmin(SCALED_DIGITS - ceil(log10(largest)), MOST_DECIMALS);
    return decimals < 0 && largest < WHOLE_LIMIT ? 1 : pow(10, decimals);
}

void ph_scale_to_integers(const PhNumber *numbers, size_t count, PhWide *integers)
{
    const double factor = common_factor(numbers, count);
    for (size_t i = 0; i < count; i++)
        integers[i] = numbers[i].is_whole && factor == 1
                          ? numbers[i].whole
                          : llround(ph_number_to_double(numbers[i]) * factor);
}
