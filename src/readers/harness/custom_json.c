/*
 * The JSON that github-action-benchmark takes for customSmallerIsBetter and customBiggerIsBetter:
 * a list of names, units and values. Metrics are named as in that action's data.js, so a history
 * goes on after the move. The direction is in the workflow and not in the file.
 */
#include "../json.h"
#include "measure.h"

typedef struct {
    PhReading *reading;
    bool has_warned_of_direction;
} Reader;

static void check_direction(Reader *reader, const PhValue *value, const char *unit)
{
    if (reader->has_warned_of_direction ||
        ph_metric_traits(value->metric, value->unit, value->direction).direction)
        return;
    reader->has_warned_of_direction = true;
    ph_reading_warn(reader->reading,
                    "a unit such as '%s' does not show whether lower is better, so its changes are "
                    "no regressions unless a rule in the settings gives a direction",
                    unit);
}

static bool read_result(Reader *reader, const json_object *result, size_t number, GError **error)
{
    const char *name = ph_json_text(result, "name");
    const char *unit = ph_json_text(result, "unit");
    if (!name || !*name) {
        ph_reading_warn(reader->reading, "result %zu has no name, and is not stored", number);
        return true;
    }
    if (!ph_name_check("benchmark", name, error) || !ph_name_check("unit", unit, error))
        return false;
    PhMeasure measure = {.unit = unit ? unit : ""};
    if (!ph_json_number(result, "value", &measure.number)) {
        ph_reading_warn(reader->reading, "'%s' has no value that is a number", name);
        return true;
    }
    g_autoptr(PhRun) run = ph_run_new();
    run->benchmark = ph_run_keep(run, name);
    run->repeats = 0;
    const PhValue *value = ph_measure_add_by_unit(run, measure);
    check_direction(reader, value, measure.unit);
    ph_reading_start_benchmark(reader->reading);
    return ph_reading_emit(reader->reading, run, error);
}

static bool read_document(PhReading *reading, json_object *document, GError **error)
{
    Reader reader = {reading};
    for (size_t i = 0; i < ph_json_length(document); i++) {
        if (!read_result(&reader, ph_json_item(document, i), i + 1, error)) {
            g_prefix_error(error, "result %zu: ", i + 1);
            return false;
        }
    }
    return true;
}

static const char *find_start(const char *text)
{
    return ph_json_start(text, '[');
}

static bool read_custom_json(PhReading *reading, GError **error)
{
    return ph_json_read(reading, find_start, read_document, error);
}

static bool recognise_custom_json(const char *head)
{
    const char *json = find_start(head);
    return ph_json_mentions(json, "name") && ph_json_mentions(json, "unit") &&
           ph_json_mentions(json, "value");
}

const PhFormat ph_format_custom_json = {
    .name = "custom-json",
    .summary = "github-action-benchmark's custom JSON: a list of names, units and values",
    .recognise = recognise_custom_json,
    .read = read_custom_json,
};
