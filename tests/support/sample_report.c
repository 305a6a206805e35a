#include "sample_report.h"

#include "perfhist/text.h"

#include <math.h>

/* The commits are a day apart, and all but 20 to 22 were measured. */
enum { COMMITS = 40, FIRST_GAP = 20, GAP = 3, POINTS = COMMITS - GAP, LAST = COMMITS - 1 };
#define FIRST_DATE 1704067200
#define DAY 86400

typedef struct {
    PhArena *arena;
    const PhCommit **chain;
    uint32_t *positions;
} Project;

static Project new_project(PhArena *arena)
{
    static const char *const tags[] = {"v1.3", "v1.4"};
    Project project = {arena, ph_arena_alloc(arena, const PhCommit *, COMMITS),
                       ph_arena_alloc(arena, uint32_t, POINTS)};
    PhCommit *commits = ph_arena_alloc(arena, PhCommit, COMMITS);
    for (int i = 0; i < COMMITS; i++) {
        const char *subject = ph_arena_printf(arena, "Change %d", i);
        char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA1, subject, -1);
        commits[i] = (PhCommit){.id = ph_arena_take(arena, id),
                                .short_id = ph_arena_take(arena, ph_text_short_commit(id)),
                                .subject = subject,
                                .date = FIRST_DATE + (int64_t)i * DAY,
                                .tags = &tags[i == 5],
                                .tag_count = i == 0 || i == 5,
                                .linkable = true};
        project.chain[i] = &commits[i];
    }
    commits[21].subject = "Walk the matrix by columns";
    commits[22].subject = SAMPLE_AWKWARD_SUBJECT;
    for (uint32_t i = 0; i < POINTS; i++)
        project.positions[i] = i < FIRST_GAP ? i : i + GAP;
    return project;
}

/* Points that follow `levels`, with a ripple for noise. */
static PhChart *new_chart(const Project *project, const char *metric, const char *unit,
                          const PhLevel *levels, size_t count)
{
    double *values = ph_arena_alloc(project->arena, double, POINTS);
    for (const PhLevel *level = levels; level < levels + count; level++)
        for (size_t i = level->start; i < level->end; i++)
            values[i] = level->first + level->noise * ((int)(i * 2 % 5) - 2) / 2 +
                        round((level->last - level->first) * (i - level->start) /
                              MAX(1, level->end - level->start - 1));
    PhChart *chart = ph_arena_alloc(project->arena, PhChart, 1);
    *chart = (PhChart){metric,
                       unit,
                       values,
                       project->positions,
                       POINTS,
                       project->chain,
                       ph_arena_take(project->arena, g_memdup2(levels, count * sizeof *levels)),
                       count};
    return chart;
}

static void set_figure(PhFigures *figures, PhFigure figure, int thousandths, const char *unit)
{
    figures->has[figure] = true;
    figures->ratio[figure] = (PhRatio){thousandths, 1000, figure <= PH_FIGURE_CPI ? 2 : 1, unit};
}

static PhFigures figures_of(bool slow)
{
    PhFigures figures = {.verdict = slow ? "backend bound" : "retiring"};
    set_figure(&figures, PH_FIGURE_IPC, slow ? 900 : 1450, "");
    set_figure(&figures, PH_FIGURE_CPI, slow ? 1111 : 690, "");
    set_figure(&figures, PH_FIGURE_CACHE_MISS_RATE, slow ? 34400 : 20200, "%");
    set_figure(&figures, PH_FIGURE_CACHE_MPKI, slow ? 10400 : 6100, "");
    set_figure(&figures, PH_FIGURE_FRONTEND, slow ? 9000 : 20000, "%");
    set_figure(&figures, PH_FIGURE_BAD_SPECULATION, slow ? 3000 : 5000, "%");
    set_figure(&figures, PH_FIGURE_RETIRING, slow ? 25000 : 40000, "%");
    set_figure(&figures, PH_FIGURE_BACKEND, slow ? 63000 : 35000, "%");
    return figures;
}

/* The commits after `previous` up to `commit`, newest first. */
static void add_suspects(const Project *project, PhEvidence *evidence, size_t previous,
                         size_t commit)
{
    evidence->suspect_count = evidence->suspect_total = commit - previous;
    evidence->suspects = ph_arena_alloc(project->arena, PhSuspect, commit - previous);
    for (size_t i = 0; i < commit - previous; i++)
        evidence->suspects[i].commit = project->chain[commit - i];
    if (commit - previous > 1)
        evidence->bisect =
            ph_arena_printf(project->arena, "git bisect start %s %s",
                            project->chain[commit]->short_id, project->chain[previous]->short_id);
}

