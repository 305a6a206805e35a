/* Findings: open ones in full, and the rest as rows of a table. */
#include "parts.h"
#include "plot.h"

static const char *say_size(PhArena *arena, const PhFinding *finding)
{
    return ph_say_change(arena, finding->before, finding->after, finding->change_pct);
}

static const char *name_of(const PhLayout *layout, const PhFinding *finding)
{
    return ph_say_benchmark(layout->arena, layout->report, finding->benchmark, finding->machine);
}

static bool is_pinned(const PhFinding *finding)
{
    return finding->kind == PH_CHANGE_STEP && finding->evidence.suspect_total <= 1;
}

static void add_place(const PhLayout *layout, const PhFinding *finding)
{
    const PhEvidence *evidence = &finding->evidence;
    if (is_pinned(finding))
        ph_add_suspect(layout,
                       evidence->suspect_count ? evidence->suspects : &(PhSuspect){finding->commit},
                       "commit");
    else
        ph_document_text(layout->document, "when", ph_say_place(layout->arena, finding));
}

static void add_suspects_once(const PhLayout *layout, const PhFinding *finding, GHashTable *told)
{
    const char *key = told ? ph_suspects_key(&finding->evidence) : NULL;
    const PhFinding *first = key ? g_hash_table_lookup(told, key) : NULL;
    if (first)
        ph_document_line(
            layout->document, "suspects",
            PH_LINE(PH_PLAIN("as for finding "), PH_LITERAL(first->id, PH_TONE_PLAIN)));
    else
        ph_add_suspects(layout, &finding->evidence, "suspects");
    if (key && !first)
        g_hash_table_insert(told, (void *)key, (void *)finding);
}

void ph_add_finding(const PhLayout *layout, const PhFinding *finding, GHashTable *told)
{
    PhArena *arena = layout->arena;
    const PhTone tone = ph_finding_tone(finding);
    const char *move = ph_say_move(arena, finding->before, finding->after, finding->unit);
    const char *sparkline = ph_finding_sparkline(arena, finding, PH_SPARKLINE_CELLS);
    ph_document_section(layout->document, PH_SECTION_DETAIL,
                        PH_LINE(PH_LITERAL(name_of(layout, finding), PH_TONE_STRONG),
                                PH_PLAIN(": "), PH_PHRASE(finding->metric, PH_TONE_PLAIN),
                                PH_PLAIN(" "), PH_PHRASE(say_size(arena, finding), tone),
                                PH_PLAIN(", "),
                                PH_PROSE(ph_say_finding_state(arena, finding), tone)));
    ph_document_line(layout->document, "finding",
                     PH_LINE(PH_LITERAL(finding->id, PH_TONE_PLAIN), PH_PLAIN("  "),
                             PH_PHRASE(move, PH_TONE_PLAIN), PH_PLAIN("  "),
                             PH_PHRASE(sparkline, tone)));
    add_place(layout, finding);
    ph_document_text(layout->document, "note", finding->note);
    ph_add_cause(layout, &finding->evidence);
    if (finding->accepted && !layout->all)
        return;
    ph_add_functions(layout, &finding->evidence);
    if (!is_pinned(finding))
        add_suspects_once(layout, finding, told);
}

/* A commit that only ends a range of suspects must not pass for the culprit. */
static PhSpan commit_cell(PhArena *arena, const PhFinding *finding)
{
    if (is_pinned(finding))
        return PH_COMMIT(finding->commit);
    return PH_LITERAL(
        ph_arena_printf(arena, "%s..%s", finding->previous->short_id, finding->commit->short_id),
        PH_TONE_PLAIN);
}

void ph_add_finding_table(const PhLayout *layout, const PhFinding *const *findings, size_t count)
{
    static const PhTableColumn columns[] = {
        {"benchmark", .fit = PH_FIT_OWN_LINE},
        {"metric", .fit = PH_FIT_CUT_MIDDLE, .spare = PH_SPARE_LAST},
        {"change", .right = true},
        {"before", .right = true, .spare = PH_SPARE_FIRST},
        {"after", .right = true, .spare = PH_SPARE_FIRST},
        {"history", .spare = PH_SPARE_LATE},
        {"commit"},
        {"cause", .spare = PH_SPARE_EARLY},
        {"finding"},
        {"status"},
    };
    PhArena *arena = layout->arena;
    PhTable *table = ph_document_table(layout->document, columns, G_N_ELEMENTS(columns));
    for (size_t i = 0; i < count; i++) {
        const PhFinding *finding = findings[i];
        const PhTone tone = ph_finding_tone(finding);
        const bool named = layout->report != NULL;
        const char *sparkline = ph_finding_sparkline(arena, finding, PH_SPARKLINE_CELLS / 2);
        const PhSpan cells[G_N_ELEMENTS(columns)] = {
            PH_LITERAL(named ? name_of(layout, finding) : NULL, PH_TONE_PLAIN),
            PH_PLAIN(named ? finding->metric : NULL),
            PH_PROSE(say_size(arena, finding), tone),
            PH_PLAIN(ph_say_value(arena, finding->before, finding->after, finding->unit)),
            PH_PLAIN(ph_say_value(arena, finding->after, finding->before, finding->unit)),
            PH_PROSE(named ? sparkline : NULL, tone),
            commit_cell(arena, finding),
            PH_PLAIN(ph_say_cause(finding->evidence.cause.kind)),
            PH_LITERAL(finding->id, PH_TONE_PLAIN),
            PH_PROSE(ph_say_finding_brief(arena, finding), tone),
        };
        ph_table_add(table, (PhLine){cells, G_N_ELEMENTS(cells)});
    }
}

/* An accepted finding is shown for its note. */
static bool is_brief(const PhFinding *finding)
{
    return finding->status == PH_STATUS_IMPROVEMENT || (finding->recovered && !finding->note);
}

static void add_table_section(const PhLayout *layout, PhSectionKind kind, const char *title,
                              const GPtrArray *findings)
{
    if (findings->len == 0)
        return;
    ph_document_section(layout->document, kind, PH_LINE(PH_PROSE(title, PH_TONE_STRONG)));
    ph_add_finding_table(layout, (const PhFinding *const *)findings->pdata, findings->len);
}

void ph_add_findings(const PhLayout *layout)
{
    const PhReport *report = layout->report;
    g_autoptr(GPtrArray) full = g_ptr_array_new();
    g_autoptr(GPtrArray) brief = g_ptr_array_new();
    for (size_t i = 0; i < report->finding_count; i++)
        g_ptr_array_add(is_brief(&report->findings[i]) && !layout->all ? brief : full,
                        &report->findings[i]);
    const bool folded = layout->details == PH_DETAILS_FOLDED;
    if (folded)
        add_table_section(layout, PH_SECTION_OPEN, "Findings", full);
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < full->len; i++)
        ph_add_finding(layout, full->pdata[i], told);
    add_table_section(layout, PH_SECTION_DETAIL, "Recovered and improved", brief);
}
