#include "perfhist/date.h"

#include "perfhist/error.h"

bool ph_date_parse(const char *text, int64_t *date, GError **error)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autofree char *midnight = g_strconcat(text, "T00:00:00", NULL);
    g_autoptr(GDateTime) time =
        g_date_time_new_from_iso8601(strchr(text, ':') ? text : midnight, utc);
    if (!time)
        return ph_fail(error, PH_ERROR_INPUT, "'%s' is not a date such as 2024-01-31", text);
    *date = g_date_time_to_unix(time);
    return true;
}

PhDateText ph_date_format(int64_t date)
{
    PhDateText out = {""};
    g_autoptr(GDateTime) time = date == PH_NO_DATE ? NULL : g_date_time_new_from_unix_utc(date);
    if (time) {
        g_autofree char *text = g_date_time_format_iso8601(time);
        g_strlcpy(out.text, text, sizeof out.text);
    }
    return out;
}
