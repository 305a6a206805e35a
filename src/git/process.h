/*
 * Running git in a repository's folder. Arguments follow "git" and end in NULL. If git fails, the
 * error holds its complaint.
 */
#pragma once

#include "perfhist/git.h"
#include "perfhist/process.h"

#define GIT(...) PH_ARGV(__VA_ARGS__)

/* As ph_process_start(), but `spec.argv` lacks "git", and `spec.folder` is the repository's. */
PhProcess *ph_git_start(const PhGit *git, PhProcessSpec spec, GError **error);
/* The same, to its end. False unless it exits with 0; `result` may be NULL. */
bool ph_git_run(const PhGit *git, PhProcessSpec spec, PhProcessResult *result, GError **error);

/* What git prints, less its last newline. */
char *ph_git_output(const PhGit *git, const char *const *arguments, GError **error);

/* Returns whether to go on. It may change the record, and must not keep it. */
typedef bool (*PhGitRecordFunc)(char *record, void *data);

/* Gives git `input`, which may be NULL, and splits what it prints at `separator`. */
bool ph_git_each_record(const PhGit *git, const char *const *arguments, const char *input,
                        char separator, PhGitRecordFunc func, void *data, GError **error);

/* Thousands of lines; with more, a commit could make a row too long to store. */
#define PH_MOST_ACCEPTANCE_BYTES ((size_t)256 * 1024)

/* As ph_git_walk(), but along all parents, and stopping at `base` if it is given. */
bool ph_git_walk_all(const PhGit *git, const GPtrArray *ids, const char *base, PhGitCommitFunc func,
                     void *data, GError **error);

struct PhGit {
    char *folder; /* where git runs */
    char *top;
    char *common_folder; /* the .git that linked worktrees share */
    bool is_bare;
    bool is_linked; /* a worktree that `git worktree add` made */
    /* Variables such as GIT_DIR, which a hook inherits, describe another repository. */
    bool ignores_variables;
    PhProcess *resolver; /* one `git cat-file` answers for all names; started on first use */
};
