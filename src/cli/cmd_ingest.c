#include "command.h"

#include "console.h"
#include "files.h"
#include "folders.h"
#include "host.h"
#include "output.h"
#include "preview.h"

#include "perfhist/ingest.h"
#include "perfhist/text.h"

#include <unistd.h>

typedef struct {
    PhContext *context;
    PhIngestDefaults defaults;
    PhPreview *preview;    /* NULL unless this is a dry run */
    PhIngest *ingest;      /* begun at the first run, so that a slow pipe keeps no one waiting */
    const char *new_input; /* whose first run is yet to come */
    GError *store_error;   /* which is no fault of the file's line */
} Ingesting;

static void ingesting_clear(Ingesting *ingesting)
{
    g_clear_pointer(&ingesting->ingest, ph_ingest_free);
    g_clear_error(&ingesting->store_error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ingesting, ingesting_clear)

static bool begin(Ingesting *ingesting, GError **error)
{
    ph_progress_start("ingesting");
    if (ph_context_open(ingesting->context, PH_OPEN_CREATE, error))
        ingesting->ingest =
            ph_ingest_begin(&ingesting->context->request, &ingesting->defaults, error);
    return ingesting->ingest != NULL;
}

static bool store_run(const PhRun *run, void *data, GError **error)
{
    Ingesting *ingesting = data;
    g_autoptr(GError) failure = NULL;
    if (ingesting->ingest || begin(ingesting, &failure)) {
        if (ingesting->new_input)
            ph_ingest_start_input(ingesting->ingest, g_steal_pointer(&ingesting->new_input));
        if (ph_ingest_add(ingesting->ingest, run, &failure))
            return true;
    }
    if (!run->commit || g_error_matches(failure, PH_ERROR, PH_ERROR_STORE))
        ingesting->store_error = g_error_copy(failure);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool take_run(const PhRun *run, void *data, GError **error)
{
    Ingesting *ingesting = data;
    return ingesting->preview ? ph_preview_add(run, ingesting->preview, error)
                              : store_run(run, ingesting, error);
}

static bool read_file(Ingesting *ingesting, const char *path, GError **error)
{
    g_autoptr(PhInput) input = ph_file_open(path, error);
    const PhFormat *format = input ? ph_file_format(ingesting->context, input, error) : NULL;
    if (!format)
        return false;
    if (ingesting->preview)
        ph_preview_start_input(ingesting->preview, ph_input_name(input), format->name);
    ingesting->new_input = ph_input_name(input);
    if (ph_file_read(ingesting->context, path, input, format, take_run, ingesting, error))
        return true;
    if (ingesting->store_error) {
        g_clear_error(error);
        g_propagate_error(error, g_steal_pointer(&ingesting->store_error));
    }
    return false;
}

/* The name where there is just one, else how many there are. */
static void append_names(GString *text, const char *preposition, size_t count, const char *only,
                         const char *noun)
{
    g_autofree char *shown = ph_text_printable(only ? only : ph_text_count(count, noun).text);
    g_string_append_printf(text, " %s %s", preposition, shown);
}

static bool describe(const PhContext *context, const PhIngested *done, GError **error)
{
    const PhWritten *written = &done->written;
    g_autoptr(GString) text = g_string_new("Nothing new");
    if (written->runs > 0 || written->values > 0) {
        g_string_printf(text, "Stored %s (%s)", ph_text_count(written->runs, "run").text,
                        ph_text_count(written->values, "value").text);
        append_names(text, "of", done->benchmarks.count, done->benchmarks.only, "benchmark");
    }
    g_autofree char *id = done->commits.only ? ph_text_short_commit(done->commits.only) : NULL;
    append_names(text, "at", done->commits.count, id, "commit");
    if (g_strcmp0(done->machines.only, PH_DEFAULT_MACHINE) != 0)
        append_names(text, "on", done->machines.count, done->machines.only, "machine");
    if (written->known_runs > 0)
        g_string_append_printf(text, "; %s stored already",
                               ph_text_count(written->known_runs, "run").text);
    return ph_output_text(context, g_string_append(text, ".\n"), error);
}

static bool show(const PhContext *context, const PhIngested *done, GError **error)
{
    if (ph_output_is_text(context))
        return describe(context, done, error);
    static const PhColumn columns[] = {
        {"commit", PH_CELL_COMMIT}, {"commits", PH_CELL_COUNT}, {"benchmarks", PH_CELL_COUNT},
        {"runs", PH_CELL_COUNT},    {"values", PH_CELL_COUNT},  {"known_runs", PH_CELL_COUNT},
    };
    const size_t counts[] = {done->commits.count, done->benchmarks.count, done->written.runs,
                             done->written.values, done->written.known_runs};
    PhCell cells[G_N_ELEMENTS(columns)] = {{done->commits.only}};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        cells[i + 1].number = ph_number_whole((int64_t)counts[i]);
    const PhListing listing = {"ingested", columns, G_N_ELEMENTS(columns), cells, 1};
    return ph_output_listings(context, &listing, 1, error);
}

static bool run(PhContext *context, GError **error)
{
    const PhOptions *options = &context->options;
    const char *cpu = ph_context_cpu(context);
    const char *ci_job = options->job ? options->job : ph_ci_job(context->arena);
    g_auto(Ingesting) ingesting = {context, {options->commit, PH_NO_DATE, cpu, ci_job}};
    if (options->date && !ph_date_parse(options->date, &ingesting.defaults.date, error))
        return false;
    if (ph_date_is_far_ahead(ingesting.defaults.date))
        ph_warn(context->request.warnings, PH_FAR_AHEAD_WARNING,
                ph_date_format(ingesting.defaults.date).text);
    if (!*options->operands && isatty(STDIN_FILENO))
        return ph_fail(error, PH_ERROR_USAGE, "name a file to ingest, or - for standard input");
    static const char *const standard_input[] = {"-", NULL};
    g_autoptr(PhPreview) preview = options->dry_run ? ph_preview_new(context->arena) : NULL;
    ingesting.preview = preview;
    g_autoptr(GPtrArray) paths = ph_result_files(
        context, *options->operands ? (const char *const *)options->operands : standard_input,
        error);
    if (!paths)
        return false;
    if (paths->len > 1)
        context->namesakes =
            ph_arena_own(context->arena, ph_namesakes_new(), (GDestroyNotify)ph_namesakes_free);
    for (guint i = 0; i < paths->len; i++)
        if (!read_file(&ingesting, paths->pdata[i], error))
            return false;
    if (preview) {
        const PhListing listing = ph_preview_listing(preview);
        return ph_output_listings(context, &listing, 1, error);
    }
    if (!ingesting.ingest)
        return ph_fail(error, PH_ERROR_INPUT, "the files hold no results");
    PhIngested done;
    return ph_ingest_finish(ingesting.ingest, &done, error) && show(context, &done, error);
}

const PhCommand ph_command_ingest = {
    .name = "ingest",
    .operands = "[FILE...]",
    .summary = "store benchmark results",
    .description =
        "Stores the results in the given files and folders, or in standard input. It recognises "
        "each format by its content. If one file is refused, none is stored. A file that was "
        "stored before adds nothing, and one that has grown since adds only its new end.",
    .examples = PH_EXAMPLES("perf stat -o parse.txt ./bench && perfhist ingest parse.txt",
                            "stores the benchmark 'parse' at HEAD",
                            "perfhist ingest --commit build-512 --date 2024-01-31 results.json",
                            "stores results under a plain label"),
    .options = PH_OPTIONS(PH_OPTION_COMMIT_NAME, PH_OPTION_BENCHMARK_NAME, PH_OPTION_MACHINE_NAME,
                          PH_OPTION_BRANCH_NAME, PH_OPTION_DATE, PH_OPTION_CPU, PH_OPTION_JOB,
                          PH_OPTION_SUITE, PH_OPTION_INPUT_FORMAT, PH_OPTION_COLUMN,
                          PH_OPTION_DRY_RUN, PH_OPTION_NO_CREATE, PH_OPTION_DB, PH_OUTPUT_OPTIONS),
    .most_operands = PH_ANY_NUMBER,
    .shows = PH_SHOWS_LISTINGS,
    .run = run,
};