#define ADVICE "Record cycles and instructions to learn why."

static PhEvidence cache_evidence(const Project *project)
{
    static const PhFactor factors[] = {{"instructions", "instructions", -0.02},
                                       {"cpi", "cycles for each instruction", 1.02}};
    static const PhCounterChange counters[] = {{"wall-time", "ns", 12e6, 19.32e6, 61},
                                               {"instructions", "", 52.2e6, 51.7e6, -0.96},
                                               {"cache-misses", "", 318e3, 538e3, 69.2},
                                               {"page-faults", "", NAN, 120, NAN}};
    static const PhLineChange lines[] = {{41, 20e3, 190e3}, {44, 10e3, 31e3}};
    static const PhFunctionChange functions[] = {
        {"transpose", "src/matrix.c", 30e3, 221e3, 0.868, false, false, lines, 2},
        {"copy<T>", "", 0, 29e3, 0.132, true, false, NULL, 0}};
    static const PhAttribution attribution = {"cache-misses", "", true, functions, 2};
    PhEvidence evidence = {
        .before = figures_of(false),
        .after = figures_of(true),
        .has_multiples = true,
        .multiples = {{160, 100, 2, "x"}, {99, 100, 2, "x"}, "look for stalls"},
        .counters = counters,
        .counter_count = G_N_ELEMENTS(counters),
        .cause = {PH_CAUSE_CACHE_MISSES,
                  "61% slower with the same instructions; IPC 1.45 to 0.90; cache MPKI 6.1 to "
                  "10.4; now backend bound",
                  "cache-misses ran for 30% of the time", NULL, "cache-misses", factors, 2},
        .attributions = &attribution,
        .attribution_count = 1};
    add_suspects(project, &evidence, FIRST_GAP - 1, FIRST_GAP + GAP);
    evidence.suspects[2] = evidence.suspects[1];
    evidence.suspects[1] = evidence.suspects[0];
    evidence.suspects[0] = (PhSuspect){project->chain[21], "changed transpose in src/matrix.c"};
    return evidence;
}

/* The change into the level `index` of the chart. */
static PhFinding new_finding(const Project *project, const char *id, const char *benchmark,
                             PhStatus status, const PhChart *chart, size_t index)
{
    const PhLevel *level = &chart->levels[index];
    const bool drifts = level->first != level->last;
    const size_t previous = drifts ? level->start : level->start - 1;
    const size_t point = drifts ? level->end - 1 : level->start;
    const double before = chart->levels[index - 1].last;
    PhFinding finding = {.id = id,
                         .benchmark = benchmark,
                         .machine = "default",
                         .family = g_str_equal(chart->unit, "ns") ? "time" : "memory",
                         .kind = drifts ? PH_CHANGE_DRIFT : PH_CHANGE_STEP,
                         .status = status,
                         .confirmed = point < POINTS - 1 || drifts,
                         .metric = chart->metric,
                         .unit = chart->unit,
                         .before = before,
                         .after = level->last,
                         .change_pct = before ? 100 * (level->last - before) / before : NAN,
                         .previous = project->chain[project->positions[previous]],
                         .commit = project->chain[project->positions[point]],
                         .chart = chart,
                         .previous_point = previous,
                         .point = point};
    finding.earliest = finding.latest = finding.commit;
    finding.remaining_pct = status == PH_STATUS_REGRESSION ? finding.change_pct : NAN;
    finding.fails = status == PH_STATUS_REGRESSION && finding.confirmed;
    add_suspects(project, &finding.evidence, project->positions[previous],
                 project->positions[point]);
    if (g_str_equal(finding.family, "time"))
        finding.evidence.cause.advice = ADVICE;
    return finding;
}

static PhChart *step_chart(const Project *project, const char *metric, const char *unit,
                           size_t point, double before, double after)
{
    const PhLevel levels[] = {{0, point, before, before, before / 100},
                              {point, POINTS, after, after, before / 100}};
    return new_chart(project, metric, unit, levels, 2);
}

static PhFinding cache_finding(const Project *project)
{
    PhFinding finding =
        new_finding(project, "3fa9c1", "transpose", PH_STATUS_REGRESSION,
                    step_chart(project, "wall-time", "ns", FIRST_GAP, 12e6, 19.32e6), 1);
    finding.evidence = cache_evidence(project);
    return finding;
}

