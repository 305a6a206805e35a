#include "setting_keys.h"

#include "settings.h"

#include "perfhist/text.h"
#include "perfhist/unit.h"

#include <math.h>

#define LONGEST_DURATION_S 1e9

bool ph_parse_percent(const char *text, double *percent, GError **error)
{
    g_autofree char *digits = g_strndup(text, strlen(text) - g_str_has_suffix(text, "%"));
    PhNumber number;
    if (!ph_number_parse(g_strstrip(digits), &number) || ph_number_to_double(number) < 0)
        return ph_fail(error, PH_ERROR_INPUT, "'%s' is not a percentage such as 2 or 0.5", text);
    *percent = ph_number_to_double(number);
    return true;
}

bool ph_parse_duration(const char *text, double *seconds, GError **error)
{
    static const struct {
        const char *const names[5];
        double seconds;
    } units[] = {{{"ms"}, 0.001},
                 {{"", "s", "sec", "seconds"}, 1},
                 {{"m", "min", "minute", "minutes"}, 60},
                 {{"h", "hour", "hours"}, 3600}};
    char *end = NULL;
    const double count = g_ascii_strtod(text, &end);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        *seconds = count * units[i].seconds;
        if (g_strv_contains(units[i].names, end + strspn(end, " ")) && *seconds > 0 &&
            *seconds <= LONGEST_DURATION_S)
            return true;
    }
    return ph_fail(error, PH_ERROR_INPUT, "'%s' is not a time such as 90s, 10m or 2h", text);
}

bool ph_parse_methods(const char *text, unsigned *methods, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t,", -1);
    *methods = 0;
    for (char **word = words; *word; word++) {
        if (g_ascii_strcasecmp(*word, "perf") == 0)
            *methods |= PH_METHOD_PERF;
        else if (g_ascii_strcasecmp(*word, "clock") == 0)
            *methods |= PH_METHOD_CLOCK;
        else if (g_ascii_strcasecmp(*word, "cachegrind") == 0)
            *methods |= PH_METHOD_CACHEGRIND;
        else if (**word)
            return ph_fail(error, PH_ERROR_INPUT, "'%s' is not perf, clock or cachegrind", *word);
    }
    return true;
}

static bool parse_text(const char *text, PhArena *arena, void *field, GError **error)
{
    *(const char **)field = ph_arena_copy(arena, text);
    return ph_name_check("text", text, error);
}

static bool parse_url(const char *text, PhArena *arena, void *field, GError **error)
{
    if (!g_str_has_prefix(text, "https://") && !g_str_has_prefix(text, "http://"))
        return ph_fail(error, PH_ERROR_INPUT, "'%s' is not an http or https address", text);
    return parse_text(text, arena, field, error);
}

static bool parse_percent(const char *text, G_GNUC_UNUSED PhArena *arena, void *field,
                          GError **error)
{
    return ph_parse_percent(text, field, error);
}

static bool parse_duration(const char *text, G_GNUC_UNUSED PhArena *arena, void *field,
                           GError **error)
{
    return ph_parse_duration(text, field, error);
}

static bool parse_methods(const char *text, G_GNUC_UNUSED PhArena *arena, void *field,
                          GError **error)
{
    return ph_parse_methods(text, field, error);
}

static bool parse_globs(const char *text, PhArena *arena, void *field, GError **error)
{
    if (!g_shell_parse_argv(text, NULL, NULL, NULL))
        return ph_fail(error, PH_ERROR_INPUT, "'%s' is not a list of globs; check its quotes",
                       text);
    return parse_text(text, arena, field, error);
}

static bool parse_choice(const char *text, G_GNUC_UNUSED PhArena *arena, void *field,
                         GError **error)
{
    static const char *const yes[] = {"true", "yes", "on", "1", NULL};
    static const char *const no[] = {"false", "no", "off", "0", NULL};
    g_autofree char *word = g_ascii_strdown(text, -1);
    *(PhChoice *)field = g_strv_contains(yes, word) ? PH_YES : PH_NO;
    return g_strv_contains(yes, word) || g_strv_contains(no, word) ||
           ph_fail(error, PH_ERROR_INPUT, "'%s' is not true or false", text);
}

static bool parse_direction(const char *text, G_GNUC_UNUSED PhArena *arena, void *field,
                            GError **error)
{
    return ph_direction_parse(text, field) ||
           ph_fail(error, PH_ERROR_INPUT, "'%s' is not lower or higher", text);
}

/* A number and perhaps a unit: "20 ms", "1.5", "64MiB". */
static bool parse_bound(const char *text, PhArena *arena, void *field, GError **error)
{
    char *end = NULL;
    const double value = g_ascii_strtod(text, &end);
    const char *spelling = end + strspn(end, " \t");
    double factor = 1;
    const char *unit = ph_arena_take(arena, ph_unit_normalise(spelling, &factor));
    if (end == text || !isfinite(value) || strpbrk(spelling, "0123456789,#;"))
        return ph_fail(error, PH_ERROR_INPUT, "'%s' is not an amount such as 20 ms or 1.5", text);
    *(PhBound *)field =
        (PhBound){ph_number_to_double(ph_number_scale(ph_number_real(value), factor)), unit};
    return true;
}

const PhSettingKey ph_general_keys[] = {
    {"db", offsetof(PhSettings, db), parse_text},
    {"branch", offsetof(PhSettings, main_branch), parse_text},
    {"min-change", offsetof(PhSettings, min_change_pct), parse_percent},
    {"cpu", offsetof(PhSettings, cpu), parse_text},
    {"commit-url", offsetof(PhSettings, commit_url), parse_url},
    {"machine", offsetof(PhSettings, machine), parse_text},
    {"build", offsetof(PhSettings, measure.build), parse_text, true},
    {"artifacts", offsetof(PhSettings, measure.artifacts), parse_globs},
    {"timeout", offsetof(PhSettings, measure.timeout_s), parse_duration},
    {NULL},
};

const PhSettingKey ph_benchmark_keys[] = {
    {"command", offsetof(PhWorkload, command), parse_text, true},
    {"measure", offsetof(PhWorkload, methods), parse_methods},
    {"timeout", offsetof(PhWorkload, timeout_s), parse_duration},
    {NULL},
};

const PhSettingKey ph_suite_keys[] = {
    {"command", offsetof(PhWorkload, command), parse_text, true},
    {"results", offsetof(PhWorkload, results), parse_globs},
    {"timeout", offsetof(PhWorkload, timeout_s), parse_duration},
    {NULL},
};

const PhSettingKey ph_rule_keys[] = {
    {"benchmark", offsetof(PhRule, benchmark), parse_text},
    {"metric", offsetof(PhRule, metric), parse_text},
    {"machine", offsetof(PhRule, machine), parse_text},
    {"min-change", offsetof(PhRule, min_change_pct), parse_percent},
    {"direction", offsetof(PhRule, direction), parse_direction},
    {"ignore", offsetof(PhRule, ignore), parse_choice},
    {"flag", offsetof(PhRule, flag), parse_choice},
    {"at-most", offsetof(PhRule, at_most), parse_bound},
    {"at-least", offsetof(PhRule, at_least), parse_bound},
    {NULL},
};
