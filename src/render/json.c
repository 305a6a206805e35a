/*
 * JSON, whose keys are a contract (docs/outputs.md): add to them, never change one. Each record of
 * a list is built, written on its own line and freed in turn, so that memory stays small.
 */
#include "data.h"
#include "formats.h"
#include "wording.h"

#include <json.h>
#include <math.h>

/* `key` must outlive `object`. A NULL value is null. */
static void put(json_object *object, const char *key, json_object *value)
{
    json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT);
}

static json_object *text_of(const char *text)
{
    return text ? json_object_new_string(text) : NULL;
}

static json_object *number_of(PhNumber number)
{
    if (number.is_whole)
        return json_object_new_int64(number.whole);
    if (!isfinite(number.real))
        return NULL;
    return json_object_new_double_s(number.real, ph_number_format(number).text);
}

static void put_text(json_object *object, const char *key, const char *text)
{
    put(object, key, text_of(text));
}

static void put_real(json_object *object, const char *key, double value)
{
    put(object, key, number_of(ph_tidy_number(value)));
}

static void put_count(json_object *object, const char *key, size_t count)
{
    put(object, key, json_object_new_int64((int64_t)count));
}

static void put_flag(json_object *object, const char *key, bool flag)
{
    put(object, key, json_object_new_boolean(flag));
}

static void put_commit(json_object *object, const char *key, const PhCommit *commit)
{
    put_text(object, key, commit ? commit->id : NULL);
}

static void put_date(json_object *object, const char *key, int64_t date)
{
    const PhDateText text = ph_date_format(date);
    put_text(object, key, *text.text ? text.text : NULL);
}

static json_object *put_object(json_object *object, const char *key)
{
    json_object *child = json_object_new_object();
    put(object, key, child);
    return child;
}

static json_object *put_array(json_object *object, const char *key)
{
    json_object *array = json_object_new_array();
    put(object, key, array);
    return array;
}

static json_object *add_object(json_object *array)
{
    json_object *object = json_object_new_object();
    json_object_array_add(array, object);
    return object;
}

static void put_texts(json_object *object, const char *key, const char *const *texts, size_t count)
{
    json_object *array = put_array(object, key);
    for (size_t i = 0; i < count; i++)
        json_object_array_add(array, text_of(texts[i]));
}

