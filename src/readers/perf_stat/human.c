/*
 * The default form:
 *
 *     [time] [place [cpus]] count [unit] event [cgroup] [# metric] [( +- noise% )] [(running%)]
 *
 * Columns move between versions and do not survive pasting, so only the order of words counts.
 */
#include "row.h"

#include "perfhist/catalog.h"
#include "perfhist/unit.h"

#define NS_IN_SECOND 1e9
/* A unit, the event, its "[pmu]" or "(msec)", and a cgroup. */
#define MOST_WORDS 4

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

static const char *word_end(const char *text)
{
    return text + strcspn(text, BLANKS);
}

/* Cuts off a last "(x%)", "[x%]", "(scaled from x%)" or "( +- x% )". */
static bool cut_percentage(char *line, PhStatRow *row)
{
    size_t length = strlen(g_strchomp(line));
    if (length == 0 || !strchr(")]", line[length - 1]))
        return false;
    char *opening = strrchr(line, line[length - 1] == ')' ? '(' : '[');
    if (!opening)
        return false;
    const char *at = skip_blanks(opening + 1);
    double *field = g_str_has_prefix(at, "+-") ? &row->noise : &row->running;
    if (g_str_has_prefix(at, "scaled from"))
        at += strlen("scaled from");
    double percent = 0;
    const char *end = ph_stat_scan_decimal(at + strspn(at, "+-" BLANKS), &percent);
    if (!end || *end != '%' || *field != NOT_STATED)
        return false;
    *field = percent / 100;
    *opening = '\0';
    return true;
}

static void cut_percentages(char *line, PhStatRow *row)
{
    if (cut_percentage(line, row))
        cut_percentage(line, row);
}

/* Some locales group digits with a plain space, so a count may be several words. */
static const char *scan_count(const char *text, PhStatRow *row)
{
    const char *end = ph_stat_scan_absence(text, row);
    if (end || !g_ascii_isdigit(*text))
        return end;
    end = word_end(text);
    while (*end == ' ' && strspn(end + 1, DIGITS) == GROUP_DIGITS &&
           strchr(",." BLANKS, end[1 + GROUP_DIGITS]))
        end = word_end(end + 1);
    return ph_stat_row_set_count(row, text, (size_t)(end - text)) ? end : NULL;
}

/* A thread's name may hold spaces. Returns `text` if it does not start with one. */
static const char *thread_end(const char *text)
{
    for (const char *word = text; *word; word = skip_blanks(word_end(word))) {
        const char *next = skip_blanks(word_end(word));
        if (ph_stat_is_thread(text, word_end(word)) && (g_ascii_isdigit(*next) || *next == '<'))
            return word_end(word);
    }
    return text;
}

static const char *scan_place_and_count(const char *text, PhStatRow *row)
{
    const char *end = ph_stat_scan_cpus(text);
    row->system_wide = end && end == word_end(text);
    if (!row->system_wide)
        end = thread_end(text);
    if (end > text)
        row->place = g_strndup(text, (size_t)(end - text));
    const char *count = skip_blanks(end);
    if (row->system_wide && !g_str_has_prefix(text, "CPU")) {
        const char *after_cpus = scan_count(skip_blanks(word_end(count)), row);
        if (after_cpus)
            return after_cpus;
    }
    return scan_count(count, row);
}

/* Of two words, the first is a unit or the second is a cgroup. A unit hugs its count. */
static bool is_unit(const char *word, bool hugs_count)
{
    g_autofree char *base = g_strndup(word, strcspn(word, ":"));
    if (ph_catalog_find(base) || g_str_has_suffix(word, "/"))
        return false;
    return hugs_count || g_str_equal(word, "msec") || g_str_equal(word, PH_UNIT_TIME) ||
           g_str_equal(word, "Joules");
}

