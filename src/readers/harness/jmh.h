/* What JMH's own files share with those that quote its results. */
#pragma once

#include "../json.h"

/* Such as "demo.Text.repeat/size=64/threads=4/avgt". `parameters` is an object, or NULL. */
char *ph_jmh_name(const char *method, json_object *parameters, unsigned threads, const char *mode);
