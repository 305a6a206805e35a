/* Source files, as profiles name them. */
#pragma once

#include <stdbool.h>

/*
 * The file of a profile's remainder when only system code was trimmed. A function of the project
 * that such a profile does not list had no cost at all.
 */
#define PH_SYSTEM_FILES "(system)"

/* Whether it belongs to the toolchain or a system library. An unknown file does not. */
bool ph_source_is_system(const char *file);

/*
 * Whether it is the project's. Code of no known file is, unless the profile `has_sources` of the
 * project: then it is a library's that was built without debugging information.
 */
bool ph_source_is_own(const char *file, bool has_sources);

/* The part after the last folder. */
const char *ph_source_base(const char *file);

/* Whether two paths can name one file: they are equal, but for one's leading folders. */
bool ph_source_matches(const char *file, const char *other);
