/* The counters that figures are made of, gathered from a run as integers. */
#pragma once

#include "perfhist/figures.h"
#include "perfhist/run.h"

/* Each with its name in the catalog. */
#define PH_COUNTERS(X)                                                                             \
    X(CYCLES, PH_CYCLES)                                                                           \
    X(INSTRUCTIONS, PH_INSTRUCTIONS)                                                               \
    X(CACHE_REFERENCES, "cache-references")                                                        \
    X(CACHE_MISSES, "cache-misses")                                                                \
    X(L1D_LOADS, "L1-dcache-loads")                                                                \
    X(L1D_MISSES, "L1-dcache-load-misses")                                                         \
    X(BRANCHES, "branches")                                                                        \
    X(BRANCH_MISSES, "branch-misses")                                                              \
    X(UOPS_ISSUED, "uops_issued")                                                                  \
    X(UOPS_RETIRED, "uops_retired")                                                                \
    X(UOPS_NOT_DELIVERED, "idq_uops_not_delivered")                                                \
    X(RECOVERY_CYCLES, "recovery_cycles")                                                          \
    X(TOTAL_SLOTS, "topdown-total-slots")                                                          \
    X(RECOVERY_BUBBLES, "topdown-recovery-bubbles")                                                \
    X(SLOTS, "slots")                                                                              \
    X(TOPDOWN_FRONTEND, "topdown-fe-bound")                                                        \
    X(TOPDOWN_BAD_SPECULATION, "topdown-bad-spec")                                                 \
    X(TOPDOWN_RETIRING, "topdown-retiring")                                                        \
    X(TOPDOWN_BACKEND, "topdown-be-bound")                                                         \
    X(ATOM_FRONTEND, "topdown_fe_bound.all")                                                       \
    X(ATOM_RETIRING, "topdown_retiring.all")                                                       \
    X(ATOM_BACKEND, "topdown_be_bound.all")                                                        \
    X(ZEN_FRONTEND, "de_no_dispatch_per_slot.no_ops_from_frontend")                                \
    X(ZEN_BACKEND, "de_no_dispatch_per_slot.backend_stalls")                                       \
    X(ZEN_SMT_CONTENTION, "de_no_dispatch_per_slot.smt_contention")                                \
    X(ZEN_DISPATCHED, "de_src_op_disp.all")                                                        \
    X(ZEN_RETIRED, "ex_ret_ops")                                                                   \
    X(STALL_SLOT, "stall_slot")                                                                    \
    X(STALL_SLOT_FRONTEND, "stall_slot_frontend")                                                  \
    X(STALL_SLOT_BACKEND, "stall_slot_backend")                                                    \
    X(OP_SPEC, "op_spec")                                                                          \
    X(OP_RETIRED, "op_retired")

#define PH_COUNTER_ID(id, name) id,
typedef enum { PH_COUNTERS(PH_COUNTER_ID) COUNTER_COUNT } PhCounter;

/* Counters that may be paired: those of one scope, and all measured or all simulated. */
typedef struct {
    const char *scope; /* borrowed from the run */
    bool simulated;
    bool has[COUNTER_COUNT];
    PhNumber number[COUNTER_COUNT]; /* 0 where absent */
} PhCounterSet;

/* Real runs have one to three. Counters of any further scope give no figures. */
#define PH_MAX_COUNTER_SETS 8

/* Fills `sets`, the fullest first, and returns how many there are. */
size_t ph_counter_sets(const PhRun *run, PhCounterSet sets[static PH_MAX_COUNTER_SETS]);

/*
 * Integers of at most 63 bits in the same proportions as `numbers`. Whole numbers stay as they
 * are, unless they stand beside a fraction or a number beyond 63 bits.
 */
void ph_scale_to_integers(const PhNumber *numbers, size_t count, PhWide *integers);