void sample_link_findings(PhArena *arena, PhReport *report)
{
    const PhFinding **all = ph_arena_alloc(arena, const PhFinding *, report->finding_count);
    report->events = ph_arena_alloc(arena, PhEvent, report->finding_count);
    report->event_count = report->finding_count;
    for (size_t j = 0; j < report->benchmark_count; j++)
        report->benchmarks[j].finding_count = 0;
    for (size_t i = 0; i < report->finding_count; i++) {
        const PhFinding *finding = all[i] = &report->findings[i];
        report->events[i] =
            (PhEvent){finding->previous, finding->commit, &all[i], 1, finding->evidence};
        for (size_t j = 0; j < report->benchmark_count; j++) {
            PhComparison *row = &report->benchmarks[j];
            if (g_str_equal(row->benchmark, finding->benchmark) && row->finding_count++ == 0)
                row->findings = &all[i];
        }
    }
}

static void add_findings(const Project *project, PhReport *report)
{
    static const PhLevel drift[] = {{0, 8, 4e6, 4e6, 2e4}, {8, POINTS, 4e6, 4.5e6, 2e4}};
    static const PhLevel bump[] = {
        {0, 10, 800, 800, 8}, {10, 16, 1000, 1000, 8}, {16, POINTS, 800, 800, 8}};
    const PhChart *bumped = new_chart(project, "wall-time", "ns", bump, 3);
    PhFinding findings[] = {
        cache_finding(project),
        new_finding(project, "b07e22", SAMPLE_WIDE_NAME, PH_STATUS_REGRESSION,
                    new_chart(project, "peak-memory", "bytes", drift, 2), 1),
        new_finding(project, "c41d90", SAMPLE_AWKWARD_NAME, PH_STATUS_REGRESSION,
                    step_chart(project, "allocations", "", POINTS - 1, 0, 3), 1),
        new_finding(project, "d5512f", "parse", PH_STATUS_REGRESSION,
                    step_chart(project, "wall-time", "ns", 30, 2e9, 2.1e9), 1),
        new_finding(project, "e9a003", "hash", PH_STATUS_REGRESSION, bumped, 1),
        new_finding(project, "f26b78", "hash", PH_STATUS_IMPROVEMENT, bumped, 2),
    };
    findings[3].accepted = true;
    findings[3].note = "The price of *strict* parsing";
    findings[4].recovered = findings[5].commit;
    findings[4].remaining_pct = 0;
    findings[3].fails = findings[4].fails = false;
    report->findings = ph_arena_take(project->arena, g_memdup2(findings, sizeof findings));
    report->finding_count = G_N_ELEMENTS(findings);
    sample_link_findings(project->arena, report);
}

static PhSide side_of(double centre, bool has_spread)
{
    if (isnan(centre))
        return (PhSide){.spread = NAN};
    return (PhSide){true, ph_number_real(centre), has_spread ? centre / 100 : NAN,
                    has_spread ? 5 : 1, has_spread ? 12 : 1};
}

static PhMetricComparison metric_of(const char *metric, const char *unit, PhStatus status,
                                    double before, double after)
{
    const bool judged = status != PH_STATUS_INCONCLUSIVE && !isnan(before + after);
    return (PhMetricComparison){.metric = metric,
                                .unit = unit,
                                .status = status,
                                .before = side_of(before, judged),
                                .after = side_of(after, judged),
                                .change_pct = before ? 100 * (after - before) / before : NAN,
                                .detectable_pct = judged ? 2.5 : NAN,
                                .noise = judged ? PH_NOISE_HISTORY : PH_NOISE_UNKNOWN};
}

static PhComparison new_comparison(const Project *project, const char *benchmark, PhStatus status,
                                   double before, double after)
{
    PhMetricComparison *metrics = ph_arena_alloc(project->arena, PhMetricComparison, 1);
    metrics[0] = metric_of("wall-time", "ns", status, before, after);
    return (PhComparison){.benchmark = benchmark,
                          .machine = "default",
                          .status = status,
                          .deciding = metrics,
                          .metrics = metrics,
                          .metric_count = 1,
                          .before = isnan(before) ? NULL : project->chain[5],
                          .after = isnan(after) ? NULL : project->chain[LAST]};
}

static PhComparison cache_comparison(const Project *project)
{
    const PhFinding finding = cache_finding(project);
    PhComparison comparison =
        new_comparison(project, "transpose", PH_STATUS_REGRESSION, 12e6, 19.32e6);
    PhMetricComparison *metrics = ph_arena_alloc(project->arena, PhMetricComparison, 3);
    metrics[0] = *comparison.deciding;
    metrics[1] = metric_of("instructions", "", PH_STATUS_UNCHANGED, 52.2e6, 51.7e6);
    metrics[2] = metric_of("cache-misses", "", PH_STATUS_CHANGED, 318e3, 538e3);
    metrics[2].is_evidence = true;
    comparison.deciding = comparison.metrics = metrics;
    comparison.metric_count = 3;
    comparison.chart = finding.chart;
    comparison.evidence = finding.evidence;
    comparison.over_budget = "wall-time 19.3 ms is over its budget of 15 ms";
    comparison.failure = "transpose: wall-time +61.0%";
    return comparison;
}

