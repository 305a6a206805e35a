/*
 * The commit graph: first-parent chains, revisions, ranges and branch heads.
 *
 * A graph serves one command and lives inside one transaction of the store. It reads commits as
 * they are asked for, and asks git for those that the store lacks, so the cost of a call follows
 * the distance walked and not the size of the history. A commit has one node, so nodes can be
 * compared by address. A search that finds nothing succeeds and gives a NULL node.
 */
#pragma once

#include "perfhist/git.h"
#include "perfhist/request.h"
#include "perfhist/store.h"

/* The depth or position of a commit that is not there. */
#define PH_NOWHERE SIZE_MAX

/* The graph */

typedef struct {
    PhCommit commit; /* as reports show it */
    PhStoredCommit record;
    GPtrArray *machines; /* that measured it; NULL until asked for */
} PhNode;

typedef struct {
    const PhRequest *request;
    PhArena *arena;
    const char *main_branch;
    GHashTable *nodes;     /* by id */
    GHashTable *chains;    /* by tip */
    GHashTable *tags;      /* a tag's name to its commit's id */
    GHashTable *tags_at;   /* a commit's id to its tags' names */
    GPtrArray *imported;   /* nodes that git described and the store has not */
    guint imported_stored; /* how many of them this command has stored since */
    size_t new_commits;    /* among them, those that git had never described */
    bool has_tried_gaps;   /* git was asked for the parents that the store lacks */
} PhGraph;

/* The graph and all that is made from it belong to the arena. */
PhGraph *ph_graph_new(const PhRequest *request, PhArena *arena, GError **error);

/* Looks in the store, and does not ask git. */
bool ph_graph_find(PhGraph *graph, const char *id, PhNode **node, GError **error);
PhNode *ph_graph_node_of(PhGraph *graph, const PhStoredCommit *record);

/*
 * Imports from git the commits with these ids, which the clone must hold, and their ancestors back
 * to known ones. `*joined` tells whether every chain reached a known commit.
 */
bool ph_graph_import(PhGraph *graph, const GPtrArray *ids, bool *joined, GError **error);
/* The same for those of the named commits that the clone holds. */
bool ph_graph_import_held(PhGraph *graph, const GPtrArray *names, GError **error);
/* The same for the parents that the store lacks; `since` is as for ph_store_missing_parents(). */
bool ph_graph_fill_gaps(PhGraph *graph, const char *since, GError **error);

/* The machines with results at the node. */
const GPtrArray *ph_graph_machines(PhGraph *graph, PhNode *node, GError **error);

/* First-parent chains */

/*
 * A commit and its first-parent ancestors. Where a parent is unknown, as for a label or behind a
 * shallow clone, the chain goes on with the branch's earlier measured commits, by date. A commit's
 * depth counts back from the tip, whose depth is 0.
 */
typedef struct {
    PhGraph *graph;
    GPtrArray *nodes;   /* walked so far, by depth */
    GHashTable *depths; /* a node to its depth + 1 */
    bool has_ended;
} PhChain;

PhChain *ph_chain_of(PhGraph *graph, PhNode *tip);
PhNode *ph_chain_tip(const PhChain *chain);
/* PH_NOWHERE for a node that the chain has not reached. */
size_t ph_chain_depth(const PhChain *chain, const PhNode *node);
/* `*node` is NULL past the chain's end. */
bool ph_chain_at(PhChain *chain, size_t depth, PhNode **node, GError **error);
/* Raises `*depth` to that of the nearest commit with results on the machine, or on any if NULL. */
bool ph_chain_find_measured(PhChain *chain, const char *machine, size_t *depth, PhNode **node,
                            GError **error);
/* Whether git names a parent of `node` other than `earlier`, which is next on its chain. */
bool ph_chain_is_gap(const PhNode *node, const PhNode *earlier);
/*
 * The depth of the newest commit of `chain` that is `base`, which may be NULL, or is on `other`.
 * Where there is none, it is the depth past the chain's end.
 */
bool ph_chain_find_fork(PhChain *chain, PhChain *other, const char *base, size_t *depth,
                        GError **error);

/* Names of commits */

/* Looks in git, then in the store. */
bool ph_find_commit(PhGraph *graph, const char *name, PhNode **node, GError **error);
/* Sets `error` for a name that was not found, offering the nearest. Returns false. */
bool ph_refuse_revision(PhGraph *graph, const char *name, bool or_benchmark, GError **error);
/* The full id of the commit that a name means. It makes its own transaction. */
const char *ph_resolve_commit(const PhRequest *request, const char *name, PhArena *arena,
                              GError **error);

