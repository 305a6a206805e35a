#include "perfhist/unit.h"

#include <stdbool.h>

typedef struct {
    const char *spellings; /* each between spaces */
    const char *unit;
    double factor;
} Spelling;

#define KIB 1024.0

static const Spelling spellings[] = {
    {" ns nsec nsecs nanosecond nanoseconds nanos ", PH_UNIT_TIME, 1},
    {" us \u00b5s \u03bcs usec usecs microsecond microseconds micros ", PH_UNIT_TIME, 1e3},
    {" ms msec msecs millisecond milliseconds millis ", PH_UNIT_TIME, 1e6},
    {" s sec secs second seconds ", PH_UNIT_TIME, 1e9},
    {" ps picosecond picoseconds ", PH_UNIT_TIME, 1e-3},
    {" min mins minute minutes ", PH_UNIT_TIME, 60e9},
    {" h hr hour hours ", PH_UNIT_TIME, 3600e9},
    {" b byte bytes ", PH_UNIT_BYTES, 1},
    {" kb kbyte kbytes kilobytes ", PH_UNIT_BYTES, 1e3},
    {" mb mbyte mbytes megabytes ", PH_UNIT_BYTES, 1e6},
    {" gb gbyte gbytes gigabytes ", PH_UNIT_BYTES, 1e9},
    {" kib ", PH_UNIT_BYTES, KIB},
    {" mib ", PH_UNIT_BYTES, (KIB * KIB)},
    {" gib ", PH_UNIT_BYTES, (KIB * KIB * KIB)},
    {" count counts # ", PH_UNIT_COUNT, 1},
    {" % percent pct ", PH_UNIT_PERCENT, 1},
};

static const Spelling *find_spelling(const char *word)
{
    g_autofree char *padded = g_strconcat(" ", word, " ", NULL);
    g_autofree char *lower = g_ascii_strdown(padded, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (!strchr(word, ' ') && strstr(spellings[i].spellings, lower))
            return &spellings[i];
    return NULL;
}

/* Every value is for one execution, so "for each operation" adds nothing to a unit. */
static bool means_each_operation(const char *word)
{
    static const char *const words[] = {"op", "iter", "iteration", "call", NULL};
    g_autofree char *lower = g_ascii_strdown(word, -1);
    return g_strv_contains(words, lower);
}

static char *normalise_word(const char *word, double *factor)
{
    const Spelling *known = find_spelling(word);
    *factor = known ? known->factor : 1;
    return g_strdup(known ? known->unit : word);
}

char *ph_unit_normalise(const char *spelling, double *factor)
{
    const char *slash = strrchr(spelling, '/');
    if (!slash)
        return normalise_word(spelling, factor);
    g_autofree char *above = g_strstrip(g_strndup(spelling, (size_t)(slash - spelling)));
    g_autofree char *below = g_strstrip(g_strdup(slash + 1));
    if (means_each_operation(below))
        return normalise_word(above, factor);
    const Spelling *period = find_spelling(below);
    if (!period || ph_unit_quantity(period->unit) != PH_QUANTITY_TIME) {
        *factor = 1;
        return g_strdup(spelling);
    }
    /* "MS/s" is megasamples, not milliseconds. */
    const Spelling *size = find_spelling(above);
    const bool is_size = size && ph_unit_quantity(size->unit) == PH_QUANTITY_SIZE;
    const char *counted = is_size ? size->unit : above;
    *factor = is_size ? size->factor : 1;
    *factor *= 1e9 / period->factor;
    return g_strconcat(counted, "/s", NULL);
}

PhQuantity ph_unit_quantity(const char *unit)
{
    if (g_str_equal(unit, PH_UNIT_TIME))
        return PH_QUANTITY_TIME;
    if (g_str_equal(unit, PH_UNIT_BYTES))
        return PH_QUANTITY_SIZE;
    return g_str_has_suffix(unit, "/s") ? PH_QUANTITY_RATE : PH_QUANTITY_OTHER;
}
