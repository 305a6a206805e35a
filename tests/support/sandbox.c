#include "sandbox.h"

#include <sys/wait.h>

static GStrv clean_environment(const char *folder)
{
    static const char *const passed_on[] = {"ASAN_OPTIONS", "UBSAN_OPTIONS", "G_SLICE", "TMPDIR"};
    g_autofree char *source = g_get_current_dir();
    const char *named = g_getenv("PERFHIST");
    g_autofree char *program = g_canonicalize_filename(named ? named : "build/perfhist", source);
    g_autofree char *programs = g_path_get_dirname(program);
    g_autofree char *path = g_strconcat(programs, ":", g_getenv("PATH"), NULL);
    g_autofree char *above = g_path_get_dirname(folder);
    const char *const settings[][2] = {
        {"PATH", path},
        {"SOURCE", source},
        {"HOME", folder},
        {"LC_ALL", "C.UTF-8"},
        {"GIT_CEILING_DIRECTORIES", above},
        {"GIT_CONFIG_NOSYSTEM", "1"},
        {"GIT_AUTHOR_NAME", "Test"},
        {"GIT_AUTHOR_EMAIL", "test@example.com"},
        {"GIT_COMMITTER_NAME", "Test"},
        {"GIT_COMMITTER_EMAIL", "test@example.com"},
    };
    GStrv environment = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        environment = g_environ_setenv(environment, settings[i][0], settings[i][1], TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++)
        if (g_getenv(passed_on[i]))
            environment = g_environ_setenv(environment, passed_on[i], g_getenv(passed_on[i]), TRUE);
    return environment;
}

int sandbox_setup(void **state)
{
    Sandbox *box = g_new0(Sandbox, 1);
    *state = box;
    box->folder = g_dir_make_tmp("perfhist-test-XXXXXX", NULL);
    if (!box->folder)
        return -1;
    box->environment = clean_environment(box->folder);
    return 0;
}

static void forget_output(Sandbox *box)
{
    g_clear_pointer(&box->out, g_free);
    g_clear_pointer(&box->err, g_free);
    g_clear_pointer(&box->json, json_object_put);
}

int sandbox_teardown(void **state)
{
    Sandbox *box = *state;
    const int status = sandbox_run(box, "chmod -R u+rwX \"$HOME\"; rm -rf \"$HOME\"");
    forget_output(box);
    g_strfreev(box->environment);
    g_free(box->folder);
    g_free(box);
    return status;
}

int sandbox_run(Sandbox *box, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    forget_output(box);
    const char *argv[] = {"/bin/sh", "-ec", script, NULL};
    g_autoptr(GError) error = NULL;
    int status = 0;
    g_spawn_sync(box->folder, (char **)argv, box->environment, G_SPAWN_DEFAULT, NULL, NULL,
                 &box->out, &box->err, &status, &error);
    assert_no_error(error);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void check_status(const Sandbox *box, int status, int wanted, const char *file, int line)
{
    if (status == wanted)
        return;
    g_printerr("exit status %d, expected %d\n%s%s", status, wanted, box->out, box->err);
    _fail(file, line);
}

void sandbox_write(const Sandbox *box, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(box->folder, name, NULL);
    g_autoptr(GError) error = NULL;
    g_file_set_contents(path, text, -1, &error);
    assert_no_error(error);
}

json_object *sandbox_json(Sandbox *box, const char *pointer)
{
    if (!box->json)
        box->json = json_tokener_parse(box->out);
    json_object *found = NULL;
    if (!box->json || json_pointer_get(box->json, pointer, &found) != 0) {
        g_printerr("%s", box->out);
        fail_msg("no %s in the output", pointer);
    }
    return found;
}

const char *json_text(Sandbox *box, const char *pointer)
{
    json_object *found = sandbox_json(box, pointer);
    return found ? json_object_get_string(found) : "null";
}

double json_number(Sandbox *box, const char *pointer)
{
    json_object *found = sandbox_json(box, pointer);
    return found ? json_object_get_double(found) : NAN;
}

size_t json_length(Sandbox *box, const char *pointer)
{
    return json_object_array_length(sandbox_json(box, pointer));
}
