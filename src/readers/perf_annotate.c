/*
 * perf annotate --stdio: for each symbol, a heading with its samples, then its source and
 * instructions, each instruction with its share. The event's total is not given, so the run has a
 * profile, counted in samples, and no values.
 */
#include "reader.h"
#include "sampled.h"

#define HEADING "Source code & Disassembly of "
#define STDIO2_HEADING "Event count (approx.): "
#define PERCENT_ROUNDING 0.005

typedef struct {
    const char *scope; /* the function, perhaps inlined, that it was written in */
    PhCost place;      /* its file is NULL unless the text gives it */
    double weight;
} Instruction;

/* One symbol's listing. */
typedef struct {
    const char *metric; /* NULL before the first heading */
    const char *function;
    int64_t samples;
    double whole;          /* what the weights must add up to; 0 if that is not known */
    const char *own_scope; /* the function's name in the debugging information */
    Instruction current;   /* where the next instruction comes from */
    int64_t source_lines;  /* read since the last instruction or scope */
    GArray *instructions;  /* those with samples */
    GHashTable *files;     /* of each scope, where any instruction gives it */
} Disassembly;

typedef struct {
    PhProfile *profile;
    GRegex *heading;
    GRegex *instruction;
    double samples; /* of all listings */
    Disassembly disassembly;
} Parser;

static bool recognise(const char *head)
{
    return strstr(head, HEADING) || (g_str_has_prefix(head, "Samples: ") &&
                                     strstr(head, STDIO2_HEADING) && strstr(head, "[percent: "));
}

/* Without parameters, as perf report prints it. */
static const char *function_named(PhProfile *profile, const char *symbol)
{
    g_autofree char *name = g_strdup(symbol);
    char *at = strrchr(name, ')');
    /* In Go's "main.(*T).f" and in "(anonymous namespace)::f", more of the name follows. */
    if (at && (at[1] == '\0' || at[1] == ' ')) {
        for (int depth = 1; at > name && depth > 0;) {
            at--;
            depth += (*at == ')') - (*at == '(');
        }
        if (at > name)
            *at = '\0';
    }
    return ph_profile_function(profile, name, NULL);
}

static PhCost place_of(const Parser *parser, const Instruction *instruction)
{
    const Disassembly *disassembly = &parser->disassembly;
    PhCost cost = instruction->place;
    cost.metric = disassembly->metric;
    cost.function = disassembly->function;
    if (!cost.file)
        cost.file = g_hash_table_lookup(disassembly->files, instruction->scope);
    if (!cost.file) {
        cost.file = ph_profile_file(parser->profile, "");
        /* An inlined function's line is in a file that nothing names. */
        if (instruction->scope != disassembly->own_scope)
            cost.line = 0;
    }
    return cost;
}

static bool close_disassembly(Parser *parser, GError **error)
{
    const Disassembly *disassembly = &parser->disassembly;
    const GArray *instructions = disassembly->instructions;
    if (!disassembly->metric)
        return true;
    PhDealer samples = {disassembly->samples};
    for (guint i = 0; i < instructions->len; i++)
        samples.weight += g_array_index(instructions, Instruction, i).weight;
    /* An instruction under half a hundredth of a percent shows as none, hence the extra 1%. */
    const double rounding = PERCENT_ROUNDING * instructions->len + disassembly->whole / 100;
    if (!disassembly->function || samples.weight < disassembly->whole - rounding)
        return ph_fail(error, PH_ERROR_INPUT, "cut short: the listing of %s lacks some samples",
                       disassembly->function ? disassembly->function : "a symbol");
    if (disassembly->whole > 0 && samples.weight > disassembly->whole + rounding)
        return ph_fail(error, PH_ERROR_INPUT, "damaged: the listing of %s has too many samples",
                       disassembly->function);
    for (guint i = 0; i < instructions->len; i++) {
        const Instruction *instruction = &g_array_index(instructions, Instruction, i);
        PhCost cost = place_of(parser, instruction);
        cost.count = cost.samples = ph_deal(&samples, instruction->weight);
        ph_profile_add(parser->profile, &cost);
    }
    return true;
}

static bool open_disassembly(Parser *parser, const char *line, GError **error)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(parser->heading, strstr(line, HEADING), 0, &match))
        return ph_fail(error, PH_ERROR_INPUT, "this heading gives no event and count of samples");
    g_autofree char *event = g_match_info_fetch(match, 1);
    g_autofree char *count = g_match_info_fetch(match, 2);
    if (strchr(event, '{') || strstr(event, ", "))
        return ph_fail(error, PH_ERROR_INPUT,
                       "this listing mixes several events; record them without a group");
    const int64_t samples = g_ascii_strtoll(count, NULL, 10);
    parser->samples += samples;
    if (parser->samples > (double)PH_MAX_COST)
        return ph_fail(error, PH_ERROR_LIMIT, "the counts add up to more than 2^53");

    const char *title = line + strspn(line, " \t");
    const bool in_percent = g_str_has_prefix(title, "Percent") && !strstr(line, "percent: global");
    g_autofree char *metric = ph_sampled_metric(event);
    Disassembly *disassembly = &parser->disassembly;
    g_hash_table_remove_all(disassembly->files);
    *disassembly = (Disassembly){
        .metric = ph_profile_metric(parser->profile, metric),
        .samples = samples,
        .whole = g_str_has_prefix(title, "Samples") ? (double)samples
                 : in_percent && samples            ? 100
                                                    : 0,
        .instructions = g_array_set_size(disassembly->instructions, 0),
        .files = disassembly->files,
    };
    return true;
}

