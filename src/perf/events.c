/*
 * `perf list` also names events that a virtual machine cannot count, and says nothing of which fit
 * on the counters together. So each group is tried as it would be used.
 */
#include "perfhist/events.h"

#include "perfhist/number.h"
#include "process.h"

#define SOFTWARE_EVENTS "task-clock,context-switches,page-faults"
#define IPC_EVENTS "cycles,instructions"
/* At this perf_event_paranoid, a user may still count their own programs. */
#define PERMISSIVE_LEVEL 2

/* The columns of `perf stat -x,`. */
enum { COUNT_FIELD, UNIT_FIELD, EVENT_FIELD, RUN_TIME_FIELD, RUNNING_FIELD };

static const struct {
    const char *events, *gives;
} miss_groups[] = {
    {"cache-references,cache-misses", "cache miss rate and MPKI"},
    {"branches,branch-misses", "branch miss rate and MPKI"},
    {"L1-dcache-loads,L1-dcache-load-misses", "L1D miss rate and MPKI"},
};

/* The first that counts is used: wider Intel CPUs still know some of the four-wide events. */
static const struct {
    const char *events;
    bool needs_cycles;
    const char *cpus; /* those with a formula, if it depends on the model */
} top_down_groups[] = {
    {"slots,topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound", false},
    {"uops_issued.any,uops_retired.retire_slots,idq_uops_not_delivered.core,"
     "int_misc.recovery_cycles",
     true},
    {"topdown_fe_bound.all,topdown_be_bound.all,topdown_retiring.all", true, "Gracemont"},
    {"de_no_dispatch_per_slot.no_ops_from_frontend,de_no_dispatch_per_slot.backend_stalls,"
     "de_src_op_disp.all,ex_ret_ops",
     true, "Zen 4 and Zen 5"},
    {"stall_slot,stall_slot_frontend,stall_slot_backend,op_spec,op_retired", true,
     "Neoverse N2, V1 and V2"},
};

static const char *const software_gives[] = {"wall time and CPU time",
                                             "context switches and page faults", NULL};

/* With stated caches, as valgrind otherwise copies those of whichever host the job is given. */
static const PhRecipe with_valgrind = {
    "valgrind --tool=cachegrind --cache-sim=yes --branch-sim=yes --I1=32768,8,64 "
    "--D1=32768,8,64 --LL=8388608,16,64 --cachegrind-out-file=result.out COMMAND",
    (const char *const[]){"exact instructions, and simulated cycles",
                          "simulated miss rates and MPKI", NULL},
};

static const PhRecipe with_hyperfine = {
    "hyperfine --export-json result.json 'COMMAND'",
    (const char *const[]){"wall time and CPU time", NULL},
};

const char *ph_counting_name(PhCounting counting)
{
    static const char *const names[] = {
        [PH_COUNTING_HARDWARE] = "hardware",
        [PH_COUNTING_SOFTWARE] = "software",
        [PH_COUNTING_DENIED] = "denied",
        [PH_COUNTING_NO_PERF] = "no-perf",
    };
    return names[counting];
}

/* What one `perf stat` showed. */
typedef struct {
    bool counted;     /* every event ran, and not all gave zero as a dummy PMU's do */
    bool multiplexed; /* an event ran for only a part of the time */
    bool user_only;
    bool hybrid;
} Trial;

static size_t event_count(const char *events)
{
    size_t count = 1;
    for (; *events; events++)
        count += *events == ',';
    return count;
}

static Trial read_rows(const char *output, size_t events)
{
    Trial trial = {.hybrid = strstr(output, "cpu_atom/") != NULL};
    size_t counted = 0;
    double total = 0;
    g_auto(GStrv) rows = g_strsplit(output, "\n", -1);
    for (char **row = rows; *row; row++) {
        g_auto(GStrv) fields = g_strsplit(*row, ",", -1);
        PhNumber count;
        if (g_strv_length(fields) <= RUNNING_FIELD || !ph_number_parse(fields[COUNT_FIELD], &count))
            continue;
        counted++;
        total += ph_number_to_double(count);
        trial.multiplexed |= g_ascii_strtod(fields[RUNNING_FIELD], NULL) < 100;
        trial.user_only |= g_regex_match_simple("[:/]u/?$", fields[EVENT_FIELD], G_REGEX_RAW, 0);
    }
    trial.counted = counted >= events && total > 0;
    return trial;
}

