#include "command.h"

#include "output.h"

#include "perfhist/text.h"

typedef struct {
    const char *word;
    PhDecisionKind kind;
    PhNames names;
} Subject;

static const Subject subjects[] = {
    {"benchmark", PH_DECISION_RENAME_BENCHMARK, PH_NAMES_BENCHMARKS},
    {"machine", PH_DECISION_RENAME_MACHINE, PH_NAMES_MACHINES},
};

/* What can be renamed, or with --undo what has been. */
static GPtrArray *candidates(PhStore *store, const Subject *subject, bool undo, GError **error)
{
    if (!undo)
        return ph_store_names(store, subject->names, NULL, error);
    g_autoptr(GArray) renames = ph_store_decisions(store, subject->kind, error);
    GPtrArray *names = renames ? g_ptr_array_new() : NULL;
    for (guint i = 0; renames && i < renames->len; i++)
        g_ptr_array_add(names, (void *)g_array_index(renames, PhDecision, i).target);
    return names;
}

/* `word` is NULL where the name is to tell whether a benchmark or a machine is meant. */
static bool find_subject(PhStore *store, const char *word, const char *name, bool undo,
                         const Subject **found, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++) {
        if (word && !g_str_equal(word, subjects[i].word))
            continue;
        GPtrArray *names = candidates(store, &subjects[i], undo, error);
        if (!names)
            return false;
        const bool has_it = ph_names_contain(names, name);
        g_ptr_array_extend_and_steal(all, names);
        if (has_it && *found)
            return ph_fail(error, PH_ERROR_USAGE,
                           "'%s' is a benchmark and a machine; say which, before the name", name);
        *found = has_it ? &subjects[i] : *found;
    }
    g_autofree char *suggestion = ph_text_suggestion(name, all);
    return *found || ph_fail(error, PH_ERROR_NOT_FOUND, "no %s%s '%s'%s", undo ? "renamed " : "",
                             word ? word : "benchmark or machine", name, suggestion);
}

static bool warn_of_overlap(const PhRequest *request, const PhDecision *rename, GError **error)
{
    int64_t commits = 0;
    if (rename->outcome && !ph_store_rename_overlap(request->store, rename, &commits, error))
        return false;
    if (commits > 0)
        ph_warn(request->warnings,
                "'%s' and '%s' both have results at %s, which will be pooled; `perfhist rename "
                "--undo` parts them again",
                rename->target, rename->outcome, ph_text_count((size_t)commits, "commit").text);
    return true;
}

static bool run(PhContext *context, GError **error)
{
    const bool undo = context->options.undo;
    char *const *names = context->options.operands;
    const guint wanted = undo ? 1 : 2;
    const char *word = g_strv_length((char **)names) > wanted ? *names++ : NULL;
    if (g_strv_length((char **)names) != wanted || (!undo && !*names[1]))
        return ph_fail(error, PH_ERROR_USAGE, "rename needs OLD and NEW, or --undo and OLD");
    if (!undo && g_str_equal(names[0], names[1]))
        return ph_fail(error, PH_ERROR_USAGE, "'%s' has that name already", names[0]);
    if (!ph_name_check("name", names[1], error) || !ph_context_open(context, PH_OPEN_WRITE, error))
        return false;
    PhStore *store = context->request.store;
    const Subject *subject = NULL;
    if (!ph_store_begin_read(store, error) ||
        !find_subject(store, word, names[0], undo, &subject, error))
        return false;
    const PhDecision rename = {.kind = subject->kind, .target = names[0], .outcome = names[1]};
    if (!warn_of_overlap(&context->request, &rename, error) || !ph_store_end(store, error) ||
        !ph_store_decide(store, &rename, 1, error))
        return false;
    return undo ? ph_print_line(error, "The %s %s has its own name again.", subject->word, names[0])
                : ph_print_line(error, "The %s %s is now %s.", subject->word, names[0], names[1]);
}

const PhCommand ph_command_rename = {
    .name = "rename",
    .operands = "[benchmark | machine] OLD NEW",
    .summary = "keep the history of a renamed benchmark or machine",
    .description = "Shows the results of OLD under NEW, together with any that NEW has, and with "
                   "those that still arrive under the old name. With --undo, give OLD alone.",
    .examples = PH_EXAMPLES("perfhist rename parse json/parse", "joins the two histories",
                            "perfhist rename --undo parse", "parts them again"),
    .options = PH_OPTIONS(PH_OPTION_UNDO, PH_OPTION_DB),
    .least_operands = 1,
    .most_operands = 3,
    .run = run,
};
