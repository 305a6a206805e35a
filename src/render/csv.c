/*
 * CSV, whose columns are a contract (docs/outputs.md): add to the end of a row, never change one.
 * Each cell is written with a comma after it, and end_row() turns the last comma into a newline.
 */
#include "data.h"
#include "formats.h"
#include "wording.h"

#include <math.h>

/* A spreadsheet takes a cell that starts with one of these for a formula. */
#define FORMULA_STARTS "=+-@\t\r"

static void end_row(GString *out)
{
    out->str[out->len - 1] = '\n';
}

/* Text that needs no quotes and no guard. */
static void put_word(GString *out, const char *word)
{
    g_string_append(out, word);
    g_string_append_c(out, ',');
}

/* Text that only looks guarded is guarded too, so that taking the guard off is never wrong. */
static bool needs_guard(const char *text)
{
    while (*text == '\'')
        text++;
    return *text && strchr(FORMULA_STARTS, *text);
}

/* Readers trim these from a cell that is not quoted. */
static bool is_space(const char *at)
{
    return at && ((guchar)*at < 0x80 ? g_ascii_isspace(*at) : g_str_has_prefix(at, "\u00a0"));
}

static void put_text(GString *out, const char *text)
{
    if (!text || !*text) {
        g_string_append_c(out, ',');
        return;
    }
    /* Spreadsheets in many locales split at semicolons or tabs as well. */
    const size_t plain = strcspn(text, ",\"\r\n;\t");
    const bool quoted =
        text[plain] || is_space(text) || is_space(g_utf8_find_prev_char(text, text + plain));
    if (quoted)
        g_string_append_c(out, '"');
    if (needs_guard(text))
        g_string_append_c(out, '\'');
    g_string_append_len(out, text, (gssize)plain);
    for (const char *c = text + plain; *c; c++) {
        if (*c == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *c);
    }
    if (quoted)
        g_string_append_c(out, '"');
    g_string_append_c(out, ',');
}

static void put_number(GString *out, PhNumber number)
{
    put_word(out, number.is_whole || isfinite(number.real) ? ph_number_format(number).text : "");
}

static void put_real(GString *out, double value)
{
    put_number(out, ph_tidy_number(value));
}

/* The cell is empty where `value` is the usual one. */
static void put_unless(GString *out, double value, double usual)
{
    if (value == usual)
        g_string_append_c(out, ',');
    else
        put_number(out, ph_number_real(value));
}

static void put_flag(GString *out, bool flag)
{
    put_word(out, flag ? "true" : "false");
}

static void put_commit(GString *out, const PhCommit *commit)
{
    put_text(out, commit ? commit->id : NULL);
}

/* The function that accounts for most of the change, and its file. */
static void put_function(GString *out, const PhEvidence *evidence)
{
    const bool known = evidence->attribution_count && evidence->attributions->function_count;
    put_text(out, known ? evidence->attributions->functions->function : NULL);
    put_text(out, known ? evidence->attributions->functions->file : NULL);
}

static void write_findings(GString *out, const PhReport *report)
{
    g_string_append(out, "id,benchmark,machine,kind,status,confirmed,metric,unit,before,after,"
                         "change_pct,previous,commit,recovered,accepted,note,suspect_count,cause,"
                         "explanation,function,file\n");
    for (size_t i = 0; i < report->finding_count; i++) {
        const PhFinding *finding = &report->findings[i];
        put_text(out, finding->id);
        put_text(out, finding->benchmark);
        put_text(out, finding->machine);
        put_word(out, ph_change_kind_name(finding->kind));
        put_word(out, ph_status_name(finding->status));
        put_flag(out, finding->confirmed);
        put_text(out, finding->metric);
        put_text(out, finding->unit);
        put_real(out, finding->before);
        put_real(out, finding->after);
        put_real(out, finding->change_pct);
        put_commit(out, finding->previous);
        put_commit(out, finding->commit);
        put_commit(out, finding->recovered);
        put_flag(out, finding->accepted);
        put_text(out, finding->note);
        put_real(out, finding->evidence.suspect_total);
        put_word(out, ph_cause_name(finding->evidence.cause.kind));
        put_text(out, finding->evidence.cause.explanation);
        put_function(out, &finding->evidence);
        end_row(out);
    }
}

