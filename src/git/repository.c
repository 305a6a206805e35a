/* Finding the repository, and asking it about names. */
#include "process.h"

#include "perfhist/text.h"

#include <stdlib.h>

struct PhGit {
    char *top;
    bool is_bare;
    PhGitProcess *resolver; /* one `git cat-file` answers for all names; started on first use */
};

static bool means_no_repository(const GError *error)
{
    return g_error_matches(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT) ||
           strstr(error->message, "not a git repository");
}

bool ph_git_open(PhGit **git, GError **error)
{
    *git = NULL;
    g_autoptr(GError) failure = NULL;
    g_autofree char *answer = ph_git_output(
        GIT("rev-parse", "--is-inside-work-tree", "--absolute-git-dir", "--show-cdup"), &failure);
    if (!answer) {
        if (means_no_repository(failure))
            return true;
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_auto(GStrv) lines = g_strsplit(answer, "\n", 3);
    if (g_strv_length(lines) < 2)
        return ph_fail(error, PH_ERROR_TOOL, "git rev-parse: cannot understand '%s'", answer);
    g_autofree char *here = realpath(".", NULL);
    *git = g_new0(PhGit, 1);
    (*git)->is_bare = !g_str_equal(lines[0], "true");
    (*git)->top = (*git)->is_bare ? g_strdup(lines[1])
                                  : g_canonicalize_filename(lines[2] ? lines[2] : ".", here);
    return true;
}

void ph_git_free(PhGit *git)
{
    g_clear_pointer(&git->resolver, ph_git_process_free);
    g_free(git->top);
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
    if (!git->resolver)
        git->resolver = ph_git_start(GIT("cat-file", "--batch-check=%(objectname)"), error);
    if (!git->resolver)
        return false;
    fprintf(git->resolver->input, "%s%s\n", name, suffix);
    g_autofree char *answer = NULL;
    size_t capacity = 0;
    if (fflush(git->resolver->input) != 0 ||
        getline(&answer, &capacity, git->resolver->output) < 0) {
        g_autofree char *complaint = ph_git_complaint(git->resolver);
        return ph_fail(error, PH_ERROR_TOOL, "git cannot resolve '%s': %s", name, complaint);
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

char *ph_git_current_branch(G_GNUC_UNUSED const PhGit *git)
{
    g_autofree char *branch = ph_git_output(GIT("branch", "--show-current"), NULL);
    return branch && *branch ? g_utf8_make_valid(branch, -1) : NULL;
}

char *ph_git_merge_base(G_GNUC_UNUSED const PhGit *git, const char *id, const char *other_id)
{
    return ph_git_output(GIT("merge-base", "--end-of-options", id, other_id), NULL);
}

bool ph_git_is_dirty(const PhGit *git)
{
    if (git->is_bare)
        return false;
    /* A database that is kept in the repository changes with every ingest. */
    g_autofree char *changes =
        ph_git_output(GIT("--no-optional-locks", "status", "--porcelain", "--untracked-files=no",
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

GHashTable *ph_git_tags(G_GNUC_UNUSED const PhGit *git, GError **error)
{
    g_autoptr(GHashTable) tags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const bool listed = ph_git_each_record(
        GIT("for-each-ref", "--format=%(objectname) %(*objectname) %(refname:strip=2)",
            "refs/tags"),
        NULL, '\n', add_tag, tags, error);
    return listed ? g_steal_pointer(&tags) : NULL;
}
