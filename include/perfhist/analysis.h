/*
 * Answers to users' questions, from the store, git, the detector and the metrics engine. A result
 * belongs to the arena, and borrows strings from the store and the request. No transaction is open
 * before or after a call that succeeds.
 */
#pragma once

#include "perfhist/git.h"
#include "perfhist/rules.h"
#include "perfhist/store.h"

#define PH_DEFAULT_BRANCH "main"

/* Where a command works, and what it was asked. A name that is not given is NULL. */
typedef struct {
    PhStore *store; /* NULL to analyse files alone */
    PhGit *git;     /* NULL outside a repository */
    const PhWarnings *warnings;

    const char *branch;         /* to follow or to ingest into */
    const char *current_branch; /* checked out, or being built */
    const char *base_branch;    /* that the pull request being built is for */
    const char *main_branch;

    const char *machine;
    const char *const *benchmarks; /* globs, ending in NULL */
    const char *cpu;               /* the model, for top-down formulas, over the batch's own */
    const char *commit_url;

    const PhRule *rules;
    size_t rule_count;
    double min_change_pct;
    bool allow_ancestor, allow_missing;
} PhRequest;

/* A side of a comparison: a revision or benchmark, or else the runs of a file. */
typedef struct {
    const char *name;
    const GPtrArray *runs; /* PhRun; NULL where `name` is no file */
} PhOperand;

/* Whether `name` is a revision or a benchmark, and so is not to be taken for a file. */
bool ph_is_stored_name(const PhRequest *request, const char *name, bool *is_stored, GError **error);

/* `what` is NULL, a range A..B, a revision or a benchmark. */
PhReport *ph_report(const PhRequest *request, const char *what, PhArena *arena, GError **error);
PhReport *ph_report_file(const PhRequest *request, const PhOperand *file, PhArena *arena,
                         GError **error);

PhReport *ph_compare(const PhRequest *request, const PhOperand *before, const PhOperand *after,
                     PhArena *arena, GError **error);
/* `range` is A..B, or A...B for B against the merge base. */
PhReport *ph_compare_range(const PhRequest *request, const char *range, PhArena *arena,
                           GError **error);

typedef struct {
    const char *benchmark;
    const char *range;          /* as for ph_report(); or NULL */
    const char *const *metrics; /* globs, ending in NULL; NULL for one telling metric */
} PhHistoryQuery;

PhHistory *ph_history(const PhRequest *request, const PhHistoryQuery *query, PhArena *arena,
                      GError **error);

/* The finding that an id names, now or before more results shifted it, as a decision to accept. */
bool ph_find_finding(const PhRequest *request, const char *id, PhArena *arena, PhDecision *decision,
                     GError **error);

/* The full id of the commit that a revision names. */
const char *ph_resolve_commit(const PhRequest *request, const char *revision, PhArena *arena,
                              GError **error);

/* Refuses a machine or a glob that matches nothing stored. Needs an open transaction. */
bool ph_check_selection(const PhRequest *request, GError **error);
/* Refuses a name that is not among `which`, offering the nearest. Needs an open transaction. */
bool ph_check_name(PhStore *store, PhNames which, const char *what, const char *name,
                   GError **error);