static bool read_event(char *text, PhStatRow *row)
{
    const bool hugs_count = strspn(text, BLANKS) == 1;
    const char *words[MOST_WORDS + 2] = {NULL};
    size_t count = 0;
    char *rest = NULL;
    while (count <= MOST_WORDS && (words[count] = strtok_r(count ? NULL : text, BLANKS, &rest)))
        count++;
    if (count == 0 || count > MOST_WORDS)
        return false;
    /* The first versions wrote "cache misses", which is no event in a cgroup. */
    g_autofree char *joined = count == 2 ? g_strjoin("-", words[0], words[1], NULL) : NULL;
    if (joined && ph_catalog_find(joined))
        return ph_stat_row_set_event(row, joined, "");
    const char **word = words;
    const char *unit = "";
    if (count > 1 && !strchr("([", *words[1]) && is_unit(*word, hugs_count))
        unit = *word++;
    const char *name = *word++;
    const char *pmu = *word && **word == '[' ? *word++ : NULL;
    if (*word && g_str_equal(*word, "(msec)")) {
        unit = "msec";
        word++;
    }
    row->cgroup = g_strdup(*word);
    g_autofree char *event = g_strjoin(" ", name, pmu, NULL);
    return !(*word && word[1]) && ph_stat_row_set_event(row, event, unit);
}

/* Cuts off "# 68.7 %  tma_backend_bound" and the like. */
static bool cut_metric(char *line, PhStatRow *row)
{
    char *hash = strchr(line, '#');
    if (!hash)
        return false;
    *hash = '\0';
    const char *value = skip_blanks(hash + 1);
    ph_stat_row_set_share(row, value, skip_blanks(word_end(value)));
    return g_ascii_isdigit(*value) || *value == '-' || g_str_has_prefix(value, "nan") ||
           g_str_has_prefix(value, "inf");
}

/* What a line of further metrics has before its "#": at most a place, and a group's name. */
static bool lacks_event(const char *text, PhStatRow *row)
{
    ph_stat_row_set_group(row, text);
    const char *cpus = ph_stat_scan_cpus(text);
    const char *rest = cpus ? cpus : text;
    return row->opens_group || rest[strspn(rest, DIGITS BLANKS)] == '\0' ||
           ph_stat_is_thread(text, text + strlen(text));
}

static bool read_row(char *line, PhStatRow *row)
{
    const bool padded = g_str_has_suffix(line, " ");
    cut_percentages(line, row);
    const bool has_metric = cut_metric(line, row);
    const char *text = g_strstrip(line);
    const char *after_time = ph_stat_scan_time(text, &row->time);
    if (after_time)
        text = skip_blanks(after_time);
    if (has_metric && lacks_event(text, row))
        return row->complete = true;
    const char *after_count = scan_place_and_count(text, row);
    if (!after_count || !read_event(line + (after_count - line), row))
        return false;
    const bool annotated = has_metric || row->noise != NOT_STATED || row->running != NOT_STATED;
    row->certain = after_time && row->familiar;
    row->complete = annotated || (padded && row->familiar);
    return true;
}

bool ph_stat_parse_human(const char *line, PhStatRow *row)
{
    g_autofree char *copy = g_strdup(line);
    *row = PH_STAT_ROW(FORM_HUMAN);
    if (read_row(copy, row))
        return true;
    ph_stat_row_clear(row);
    return false;
}

static const char *footer_metric(const char *words)
{
    static const char *const footers[][2] = {
        {"seconds time elapsed", PH_WALL_TIME},
        {"seconds user", "user-time"},
        {"seconds sys", "system-time"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(footers); i++) {
        if (!g_str_has_prefix(words, footers[i][0]))
            continue;
        /* In a paste, a remark or the next line may follow at a distance. */
        const char *end = words + strlen(footers[i][0]);
        const char *rest = skip_blanks(end);
        if (*rest == '\0' || *rest == '(' || rest - end > 1)
            return footers[i][1];
    }
    return NULL;
}

bool ph_stat_parse_footer(const char *line, PhStatRow *row)
{
    double seconds = 0;
    double standard_error = NOT_STATED;
    const char *at = ph_stat_scan_decimal(skip_blanks(line), &seconds);
    if (at && g_str_has_prefix(skip_blanks(at), "+-"))
        at = ph_stat_scan_decimal(skip_blanks(skip_blanks(at) + strlen("+-")), &standard_error);
    const char *metric = at ? footer_metric(skip_blanks(at)) : NULL;
    if (!metric)
        return false;
    *row = PH_STAT_ROW(FORM_HUMAN);
    g_autofree char *rest = g_strdup(at);
    cut_percentages(rest, row);
    if (standard_error != NOT_STATED && seconds > 0)
        row->noise = standard_error / seconds;
    row->status = ROW_COUNTED;
    row->count = ph_number_scale(ph_number_real(seconds), NS_IN_SECOND);
    return ph_stat_row_set_event(row, metric, PH_UNIT_TIME);
}
