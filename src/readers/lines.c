#include "lines.h"

#include "perfhist/limits.h"

#define DIGITS "0123456789"
#define LONGEST_PREFIX 120
#define ESCAPE '\033'
#define NO_BREAK_SPACE "\u00a0"
#define BYTE_ORDER_MARK "\ufeff"

/*
 * What logs put before a line, and a space after. In a shape 9 is a digit, * any digits or none,
 * A a letter, S a sign, _ a space or a digit, ~ a word of a name and + one or more spaces.
 */
#define DAY "9999-99-99"
#define CLOCK "99:99:99"
#define SYSLOG "AAA _9 " CLOCK
static const char *const prefixes[] = {
    DAY "T" CLOCK ".*Z 99O", /* GitLab, with the stream's number */
    DAY "T" CLOCK ".*Z 99E",
    DAY "T" CLOCK ".*Z",      /* GitHub Actions, Azure Pipelines, docker logs */
    "[" DAY "T" CLOCK ".*Z]", /* Jenkins */
    DAY "T" CLOCK "Z",
    DAY "T" CLOCK "S99:99",
    DAY "T" CLOCK ".*S99:99",
    "[" DAY "T" CLOCK "Z]",
    "[" DAY " " CLOCK "]",
    DAY " " CLOCK,
    DAY " " CLOCK ".*",
    DAY " " CLOCK ",999", /* Python's logging */
    "9999/99/99 " CLOCK,  /* Go's log */
    "[" CLOCK "]",
    "(" CLOCK ")", /* Bazel */
    CLOCK,
    CLOCK ".*",
    SYSLOG " ~ ~[9*]:", /* journalctl */
    SYSLOG,             /* ts */
    "#9* 9*.9*",        /* docker build */
};

/* docker compose's "bench-1  |", which a time stamp may follow. */
#define SERVICE "~+|"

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

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '-' || character == '_' || character == '.';
}

/* How much of `text` one character of a shape stands for; -1 if it does not fit. */
static int match_length(const char *text, char shape)
{
    int length = 0;
    switch (shape) {
    case '*':
        return (int)strspn(text, DIGITS);
    case '9':
        return g_ascii_isdigit(*text) ? 1 : -1;
    case 'A':
        return g_ascii_isalpha(*text) ? 1 : -1;
    case 'S':
        return *text == '+' || *text == '-' ? 1 : -1;
    case '_':
        return *text == ' ' || g_ascii_isdigit(*text) ? 1 : -1;
    case '+':
        return *text == ' ' ? (int)strspn(text, " ") : -1;
    case '~':
        while (is_name_character(text[length]))
            length++;
        return length ? length : -1;
    default:
        return *text == shape ? 1 : -1;
    }
}

/* The text after a prefix of that shape; NULL if it has none. */
static char *past_prefix(char *text, const char *shape)
{
    for (; *shape; shape++) {
        const int length = match_length(text, *shape);
        if (length < 0)
            return NULL;
        text += length;
    }
    /* GitLab has a + in place of the space where it has split a line. */
    const bool has_gap = *text == ' ' || (*text == '+' && strchr("OE", shape[-1]));
    return has_gap || *text == '\0' ? text + has_gap : NULL;
}

static char *past_stamp(char *text)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    const bool may_be_month = g_ascii_isupper(*text) && strcspn(text, " ") == strlen("May");
    if (!g_ascii_isdigit(*text) && *text != '[' && *text != '(' && *text != '#' && !may_be_month)
        return NULL;
    char *rest = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes) && !rest; i++)
        rest = past_prefix(text, prefixes[i]);
    return rest;
}

/* The container's number sets a service apart from the first cell of a table. */
static char *past_service(char *line)
{
    char *rest = g_ascii_islower(*line) ? past_prefix(line, SERVICE) : NULL;
    const char *end = rest ? strchr(line, ' ') : line;
    const bool numbered = end - line > 2 && g_ascii_isdigit(end[-1]) && strchr("-_", end[-2]);
    return numbered && !strchr(rest, '|') ? rest : line;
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
    line = past_service(line);
    char *text = past_stamp(line);
    if (!text)
        text = past_job_and_stamp(line);
    if (!text)
        text = line;
    while (*text == '>')
        text += 1 + (text[1] == ' ');
    return text;
}