static void note_location(Parser *parser, const char *text)
{
    Instruction *current = &parser->disassembly.current;
    if (ph_sampled_locate(parser->profile, text, &current->place))
        g_hash_table_insert(parser->disassembly.files, (void *)current->scope,
                            (void *)current->place.file);
}

/* Whether it is "0000000000001190 <main>:". */
static bool read_label(Parser *parser, char *text)
{
    char *open = text + strspn(text, "0123456789abcdef");
    if (open == text || !g_str_has_prefix(open, " <") || !g_str_has_suffix(open, ">:"))
        return false;
    open[strlen(open) - strlen(">:")] = '\0';
    if (!parser->disassembly.function)
        parser->disassembly.function = function_named(parser->profile, open + strlen(" <"));
    return true;
}

/* Whether it is "main():", which objdump prints where the code's function changes. */
static bool read_scope(Parser *parser, char *text)
{
    Disassembly *disassembly = &parser->disassembly;
    if (disassembly->source_lines > 0 || !g_str_has_suffix(text, "):"))
        return false;
    text[strlen(text) - 1] = '\0';
    disassembly->current = (Instruction){function_named(parser->profile, text)};
    if (!disassembly->own_scope || disassembly->current.scope == disassembly->function)
        disassembly->own_scope = disassembly->current.scope;
    return true;
}

/*
 * A stretch of source ends with the line of the instructions that follow, yet perf prints that
 * line's number beside the stretch's first line and counts on from there.
 */
static void read_source(Parser *parser, char *text)
{
    Disassembly *disassembly = &parser->disassembly;
    if (read_label(parser, text))
        return;
    char *rest = NULL;
    const guint64 number = g_ascii_strtoull(text, &rest, 10);
    const bool is_numbered =
        g_ascii_isdigit(*text) && (*rest == ' ' || !*rest) && number <= G_MAXINT;
    text = is_numbered ? g_strchug(rest) : text;
    if (read_label(parser, text) || !disassembly->function || read_scope(parser, text))
        return;
    PhCost *place = &disassembly->current.place;
    if (disassembly->source_lines == 0) {
        *place = (PhCost){0};
        /* Where it cannot show the source, perf shows its place. */
        if (text[strcspn(text, " :")] == ':')
            note_location(parser, text);
    }
    /* An empty line is counted, but shows no number. */
    if (place->line == 0 && is_numbered)
        place->line = (int)MAX(0, (int64_t)number - disassembly->source_lines);
    disassembly->source_lines++;
}

static bool read_instruction(Parser *parser, const char *line, GError **error)
{
    Disassembly *disassembly = &parser->disassembly;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(parser->instruction, line, 0, &match))
        return true;
    if (!disassembly->metric)
        return ph_fail(error, PH_ERROR_INPUT, "an instruction before any heading with its event");
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    const char *comment = g_strrstr(line, " // ");
    disassembly->source_lines = 0;
    note_location(parser, comment ? comment + strlen(" // ") : groups[1]);
    PhNumber weight;
    if (!ph_number_parse(g_strdelimit(groups[2], ",", '.'), &weight) ||
        ph_number_to_double(weight) > (double)PH_MAX_COST)
        return ph_fail(error, PH_ERROR_INPUT, "'%.40s' is not a share of the samples", groups[2]);
    disassembly->current.weight = ph_number_to_double(weight);
    if (disassembly->current.weight > 0)
        g_array_append_val(disassembly->instructions, disassembly->current);
    return disassembly->instructions->len <= PH_MAX_PROFILE_ROWS ||
           ph_fail(error, PH_ERROR_LIMIT, "over the limit of %d sampled instructions for a symbol",
                   PH_MAX_PROFILE_ROWS);
}

static bool read_line(char *line, void *data, GError **error)
{
    Parser *parser = data;
    g_strstrip(line);
    if (*line == ':') {
        read_source(parser, g_strchug(line + 1));
        return true;
    }
    if (!ph_sampled_check_plain(line, error))
        return false;
    if (strstr(line, HEADING))
        return close_disassembly(parser, error) && open_disassembly(parser, line, error);
    if (strstr(line, STDIO2_HEADING))
        return ph_fail(error, PH_ERROR_INPUT,
                       "--stdio2 does not give each symbol's samples; use perf annotate --stdio");
    return read_instruction(parser, line, error);
}

static bool read_annotation(PhReading *reading, GError **error)
{
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_ANCHORED | G_REGEX_OPTIMIZE;
    g_autoptr(GRegex) heading =
        g_regex_new(".{0,4096} for (.{1,256}) \\((\\d+) samples", flags, 0, NULL);
    /* Older perfs print the place first, and newer ones as a comment. */
    g_autoptr(GRegex) instruction =
        g_regex_new("(?:(\\S+:\\d++) ++)?(\\d[\\d.,]*+) ++:\\s++[0-9a-f]++:", flags, 0, NULL);
    g_autoptr(PhProfile) profile = ph_profile_new(reading->source_root);
    g_autoptr(GArray) instructions = g_array_new(FALSE, FALSE, sizeof(Instruction));
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    Parser parser = {profile, heading, instruction,
                     .disassembly = {.instructions = instructions, .files = files}};
    if (!ph_input_each_line(reading->input, read_line, &parser, error))
        return false;
    if (!close_disassembly(&parser, error)) {
        g_prefix_error(error, "%s:%zu: ", ph_input_name(reading->input),
                       ph_input_line(reading->input));
        return false;
    }
    g_autoptr(PhRun) run = ph_run_new();
    ph_profile_finish(profile, run);
    return ph_reading_emit(reading, run, error);
}

const PhFormat ph_format_perf_annotate = {"perf-annotate", "perf annotate --stdio", recognise,
                                          read_annotation};
