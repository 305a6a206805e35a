/*
 * The database. Every call but opening happens inside a transaction; freeing the store rolls back
 * one that is still open. Names of benchmarks and machines are the current ones, after renames.
 * Strings that the store returns live as long as it does, unless they are lent to a callback.
 *
 * Everything stored has an id that is the same in every database, and every conflict has a rule
 * that ignores the order of arrival. That is what lets databases be merged in any order.
 */
#pragma once

#include "perfhist/arena.h"
#include "perfhist/error.h"
#include "perfhist/results.h"
#include "perfhist/run.h"

typedef struct PhStore PhStore;

typedef enum {
    PH_OPEN_READ,   /* never changes the file; an older format is upgraded in a private copy */
    PH_OPEN_WRITE,  /* upgrades an older format */
    PH_OPEN_CREATE, /* the same, and makes the file if there is none */
} PhOpenMode;

PhStore *ph_store_open(const char *path, PhOpenMode mode, GError **error);
/* Whether it could be opened for reading, without the cost of upgrading a copy. */
bool ph_store_check(const char *path, GError **error);
/* A database in memory, from a file's bytes, checked for damage. `name` is for messages. */
PhStore *ph_store_open_bytes(const char *name, GBytes *contents, GError **error);
void ph_store_free(PhStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhStore, ph_store_free)

bool ph_store_was_created(const PhStore *store);
/* The first call reads every page, so it is slow on a large file. Opening checks a small one. */
bool ph_store_verify(PhStore *store, GError **error);
int ph_store_format_version(void);
const char *ph_store_sqlite_version(void);

/* A reader keeps writers from committing, so end a read before any long work. */
bool ph_store_begin_read(PhStore *store, GError **error);
bool ph_store_begin_write(PhStore *store, GError **error);
bool ph_store_end(PhStore *store, GError **error);
/* Undoes the open transaction, if there is one. */
void ph_store_rollback(PhStore *store);

/* Commits, branches and tags */

typedef struct {
    const char *id;      /* NULL where a search found none */
    const char *parent;  /* or NULL */
    const char *subject; /* or NULL */
    int64_t date;
    int64_t arrival; /* orders commits of one date */
    bool in_git;     /* git gave the parent and the date */
    /* Each is NULL where there is none, or git has not been asked. */
    const char *author;
    const char *acceptances; /* as in PhGitCommit, with those of the commits that it merged */
    bool is_complete;        /* no clone could tell more */
} PhStoredCommit;

/* The time in microseconds, later at each call. */
int64_t ph_store_moment(PhStore *store);

/* Adds it or improves on what is known: git's word wins, else the earlier date. */
bool ph_store_put_commit(PhStore *store, const PhStoredCommit *commit, GError **error);
bool ph_store_get_commit(PhStore *store, const char *id, PhStoredCommit *commit, GError **error);
/* The branch's newest measured commit that is older than `commit`, by date and arrival. */
bool ph_store_commit_before(PhStore *store, const char *branch, const PhStoredCommit *commit,
                            PhStoredCommit *before, GError **error);
/* Of the measured commits; INT64_MAX if there are none. */
bool ph_store_oldest_date(PhStore *store, int64_t *date, GError **error);

/* An `id` of NULL deletes the tag. */
bool ph_store_put_tag(PhStore *store, const char *name, const char *id, GError **error);
/* Tags' names to commits' ids. */
GHashTable *ph_store_tags(PhStore *store, GError **error);
bool ph_store_put_tip(PhStore *store, const char *branch, const char *id, GError **error);
/* Notes that the commit was measured on the branch. */
bool ph_store_put_on_branch(PhStore *store, const char *branch, const char *id, GError **error);

/* The measured commits of a branch, and the branches that a commit was measured on. */
GPtrArray *ph_store_commits_on(PhStore *store, const char *branch, GError **error);
GPtrArray *ph_store_branches_at(PhStore *store, const char *commit, GError **error);
/* At most two commits whose ids start so. */
GPtrArray *ph_store_commits_with_prefix(PhStore *store, const char *prefix, GError **error);
/* Parents that git has not described, of commits no older than `since`, or any result if NULL. */
GPtrArray *ph_store_missing_parents(PhStore *store, const char *since, GError **error);
/* The commits of which git may know more, labels included. */
GPtrArray *ph_store_incomplete_commits(PhStore *store, GError **error);
/* The machines with runs at a commit that are not excluded. */
GPtrArray *ph_store_machines_at(PhStore *store, const char *commit, GError **error);

