/* Prints known runs as perf stat would, in every form, mode and locale, and reads them back. */
#include "support/check.h"
#include "support/reading.h"

#include <inttypes.h>

#define TRIALS 1500
#define MOST_RUNS 3
#define EVENTS 4
#define NS_IN_HUNDREDTH_MS 10000

typedef enum { HUMAN, SEPARATED, JSON, FORMS } Form;

typedef struct {
    const char *group;
    char mark;
    bool lakhs;
} Locale;

typedef struct {
    const char *format; /* of its name, after the prefix and before the number */
    const char *key;    /* for -j */
    bool aggregate;
} Place;

static const Locale locales[] = {
    {"", '.'},  {",", '.'}, {",", '.', true}, {".", ','},      {"\u202f", ','},
    {" ", ','}, {"", ','},  {"\u2019", '.'},  {"\u00a0", ','}, {"'", '.'},
};
static const Place places[] = {
    {NULL},
    {"CPU", "cpu"},
    {"S0-D0-C", "core", true},
    {"S", "socket", true},
    {"S0-D0-L3-ID", "cache", true},
    {"2 my, worker-1-", "thread"},
};
static const char *const separators[] = {",", ";", "\t", " ", "|", " ;", "'"};
/* As printed, then as stored. The first is a clock. */
static const char *const events[EVENTS][2] = {
    {"task-clock:u", "task-clock"},
    {"cpu-cycles:u", "cycles:u"},
    {"cpu/event=0xc0,umask=0x1/", "event=0xc0,umask=0x1"},
    {"INST_RETIRED.ANY", "instructions"},
};

typedef struct {
    GRand *random;
    GString *out;
    Form form;
    const Locale *locale;
    const Place *place;
    const char *separator;
    int intervals; /* 0 without -I */
    bool started;  /* as with -o */
    bool noisy;    /* as with -r */
} Printer;

typedef struct {
    int interval;
    int place;
    int event;
    int64_t count; /* a clock's is in hundredths of a ms */
} Row;

#define PICK(printer, array) (&(array)[g_rand_int_range((printer)->random, 0, G_N_ELEMENTS(array))])

static char *count_text(const Printer *printer, const Row *row)
{
    const bool clock = row->event == 0;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRId64, clock ? row->count / 100 : row->count);
    for (gssize at = (gssize)text->len - 3; printer->form == HUMAN && at > 0;
         at -= printer->locale->lakhs ? 2 : 3)
        g_string_insert(text, at, printer->locale->group);
    if (clock || printer->form == JSON)
        g_string_append_printf(text, "%c%02d%s", printer->locale->mark,
                               clock ? (int)(row->count % 100) : 0,
                               printer->form == JSON ? "0000" : "");
    return g_string_free(text, FALSE);
}

static void print_prefix(const Printer *printer, const Row *row, const char *separator)
{
    if (printer->intervals)
        g_string_append_printf(printer->out, "%6d.000100000%s", row->interval + 1, separator);
    if (printer->place->format)
        g_string_append_printf(printer->out, "%s%d%s", printer->place->format, row->place,
                               separator);
    if (printer->place->aggregate)
        g_string_append_printf(printer->out, "128%s", separator);
}

static void print_human(const Printer *printer, const Row *row, const char *count)
{
    const char mark = printer->locale->mark;
    print_prefix(printer, row, "   ");
    g_string_append_printf(printer->out, "%18s %-4s %-24s #  1%c000 M/sec", count,
                           row->event ? "" : "msec", events[row->event][0], mark);
    if (printer->noisy)
        g_string_append_printf(printer->out, "  ( +-  1%c25%% )", mark);
    g_string_append_printf(printer->out, "  (75%c00%%)\n", mark);
}

static void print_separated(const Printer *printer, const Row *row, const char *count)
{
    const char *separator = printer->separator;
    const char mark = printer->locale->mark;
    print_prefix(printer, row, separator);
    g_string_append_printf(printer->out, "%s%s%s%s%s%s", count, separator, row->event ? "" : "msec",
                           separator, events[row->event][0], separator);
    if (printer->noisy)
        g_string_append_printf(printer->out, "1%c25%%%s", mark, separator);
    g_string_append_printf(printer->out, "1000%s75%c00%s1%sM/sec\n", separator, mark, separator,
                           separator);
}

static void print_json(const Printer *printer, const Row *row, const char *count)
{
    GString *out = g_string_append_c(printer->out, '{');
    const char mark = printer->locale->mark;
    if (printer->intervals)
        g_string_append_printf(out, "\"interval\" : %d.000100000, ", row->interval + 1);
    if (printer->place->format)
        g_string_append_printf(out, "\"%s\" : \"%s%d\", ", printer->place->key,
                               printer->place->format, row->place);
    g_string_append_printf(out,
                           "\"counter-value\" : \"%s\", \"unit\" : \"%s\", \"event\" : \"%s\", ",
                           count, row->event ? "" : "msec", events[row->event][0]);
    if (printer->noisy)
        g_string_append_printf(out, "\"variance\" : 1%c25, ", mark);
    g_string_append_printf(out, "\"event-runtime\" : 1000, \"pcnt-running\" : 75%c00}\n", mark);
}

