/* The syntax of the settings file, and the checks that span its lines. */
#include "settings.h"

#include "setting_keys.h"

#include "perfhist/limits.h"
#include "perfhist/text.h"
#include "perfhist/unit.h"

#include <math.h>

#define SECTION_FORMS "[perfhist], [rule NAME], [benchmark NAME] or [suite NAME]"

/* Smaller changes are within what a change of code layout alone can do. */
#define DEFAULT_MIN_CHANGE_PCT 1.0
/* Long enough for most builds and suites, and short enough that a hang does not cost a night. */
#define DEFAULT_TIMEOUT_S 3600

PhSettings ph_settings_default(void)
{
    return (PhSettings){.min_change_pct = DEFAULT_MIN_CHANGE_PCT,
                        .measure.timeout_s = DEFAULT_TIMEOUT_S};
}

static const PhSettingKey *find_key(const PhSettingKey *keys, const char *name, GError **error)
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

/* A command such as "$CC" -o "my program" starts and ends with a quote, but is not quoted. */
static bool is_quoted(const PhSettingKey *key, const char *text)
{
    if (!*text || !strchr("\"'", *text))
        return false;
    const char *closing = key->is_for_shell ? strchr(text + 1, *text) : strrchr(text + 1, *text);
    return closing && !closing[1];
}

/* sh ignores a # comment by itself. A semicolon that is set well apart is not meant for sh. */
static bool has_comment(const PhSettingKey *key, const char *text)
{
    if (key->is_for_shell)
        return strstr(text, "   ;") || strstr(text, "\t;");
    return strstr(text, " #") || strstr(text, " ;");
}

static bool read_value(const PhSettingKey *key, char *text, PhArena *arena, void *target,
                       GError **error)
{
    if (is_quoted(key, text)) {
        text[strlen(text) - 1] = '\0';
        text++;
    } else if (has_comment(key, text)) {
        return ph_fail(error, PH_ERROR_INPUT,
                       "a comment needs a line of its own; if this is not one, quote the value");
    }
    return (*text || ph_fail(error, PH_ERROR_INPUT, "no value")) &&
           key->parse(text, arena, G_STRUCT_MEMBER_P(target, key->offset), error);
}

/* A bare 20 for a time would be 20 ns, which is never what was meant. */
static bool check_budget(const PhRule *rule, const PhBound *bound, GError **error)
{
    if (isnan(bound->value))
        return true;
    if (!rule->metric)
        return ph_fail(error, PH_ERROR_INPUT, "a budget needs a metric, such as wall-time");
    if (rule->ignore == PH_YES)
        return ph_fail(error, PH_ERROR_INPUT,
                       "an ignored series cannot have a budget; try flag = false");
    g_autofree char *base = ph_metric_base(rule->metric);
    const PhKnownMetric *known = ph_catalog_find(base);
    const PhQuantity quantity = known ? ph_unit_quantity(known->unit) : PH_QUANTITY_OTHER;
    if (quantity == PH_QUANTITY_TIME && !*bound->unit)
        return ph_fail(error, PH_ERROR_INPUT, "the budget for %s needs a unit, such as ms",
                       rule->metric);
    return true;
}

typedef struct {
    PhArena *arena;
    PhSettings *settings;
    GArray *rules, *workloads;
    GHashTable *headings; /* those seen */
    size_t bytes;

    /* The section being read. */
    const char *heading; /* without its brackets */
    const PhSettingKey *keys;
    void *target;
    unsigned keys_seen; /* a bit for each */
} Parser;

static void *add_element(GArray *array, const void *element)
{
    g_array_append_vals(array, element, 1);
    return array->data + (size_t)(array->len - 1) * g_array_get_element_size(array);
}

static bool start_workload(Parser *parser, char *name, bool is_suite, GError **error)
{
    const size_t length = strlen(g_strstrip(name));
    const bool has_quotes = length >= 2 && *name == '"' && name[length - 1] == '"';
    const PhWorkload workload = {
        .name = ph_arena_take(parser->arena,
                              g_strndup(name + has_quotes, length - (has_quotes ? 2 : 0))),
        .is_suite = is_suite};
    if (!*workload.name)
        return ph_fail(error, PH_ERROR_INPUT, "[%s] needs a name, as in [%s parse]",
                       parser->heading, is_suite ? "suite" : "benchmark");
    for (guint i = 0; i < parser->workloads->len; i++)
        if (g_str_equal(g_array_index(parser->workloads, PhWorkload, i).name, workload.name))
            return ph_fail(error, PH_ERROR_INPUT, "the name '%s' comes twice", workload.name);
    parser->keys = is_suite ? ph_suite_keys : ph_benchmark_keys;
    parser->target = add_element(parser->workloads, &workload);
    return ph_name_check("name", workload.name, error);
}

