#include "files.h"

#include "console.h"

#include "perfhist/record.h"

typedef struct {
    const char *benchmark; /* for runs that name none; or NULL */
    bool was_needed;
    PhRunFunc func;
    void *data;
    bool is_stored;
    const char *suite; /* to put before each name; or NULL */
} Naming;

PhInput *ph_file_open(const char *path, GError **error)
{
    if (g_str_has_suffix(path, ".db")) {
        g_set_error(error, PH_ERROR, PH_ERROR_USAGE,
                    "%s: this is a database and not a result file; use `perfhist merge`", path);
        return NULL;
    }
    g_auto(GStrv) threads = ph_callgrind_thread_files(path);
    if (threads)
        return ph_input_join(path, (const char *const *)threads);
    if (!ph_perf_is_recording(path))
        return ph_input_open(path, error);
    g_autofree char *text = ph_perf_report_text(path, error);
    return text ? ph_input_new(path, text, strlen(text)) : NULL;
}

const PhFormat *ph_file_format(const PhContext *context, PhInput *input, GError **error)
{
    const char *name = context->options.input_format;
    if (!name && context->options.columns)
        name = "table";
    return name ? ph_format_named(name, error) : ph_format_detect(input, error);
}

/* NULL for standard input, or a shell's <(...). */
static char *stem_of(const char *path)
{
    if (g_str_equal(path, "-") || g_str_has_prefix(path, "/dev/std") ||
        g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/self/fd/"))
        return NULL;
    g_autofree char *name = g_path_get_basename(path);
    const char *dot = strrchr(name, '.');
    return g_utf8_make_valid(name, dot && dot > name ? dot - name : -1);
}

static bool name_run(const PhRun *run, void *data, GError **error)
{
    Naming *naming = data;
    PhRun named = *run;
    if (!run->benchmark) {
        named.benchmark = naming->benchmark;
        naming->was_needed = true;
    }
    if (!named.benchmark)
        return ph_fail(error, PH_ERROR_USAGE, "it names no benchmark; give one with --benchmark");
    g_autofree char *in_suite =
        naming->suite ? g_strconcat(naming->suite, g_str_has_suffix(naming->suite, "/") ? "" : "/",
                                    named.benchmark, NULL)
                      : NULL;
    named.benchmark = in_suite ? in_suite : named.benchmark;
    ph_progress_count_run();
    return ph_name_check("benchmark", in_suite, error) && naming->func(&named, naming->data, error);
}

static bool read_named(const PhContext *context, PhInput *input, const PhFormat *format,
                       Naming *naming, GError **error)
{
    const PhGit *git = context->request.git;
    const PhOptions *options = &context->options;
    naming->suite = options->suite;
    PhReading reading = {
        .input = input,
        .on_run = name_run,
        .data = naming,
        .warnings = context->request.warnings,
        .source_root = git ? ph_git_top(git) : NULL,
        .columns = (const char *const *)options->columns,
        .namesakes = context->namesakes,
        .default_name = naming->benchmark,
        .name_is_given = options->benchmark,
        .dates_may_be_commits = naming->is_stored && !options->commit,
        .format_is_given = options->input_format,
    };
    return ph_read(format, &reading, error);
}

bool ph_file_read(const PhContext *context, const char *path, PhInput *input,
                  const PhFormat *format, PhRunFunc func, void *data, GError **error)
{
    const char *given = context->options.benchmark;
    g_autofree char *stem = stem_of(path);
    Naming naming = {given ? given : stem, false, func, data, true};
    if (!read_named(context, input, format, &naming, error))
        return false;
    if (given && !naming.was_needed)
        ph_warn(context->request.warnings,
                "%s names its own benchmarks, so --benchmark is not used", ph_input_name(input));
    return true;
}

static bool keep_run(const PhRun *run, void *data, GError **error)
{
    GPtrArray *runs = data;
    const PhRun *first = runs->len > 0 ? runs->pdata[0] : run;
    if (g_strcmp0(first->commit, run->commit) != 0 || g_strcmp0(first->machine, run->machine) != 0)
        return ph_fail(error, PH_ERROR_USAGE,
                       "it holds several commits or machines; ingest it, and then see the report");
    if (run->values->len == 0)
        return ph_fail(error, PH_ERROR_USAGE,
                       "it is a profile without totals; ingest it beside perf report's output");
    if (run->excluded)
        return true;
    PhRun *copy = ph_run_copy(run);
    copy->batch = NULL; /* a file is one observation */
    g_ptr_array_add(runs, copy);
    return true;
}

bool ph_file_operand(const PhContext *context, const char *path, PhInput *input, PhOperand *operand,
                     GError **error)
{
    g_autoptr(PhInput) opened = input ? NULL : ph_file_open(path, error);
    input = input ? input : opened;
    const PhFormat *format = input ? ph_file_format(context, input, error) : NULL;
    if (!format)
        return false;
    GPtrArray *runs =
        ph_arena_own(context->arena, ph_runs_new(), (GDestroyNotify)g_ptr_array_unref);
    *operand = (PhOperand){ph_arena_copy(context->arena, ph_input_name(input)), runs};
    const char *stem = ph_arena_take(context->arena, stem_of(path));
    Naming naming = {stem ? stem : operand->name, false, keep_run, runs};
    return read_named(context, input, format, &naming, error);
}
