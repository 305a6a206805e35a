#include "perfhist/date.h"

#include "perfhist/error.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#define DIGITS "0123456789"
#define MONTHS 12
#define SECONDS_A_DAY 86400
/* POSIX's rule: 69 is 1969 and 68 is 2068. */
#define FIRST_YEAR_OF_TWO_DIGITS 69
/* Spreadsheets count days from 1899-12-30. */
#define SPREADSHEET_DAY_OF_1970 25569
#define LONGEST_DATE 80
#define FAR_AHEAD_SECONDS (INT64_C(366) * SECONDS_A_DAY)
#define ORDERS 3

#define TIME "(?:T|\\b)(\\d{1,2}):(\\d\\d)(?::(\\d\\d)(?:[.,]\\d+)?)?(?:\\s*([AP])\\.?M\\b\\.?)?"
#define ZONE                                                                                       \
    "(?:\\s*(?:Z|UTC|GMT|UT)(?![A-Z]))?(?:\\s*([+-])(\\d\\d?)(?::?(\\d\\d))?\\b(?:\\s+[A-Z]{3,4}$" \
    ")?)?"

typedef struct {
    int year, month, day;
    unsigned orders; /* where the numbers could be in several: which; `day` is then the first */
    int seconds;     /* after that day's midnight in UTC */
} DateParts;

static int group_number(const GMatchInfo *match, int group)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static char group_letter(const GMatchInfo *match, int group)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    return text ? g_ascii_toupper(*text) : '\0';
}

