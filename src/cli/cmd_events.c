#include "command.h"

#include "output.h"

#include "perfhist/events_render.h"

static bool run(PhContext *context, GError **error)
{
    const bool as_text = ph_output_is_text(context);
    if (!as_text && !g_str_equal(context->renderer->name, "json"))
        return ph_fail(error, PH_ERROR_USAGE, "this command has no format '%s'; it has text, json",
                       context->renderer->name);
    const PhEvents events = ph_events_probe(context->arena);
    g_autoptr(GString) text = g_string_new(NULL);
    if (as_text)
        ph_render_events_text(text, &events);
    else
        ph_render_events_json(text, &events);
    return ph_output_text(context, text, error);
}

const PhCommand ph_command_events = {
    .name = "events",
    .operands = "",
    .summary = "show how best to measure on this machine",
    .description = "Tries groups of events with this machine's perf, and prints the `perf stat` "
                   "command to use and the figures that it gives. The counters of each ratio are "
                   "grouped, so that they run together. Where perf has no hardware counters or may "
                   "not count, it says so and gives the best alternative.",
    .examples = PH_EXAMPLES("perfhist events", "prints the command to measure with",
                            "perfhist events --format json | jq -r .events",
                            "gives a script the argument of perf stat -e"),
    .options = PH_OPTIONS(PH_OPTION_FORMAT, PH_OPTION_OUTPUT),
    .shows = PH_SHOWS_LISTINGS,
    .run = run,
};
