#include "settings.h"

#include "perfhist/limits.h"
#include "perfhist/text.h"
#include "perfhist/unit.h"

#include <math.h>

#define GENERAL_GROUP "perfhist"

/* Smaller changes are within what a change of code layout alone can do. */
#define DEFAULT_MIN_CHANGE_PCT 1.0

typedef bool (*Parse)(const char *text, PhArena *arena, void *field, GError **error);

typedef struct {
    const char *name;
    size_t offset;
    Parse parse;
} Key;

bool ph_parse_percent(const char *text, double *percent, GError **error)
{
    g_autofree char *digits = g_strndup(text, strlen(text) - g_str_has_suffix(text, "%"));
    PhNumber number;
    if (!ph_number_parse(g_strstrip(digits), &number) || ph_number_to_double(number) < 0)
        return ph_fail(error, PH_ERROR_INPUT, "'%s' is not a percentage such as 2 or 0.5", text);
    *percent = ph_number_to_double(number);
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

static const Key general_keys[] = {
    {"db", offsetof(PhSettings, db), parse_text},
    {"branch", offsetof(PhSettings, main_branch), parse_text},
    {"min-change", offsetof(PhSettings, min_change_pct), parse_percent},
    {"cpu", offsetof(PhSettings, cpu), parse_text},
    {"commit-url", offsetof(PhSettings, commit_url), parse_url},
    {NULL},
};

static const Key rule_keys[] = {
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

PhSettings ph_settings_default(void)
{
    return (PhSettings){.min_change_pct = DEFAULT_MIN_CHANGE_PCT};
}

static const Key *find_key(const Key *keys, const char *name, GError **error)
{
    g_autofree char *plain = g_strdelimit(g_ascii_strdown(name, -1), "_ ", '-');
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; keys->name; keys++) {
        if (g_str_equal(keys->name, plain))
            return keys;
        g_ptr_array_add(names, (void *)keys->name);
    }
    g_autofree char *suggestion = ph_text_suggestion(name, names);
    g_autofree char *list = ph_names_join(names);
    g_set_error(error, PH_ERROR, PH_ERROR_INPUT, "unknown key%s%s",
                *suggestion ? suggestion : "; the keys are ", *suggestion ? "" : list);
    return NULL;
}

static bool read_value(const Key *key, char *text, PhArena *arena, void *target, GError **error)
{
    const size_t length = strlen(g_strstrip(text));
    if (length >= 2 && strchr("\"'", *text) && text[length - 1] == *text) {
        text[length - 1] = '\0';
        text++;
    } else if (strstr(text, " #") || strstr(text, " ;")) {
        return ph_fail(error, PH_ERROR_INPUT,
                       "a comment needs a line of its own; quote the value if this is none");
    }
    return (*text || ph_fail(error, PH_ERROR_INPUT, "no value")) &&
           key->parse(text, arena, G_STRUCT_MEMBER_P(target, key->offset), error);
}

static bool read_group(GKeyFile *file, const char *group, const Key *keys, PhArena *arena,
                       void *target, GError **error)
{
    g_auto(GStrv) names = g_key_file_get_keys(file, group, NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *text = g_key_file_get_value(file, group, *name, NULL);
        const Key *key = find_key(keys, *name, error);
        if (!key ||
            !(g_hash_table_add(seen, (void *)key) || ph_fail(error, PH_ERROR_INPUT, "set twice")) ||
            !read_value(key, text, arena, target, error)) {
            g_prefix_error(error, "%s: ", *name);
            return false;
        }
    }
    return true;
}

/* A bare 20 for a time would be 20 ns, which is never what was meant. */
static bool check_budget(const PhRule *rule, const PhBound *bound, GError **error)
{
    if (isnan(bound->value))
        return true;
    if (!rule->metric)
        return ph_fail(error, PH_ERROR_INPUT, "a budget needs a metric, such as wall-time");
    if (rule->ignore == PH_YES)
        return ph_fail(error, PH_ERROR_INPUT, "what is ignored has no budget; try flag = false");
    g_autofree char *base = ph_metric_base(rule->metric);
    const PhKnownMetric *known = ph_catalog_find(base);
    const PhQuantity quantity = known ? ph_unit_quantity(known->unit) : PH_QUANTITY_OTHER;
    if (quantity == PH_QUANTITY_TIME && !*bound->unit)
        return ph_fail(error, PH_ERROR_INPUT, "the budget for %s needs a unit, such as ms",
                       rule->metric);
    return true;
}

static bool read_rule(GKeyFile *file, const char *group, PhArena *arena, PhRule *rule,
                      GError **error)
{
    *rule = (PhRule){.name = ph_arena_copy(arena, group),
                     .min_change_pct = NAN,
                     .at_most = {NAN, ""},
                     .at_least = {NAN, ""}};
    return read_group(file, group, rule_keys, arena, rule, error) &&
           check_budget(rule, &rule->at_most, error) && check_budget(rule, &rule->at_least, error);
}

static bool read_groups(GKeyFile *file, PhArena *arena, PhSettings *settings, GError **error)
{
    gsize count = 0;
    g_auto(GStrv) groups = g_key_file_get_groups(file, &count);
    PhRule *rules = ph_arena_alloc(arena, PhRule, count);
    settings->rules = rules;
    for (char **group = groups; *group; group++) {
        bool ok = false;
        if (g_ascii_strcasecmp(*group, GENERAL_GROUP) == 0)
            ok = read_group(file, *group, general_keys, arena, settings, error);
        else if (g_regex_match_simple("^rule\\b", *group, G_REGEX_CASELESS, 0))
            ok = read_rule(file, *group, arena, &rules[settings->rule_count++], error);
        else
            ok = ph_fail(error, PH_ERROR_INPUT, "unknown group; use [perfhist] or [rule NAME]");
        if (!ok) {
            g_prefix_error(error, "[%s] ", *group);
            return false;
        }
    }
    return true;
}

typedef struct {
    GString *text;
    GHashTable *headers;
} Collected;

/* GKeyFile knows no ';' comments, and would silently blend two rules of one name. */
static bool collect_line(char *line, void *data, GError **error)
{
    Collected *collected = data;
    g_strstrip(line);
    if (*line == ';' || *line == '#')
        return true;
    if (!g_utf8_validate(line, -1, NULL))
        return ph_fail(error, PH_ERROR_INPUT, "not UTF-8; save the file as UTF-8");
    if (*line == '[' && !g_hash_table_add(collected->headers, g_strdup(line)))
        return ph_fail(error, PH_ERROR_INPUT, "%s comes twice; give each rule its own name", line);
    if (*line && g_hash_table_size(collected->headers) == 0)
        return ph_fail(error, PH_ERROR_INPUT, "a setting needs [perfhist] or [rule NAME] above it");
    if (*line && *line != '[' && !strchr(line, '='))
        return ph_fail(error, PH_ERROR_INPUT, "'%s' is not KEY = VALUE", line);
    g_string_append_printf(collected->text, "%s\n", line);
    return collected->text->len <= PH_MAX_SETTINGS_BYTES ||
           ph_fail(error, PH_ERROR_LIMIT, "over the limit of %d MiB for the settings",
                   (int)(PH_MAX_SETTINGS_BYTES / PH_MIB));
}

bool ph_settings_read(PhInput *input, PhArena *arena, PhSettings *settings, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!ph_input_each_line(input, collect_line, &(Collected){text, headers}, error))
        return false;
    g_string_replace(text, "\u00a0", " ", 0); /* as pasted from a web page */
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (g_key_file_load_from_data(file, text->str, text->len, G_KEY_FILE_KEEP_TRANSLATIONS,
                                  error) &&
        read_groups(file, arena, settings, error))
        return true;
    g_prefix_error(error, "%s: ", ph_input_name(input));
    return false;
}