static bool start_section(Parser *parser, char *line, GError **error)
{
    if (!g_str_has_suffix(line, "]"))
        return ph_fail(error, PH_ERROR_INPUT,
                       "'%s' does not end in ]; a comment needs a line of its own", line);
    if (!g_hash_table_add(parser->headings, g_strdup(line)))
        return ph_fail(error, PH_ERROR_INPUT, "%s comes twice; give each its own name", line);
    line[strlen(line) - 1] = '\0';
    char *heading = g_strstrip(line + 1);
    parser->heading = ph_arena_copy(parser->arena, heading);
    parser->keys_seen = 0;
    const size_t length = strspn(heading, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    g_autofree char *kind = g_ascii_strdown(heading, (gssize)length);
    if (g_str_equal(kind, "perfhist") && !heading[length]) {
        parser->keys = ph_general_keys;
        parser->target = parser->settings;
        return true;
    }
    if (g_str_equal(kind, "rule")) {
        const PhRule rule = {.name = parser->heading,
                             .min_change_pct = NAN,
                             .at_most = {NAN, ""},
                             .at_least = {NAN, ""}};
        parser->keys = ph_rule_keys;
        parser->target = add_element(parser->rules, &rule);
        return true;
    }
    if ((g_str_equal(kind, "benchmark") || g_str_equal(kind, "suite")) &&
        strchr(" \t", heading[length]))
        return start_workload(parser, heading + length, g_str_equal(kind, "suite"), error);
    return ph_fail(error, PH_ERROR_INPUT, "[%s] unknown group; use " SECTION_FORMS, heading);
}

static bool read_setting(Parser *parser, const char *name, char *text, GError **error)
{
    const PhSettingKey *key = find_key(parser->keys, name, error);
    if (!key)
        return false;
    const unsigned bit = 1U << (key - parser->keys);
    if (parser->keys_seen & bit)
        return ph_fail(error, PH_ERROR_INPUT, "set twice");
    parser->keys_seen |= bit;
    return read_value(key, text, parser->arena, parser->target, error);
}

static bool read_line(char *text, void *data, GError **error)
{
    Parser *parser = data;
    g_autoptr(GString) spaced = g_string_new(text);
    g_string_replace(spaced, "\u00a0", " ", 0); /* as pasted from a web page */
    char *line = g_strstrip(spaced->str);
    if (!*line || *line == ';' || *line == '#')
        return true;
    parser->bytes += strlen(line) + 1;
    if (parser->bytes > PH_MAX_SETTINGS_BYTES)
        return ph_fail(error, PH_ERROR_LIMIT, "over the limit of %d MiB for the settings",
                       (int)(PH_MAX_SETTINGS_BYTES / PH_MIB));
    if (!g_utf8_validate(line, -1, NULL))
        return ph_fail(error, PH_ERROR_INPUT, "not UTF-8; save the file as UTF-8");
    if (*line == '[')
        return start_section(parser, line, error);
    if (!parser->heading)
        return ph_fail(error, PH_ERROR_INPUT, "a setting needs " SECTION_FORMS " above it");
    char *value = strchr(line, '=');
    if (!value)
        return ph_fail(error, PH_ERROR_INPUT, "'%s' is not KEY = VALUE", line);
    *value++ = '\0';
    if (read_setting(parser, g_strchomp(line), g_strchug(value), error))
        return true;
    g_prefix_error(error, "[%s] %s: ", parser->heading, line);
    return false;
}

/* What no single line can show. */
static bool check_sections(const PhSettings *settings, GError **error)
{
    for (size_t i = 0; i < settings->rule_count; i++) {
        const PhRule *rule = &settings->rules[i];
        if (!check_budget(rule, &rule->at_most, error) ||
            !check_budget(rule, &rule->at_least, error)) {
            g_prefix_error(error, "[%s] ", rule->name);
            return false;
        }
    }
    for (size_t i = 0; i < settings->measure.workload_count; i++) {
        const PhWorkload *workload = &settings->measure.workloads[i];
        if (!workload->command)
            return ph_fail(error, PH_ERROR_INPUT, "[%s %s] needs a command",
                           workload->is_suite ? "suite" : "benchmark", workload->name);
    }
    return true;
}

bool ph_settings_read(PhInput *input, PhArena *arena, PhSettings *settings, GError **error)
{
    g_autoptr(GHashTable) headings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Parser parser = {arena, settings, g_array_new(FALSE, FALSE, sizeof(PhRule)),
                     g_array_new(FALSE, FALSE, sizeof(PhWorkload)), headings};
    const bool is_read = ph_input_each_line(input, read_line, &parser, error);
    settings->rules = ph_arena_take_array(arena, parser.rules, &settings->rule_count);
    settings->measure.workloads =
        ph_arena_take_array(arena, parser.workloads, &settings->measure.workload_count);
    if (!is_read)
        return false;
    if (check_sections(settings, error))
        return true;
    g_prefix_error(error, "%s: ", ph_input_name(input));
    return false;
}
