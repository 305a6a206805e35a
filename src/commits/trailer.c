/* The lines that accept a commit's cost in its message: `Perfhist-Accept: GLOB [+N%] [reason]`. */
#include "perfhist/commits.h"

#include <math.h>

/* A glob that holds spaces is quoted. */
#define GLOB "(?|\"([^\"]+)\"|'([^']+)'|`([^`]+)`|(\\S+))"
#define SIZE "(?:\\s+[-+]?(\\d+(?:[.,]\\d+)?)\\s?%[,:;]?(?=\\s|$))?"
#define REASON "\\s*(.*?)\\s*"

/* A size that was mistyped must not pass for a reason, which would accept any size. */
static bool looks_like_size(const char *reason)
{
    return g_regex_match_simple("^[-+(<=~\\s]*\\d|\\d\\s?%", reason, 0, 0);
}

static PhTrailer parse_line(PhArena *arena, const GRegex *syntax, const char *line)
{
    PhTrailer trailer = {.text = ph_arena_copy(arena, line), .limit_pct = INFINITY};
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(syntax, line, 0, &match))
        return trailer;
    g_autofree char *size = g_match_info_fetch(match, 2);
    g_autofree char *reason = g_match_info_fetch(match, 3);
    if (*size)
        trailer.limit_pct = g_ascii_strtod(g_strdelimit(size, ",", '.'), NULL);
    else if (looks_like_size(reason))
        return trailer;
    trailer.glob = ph_arena_take(arena, g_match_info_fetch(match, 1));
    trailer.reason = *reason ? ph_arena_copy(arena, reason) : NULL;
    return trailer;
}

const PhTrailer *ph_node_trailers(PhArena *arena, const PhNode *node, size_t *count)
{
    *count = 0;
    if (!node || !node->record.acceptances)
        return NULL;
    g_autoptr(GRegex) syntax = g_regex_new("^\\s*" GLOB SIZE REASON "$", 0, 0, NULL);
    g_autofree char *lines = g_strdup(node->record.acceptances);
    GArray *trailers = g_array_new(FALSE, FALSE, sizeof(PhTrailer));
    for (char *rest = lines; rest;) {
        PhTrailer trailer = parse_line(arena, syntax, strsep(&rest, "\n"));
        trailer.date = node->commit.date;
        g_array_append_val(trailers, trailer);
    }
    return ph_arena_take_array(arena, trailers, count);
}

bool ph_trailer_matches(const PhTrailer *trailer, const PhStore *store, const char *benchmark)
{
    const int64_t date = CLAMP(trailer->date, 0, INT64_MAX / G_USEC_PER_SEC - 1);
    /* Dates are cut to the second, and a rename within it counts as earlier. */
    return trailer->glob &&
           ph_store_benchmark_matched(store, benchmark, trailer->glob, (date + 1) * G_USEC_PER_SEC);
}

const char *ph_trailer_line(PhArena *arena, const char *benchmark, double limit_pct)
{
    GString *line = g_string_new(PH_TRAILER_KEY " ");
    for (const char *at = benchmark; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        const bool is_plain =
            g_unichar_isgraph(letter) && !(at == benchmark && strchr("\"'`", *at));
        g_string_append_unichar(line, is_plain ? letter : '?');
    }
    if (isfinite(limit_pct))
        g_string_append_printf(line, " +%.0f%%", ceil(limit_pct));
    return ph_arena_take(arena, g_string_free(line, FALSE));
}
