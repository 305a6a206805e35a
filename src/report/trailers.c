/* Acceptance in commit messages: the lines that have no effect, and the lines to add. */
#include "build.h"

#include <math.h>

static bool matches_any(const PhTrailer *trailer, const PhStore *store, const GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++)
        if (ph_trailer_matches(trailer, store, names->pdata[i]))
            return true;
    return false;
}

/* A line cannot be mended once it is merged, so only a question about its commit warns of it. */
static size_t first_to_check(const PhBuilder *builder)
{
    const PhPositions measured = builder->results->window->measured;
    if (builder->report.from.name && builder->report.scope == PH_SCOPE_ALL)
        return builder->start;
    return measured.count > 1 ? measured.at[measured.count - 2] + 1 : 0;
}

bool ph_check_trailers(const PhBuilder *builder, GError **error)
{
    const PhWindow *window = builder->results->window;
    const PhRequest *request = builder->request;
    g_autoptr(GPtrArray) names = NULL;
    for (size_t position = first_to_check(builder); position < window->length; position++) {
        size_t count = 0;
        const PhTrailer *trailers =
            ph_node_trailers(builder->arena, window->nodes[position], &count);
        if (count > 0 && !names)
            names = ph_store_names(request->store, PH_NAMES_BENCHMARKS, error);
        if (count > 0 && !names)
            return false;
        for (size_t i = 0; i < count; i++)
            if (!matches_any(&trailers[i], request->store, names))
                ph_warn(request->warnings, "%s: '" PH_TRAILER_KEY " %s' %s",
                        window->commits[position]->short_id, trailers[i].text,
                        trailers[i].glob ? "matches no benchmark; `perfhist list` shows their names"
                                         : "cannot be read; write GLOB, then +N% and a reason");
    }
    return true;
}

/* A line counts only in the change's own commits, and earlier ones are not for amending. */
static bool newest_commit_can_accept(const PhChange *change)
{
    const PhWindow *window = change->benchmark->dataset->window;
    return change->range.first <= change->range.last && change->range.last == window->length - 1 &&
           window->nodes[change->range.last]->record.in_git;
}

/* One line covers a benchmark in every family and on every machine, so it takes the largest. */
void ph_suggest_trailers(PhBuilder *builder)
{
    PhGate *gate = &builder->report.gate;
    if (builder->report.kind == PH_REPORT_HISTORY)
        return; /* its commits are merged, and `accept` is the way */
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) limits = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < builder->judgement.changes->len; i++) {
        const PhChange *change = builder->judgement.changes->pdata[i];
        if (!change->finding.fails || !change->finding.id || !newest_commit_can_accept(change))
            continue;
        void *name = (void *)change->finding.benchmark;
        if (!g_hash_table_contains(limits, name)) {
            g_hash_table_insert(limits, name, g_new0(double, 1));
            g_ptr_array_add(names, name);
        }
        double *limit = g_hash_table_lookup(limits, name);
        *limit = fmax(*limit, ph_change_limit_pct(change));
    }
    const char **lines = ph_arena_alloc(builder->arena, const char *, names->len);
    for (guint i = 0; i < names->len; i++)
        lines[i] = ph_trailer_line(builder->arena, names->pdata[i],
                                   *(double *)g_hash_table_lookup(limits, names->pdata[i]));
    gate->accept_lines = lines;
    gate->accept_line_count = names->len;
}
