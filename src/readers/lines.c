#include "lines.h"

#include "perfhist/limits.h"

#define DIGITS "0123456789"
#define ESCAPE '\033'
#define NO_BREAK_SPACE "\u00a0"
#define BYTE_ORDER_MARK "\ufeff"

/* What logs put before a line, and a space after. 9 is a digit, and * any digits or none. */
static const char *const prefixes[] = {
    "9999-99-99T99:99:99.*Z 99O", /* GitLab, with the stream's number */
    "9999-99-99T99:99:99.*Z 99E",
    "9999-99-99T99:99:99.*Z",   /* GitHub Actions, Azure Pipelines, docker logs */
    "[9999-99-99T99:99:99.*Z]", /* Jenkins */
    "[9999-99-99 99:99:99]",
    "[99:99:99]",
    "99:99:99",
    "#9* 9*.9*", /* docker build */
};

static void remove_escapes_and_no_break_spaces(char *line)
{
    char *out = strpbrk(line, "\033" NO_BREAK_SPACE);
    if (!out)
        return;
    for (const char *in = out; *in;) {
        if (in[0] == ESCAPE && (in[1] == '[' || in[1] == '(')) {
            in += 2 + strspn(in + 2, DIGITS ";?");
            in += *in != '\0';
        } else if (strncmp(in, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0) {
            in += strlen(NO_BREAK_SPACE);
            *out++ = ' ';
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
}

/* The text after a prefix of that shape; NULL if it has none. */
static char *past_prefix(char *text, const char *shape)
{
    for (; *shape; shape++) {
        if (*shape == '*')
            text += strspn(text, DIGITS);
        else if (*shape == '9' ? g_ascii_isdigit(*text) : *text == *shape)
            text++;
        else
            return NULL;
    }
    return *text == ' ' || *text == '\0' ? text + (*text == ' ') : NULL;
}

static char *past_stamp(char *text)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    if (!g_ascii_isdigit(*text) && *text != '[' && *text != '#')
        return NULL;
    char *rest = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes) && !rest; i++)
        rest = past_prefix(text, prefixes[i]);
    return rest;
}

/* `gh run view --log` puts the job and the step first, each with a tab after it. */
static char *past_job_and_stamp(char *line)
{
    char *step = strchr(line, '\t');
    char *stamp = step ? strchr(step + 1, '\t') : NULL;
    return stamp ? past_stamp(stamp + 1) : NULL;
}

static char *as_printed(char *line)
{
    remove_escapes_and_no_break_spaces(line);
    char *text = past_stamp(line);
    if (!text)
        text = past_job_and_stamp(line);
    if (!text)
        text = line;
    while (*text == '>')
        text += 1 + (text[1] == ' ');
    return text;
}

typedef struct {
    PhLineFunc func;
    void *data;
} Receiver;

static bool pass_on(char *line, void *data, GError **error)
{
    const Receiver *receiver = data;
    return receiver->func(as_printed(line), receiver->data, error);
}

bool ph_each_printed_line(PhInput *input, PhLineFunc func, void *data, GError **error)
{
    return ph_input_each_line(input, pass_on, &(Receiver){func, data}, error);
}

bool ph_head_has_line(const char *head, bool (*test)(char *line, void *data), void *data)
{
    char line[PH_MAX_NAME_BYTES];
    while (*head) {
        const size_t length = strcspn(head, "\r\n");
        const size_t kept = MIN(length, sizeof line - 1);
        memcpy(line, head, kept);
        line[kept] = '\0';
        char *text = kept ? as_printed(line) : line;
        if (*text && test(text, data))
            return true;
        head += length + (head[length] != '\0');
    }
    return false;
}

static bool append_line(char *line, void *text)
{
    g_string_append_c(g_string_append(text, line), '\n');
    return false;
}

/* One search of all the lines is many times as fast as one of each. */
bool ph_head_matches(const char *pattern, const char *head)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ph_head_has_line(head, append_line, text);
    return g_regex_match_simple(pattern, text->str,
                                G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0);
}

GPtrArray *ph_split_words(char *line)
{
    GPtrArray *words = g_ptr_array_new();
    for (char *rest = NULL, *word = strtok_r(line, " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest))
        g_ptr_array_add(words, word);
    return words;
}