/* In each of these, the result is NULL where there is none. */
bool ph_store_tip(PhStore *store, const char *branch, const char **id, GError **error);
/* The last commit by date that has the benchmark. */
bool ph_store_newest_with(PhStore *store, const char *benchmark, const char **id, GError **error);
/* The machine's last CPU model, unless it has ever had `cpu`. */
bool ph_store_other_cpu(PhStore *store, const char *machine, const char *cpu, const char **other,
                        GError **error);

typedef enum {
    PH_NAMES_BENCHMARKS,
    PH_NAMES_MACHINES,
    PH_NAMES_METRICS,
    PH_NAMES_UNITLESS_METRICS, /* that have never had a unit */
    PH_NAMES_BRANCHES,
    PH_NAMES_LABELS, /* commits that git has not described */
} PhNames;

/* All the names of one kind, sorted. */
GPtrArray *ph_store_names(PhStore *store, PhNames which, GError **error);

/* Runs */

/* PhRun.unsupported from the machine's newest batch that states it; NULL if none does. */
bool ph_store_unsupported(PhStore *store, const char *machine, char **events, GError **error);

/* Which runs are meant. A field that is NULL leaves none out. */
typedef struct {
    const char *commit;
    const char *machine;
    const char *benchmark;     /* exactly this one */
    const char *const *globs;  /* a benchmark that matches any of them; ends in NULL */
    const int64_t *older_than; /* a date */
} PhFilter;

bool ph_filter_has_benchmark(const PhFilter *filter, const char *benchmark);

/* Where a run's batch came from. */
typedef struct {
    int64_t ingested;  /* in microseconds */
    const char *files; /* or NULL */
    const char *job;   /* or NULL */
} PhOrigin;

typedef bool (*PhStoredRunFunc)(const PhRun *run, const PhOrigin *origin, void *data,
                                GError **error);

typedef enum {
    PH_READ_VALUES = 0,
    PH_READ_PROFILES = 1 << 0,
    PH_READ_EXCLUDED = 1 << 1, /* excluded runs too */
    PH_READ_IN_ORDER = 1 << 2, /* alike in every copy of the data; with ids */
    PH_READ_BARE = 1 << 3,     /* quicker, without the runs' own dates, repeats and deviations */
} PhReadFlags;

/*
 * Reads the filter's commit by an index; without one, every commit, oldest first. Within a commit,
 * a batch's runs come together, and batches are in order of their stated date, else their arrival.
 * The runs of experiments are left out.
 */
bool ph_store_read_runs(PhStore *store, const PhFilter *filter, PhReadFlags flags,
                        PhStoredRunFunc func, void *data, GError **error);

/* Adds runs. What repeats an earlier input is left out when the writer finishes. */
typedef struct PhWriter PhWriter;

typedef struct {
    size_t runs, values; /* that were new */
    size_t known_runs;   /* that were stored already */
} PhWritten;

/* `job` names the CI job, or is NULL. */
PhWriter *ph_writer_new(PhStore *store, const char *job);
void ph_writer_free(PhWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhWriter, ph_writer_free)

/* The runs that are added next come from this input. */
void ph_writer_start_input(PhWriter *writer, const char *name);
/* The run names its benchmark, machine and branch, and a stored commit. */
bool ph_writer_add(PhWriter *writer, const PhRun *run, GError **error);
bool ph_writer_finish(PhWriter *writer, PhWritten *written, GError **error);

typedef struct {
    size_t runs, commits, benchmarks, machines;
} PhRemoval;

/* These two take in the runs of experiments. After removing, the caller chooses the tips. */
bool ph_store_count_removal(PhStore *store, const PhFilter *filter, PhRemoval *removal,
                            GError **error);
bool ph_store_remove(PhStore *store, const PhFilter *filter, GError **error);

/*
 * Completes the starts of runs' and batches' ids. For each of `prefixes`, which ends in NULL, the
 * result has the one id that starts so, or "" if several do, or NULL if none does.
 */
GPtrArray *ph_store_complete_ids(PhStore *store, const char *const *prefixes, GError **error);

/* Experiments and builds */

/* Two commits' builds, run in alternating rounds. Its runs are no points of the history. */
typedef struct {
    int64_t id, moment;         /* set when it is stored */
    const char *before, *after; /* stored commits */
    /* The commits of the experiment that this step of a bisection narrows, or NULL. */
    const char *outer_before, *outer_after;
    const char *machine;
    const char *cpu;    /* or NULL */
    size_t comparisons; /* that share one significance level */
    GPtrArray *runs[2]; /* PhRun, of `before` and of `after`, in the order that they ran */
} PhStoredExperiment;

