#include "runs.h"

#include "perfhist/limits.h"

/* A clock's count is its run time, give or take the moments in which perf starts and stops it. */
#define CLOCK_SLACK 1.5
#define CLOCK_SLACK_NS 1e6

typedef enum {
    STAGE_NONE,
    STAGE_ROWS,      /* with no header */
    STAGE_INTERVALS, /* -I */
    STAGE_BLOCK,     /* after a header */
    STAGE_FOOTER,    /* after the elapsed time */
} Stage;

/* A row of output that nothing divides into runs. */
typedef struct {
    PhStatRow row;
    guint border; /* how many rows, ending with this one, repeat the events of the first rows */
} Queued;

struct PhStatRuns {
    PhReading *reading;
    PhStatDoubts doubts;
    PhRun *run;
    bool had_footer;

    /* Output that looks like perf's may be the workload's, until something shows otherwise. */
    bool certain;
    GPtrArray *held; /* the runs until then */

    /* The open run. */
    Stage stage;
    bool started; /* by "# started on" */
    double time;
    PhStatTally *tally;
    GArray *queue; /* Queued */
};

static void clear_queued(void *data)
{
    ph_stat_row_clear(&((Queued *)data)->row);
}

PhStatRuns *ph_stat_runs_new(PhReading *reading)
{
    PhStatRuns *runs = g_new(PhStatRuns, 1);
    *runs = (PhStatRuns){
        .reading = reading,
        .run = ph_run_new(),
        .held = ph_runs_new(),
        .queue = g_array_new(FALSE, FALSE, sizeof(Queued)),
    };
    g_array_set_clear_func(runs->queue, clear_queued);
    return runs;
}

static void open_run(PhStatRuns *runs, Stage stage, PhStatTarget target, unsigned repeats)
{
    g_clear_pointer(&runs->tally, ph_stat_tally_free);
    g_array_set_size(runs->queue, 0);
    runs->stage = stage;
    if (stage != STAGE_NONE)
        runs->tally = ph_stat_tally_new(target, repeats);
}

static void drop_run(PhStatRuns *runs)
{
    open_run(runs, STAGE_NONE, TARGET_UNKNOWN, 0);
}

void ph_stat_runs_free(PhStatRuns *runs)
{
    drop_run(runs);
    ph_stat_doubts_clear(&runs->doubts);
    ph_run_free(runs->run);
    g_ptr_array_unref(runs->held);
    g_array_unref(runs->queue);
    g_free(runs);
}

PhStatDoubts *ph_stat_runs_doubts(PhStatRuns *runs)
{
    return &runs->doubts;
}

bool ph_stat_runs_in_block(const PhStatRuns *runs)
{
    return runs->stage == STAGE_BLOCK;
}

static void become_certain(PhStatRuns *runs)
{
    if (runs->certain)
        return;
    runs->certain = true;
    runs->had_footer = false;
    drop_run(runs);
    g_ptr_array_set_size(runs->held, 0);
    ph_stat_doubts_clear(&runs->doubts);
}

static bool emit(PhStatRuns *runs, PhStatTally *tally, GError **error)
{
    ph_run_reset(runs->run);
    ph_stat_tally_finish(tally, runs->run, &runs->doubts);
    if (runs->certain)
        return ph_reading_emit(runs->reading, runs->run, error);
    g_ptr_array_add(runs->held, ph_run_copy(runs->run));
    return true;
}

static const Queued *queued(const PhStatRuns *runs, guint index)
{
    return &g_array_index(runs->queue, Queued, index);
}

static bool same_event(const PhStatRow *a, const PhStatRow *b)
{
    return g_strcmp0(a->metric, b->metric) == 0 && g_strcmp0(a->place, b->place) == 0 &&
           g_strcmp0(a->core_type, b->core_type) == 0 && g_strcmp0(a->cgroup, b->cgroup) == 0;
}