/* Revisions and ranges */

/* Why a revision may not be the commit that was meant. */
typedef enum {
    PH_DOUBT_NONE,
    PH_DOUBT_IMPORTED,     /* git's branch has no results, so labels or imports stand for it */
    PH_DOUBT_OTHER_BRANCH, /* git's branch has no results, so another branch's stand for it */
    PH_DOUBT_NO_GIT,       /* git is missing, so a branch's stored tip stands for HEAD */
    PH_DOUBT_MERGE_BASE,   /* git could not tell the merge base */
} PhDoubt;

/* A revision, resolved to the nearest commit at or before it that has results. */
typedef struct {
    const char *name; /* as given, or that of the branch which stands for it */
    PhChain *chain;   /* from the revision itself */
    size_t depth;     /* of the measured commit */
    PhNode *node;     /* the measured commit; NULL if there is none */
    PhDoubt doubt;
} PhRevision;

bool ph_revision_at(PhGraph *graph, const char *name, PhNode *tip, PhRevision *revision,
                    GError **error);
/* Leaves the chain NULL if the name means no commit. */
bool ph_revision_find(PhGraph *graph, const char *name, PhRevision *revision, GError **error);
/* Refuses a name that means no commit. NULL or "" is the branch that reports follow. */
bool ph_revision_named(PhGraph *graph, const char *name, PhRevision *revision, GError **error);
/* The newest commit with results of a benchmark. */
bool ph_revision_of_benchmark(PhGraph *graph, const char *benchmark, PhRevision *revision,
                              GError **error);
/* Refuses a revision without results. */
bool ph_revision_require(const PhRevision *revision, GError **error);

typedef struct {
    const char *from, *to; /* "" where left out */
    bool from_merge_base;  /* three dots */
} PhRangeNames;

/* False if `text` is no range. */
bool ph_range_parse(PhArena *arena, const char *text, PhRangeNames *names);

typedef struct {
    PhRevision from, to; /* an open start has no chain */
    size_t fork; /* on the newer end's chain, the depth of the newest commit that both ends hold */
} PhRange;

/* An end that is left out is the branch that reports follow. */
bool ph_range_resolve(PhGraph *graph, const PhRangeNames *names, PhRange *range, GError **error);
/* Sets the fork of a range whose ends are resolved. */
bool ph_range_find_fork(PhRange *range, GError **error);

/* Acceptance in a commit's message */

typedef struct {
    const char *text;   /* as written, after the key */
    const char *glob;   /* of benchmarks; NULL if the line cannot be read */
    double limit_pct;   /* infinite where it gives none */
    const char *reason; /* or NULL */
    int64_t date;       /* of its commit */
} PhTrailer;

/* Those of the commit and of the commits that it merged. `node` may be NULL. */
const PhTrailer *ph_node_trailers(PhArena *arena, const PhNode *node, size_t *count);
/* By the names that benchmarks had at its commit, as a rename cannot edit a message. */
bool ph_trailer_matches(const PhTrailer *trailer, const PhStore *store, const char *benchmark);
/* The line that accepts a regression of one benchmark. */
const char *ph_trailer_line(PhArena *arena, const char *benchmark, double limit_pct);

/* Branches and ancestry. These need a write. */

/* Stores the commits that the graph has imported from git. */
bool ph_record_imported(PhGraph *graph, GError **error);

/* Stores what git knows of these commits, which the clone holds, of their ancestors, and tags. */
bool ph_record_ancestry(PhGraph *graph, const GPtrArray *ids, GError **error);

/* Without asking git: the current branch, else the main one. */
const char *ph_assumed_branch(const PhGraph *graph);

/* For a commit that git knows, and that the user called `name`. Warns where it cannot tell. */
bool ph_branch_of(PhGraph *graph, const char *name, const char *id, const char **branch,
                  GError **error);

/* Makes the furthest on of these commits the branch's tip, unless the tip is further still. */
bool ph_advance_tip(PhGraph *graph, const char *branch, const GPtrArray *ids, GError **error);

/* Chooses every tip anew, from the commits alone, so that it does not matter how they came. */
bool ph_review_tips(PhGraph *graph, GError **error);
