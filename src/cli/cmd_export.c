#include "command.h"

#include "console.h"
#include "spool.h"

#define FLUSH_BYTES 65536

typedef struct {
    const PhRenderer *renderer;
    PhSpool *spool;
    GString *text;
    size_t runs;
} Export;

static bool export_run(const PhRun *run, G_GNUC_UNUSED const PhOrigin *origin, void *data,
                       GError **error)
{
    Export *export = data;
    ph_progress_count_run();
    export->renderer->export_run(export->text, run, export->runs++);
    if (export->text->len < FLUSH_BYTES)
        return true;
    const bool written = ph_spool_write(export->spool, export->text, error);
    g_string_truncate(export->text, 0);
    return written;
}

static bool run(PhContext *context, GError **error)
{
    PhFilter filter;
    if (!ph_context_open(context, PH_OPEN_READ, error) ||
        !ph_context_filter(context, &filter, error))
        return false;
    PhStore *store = context->request.store;
    g_autoptr(PhSpool) spool = ph_spool_open(context->options.output, error);
    g_autoptr(GString) text = g_string_new(NULL);
    Export export = {context->renderer, spool, text};
    export.renderer->export_head(text);
    ph_progress_start("exporting");
    if (!spool || !ph_store_begin_read(store, error) ||
        (!filter.commit && !ph_store_verify(store, error)) ||
        !ph_store_read_runs(store, &filter, PH_READ_EXCLUDED | PH_READ_IN_ORDER, export_run,
                            &export, error) ||
        !ph_store_end(store, error))
        return false;
    export.renderer->export_foot(text);
    return ph_spool_write(spool, text, error) && ph_spool_deliver(spool, error);
}

const PhCommand ph_command_export = {
    .name = "export",
    .operands = "",
    .summary = "write every value out as a table",
    .description =
        "Writes a row for each stored value, oldest first, as CSV unless told otherwise. "
        "`ingest` reads the CSV back, and it adds nothing to the database that it came "
        "from. To carry profiles, ancestry and triage along too, use `merge`.",
    .examples =
        PH_EXAMPLES("perfhist export -o results.csv", "writes everything for a spreadsheet"),
    .options =
        PH_OPTIONS(PH_OPTION_COMMIT_SELECTED, PH_OPTION_BENCHMARK_GLOB, PH_OPTION_MACHINE_SELECTED,
                   PH_OPTION_DB, PH_OPTION_FORMAT, PH_OPTION_OUTPUT),
    .shows = PH_SHOWS_RUNS,
    .run = run,
};
