#include "json.h"

#include "perfhist/limits.h"
#include "perfhist/text.h"

#include <math.h>

#define SPACE " \t\r\n"

/* json-c's tree is many times its text. These are its sizes, rounded up, on a 64-bit machine. */
#define OBJECT_BYTES 900
#define ARRAY_BYTES 400
#define ITEM_BYTES 120

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)

const char *ph_json_start(const char *text, char opener)
{
    for (text += strspn(text, SPACE); *text; text += strspn(text, SPACE)) {
        /* Not a log line such as "[INFO] ...". */
        if (*text == opener && text[1 + strspn(text + 1, SPACE)] == (opener == '{' ? '"' : '{'))
            return text;
        text += strcspn(text, "\r\n");
    }
    return NULL;
}

const char *ph_json_object_start(const char *text)
{
    return ph_json_start(text, '{');
}

bool ph_json_mentions(const char *text, const char *key)
{
    g_autofree char *quoted = g_strconcat("\"", key, "\"", NULL);
    while (text && (text = strstr(text, quoted))) {
        text += strlen(quoted);
        if (text[strspn(text, SPACE)] == ':')
            return true;
    }
    return false;
}

static bool check_tree_size(const char *text, GError **error)
{
    int64_t bytes = 0;
    for (; (text = strpbrk(text, "{[,")); text++)
        bytes += *text == '{' ? OBJECT_BYTES : *text == '[' ? ARRAY_BYTES : ITEM_BYTES;
    return bytes <= PH_MAX_MEMORY_BYTES ||
           ph_fail(error, PH_ERROR_LIMIT,
                   "over the limit of %d MiB of memory for a JSON document; split the results",
                   (int)(PH_MAX_MEMORY_BYTES / PH_MIB));
}

/* Parses one value, and moves `*text` to where it or the fault ends. */
static json_object *parse(const char **text, const char *end, GError **error)
{
    g_autoptr(json_tokener) tokener = json_tokener_new_ex(PH_MAX_NESTING);
    json_tokener_set_flags(tokener, JSON_TOKENER_ALLOW_TRAILING_CHARS);
    json_object *value = json_tokener_parse_ex(tokener, *text, (int)(end - *text));
    const enum json_tokener_error fault = json_tokener_get_error(tokener);
    *text += json_tokener_get_parse_end(tokener);
    if (fault == json_tokener_continue)
        g_set_error(error, PH_ERROR, PH_ERROR_INPUT,
                    "the JSON is cut short; did the benchmark run to its end?");
    else if (fault == json_tokener_error_depth)
        g_set_error(error, PH_ERROR, PH_ERROR_LIMIT, "over the limit of %d levels of nesting",
                    PH_MAX_NESTING);
    else if (!value)
        g_set_error(error, PH_ERROR, PH_ERROR_INPUT, "bad JSON: %s",
                    json_tokener_error_desc(fault));
    return value;
}

json_object *ph_json_parse_line(const char *line, GError **error)
{
    return check_tree_size(line, error) ? parse(&line, line + strlen(line), error) : NULL;
}

static size_t line_of(const char *text, const char *position)
{
    size_t line = 1;
    for (; text < position && text[1]; text++)
        line += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return line;
}

/* A log may also hold JSON of other kinds, such as a program's own messages. */
static bool is_of_format(const PhReading *reading, const char *start, const char *end)
{
    g_autofree char *document = g_strndup(start, (size_t)(end - start));
    return reading->format->recognise(document);
}

/* Of equal keys in one object, json-c keeps the last. It cannot report them, so the text must. */
typedef struct {
    GRegex *tokens;    /* finds the braces, and the keys with their quotes */
    const char *first; /* in the text: the first key that repeats another; or NULL */
    int first_length;
    size_t count;
} RepeatedKeys;

static GRegex *key_tokens_new(void)
{
    /* json-c also accepts single quotes and comments. A value or a comment is passed over whole. */
    static const char pattern[] = "[{}]|(?:\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'"
                                  "|/\\*.*?\\*/|//[^\\n]*+)(*SKIP)(?=\\s*+:)";
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_OPTIMIZE, 0, NULL);
}

/* One key has many spellings, such as "a/b" and "a\/b". */
static char *decode_key(const char *quoted, int length)
{
    if (!memchr(quoted, '\\', (size_t)length))
        return g_strndup(quoted + 1, (size_t)length - 2);
    g_autoptr(json_object) key = parse(&quoted, quoted + length, NULL);
    return g_strdup(key ? json_object_get_string(key) : "");
}

/* From `start` to `end` is a document that json-c has accepted. */
static void find_repeated_keys(RepeatedKeys *repeated, const char *start, const char *end)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(repeated->tokens, start, end - start, 0, 0, &match, NULL);
    for (int from, to; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &from, &to);
        GHashTable *keys = open->len > 0 ? open->pdata[open->len - 1] : NULL;
        if (start[from] == '{') {
            g_ptr_array_add(open, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
        } else if (keys && start[from] == '}') {
            g_ptr_array_remove_index(open, open->len - 1);
        } else if (keys && !g_hash_table_add(keys, decode_key(start + from, to - from)) &&
                   repeated->count++ == 0) {
            repeated->first = start + from;
            repeated->first_length = to - from;
        }
    }
}

