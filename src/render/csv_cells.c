/* Each cell is written with a comma after it, and the last comma becomes the newline. */
#include "csv_cells.h"

#include "data.h"

#include <math.h>

/* A spreadsheet takes a cell that starts with one of these for a formula. */
#define FORMULA_STARTS "=+-@\t\r"

void ph_csv_end_row(GString *out)
{
    out->str[out->len - 1] = '\n';
}

void ph_csv_put_word(GString *out, const char *word)
{
    g_string_append(out, word);
    g_string_append_c(out, ',');
}

/* Text that only looks guarded is guarded too, so that taking the guard off is never wrong. */
static bool needs_guard(const char *text)
{
    while (*text == '\'')
        text++;
    return *text && strchr(FORMULA_STARTS, *text);
}

/* Readers trim these from a cell that is not quoted. */
static bool is_space(const char *at)
{
    return at && ((guchar)*at < 0x80 ? g_ascii_isspace(*at) : g_str_has_prefix(at, "\u00a0"));
}

void ph_csv_put_text(GString *out, const char *text)
{
    if (!text || !*text) {
        g_string_append_c(out, ',');
        return;
    }
    /* Spreadsheets in many locales split at semicolons or tabs as well. */
    const size_t plain = strcspn(text, ",\"\r\n;\t");
    const bool quoted =
        text[plain] || is_space(text) || is_space(g_utf8_find_prev_char(text, text + plain));
    if (quoted)
        g_string_append_c(out, '"');
    if (needs_guard(text))
        g_string_append_c(out, '\'');
    g_string_append_len(out, text, (gssize)plain);
    for (const char *c = text + plain; *c; c++) {
        if (*c == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *c);
    }
    if (quoted)
        g_string_append_c(out, '"');
    g_string_append_c(out, ',');
}

void ph_csv_put_number(GString *out, PhNumber number)
{
    ph_csv_put_word(out,
                    number.is_whole || isfinite(number.real) ? ph_number_format(number).text : "");
}

void ph_csv_put_real(GString *out, double value)
{
    ph_csv_put_number(out, ph_tidy_number(value));
}

void ph_csv_put_flag(GString *out, bool flag)
{
    ph_csv_put_word(out, flag ? "true" : "false");
}

void ph_csv_put_commit(GString *out, const PhCommit *commit)
{
    ph_csv_put_text(out, commit ? commit->id : NULL);
}
