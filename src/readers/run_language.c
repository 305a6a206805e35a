/* The run language: `run NAME KEY=COUNT ...`, `report NAME` and `compare A B`. */
#include "reader.h"

#include "perf_stat/row.h"
#include "perfhist/limits.h"
#include "perfhist/script.h"
#include "perfhist/unit.h"

#include <math.h>

#define NO_BREAK_SPACE "\u00a0"
#define GROUP_MARKS ",_"
#define GROUP_WIDTH 4 /* a mark and three digits */

static const char *const verbs[] = {
    [PH_VERB_RUN] = "run", [PH_VERB_REPORT] = "report", [PH_VERB_COMPARE] = "compare"};

char *ph_script_next_word(PhStatement *statement)
{
    return strtok_r(statement->rest, BLANKS, &statement->rest);
}

/* Digits that are plain or grouped in threes, up to 2^63 - 1. */
static bool parse_count(const char *text, PhNumber *count)
{
    const size_t length = strlen(text);
    if (strspn(text, DIGITS GROUP_MARKS) != length)
        return false;
    for (const char *mark = strpbrk(text, GROUP_MARKS); mark; mark = strpbrk(mark + 1, GROUP_MARKS))
        if ((size_t)(text + length - mark) % GROUP_WIDTH != 0)
            return false;
    return ph_number_parse_grouped(text, '.', count) && count->is_whole;
}

/* A number that may have a fraction, and perhaps a unit of the right kind: "1.5ms". */
static bool parse_measure(const char *text, const char *stored_unit, PhNumber *number)
{
    const size_t length = strspn(text, DIGITS GROUP_MARKS ".");
    g_autofree char *digits = g_strndup(text, length);
    double factor = 1;
    g_autofree char *unit = ph_unit_normalise(text[length] ? text + length : stored_unit, &factor);
    if (!g_str_equal(unit, stored_unit) || !ph_number_parse_grouped(digits, '.', number))
        return false;
    *number = ph_number_scale(*number, factor);
    return isfinite(ph_number_to_double(*number));
}

/* The metric that perf would mean by `key`, or NULL. One kind of core's count is not the whole. */
static char *metric_for(const char *key)
{
    g_auto(PhStatRow) row = PH_STAT_ROW(FORM_HUMAN);
    const bool known = ph_stat_row_set_event(&row, key, "") && row.known && !row.core_type;
    return known ? g_steal_pointer(&row.metric) : NULL;
}

/* Returns the metric of a valid KEY=COUNT, else NULL. */
static char *parse_counter(const char *word, PhNumber *number)
{
    const char *equals = strchr(word, '=');
    g_autofree char *key = g_strndup(word, equals ? (size_t)(equals - word) : 0);
    g_autofree char *metric = equals ? metric_for(key) : NULL;
    if (!metric)
        return NULL;
    g_autofree char *base = g_strndup(metric, (size_t)(ph_metric_scope(metric) - metric));
    const PhKnownMetric *known = ph_catalog_find(base);
    const bool valid = *known->unit ? parse_measure(equals + 1, known->unit, number)
                                    : parse_count(equals + 1, number);
    return valid ? g_steal_pointer(&metric) : NULL;
}

bool ph_script_set_counter(PhRun *run, const char *word, GError **error)
{
    PhNumber number;
    g_autofree char *metric = parse_counter(word, &number);
    if (!metric)
        return ph_fail(error, PH_ERROR_INPUT, "run %s: bad counter %s", run->benchmark, word);
    ph_run_set(run, metric, number, NULL);
    return true;
}

static bool check_name(const PhStatement *statement, GError **error)
{
    if (!statement->name)
        return statement->verb == PH_VERB_COMPARE ||
               ph_fail(error, PH_ERROR_INPUT, "%s: need the name of a run", verbs[statement->verb]);
    PhNumber number;
    g_autofree char *metric = parse_counter(statement->name, &number);
    if (metric && statement->verb == PH_VERB_RUN)
        return ph_fail(error, PH_ERROR_INPUT, "run: need a name before %s", statement->name);
    return ph_name_check("name", statement->name, error);
}

