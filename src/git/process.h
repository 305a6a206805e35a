/* The one place that starts git. Arguments follow "git" and end in NULL. */
#pragma once

#include "perfhist/git.h"

#include <stdio.h>

#define GIT(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A running git. What it prints on standard error goes to the user. */
typedef struct {
    GPid pid;
    FILE *input;
    FILE *output;
} PhGitProcess;

PhGitProcess *ph_git_start(const char *const *arguments, GError **error);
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