static PhReport *new_report(const Project *project, PhReportKind kind, const char *title,
                            const PhComparison *benchmarks, size_t count)
{
    PhReport *report = ph_arena_alloc(project->arena, PhReport, 1);
    *report = (PhReport){.kind = kind,
                         .title = title,
                         .from = {"v1.4", project->chain[5], 0},
                         .to = {"HEAD", project->chain[LAST], 0},
                         .machine_count = 1,
                         .summary = {.time_change_pct = 7.25,
                                     .time_name = "time",
                                     .benchmark_names = count,
                                     .hidden_pct = NAN},
                         .gate = {PH_GATE_FAILED, "transpose regressed", NULL},
                         .benchmarks = ph_arena_take(
                             project->arena, g_memdup2(benchmarks, count * sizeof *benchmarks)),
                         .benchmark_count = count,
                         .commit_url = "https://example.com/project/commit/"};
    PhSummary *summary = &report->summary;
    for (size_t i = 0; i < count; i++) {
        summary->with_status[benchmarks[i].status]++;
        summary->accepted += benchmarks[i].accepted;
        summary->over_budget += benchmarks[i].over_budget != NULL;
    }
    summary->open = summary->with_status[PH_STATUS_REGRESSION] - summary->accepted;
    summary->improvements = summary->with_status[PH_STATUS_IMPROVEMENT];
    return report;
}

static PhReport *report_of_every_status(const Project *project, PhReportKind kind,
                                        const char *title)
{
    PhComparison benchmarks[] = {
        cache_comparison(project),
        new_comparison(project, "parse", PH_STATUS_REGRESSION, 2e9, 2.1e9),
        new_comparison(project, "legacy", PH_STATUS_REMOVED, 950, NAN),
        new_comparison(project, SAMPLE_WIDE_NAME, PH_STATUS_IMPROVEMENT, 40e3, 31e3),
        new_comparison(project, SAMPLE_AWKWARD_NAME, PH_STATUS_INCONCLUSIVE, 0.31, 0.35),
        new_comparison(project, "fresh", PH_STATUS_ADDED, NAN, 5.5e6),
        new_comparison(project, "hash", PH_STATUS_UNCHANGED, 800, 804),
    };
    benchmarks[1].accepted = true;
    benchmarks[1].note = "The price of *strict* parsing";
    benchmarks[1].evidence.cause.advice = benchmarks[3].evidence.cause.advice = ADVICE;
    benchmarks[2].unjudged = "legacy is missing from HEAD";
    PhReport *report = new_report(project, kind, title, benchmarks, G_N_ELEMENTS(benchmarks));
    report->gate = (PhGate){PH_GATE_UNJUDGED, benchmarks[2].unjudged, NULL};
    return report;
}

PhReport *sample_range_report(PhArena *arena)
{
    static const PhNote notes[] = {PLAIN_NOTE("2 benchmarks have too few results to judge yet."),
                                   PLAIN_NOTE(ADVICE)};
    const Project project = new_project(arena);
    PhReport *report = report_of_every_status(&project, PH_REPORT_HISTORY, "v1.4..v1.5");
    add_findings(&project, report);
    report->to = (PhEnd){"v1.5", project.chain[LAST], 2};
    report->commit_count = POINTS - 6;
    report->summary.open = 3;
    report->summary.pending = report->summary.unconfirmed = report->summary.recovered = 1;
    report->gate.reason = report->gate.unjudged = "v1.5 has no results of its own";
    report->notes = notes;
    report->note_count = G_N_ELEMENTS(notes);
    return report;
}

PhReport *sample_comparison_report(PhArena *arena)
{
    const Project project = new_project(arena);
    return report_of_every_status(&project, PH_REPORT_COMPARISON, "HEAD against v1.4");
}

PhReport *sample_revision_report(PhArena *arena)
{
    const Project project = new_project(arena);
    const PhComparison benchmarks[] = {
        cache_comparison(&project),
        new_comparison(&project, "hash", PH_STATUS_UNCHANGED, 800, 804)};
    PhReport *report = new_report(&project, PH_REPORT_REVISION, "HEAD", benchmarks, 2);
    report->from = (PhEnd){0};
    report->findings = ph_arena_alloc(arena, PhFinding, 1);
    report->findings[0] = cache_finding(&project);
    report->finding_count = 1;
    sample_link_findings(arena, report);
    return report;
}