bool ph_script_parse(char *line, PhStatement *statement, GError **error)
{
    /* Text pasted from a web page has no-break spaces. */
    for (char *c = line; *c; c++)
        if (c[0] == NO_BREAK_SPACE[0] && c[1] == NO_BREAK_SPACE[1])
            c[0] = c[1] = ' ';
    *statement = (PhStatement){.rest = line};
    const char *command = ph_script_next_word(statement);
    if (!command || *command == '#')
        return true;
    for (PhVerb verb = PH_VERB_RUN; verb < G_N_ELEMENTS(verbs); verb++) {
        if (g_ascii_strcasecmp(command, verbs[verb]) == 0) {
            statement->verb = verb;
            statement->name = ph_script_next_word(statement);
            return check_name(statement, error);
        }
    }
    return ph_fail(error, PH_ERROR_INPUT,
                   "unknown command '%.40s'; the commands are run, report and compare", command);
}

PhScriptRuns ph_script_runs_new(void)
{
    return (PhScriptRuns){ph_runs_new(), g_hash_table_new(g_str_hash, g_str_equal)};
}

void ph_script_runs_clear(PhScriptRuns *runs)
{
    g_hash_table_unref(runs->by_name);
    g_ptr_array_unref(runs->in_order);
}

const PhRun *ph_script_runs_find(const PhScriptRuns *runs, const char *name)
{
    return name ? g_hash_table_lookup(runs->by_name, name) : NULL;
}

PhRun *ph_script_runs_define(PhScriptRuns *runs, const char *name)
{
    PhRun *run = g_hash_table_lookup(runs->by_name, name);
    if (run)
        return run;
    run = ph_run_new();
    run->benchmark = ph_run_keep(run, name);
    g_ptr_array_add(runs->in_order, run);
    g_hash_table_insert(runs->by_name, (void *)run->benchmark, run);
    return run;
}

#define LETTER "[^ \t\r\n]"
#define GAP "(?:[ \t]|" NO_BREAK_SPACE ")++"
#define WORD GAP "(?:(?!" NO_BREAK_SPACE ")" LETTER ")++"
#define END "[ \t]*+$"

/* A script opens with a command, or else has a line that nothing but a script would. */
static bool recognise(const char *head)
{
    const char *first = head + strspn(head, BLANKS "\r\n");
    while (*first == '#') {
        first += strcspn(first, "\r\n");
        first += strspn(first, BLANKS "\r\n");
    }
    const GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW;
    const char *command = "run" WORD GAP LETTER "+=|(run|report|compare(" WORD ")?)(" WORD ")?" END;
    const char *telltale = "^[ \t]*+run" WORD GAP "(cycles|instructions)\\b";
    return g_regex_match_simple(command, first, flags, G_REGEX_MATCH_ANCHORED) ||
           g_regex_match_simple(telltale, first, flags, 0);
}

static bool read_line(char *line, void *runs, GError **error)
{
    PhStatement statement;
    if (!ph_script_parse(line, &statement, error))
        return false;
    if (statement.verb != PH_VERB_RUN)
        return true;
    PhRun *run = ph_script_runs_define(runs, statement.name);
    for (const char *word; (word = ph_script_next_word(&statement));)
        if (!ph_script_set_counter(run, word, error))
            return false;
    return true;
}

/* Any later line may add to a run, so none is handed over before the end. */
static bool read_script(PhReading *reading, GError **error)
{
    g_auto(PhScriptRuns) runs = ph_script_runs_new();
    ph_input_set_limit(reading->input, PH_MAX_SCRIPT_BYTES);
    if (!ph_input_each_line(reading->input, read_line, &runs, error))
        return false;
    for (guint i = 0; i < runs.in_order->len; i++) {
        const PhRun *run = runs.in_order->pdata[i];
        if (run->values->len == 0)
            ph_reading_warn(reading, "run %s has no counters, and is left out", run->benchmark);
        if (!ph_reading_emit(reading, run, error))
            return false;
    }
    return true;
}

const PhFormat ph_format_run_language = {
    .name = "run",
    .summary = "the run language: lines of `run NAME KEY=COUNT ...`",
    .recognise = recognise,
    .read = read_script,
};
