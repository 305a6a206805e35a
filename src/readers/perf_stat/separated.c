/*
 * The form of -x SEP:
 *
 *     [time] [place [cpus]] count, unit, event, [cgroup], [noise%], run time, running%, metric...
 *
 * Nothing is quoted, and the separator can be any text, which may also occur in names and as the
 * decimal mark. So a row is found by its run time and running%, which also show the separator.
 * Early versions stop after the event, and the earliest have no unit.
 */
#include "row.h"

#define LONGEST_SEPARATOR 8
/* A place and its number of CPUs, or a decimal comma, can look like a run time; few things do. */
#define MOST_FALSE_STARTS 4
#define PERCENT_DECIMALS 2
/* The running share of an event can pass 100% by a rounding error. */
#define MOST_RUNNING_PERCENT 101
/* No counter is started and stopped in less. */
#define LEAST_RUN_TIME_NS 1000

/* The text after the separator at `text`; NULL if there is none, or no text. */
static const char *past(const char *text, const char *separator)
{
    return text && g_str_has_prefix(text, separator) ? text + strlen(separator) : NULL;
}

static const char *field_end(const char *text, const char *separator)
{
    const char *end = strstr(text, separator);
    return end ? end : text + strlen(text);
}

/* Returns the next field. A unit is never a number, so digits after a comma are a fraction. */
static const char *scan_count(const char *text, const char *separator, PhStatRow *row)
{
    const char *end = ph_stat_scan_absence(text, row);
    if (end)
        return past(end, separator);
    double rounded = 0;
    end = ph_stat_scan_decimal(text, &rounded);
    const char *next = past(end, separator);
    return next && ph_stat_row_set_count(row, text, (size_t)(end - text)) ? next : NULL;
}

static const char *scan_cpus_and_count(const char *text, const char *separator, PhStatRow *row)
{
    const char *end = ph_stat_scan_cpus(text);
    const char *count = past(end, separator);
    if (!count)
        return NULL;
    const char *after_cpus = past(count + strspn(count, DIGITS), separator);
    const char *next = NULL;
    if (after_cpus && !g_str_has_prefix(text, "CPU"))
        next = scan_count(after_cpus, separator, row);
    if (!next)
        next = scan_count(count, separator, row);
    if (next) {
        row->place = g_strndup(text, (size_t)(end - text));
        row->system_wide = true;
    }
    return next;
}

static const char *scan_thread_and_count(const char *text, const char *separator, PhStatRow *row)
{
    for (const char *end = strstr(text, separator); end; end = strstr(end + 1, separator)) {
        const char *next =
            ph_stat_is_thread(text, end) ? scan_count(past(end, separator), separator, row) : NULL;
        if (next) {
            row->place = g_strndup(text, (size_t)(end - text));
            return next;
        }
    }
    return NULL;
}

/* perf pads the time with spaces, which set it off from a workload's unfinished line. */
static const char *skip_time(const char *text, const char *separator, PhStatRow *row)
{
    for (const char *word = text; *word; word += strcspn(word, " ")) {
        word += strspn(word, " ");
        double time = 0;
        const char *next = past(ph_stat_scan_time(word, &time), separator);
        if (next)
            row->time = time;
        else
            next = past(past(word, "summary"), separator);
        if (next)
            return next;
    }
    return text + strspn(text, " ");
}

static const char *scan_up_to_unit(const char *text, const char *separator, PhStatRow *row)
{
    text = skip_time(text, separator, row);
    const char *next = scan_cpus_and_count(text, separator, row);
    if (!next)
        next = scan_thread_and_count(text, separator, row);
    return next ? next : scan_count(text, separator, row);
}

/* The terms of "pmu/a=1,b=2/" may hold the separator, and so may any name if it is one of these. */
static const char *event_end(const char *event, const char *separator)
{
    const char *end = field_end(event, separator);
    const char *opening = strchr(event, '/');
    const char *closing = opening && opening <= end ? strchr(opening + 1, '/') : NULL;
    if (strspn(separator, ":-._") == strlen(separator))
        return event + strlen(event);
    if (closing)
        return field_end(closing + 1, separator);
    return g_str_has_prefix(end, " [") ? field_end(end + 1, separator) : end;
}

