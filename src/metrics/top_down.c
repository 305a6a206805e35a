#include "top_down.h"

#include "formulas.h"

/* Multiplexing moves a share by a few points. Further outside 0 to 100%, the counts are wrong. */
#define TOLERATED_PERCENT 10
#define FOUR_WIDE 4

#define DISAGREE                                                                                   \
    "the top-down counters disagree, as multiplexed ones can, so a share is negative; count them " \
    "in one group (`perfhist events` shows how)"
#define TOO_NARROW                                                                                 \
    "top-down assumes 4 slots a cycle, but this CPU seems to have more; record its own top-down "  \
    "events (`perfhist events` lists them)"
#define REFUSED                                                                                    \
    "no top-down: its counters give shares far outside 0 to 100%; count them in one group, on a "  \
    "longer run"

static const char *const verdicts[CATEGORY_COUNT] = {
    [FRONTEND] = "frontend bound", [BAD_SPECULATION] = "bad speculation", [RETIRING] = "retiring",
    [BACKEND] = "backend bound",   [SMT_CONTENTION] = "SMT contention",
};

typedef struct {
    PhWide slots;
    PhWide category[CATEGORY_COUNT];
    PhCategory count; /* of categories: SMT contention is there or not */
} Breakdown;

static bool cpu_matches(const char *pattern, const char *cpu)
{
    /* Compiled once, as a history asks for the figures of every run. */
    static GHashTable *compiled;
    if (!cpu)
        return false;
    if (!compiled)
        compiled = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(compiled, pattern))
        g_hash_table_insert(compiled, (void *)pattern,
                            g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    return g_regex_match(g_hash_table_lookup(compiled, pattern), cpu, 0, NULL);
}

static bool is_empty(const PhSum sum)
{
    static const PhSum nothing;
    return memcmp(sum, nothing, sizeof nothing) == 0;
}

static PhWide add_up(const PhSum sum, const PhWide *counts)
{
    PhWide total = 0;
    for (PhCounter counter = 0; counter < COUNTER_COUNT; counter++)
        total += sum[counter] * counts[counter];
    return total;
}

static bool has_events(const PhFormula *formula, const PhCounterSet *set)
{
    for (PhCounter counter = 0; counter < COUNTER_COUNT; counter++) {
        if (set->has[counter] || formula->optional[counter])
            continue;
        if (formula->slots[counter] || formula->issued[counter])
            return false;
        for (PhCategory category = 0; category < CATEGORY_COUNT; category++)
            if (formula->category[category][counter])
                return false;
    }
    if (formula->is_four_wide)
        return set->has[INSTRUCTIONS];
    return is_empty(formula->issued) || (set->has[OP_SPEC] && set->has[OP_RETIRED]);
}

/* Shares out the slots that issued an operation. False if the counts cannot be a real run's. */
static bool split_issued(PhWide issued, const PhWide *counts, Breakdown *breakdown)
{
    const PhWide speculated = counts[OP_SPEC];
    if (speculated == 0 || counts[OP_RETIRED] > 2 * speculated)
        return false;
    /* issued x retired / speculated, in two parts that each fit in 128 bits. */
    const PhWide retired = issued / speculated * counts[OP_RETIRED] +
                           issued % speculated * counts[OP_RETIRED] / speculated;
    breakdown->category[RETIRING] += retired;
    breakdown->category[BAD_SPECULATION] += issued - retired;
    return true;
}

static bool evaluate(const PhFormula *formula, const PhCounterSet *set, const PhWide *counts,
                     Breakdown *breakdown)
{
    const bool has_smt =
        !is_empty(formula->category[SMT_CONTENTION]) && set->has[ZEN_SMT_CONTENTION];
    *breakdown = (Breakdown){.slots = add_up(formula->slots, counts),
                             .count = has_smt ? CATEGORY_COUNT : SMT_CONTENTION};
    PhWide rest = breakdown->slots;
    for (PhCategory category = 0; category < breakdown->count; category++) {
        breakdown->category[category] = add_up(formula->category[category], counts);
        rest -= breakdown->category[category];
    }
    if (!is_empty(formula->issued))
        return split_issued(add_up(formula->issued, counts), counts, breakdown);
    for (PhCategory category = 0; category < breakdown->count; category++)
        if (is_empty(formula->category[category]))
            breakdown->category[category] = MAX(rest, 0);
    return true;
}