bool ph_store_put_experiment(PhStore *store, PhStoredExperiment *experiment, GError **error);
/* PhStoredExperiment without runs, oldest first. One with an excluded side is left out. */
GArray *ph_store_experiments(PhStore *store, GError **error);
/* Fills `runs`, with profiles. The caller frees the two arrays, which own their runs. */
bool ph_store_experiment_runs(PhStore *store, PhStoredExperiment *experiment, GError **error);

/* The newest attempt to build a commit, which need not be stored, on a machine. */
typedef struct {
    const char *commit, *machine;
    const char *id;      /* a digest of the artifacts, or NULL */
    const char *command; /* that built it, or NULL */
    const char *failure; /* what went wrong; NULL if it was built */
} PhStoredBuild;

bool ph_store_put_build(PhStore *store, const PhStoredBuild *build, GError **error);
/* PhStoredBuild, one for each commit and machine. `machine` may be NULL. */
GArray *ph_store_builds(PhStore *store, const char *machine, GError **error);

/* Triage */

typedef enum {
    PH_DECISION_ACCEPT,
    PH_DECISION_EXCLUDE,
    PH_DECISION_RENAME_BENCHMARK,
    PH_DECISION_RENAME_MACHINE,
} PhDecisionKind;

typedef struct {
    PhDecisionKind kind;
    const char *target;  /* a finding's, run's or batch's id, or the old name */
    const char *outcome; /* the note, the reason or the new name; NULL undoes */
    /* The finding that is accepted: */
    const char *machine, *benchmark, *family, *commit, *metric;
    double before, after;
    const char *previous; /* the commit that the change is measured from; or NULL */
    /* Only on reading: */
    int64_t decided;                           /* in microseconds */
    const char *machine_then, *benchmark_then; /* before any later rename */
} PhDecision;

/* In a transaction of its own. */
bool ph_store_decide(PhStore *store, const PhDecision *decisions, size_t count, GError **error);
/* Those in force (PhDecision), oldest first. */
GArray *ph_store_decisions(PhStore *store, PhDecisionKind kind, GError **error);
/* Where the renames lead. */
const char *ph_store_current_machine(const PhStore *store, const char *name);
/* Whether the glob matches a name that meant this benchmark at that moment, in microseconds. */
bool ph_store_benchmark_matched(const PhStore *store, const char *benchmark, const char *glob,
                                int64_t moment);
/* Counts the commits at which a rename would pool the results of its two names. */
bool ph_store_rename_overlap(PhStore *store, const PhDecision *rename, int64_t *commits,
                             GError **error);

/* Merging and sharing */

/* Copies in all that these databases hold. `paths` ends in NULL. The caller chooses the tips. */
bool ph_store_merge(PhStore *store, const char *const *paths, PhWritten *written, GError **error);

/* What a git remote is known to hold. Changes to it last only if they are saved, inside a write. */
typedef struct PhShared PhShared;

PhShared *ph_shared_load(PhStore *store, const char *remote, GError **error);
void ph_shared_free(PhShared *shared);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhShared, ph_shared_free)

/* `id` is one of the remote's git commits. */
bool ph_shared_has(PhShared *shared, const char *id);
void ph_shared_add(PhShared *shared, const char *id);
void ph_shared_forget(PhShared *shared);
bool ph_shared_save(PhShared *shared, GError **error);

/* A merge in steps. With `shared` it is a pull, which does not bring back what was removed. */
typedef struct PhMerge PhMerge;

PhMerge *ph_merge_new(PhStore *store, PhShared *shared, GError **error);
void ph_merge_free(PhMerge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhMerge, ph_merge_free)

/* All that a pack holds is added to `shared`. */
bool ph_merge_add(PhMerge *merge, PhStore *source, bool is_pack, GError **error);
bool ph_merge_finish(PhMerge *merge, PhWritten *written, GError **error);

/* Triage is always packed. */
typedef struct {
    const char *machine; /* whose results are packed, or NULL */
    bool is_whole;       /* at least one pack is made, and no machine means all of them */
} PhPackSelection;

typedef struct {
    size_t packs, runs, decisions;
} PhPacked;

/* A pack is the bytes of a small database. */
typedef bool (*PhPackFunc)(GBytes *pack, void *data, GError **error);

/* Packs what `shared` lacks, and adds it there. */
bool ph_store_pack(PhStore *store, PhShared *shared, const PhPackSelection *selection,
                   PhPackFunc func, void *data, PhPacked *packed, GError **error);

/* Listings */

/* At most `limit` rows, the newest where they have a date; 0 is no limit. */
bool ph_store_list(PhStore *store, const char *key, const PhFilter *filter, size_t limit,
                   PhArena *arena, PhListing *listing, GError **error);