static void put_side(GString *out, const PhSide *side)
{
    put_number(out, side->present ? side->centre : ph_number_real(NAN));
    put_real(out, side->present ? side->spread : NAN);
    put_real(out, side->runs ? (double)side->runs : NAN);
}

/* A figure is not judged, so it has no `status` or `noise`. */
static void write_metric(GString *out, const PhComparison *comparison,
                         const PhMetricComparison *metric, bool is_figure)
{
    static const PhEvidence none;
    const bool decides = metric == comparison->deciding;
    const PhEvidence *evidence = decides ? &comparison->evidence : &none;
    put_text(out, comparison->benchmark);
    put_text(out, comparison->machine);
    put_text(out, metric->metric);
    put_text(out, metric->unit);
    put_word(out, is_figure ? "" : ph_status_name(metric->status));
    put_flag(out, decides);
    put_side(out, &metric->before);
    put_side(out, &metric->after);
    put_real(out, metric->change_pct);
    put_real(out, metric->detectable_pct);
    put_word(out, is_figure ? "" : ph_noise_source_name(metric->noise));
    put_commit(out, comparison->before);
    put_commit(out, comparison->after);
    put_flag(out, comparison->accepted);
    put_word(out, evidence->cause.explanation ? ph_cause_name(evidence->cause.kind) : "");
    put_text(out, evidence->cause.explanation);
    put_function(out, evidence);
    put_text(out, evidence->before.verdict);
    put_text(out, evidence->after.verdict);
    end_row(out);
}

static void write_figure(GString *out, const PhComparison *comparison, PhFigure figure)
{
    const PhEvidence *evidence = &comparison->evidence;
    const PhFigures *having = evidence->after.has[figure] ? &evidence->after : &evidence->before;
    if (!having->has[figure])
        return;
    const double before = ph_figure_value(&evidence->before, figure);
    const double after = ph_figure_value(&evidence->after, figure);
    const PhMetricComparison row = {.metric = ph_figure_info(figure)->name,
                                    .unit = having->ratio[figure].unit,
                                    .before = {true, ph_tidy_number(before), NAN},
                                    .after = {true, ph_tidy_number(after), NAN},
                                    .change_pct = ph_percent_change(before, after),
                                    .detectable_pct = NAN};
    write_metric(out, comparison, &row, true);
}

static void write_comparisons(GString *out, const PhReport *report)
{
    g_string_append(out, "benchmark,machine,metric,unit,status,deciding,before,before_spread,"
                         "before_runs,after,after_spread,after_runs,change_pct,detectable_pct,"
                         "noise,previous,commit,accepted,cause,explanation,function,file,"
                         "before_verdict,after_verdict\n");
    for (size_t i = 0; i < report->benchmark_count; i++) {
        const PhComparison *comparison = &report->benchmarks[i];
        for (size_t m = 0; m < comparison->metric_count; m++)
            write_metric(out, comparison, &comparison->metrics[m], false);
        for (PhFigure figure = 0; figure < PH_FIGURE_COUNT; figure++)
            write_figure(out, comparison, figure);
    }
}

static void render_report(GString *out, const PhReport *report,
                          G_GNUC_UNUSED const PhRenderOptions *options)
{
    if (report->kind == PH_REPORT_HISTORY)
        write_findings(out, report);
    else
        write_comparisons(out, report);
}

static void write_timeline(GString *out, const char *benchmark, const PhTimeline *timeline)
{
    const PhChart *chart = &timeline->chart;
    g_autofree double *fit = ph_chart_fit(chart);
    g_autofree const PhFinding **marks = ph_timeline_marks(timeline);
    for (size_t i = 0; i < chart->count; i++) {
        const PhCommit *commit = ph_chart_commit(chart, i);
        g_autoptr(GString) tags = g_string_new(NULL);
        for (size_t t = 0; t < commit->tag_count; t++)
            ph_list_add(tags, " ", commit->tags[t]);
        put_commit(out, commit);
        put_word(out, ph_date_format(commit->date).text);
        put_text(out, timeline->machine);
        put_text(out, benchmark);
        put_text(out, chart->metric);
        put_number(out, timeline->exact[i]);
        put_text(out, chart->unit);
        put_real(out, fit[i]);
        put_text(out, marks[i] ? marks[i]->id : NULL);
        put_text(out, tags->str);
        put_text(out, commit->subject);
        end_row(out);
    }
}

