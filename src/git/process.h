/* The one place that starts git. Arguments follow "git" and end in NULL. */
#pragma once

#include "perfhist/git.h"

#include <stdio.h>

#define GIT(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A running git. */
typedef struct {
    GPid pid;
    FILE *input;
    FILE *output;
    int complaints; /* a file that holds its standard error; -1 where that goes to the user */
} PhGitProcess;

/*
 * A git to ask about names, many of which it will not know: it fetches nothing, and its remarks
 * are kept for ph_git_complaint().
 */
PhGitProcess *ph_git_start(const char *const *arguments, GError **error);
char *ph_git_complaint(const PhGitProcess *process);
/* Stops it, if it is still running. */
void ph_git_process_free(PhGitProcess *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhGitProcess, ph_git_process_free)

/* Returns whether to go on. It may change the record, and must not keep it. */
typedef bool (*PhGitRecordFunc)(char *record, void *data);

/* Gives git `input`, which may be NULL, and splits what it prints at `separator`. */
bool ph_git_each_record(const char *const *arguments, const char *input, char separator,
                        PhGitRecordFunc func, void *data, GError **error);

/* What git prints, less its last newline. If git fails, the error holds its complaint. */
char *ph_git_output(const char *const *arguments, GError **error);
