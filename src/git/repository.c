/* Finding the repository, and asking it about names. */
#include "process.h"

#include "perfhist/text.h"

#include <stdlib.h>

static bool means_no_repository(const GError *error)
{
    return g_error_matches(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT) ||
           strstr(error->message, "not a git repository");
}

/* git gives some paths relative to the folder in which it ran. */
static char *absolute_path(const PhGit *git, const char *path)
{
    g_autofree char *folder = realpath(git->folder, NULL);
    return g_canonicalize_filename(path, folder);
}

bool ph_git_open(const char *folder, PhGit **opened, GError **error)
{
    *opened = NULL;
    g_autoptr(PhGit) git = g_new0(PhGit, 1);
    git->folder = g_strdup(folder ? folder : ".");
    git->ignores_variables = folder != NULL;
    g_autoptr(GError) failure = NULL;
    g_autofree char *answer =
        ph_git_output(git,
                      GIT("rev-parse", "--is-inside-work-tree", "--absolute-git-dir",
                          "--git-common-dir", "--show-cdup"),
                      &failure);
    if (!answer) {
        if (means_no_repository(failure))
            return true;
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_auto(GStrv) lines = g_strsplit(answer, "\n", 4);
    if (g_strv_length(lines) < 3)
        return ph_fail(error, PH_ERROR_TOOL, "git rev-parse: cannot understand '%s'", answer);
    git->is_bare = !g_str_equal(lines[0], "true");
    git->top = absolute_path(git, git->is_bare ? lines[1] : lines[3] ? lines[3] : ".");
    git->common_folder = absolute_path(git, lines[2]);
    g_autofree char *link = g_build_filename(lines[1], "commondir", NULL);
    git->is_linked = g_file_test(link, G_FILE_TEST_EXISTS);
    *opened = g_steal_pointer(&git);
    return true;
}

void ph_git_free(PhGit *git)
{
    g_clear_pointer(&git->resolver, ph_process_free);
    g_free(git->folder);
    g_free(git->top);
    g_free(git->common_folder);
    g_free(git);
}

const char *ph_git_top(const PhGit *git)
{
    return git->top;
}

/* Names go to git on its standard input, where none can be taken for an option. */
static bool ask_resolver(PhGit *git, const char *name, const char *suffix, char **id,
                         GError **error)
{
    /*
     * Many names are unknown, and a partial clone would ask its remote about each. An older git
     * ignores the first variable, and the second leaves it no protocol to ask with.
     */
    const PhProcessSpec spec = {.argv = GIT("cat-file", "--batch-check=%(objectname)"),
                                .environment =
                                    PH_ARGV("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="),
                                .streams_input = true};
    if (!git->resolver)
        git->resolver = ph_git_start(git, spec, error);
    if (!git->resolver)
        return false;
    fprintf(ph_process_input(git->resolver), "%s%s\n", name, suffix);
    g_autofree char *answer = NULL;
    size_t capacity = 0;
    if (fflush(ph_process_input(git->resolver)) != 0 ||
        getline(&answer, &capacity, ph_process_output(git->resolver)) < 0) {
        g_autoptr(PhProcess) resolver = g_steal_pointer(&git->resolver);
        g_auto(PhProcessResult) result = {0};
        ph_process_wait(resolver, &result);
        return ph_fail(error, PH_ERROR_TOOL, "git cannot resolve '%s': %s", name, result.log);
    }
    *id = ph_text_is_full_id(g_strchomp(answer)) ? g_steal_pointer(&answer) : NULL;
    return true;
}

bool ph_git_resolve(PhGit *git, const char *revision, char **id, GError **error)
{
    *id = NULL;
    if (!*revision || strpbrk(revision, "\r\n"))
        return true;
    /* In two steps, as a suffix would become part of the text in ":/text". */
    g_autofree char *object = NULL;
    return ask_resolver(git, revision, "", &object, error) &&
           (!object || ask_resolver(git, object, "^{commit}", id, error));
}

char *ph_git_current_branch(const PhGit *git)
{
    g_autofree char *branch = ph_git_output(git, GIT("branch", "--show-current"), NULL);
    return branch && *branch ? g_utf8_make_valid(branch, -1) : NULL;
}

char *ph_git_merge_base(const PhGit *git, const char *id, const char *other_id)
{
    return ph_git_output(git, GIT("merge-base", "--end-of-options", id, other_id), NULL);
}

bool ph_git_is_dirty(const PhGit *git)
{
    if (git->is_bare)
        return false;
    /* A database that is kept in the repository changes with every ingest. */
    g_autofree char *changes =
        ph_git_output(git,
                      GIT("--no-optional-locks", "status", "--porcelain", "--untracked-files=no",
                          "--", ":/", ":(top,exclude)*.db"),
                      NULL);
    return changes && *changes;
}

static bool add_tag(char *line, void *tags)
{
    /* For a tag that is not annotated, the second id is empty. */
    g_auto(GStrv) words = g_strsplit(line, " ", 3);
    if (g_strv_length(words) == 3)
        g_hash_table_insert(tags, g_utf8_make_valid(words[2], -1),
                            g_strdup(*words[1] ? words[1] : words[0]));
    return true;
}

GHashTable *ph_git_tags(const PhGit *git, GError **error)
{
    g_autoptr(GHashTable) tags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const bool listed = ph_git_each_record(
        git,
        GIT("for-each-ref", "--format=%(objectname) %(*objectname) %(refname:strip=2)",
            "refs/tags"),
        NULL, '\n', add_tag, tags, error);
    return listed ? g_steal_pointer(&tags) : NULL;
}
