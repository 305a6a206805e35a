/* A report while it is being put together: a question is judged, then explained and laid out. */
#pragma once

#include "perfhist/judge.h"
#include "perfhist/report.h"

typedef struct {
    const PhRequest *request;
    PhArena *arena;
    PhGraph *graph;             /* NULL without a store */
    const GArray *acceptances;  /* PhDecision; NULL without a store */
    PhExperiments *experiments; /* NULL without a store */
    PhJudge *judge;

    /* The question sets these. */
    PhReport report;          /* its kind, scope, title, ends and count of commits */
    const PhResults *results; /* of the newer end */
    size_t start;             /* the first position that the question is about */
    PhJudgement judgement;
    bool ends_at_branch;  /* it is a range up to the tip that `accept COMMIT` looks at */
    const char *unjudged; /* why no gate can pass, whatever the results; or NULL */

    GPtrArray *notes;
    GHashTable *charts; /* PhChart, by series */
} PhBuilder;

/* build.c */

/* Starts the read. The builder belongs to the arena. */
PhBuilder *ph_builder_begin(const PhRequest *request, PhArena *arena, GError **error);
bool ph_builder_end_read(PhBuilder *builder, GError **error);
/* Gates, explains and lays out the judgement, and ends the read. */
PhReport *ph_builder_finish(PhBuilder *builder, GError **error);

/* An end of the report. It notes any doubt about the revision. */
PhEnd ph_builder_end(PhBuilder *builder, const PhRevision *revision);
/* The machines that the request selects at any of the nodes, by name. A node may be NULL. */
GPtrArray *ph_machines_at(PhBuilder *builder, PhNode *const *nodes, size_t count, GError **error);
/* Loads with the baseline that the tests need, and notes any gaps. */
const PhResults *ph_builder_load(PhBuilder *builder, const PhLoad *load, GError **error);
/* The older side among the results that were loaded, or else loaded on its own as they were. */
bool ph_find_older_side(PhBuilder *builder, const PhRevision *revision, const PhLoad *newer,
                        PhResultsAt *side, GError **error);

/* The questions: range.c, commit.c and compare.c */

/* `benchmark` selects one, or is NULL. */
bool ph_ask_range(PhBuilder *builder, const PhRangeNames *names, const char *benchmark,
                  PhDetail detail, GError **error);
bool ph_ask_commit(PhBuilder *builder, const PhRevision *revision, const char *benchmark,
                   GError **error);
bool ph_ask_revisions(PhBuilder *builder, const PhRevision *before, const PhRevision *after,
                      GError **error);

/* experiment.c */

/* The stored PhRounds on the two commits that a range names, measured or not. */
GArray *ph_rounds_between(PhBuilder *builder, const PhRange *range);
/* A comparison that rests on the rounds alone. The ends of the range may lack chains. */
bool ph_ask_rounds(PhBuilder *builder, const PhRange *range, const GArray *rounds, GError **error);
/* Adds them to a comparison of results, in place of whatever it says of their benchmarks. */
bool ph_add_rounds(PhBuilder *builder, const PhRange *range, GArray *rounds, GError **error);

/* find_change.c */

#define PH_SHORTEST_ID_PREFIX 4 /* as in git */

/* A change that a user named. */
typedef struct {
    const char *name;
    const PhChange *change; /* NULL until it is found */
} PhNamedChange;

/* Among the changes of the question that was asked, by id, its start or a former one; or NULL. */
const PhChange *ph_find_listed_change(const PhBuilder *builder, const char *id);
/* Finds those that are still to be found in any other question, and asks it. */
bool ph_trace_changes(PhBuilder *builder, PhNamedChange *named, size_t count, GError **error);

/* order.c */

/* Sorts PhChange and PhComparedPair, worst first. */
void ph_sort_changes(GPtrArray *changes);
void ph_sort_pairs(GPtrArray *pairs);

/* summary.c */

PhSummary ph_summarise(PhReportKind kind, const PhJudgement *judgement);

/* events.c */

/* Changes that began at the same commits. */
typedef struct {
    PhCommitSpan place;
    GPtrArray *changes; /* PhChange, in the order given */
} PhChangeGroup;

/* Gives PhChangeGroup, in the order of their first changes. Every change must have an id. */
GPtrArray *ph_group_changes(PhArena *arena, const GPtrArray *changes);

/* evidence.c */

/* Gives a change its chart, figures, cause, functions and suspects. */
bool ph_explain_change(PhBuilder *builder, PhChange *change, GError **error);
/* Explains all of the judgement. */
bool ph_explain_judgement(PhBuilder *builder, GError **error);

/* suspects.c */

bool ph_list_suspects(PhBuilder *builder, PhChange *change, GError **error);
/* Lists the commits that all of a group's changes suspect, newest first. */
void ph_list_group_suspects(const PhBuilder *builder, const PhChangeGroup *group,
                            PhEvidence *evidence);

/* chart.c */

/* The series from point `first` on, with its levels if they were fitted. */
PhChart ph_chart_from(const PhBuilder *builder, const PhSeries *series, size_t first);
/* Where the question's part of a series starts, with some history before it. */
size_t ph_first_charted(const PhBuilder *builder, const PhSeries *series);
/* That part. NULL for a file's. */
const PhChart *ph_chart_of(PhBuilder *builder, const PhSeries *series);
/* Puts the change's finding on a chart of its series. */
void ph_place_on_chart(PhChange *change, const PhChart *chart);
/* Gives a finding that an experiment made a chart of its two sides. */
void ph_chart_experiment(PhArena *arena, PhFinding *finding);

/* explore.c */

/* Gives the report, once it is laid out, the histories that the request wants. */
void ph_add_histories(PhBuilder *builder);

/* notes.c */

/* Adds a note to the report, once. It may quote one command of perfhist, in backticks. */
void ph_note(PhBuilder *builder, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ph_add_notes(PhBuilder *builder);
const PhNote *ph_lay_out_notes(const PhBuilder *builder, size_t *count);

/* trailers.c */

/* Warns of each Perfhist-Accept line that cannot be read or matches nothing. */
bool ph_check_trailers(const PhBuilder *builder, GError **error);
void ph_suggest_trailers(PhBuilder *builder);

/* statistics_notes.c */

void ph_note_statistics(PhBuilder *builder);

/* shifts.c */

void ph_note_shifts(PhBuilder *builder);