static Trial try_events(const char *events, GError **error)
{
    const char *const arguments[] = {"stat", "-x,", "-e", events, "--", "true", NULL};
    g_autofree char *rows = NULL;
    g_autofree char *output = ph_perf_output(arguments, &rows, error);
    return output ? read_rows(rows, event_count(events)) : (Trial){0};
}

/* The answer, as it is gathered. */
typedef struct {
    PhArena *arena;
    GString *events;
    GArray *gives;   /* const char * */
    GArray *notes;   /* const char * */
    GArray *recipes; /* PhRecipe */
} Plan;

static void add_text(GArray *texts, const char *text)
{
    g_array_append_val(texts, text);
}

static const char *const *finish_texts(PhArena *arena, GArray *texts)
{
    return ph_arena_take(arena, g_memdup2(texts->data, (texts->len + 1) * sizeof(char *)));
}

static bool add_group(Plan *plan, const char *events)
{
    g_autofree char *group = g_strdup_printf("{%s}", events);
    if (!try_events(group, NULL).counted)
        return false;
    g_string_append_printf(plan->events, ",%s", group);
    return true;
}

/* Returns whether cycles and instructions went into its group, where they belong if they fit. */
static bool add_top_down(Plan *plan)
{
    for (size_t i = 0; i < G_N_ELEMENTS(top_down_groups); i++) {
        g_autofree char *with_ipc = g_strconcat(IPC_EVENTS ",", top_down_groups[i].events, NULL);
        const bool together = top_down_groups[i].needs_cycles && add_group(plan, with_ipc);
        if (!together && !add_group(plan, top_down_groups[i].events))
            continue;
        add_text(plan->gives, "top-down, level 1");
        if (top_down_groups[i].cpus)
            add_text(plan->notes,
                     ph_arena_printf(plan->arena,
                                     "These top-down events have a formula on %s. If you ingest on "
                                     "another machine, name this one's CPU with --cpu.",
                                     top_down_groups[i].cpus));
        return together;
    }
    add_text(plan->notes, "No top-down: this CPU, or this version of perf, lacks the events.");
    return false;
}

static void add_hardware(Plan *plan, Trial ipc)
{
    add_text(plan->gives, "IPC, CPI and a verdict");
    if (!add_top_down(plan))
        g_string_append(plan->events, ",{" IPC_EVENTS "}");
    for (size_t i = 0; i < G_N_ELEMENTS(miss_groups); i++) {
        if (add_group(plan, miss_groups[i].events))
            add_text(plan->gives, miss_groups[i].gives);
        else
            add_text(plan->notes, ph_arena_printf(plan->arena, "No %s: perf cannot count %s here.",
                                                  miss_groups[i].gives, miss_groups[i].events));
    }
    const Trial all = try_events(plan->events->str, NULL);
    if (!all.counted || all.multiplexed)
        add_text(plan->notes,
                 "The groups do not fit on the counters at once, so they take turns. Measure runs "
                 "of a second or more, or drop the groups that you can do without.");
    if (ipc.hybrid)
        add_text(plan->notes, "This CPU has two kinds of core, whose counts differ. Keep to one "
                              "kind: `taskset -c 2 perf stat ...`.");
    if (ipc.user_only)
        add_text(plan->notes,
                 "Only user space is counted (cycles:u). To count the kernel too: `sudo sysctl "
                 "kernel.perf_event_paranoid=1`. The two scopes are separate series.");
}