static void render_history(GString *out, const PhHistory *history,
                           G_GNUC_UNUSED const PhRenderOptions *options)
{
    g_string_append(out,
                    "commit,date,machine,benchmark,metric,value,unit,level,finding,tags,subject\n");
    for (size_t i = 0; i < history->timeline_count; i++)
        write_timeline(out, history->benchmark, &history->timelines[i]);
}

static void put_cell(GString *out, PhCellKind kind, const PhCell *cell)
{
    if (kind == PH_CELL_DATE)
        put_word(out, ph_date_format(cell->number.whole).text);
    if (kind == PH_CELL_COUNT || kind == PH_CELL_VALUE)
        put_number(out, cell->number);
    if (kind != PH_CELL_DATE && kind != PH_CELL_COUNT)
        put_text(out, cell->text);
}

static void render_listings(GString *out, const PhListing *listings, size_t count,
                            G_GNUC_UNUSED const PhRenderOptions *options)
{
    for (const PhListing *listing = listings; listing < listings + count; listing++) {
        if (listing > listings)
            g_string_append_c(out, '\n');
        for (size_t column = 0; column < listing->column_count; column++) {
            put_word(out, listing->columns[column].key);
            if (listing->columns[column].kind == PH_CELL_VALUE)
                put_word(out, "unit");
        }
        end_row(out);
        const PhCell *cell = listing->cells;
        for (size_t row = 0; row < listing->row_count; row++) {
            for (size_t column = 0; column < listing->column_count; column++)
                put_cell(out, listing->columns[column].kind, cell++);
            end_row(out);
        }
    }
}

static void export_head(GString *out)
{
    g_string_append(out, "commit,date,branch,machine,benchmark,run,metric,value,unit,batch,subject,"
                         "cpu,direction,setup,running,deviation,repeats,excluded\n");
}

/* Formatting a date costs more than all the rest of a row, and a batch's runs share theirs. */
static void put_run_date(GString *out, int64_t date)
{
    static int64_t last = PH_NO_DATE;
    static PhDateText text;
    if (date != last)
        text = ph_date_format(date);
    last = date;
    put_word(out, text.text);
}

/* Cells that every row of a run has, as they lie in the output for its first row. */
typedef struct {
    size_t start, length;
} Repeated;

/* g_string_insert_len() allows for text from the string itself. */
static void put_repeated(GString *out, Repeated *cells, void (*put)(GString *, const PhRun *),
                         const PhRun *run)
{
    if (cells->length > 0) {
        g_string_insert_len(out, -1, out->str + cells->start, (gssize)cells->length);
        return;
    }
    cells->start = out->len;
    put(out, run);
    cells->length = out->len - cells->start;
}

static void put_run_names(GString *out, const PhRun *run)
{
    put_text(out, run->commit);
    put_run_date(out, run->date);
    put_text(out, run->branch);
    put_text(out, run->machine);
    put_text(out, run->benchmark);
    put_text(out, run->id);
}

static void put_run_origin(GString *out, const PhRun *run)
{
    put_text(out, run->batch);
    put_text(out, run->subject);
    put_text(out, run->cpu);
}

static void export_run(GString *out, const PhRun *run, G_GNUC_UNUSED size_t index)
{
    Repeated names = {0};
    Repeated origin = {0};
    for (guint i = 0; i < run->values->len; i++) {
        const PhValue *value = &g_array_index(run->values, PhValue, i);
        put_repeated(out, &names, put_run_names, run);
        put_text(out, value->metric);
        put_number(out, value->number);
        put_text(out, value->unit);
        put_repeated(out, &origin, put_run_origin, run);
        put_word(out, ph_direction_name(value->direction));
        put_text(out, value->setup);
        put_unless(out, value->running, 1);
        put_unless(out, value->deviation, 0);
        put_unless(out, run->repeats, 1);
        put_text(out, run->excluded);
        end_row(out);
    }
}

static void export_foot(G_GNUC_UNUSED GString *out)
{
}

const PhRenderer ph_renderer_csv = {
    .name = "csv",
    .extensions = ".csv",
    .report = render_report,
    .history = render_history,
    .listings = render_listings,
    .export_head = export_head,
    .export_run = export_run,
    .export_foot = export_foot,
};
