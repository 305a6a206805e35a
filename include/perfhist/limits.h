/* The limits on input, which docs/limits.md states for users. */
#pragma once

#include <stdint.h>

#define PH_MIB INT64_C(1048576)

#define PH_MAX_FILE_BYTES (16384 * PH_MIB)   /* a line format, which is streamed */
#define PH_MAX_DOCUMENT_BYTES (128 * PH_MIB) /* a JSON document, which is held whole */
#define PH_MAX_PREAMBLE_BYTES (16 * PH_MIB)  /* other output before the first result */
#define PH_MAX_LINE_BYTES (4 * PH_MIB)
#define PH_MAX_SETTINGS_BYTES PH_MIB
#define PH_MAX_NAME_BYTES 4096 /* a benchmark, metric, unit, machine, branch or label */
#define PH_MAX_NESTING 64      /* JSON arrays and objects */
#define PH_MAX_RUN_VALUES 4096 /* metrics in one run */
