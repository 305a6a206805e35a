/* Which files, functions and lines commits touched, each against its first parent. */
#pragma once

#include "perfhist/git.h"

/* A stretch of lines that replaced another. Either may be empty. */
typedef struct {
    int64_t line; /* the first, as the commit left the file; or the one after a deletion */
    int64_t added;
    int64_t removed;
} PhEdit;

typedef struct {
    char *path;            /* from the repository's top, as the commit left it */
    char *old_path;        /* in the parent; NULL if the commit added the file */
    GArray *edits;         /* PhEdit, from the top down; changes of spacing are none */
    GHashTable *functions; /* the unqualified names of those whose code changed */
} PhFileChange;

/*
 * From commits' full ids to arrays of PhFileChange, through one git process. A commit that the
 * clone lacks, or whose parent it lacks, has no entry. Only files with one of `extensions`, such
 * as "c", are looked at; with none, all are.
 */
GHashTable *ph_git_changes(const PhGit *git, const GPtrArray *ids, const GPtrArray *extensions,
                           GError **error);
