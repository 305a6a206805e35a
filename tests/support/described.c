#include "described.h"

#include "check.h"

static void describe_value(GString *out, const PhValue *value)
{
    if (value->number.is_whole)
        g_string_append_printf(out, "%s=%s", value->metric, ph_number_format(value->number).text);
    else
        g_string_append_printf(out, "%s=%g", value->metric, value->number.real);
    if (*value->unit)
        g_string_append_printf(out, " %s", value->unit);
    if (value->deviation != 0)
        g_string_append_printf(out, " ~%g", value->deviation);
    if (value->direction)
        g_string_append_printf(out, " (%s)", ph_direction_name(value->direction));
    if (*value->setup)
        g_string_append_printf(out, " {%s}", value->setup);
}

static void describe_run(GString *out, const PhRun *run)
{
    if (run->commit)
        g_string_append_printf(out, "%.8s ", run->commit);
    if (run->date != PH_NO_DATE)
        g_string_append_printf(out, "%s ", ph_date_format(run->date).text);
    g_string_append(out, run->benchmark ? run->benchmark : "");
    if (run->repeats != 1)
        g_string_append_printf(out, " x%u", run->repeats);
    for (guint i = 0; i < run->values->len; i++) {
        g_string_append(out, i == 0 ? ": " : ", ");
        describe_value(out, &g_array_index(run->values, PhValue, i));
    }
    g_string_append_c(out, '\n');
}

char *describe(const Read *result)
{
    if (result->error)
        return g_strdup(result->error);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < result->runs->len; i++)
        describe_run(out, result->runs->pdata[i]);
    g_string_append(out, result->warnings->str);
    return g_string_free(out, FALSE);
}

void check_described(Read *taken, const char *wanted, const char *file, int line)
{
    g_autoptr(Read) result = taken;
    g_autofree char *text = describe(result);
    _assert_string_equal(text, wanted, file, line);
}

void check_refused(Read *taken, const char *part, const char *file, int line)
{
    g_autoptr(Read) result = taken;
    check_contains(result->error ? result->error : "(no error)", part, true, file, line);
}
