#include "perfhist/figures_text.h"

#include "perfhist/text.h"

static const struct {
    const char *title;
    PhFigure rate, mpki;
} miss_lines[] = {
    {"cache", PH_FIGURE_CACHE_MISS_RATE, PH_FIGURE_CACHE_MPKI},
    {"L1D", PH_FIGURE_L1D_MISS_RATE, PH_FIGURE_L1D_MPKI},
    {"branches", PH_FIGURE_BRANCH_MISS_RATE, PH_FIGURE_BRANCH_MPKI},
};

/* Those of the figures from `first` to `last` that the run has, each after its title. */
static void append_line(GString *out, const char *lead, const PhFigures *figures, PhFigure first,
                        PhFigure last)
{
    if (!figures->has[first])
        return;
    g_string_append_printf(out, "  %s", lead);
    for (PhFigure figure = first; figure <= last && figures->has[figure]; figure++)
        g_string_append_printf(out, "%s%s %s", figure == first ? "" : ", ",
                               ph_figure_info(figure)->title,
                               ph_ratio_format(figures->ratio[figure]).text);
    g_string_append_c(out, '\n');
}

static void append_misses(GString *out, const PhFigures *figures)
{
    for (size_t i = 0; i < G_N_ELEMENTS(miss_lines); i++)
        if (figures->has[miss_lines[i].rate])
            g_string_append_printf(out, "  %s: miss rate %s, MPKI %s\n", miss_lines[i].title,
                                   ph_ratio_format(figures->ratio[miss_lines[i].rate]).text,
                                   ph_ratio_format(figures->ratio[miss_lines[i].mpki]).text);
}

void ph_render_figures(GString *out, const char *name, const PhFigures *figures)
{
    g_autofree char *printable = ph_text_printable(name);
    g_string_append_printf(out, "%s\n", printable);
    if (!figures->verdict && !figures->simulated) {
        g_string_append(out, "  need cycles and instructions\n");
        return;
    }
    append_line(out, "", figures, PH_FIGURE_IPC, PH_FIGURE_CPI);
    append_misses(out, figures);
    append_line(out, "top-down: ", figures, PH_FIGURE_FRONTEND, PH_FIGURE_SMT_CONTENTION);
    if (figures->simulated)
        g_string_append(out, "  simulated counts, which give no IPC or verdict\n");
    else
        g_string_append_printf(out, "  verdict: %s\n", figures->verdict);
}

void ph_render_multiples(GString *out, const char *before, const char *after,
                         const PhMultiples *multiples)
{
    g_autofree char *older = ph_text_printable(before);
    g_autofree char *newer = ph_text_printable(after);
    g_string_append_printf(out, "%s vs %s: cycles %s, instructions %s\n", newer, older,
                           ph_ratio_format(multiples->cycles).text,
                           ph_ratio_format(multiples->instructions).text);
    if (multiples->hint)
        g_string_append_printf(out, "  hint: %s\n", multiples->hint);
}
