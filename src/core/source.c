#include "perfhist/source.h"

#include <glib.h>

/* Debian builds its libraries with paths under "./", and Ubuntu its libc under /build. */
static const char *const system_prefixes[] = {
    PH_SYSTEM_FILES,   "./",           "/usr/include/", "/usr/lib", "/usr/local/",
    "/usr/src/debug/", "/build/glibc", "/rustc/",       "/nix/",
};

bool ph_source_is_system(const char *file)
{
    for (size_t i = 0; i < G_N_ELEMENTS(system_prefixes); i++)
        if (g_str_has_prefix(file, system_prefixes[i]))
            return true;
    return false;
}

bool ph_source_is_own(const char *file, bool has_sources)
{
    return *file ? !ph_source_is_system(file) : !has_sources;
}

const char *ph_source_base(const char *file)
{
    const char *slash = strrchr(file, '/');
    return slash ? slash + 1 : file;
}

static bool ends_in_path(const char *file, const char *tail)
{
    const size_t length = strlen(file);
    const size_t tail_length = strlen(tail);
    return g_str_has_suffix(file, tail) &&
           (length == tail_length || file[length - tail_length - 1] == '/');
}

bool ph_source_matches(const char *file, const char *other)
{
    return ends_in_path(file, other) || ends_in_path(other, file);
}
