/* Warns of what a job's log holds that its one reader passes over: other results, and failures. */
#include "advice.h"
#include "harness/go.h"
#include "json.h"
#include "lines.h"
#include "valgrind/forms.h"

static bool ignore_run(G_GNUC_UNUSED const PhRun *run, G_GNUC_UNUSED void *data,
                       G_GNUC_UNUSED GError **error)
{
    return true;
}

static void ignore_warning(G_GNUC_UNUSED const char *message, G_GNUC_UNUSED void *data)
{
}

static size_t count_runs(const PhFormat *format, const char *text)
{
    g_autoptr(PhInput) input = ph_input_new("", text, strlen(text));
    PhReading trial = {input, ignore_run, .warnings = &(PhWarnings){ignore_warning},
                       .format = format};
    format->read(&trial, NULL);
    return trial.runs;
}

/* Recognising is not enough: `cargo test` prints what libtest's benchmarks do, less the results. */
static bool has_results(const PhFormat *format, const char *text)
{
    /* A table is read only as a file of its own, and several tools' output passes for one. */
    return !g_str_equal(format->name, "table") && format->recognise(text) &&
           count_runs(format, text) > 0;
}

/* Some readers find results behind any prefix, so only those that its removal adds are lost. */
static void warn_of_prefixed_results(PhReading *reading, const PhFormat *format,
                                     const char *prefixed, const char *bare)
{
    if (has_results(format, bare) &&
        (format != reading->format || count_runs(format, bare) > count_runs(format, prefixed)))
        ph_reading_warn(reading,
                        "its %s results behind a prefix that only some lines have are not stored; "
                        "save them as a file of their own, without the prefix",
                        format->name);
}

void ph_reading_warn_of_other_tools(PhReading *reading, const char *printed)
{
    g_autoptr(GString) prefixed = g_string_new(NULL);
    g_autoptr(GString) bare = g_string_new(NULL);
    ph_gather_prefixed_lines(printed, prefixed, bare);
    warn_of_prefixed_results(reading, reading->format, prefixed->str, bare->str);
    if (reading->format_is_given)
        return;
    for (const PhFormat *const *format = ph_formats(); *format; format++) {
        if (*format == reading->format)
            continue;
        if (has_results(*format, printed))
            ph_reading_warn(reading,
                            "it is read as %s, so its %s results are not stored; ingest it again "
                            "with --input-format %s",
                            reading->format->name, (*format)->name, (*format)->name);
        else
            warn_of_prefixed_results(reading, *format, prefixed->str, bare->str);
    }
    const char *advice = ph_advice_for_other_tool(printed, reading->format->name);
    if (*advice)
        ph_reading_warn(reading, "it also holds results in a form that is not read%s", advice);
}

/* Within one JSON document, a line starts with a space, a key or a closing bracket. */
static bool is_one_document(const char *text)
{
    text += strspn(text, " \t\r\n");
    if (g_str_has_prefix(text, "window."))
        return true;
    return text == ph_json_start(text, *text == '[' ? '[' : '{') &&
           !g_regex_match_simple("\\n[^\\s\\]}\"]", text, G_REGEX_RAW, 0);
}

/* The readers of cargo and Go warn of their own language's panics, and say more about them. */
static bool shows_unreported_panic(const char *format, const char *text)
{
    static const char rust[] =
        "thread '.{0,200} panicked at |^error: (?:could not compile|bench failed)";
    return (!g_str_equal(format, "cargo") && ph_head_matches(rust, text)) ||
           (!g_str_equal(format, "go") && ph_head_matches("(?:^|\\t)panic: ", text));
}

/* What shells, runtimes, build tools and CI services print of a program that did not finish. */
static void warn_of_early_end(PhReading *reading, const char *text)
{
    static const char pattern[] =
        "^(?:.{0,200}: line \\d++: ++\\d++ )?(?:Segmentation fault|Aborted|Killed|Bus "
        "error|Illegal instruction|Floating point exception)(?: \\(core dumped\\)|  |$)"
        "|^terminate called |^ninja: build stopped|^g?make(?:\\[\\d++\\])?: \\*\\*\\* "
        "|^Traceback \\(most recent call last\\)|^Exception in thread \"|^Unhandled exception\\. "
        "|^##\\[error\\]|^ERROR: Job failed|^Cancelling nested steps due to timeout"
        "|^//\\S++ .*(?:TIMEOUT in |FAILED TO BUILD)";
    if (ph_head_matches(pattern, text) || shows_unreported_panic(reading->format->name, text))
        ph_reading_warn(
            reading,
            "the log shows a crash, a timeout or a failed step, so benchmarks may be missing");
}

bool ph_reading_look_for_other_tools(PhReading *reading, GError **error)
{
    const char *head = ph_input_head(reading->input, PH_FIRST_LOOK_BYTES, error);
    /* Tables and profiles refuse a line that is not theirs. */
    if (!head || reading->is_table ||
        (g_str_equal(reading->format->name, "valgrind") && ph_valgrind_is_file(head)))
        return head != NULL;
    head = ph_input_head(reading->input, PH_MAX_PREAMBLE_BYTES, error);
    if (head && !is_one_document(head)) {
        g_autofree char *printed = ph_printed_text(head);
        /* A large log is nearly all Go's own lines, and some twenty searches need not see them. */
        if (g_str_equal(reading->format->name, "go"))
            ph_go_remove_own_lines(printed);
        ph_reading_warn_of_other_tools(reading, printed);
        warn_of_early_end(reading, printed);
    }
    return head != NULL;
}
