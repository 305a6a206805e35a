#include "advice.h"

#include "lines.h"

/* A familiar file shows itself early, and the rest would only delay its refusal. */
#define BYTES_SEARCHED 65536

static const struct {
    const char *line;
    const char *advice;
} familiar[] = {
    {"^ *+Benchmark ++Time ++CPU ++Iterations|^name,iterations,real_time,",
     "; run Google Benchmark with --benchmark_out=FILE, which writes JSON"},
    {"^ *+Time \\((?:mean|abs) |^command,mean,stddev,", "; run hyperfine with --export-json FILE"},
    {"^ *+Benchmark .{0,400} Mode ++(?:Cnt|Samples) ++Score", "; run JMH with -rf json"},
    {"^ *+Name \\(time in \\w++\\) ", "; run pytest with --benchmark-json FILE"},
    {"│ ++sec/op ++│|^name ++(?:old )?time/op", "; give go test's own output, and not benchstat's"},
    {"^Events recorded: ", "; give the file that valgrind wrote, and not its annotation"},
    {"^\"?[A-Za-z][^,;\\t\\n]{0,40}+[,;\\t]\"?[A-Za-z]",
     "; a table needs a column titled 'benchmark'"},
};

const char *ph_advice_for_unknown(const char *head)
{
    g_autofree char *start = g_strndup(head, BYTES_SEARCHED);
    for (size_t i = 0; i < G_N_ELEMENTS(familiar); i++)
        if (ph_head_matches(familiar[i].line, start))
            return familiar[i].advice;
    return "";
}
