/* One line of perf stat's output, whichever form it came in, and the parts that the forms share. */
#pragma once

#include "perfhist/number.h"

#define DIGITS "0123456789"
#define BLANKS " \t"
#define GROUP_DIGITS 3
#define NOT_STATED (-1.0)

typedef enum { FORM_HUMAN, FORM_SEPARATED, FORM_JSON } RowForm;

typedef enum {
    ROW_NO_EVENT, /* only a metric, or the name of a group of them */
    ROW_COUNTED,
    ROW_NOT_COUNTED,
    ROW_NOT_SUPPORTED,
    ROW_GARBLED, /* its count cannot be read, as where the workload's output runs into it */
} RowStatus;

/* Owns its strings, each of which may be NULL. */
typedef struct {
    RowForm form;
    RowStatus status;
    bool certain;  /* nothing but perf prints a line of this shape */
    bool complete; /* it cannot have been cut within the event's name or count */

    double time;      /* the end of its interval under -I, else 0 */
    char *place;      /* the CPU, core, socket, thread or uncore box */
    bool system_wide; /* the place shows that CPUs were measured, not a task */
    char *core_type;  /* the PMU, where a core's is named */
    char *cgroup;

    char *metric;  /* the event's stored name, with its scope */
    bool known;    /* to the catalog */
    bool familiar; /* known, or spelled as events are and words are not */
    PhNumber count;
    bool has_decimals; /* the count is one that perf prints with a fraction */
    char *unit;

    double noise;    /* -r: the mean's standard error as a share of it; or NOT_STATED */
    double running;  /* the share of the time that it was counting; or NOT_STATED */
    double run_time; /* the same in ns; or NOT_STATED */

    bool opens_group; /* the top-down shares that follow are those of `core_type` */
    char *share;      /* the top-down share printed on this line */
    double percent;   /* its value; NaN where perf had none */
} PhStatRow;

#define PH_STAT_ROW(its_form)                                                                      \
    ((PhStatRow){                                                                                  \
        .form = (its_form), .noise = NOT_STATED, .running = NOT_STATED, .run_time = NOT_STATED})

/* Frees its strings, and leaves a blank row of the same form. */
void ph_stat_row_clear(PhStatRow *row);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PhStatRow, ph_stat_row_clear)

/* Each is false for a line that is no row of its form, and then leaves the row blank. */
bool ph_stat_parse_human(const char *line, PhStatRow *row);
/* `separator` is that of the rows so far, or empty; a row with an event sets it. */
bool ph_stat_parse_separated(const char *line, GString *separator, PhStatRow *row);
bool ph_stat_parse_json(const char *line, PhStatRow *row);

/* Whether a line has the count, unit and event of a -x row, whatever follows them. */
bool ph_stat_starts_as_separated(const char *line, const char *separator);

/* "S [+- E] seconds time elapsed", "S seconds user" or "S seconds sys", as a row of its metric. */
bool ph_stat_parse_footer(const char *line, PhStatRow *row);

/* The scanners return the end of what they read, or NULL if the text does not start with it. */

/* Digits, perhaps with a fraction after either decimal mark. */
const char *ph_stat_scan_decimal(const char *text, double *value);
/* The timestamp of -I. */
const char *ph_stat_scan_time(const char *text, double *time);
/* "CPU0", or an aggregate such as "S0-D0-C1", which the number of its CPUs usually follows. */
const char *ph_stat_scan_cpus(const char *text);
/* "<not counted>" or "<not supported>". */
const char *ph_stat_scan_absence(const char *text, PhStatRow *row);

/* Whether the text from `start` to `end` ends as a thread's "name-pid" does. */
bool ph_stat_is_thread(const char *start, const char *end);

/* Sets the count from its text in any locale. */
bool ph_stat_row_set_count(PhStatRow *row, const char *text, size_t length);

/* Sets the event, once the count and place are set. False if `event` cannot name one. */
bool ph_stat_row_set_event(PhStatRow *row, const char *event, const char *unit);

/* Keeps a metric such as "68.7", "%  tma_backend_bound", if it is a top-down share. */
void ph_stat_row_set_share(PhStatRow *row, const char *value, const char *label);

/* Notes a heading such as "TopdownL1 (cpu_atom)", if `text` holds one. */
void ph_stat_row_set_group(PhStatRow *row, const char *text);
