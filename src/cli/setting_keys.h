/* The keys of each kind of section, and how their values are read. */
#pragma once

#include "perfhist/arena.h"

#include <stdbool.h>

typedef struct {
    const char *name;
    size_t offset; /* of its field in the section's struct */
    bool (*parse)(const char *text, PhArena *arena, void *field, GError **error);
    bool is_for_shell; /* so its quotes and semicolons are its own */
} PhSettingKey;

/* Of PhSettings, PhRule and the two kinds of PhWorkload. Each ends in a key without a name. */
extern const PhSettingKey ph_general_keys[], ph_rule_keys[], ph_benchmark_keys[], ph_suite_keys[];
