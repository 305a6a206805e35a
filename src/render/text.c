/* Text for a terminal or a log. */
#include "formats.h"
#include "layout/layout.h"
#include "terminal.h"

static void render_report(GString *out, const PhReport *report, const PhRenderOptions *options)
{
    g_autoptr(PhDocument) document = ph_layout_report(report, options, PH_DETAILS_SHOWN);
    ph_terminal_write(out, document, options);
}

static void render_history(GString *out, const PhHistory *history, const PhRenderOptions *options)
{
    g_autoptr(PhDocument) document = ph_layout_history(history, options);
    ph_terminal_write(out, document, options);
}

static void render_listings(GString *out, const PhListing *listings, size_t count,
                            const PhRenderOptions *options)
{
    g_autoptr(PhDocument) document = ph_layout_listings(listings, count);
    ph_terminal_write(out, document, options);
}

static void export_run(GString *out, const PhRun *run, size_t index)
{
    g_autoptr(PhDocument) document = ph_layout_run(run);
    if (index > 0)
        g_string_append_c(out, '\n');
    ph_terminal_write(out, document, &(PhRenderOptions){0});
}

static void export_nothing(G_GNUC_UNUSED GString *out)
{
}

const PhRenderer ph_renderer_text = {
    .name = "text",
    .extensions = ".txt",
    .report = render_report,
    .history = render_history,
    .listings = render_listings,
    .events = ph_render_events_text,
    .export_head = export_nothing,
    .export_run = export_run,
    .export_foot = export_nothing,
};
