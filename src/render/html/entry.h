/* A finding or a compared benchmark, as a line that unfolds into its chart and evidence. */
#pragma once

#include "chart.h"

typedef struct {
    const char *anchor;
    const char *name;  /* of the benchmark */
    const char *state; /* "regression, accepted" */
    const char *place; /* "at 3fa9c1e"; or "" */
    const char *cause; /* "cache misses"; or "" */
    const char *metric;
    const char *values; /* "12.3 ms → 14.1 ms" */
    const char *note;   /* given when it was accepted; or NULL */
    const PhChart *chart;
    PhHtmlMark mark; /* its tone and its size, and where in the chart it lies */
    bool is_marked;
    const PhEvidence *evidence;
    const char *id;                 /* of the finding, or of a benchmark's findings; or NULL */
    const PhComparison *comparison; /* or NULL for a finding */
} PhHtmlEntry;

PhHtmlEntry ph_html_finding_entry(PhHtmlPage *page, const char *name, const PhFinding *finding);
/* `number` is unique on the page. */
PhHtmlEntry ph_html_comparison_entry(PhHtmlPage *page, const char *name,
                                     const PhComparison *comparison, size_t number);

/* "at 3fa9c1e · cache misses", after `lead`. */
const char *ph_html_entry_gist(PhHtmlPage *page, const PhHtmlEntry *entry, const char *lead);

/* A section of entries, for as long as the page has room. Returns how many it holds. */
size_t ph_html_entries(PhHtmlPage *page, const char *title, const PhHtmlEntry *entries,
                       size_t count);
