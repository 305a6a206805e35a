/*
 * What analysis finds and renderers show: plain structs, owned by an arena, with every decision
 * made and every list in the order to show it. A number that is not known is NaN. Any string may
 * hold users' text; all are valid UTF-8.
 */
#pragma once

#include "perfhist/detect.h"
#include "perfhist/figures.h"
#include "perfhist/number.h"

#define PH_DEFAULT_MACHINE "default"

/* Worst first. */
typedef enum {
    PH_STATUS_REGRESSION,
    PH_STATUS_REMOVED,
    PH_STATUS_CHANGED, /* moved, in a metric with no direction or one that is only evidence */
    PH_STATUS_IMPROVEMENT,
    PH_STATUS_INCONCLUSIVE, /* no way to know the noise */
    PH_STATUS_ADDED,
    PH_STATUS_UNCHANGED,
    PH_STATUS_COUNT,
} PhStatus;

typedef enum {
    PH_CAUSE_UNKNOWN,
    PH_CAUSE_MORE_WORK,
    PH_CAUSE_LESS_WORK,
    PH_CAUSE_CACHE_MISSES,
    PH_CAUSE_BRANCH_MISSES,
    PH_CAUSE_FRONTEND,
    PH_CAUSE_STALLS,
    PH_CAUSE_WAITING,
    PH_CAUSE_CLOCK_SPEED,
} PhCauseKind;

/* A regression, an improvement or a change without a direction. */
bool ph_status_has_moved(PhStatus status);

/* The words that scripts see: "regression", "cache-misses", "history", "step". */
const char *ph_status_name(PhStatus status);
const char *ph_cause_name(PhCauseKind cause);
const char *ph_noise_source_name(PhNoiseSource source);
const char *ph_change_kind_name(PhChangeKind kind);

typedef struct {
    const char *id;       /* git's full id, or a label */
    const char *short_id; /* to show */
    const char *subject;  /* or NULL */
    int64_t date;         /* or PH_NO_DATE */
    const char *const *tags;
    size_t tag_count;
    bool linkable;      /* a git id, which a forge would know */
    const char *author; /* or NULL */
} PhCommit;

/* One series over time. Point i is values[i], measured at line[positions[i]]. */
typedef struct {
    const char *metric;
    const char *unit;
    const double *values;
    const uint32_t *positions;
    size_t count;
    const PhCommit *const *chain; /* oldest first, with the unmeasured commits between */
    const PhLevel *levels;        /* may be none */
    size_t level_count;
    /* The values without the noise that a run's benchmarks share, which the levels fit; or NULL. */
    const double *adjusted;
} PhChart;

/* One factor's part in a change of time. The parts of a cause add up to the change. */
typedef struct {
    const char *name;  /* for scripts: "waiting", "clock-speed", "instructions", "cpi" */
    const char *title; /* for people */
    double share;      /* of the change, adding up to 1; negative where it pulled the other way */
} PhFactor;

typedef struct {
    PhCauseKind kind;
    const char *explanation; /* "61% slower with the same instructions; IPC 1.45 to 0.90" */
    const char *caveat;      /* why the evidence is weak; or NULL */
    const char *advice;      /* which events would tell more; or NULL */
    const char *counter;     /* the metric that shows the cause, for profiles; or NULL */
    const PhFactor *factors;
    size_t factor_count;
    const PhFigureInfo *category; /* the deepest top-down figure that is to blame; or NULL */
    bool is_telling; /* it says more than the size of the change, which is shown anyway */
} PhCause;

typedef struct {
    int line;
    double before, after;
} PhLineChange;

typedef struct {
    const char *function;
    const char *file; /* "" if unknown */
    double before, after;
    double share;              /* of the metric's whole change */
    bool appeared, vanished;   /* inlining moves cost without adding any */
    const PhLineChange *lines; /* the hottest changed lines */
    size_t line_count;
    double hidden;       /* the most that a side can have cost which is NaN, as it was trimmed */
    const char *inlined; /* the other source function that holds those lines; or NULL */
    const struct PhFunctionLines *detail; /* private to the explain module */
} PhFunctionChange;

