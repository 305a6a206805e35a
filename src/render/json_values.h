/* Our values as json-c's. What is missing or not known is null, and whole numbers stay exact. */
#pragma once

#include "perfhist/results.h"

#include <json.h>

/* `key` must outlive `object`. A NULL value is null. */
void ph_json_put(json_object *object, const char *key, json_object *value);
json_object *ph_json_new_number(PhNumber number);
void ph_json_put_text(json_object *object, const char *key, const char *text);
void ph_json_put_real(json_object *object, const char *key, double value);
void ph_json_put_count(json_object *object, const char *key, size_t count);
void ph_json_put_flag(json_object *object, const char *key, bool flag);
void ph_json_put_commit(json_object *object, const char *key, const PhCommit *commit);
void ph_json_put_date(json_object *object, const char *key, int64_t date);

/* Each returns the new, empty child. */
json_object *ph_json_put_object(json_object *object, const char *key);
json_object *ph_json_put_array(json_object *object, const char *key);
json_object *ph_json_add_object(json_object *array);

void ph_json_put_texts(json_object *object, const char *key, const char *const *texts,
                       size_t count);

/* Writes the members of `object`, of which there are some, and leaves it open for lists. */
void ph_json_write_open_object(GString *out, json_object *object);
/* Writes and frees the record at `index` of a list. */
void ph_json_write_record(GString *out, json_object *record, size_t index);
