/* Keeping the stored ancestry, tags and tips up to date, inside a write. */
#pragma once

#include "graph.h"

/* Stores what git knows of these commits, which the clone holds, of their ancestors, and tags. */
bool ph_record_ancestry(PhGraph *graph, const GPtrArray *ids, GError **error);

/* Makes the commit the branch's tip, unless the tip is further on. */
bool ph_advance_tip(PhGraph *graph, const char *branch, const char *id, GError **error);