/* The few functions that account for the change in one metric. */
typedef struct {
    const char *metric;
    const char *unit;
    bool sampled; /* the counts are estimates */
    const PhFunctionChange *functions;
    size_t function_count;
} PhAttribution;

typedef struct {
    const PhCommit *commit;
    const char *lead; /* why it comes first: "changed transpose in matrix.c"; or NULL */
    double score;     /* the weight of all its leads; 0 without any */
} PhSuspect;

/* A metric that at least one side has. */
typedef struct {
    const char *metric;
    const char *unit;
    double before, after;
    double change_pct; /* NaN from zero, or where a side lacks it */
} PhCounterChange;

/* Why something moved, and where to look. Findings and comparisons both have it. */
typedef struct {
    PhFigures before, after; /* a side that is missing has none */
    bool has_multiples;
    PhMultiples multiples;
    const PhCounterChange *counters;
    size_t counter_count;
    PhCause cause; /* without an explanation unless something moved */
    const PhAttribution *attributions;
    size_t attribution_count;
    PhSuspect *suspects; /* leads first, then newest first; at most PH_MAX_SUSPECTS */
    size_t suspect_count;
    size_t suspects_shown; /* the first few, which are worth reading */
    size_t suspect_total;  /* commits between the measurements, listed or not */
    bool has_gap; /* shallow clones left commits between them unknown, which are suspects too */
    const PhCommit *latest;  /* the newest suspect; or NULL */
    const char *bisect;      /* "git bisect start BAD GOOD" where there are several; or NULL */
    const PhCommit *base;    /* the measured commit that the suspects follow; or NULL */
    bool only_documentation; /* no other file differs, so the toolchain or runner is likely */
} PhEvidence;

#define PH_MAX_SUSPECTS 250

/* How much a report tells of a finding or a benchmark. A format that can fold may hold more. */
typedef enum { PH_SHOWN_IN_FULL, PH_SHOWN_BRIEFLY, PH_ONLY_COUNTED } PhProminence;

/* What an experiment said of a finding. */
typedef enum { PH_UNTESTED, PH_REPRODUCED, PH_NOT_REPRODUCED } PhVerification;

/* An experiment's confidence interval for a change. */
typedef struct {
    size_t rounds;            /* 0 where there was no experiment */
    double low_pct, high_pct; /* `high_pct` is infinite where the rounds were too few to tell */
    double change_pct;        /* the estimate */
    const char *metric;
} PhInterval;

/* A change that the history has between the two sides of a comparison. */
typedef struct {
    PhChangeKind kind;
    PhStatus status;
    double before, after, change_pct;  /* as in a finding */
    const PhCommit *previous, *commit; /* likewise */
    bool is_pinned;                    /* `commit` is its only suspect */
} PhHistoryStep;

typedef struct {
    const char *id;
    const char *benchmark;
    const char *machine;
    const char *family;
    PhChangeKind kind;
    PhStatus status; /* regression, improvement or changed */
    bool confirmed;
    const char *metric; /* the one that decided */
    const char *unit;
    double before, after;
    double change_pct;         /* NaN from zero */
    const PhCommit *previous;  /* the last before a step; a drift's start */
    const PhCommit *commit;    /* the first after a step; a drift's end */
    const PhCommit *recovered; /* where a regression went away; or NULL */
    bool accepted;
    const char *note;             /* given when it was accepted; or NULL */
    const PhChart *chart;         /* of the deciding metric */
    size_t previous_point, point; /* `previous` and `commit` in the chart */
    PhEvidence evidence;
    const PhCommit *earliest, *latest; /* where a step may have begun, with 95% confidence */
    double remaining_pct;              /* how much of a regression is left at the report's end */
    const PhCommit *ends_improvement;  /* where a brief one began that this only ends; or NULL */
    bool retired;                      /* its benchmark is no longer measured */
    bool same_build;                   /* its two sides' artifacts are byte-identical */
    bool fails;                        /* it is open, and sure enough to fail a gate */
    PhVerification verified;
    PhInterval interval;
    PhProminence prominence;
    const PhHistoryStep *steps; /* that make up a comparison with no main one; largest first */
    size_t step_count, steps_shown;
} PhFinding;

