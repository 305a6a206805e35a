/* The lines of the run language, which `ingest` reads and `analyze` carries out. */
#pragma once

#include "perfhist/run.h"

typedef enum { PH_VERB_NONE, PH_VERB_RUN, PH_VERB_REPORT, PH_VERB_COMPARE } PhVerb;

typedef struct {
    PhVerb verb;      /* PH_VERB_NONE for a blank line or a comment */
    const char *name; /* the word after the verb; only `compare` may lack it, and has NULL */
    char *rest;       /* what follows the name, for ph_script_next_word() */
} PhStatement;

/* Cuts `line` up in place. Fails on an unknown command, or one without the name that it needs. */
bool ph_script_parse(char *line, PhStatement *statement, GError **error);

/* NULL at the end of the line. */
char *ph_script_next_word(PhStatement *statement);

/* Sets what a word such as "cycles=1,000" says, or fails with "run NAME: bad counter WORD". */
bool ph_script_set_counter(PhRun *run, const char *word, GError **error);

/* The runs that a script has defined. */
typedef struct {
    GPtrArray *in_order; /* PhRun, each with its name as the benchmark */
    GHashTable *by_name;
} PhScriptRuns;

PhScriptRuns ph_script_runs_new(void);
void ph_script_runs_clear(PhScriptRuns *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PhScriptRuns, ph_script_runs_clear)

/* NULL if `name` is NULL or was never defined. */
const PhRun *ph_script_runs_find(const PhScriptRuns *runs, const char *name);
/* Creates the run if it is new. */
PhRun *ph_script_runs_define(PhScriptRuns *runs, const char *name);