/* Frees `value`. */
static void write_value(GString *out, json_object *value)
{
    g_string_append(out, json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(value);
}

/* Writes the members of `object`, of which there are some, and leaves it open for lists. */
static void write_open_object(GString *out, json_object *object)
{
    write_value(out, object);
    g_string_truncate(out, out->len - strlen("}"));
}

static void write_record(GString *out, json_object *record, size_t index)
{
    g_string_append(out, index ? ",\n" : "\n");
    write_value(out, record);
}

static void put_figures(json_object *object, const PhFigures *figures)
{
    for (PhFigure figure = 0; figure < PH_FIGURE_COUNT; figure++)
        if (figures->has[figure])
            put_real(object, ph_figure_info(figure)->name, ph_figure_value(figures, figure));
    put_text(object, "verdict", figures->verdict);
    put_text(object, "warning", figures->warning);
    put_flag(object, "simulated", figures->simulated);
}

static json_object *multiples_of(const PhMultiples *multiples)
{
    json_object *object = json_object_new_object();
    put_real(object, "cycles", ph_ratio_to_double(multiples->cycles));
    put_real(object, "instructions", ph_ratio_to_double(multiples->instructions));
    put_text(object, "hint", multiples->hint);
    return object;
}

static void put_cause(json_object *object, const PhCause *cause)
{
    put_text(object, "cause", ph_cause_name(cause->kind));
    put_text(object, "explanation", cause->explanation);
    put_text(object, "caveat", cause->caveat);
    put_text(object, "advice", cause->advice);
    json_object *factors = put_array(object, "factors");
    for (size_t i = 0; i < cause->factor_count; i++) {
        json_object *factor = add_object(factors);
        put_text(factor, "factor", cause->factors[i].name);
        put_real(factor, "share", cause->factors[i].share);
    }
}

static void put_metric(json_object *object, const char *metric, const char *unit)
{
    put_text(object, "metric", metric);
    put_text(object, "unit", unit);
}

static void put_move(json_object *object, double before, double after)
{
    put_real(object, "before", before);
    put_real(object, "after", after);
}

static void put_function(json_object *object, const PhFunctionChange *function)
{
    put_text(object, "function", function->function);
    put_text(object, "file", *function->file ? function->file : NULL);
    put_move(object, function->before, function->after);
    put_real(object, "change_pct", ph_change_pct(function->before, function->after));
    put_real(object, "share", function->share);
    put_flag(object, "appeared", function->appeared);
    put_flag(object, "vanished", function->vanished);
    json_object *lines = put_array(object, "lines");
    for (size_t i = 0; i < function->line_count; i++) {
        json_object *line = add_object(lines);
        put(line, "line", json_object_new_int(function->lines[i].line));
        put_move(line, function->lines[i].before, function->lines[i].after);
    }
}

static void put_profile(json_object *object, const PhAttribution *attribution)
{
    put_metric(object, attribution->metric, attribution->unit);
    put_flag(object, "sampled", attribution->sampled);
    json_object *functions = put_array(object, "functions");
    for (size_t i = 0; i < attribution->function_count; i++)
        put_function(add_object(functions), &attribution->functions[i]);
}

static void put_evidence(json_object *object, const PhEvidence *evidence)
{
    put_cause(object, &evidence->cause);
    json_object *figures = put_object(object, "figures");
    put_figures(put_object(figures, "before"), &evidence->before);
    put_figures(put_object(figures, "after"), &evidence->after);
    put(object, "multiples", evidence->has_multiples ? multiples_of(&evidence->multiples) : NULL);
    json_object *profiles = put_array(object, "profiles");
    for (size_t i = 0; i < evidence->attribution_count; i++)
        put_profile(add_object(profiles), &evidence->attributions[i]);
    json_object *suspects = put_array(object, "suspects");
    for (size_t i = 0; i < evidence->suspect_count; i++) {
        json_object *suspect = add_object(suspects);
        put_commit(suspect, "commit", evidence->suspects[i].commit);
        put_text(suspect, "subject", evidence->suspects[i].commit->subject);
        put_text(suspect, "lead", evidence->suspects[i].lead);
    }
    put_count(object, "suspect_count", evidence->suspect_total);
    put_text(object, "bisect", evidence->bisect);
}

static json_object *finding_of(const PhFinding *finding)
{
    json_object *object = json_object_new_object();
    put_text(object, "id", finding->id);
    put_text(object, "benchmark", finding->benchmark);
    put_text(object, "machine", finding->machine);
    put_text(object, "family", finding->family);
    put_text(object, "kind", ph_change_kind_name(finding->kind));
    put_text(object, "status", ph_status_name(finding->status));
    put_flag(object, "confirmed", finding->confirmed);
    put_metric(object, finding->metric, finding->unit);
    put_move(object, finding->before, finding->after);
    put_real(object, "change_pct", finding->change_pct);
    put_commit(object, "previous", finding->previous);
    put_commit(object, "commit", finding->commit);
    put_commit(object, "recovered", finding->recovered);
    put_flag(object, "accepted", finding->accepted);
    put_text(object, "note", finding->note);
    json_object *counters = put_array(object, "counters");
    for (size_t i = 0; i < finding->evidence.counter_count; i++) {
        const PhCounterChange *change = &finding->evidence.counters[i];
        json_object *counter = add_object(counters);
        put_metric(counter, change->metric, change->unit);
        put_move(counter, change->before, change->after);
        put_real(counter, "change_pct", change->change_pct);
    }
    put_evidence(object, &finding->evidence);
    return object;
}

/* `before` and `after` are plain numbers here as in a finding, so that one script reads both. */
static void put_centres(json_object *object, const PhMetricComparison *metric)
{
    put_metric(object, metric->metric, metric->unit);
    put(object, "before", metric->before.present ? number_of(metric->before.centre) : NULL);
    put(object, "after", metric->after.present ? number_of(metric->after.centre) : NULL);
    put_real(object, "change_pct", metric->change_pct);
}

static void put_metric_comparison(json_object *object, const PhMetricComparison *metric)
{
    put_centres(object, metric);
    put_text(object, "status", ph_status_name(metric->status));
    put_flag(object, "evidence", metric->is_evidence);
    put_real(object, "before_spread", metric->before.present ? metric->before.spread : NAN);
    put_real(object, "after_spread", metric->after.present ? metric->after.spread : NAN);
    put_count(object, "before_runs", metric->before.runs);
    put_count(object, "after_runs", metric->after.runs);
    put_count(object, "before_batches", metric->before.results);
    put_count(object, "after_batches", metric->after.results);
    put_real(object, "detectable_pct", metric->detectable_pct);
    put_text(object, "noise", ph_noise_source_name(metric->noise));
}

static json_object *comparison_of(const PhComparison *comparison)
{
    json_object *object = json_object_new_object();
    put_text(object, "benchmark", comparison->benchmark);
    put_text(object, "machine", comparison->machine);
    put_text(object, "status", ph_status_name(comparison->status));
    put_centres(object, comparison->deciding);
    put_commit(object, "previous", comparison->before);
    put_commit(object, "commit", comparison->after);
    put_flag(object, "accepted", comparison->accepted);
    put_text(object, "note", comparison->note);
    put_text(object, "over_budget", comparison->over_budget);
    put_text(object, "failure", comparison->failure);
    put_text(object, "unjudged", comparison->unjudged);
    json_object *metrics = put_array(object, "metrics");
    for (size_t i = 0; i < comparison->metric_count; i++)
        put_metric_comparison(add_object(metrics), &comparison->metrics[i]);
    put_evidence(object, &comparison->evidence);
    return object;
}

static void put_end(json_object *object, const PhEnd *end)
{
    put_text(object, "name", end->name);
    put_commit(object, "commit", end->commit);
    put_count(object, "distance", end->distance);
}

static void put_summary(json_object *object, const PhSummary *summary)
{
    put_count(object, "open", summary->open);
    put_count(object, "unconfirmed", summary->unconfirmed);
    put_count(object, "recovered", summary->recovered);
    put_count(object, "accepted", summary->accepted);
    put_count(object, "improvements", summary->improvements);
    put_count(object, "changed", summary->changed);
    put_count(object, "over_budget", summary->over_budget);
    put_real(object, "time_change_pct", summary->time_change_pct);
    json_object *benchmarks = put_object(object, "benchmarks");
    for (PhStatus status = 0; status < PH_STATUS_COUNT; status++)
        put_count(benchmarks, ph_status_name(status), summary->with_status[status]);
}

static json_object *report_head(const PhReport *report)
{
    static const char *const kinds[] = {[PH_REPORT_HISTORY] = "range",
                                        [PH_REPORT_REVISION] = "revision",
                                        [PH_REPORT_COMPARISON] = "comparison"};
    static const char *const gates[] = {
        [PH_GATE_PASSED] = "passed", [PH_GATE_FAILED] = "failed", [PH_GATE_UNJUDGED] = "unjudged"};
    g_autoptr(PhArena) arena = ph_arena_new();
    json_object *head = json_object_new_object();
    put_text(head, "kind", kinds[report->kind]);
    put_text(head, "title", report->title);
    put_text(head, "headline", ph_say_headline(arena, report));
    put_summary(put_object(head, "summary"), &report->summary);
    json_object *check = put_object(head, "check");
    put_text(check, "status", gates[report->gate.status]);
    put_text(check, "reason", report->gate.reason);
    put_end(put_object(head, "from"), &report->from);
    put_end(put_object(head, "to"), &report->to);
    put_count(head, "commit_count", report->commit_count);
    put_count(head, "machine_count", report->machine_count);
    put_texts(head, "notes", report->notes, report->note_count);
    return head;
}

static void render_report(GString *out, const PhReport *report,
                          G_GNUC_UNUSED const PhRenderOptions *options)
{
    write_open_object(out, report_head(report));
    g_string_append(out, ",\n\"findings\":[");
    for (size_t i = 0; i < report->finding_count; i++)
        write_record(out, finding_of(&report->findings[i]), i);
    g_string_append(out, "],\n\"benchmarks\":[");
    for (size_t i = 0; i < report->benchmark_count; i++)
        write_record(out, comparison_of(&report->benchmarks[i]), i);
    g_string_append(out, "]}\n");
}

static void write_timeline(GString *out, const PhTimeline *timeline)
{
    const PhChart *chart = &timeline->chart;
    json_object *head = json_object_new_object();
    put_text(head, "machine", timeline->machine);
    put_metric(head, chart->metric, chart->unit);
    write_open_object(out, head);
    g_string_append(out, ",\n\"findings\":[");
    for (size_t i = 0; i < timeline->finding_count; i++)
        write_record(out, finding_of(timeline->findings[i]), i);
    g_string_append(out, "],\n\"points\":[");
    g_autofree double *fit = ph_chart_fit(chart);
    for (size_t i = 0; i < chart->count; i++) {
        const PhCommit *commit = ph_chart_commit(chart, i);
        json_object *point = json_object_new_object();
        put_commit(point, "commit", commit);
        put_date(point, "date", commit->date);
        put(point, "value", number_of(timeline->exact[i]));
        put_real(point, "level", fit[i]);
        put_text(point, "subject", commit->subject);
        put_texts(point, "tags", commit->tags, commit->tag_count);
        write_record(out, point, i);
    }
    g_string_append(out, "]}");
}

static void render_history(GString *out, const PhHistory *history,
                           G_GNUC_UNUSED const PhRenderOptions *options)
{
    json_object *head = json_object_new_object();
    put_text(head, "benchmark", history->benchmark);
    put_texts(head, "metrics", history->metrics, history->metric_count);
    write_open_object(out, head);
    g_string_append(out, ",\n\"series\":[");
    for (size_t i = 0; i < history->timeline_count; i++) {
        g_string_append(out, i ? ",\n" : "\n");
        write_timeline(out, &history->timelines[i]);
    }
    g_string_append(out, "]}\n");
}

static void put_cell(json_object *row, const PhColumn *column, const PhCell *cell)
{
    if (column->kind == PH_CELL_DATE)
        put_date(row, column->key, cell->number.whole);
    else if (column->kind == PH_CELL_COUNT || column->kind == PH_CELL_VALUE)
        put(row, column->key, number_of(cell->number));
    else
        put_text(row, column->key, cell->text);
    if (column->kind == PH_CELL_VALUE)
        put_text(row, "unit", cell->text);
}

static void render_listings(GString *out, const PhListing *listings, size_t count,
                            G_GNUC_UNUSED const PhRenderOptions *options)
{
    g_string_append_c(out, '{');
    for (const PhListing *listing = listings; listing < listings + count; listing++) {
        g_string_append_printf(out, "%s\"%s\":[", listing > listings ? ",\n" : "", listing->key);
        const PhCell *cell = listing->cells;
        for (size_t i = 0; i < listing->row_count; i++) {
            json_object *row = json_object_new_object();
            for (size_t column = 0; column < listing->column_count; column++)
                put_cell(row, &listing->columns[column], cell++);
            write_record(out, row, i);
        }
        g_string_append_c(out, ']');
    }
    g_string_append(out, "}\n");
}

static void export_head(GString *out)
{
    g_string_append(out, "{\"runs\":[");
}

static void put_value(json_object *object, const PhValue *value)
{
    put_metric(object, value->metric, value->unit);
    put(object, "value", number_of(value->number));
    put_text(object, "direction", value->direction ? ph_direction_name(value->direction) : NULL);
    put_text(object, "setup", *value->setup ? value->setup : NULL);
    put(object, "running", number_of(ph_number_real(value->running)));
    put(object, "deviation", value->deviation ? number_of(ph_number_real(value->deviation)) : NULL);
}

static void export_run(GString *out, const PhRun *run, size_t index)
{
    json_object *object = json_object_new_object();
    put_text(object, "commit", run->commit);
    put_date(object, "date", run->date);
    put_text(object, "branch", run->branch);
    put_text(object, "machine", run->machine);
    put_text(object, "benchmark", run->benchmark);
    put_text(object, "run", run->id);
    put_text(object, "batch", run->batch);
    put_text(object, "subject", run->subject);
    put_text(object, "cpu", run->cpu);
    put_count(object, "repeats", run->repeats);
    put_text(object, "excluded", run->excluded);
    json_object *values = put_array(object, "values");
    for (guint i = 0; i < run->values->len; i++)
        put_value(add_object(values), &g_array_index(run->values, PhValue, i));
    write_record(out, object, index);
}

static void export_foot(GString *out)
{
    g_string_append(out, "]}\n");
}

const PhRenderer ph_renderer_json = {
    .name = "json",
    .extensions = ".json",
    .report = render_report,
    .history = render_history,
    .listings = render_listings,
    .export_head = export_head,
    .export_run = export_run,
    .export_foot = export_foot,
};