static bool is_plausible(const Breakdown *breakdown)
{
    for (PhCategory category = 0; category < breakdown->count; category++) {
        const PhWide percent = 100 * breakdown->category[category];
        if (percent < -TOLERATED_PERCENT * breakdown->slots ||
            percent > (100 + TOLERATED_PERCENT) * breakdown->slots)
            return false;
    }
    return breakdown->slots > 0;
}

static void show(const Breakdown *breakdown, PhFigures *figures)
{
    PhCategory largest = FRONTEND;
    figures->warning = NULL;
    for (PhCategory category = 0; category < breakdown->count; category++) {
        const PhWide slots = breakdown->category[category];
        figures->has[PH_FIGURE_FRONTEND + category] = true;
        figures->ratio[PH_FIGURE_FRONTEND + category] =
            (PhRatio){100 * slots, breakdown->slots, 1, "%"};
        if (slots > breakdown->category[largest])
            largest = category;
        if (slots < 0)
            figures->warning = DISAGREE;
    }
    figures->verdict = verdicts[largest];
}

static bool seems_wider(const PhRun *run, const PhCounterSet *set, const PhWide *counts)
{
    return set->has[SLOTS] || cpu_matches(ph_wider_cpus, run->cpu) ||
           MAX(counts[INSTRUCTIONS], counts[UOPS_RETIRED]) > FOUR_WIDE * counts[CYCLES];
}

/* True if it gave a breakdown that there is no reason to doubt. */
static bool apply(const PhFormula *formula, const PhRun *run, const PhCounterSet *set,
                  const PhWide *counts, PhFigures *figures)
{
    Breakdown breakdown;
    if (!evaluate(formula, set, counts, &breakdown) ||
        !(formula->is_four_wide || is_plausible(&breakdown))) {
        figures->warning = REFUSED;
        return false;
    }
    show(&breakdown, figures);
    if (!formula->is_four_wide || !seems_wider(run, set, counts))
        return true;
    figures->warning = figures->warning ? DISAGREE "; also, " TOO_NARROW : TOO_NARROW;
    return false;
}

static bool from_counts(const PhRun *run, const PhCounterSet *set, const PhWide *counts,
                        PhFigures *figures)
{
    for (const PhFormula *formula = ph_formulas; formula < ph_formulas + ph_formula_count;
         formula++) {
        if (!has_events(formula, set))
            continue;
        if (!formula->cpus || cpu_matches(formula->cpus, run->cpu))
            return apply(formula, run, set, counts, figures);
        figures->warning = formula->needs_cpu;
    }
    return false;
}

/* A printed share may lack the scope of the counters beside it. */
static const PhValue *printed_share(const PhRun *run, PhCategory category, const char *scope)
{
    const char *name = ph_figure_info(PH_FIGURE_FRONTEND + category)->name;
    g_autofree char *scoped = g_strconcat(name, scope, NULL);
    const PhValue *value = ph_run_find(run, scoped);
    return value ? value : ph_run_find(run, name);
}

static void from_printed_shares(const PhRun *run, const char *scope, PhFigures *figures)
{
    PhNumber percents[CATEGORY_COUNT + 1];
    Breakdown breakdown = {0};
    for (const PhValue *share;
         breakdown.count < CATEGORY_COUNT && (share = printed_share(run, breakdown.count, scope));)
        percents[breakdown.count++] = share->number;
    if (breakdown.count <= BACKEND)
        return;
    percents[breakdown.count] = ph_number_whole(100);
    PhWide scaled[G_N_ELEMENTS(percents)];
    ph_scale_to_integers(percents, breakdown.count + 1, scaled);
    breakdown.slots = scaled[breakdown.count];
    PhWide total = 0;
    for (PhCategory category = 0; category < breakdown.count; category++)
        total += breakdown.category[category] = scaled[category];
    if (total > 0 && is_plausible(&breakdown))
        show(&breakdown, figures);
    else if (!figures->warning)
        figures->warning = REFUSED;
}

void ph_top_down(const PhRun *run, const PhCounterSet *set, const PhWide *counts,
                 PhFigures *figures)
{
    if (!from_counts(run, set, counts, figures))
        from_printed_shares(run, set->scope, figures);
}