static bool queue_is_one_list_twice(const PhStatRuns *runs)
{
    const guint length = runs->queue->len;
    return length > 0 && queued(runs, length - 1)->border * 2 == length;
}

static bool emit_queue(PhStatRuns *runs, GError **error)
{
    const guint length = runs->queue->len;
    const guint each = queue_is_one_list_twice(runs) ? length / 2 : length;
    for (guint first = 0; first < length; first += each) {
        g_autoptr(PhStatTally) tally = ph_stat_tally_new(TARGET_UNKNOWN, 0);
        for (guint i = first; i < first + each; i++)
            if (!ph_stat_tally_add(tally, &queued(runs, i)->row, error))
                return false;
        runs->doubts.holds[DOUBT_RUNS_MERGED] |= ph_stat_tally_has_duplicates(tally);
        if (!emit(runs, tally, error))
            return false;
    }
    g_array_set_size(runs->queue, 0);
    return true;
}

/*
 * Runs appended with 2>> show only as their whole list of events coming again, while groups repeat
 * single events within a run. Borders, as in Knuth-Morris-Pratt, tell them apart in linear time.
 */
static bool enqueue(PhStatRuns *runs, PhStatRow *row, GError **error)
{
    if (queue_is_one_list_twice(runs) && same_event(row, &queued(runs, 0)->row) &&
        !emit_queue(runs, error))
        return false;
    if (runs->queue->len == PH_MAX_STAT_ROWS)
        return ph_fail(error, PH_ERROR_LIMIT,
                       "over the limit of %d rows that nothing divides into runs; "
                       "write them with -o FILE --append",
                       PH_MAX_STAT_ROWS);
    Queued entry = {*row, 0};
    if (runs->queue->len > 0) {
        entry.border = queued(runs, runs->queue->len - 1)->border;
        while (entry.border > 0 && !same_event(row, &queued(runs, entry.border)->row))
            entry.border = queued(runs, entry.border - 1)->border;
        entry.border += same_event(row, &queued(runs, entry.border)->row);
    }
    g_array_append_val(runs->queue, entry);
    *row = PH_STAT_ROW(row->form);
    return true;
}

static bool close_run(PhStatRuns *runs, GError **error)
{
    if (runs->stage == STAGE_NONE)
        return true;
    /* A paste may leave the footer out; perf's own file does not, nor one run among others. */
    if (runs->stage == STAGE_BLOCK && (runs->started || runs->had_footer))
        return ph_fail(error, PH_ERROR_INPUT,
                       "cut short: a run ends before its 'seconds time elapsed' line");
    runs->doubts.holds[DOUBT_FOOTER_MISSING] |= runs->stage == STAGE_BLOCK;
    runs->doubts.holds[DOUBT_RUNS_MERGED] |=
        runs->stage == STAGE_ROWS && !runs->started && ph_stat_tally_has_duplicates(runs->tally);
    const bool emitted =
        runs->queue->len > 0 ? emit_queue(runs, error) : emit(runs, runs->tally, error);
    drop_run(runs);
    runs->started = false;
    return emitted;
}

bool ph_stat_runs_start(PhStatRuns *runs, GError **error)
{
    if (!close_run(runs, error))
        return false;
    runs->started = true;
    return true;
}

bool ph_stat_runs_header(PhStatRuns *runs, PhStatTarget target, unsigned repeats, GError **error)
{
    become_certain(runs);
    /* After intervals this is --summary, whose totals replace theirs. */
    if (runs->stage != STAGE_INTERVALS && !close_run(runs, error))
        return false;
    open_run(runs, STAGE_BLOCK, target, repeats);
    return true;
}

/*
 * A workload's last words run into the first row unless they end their line. Digits would pass for
 * part of the count, but the usual first event is a clock, whose run time gives the count again.
 */
