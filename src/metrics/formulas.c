/*
 * The formulas are those of perf's own metrics, in tools/perf/pmu-events/arch of Linux 6.12.
 * Patterns match, in any letter case, a core's name or the model names that are sold with it.
 */
#include "formulas.h"

#define SAY_CPU "; give it with --cpu or the cpu setting"

/* The last digit of an EPYC's number is its generation; of a mobile Ryzen's, the third. */
#define ZEN_4                                                                                      \
    "zen.?4|znver4|genoa|bergamo|siena|EPYC( Embedded)? [489]\\w\\w4|"                             \
    "Ryzen \\d( PRO)? ([78]\\d4\\d|[78]\\d00|7950)|Threadripper( PRO)? 79\\d\\d"
#define ZEN_5                                                                                      \
    "zen.?5|znver5|turin|EPYC( Embedded)? [49]\\w\\w5|Ryzen \\d( PRO)? 9\\d{3}|"                   \
    "Ryzen AI .*\\b3\\d\\d\\b|Threadripper( PRO)? 99\\d\\d"
#define GRACEMONT                                                                                  \
    "gracemont|(alder|raptor).?lake|1[23]th Gen|i[3579]-1[234]\\d\\d|\\bN[123]\\d[05]\\b"

#define ZEN(pattern, width)                                                                        \
    {                                                                                              \
        .cpus = (pattern),                                                                         \
        .needs_cpu = "top-down from AMD's events needs the CPU, zen4 or zen5" SAY_CPU,             \
        .slots = {[CYCLES] = (width)}, .category[FRONTEND] = {[ZEN_FRONTEND] = 1},                 \
        .category[BAD_SPECULATION] = {[ZEN_DISPATCHED] = 1, [ZEN_RETIRED] = -1},                   \
        .category[RETIRING] = {[ZEN_RETIRED] = 1}, .category[BACKEND] = {[ZEN_BACKEND] = 1},       \
        .category[SMT_CONTENTION] = {[ZEN_SMT_CONTENTION] = 1},                                    \
        .optional = {[ZEN_SMT_CONTENTION] = 1},                                                    \
    }

/*
 * A misprediction's four cycles of recovery are counted as stalls, so they move to bad speculation:
 * `front` of them from the frontend and `back` from the backend. With the erratum, a core counts
 * one frontend stall too many in every cycle.
 */
#define NEOVERSE(pattern, width, erratum, front, back)                                             \
    {                                                                                              \
        .cpus = (pattern),                                                                         \
        .needs_cpu = "top-down from Arm's events needs the CPU: neoverse-v1, neoverse-v2, or "     \
                     "neoverse-n2 with its revision, as in neoverse-n2-r0p3" SAY_CPU,              \
        .slots = {[CYCLES] = (width)},                                                             \
        .issued = {[CYCLES] = (width) + (erratum), [STALL_SLOT] = -1},                             \
        .category[FRONTEND] = {[STALL_SLOT_FRONTEND] = 1,                                          \
                               [CYCLES] = -(erratum),                                              \
                               [BRANCH_MISSES] = -(front) * (width)},                              \
        .category[BAD_SPECULATION] = {[BRANCH_MISSES] = ((front) + (back)) * (width)},             \
        .category[BACKEND] = {[STALL_SLOT_BACKEND] = 1, [BRANCH_MISSES] = -(back) * (width)},      \
        .optional = {[BRANCH_MISSES] = 1},                                                         \
    }

const PhFormula ph_formulas[] = {
    /* Ice Lake and later. The four have 8 bits of precision, so they do not add up to `slots`. */
    {
        .slots = {[TOPDOWN_FRONTEND] = 1,
                  [TOPDOWN_BAD_SPECULATION] = 1,
                  [TOPDOWN_RETIRING] = 1,
                  [TOPDOWN_BACKEND] = 1},
        .category[FRONTEND] = {[TOPDOWN_FRONTEND] = 1},
        .category[BAD_SPECULATION] = {[TOPDOWN_BAD_SPECULATION] = 1},
        .category[RETIRING] = {[TOPDOWN_RETIRING] = 1},
        .category[BACKEND] = {[TOPDOWN_BACKEND] = 1},
    },
    /* perf's named events up to Skylake, which it has already scaled by the width. */
    {
        .slots = {[TOTAL_SLOTS] = 1},
        .category[FRONTEND] = {[UOPS_NOT_DELIVERED] = 1},
        .category[BAD_SPECULATION] =
            {[UOPS_ISSUED] = 1, [UOPS_RETIRED] = -1, [RECOVERY_BUBBLES] = 1},
        .category[RETIRING] = {[UOPS_RETIRED] = 1},
    },
    /* Sandy Bridge to Skylake. */
    {
        .slots = {[CYCLES] = 4},
        .category[FRONTEND] = {[UOPS_NOT_DELIVERED] = 1},
        .category[BAD_SPECULATION] =
            {[UOPS_ISSUED] = 1, [UOPS_RETIRED] = -1, [RECOVERY_CYCLES] = 4},
        .category[RETIRING] = {[UOPS_RETIRED] = 1},
        .is_four_wide = true,
    },
    {
        .cpus = GRACEMONT,
        .needs_cpu = "top-down from an E-core's events needs the CPU, which must be gracemont "
                     "(Alder Lake or Raptor Lake)" SAY_CPU,
        .slots = {[CYCLES] = 5},
        .category[FRONTEND] = {[ATOM_FRONTEND] = 1},
        .category[RETIRING] = {[ATOM_RETIRING] = 1},
        .category[BACKEND] = {[ATOM_BACKEND] = 1},
    },
    ZEN(ZEN_4, 6),
    ZEN(ZEN_5, 8),
    NEOVERSE("neoverse.?n2.{1,3}r0p[012]\\b", 5, 1, 1, 3),
    NEOVERSE("neoverse.?n2.{1,3}r\\d+p\\d+", 5, 0, 1, 3),
    NEOVERSE("neoverse.?v1|graviton.?3", 8, 0, 4, 0),
    NEOVERSE("neoverse.?v2|graviton.?4|\\bgrace\\b", 8, 0, 1, 3),
};

const size_t ph_formula_count = G_N_ELEMENTS(ph_formulas);

/* A Xeon's second digit is its generation; the third's H models are still of Skylake's kind. */
const char ph_wider_cpus[] =
    "(ice|tiger|rocket|alder|raptor|meteor|lunar|arrow|panther).?lake|"
    "(sapphire|emerald|granite).?rapids|(sunny|willow|golden|redwood).?cove|"
    "1[1-4]th Gen|Core(\\(TM\\))? Ultra|i[3579]-1[1-4]\\d\\d|i[357]-10\\d\\dN?G|"
    "(Platinum|Gold|Silver|Bronze) \\d(3\\d\\d(?!H)|[45]\\d\\d)|Xeon(\\(R\\))? (6\\d{3}P|w\\d-)";
