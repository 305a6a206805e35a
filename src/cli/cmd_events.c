#include "command.h"

#include "output.h"

static bool run(PhContext *context, GError **error)
{
    const PhEvents events = ph_events_probe(context->arena);
    g_autoptr(GString) text = g_string_new(NULL);
    context->renderer->events(text, &events);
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
    .shows = PH_SHOWS_EVENTS,
    .run = run,
};