PhReport *sample_file_report(PhArena *arena)
{
    const Project project = new_project(arena);
    PhComparison benchmark = new_comparison(&project, "transpose", PH_STATUS_ADDED, NAN, 19.32e6);
    benchmark.after = NULL;
    benchmark.evidence.after = figures_of(true);
    PhReport *report = new_report(&project, PH_REPORT_REVISION, "transpose.txt", &benchmark, 1);
    report->from = (PhEnd){0};
    report->to = (PhEnd){"transpose.txt", NULL, 0};
    report->summary.time_change_pct = NAN;
    report->gate = (PhGate){0};
    return report;
}

static PhTimeline timeline_of(PhArena *arena, const char *machine, const PhChart *chart)
{
    PhNumber *exact = ph_arena_alloc(arena, PhNumber, chart->count);
    for (size_t i = 0; i < chart->count; i++)
        exact[i] = ph_number_real(chart->values[i]);
    return (PhTimeline){.machine = machine, .chart = *chart, .exact = exact};
}

PhHistory *sample_history(PhArena *arena)
{
    static const char *const metrics[] = {"wall-time", "instructions", "cache-misses", "ipc"};
    const Project project = new_project(arena);
    PhFinding *finding = ph_arena_alloc(arena, PhFinding, 1);
    *finding = cache_finding(&project);
    const PhFinding **findings = ph_arena_alloc(arena, const PhFinding *, 1);
    findings[0] = finding;
    PhChart young = *step_chart(&project, "wall-time", "ns", FIRST_GAP, 30e6, 30e6);
    young.count = 3;
    young.level_count = 0;
    PhTimeline *timelines = ph_arena_alloc(arena, PhTimeline, 2);
    timelines[0] = timeline_of(arena, "default", finding->chart);
    timelines[0].findings = findings;
    timelines[0].finding_count = 1;
    timelines[1] = timeline_of(arena, "arm <64>", &young);
    PhHistory *history = ph_arena_alloc(arena, PhHistory, 1);
    *history = (PhHistory){"transpose",
                           timelines,
                           2,
                           metrics,
                           G_N_ELEMENTS(metrics),
                           "https://example.com/project/commit/"};
    return history;
}

const PhListing *sample_listings(size_t *count)
{
    static const PhColumn columns[] = {{"benchmark", PH_CELL_TEXT},
                                       {"last_commit", PH_CELL_COMMIT},
                                       {"runs", PH_CELL_COUNT},
                                       {"date", PH_CELL_DATE},
                                       {"value", PH_CELL_VALUE}};
    static const PhCell cells[] = {
        {SAMPLE_WIDE_NAME},
        {"0123456789abcdef0123456789abcdef01234567"},
        {NULL, {true, {1200}}},
        {NULL, {true, {FIRST_DATE}}},
        {"", {true, {INT64_MAX}}},
        {SAMPLE_AWKWARD_NAME},
        {NULL},
        {NULL, {true, {3}}},
        {NULL, {true, {PH_NO_DATE}}},
        {"ns", {false, {.real = 0.31}}},
    };
    static const PhListing listings[] = {{"benchmarks", columns, G_N_ELEMENTS(columns), cells, 2},
                                         {"excluded_runs", columns, 1, NULL, 0}};
    *count = G_N_ELEMENTS(listings);
    return listings;
}

PhRun *sample_run(void)
{
    PhRun *run = ph_run_new();
    run->benchmark = ph_run_keep(run, "=parse, \"fast\"");
    run->commit = ph_run_keep(run, "0123456789abcdef0123456789abcdef01234567");
    run->subject = ph_run_keep(run, " Indented");
    run->branch = ph_run_keep(run, "main");
    run->machine = ph_run_keep(run, "default");
    run->cpu = ph_run_keep(run, "Example CPU");
    run->batch = ph_run_keep(run, "b1");
    run->id = ph_run_keep(run, "r1");
    run->excluded = ph_run_keep(run, "noisy neighbour");
    run->date = FIRST_DATE;
    run->repeats = 5;
    ph_run_set(run, "cycles", ph_number_whole(INT64_MAX), NULL)->running = 0.5;
    PhValue *score = ph_run_set(run, "score", ph_number_real(-0.25), "points");
    score->direction = PH_DIRECTION_HIGHER;
    score->deviation = 0.125;
    score->setup = "seed=1";
    return run;
}
