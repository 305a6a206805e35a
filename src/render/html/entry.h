/* A finding or a compared benchmark, as a line that unfolds into its chart and evidence. */
#pragma once

#include "chart.h"

typedef struct {
    const char *anchor;
    const char *name;  /* of the benchmark */
    const char *state; /* "regression, accepted" */
    const char *place; /* "at 3fa9c1e"; or "" */
    const char *metric;
    const char *values; /* "12.3 ms → 14.1 ms" */
    const char *note;   /* given when it was accepted; or NULL */
    const PhChart *chart;
    HtmlMark mark; /* its tone and its size, and where in the chart it lies */
    bool is_marked;
    const PhEvidence *evidence;
    const char *id;                 /* of a finding; else NULL */
    const PhComparison *comparison; /* or NULL for a finding */
} HtmlEntry;

HtmlEntry html_finding_entry(HtmlPage *page, const char *name, const PhFinding *finding);
/* `number` is unique on the page. */
HtmlEntry html_comparison_entry(HtmlPage *page, const char *name, const PhComparison *comparison,
                                size_t number);

/* "at 3fa9c1e · cache misses", after `lead`. */
const char *html_entry_gist(HtmlPage *page, const HtmlEntry *entry, const char *lead);

/* A section of entries, for as long as the page has room. Returns how many it holds. */
size_t html_entries(HtmlPage *page, const char *title, const HtmlEntry *entries, size_t count);