const char *ph_past_prefix_like(const char *text, const char *sample, size_t length)
{
    for (const char *end = sample + length; sample < end;) {
        if (g_ascii_isdigit(*sample) && g_ascii_isdigit(*text)) {
            sample += strspn(sample, G_CSET_DIGITS);
            text += strspn(text, G_CSET_DIGITS);
        } else if (*sample++ != *text++) {
            return NULL;
        }
    }
    return text;
}

static const char *next_line(const char *text)
{
    text += strcspn(text, "\r\n");
    return text + strspn(text, "\r\n");
}

/* The last line does not count unless it is whole, as a head may be cut within it. */
static bool all_start_like(const char *text, size_t length)
{
    const char *line = next_line(text);
    if (!*line)
        return false;
    for (; *line; line = next_line(line))
        if (!ph_past_prefix_like(line, text, length) && line[strcspn(line, "\r\n")])
            return false;
    return true;
}

/* The length of the first line's prefix, if all have one like it. It ends as in "job: ". */
static size_t shared_prefix(const char *text)
{
    size_t found = 0;
    bool has_word = false;
    for (size_t i = 0; i < LONGEST_PREFIX && !strchr("\r\n\"{,", text[i]); i++) {
        has_word |= g_ascii_isalnum(text[i]);
        if (!has_word || !strchr("|]:>", text[i]) || text[i + 1] != ' ')
            continue;
        if (!all_start_like(text, i + 1))
            break;
        found = i + 1;
    }
    return found;
}

bool ph_lines_share_prefix(const char *text)
{
    return shared_prefix(text) > 0;
}

static char *without_shared_prefix(const char *text)
{
    const size_t length = shared_prefix(text);
    if (length == 0)
        return g_strdup(text);
    GString *result = g_string_new(NULL);
    for (const char *line = text; *line; line = next_line(line)) {
        const char *rest = ph_past_prefix_like(line, text, length);
        line = rest ? rest + (*rest == ' ') : line;
        g_string_append_len(result, line, next_line(line) - line);
    }
    return g_string_free(result, FALSE);
}

/* A prefix of no known shape may stand before a time stamp, or after it. */
char *ph_printed_text(const char *text)
{
    g_autofree char *copy = without_shared_prefix(text);
    g_autoptr(GString) printed = g_string_new(NULL);
    for (char *line = copy; *line;) {
        const size_t length = strcspn(line, "\r\n");
        const char ending = line[length];
        line[length] = '\0';
        g_string_append(printed, as_printed(line));
        if (ending)
            g_string_append_c(printed, ending);
        line += length + (ending != '\0');
    }
    return without_shared_prefix(printed->str);
}

/* The length of a tag such as "[job 7]" or "web |" at the start of a line; else 0. */
static size_t tag_length(const char *line)
{
    const size_t length = strcspn(line, "]|\"{\r\n");
    if (length == 0 || *line == ' ' || (line[length] != ']' && line[length] != '|'))
        return 0;
    return strchr(" \r\n", line[length + 1]) ? length + 1 : 0;
}

/* The length of the text before a JSON document that starts on this line; else 0. */
static size_t length_before_json(const char *line)
{
    size_t length = strcspn(line, "\"{}\r\n");
    const char *stop = line + length;
    const bool opens_object = *stop == '{' && strchr("\"\r\n", stop[1 + strspn(stop + 1, " ")]);
    const bool opens_array = length > 0 && stop[-1] == '[' && strchr("\r\n", *stop);
    if (!opens_object && !opens_array)
        return 0;
    while (length > 0 && strchr(" \t[", line[length - 1]))
        length--;
    return length;
}

void ph_gather_prefixed_lines(const char *text, GString *prefixed, GString *bare)
{
    const char *opening = NULL; /* the last line on which a document started behind a prefix */
    size_t length = 0;          /* of that prefix */
    bool is_open = false;       /* every line since may be of that document */
    for (const char *line = text, *end; *line; line = end) {
        end = next_line(line);
        const size_t before = length_before_json(line);
        if (before > 0 && before <= LONGEST_PREFIX) {
            opening = line;
            length = before;
        }
        const char *rest = opening ? ph_past_prefix_like(line, opening, length) : NULL;
        /* A logger puts its prefix before only the first line of a message. */
        is_open = rest || (is_open && strchr(" \t\"]}", *line));
        if (!rest)
            rest = line + (is_open ? 0 : tag_length(line));
        if (rest == line && !is_open)
            continue;
        rest += rest > line && *rest == ' ';
        g_string_append_len(prefixed, line, end - line);
        g_string_append_len(bare, rest, end - rest);
    }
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
