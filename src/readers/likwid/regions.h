/*
 * Adds likwid's rows up over hardware threads and event groups, into a run for each region.
 * Rows belong to the group opened last; `cells` has one for each thread, and ends in NULL.
 */
#pragma once

#include "../counters.h"

typedef struct PhLikwidRegions PhLikwidRegions;

PhLikwidRegions *ph_likwid_regions_new(PhReading *reading);
void ph_likwid_regions_free(PhLikwidRegions *regions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhLikwidRegions, ph_likwid_regions_free)

/* `name` is the region's, or "" outside the marker API. `cpu` may be NULL. */
bool ph_likwid_open_group(PhLikwidRegions *regions, const char *name, guint64 group,
                          const char *cpu, GError **error);

bool ph_likwid_add_runtime(PhLikwidRegions *regions, char **cells, GError **error);
bool ph_likwid_add_event(PhLikwidRegions *regions, const char *event, const char *counter,
                         char **cells, GError **error);
/* Changes `label`. */
bool ph_likwid_add_metric(PhLikwidRegions *regions, char *label, char **cells, GError **error);

/* Hands over the last execution's runs, and warns. */
bool ph_likwid_finish(PhLikwidRegions *regions, GError **error);