static void warn_of_repeated_keys(PhReading *reading, const char *text,
                                  const RepeatedKeys *repeated)
{
    if (repeated->count > 0)
        ph_reading_warn(reading,
                        "the key %.*s on line %zu repeats one in its object, and only a key's last "
                        "value is read (%s lost in all); give each a name of its own",
                        MIN(repeated->first_length, PH_MAX_NAME_BYTES), repeated->first,
                        line_of(text, repeated->first),
                        ph_text_count(repeated->count, "value").text);
}

bool ph_json_read(PhReading *reading, const char *(*find_start)(const char *text), PhJsonFunc func,
                  GError **error)
{
    const char *text = ph_input_document(reading->input, error);
    if (!text || !check_tree_size(text, error))
        return false;
    const char *end = text + strlen(text);
    const char *first = find_start(text);
    if (!first)
        return ph_fail(error, PH_ERROR_INPUT, "no JSON document of this format");
    const char *unread = NULL;
    g_autoptr(GRegex) tokens = key_tokens_new();
    RepeatedKeys repeated = {tokens};
    for (const char *start = first; start;) {
        const char *at = start;
        g_autoptr(json_object) document = parse(&at, end, error);
        if (!document) {
            g_prefix_error(error, "%s:%zu: ", ph_input_name(reading->input), line_of(text, at));
            return false;
        }
        const char *rest = at + strspn(at, SPACE ";");
        const char *next = find_start(rest);
        const bool is_wanted = (start == first && !next) || is_of_format(reading, start, at);
        if (is_wanted && !func(reading, document, error))
            return false;
        if (is_wanted)
            find_repeated_keys(&repeated, start, at);
        if (!unread && (!is_wanted || (*rest && rest != next)))
            unread = is_wanted ? rest : start;
        start = next;
    }
    warn_of_repeated_keys(reading, text, &repeated);
    if (unread)
        ph_reading_warn(reading, "the text on line %zu is not %s's JSON, and is not read",
                        line_of(text, unread), reading->format->name);
    return true;
}

static json_object *any_field(const json_object *object, const char *key)
{
    json_object *field = NULL;
    json_object_object_get_ex(object, key, &field);
    return field;
}

json_object *ph_json_field(const json_object *object, const char *key, json_type type)
{
    json_object *field = any_field(object, key);
    return json_object_is_type(field, type) ? field : NULL;
}

const char *ph_json_text(const json_object *object, const char *key)
{
    return json_object_get_string(ph_json_field(object, key, json_type_string));
}

bool ph_json_flag(const json_object *object, const char *key)
{
    return json_object_get_boolean(ph_json_field(object, key, json_type_boolean));
}

unsigned ph_json_count(const json_object *object, const char *key)
{
    const double count = ph_json_real(object, key);
    return count >= 0 && count <= G_MAXUINT ? (unsigned)count : 0;
}

bool ph_json_to_number(json_object *value, PhNumber *number)
{
    /* An integer goes through its text too, as it may be signed or unsigned. */
    if (json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_string))
        return ph_number_parse(json_object_get_string(value), number);
    if (!json_object_is_type(value, json_type_double) || !isfinite(json_object_get_double(value)))
        return false;
    *number = ph_number_real(json_object_get_double(value));
    return true;
}

bool ph_json_number(const json_object *object, const char *key, PhNumber *number)
{
    return ph_json_to_number(any_field(object, key), number);
}

double ph_json_real(const json_object *object, const char *key)
{
    PhNumber number;
    return ph_json_number(object, key, &number) ? ph_number_to_double(number) : 0;
}

json_object *ph_json_require(const json_object *object, const char *key, json_type type,
                             GError **error)
{
    json_object *field = ph_json_field(object, key, type);
    if (!field)
        g_set_error(error, PH_ERROR, PH_ERROR_INPUT, "\"%.80s\" is missing or is not a valid %s",
                    key, json_type_to_name(type));
    return field;
}

const char *ph_json_require_text(const json_object *object, const char *key, GError **error)
{
    const char *text =
        json_object_get_string(ph_json_require(object, key, json_type_string, error));
    return ph_name_check(key, text, error) ? text : NULL;
}

size_t ph_json_length(const json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *ph_json_item(const json_object *array, size_t index)
{
    return index < ph_json_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

bool ph_json_each(PhReading *reading, const json_object *array, PhJsonFunc func, GError **error)
{
    for (size_t i = 0; i < ph_json_length(array); i++) {
        if (!func(reading, ph_json_item(array, i), error)) {
            g_prefix_error(error, "result %zu: ", i + 1);
            return false;
        }
    }
    return true;
}