static bool read_event(const char *text, const char *unit, const char *separator, PhStatRow *row)
{
    const char *end = event_end(text, separator);
    g_autofree char *event = g_strndup(text, (size_t)(end - text));
    const char *cgroup = past(end, separator);
    if (cgroup && *cgroup)
        row->cgroup = g_strdup(cgroup);
    return ph_stat_row_set_event(row, event, unit) && (row->familiar || !*unit);
}

static bool read_unit_and_event(const char *text, const char *separator, PhStatRow *row)
{
    const char *end = strstr(text, separator);
    if (!end || g_ascii_isdigit(*text))
        return false;
    g_autofree char *unit = g_strndup(text, (size_t)(end - text));
    return read_event(past(end, separator), unit, separator, row);
}

/* Cuts off a last field of "x.xx%". */
static void cut_noise(char *head, const char *separator, PhStatRow *row)
{
    const size_t length = strlen(head);
    const size_t shortest = strlen("0.00%");
    if (length <= shortest || head[length - 1] != '%')
        return;
    char *start = head + length - shortest;
    while (start > head && g_ascii_isdigit(start[-1]))
        start--;
    const size_t width = strlen(separator);
    double percent = 0;
    if ((size_t)(start - head) < width || !past(start - width, separator) ||
        !ph_stat_scan_decimal(start, &percent))
        return;
    row->noise = percent / 100;
    *(start - width) = '\0';
}

/* A row whose last fields are perf's, after text that is no count. */
static bool read_garbled(const char *head, const char *separator, PhStatRow *row)
{
    const char *event = g_strrstr(head, separator);
    const char *unit = event ? g_strrstr_len(head, event - head, separator) : NULL;
    row->status = ROW_GARBLED;
    return unit && read_unit_and_event(past(unit, separator), separator, row) && row->known;
}

/* `head` is all before the run time. */
static bool read_head(char *head, const char *separator, PhStatRow *row)
{
    cut_noise(head, separator, row);
    const char *unit = scan_up_to_unit(head, separator, row);
    if (unit && read_unit_and_event(unit, separator, row))
        return true;
    const PhStatRow failed = *row;
    ph_stat_row_clear(row);
    row->noise = failed.noise;
    row->time = failed.time;
    return read_garbled(head, separator, row);
}

/* Whether the field at `text` is a running%, in one way of writing it. */
typedef bool (*PercentFunc)(const char *text, const char *separator, double *percent);

static bool is_perfs_percent(const char *text, const char *separator, double *percent)
{
    const char *end = ph_stat_scan_decimal(text, percent);
    return end == text + strspn(text, DIGITS) + 1 + PERCENT_DECIMALS &&
           (past(end, separator) || end[strspn(end, BLANKS)] == '\0');
}

/* A spreadsheet saves 100.00 as 100, and 83.30 as 83.3. */
static bool is_trimmed_percent(const char *text, const char *separator, double *percent)
{
    const char *end = !separator[1] && strchr(",;\t", *separator) ? strchr(text, *separator) : NULL;
    g_autofree char *field = end ? g_strndup(text, (size_t)(end - text)) : NULL;
    const char *rest = field ? ph_stat_scan_decimal(field, percent) : NULL;
    return rest && !*rest && strlen(field + strspn(field, DIGITS)) <= PERCENT_DECIMALS;
}

/* If `digits` lie between two separators: sets the separator, and returns the next field. */
static const char *scan_run_time(const char *line, const char *digits, char *separator)
{
    const char *after = digits + strspn(digits, DIGITS);
    const size_t width = strcspn(after, DIGITS);
    if (width == 0 || width > LONGEST_SEPARATOR || width > (size_t)(digits - line) ||
        strncmp(digits - width, after, width) != 0)
        return NULL;
    memcpy(separator, after, width);
    separator[width] = '\0';
    return after + width;
}

