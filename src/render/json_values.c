#include "json_values.h"

#include "data.h"

#include "perfhist/date.h"

#include <math.h>

void ph_json_put(json_object *object, const char *key, json_object *value)
{
    json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT);
}

static json_object *text_of(const char *text)
{
    return text ? json_object_new_string(text) : NULL;
}

json_object *ph_json_new_number(PhNumber number)
{
    if (number.is_whole)
        return json_object_new_int64(number.whole);
    if (!isfinite(number.real))
        return NULL;
    return json_object_new_double_s(number.real, ph_number_format(number).text);
}

void ph_json_put_text(json_object *object, const char *key, const char *text)
{
    ph_json_put(object, key, text_of(text));
}

void ph_json_put_real(json_object *object, const char *key, double value)
{
    ph_json_put(object, key, ph_json_new_number(ph_tidy_number(value)));
}

void ph_json_put_count(json_object *object, const char *key, size_t count)
{
    ph_json_put(object, key, json_object_new_int64((int64_t)count));
}

void ph_json_put_flag(json_object *object, const char *key, bool flag)
{
    ph_json_put(object, key, json_object_new_boolean(flag));
}

void ph_json_put_commit(json_object *object, const char *key, const PhCommit *commit)
{
    ph_json_put_text(object, key, commit ? commit->id : NULL);
}

void ph_json_put_date(json_object *object, const char *key, int64_t date)
{
    const PhDateText text = ph_date_format(date);
    ph_json_put_text(object, key, *text.text ? text.text : NULL);
}

json_object *ph_json_put_object(json_object *object, const char *key)
{
    json_object *child = json_object_new_object();
    ph_json_put(object, key, child);
    return child;
}

json_object *ph_json_put_array(json_object *object, const char *key)
{
    json_object *array = json_object_new_array();
    ph_json_put(object, key, array);
    return array;
}

json_object *ph_json_add_object(json_object *array)
{
    json_object *object = json_object_new_object();
    json_object_array_add(array, object);
    return object;
}

void ph_json_put_texts(json_object *object, const char *key, const char *const *texts, size_t count)
{
    json_object *array = ph_json_put_array(object, key);
    for (size_t i = 0; i < count; i++)
        json_object_array_add(array, text_of(texts[i]));
}

/* Frees `value`. */
static void write_value(GString *out, json_object *value)
{
    g_string_append(out, json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(value);
}

void ph_json_write_open_object(GString *out, json_object *object)
{
    write_value(out, object);
    g_string_truncate(out, out->len - strlen("}"));
}

void ph_json_write_record(GString *out, json_object *record, size_t index)
{
    g_string_append(out, index ? ",\n" : "\n");
    write_value(out, record);
}
