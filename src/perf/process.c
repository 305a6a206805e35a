#include "process.h"

char *ph_perf_output(const char *const *arguments, char **complaint, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "perf");
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_auto(GStrv) envp = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autofree char *output = NULL;
    g_autofree char *errors = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, argv, envp, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &errors, &status,
                      error))
        return NULL;
    if (complaint)
        *complaint = g_strdup(errors);
    if (status == 0)
        return g_steal_pointer(&output);
    g_set_error(error, PH_ERROR, PH_ERROR_TOOL, "perf %s: %s", arguments[0],
                *g_strstrip(errors) ? errors : "failed without a message");
    return NULL;
}
