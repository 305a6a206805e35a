#include "project.h"

char *project_rev(const Sandbox *box, int n)
{
    g_autofree char *path = g_build_filename(box->folder, "ids", NULL);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) ids = g_strsplit(text, "\n", n + 2);
    assert_true(g_strv_length(ids) > (guint)n);
    return g_strdup(ids[n]);
}

void assert_blames(Sandbox *box, int previous, int commit)
{
    g_autofree char *previous_id = project_rev(box, previous);
    g_autofree char *commit_id = project_rev(box, commit);
    assert_int_equal(json_length(box, "/findings"), 1);
    assert_json(box, "/findings/0/status", "regression");
    assert_json(box, "/findings/0/previous", previous_id);
    assert_json(box, "/findings/0/commit", commit_id);
}
