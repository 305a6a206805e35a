/* Findings: open ones in full, and the rest as rows of a table. */
#include "parts.h"
#include "plot.h"

#define SPARKLINE_CELLS 24
#define TABLE_SPARKLINE_CELLS 12

static const char *say_size(PhArena *arena, const PhFinding *finding)
{
    return ph_say_change(arena, finding->before, finding->after, finding->change_pct);
}

static void add_suspects_once(const PhLayout *layout, const PhFinding *finding, GHashTable *told)
{
    const PhEvidence *evidence = &finding->evidence;
    const char *key = told && evidence->suspect_count > 1 ? ph_suspects_key(evidence) : NULL;
    const PhFinding *first = key ? g_hash_table_lookup(told, key) : NULL;
    if (first) {
        ph_document_line(
            layout->document, "suspects",
            PH_LINE(PH_PLAIN("as for finding "), PH_LITERAL(first->id, PH_TONE_PLAIN)));
        return;
    }
    if (key)
        g_hash_table_insert(told, (void *)key, (void *)finding);
    /* The title names a lone suspect, so only a subject is news. */
    if (evidence->suspect_count != 1)
        ph_add_suspects(layout, evidence, "suspects");
    else if (evidence->suspects[0].commit->subject)
        ph_add_suspects(layout, evidence, "commit");
}

void ph_add_finding(const PhLayout *layout, const PhFinding *finding, GHashTable *told)
{
    PhArena *arena = layout->arena;
    const PhTone tone = ph_finding_tone(finding);
    const char *name =
        ph_say_benchmark(arena, layout->report, finding->benchmark, finding->machine);
    const char *state = ph_say_finding_state(arena, finding);
    ph_document_section(layout->document, PH_SECTION_DETAIL,
                        PH_LINE(PH_LITERAL(name, PH_TONE_STRONG), PH_PLAIN(": "),
                                PH_PHRASE(finding->metric, PH_TONE_PLAIN), PH_PLAIN(" "),
                                PH_PHRASE(say_size(arena, finding), tone), PH_PLAIN(", "),
                                PH_PROSE(state, tone)));
    ph_document_line(layout->document, "finding",
                     PH_LINE(PH_LITERAL(finding->id, PH_TONE_PLAIN), PH_PLAIN(", "),
                             PH_PLAIN(ph_say_place(arena, finding))));
    ph_document_line(
        layout->document, "change",
        PH_LINE(PH_PHRASE(ph_say_move(arena, finding->before, finding->after, finding->unit),
                          PH_TONE_PLAIN),
                PH_PLAIN("  "),
                PH_PHRASE(ph_finding_sparkline(arena, finding, SPARKLINE_CELLS), tone)));
    ph_document_text(layout->document, "note", finding->note);
    ph_add_cause(layout, &finding->evidence);
    if (finding->accepted && !layout->all)
        return;
    ph_add_functions(layout, &finding->evidence);
    add_suspects_once(layout, finding, told);
}

void ph_add_finding_table(const PhLayout *layout, const PhFinding *const *findings, size_t count)
{
    static const PhTableColumn columns[] = {
        {"finding"},
        {"benchmark", .cut = PH_CUT_MIDDLE},
        {"metric", .cut = PH_CUT_MIDDLE, .spare = 1},
        {"change", .right = true},
        {"before", .right = true, .spare = 4},
        {"after", .right = true, .spare = 4},
        {"history", .spare = 3},
        {"commit"},
        {"cause", .spare = 2},
        {"status"},
    };
    PhArena *arena = layout->arena;
    const PhReport *report = layout->report;
    PhTable *table = ph_document_table(layout->document, columns, G_N_ELEMENTS(columns));
    for (size_t i = 0; i < count; i++) {
        const PhFinding *finding = findings[i];
        const PhTone tone = ph_finding_tone(finding);
        ph_table_add(
            table,
            PH_LINE(
                PH_LITERAL(finding->id, PH_TONE_PLAIN),
                PH_LITERAL(
                    report ? ph_say_benchmark(arena, report, finding->benchmark, finding->machine)
                           : NULL,
                    PH_TONE_PLAIN),
                PH_PLAIN(report ? finding->metric : NULL), PH_PROSE(say_size(arena, finding), tone),
                PH_PLAIN(ph_say_value(arena, finding->before, finding->after, finding->unit)),
                PH_PLAIN(ph_say_value(arena, finding->after, finding->before, finding->unit)),
                PH_PROSE(report ? ph_finding_sparkline(arena, finding, TABLE_SPARKLINE_CELLS)
                                : NULL,
                         tone),
                PH_COMMIT(finding->commit), PH_PLAIN(ph_say_cause(finding->evidence.cause.kind)),
                PH_PROSE(ph_say_finding_brief(arena, finding), tone)));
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
    add_table_section(layout, PH_SECTION_OPEN, "Recovered and improved", brief);
}
