#include "console.h"

#include "perfhist/text.h"

#include <stdio.h>
#include <unistd.h>

#define PROGRESS_INTERVAL_US (G_USEC_PER_SEC / 2)
/* A message that quotes a huge piece of input keeps this much at each end: its place and cause. */
#define MESSAGE_END_BYTES ((size_t)1000)
#define ERASE_LINE "\r\033[K"

/* There is one terminal, so there is one of these. A thread draws it, as the work does not pause.
 */
static struct {
    GMutex lock;
    GCond stopped;
    GThread *thread;
    const char *activity; /* NULL once stopped */
    bool is_on_screen;
    int runs;
} progress;

static void erase_progress(void)
{
    if (progress.is_on_screen)
        fputs(ERASE_LINE, stderr);
    progress.is_on_screen = false;
}

static void *show_progress(G_GNUC_UNUSED void *data)
{
    const int64_t start = g_get_monotonic_time();
    g_mutex_lock(&progress.lock);
    for (int64_t next = start + PROGRESS_INTERVAL_US; progress.activity;) {
        if (g_cond_wait_until(&progress.stopped, &progress.lock, next))
            continue;
        const size_t runs = (size_t)g_atomic_int_get(&progress.runs);
        fprintf(stderr, ERASE_LINE "%s: %s%s%d s", progress.activity,
                runs ? ph_text_count(runs, "run").text : "", runs ? ", " : "",
                (int)((next - start) / G_USEC_PER_SEC));
        progress.is_on_screen = true;
        next += PROGRESS_INTERVAL_US;
    }
    erase_progress();
    g_mutex_unlock(&progress.lock);
    return NULL;
}

void ph_progress_start(const char *activity)
{
    if (progress.thread || !isatty(STDERR_FILENO) || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return;
    progress.activity = activity;
    progress.thread = g_thread_new("progress", show_progress, NULL);
}

void ph_progress_count_run(void)
{
    g_atomic_int_inc(&progress.runs);
}

void ph_progress_stop(void)
{
    if (!progress.thread)
        return;
    g_mutex_lock(&progress.lock);
    progress.activity = NULL;
    g_cond_signal(&progress.stopped);
    g_mutex_unlock(&progress.lock);
    g_thread_join(g_steal_pointer(&progress.thread));
}

void ph_console_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_vprintf(message, format, arguments);
    va_end(arguments);
    if (message->len > 2 * MESSAGE_END_BYTES) {
        g_string_erase(message, MESSAGE_END_BYTES, message->len - 2 * MESSAGE_END_BYTES);
        g_string_insert(message, MESSAGE_END_BYTES, "...");
    }
    g_autofree char *printable = ph_text_printable(g_strdelimit(message->str, "\n", ' '));
    g_mutex_lock(&progress.lock);
    erase_progress();
    fprintf(stderr, "perfhist: %s\n", printable);
    g_mutex_unlock(&progress.lock);
}

static void warn(const char *message, G_GNUC_UNUSED void *data)
{
    ph_console_say("warning: %s", message);
}

const PhWarnings ph_console_warnings = {warn, NULL};
