/* The panels that say why something moved and where to look. Each is left out if it is empty. */
#pragma once

#include "page.h"

void html_split(HtmlPage *page, const PhCause *cause);
void html_suspects(HtmlPage *page, const PhEvidence *evidence);
void html_functions(HtmlPage *page, const PhEvidence *evidence);
void html_figures(HtmlPage *page, const PhEvidence *evidence);
void html_top_down(HtmlPage *page, const PhEvidence *evidence);
void html_counters(HtmlPage *page, const PhEvidence *evidence);
void html_metrics(HtmlPage *page, const PhComparison *comparison);
