#include "process.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Of what git said before it died, the end tells why. */
#define COMPLAINT_BYTES 500

static GPtrArray *command_line(const char *const *arguments)
{
    GPtrArray *argv = g_ptr_array_new();
    g_ptr_array_add(argv, (void *)"git");
    for (; *arguments; arguments++)
        g_ptr_array_add(argv, (void *)*arguments);
    g_ptr_array_add(argv, NULL);
    return argv;
}

/* In the C locale, so that "not a git repository" can be told from other complaints. */
static GStrv environment(void)
{
    return g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
}

/* A file of -1 is a pipe for standard input, and the user's own for standard error. */
static PhGitProcess *start(const char *const *arguments, GStrv envp, int input_file, int complaints,
                           GError **error)
{
    g_autoptr(GPtrArray) argv = command_line(arguments);
    GPid pid = 0;
    int input = -1;
    int output = -1;
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, (const char *const *)argv->pdata, (const char *const *)envp,
            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, NULL, NULL,
            input_file, -1, complaints, NULL, NULL, 0, &pid, input_file < 0 ? &input : NULL,
            &output, NULL, error))
        return NULL;
    PhGitProcess *process = g_new(PhGitProcess, 1);
    *process =
        (PhGitProcess){pid, input < 0 ? NULL : fdopen(input, "w"), fdopen(output, "r"), complaints};
    return process;
}

PhGitProcess *ph_git_start(const char *const *arguments, GError **error)
{
    g_auto(GStrv) envp = g_environ_setenv(environment(), "GIT_NO_LAZY_FETCH", "1", TRUE);
    const int complaints = memfd_create("git-complaints", MFD_CLOEXEC);
    PhGitProcess *process = start(arguments, envp, -1, complaints, error);
    if (!process && complaints >= 0)
        close(complaints);
    return process;
}

char *ph_git_complaint(const PhGitProcess *process)
{
    const off_t end = lseek(process->complaints, 0, SEEK_END);
    char text[COMPLAINT_BYTES + 1] = "";
    if (pread(process->complaints, text, COMPLAINT_BYTES, MAX(end - COMPLAINT_BYTES, 0)) < 0)
        return g_strdup("");
    return g_strdup(g_strstrip(text));
}

static int reap(PhGitProcess *process)
{
    int status = 0;
    waitpid(process->pid, &status, 0);
    process->pid = 0;
    return status;
}

void ph_git_process_free(PhGitProcess *process)
{
    if (process->pid) {
        kill(process->pid, SIGTERM);
        reap(process);
    }
    g_clear_pointer(&process->input, fclose);
    g_clear_pointer(&process->output, fclose);
    if (process->complaints >= 0)
        close(process->complaints);
    g_free(process);
}

/* Through a file, as a pipe would deadlock with a git that answers while it still reads. */
static PhGitProcess *start_with_input(const char *const *arguments, const char *input,
                                      GError **error)
{
    const int file = memfd_create("git-input", MFD_CLOEXEC);
    const size_t length = strlen(input);
    g_auto(GStrv) envp = environment();
    PhGitProcess *process = NULL;
    if (file < 0 || pwrite(file, input, length, 0) != (ssize_t)length)
        g_set_error(error, PH_ERROR, PH_ERROR_TOOL, "cannot feed git: %s", g_strerror(errno));
    else
        process = start(arguments, envp, file, -1, error);
    if (file >= 0)
        close(file);
    return process;
}

bool ph_git_each_record(const char *const *arguments, const char *input, char separator,
                        PhGitRecordFunc func, void *data, GError **error)
{
    g_autoptr(PhGitProcess) process = start_with_input(arguments, input ? input : "", error);
    if (!process)
        return false;
    g_autofree char *record = NULL;
    size_t capacity = 0;
    ssize_t length = 0;
    while ((length = getdelim(&record, &capacity, separator, process->output)) > 0) {
        if (record[length - 1] == separator)
            record[length - 1] = '\0';
        if (!func(record, data))
            return true;
    }
    return reap(process) == 0 || ph_fail(error, PH_ERROR_TOOL, "git %s failed", arguments[0]);
}

char *ph_git_output(const char *const *arguments, GError **error)
{
    g_autoptr(GPtrArray) argv = command_line(arguments);
    g_auto(GStrv) envp = environment();
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)argv->pdata, envp, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &complaint, &status, error))
        return NULL;
    if (status != 0) {
        g_set_error(error, PH_ERROR, PH_ERROR_TOOL, "git %s: %s", arguments[0],
                    g_strchomp(complaint));
        return NULL;
    }
    if (g_str_has_suffix(output, "\n"))
        output[strlen(output) - 1] = '\0';
    return g_steal_pointer(&output);
}
