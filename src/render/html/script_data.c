#include "script_data.h"

#include "packed.h"
#include "page.h"

#include "perfhist/text.h"

#include <math.h>

/* The page shows three significant digits. Each one more costs two thirds of a byte a result. */
#define USUAL_DIGITS 6
#define CROWDED_DIGITS 4
#define CROWDED_RESULTS 500000

typedef enum { NAMES, COMMITS, METRICS, MARKS, GRIDS, SERIES, CHARTS, TABLE_COUNT } TableName;

static const char *const table_keys[TABLE_COUNT] = {"names", "commits", "metrics", "marks",
                                                    "grids", "series",  "charts"};

typedef struct {
    GString *json;       /* the items, with commas between */
    GHashTable *numbers; /* from an item's key to its place */
    size_t count;
} JsonTable;

struct PhHtmlData {
    JsonTable tables[TABLE_COUNT];
    const char *commit_url;
    const PhCommit *start; /* of the report's range; or NULL */
    int digits;
    size_t explorable;    /* the first charts, which the explorer offers */
    GHashTable *explored; /* the set of their benchmarks */
};

PhHtmlData *ph_html_data_new(const char *commit_url)
{
    PhHtmlData *data = g_new(PhHtmlData, 1);
    *data = (PhHtmlData){.commit_url = commit_url,
                         .digits = USUAL_DIGITS,
                         .explored = g_hash_table_new(g_str_hash, g_str_equal)};
    for (TableName name = 0; name < TABLE_COUNT; name++)
        data->tables[name] = (JsonTable){
            g_string_new(NULL), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return data;
}

void ph_html_data_free(PhHtmlData *data)
{
    for (TableName name = 0; name < TABLE_COUNT; name++) {
        g_string_free(data->tables[name].json, TRUE);
        g_hash_table_unref(data->tables[name].numbers);
    }
    g_hash_table_unref(data->explored);
    g_free(data);
}

static bool find_item(const JsonTable *table, const char *key, size_t *number)
{
    void *known = NULL;
    const bool found = g_hash_table_lookup_extended(table->numbers, key, NULL, &known);
    *number = GPOINTER_TO_SIZE(known);
    return found;
}

/* `key` is NULL for an item that will not be looked for. */
static size_t add_item(JsonTable *table, const char *key, const GString *json)
{
    if (table->count)
        g_string_append_c(table->json, ',');
    g_string_append(table->json, json->str);
    if (key)
        g_hash_table_insert(table->numbers, g_strdup(key), GSIZE_TO_POINTER(table->count));
    return table->count++;
}

static size_t intern(JsonTable *table, const GString *json)
{
    size_t number = 0;
    return find_item(table, json->str, &number) ? number : add_item(table, json->str, json);
}

/* Writes `lead` and then a JSON string. It has no '<', so it cannot end the script element. */
static void append_text(GString *json, const char *lead, const char *text)
{
    g_autofree char *printable = ph_text_printable(text);
    g_string_append(json, lead);
    g_string_append_c(json, '"');
    for (const char *at = printable; *at; at++)
        if (*at == '"' || *at == '\\' || *at == '<')
            g_string_append_printf(json, "\\u%04x", *at);
        else
            g_string_append_c(json, *at);
    g_string_append_c(json, '"');
}

static void append_real(GString *json, const char *lead, const char *format, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(json, lead);
    g_string_append(json,
                    g_ascii_formatd(digits, sizeof digits, format, isfinite(value) ? value : 0));
}

static size_t add_name(PhHtmlData *data, const char *name)
{
    g_autoptr(GString) json = g_string_new(NULL);
    append_text(json, "", name);
    return intern(&data->tables[NAMES], json);
}

static size_t add_commit(PhHtmlData *data, const PhCommit *commit)
{
    size_t number = 0;
    if (find_item(&data->tables[COMMITS], commit->id, &number))
        return number;
    g_autoptr(PhArena) arena = ph_arena_new();
    g_autoptr(GString) json = g_string_new(NULL);
    append_text(json, "{\"name\":", commit->short_id);
    append_text(json, ",\"day\":", ph_say_day(arena, commit));
    if (commit->subject)
        append_text(json, ",\"subject\":", commit->subject);
    if (commit->author)
        append_text(json, ",\"author\":", commit->author);
    if (data->commit_url && commit->linkable)
        append_text(json,
                    ",\"url\":", ph_arena_printf(arena, "%s%s", data->commit_url, commit->id));
    for (size_t i = 0; i < commit->tag_count; i++)
        append_text(json, i ? "," : ",\"tags\":[", commit->tags[i]);
    g_string_append(json, commit->tag_count ? "]}" : "}");
    return add_item(&data->tables[COMMITS], commit->id, json);
}

static size_t add_metric(PhHtmlData *data, const PhChart *chart)
{
    PhFigure figure;
    const bool is_figure = ph_figure_parse(chart->metric, &figure);
    const char *group = "Metrics";
    if (is_figure)
        group = figure < PH_FIGURE_FRONTEND ? "Figures" : "Top-down";
    g_autoptr(GString) json = g_string_new(NULL);
    append_text(json, "{\"name\":", chart->metric);
    append_text(json, ",\"title\":", is_figure ? ph_figure_info(figure)->title : chart->metric);
    append_text(json, ",\"unit\":", chart->unit);
    append_text(json, ",\"group\":", group);
    g_string_append_c(json, '}');
    return intern(&data->tables[METRICS], json);
}

static size_t add_mark(PhHtmlData *data, const PhChart *chart, const PhHtmlMark *mark)
{
    g_autoptr(GString) json = g_string_new(NULL);
    ph_html_printf(json, "{\"previous\":%zu,\"point\":%zu,\"open\":%s", mark->previous, mark->point,
                   mark->is_open ? "true" : "false");
    if (!ph_html_mark_is_pinned(chart, mark))
        ph_html_printf(json, ",\"span\":[%zu,%zu]", mark->from, mark->to);
    append_text(json, ",\"tone\":", ph_html_tone(mark->tone));
    append_text(json, ",\"label\":", mark->label);
    append_text(json, ",\"text\":", mark->text);
    append_text(json, ",\"anchor\":", mark->anchor);
    g_string_append_c(json, '}');
    return intern(&data->tables[MARKS], json);
}

/* The tags and the report's start, at measured commits or between them. */
static void append_landmarks(const PhHtmlData *data, GString *json, const PhChart *chart)
{
    const PhCommit *start = data->start;
    g_autoptr(GString) tags = g_string_new(NULL);
    for (size_t at = chart->positions[0]; at <= chart->positions[chart->count - 1]; at++) {
        const PhCommit *commit = chart->chain[at];
        if (commit->tag_count) {
            ph_html_printf(tags, "%s[%zu", tags->len ? "," : "", at);
            append_text(tags, ",", commit->tags[0]);
            g_string_append_c(tags, ']');
        }
        if (start && g_str_equal(commit->id, start->id)) {
            ph_html_printf(json, ",\"start\":[%zu", at);
            append_text(json, ",", start->tag_count ? start->tags[0] : start->short_id);
            g_string_append_c(json, ']');
        }
    }
    g_string_append_printf(json, ",\"tags\":[%s]", tags->str);
}

static size_t add_grid(PhHtmlData *data, const PhChart *chart)
{
    g_autoptr(GString) json = g_string_new("{\"positions\":\"");
    PhHtmlPacker positions = {json}, commits = {json};
    for (size_t i = 0; i < chart->count; i++)
        ph_html_pack(&positions, chart->positions[i]);
    g_autofree char *key = g_strdup_printf("%p%s", (const void *)chart->chain, json->str);
    size_t number = 0;
    if (find_item(&data->tables[GRIDS], key, &number))
        return number;
    g_string_append(json, "\",\"commits\":\"");
    for (size_t i = 0; i < chart->count; i++)
        ph_html_pack(&commits, (int64_t)add_commit(data, ph_chart_commit(chart, i)));
    g_string_append_c(json, '"');
    append_landmarks(data, json, chart);
    g_string_append_c(json, '}');
    return add_item(&data->tables[GRIDS], key, json);
}

/* A drift has a value for each of its points, so that the script need not know its shape. */
static void append_drift(GString *json, const PhLevel *level, int digits)
{
    const size_t count = level->end - level->start;
    g_autofree double *fitted = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        fitted[i] = ph_level_value(level, (double)(level->start + i));
    const int exponent = ph_html_rounding_for(fitted, count, digits).exponent;
    ph_html_printf(json, ",[%d,\"", exponent);
    ph_html_pack_values(json, fitted, count, exponent);
    g_string_append(json, "\"]");
}

static bool repeats_its_values(const PhChart *chart, const PhLevel *level)
{
    bool repeats = !(level->noise > 0) && level->first == level->last;
    for (size_t point = level->start; repeats && point < level->end; point++)
        repeats = chart->values[point] == level->first;
    return repeats;
}

/* An exact count may have a level for every result. A run of those is written as one, unfitted. */
static void append_levels(GString *json, const PhChart *chart, int digits)
{
    for (size_t i = 0; i < chart->level_count;) {
        const PhLevel *level = &chart->levels[i];
        const bool repeats = repeats_its_values(chart, level);
        g_string_append(json, i++ ? ",[" : "[");
        while (repeats && i < chart->level_count && repeats_its_values(chart, &chart->levels[i]))
            i++;
        ph_html_printf(json, "%zu", chart->levels[i - 1].end - level->start);
        append_real(json, ",", "%.3g", level->noise);
        if (level->first != level->last)
            append_drift(json, level, digits);
        else if (!repeats)
            append_real(json, ",", "%.9g", level->first);
        g_string_append_c(json, ']');
    }
}

static size_t add_series(PhHtmlData *data, const PhHtmlSeries *series)
{
    const PhChart *chart = series->chart;
    const PhHtmlRounding rounding = ph_html_rounding_for(
        chart->values, chart->count, series->is_exact ? PH_HTML_ALL_DIGITS : data->digits);
    g_autoptr(GString) json = g_string_new(NULL);
    if (rounding.is_exact)
        g_string_append(json, "[null,\"");
    else
        ph_html_printf(json, "[%d,\"", rounding.exponent);
    ph_html_pack_values(json, chart->values, chart->count, rounding.exponent);
    g_string_append(json, "\",[");
    append_levels(json, chart, data->digits);
    g_string_append_c(json, ']');
    if (chart->adjusted) {
        g_string_append(json, ",\"");
        ph_html_pack_values(json, chart->adjusted, chart->count, rounding.exponent);
        g_string_append_c(json, '"');
    }
    g_string_append_c(json, ']');
    return intern(&data->tables[SERIES], json);
}

size_t ph_html_data_add_chart(PhHtmlData *data, const PhHtmlSeries *series)
{
    const PhChart *chart = series->chart;
    g_assert(chart->count > 0);
    const bool is_named = !g_str_equal(series->machine, PH_DEFAULT_MACHINE);
    g_autoptr(GString) json = g_string_new(NULL);
    ph_html_printf(json, "[%zu", add_name(data, series->benchmark));
    ph_html_printf(json, ",%zu,%zu,%zu,%zu,[", add_name(data, is_named ? series->machine : ""),
                   add_metric(data, chart), add_grid(data, chart), add_series(data, series));
    for (size_t i = 0; i < series->mark_count; i++)
        ph_html_printf(json, i ? ",%zu" : "%zu", add_mark(data, chart, &series->marks[i]));
    if (series->has_ends)
        ph_html_printf(json, "],[%zu,%zu", series->ends[0], series->ends[1]);
    g_string_append(json, "]]");
    return add_item(&data->tables[CHARTS], NULL, json);
}

void ph_html_data_add_report(PhHtmlData *data, PhArena *arena, const PhReport *report)
{
    g_assert(data->tables[CHARTS].count == 0);
    const PhHtmlEntryKind entries =
        report->kind == PH_REPORT_HISTORY ? PH_HTML_FINDINGS : PH_HTML_COMPARISONS;
    size_t results = 0;
    for (size_t h = 0; h < report->history_count; h++)
        for (size_t i = 0; i < report->histories[h].timeline_count; i++)
            results += report->histories[h].timelines[i].chart.count;
    data->digits = results > CROWDED_RESULTS ? CROWDED_DIGITS : USUAL_DIGITS;
    if (report->kind == PH_REPORT_HISTORY)
        data->start = report->from.commit;
    for (size_t h = 0; h < report->history_count; h++) {
        const PhHistory *history = &report->histories[h];
        for (size_t i = 0; i < history->timeline_count; i++) {
            const PhHtmlSeries series =
                ph_html_timeline_series(arena, history->benchmark, &history->timelines[i], entries);
            ph_html_data_add_chart(data, &series);
            g_hash_table_add(data->explored, (void *)history->benchmark);
        }
    }
    data->explorable = data->tables[CHARTS].count;
}

bool ph_html_data_can_explore(const PhHtmlData *data, const char *benchmark)
{
    return g_hash_table_contains(data->explored, benchmark);
}

size_t ph_html_data_bytes(const PhHtmlData *data)
{
    size_t bytes = 0;
    for (TableName name = 0; name < TABLE_COUNT; name++)
        bytes += data->tables[name].json->len;
    return bytes;
}

void ph_html_data_write(const PhHtmlData *data, GString *out)
{
    ph_html_printf(out, "<script type=\"application/json\" id=\"data\">{\"explorable\":%zu",
                   data->explorable);
    for (TableName name = 0; name < TABLE_COUNT; name++) {
        ph_html_printf(out, ",\n\"%s\":[", table_keys[name]);
        g_string_append(out, data->tables[name].json->str);
        g_string_append_c(out, ']');
    }
    ph_html_printf(out, "}</script>\n");
}