/* A regression that is not recovered, accepted, retired, or refuted by an experiment or a build. */
bool ph_finding_is_open(const PhFinding *finding);

/* The findings that began at one commit, in any benchmarks and on any machines. */
typedef struct {
    const PhCommit *previous, *commit;
    const PhFinding *const *findings; /* worst first; at least one */
    size_t finding_count;
    PhEvidence evidence; /* only the suspects: the commits that every finding suspects */
} PhEvent;

typedef struct {
    bool present;
    PhNumber centre;
    double spread;  /* one standard deviation */
    size_t runs;    /* on this side itself */
    size_t results; /* batches that the centre stands on, with those of earlier commits */
} PhSide;

typedef struct {
    const char *metric;
    const char *unit;
    PhStatus status;
    bool is_evidence; /* it explains, and never decides the benchmark's status */
    PhSide before, after;
    double change_pct;     /* NaN from zero, or where a side is missing */
    double detectable_pct; /* the smallest change that would have been reported */
    PhNoiseSource noise;
    PhInterval interval;
} PhMetricComparison;

/* One benchmark on one machine: the newer side against the older. */
typedef struct {
    const char *benchmark;
    const char *machine;
    PhStatus status;                    /* the worst of its families' */
    const PhMetricComparison *deciding; /* among `metrics`; never NULL */
    const PhMetricComparison *metrics;  /* costs first */
    size_t metric_count;
    const PhCommit *before, *after; /* where each side was measured; NULL if missing or a file */
    bool accepted;                  /* a regression that accepted findings account for */
    const char *note;               /* theirs; or NULL */
    const PhChart *chart;           /* of the deciding metric, with both sides; or NULL */
    PhEvidence evidence;
    const char *over_budget; /* "wall-time 23.1 ms is over its budget of 20 ms"; or NULL */
    const char *failure;     /* why --check exits 1 on its account; or NULL */
    const char *unjudged;    /* why --check exits 2 on its account; or NULL */
    const char *id;          /* of the finding that fails it, or that was accepted; or NULL */
    const PhFinding *const *findings; /* all that the report has of it, worst first */
    size_t finding_count;
    PhProminence prominence;
} PhComparison;

/* One end of a report. */
typedef struct {
    const char *name;       /* as the user gave it: a revision, benchmark or file; NULL if open */
    const PhCommit *commit; /* whose results are used; or NULL */
    size_t distance;        /* commits back from `name`, where an ancestor stands in; else 0 */
} PhEnd;

/* The answer that every format leads with. */
typedef struct {
    /* Of findings in a PH_REPORT_HISTORY, else of benchmarks. */
    size_t open;        /* regressions that are neither recovered nor accepted */
    size_t unconfirmed; /* among the open ones */
    size_t recovered, accepted, improvements, changed;
    size_t pending; /* findings that are open, but too uncertain to fail a gate */
    size_t open_benchmarks, open_machines; /* that the open ones are in */
    size_t benchmark_names;                /* each counted once, on however many machines */
    /* Of benchmarks, once for each machine. */
    size_t with_status[PH_STATUS_COUNT];
    size_t over_budget;
    size_t noisy;      /* unchanged, but with noise that would hide a large change */
    double hidden_pct; /* each of those would hide a change under this; NaN if there are none */
    double time_change_pct; /* from the geometric mean of the benchmarks' ratios of time */
    const char *time_name;  /* what that is a change of: "time", or a count that stands for it */
} PhSummary;

typedef enum { PH_GATE_PASSED, PH_GATE_FAILED, PH_GATE_UNJUDGED } PhGateStatus;

/* What --check says. The status is the exit status. */
typedef struct {
    PhGateStatus status;
    const char *reason;              /* one line; NULL if passed */
    const char *unjudged;            /* a reason for status 2 that is no one benchmark's; or NULL */
    const char *const *accept_lines; /* for a commit message to accept the regressions */
    size_t accept_line_count;
} PhGate;

