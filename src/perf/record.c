#include "perfhist/record.h"

#include "process.h"

#include <math.h>
#include <stdio.h>

#define MAGIC "PERFILE2"
#define SWAPPED_MAGIC "2ELIFREP" /* recorded on a CPU of the other byte order */
#define SAMPLES_HEADING "# Samples: "

/*
 * perf asks addr2line about each sampled address. In SQLite that took a second for 3,000 samples
 * and half a minute for 300,000, where functions alone took a third of a second.
 */
#define MOST_SAMPLES_WITH_LINES 10000

bool ph_perf_is_recording(const char *path)
{
    if (g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    char magic[sizeof MAGIC] = "";
    const size_t length = fread(magic, 1, strlen(MAGIC), file);
    fclose(file);
    return length > 0 && (g_str_equal(magic, MAGIC) || g_str_equal(magic, SWAPPED_MAGIC));
}

static char *report(const char *path, const char *fields, GError **error)
{
    g_autofree char *input = g_strconcat("--input=", path, NULL);
    /* Each option is spelled out, as ~/.perfconfig can change its default. */
    const char *const arguments[] = {"report",
                                     input,
                                     "--stdio",
                                     "--stdio-color=never",
                                     "--no-children",
                                     "--no-group",
                                     "--call-graph=none",
                                     "--percent-limit=0",
                                     fields,
                                     "--field-separator=\t",
                                     "--full-source-path",
                                     NULL};
    g_autofree char *complaint = NULL;
    g_autofree char *text = ph_perf_output(arguments, &complaint, error);
    if (text && strstr(text, SAMPLES_HEADING))
        return g_steal_pointer(&text);
    if (text)
        g_set_error(error, PH_ERROR, PH_ERROR_INPUT, "perf report finds no samples: %s",
                    g_strstrip(complaint));
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

/* Of all events, from headings such as "# Samples: 12K of event". */
static double count_samples(const char *text)
{
    double samples = 0;
    while ((text = strstr(text, SAMPLES_HEADING))) {
        char *unit = NULL;
        const double count = g_ascii_strtod(text + strlen(SAMPLES_HEADING), &unit);
        samples += *unit == ' ' ? count : *unit == 'K' ? count * 1000 : INFINITY;
        text = unit;
    }
    return samples;
}

char *ph_perf_report_text(const char *path, GError **error)
{
    g_autofree char *functions = report(path, "--fields=sample,period,dso,sym", error);
    if (!functions || count_samples(functions) > MOST_SAMPLES_WITH_LINES)
        return g_steal_pointer(&functions);
    return report(path, "--fields=sample,period,dso,srcline,sym", error);
}
