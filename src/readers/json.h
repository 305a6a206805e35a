/* JSON for the readers: recognising it, parsing it within limits, and taking typed fields. */
#pragma once

#include "reader.h"

#include <json-c/json.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* The first line of `text` that starts with `opener`, from that character on; else NULL. */
const char *ph_json_start(const char *text, char opener);

/* Whether "key": occurs in `text`, which may be NULL or cut short. */
bool ph_json_mentions(const char *text, const char *key);

typedef bool (*PhJsonFunc)(PhReading *reading, json_object *value, GError **error);

/*
 * Hands over each document in the input: one, or several where files were joined. `find_start`
 * finds the next one. Other output may precede the first, and later draws a warning. So does a
 * key that comes twice in one object.
 */
bool ph_json_read(PhReading *reading, const char *(*find_start)(const char *text), PhJsonFunc func,
                  GError **error);

/* For ph_json_read(), where the document is an object. */
const char *ph_json_object_start(const char *text);

/* A line that is one value. */
json_object *ph_json_parse_line(const char *line, GError **error);

/* These give NULL, 0 or false where `object` is no object, or lacks such a field of that type. */
json_object *ph_json_field(const json_object *object, const char *key, json_type type);
const char *ph_json_text(const json_object *object, const char *key);
bool ph_json_flag(const json_object *object, const char *key);
unsigned ph_json_count(const json_object *object, const char *key);
bool ph_json_number(const json_object *object, const char *key, PhNumber *number);
double ph_json_real(const json_object *object, const char *key);

/* The same as ph_json_field(), but a field that is not there is an error. */
json_object *ph_json_require(const json_object *object, const char *key, json_type type,
                             GError **error);
const char *ph_json_require_text(const json_object *object, const char *key, GError **error);

/* False unless it is a finite number, bare or in quotes. */
bool ph_json_to_number(json_object *value, PhNumber *number);

/* 0 and NULL for what is no array, and beyond its end. */
size_t ph_json_length(const json_object *array);
json_object *ph_json_item(const json_object *array, size_t index);

/* Calls `func` on each item. An error says which item it is about. */
bool ph_json_each(PhReading *reading, const json_object *array, PhJsonFunc func, GError **error);