static void plan_with_perf(Plan *plan, PhEvents *answer)
{
    const Trial ipc = try_events("{" IPC_EVENTS "}", NULL);
    for (const char *const *gives = software_gives; *gives; gives++)
        add_text(plan->gives, *gives);
    if (ipc.counted) {
        answer->counting = PH_COUNTING_HARDWARE;
        answer->summary = "perf can read this CPU's counters.";
        add_hardware(plan, ipc);
    } else {
        answer->counting = PH_COUNTING_SOFTWARE;
        answer->summary =
            "perf finds no hardware counters, as on most virtual machines and hosted CI.";
    }
    answer->events = ph_arena_copy(plan->arena, plan->events->str);
    const PhRecipe with_perf = {
        ph_arena_printf(plan->arena, "perf stat -r 5 -e '%s' -o result.txt -- COMMAND",
                        answer->events),
        finish_texts(plan->arena, plan->gives),
    };
    g_array_append_val(plan->recipes, with_perf);
}

static void explain_denial(Plan *plan, PhEvents *answer, const char *complaint)
{
    static const char lead[] = "perf_event_paranoid setting is ";
    const char *setting = strstr(complaint, lead);
    const int64_t level = setting ? g_ascii_strtoll(setting + strlen(lead), NULL, 10) : 0;
    answer->counting = PH_COUNTING_DENIED;
    answer->summary =
        level > PERMISSIVE_LEVEL
            ? ph_arena_printf(
                  plan->arena,
                  "perf may count nothing here, as perf_event_paranoid is %" G_GINT64_FORMAT ".",
                  level)
            : "perf may count nothing here: the kernel or a container's policy forbids it.";
    if (level > PERMISSIVE_LEVEL || !setting)
        add_text(plan->notes, "To allow it: `sudo sysctl kernel.perf_event_paranoid=" G_STRINGIFY(
                                  PERMISSIVE_LEVEL) "`.");
    if (level <= PERMISSIVE_LEVEL)
        add_text(plan->notes,
                 "A container needs the PERFMON capability: `docker run --cap-add PERFMON`.");
}

static void plan_without_perf(Plan *plan, PhEvents *answer, const GError *failure)
{
    const char *complaint = failure ? failure->message : "perf stat did not count task-clock";
    answer->counting = PH_COUNTING_NO_PERF;
    if (g_error_matches(failure, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT)) {
        answer->summary = "perf is not installed.";
        add_text(plan->notes, "Its package is linux-perf on Debian, linux-tools-generic on Ubuntu, "
                              "and perf on most others.");
    } else if (strstr(complaint, "perf_event_paranoid") || strstr(complaint, "No permission")) {
        explain_denial(plan, answer, complaint);
    } else {
        answer->summary = "perf does not work here.";
        g_auto(GStrv) lines = g_strsplit(complaint, "\n", -1);
        g_autofree char *joined = g_strjoinv(" ", lines);
        add_text(plan->notes, ph_arena_take(plan->arena, g_utf8_make_valid(joined, -1)));
    }
    g_array_append_val(plan->recipes, with_hyperfine);
}

PhEvents ph_events_probe(PhArena *arena)
{
    g_autoptr(GString) events = g_string_new(SOFTWARE_EVENTS);
    g_autoptr(GArray) gives = g_array_new(TRUE, FALSE, sizeof(char *));
    g_autoptr(GArray) notes = g_array_new(TRUE, FALSE, sizeof(char *));
    Plan plan = {arena, events, gives, notes, g_array_new(FALSE, FALSE, sizeof(PhRecipe))};
    PhEvents answer = {0};
    g_autoptr(GError) failure = NULL;
    if (try_events(SOFTWARE_EVENTS, &failure).counted)
        plan_with_perf(&plan, &answer);
    else
        plan_without_perf(&plan, &answer, failure);
    if (answer.counting != PH_COUNTING_HARDWARE)
        g_array_prepend_val(plan.recipes, with_valgrind);
    answer.recipes = ph_arena_take_array(arena, plan.recipes, &answer.recipe_count);
    answer.notes = finish_texts(arena, notes);
    return answer;
}