/* Of any length; a count's total can pass 2^53, where a double would round it. */
static int64_t draw_count(const Printer *printer, bool clock)
{
    const uint64_t bits = (uint64_t)g_rand_int(printer->random) << 32 | g_rand_int(printer->random);
    return (int64_t)(bits >> g_rand_int_range(printer->random, clock ? 34 : 5, 64));
}

static void print_run(const Printer *printer, int64_t totals[EVENTS])
{
    static void (*const print[FORMS])(const Printer *, const Row *,
                                      const char *) = {print_human, print_separated, print_json};
    const bool framed = printer->form == HUMAN && !printer->intervals;
    g_string_append(printer->out, printer->started ? "# started on Mon Jan  6 10:00:00 2025\n\n"
                                                   : "sorted 1,000 items in 2.50 ms\n");
    if (framed)
        g_string_append_printf(printer->out, "\n Performance counter stats for './bench'%s:\n\n",
                               printer->noisy ? " (4 runs)" : "");
    for (Row row = {0}; row.interval < MAX(printer->intervals, 1); row.interval++) {
        for (row.event = 0; row.event < EVENTS; row.event++) {
            for (row.place = 0; row.place < (printer->place->format ? 3 : 1); row.place++) {
                row.count = draw_count(printer, row.event == 0);
                totals[row.event] += row.count * (row.event ? 1 : NS_IN_HUNDREDTH_MS);
                g_autofree char *count = count_text(printer, &row);
                print[printer->form](printer, &row, count);
            }
        }
    }
    if (framed)
        g_string_append_printf(printer->out, "\n  1%c500 seconds time elapsed\n\n",
                               printer->locale->mark);
}

static void choose_mode(Printer *printer)
{
    printer->form = (Form)g_rand_int_range(printer->random, 0, FORMS);
    printer->locale = PICK(printer, locales);
    printer->place = PICK(printer, places);
    printer->separator = *PICK(printer, separators);
    printer->intervals = g_rand_boolean(printer->random) ? 3 : 0;
    printer->started = g_rand_boolean(printer->random);
    printer->noisy = !printer->intervals && g_rand_boolean(printer->random);
}

static bool reads_as(const Printer *printer, const PhRun *run, const int64_t totals[EVENTS])
{
    const bool framed = printer->form == HUMAN && !printer->intervals;
    for (int event = 0; event < EVENTS; event++) {
        const PhValue *value = ph_run_find(run, events[event][1]);
        if (!value || !value->number.is_whole || value->number.whole != totals[event] ||
            value->running != 0.75 || (value->deviation > 0) != (printer->noisy && totals[event]))
            return false;
    }
    const unsigned repeats = !printer->noisy ? 1 : framed ? 4 : 0;
    return run->repeats == repeats && run->values->len == (guint)EVENTS + framed &&
           (!framed || number_of(run, "wall-time") == 1.5e9);
}

static void any_run_survives_any_form(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GString) out = g_string_new(NULL);
        Printer printer = {random, out};
        choose_mode(&printer);
        int64_t totals[MOST_RUNS][EVENTS] = {{0}};
        const guint runs = (guint)g_rand_int_range(random, 1, MOST_RUNS + 1);
        for (guint i = 0; i < runs; i++)
            print_run(&printer, totals[i]);

        g_autoptr(Read) result = read_text(out->str);
        bool same = !result->error && result->runs->len == runs;
        for (guint i = 0; same && i < runs; i++)
            same = reads_as(&printer, run_at(result, i), totals[i]);
        if (!same)
            fail_msg("trial %d is misread (%s):\n%s", trial,
                     result->error ? result->error : "no error", out->str);
    }
}

/* A cut between rows can go unseen in -x and -j, but it never makes a wrong count or event. */
static void a_cut_never_changes_a_count(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(GString) out = g_string_new(NULL);
        Printer printer = {random, out};
        choose_mode(&printer);
        printer.place = &places[0];
        printer.intervals = 0;
        int64_t totals[EVENTS] = {0};
        print_run(&printer, totals);
        g_string_truncate(out, (gsize)g_rand_int_range(random, 1, (gint32)out->len));

        g_autoptr(Read) result = read_text(out->str);
        if (result->error)
            continue;
        const GArray *values = run_at(result, 0)->values;
        for (guint i = 0; i < MIN(values->len, EVENTS); i++) {
            const PhValue *value = &g_array_index(values, PhValue, i);
            if (!g_str_equal(value->metric, events[i][1]) || value->number.whole != totals[i])
                fail_msg("trial %d has a wrong %s:\n%s", trial, value->metric, out->str);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_run_survives_any_form),
        cmocka_unit_test(a_cut_never_changes_a_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
