/* Collects a profiler's costs, and gives a run the few of them that matter. */
#pragma once

#include "perfhist/limits.h"
#include "perfhist/run.h"

typedef struct PhProfile PhProfile;

/* `source_root` may be NULL, and is borrowed. */
PhProfile *ph_profile_new(const char *source_root);
void ph_profile_free(PhProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhProfile, ph_profile_free)

/* Each gives the profile's one copy of a name, cleaned up as symbols.h describes. */
const char *ph_profile_function(PhProfile *profile, const char *symbol, const char *object);
const char *ph_profile_file(PhProfile *profile, const char *path);
const char *ph_profile_metric(PhProfile *profile, const char *metric);

/*
 * Its names must come from the functions above, but for a cost that the profiler did not place:
 * that has the function "", and the file "" or PH_SYSTEM_FILES. Costs of one line add up.
 */
void ph_profile_add(PhProfile *profile, const PhCost *cost);

/*
 * Moves the costs to the run, and is then empty. It keeps the dearest functions and lines of each
 * metric, and remainders that make up every kept function's cost and the metric's total.
 */
void ph_profile_finish(PhProfile *profile, PhRun *run);
