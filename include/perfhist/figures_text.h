/* The metrics engine's figures as lines of text. Names are users' text, and are made printable. */
#pragma once

#include "perfhist/figures.h"

/* The figures and the verdict, but not the warning. */
GPtrArray *ph_figure_lines(const PhFigures *figures);

/* The name on a line of its own, then those lines, indented. */
void ph_render_figures(GString *out, const char *name, const PhFigures *figures);

/* "AFTER vs BEFORE: cycles 4.20x, instructions 1.04x", and the hint if there is one. */
void ph_render_multiples(GString *out, const char *before, const char *after,
                         const PhMultiples *multiples);
