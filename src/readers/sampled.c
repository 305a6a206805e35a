#include "sampled.h"

#include "perfhist/error.h"
#include "perfhist/unit.h"

#include <math.h>

#define MODIFIERS "ukhIGHpPSDWeb"

/* Splits "cycles:pu", "cpu/cycles/pu" or "cpu/cycles,period=9/". Returns the modifiers. */
static const char *split_event(char *event, const char **name)
{
    const char *modifiers = "";
    char *open = strchr(event, '/');
    char *close = strrchr(event, '/');
    *name = event;
    if (open != close) {
        *open = *close = '\0';
        modifiers = close + 1;
        open[1 + strcspn(open + 1, ",")] = '\0';
        /* In "cycles/period=9/" the name comes first. */
        if (!strchr(open + 1, '=') || g_str_has_prefix(open + 1, "event="))
            *name = event = open + 1;
    }
    char *colon = strrchr(event, ':');
    if (colon && colon[1 + strspn(colon + 1, MODIFIERS)] == '\0') {
        *colon = '\0';
        modifiers = colon + 1;
    }
    return modifiers;
}

char *ph_sampled_metric(const char *event)
{
    g_autofree char *copy = g_utf8_make_valid(event, -1);
    const char *name = NULL;
    const char *modifiers = split_event(copy, &name);
    const PhKnownMetric *known = ph_catalog_find(name);
    const bool is_clock = known && ph_unit_quantity(known->unit) == PH_QUANTITY_TIME;
    const bool user = strchr(modifiers, 'u');
    const bool kernel = strchr(modifiers, 'k');
    const char *scope = is_clock || user == kernel ? "" : user ? ":u" : ":k";
    return g_strconcat(PH_SAMPLED_PREFIX, known ? known->name : name, scope, NULL);
}

bool ph_sampled_locate(PhProfile *profile, const char *text, PhCost *cost)
{
    g_autofree char *path = g_strdup(text);
    char *discriminator = strstr(path, " (discriminator ");
    if (discriminator)
        *discriminator = '\0';
    char *colon = strrchr(path, ':');
    guint64 line = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXINT, &line, NULL))
        return false;
    *colon = '\0';
    cost->file = ph_profile_file(profile, path);
    cost->line = (int)line;
    return true;
}

bool ph_sampled_check_plain(const char *line, GError **error)
{
    return !strchr(line, '\033') ||
           ph_fail(error, PH_ERROR_INPUT, "colour codes; run perf with --stdio-color never");
}

int64_t ph_deal(PhDealer *dealer, double weight)
{
    dealer->weight_dealt += weight;
    const double share = dealer->weight > 0 ? MIN(dealer->weight_dealt / dealer->weight, 1) : 0;
    const int64_t part = llround(share * dealer->whole) - dealer->dealt;
    dealer->dealt += part;
    return part;
}
