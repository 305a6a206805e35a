#include "reading.h"

#include "check.h"

static bool keep_run(const PhRun *run, void *data, G_GNUC_UNUSED GError **error)
{
    g_ptr_array_add(data, ph_run_copy(run));
    return true;
}

static void keep_warning(const char *message, void *data)
{
    g_string_append_printf(data, "%s\n", message);
}

static Read *read_input(PhInput *input)
{
    Read *result = g_new0(Read, 1);
    result->runs = ph_runs_new();
    result->warnings = g_string_new(NULL);
    const PhWarnings warnings = {keep_warning, result->warnings};
    PhReading reading = {input, keep_run, result->runs, &warnings};
    g_autoptr(GError) error = NULL;
    const PhFormat *format = ph_format_detect(input, &error);
    result->format = format ? format->name : NULL;
    if (!format || !ph_read(format, &reading, &error))
        result->error = g_strdup(error->message);
    return result;
}

Read *read_text(const char *text)
{
    g_autoptr(PhInput) input = ph_input_new("input", text, strlen(text));
    return read_input(input);
}

Read *read_file(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PhInput) input = ph_input_open(path, &error);
    assert_no_error(error);
    return read_input(input);
}

void read_free(Read *result)
{
    g_ptr_array_unref(result->runs);
    g_string_free(result->warnings, TRUE);
    g_free(result->error);
    g_free(result);
}

const PhRun *run_at(const Read *result, size_t index)
{
    if (result->error)
        fail_msg("%s", result->error);
    assert_true(index < result->runs->len);
    return result->runs->pdata[index];
}

const PhValue *value_of(const PhRun *run, const char *metric)
{
    const PhValue *value = ph_run_find(run, metric);
    if (!value)
        fail_msg("the run has no %s", metric);
    return value;
}

double number_of(const PhRun *run, const char *metric)
{
    return ph_number_to_double(value_of(run, metric)->number);
}
