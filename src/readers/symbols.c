#include "symbols.h"

#include "perfhist/source.h"
#include "perfhist/text.h"

/* Templates make names of kilobytes. Those that agree this far are counted as one function. */
#define LONGEST_FUNCTION 200
#define LONGEST_PATH 1024
#define RUST_HASH_PREFIX "::h"
#define RUST_HASH_DIGITS 16

/* What gcc and clang call the copies and pieces that they make of a function. */
static const char *const numbered_words[] = {
    "isra", "constprop", "part",        "clone",   "lto_priv",
    "llvm", "__uniq",    "specialized", "_omp_fn", NULL,
};
static const char *const plain_words[] = {"cold", "localalias", "argprom", "argelim", NULL};

static bool is_number(const char *text)
{
    return *text && text[strspn(text, G_CSET_DIGITS)] == '\0';
}

/* Go's names have dots too, so only known words go, each with any numbers after it. */
static void strip_clone_words(char *name)
{
    g_autofree char *rest = g_strdup(name);
    bool is_numbered = false;
    for (char *dot = NULL; (dot = strrchr(rest, '.')) && dot > rest; *dot = '\0') {
        const char *word = dot + 1;
        if (g_strv_contains(plain_words, word) ||
            (is_numbered && g_strv_contains(numbered_words, word)))
            name[dot - rest] = '\0';
        else if (!is_number(word))
            break;
        is_numbered = is_number(word);
    }
}

/* Callgrind writes "f'2" for a recursion and "f'caller" for a context. */
static size_t length_without_context(const char *symbol)
{
    size_t length = 0;
    for (int depth = 0; symbol[length] && (symbol[length] != '\'' || depth > 0); length++)
        depth += (symbol[length] == '(') - (symbol[length] == ')') +
                 (symbol[length] == '<' && g_ascii_isalpha(symbol[length + 1])) -
                 (symbol[length] == '>' && depth > 0);
    return length;
}

static void cut_at(char *name, const char *suffix)
{
    char *found = strstr(name, suffix);
    if (found && found > name)
        *found = '\0';
}

static void strip_rust_hash(char *name)
{
    char *hash = g_strrstr(name, RUST_HASH_PREFIX);
    if (hash && hash > name && ph_text_is_hex(hash + strlen(RUST_HASH_PREFIX), RUST_HASH_DIGITS))
        *hash = '\0';
}

/* An address would make a new function of every build. */
static bool is_nameless(const char *name)
{
    return !*name || g_str_equal(name, "???") || g_str_equal(name, "[unknown]") ||
           g_ascii_isdigit(*name);
}

static bool is_unknown_path(const char *path)
{
    return !path || path[strspn(path, "?")] == '\0';
}

static char *shorten(const char *text, size_t longest)
{
    if (strlen(text) <= longest)
        return g_utf8_make_valid(text, -1);
    const char *end = g_utf8_find_prev_char(text, text + longest);
    g_autofree char *start = g_utf8_make_valid(text, end ? end - text : 0);
    return g_strconcat(start, "...", NULL);
}

char *ph_symbol_function(const char *symbol, const char *object)
{
    /* Twice the longest leaves room for any suffix of a name that is kept whole. */
    const size_t length = MIN(length_without_context(symbol), (size_t)2 * LONGEST_FUNCTION);
    g_autofree char *name = g_strndup(symbol, length);
    cut_at(name, " [clone ");
    cut_at(name, "@@");
    cut_at(name, "@GLIBC");
    strip_clone_words(g_strstrip(name));
    strip_rust_hash(name);
    if (!is_nameless(name))
        return shorten(name, LONGEST_FUNCTION);
    if (is_unknown_path(object))
        return g_strdup("(no symbol)");
    g_autofree char *library = shorten(ph_source_base(object), LONGEST_FUNCTION);
    cut_at(library, ".so.");
    return g_strdup_printf("(no symbol in %s)", library);
}

static bool is_file_under(const char *root, const char *relative)
{
    g_autofree char *path = g_build_filename(root, relative, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* For a build in another folder or on another host: the longest tail that is a file here. */
static const char *find_under(const char *root, const char *path)
{
    for (const char *slash = path; slash; slash = strchr(slash + 1, '/'))
        if (is_file_under(root, slash + 1))
            return slash + 1;
    return NULL;
}

static const char *relative_to(const char *root, const char *path)
{
    if (g_str_has_prefix(path, root) && path[strlen(root)] == '/')
        return path + strlen(root) + 1;
    const char *tail = ph_source_is_system(path) ? NULL : find_under(root, path);
    return tail ? tail : path;
}

char *ph_symbol_file(const char *path, const char *root)
{
    if (is_unknown_path(path))
        return g_strdup("");
    g_autofree char *valid = shorten(path, LONGEST_PATH);
    /* In "./elf/./elf/rtld.c", the compiler's folder precedes a path that has it already. */
    const char *restart = g_str_has_prefix(valid, "./") ? strstr(valid, "/./") : NULL;
    g_autofree char *plain = g_canonicalize_filename(restart ? restart : valid, "/");
    if (g_path_is_absolute(valid))
        return g_strdup(root ? relative_to(root, plain) : plain);
    /* "./" marks a system library's source, unless the project was built that way too. */
    const bool is_system = ph_source_is_system(valid) && !(root && is_file_under(root, plain));
    return is_system ? g_strconcat(".", plain, NULL) : g_strdup(plain + 1);
}
