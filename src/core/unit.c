#include "perfhist/unit.h"

#include "perfhist/error.h"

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
    {" tb terabytes ", PH_UNIT_BYTES, 1e12},
    {" kib ", PH_UNIT_BYTES, KIB},
    {" mib ", PH_UNIT_BYTES, (KIB * KIB)},
    {" gib ", PH_UNIT_BYTES, (KIB * KIB * KIB)},
    {" tib ", PH_UNIT_BYTES, (KIB * KIB * KIB * KIB)},
    {" count counts # ", PH_UNIT_COUNT, 1},
    {" % percent pct ", PH_UNIT_PERCENT, 1},
};

#define BIT 0.125

/* Before "/s", letter case tells bits from bytes. "mb" is a careless "MB", not millibits. */
static const Spelling bits_by_case[] = {
    {" b ", PH_UNIT_BYTES, BIT},
    {" kb Kb ", PH_UNIT_BYTES, 1e3 * BIT},
    {" Mb ", PH_UNIT_BYTES, 1e6 * BIT},
    {" Gb ", PH_UNIT_BYTES, 1e9 * BIT},
    {" Tb ", PH_UNIT_BYTES, 1e12 * BIT},
    {" Kib ", PH_UNIT_BYTES, (KIB * BIT)},
    {" Mib ", PH_UNIT_BYTES, (KIB * KIB * BIT)},
    {" Gib ", PH_UNIT_BYTES, (KIB * KIB * KIB * BIT)},
};

static const Spelling bits[] = {
    {" bit bits ", PH_UNIT_BYTES, BIT},
    {" kbit kbits ", PH_UNIT_BYTES, 1e3 * BIT},
    {" mbit mbits ", PH_UNIT_BYTES, 1e6 * BIT},
    {" gbit gbits ", PH_UNIT_BYTES, 1e9 * BIT},
};

/* Rates that are written without "/s". They are stored as they are spelled. */
static const Spelling rate_words[] = {
    {" fps qps rps tps nps pps iops flops mflops gflops tflops mips mops kops "}};

static const Spelling *find_in(const Spelling *table, size_t count, const char *word)
{
    g_autofree char *padded = g_strconcat(" ", word, " ", NULL);
    for (size_t i = 0; i < count; i++)
        if (!strchr(word, ' ') && strstr(table[i].spellings, padded))
            return &table[i];
    return NULL;
}

static const Spelling *find_in_any_case(const Spelling *table, size_t count, const char *word)
{
    g_autofree char *lower = g_ascii_strdown(word, -1);
    return find_in(table, count, lower);
}

static const Spelling *find_spelling(const char *word)
{
    return find_in_any_case(spellings, G_N_ELEMENTS(spellings), word);
}

/* The size that a rate counts; NULL if it counts something else. */
static const Spelling *find_size_in_rate(const char *word)
{
    const Spelling *size = find_in(bits_by_case, G_N_ELEMENTS(bits_by_case), word);
    size = size ? size : find_in_any_case(bits, G_N_ELEMENTS(bits), word);
    size = size ? size : find_spelling(word);
    /* "MS/s" is megasamples, not milliseconds. */
    return size && g_str_equal(size->unit, PH_UNIT_BYTES) ? size : NULL;
}

/* "Mbps" is "Mb/s", whatever the case of its "M". NULL for any other word. */
static char *spell_out_bps(const char *word)
{
    const size_t prefix = strspn(word, "kKmMgG");
    const bool is_binary = prefix == 1 && word[1] == 'i';
    const char *rest = word + prefix + is_binary;
    if (prefix > 1 || g_ascii_strcasecmp(rest, "bps") != 0)
        return NULL;
    g_autofree char *multiplier = g_ascii_strup(word, (gssize)prefix);
    /* Only bytes are commonly counted in powers of two, however "mibps" is spelled. */
    return g_strdup_printf("%s%s%c/s", multiplier, is_binary ? "i" : "",
                           is_binary && g_ascii_islower(*word) ? 'B' : *rest);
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
    g_autofree char *spelled_out = spell_out_bps(spelling);
    spelling = spelled_out ? spelled_out : spelling;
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
    const Spelling *size = find_size_in_rate(above);
    const char *counted = size ? size->unit : above;
    *factor = size ? size->factor : 1;
    *factor *= 1e9 / period->factor;
    return g_strconcat(counted, "/s", NULL);
}

PhQuantity ph_unit_quantity(const char *unit)
{
    if (g_str_equal(unit, PH_UNIT_TIME))
        return PH_QUANTITY_TIME;
    if (g_str_equal(unit, PH_UNIT_BYTES))
        return PH_QUANTITY_SIZE;
    const bool is_rate = *unit && (g_str_has_suffix(unit, "/s") ||
                                   find_in_any_case(rate_words, G_N_ELEMENTS(rate_words), unit));
    return is_rate ? PH_QUANTITY_RATE : PH_QUANTITY_OTHER;
}

PhQuantity ph_spelling_quantity(const char *spelling)
{
    double factor = 1;
    g_autofree char *unit = ph_unit_normalise(spelling, &factor);
    return ph_unit_quantity(unit);
}

bool ph_unit_is_garbled(const char *spelling)
{
    if ((guchar)*spelling < 0x80 && *spelling != '?')
        return false;
    const size_t length = strcspn(spelling, "/");
    g_autofree char *above = g_strndup(spelling, length);
    return g_str_has_suffix(above, "s") && !find_spelling(above) &&
           strcspn(above, G_CSET_a_2_z) == length - 1;
}

bool ph_unit_check_time(const char *spelling, GError **error)
{
    if (ph_spelling_quantity(spelling) == PH_QUANTITY_TIME)
        return true;
    g_autofree char *shown = g_utf8_make_valid(spelling, (gssize)strnlen(spelling, 80));
    return ph_fail(error, PH_ERROR_INPUT,
                   "'%s' is not a unit of time; if it was \u00b5s, save the output as UTF-8, or "
                   "write us",
                   shown);
}
