/* An event: what one commit did to several benchmarks, told once. */
#include "parts.h"

#include "perfhist/text.h"

static void add_title(const PhLayout *layout, const PhEvent *event, const GPtrArray *shown)
{
    PhArena *arena = layout->arena;
    const PhFinding *worst = shown->pdata[0];
    const PhTone tone = ph_finding_tone(worst);
    ph_document_section(
        layout->document, PH_SECTION_DETAIL,
        PH_LINE(
            PH_PROSE(ph_say_event(arena, event), PH_TONE_STRONG), PH_PLAIN(", "),
            PH_PLAIN(ph_finding_is_open(worst) ? "the worst " : "one of them "),
            PH_PHRASE(ph_say_change(arena, worst->before, worst->after, worst->change_pct), tone)));
}

/* The worst finding's cause stands for the event's, and the table names each one's. */
static void add_worst_cause(const PhLayout *layout, const PhFinding *worst)
{
    const PhEvidence *evidence = &worst->evidence;
    if (!evidence->cause.is_telling && evidence->attribution_count == 0 && !worst->interval.rounds)
        return;
    ph_document_line(layout->document, "worst",
                     PH_LINE(PH_LITERAL(ph_finding_name(layout, worst), PH_TONE_PLAIN)));
    ph_document_text(layout->document, "tested", ph_say_experiment(layout->arena, worst));
    ph_add_cause(layout, evidence, worst->status);
    ph_add_functions(layout, evidence);
}

static void add_notes(const PhLayout *layout, const GPtrArray *shown)
{
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < shown->len; i++) {
        const PhFinding *finding = shown->pdata[i];
        if (finding->note && g_hash_table_add(said, (void *)finding->note))
            ph_document_text(layout->document, "note", finding->note);
    }
}

/* Accepting the commit would accept more than a partial report shows, or less. */
static void add_accept_command(const PhLayout *layout, const PhEvent *event)
{
    GString *command = g_string_new("perfhist accept");
    g_autofree char *commit = ph_text_shell_word(event->commit->short_id);
    if (!layout->report->is_partial)
        g_string_append_printf(command, " %s", commit);
    for (size_t i = 0; layout->report->is_partial && i < event->finding_count; i++)
        if (ph_finding_is_open(event->findings[i]))
            g_string_append_printf(command, " %s", event->findings[i]->id);
    ph_document_line(layout->document, "accept",
                     PH_LINE(PH_LITERAL(ph_say_text(layout->arena, command), PH_TONE_PLAIN)));
}

static void add_event(const PhLayout *layout, const PhEvent *event, const GPtrArray *shown)
{
    const PhFinding *worst = shown->pdata[0];
    const PhEvidence *evidence = &event->evidence;
    const bool is_pinned =
        worst->kind == PH_CHANGE_STEP && !worst->same_build && ph_has_one_suspect(evidence);
    add_title(layout, event, shown);
    if (is_pinned)
        ph_add_culprit(layout, event->commit, evidence);
    else
        ph_document_text(layout->document, "when", ph_say_event_place(layout->arena, event));
    ph_add_finding_table(layout, (const PhFinding *const *)shown->pdata, shown->len, PH_IN_EVENT);
    add_notes(layout, shown);
    if (!ph_finding_is_open(worst) && !layout->all)
        return;
    ph_add_origin(layout, evidence);
    add_worst_cause(layout, worst);
    if (!is_pinned)
        ph_add_suspects(layout, evidence, "suspects");
    if (ph_finding_is_open(worst))
        add_accept_command(layout, event);
}

void ph_add_events(const PhLayout *layout)
{
    for (size_t i = 0; i < layout->report->event_count; i++) {
        const PhEvent *event = &layout->report->events[i];
        g_autoptr(GPtrArray) shown = g_ptr_array_new();
        for (size_t j = 0; j < event->finding_count; j++)
            if (event->findings[j]->prominence == PH_SHOWN_IN_FULL)
                g_ptr_array_add(shown, (void *)event->findings[j]);
        if (shown->len == 1)
            ph_add_finding(layout, shown->pdata[0]);
        else if (shown->len > 1)
            add_event(layout, event, shown);
    }
}