/* Reads a time and its zone, and blanks them. git's own format has the year between the two. */
static bool take_time(char *text, DateParts *parts)
{
    enum { HOUR = 1, MINUTE, SECOND, HALF_DAY, YEAR, SIGN, ZONE_HOUR, ZONE_MINUTE };
    static GRegex *regex;
    if (!regex)
        regex = g_regex_new(TIME "(\\s+\\d{4}(?=\\s|$))?" ZONE, G_REGEX_CASELESS | G_REGEX_RAW, 0,
                            NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return true;
    int hour = group_number(match, HOUR);
    const int minute = group_number(match, MINUTE);
    const int second = group_number(match, SECOND);
    const int offset = group_number(match, ZONE_HOUR) * 60 + group_number(match, ZONE_MINUTE);
    const char half_day = group_letter(match, HALF_DAY);
    if (hour > (half_day ? 12 : 23) || minute > 59 || second > 60 || offset >= 24 * 60)
        return false;
    if (half_day)
        hour = hour % 12 + (half_day == 'P' ? 12 : 0);
    const int east = group_letter(match, SIGN) == '-' ? -offset : offset;
    parts->seconds = (hour * 60 + minute - east) * 60 + second;

    g_autofree char *year = g_match_info_fetch(match, YEAR);
    int start = 0;
    int end = 0;
    g_match_info_fetch_pos(match, 0, &start, &end);
    memset(text + start, ' ', (size_t)(end - start));
    if (year)
        memcpy(text + start, year, strlen(year)); // NOLINT(bugprone-not-null-terminated-result)
    return true;
}

/* From 1, in a list of names that may be cut to three letters or more; else 0. */
static int name_number(const char *word, const char *const *names)
{
    for (int i = 0; names[i] && strlen(word) >= 3; i++)
        if (g_ascii_strncasecmp(word, names[i], strlen(word)) == 0)
            return i + 1;
    return 0;
}

/* A date's words, less the weekday. */
typedef struct {
    int numbers[3];
    size_t digits[3];
    size_t count;
    int named_month; /* or 0 */
} DateWords;

static bool add_word(DateWords *words, const char *word)
{
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday",    NULL};
    static const char *const endings[] = {"", "st", "nd", "rd", "th", NULL};
    const size_t digits = strspn(word, DIGITS);
    if (digits > 0) {
        if (digits > 4 || digits == 3 || words->count == G_N_ELEMENTS(words->numbers))
            return false;
        words->digits[words->count] = digits;
        words->numbers[words->count++] = (int)strtol(word, NULL, 10);
        return g_strv_contains(endings, word + digits);
    }
    if (!*word || g_str_equal(word, "at") || name_number(word, weekdays))
        return true;
    return !words->named_month && (words->named_month = name_number(word, months));
}

static int full_year(int two_digits)
{
    return two_digits + (two_digits < FIRST_YEAR_OF_TWO_DIGITS ? 2000 : 1900);
}

/* File names cannot hold colons everywhere, so scripts write 2024-01-31T12-30-00. */
static void restore_colons(char *text)
{
    const size_t day = strlen("2024-01-31");
    if (strlen(text) == strlen("2024-01-31T12-30-00") && strchr("T_ ", text[day]) &&
        g_ascii_isdigit(text[day + 1]) && text[day + 3] == '-' && text[day + 6] == '-') {
        text[day] = ' ';
        g_strdelimit(text + day, "-", ':');
    }
}

static bool split_date(const char *text, DateParts *parts)
{
    g_autofree char *rest = g_strdup(text);
    restore_colons(rest);
    if (strlen(text) > LONGEST_DATE || !take_time(rest, parts))
        return false;
    DateWords words = {.count = 0};
    g_auto(GStrv) pieces = g_strsplit_set(rest, " ,./-", -1);
    for (char **piece = pieces; *piece; piece++)
        if (!add_word(&words, *piece))
            return false;
    if (words.count != (words.named_month ? 2 : 3))
        return false;

    const size_t last = words.count - 1;
    const bool year_first = words.digits[0] == 4;
    parts->year = words.numbers[year_first ? 0 : last];
    parts->day = words.numbers[year_first ? last : 0];
    parts->month = words.named_month ? words.named_month : words.numbers[1];
    if (!year_first && words.digits[last] != 4 && words.digits[last] != 2)
        return false;
    /* Those who write dots put the day first. */
    if (!year_first && !words.named_month && !strchr(rest, '.')) {
        const bool all_pairs = words.digits[0] == 2 && words.digits[1] == 2 && words.digits[2] == 2;
        parts->orders =
            PH_DATE_DAY_FIRST | PH_DATE_MONTH_FIRST | (all_pairs ? PH_DATE_YEAR_FIRST : 0);
    }
    if (!year_first && words.digits[last] == 2)
        parts->year = full_year(parts->year);
    return true;
}

static bool take_unix_time(GDateTime *time, int64_t *date)
{
    if (!time)
        return false;
    *date = g_date_time_to_unix(time);
    g_date_time_unref(time);
    return true;
}

bool ph_date_is_far_ahead(int64_t date)
{
    return date > (int64_t)time(NULL) + FAR_AHEAD_SECONDS;
}

/* PH_NO_DATE if the numbers make no date in that order. */
static int64_t date_in_order(const DateParts *parts, unsigned order)
{
    DateParts read = *parts;
    if (order == PH_DATE_MONTH_FIRST)
        read = (DateParts){parts->year, .month = parts->day, .day = parts->month};
    else if (order == PH_DATE_YEAR_FIRST)
        read = (DateParts){full_year(parts->day), parts->month, .day = parts->year % 100};
    int64_t date = 0;
    return take_unix_time(g_date_time_new_utc(read.year, read.month, read.day, 0, 0, 0), &date)
               ? date + parts->seconds
               : PH_NO_DATE;
}

/* The orders that give a date, less those that give one far ahead if any other is left. */
static unsigned possible_orders(const DateParts *parts)
{
    const unsigned candidates = parts->orders ? parts->orders : PH_DATE_DAY_FIRST;
    unsigned valid = 0;
    unsigned near = 0;
    for (unsigned order = 1; order <= candidates; order <<= 1) {
        const int64_t date = order & candidates ? date_in_order(parts, order) : PH_NO_DATE;
        valid |= date != PH_NO_DATE ? order : 0;
        near |= date != PH_NO_DATE && !ph_date_is_far_ahead(date) ? order : 0;
    }
    return near ? near : valid;
}

unsigned ph_date_orders_ruled_out(const char *text)
{
    DateParts parts = {0};
    const bool starts_with_year = strspn(text, DIGITS) >= 4;
    if (starts_with_year || !split_date(text, &parts) || !parts.orders)
        return 0;
    const unsigned possible = possible_orders(&parts);
    return possible ? ~possible : 0;
}

/* Puts the different dates that these orders give in `dates`, and returns how many there are. */
static size_t list_dates(const DateParts *parts, unsigned orders, int64_t dates[ORDERS])
{
    size_t count = 0;
    for (unsigned order = 1; order <= orders; order <<= 1) {
        if (!(order & orders))
            continue;
        dates[count] = date_in_order(parts, order);
        count += count == 0 || (dates[count] != dates[0] && dates[count] != dates[count - 1]);
    }
    return count;
}

/* What `date +%Y%m%d%H%M%S` prints, perhaps without seconds or minutes, or with a "_" in it. */
static bool parse_run_together(const char *text, int64_t *date)
{
    const size_t day_digits = strlen("20240131");
    if (strspn(text, DIGITS) < day_digits || !g_str_has_prefix(text, "20"))
        return false;
    const char *clock = text + day_digits + (text[day_digits] && strchr("_-", text[day_digits]));
    const size_t digits = strspn(clock, DIGITS);
    if (clock[digits] || digits == 0 || digits % 2 != 0 || digits > strlen("235959"))
        return false;
    g_autofree char *iso8601 = g_strdup_printf("%.8sT%s%sZ", text, clock, &"000000"[digits]);
    return take_unix_time(g_date_time_new_from_iso8601(iso8601, NULL), date);
}

/* A bare number says by its length what it counts. */
static bool parse_count(const char *text, int64_t *date)
{
    text += *text == '@';
    const size_t digits = strspn(text, DIGITS);
    const char *fraction = text + digits + (text[digits] == '.');
    if (fraction[strspn(fraction, DIGITS)] != '\0')
        return false;
    const double count = g_ascii_strtod(text, NULL);
    if (digits == 5 && count >= SPREADSHEET_DAY_OF_1970)
        *date = llround((count - SPREADSHEET_DAY_OF_1970) * SECONDS_A_DAY);
    else if (digits == 9 || digits == 10)
        *date = (int64_t)count;
    else if (digits == 13)
        *date = (int64_t)(count / 1000);
    else
        return false;
    return true;
}

static bool parse_iso8601(const char *text, int64_t *date)
{
    static GTimeZone *utc;
    if (!utc)
        utc = g_time_zone_new_utc();
    if (take_unix_time(g_date_time_new_from_iso8601(text, utc), date))
        return true;
    /* GLib wants a time. Seven digits would be a year and its day, which nobody means. */
    g_autofree char *midnight = g_strconcat(text, "T00:00:00", NULL);
    return strlen(text) > strlen("2024031") &&
           take_unix_time(g_date_time_new_from_iso8601(midnight, utc), date);
}

/* 2024013012 is also a Unix time, in 2034. It is taken for one only once that year is near. */
static bool parse_unambiguous(const char *text, int64_t *date)
{
    const bool is_count = parse_count(text, date);
    return (is_count && !ph_date_is_far_ahead(*date)) || parse_run_together(text, date) ||
           is_count || parse_iso8601(text, date);
}

bool ph_date_is_spelled(const char *text)
{
    int64_t date = 0;
    DateParts parts = {0};
    return parse_unambiguous(text, &date) || (split_date(text, &parts) && possible_orders(&parts));
}

bool ph_date_parse_in_order(const char *text, unsigned *ruled_out, int64_t *date, GError **error)
{
    if (parse_unambiguous(text, date))
        return true;
    DateParts parts = {0};
    const unsigned possible = split_date(text, &parts) ? possible_orders(&parts) : 0;
    if (!possible)
        return ph_fail(error, PH_ERROR_INPUT,
                       "'%.80s' is not a date such as 2024-01-31 or 2024-01-31T23:59:00+01:00",
                       text);
    *ruled_out |= parts.orders ? ~possible : 0;
    const unsigned left = possible & ~*ruled_out;
    int64_t dates[ORDERS] = {0};
    if (list_dates(&parts, left ? left : possible, dates) > 1)
        return ph_fail(error, PH_ERROR_INPUT,
                       "the date '%s' is ambiguous, as its numbers may be in another order; write "
                       "%.10s or %.10s",
                       text, ph_date_format(dates[0] - parts.seconds).text,
                       ph_date_format(dates[1] - parts.seconds).text);
    *date = dates[0];
    return true;
}

bool ph_date_parse(const char *text, int64_t *date, GError **error)
{
    unsigned ruled_out = 0;
    return ph_date_parse_in_order(text, &ruled_out, date, error);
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
