#include "counted.h"

#include "check.h"

PhRun *run_of(const char *words)
{
    PhRun *run = ph_run_new();
    g_auto(GStrv) parts = g_strsplit_set(words, " =", -1);
    for (char **part = parts; part[0] && part[1]; part += 2) {
        PhNumber number;
        assert_true(ph_number_parse(part[1], &number));
        ph_run_set(run, part[0], number, NULL);
    }
    return run;
}