static void read_share(const char *line, const char *separator, PhStatRow *row)
{
    const char *label = strrchr(line, '%');
    const size_t width = strlen(separator);
    if (!label || (size_t)(label - line) < width || !past(label - width, separator))
        return;
    const char *before = g_strrstr_len(line, label - width - line, separator);
    if (before)
        ph_stat_row_set_share(row, past(before, separator), label);
}

static bool read_full_row(const char *line, PercentFunc is_percent, GString *known_separator,
                          PhStatRow *row)
{
    char separator[LONGEST_SEPARATOR + 1];
    int false_starts = 0;
    for (const char *at = strpbrk(line, DIGITS); at && false_starts < MOST_FALSE_STARTS;
         at = strpbrk(at + strspn(at, DIGITS), DIGITS)) {
        double running = 0;
        const char *percent = scan_run_time(line, at, separator);
        if (!percent || !is_percent(percent, separator, &running) || running > MOST_RUNNING_PERCENT)
            continue;
        g_autofree char *head = g_strndup(line, (size_t)(at - line) - strlen(separator));
        if (read_head(head, separator, row)) {
            row->run_time = (double)g_ascii_strtoull(at, NULL, 10);
            row->running = MIN(running / 100, 1);
            row->certain = row->complete = true;
            read_share(line, separator, row);
            g_string_assign(known_separator, separator);
            return true;
        }
        ph_stat_row_clear(row);
        false_starts++;
    }
    return false;
}

/* Without its decimals a row could be the workload's own CSV, so the rest must be as perf's is. */
static bool read_resaved_row(const char *line, GString *known_separator, PhStatRow *row)
{
    static const char *const units[] = {"", "ns", "Joules", "MiB", NULL};
    g_autoptr(GString) separator = g_string_new(NULL);
    if (!read_full_row(line, is_trimmed_percent, separator, row) ||
        !g_strv_contains(units, row->unit) ||
        (row->status == ROW_COUNTED && row->run_time < LEAST_RUN_TIME_NS)) {
        ph_stat_row_clear(row);
        return false;
    }
    g_string_assign(known_separator, separator->str);
    row->complete = false; /* it may be one with decimal commas that was cut short */
    return true;
}

/* "count, event" or "count, unit, event", where a workload's own CSV could be taken for one. */
static bool read_early_row(const char *line, PhStatRow *row)
{
    const char *separator = strchr(line, ';') ? ";" : ",";
    g_autofree char *head = g_strdup(line);
    cut_noise(head, separator, row);
    const char *rest = scan_up_to_unit(head, separator, row);
    if (!rest)
        return false;
    const bool has_unit = past(rest, separator) || past(past(rest, "msec"), separator) ||
                          past(past(rest, "Joules"), separator);
    const bool read =
        has_unit ? read_unit_and_event(rest, separator, row) : read_event(rest, "", separator, row);
    /* Numbers where a cgroup would be are somebody else's columns, or a full row's remains. */
    if (!read || !row->familiar || (row->cgroup && g_ascii_isdigit(*row->cgroup)))
        return false;
    row->certain = row->time > 0;
    return true;
}

static bool read_metric_row(const char *line, const char *separator, PhStatRow *row)
{
    g_autofree char *empty_fields = g_strconcat(separator, separator, separator, NULL);
    if (!*separator || !strstr(line, empty_fields))
        return false;
    ph_stat_row_set_group(row, line);
    read_share(line, separator, row);
    return row->complete = row->opens_group || row->share;
}

bool ph_stat_parse_separated(const char *line, GString *separator, PhStatRow *row)
{
    *row = PH_STAT_ROW(FORM_SEPARATED);
    if (read_full_row(line, is_perfs_percent, separator, row) ||
        read_resaved_row(line, separator, row) || read_metric_row(line, separator->str, row) ||
        (separator->len == 0 && read_early_row(line, row)))
        return true;
    ph_stat_row_clear(row);
    return false;
}

bool ph_stat_starts_as_separated(const char *line, const char *separator)
{
    g_auto(PhStatRow) row = PH_STAT_ROW(FORM_SEPARATED);
    const char *unit = *separator ? scan_up_to_unit(line, separator, &row) : NULL;
    return unit && read_unit_and_event(unit, separator, &row) && row.known;
}
