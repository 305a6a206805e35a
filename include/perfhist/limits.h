/* The limits on input, which docs/limits.md states for users. */
#pragma once

#include <stdint.h>

#define PH_MIB INT64_C(1048576)

/* Files. Only a table holds years of history; any other is one job's results. */
#define PH_MAX_TABLE_BYTES (4096 * PH_MIB)
#define PH_MAX_FILE_BYTES (1024 * PH_MIB)
#define PH_MAX_FILE_RUNS 1000000             /* in any but a table */
#define PH_MAX_DOCUMENT_BYTES (128 * PH_MIB) /* a JSON document, which is held whole */
#define PH_MAX_SCRIPT_BYTES (64 * PH_MIB)    /* the run language, whose runs are all held */
#define PH_MAX_SETTINGS_BYTES PH_MIB
#define PH_MAX_PREAMBLE_BYTES (16 * PH_MIB) /* other output before the first result */
#define PH_MAX_WARNINGS 100                 /* shown for one file */

/* That reading one file may add. Under 2^30, so that no array doubles to 2 GiB on the way. */
#define PH_MAX_MEMORY_BYTES (1000 * PH_MIB)

/* Their parts. */
#define PH_MAX_LINE_BYTES (4 * PH_MIB)
#define PH_MAX_NAME_BYTES 4096 /* a benchmark, metric, unit, machine, branch or label */
#define PH_MAX_NESTING 64      /* JSON arrays and objects */
#define PH_MAX_RUN_VALUES 4096 /* metrics in one run */

/* Particular formats. */
#define PH_MAX_TABLE_NAME_BYTES (32 * PH_MIB) /* some hundred thousand different metrics */
#define PH_MAX_FORKS 1000                     /* JMH: each goes through all the secondary metrics */
#define PH_MAX_STAT_ROWS 500000        /* perf stat, held at once: twice 250 events on 1000 CPUs */
#define PH_MAX_CORE_TYPES 4            /* no CPU has more */
#define PH_MAX_REGIONS 100000          /* likwid, in one execution */
#define PH_MAX_PROFILE_ROWS 2000000    /* perf report, for an event; perf annotate, for a symbol */
#define PH_MAX_VALGRIND_EVENTS 64      /* valgrind has about twenty */
#define PH_MAX_COST (INT64_MAX / 1024) /* in a profile: leaves room to weigh and add in 64 bits */
