/* Units as they are stored: times in ns, sizes in bytes, rates per second, counts with none. */
#pragma once

#include <glib.h>

#define PH_UNIT_COUNT ""
#define PH_UNIT_TIME "ns"
#define PH_UNIT_BYTES "bytes"
#define PH_UNIT_PERCENT "%"

typedef enum { PH_QUANTITY_OTHER, PH_QUANTITY_TIME, PH_QUANTITY_SIZE, PH_QUANTITY_RATE } PhQuantity;

/*
 * The stored unit for a spelling such as "ms", "us/op", "MiB" or "ops/ms", and the factor that
 * converts a value to it. A unit that is not known is kept as it is, with a factor of 1.
 */
char *ph_unit_normalise(const char *spelling, double *factor);

/* What a stored unit measures. */
PhQuantity ph_unit_quantity(const char *unit);