typedef enum {
    PH_REPORT_HISTORY,    /* report, report A..B: the findings lead */
    PH_REPORT_REVISION,   /* report REV, report NAME: every benchmark with its figures */
    PH_REPORT_COMPARISON, /* compare: the benchmarks that moved lead */
} PhReportKind;

/* The report as a whole. */
typedef enum {
    PH_ANSWER_GOOD,
    PH_ANSWER_DOUBTFUL, /* nothing fails, but something is unconfirmed, missing or too noisy */
    PH_ANSWER_BAD,
    PH_ANSWER_NOTHING_JUDGED,
    PH_ANSWER_VALUES_ONLY, /* there is nothing earlier to judge against, as for a lone file */
} PhAnswer;

/* A sentence that is said once, around the command that it quotes. */
typedef struct {
    const char *text;                  /* all of it, with the command in backticks */
    const char *start, *command, *end; /* `command` may be NULL */
} PhNote;

/* Which findings were asked for. */
typedef enum { PH_SCOPE_ALL, PH_SCOPE_NEW, PH_SCOPE_ONE_FINDING } PhReportScope;

typedef struct PhHistory PhHistory;

typedef struct {
    PhReportKind kind;
    PhReportScope scope;
    bool is_partial;        /* the followed branch's whole report may show an event otherwise */
    bool compares_machines; /* the sides are two machines at one commit */
    const char *title;      /* "v1.4..v1.5", "HEAD against v1.0" */
    PhEnd from, to;
    size_t commit_count;  /* measured commits that a history covers */
    size_t machine_count; /* with just one, its name need not be shown */
    PhSummary summary;
    PhAnswer answer;
    PhGate gate;
    PhFinding *findings; /* worst first: failing, open, changed, accepted, ..., improvements */
    size_t finding_count;
    PhEvent *events; /* worst first; each finding is in one */
    size_t event_count;
    PhComparison *benchmarks; /* worst first */
    size_t benchmark_count;
    const PhNote *notes; /* such as a machine-wide shift, what to record next */
    size_t note_count;
    const char *commit_url; /* an http(s) address to which a commit's id is appended; or NULL */
    /*
     * Where they were asked for: every benchmark's series of every metric, for a reader to explore.
     * No chart is empty, and the positions of one benchmark's charts are on one line.
     */
    const PhHistory *histories;
    size_t history_count;
    const char *histories_left_out; /* a sentence, where they lack results; or NULL */
} PhReport;

/* One metric of one benchmark on one machine over time. */
typedef struct {
    const char *machine;
    PhChart chart;
    const PhNumber *exact;            /* each point's value, not rounded to a double */
    const PhFinding *const *findings; /* of the benchmark, that this metric decided */
    size_t finding_count;
} PhTimeline;

struct PhHistory {
    const char *benchmark;
    const PhTimeline *timelines;
    size_t timeline_count;
    const char *const *metrics; /* every metric and figure that could be asked for */
    size_t metric_count;
    const char *commit_url;
};

typedef enum {
    PH_CELL_TEXT,
    PH_CELL_COMMIT, /* text that people see shortened, if it is a git id */
    PH_CELL_COUNT,
    PH_CELL_DATE,
    PH_CELL_VALUE, /* a number and its unit; JSON and CSV add a `unit` beside it */
} PhCellKind;

typedef struct {
    const char *key; /* for scripts, and with spaces for '_' the heading */
    PhCellKind kind;
} PhColumn;

typedef struct {
    const char *text; /* NULL for none; of a value, its unit */
    PhNumber number;  /* a count, date or value */
} PhCell;

/* A plain table: what `list` and `ingest --dry-run` show. */
typedef struct {
    const char *key; /* for scripts, and the title: "benchmarks" */
    const PhColumn *columns;
    size_t column_count;
    const PhCell *cells; /* row after row */
    size_t row_count;
} PhListing;