static void restore_clock(PhStatRow *row)
{
    if (!g_str_equal(row->metric, PH_TASK_CLOCK) || row->noise != NOT_STATED || row->running < 1 ||
        row->run_time <= 0 || row->place)
        return;
    const bool inflated =
        row->status == ROW_COUNTED &&
        ph_number_to_double(row->count) > row->run_time * CLOCK_SLACK + CLOCK_SLACK_NS;
    if (inflated || row->status == ROW_GARBLED) {
        row->count = ph_number_real(row->run_time);
        row->status = ROW_COUNTED;
    }
}

/* Closes and opens runs so that the open one is that of the row's event. */
static bool find_run(PhStatRuns *runs, const PhStatRow *row, GError **error)
{
    const Stage wanted = row->time > 0 ? STAGE_INTERVALS : STAGE_ROWS;
    const bool goes_on = runs->stage == wanted && row->time >= runs->time;
    const bool is_summary = runs->stage == STAGE_INTERVALS && wanted == STAGE_ROWS;
    runs->time = row->time;
    if (goes_on || runs->stage == STAGE_BLOCK)
        return true;
    if (!is_summary && !close_run(runs, error))
        return false;
    open_run(runs, wanted, TARGET_UNKNOWN, 0);
    return true;
}

static bool is_perfs(const PhStatRuns *runs, const PhStatRow *row)
{
    if (!row->metric)
        return runs->stage != STAGE_NONE && runs->stage != STAGE_FOOTER;
    return row->certain || runs->stage == STAGE_BLOCK ||
           (runs->stage == STAGE_INTERVALS && row->time > 0) || (!runs->certain && row->familiar);
}

/* Only where perf shares a stream with the workload, and a -x row has no start of its own. */
static bool excuse_garbling(const PhStatRuns *runs, PhStatRow *row, GError **error)
{
    const bool shared = row->form == FORM_SEPARATED && row->complete && !runs->started;
    if (shared)
        restore_clock(row);
    return shared || row->status != ROW_GARBLED ||
           ph_fail(error, PH_ERROR_INPUT, "the count of %s is not a number", row->metric);
}

bool ph_stat_runs_row(PhStatRuns *runs, PhStatRow *row, GError **error)
{
    if (row->certain)
        become_certain(runs);
    if (!is_perfs(runs, row))
        return true;
    if (row->metric && (!excuse_garbling(runs, row, error) || !find_run(runs, row, error)))
        return false;
    if (runs->stage == STAGE_ROWS && !runs->started && row->form != FORM_HUMAN)
        return enqueue(runs, row, error);
    return ph_stat_tally_add(runs->tally, row, error);
}

bool ph_stat_runs_footer(PhStatRuns *runs, const PhStatRow *row, GError **error)
{
    if (g_str_equal(row->metric, PH_WALL_TIME)) {
        const bool pasted = !runs->certain && runs->queue->len == 0;
        if (runs->stage != STAGE_BLOCK && !pasted)
            return true;
        if (runs->stage == STAGE_FOOTER && !close_run(runs, error))
            return false;
        if (runs->stage == STAGE_NONE)
            open_run(runs, STAGE_FOOTER, TARGET_UNKNOWN, 0);
        runs->stage = STAGE_FOOTER;
        runs->had_footer = true;
    }
    if (runs->stage == STAGE_FOOTER)
        ph_stat_tally_set_footer(runs->tally, row);
    return true;
}

bool ph_stat_runs_end(PhStatRuns *runs, GError **error)
{
    if (runs->started && runs->stage == STAGE_NONE)
        return ph_fail(error, PH_ERROR_INPUT,
                       "no counts after the last '# started on': the file is cut short, the "
                       "command did not start, or perf was given --metric-only");
    if (!close_run(runs, error))
        return false;
    for (guint i = 0; i < runs->held->len; i++)
        if (!ph_reading_emit(runs->reading, runs->held->pdata[i], error))
            return false;
    ph_stat_doubts_warn(&runs->doubts, runs->reading);
    return true;
}
