#include "perfhist/number.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define DIGITS "0123456789"
/* Every decimal of this many significant digits survives a trip through a double. */
#define SAFE_DIGITS_FORMAT "%.15g"
#define WHOLE_LIMIT 0x1p63

PhNumber ph_number_whole(int64_t whole)
{
    return (PhNumber){.is_whole = true, .whole = whole};
}

PhNumber ph_number_real(double real)
{
    if (fabs(real) < WHOLE_LIMIT && real == trunc(real))
        return ph_number_whole((int64_t)real);
    return (PhNumber){.real = real};
}

double ph_number_to_double(PhNumber number)
{
    return number.is_whole ? (double)number.whole : number.real;
}

PhNumber ph_number_add(PhNumber a, PhNumber b)
{
    int64_t sum = 0;
    if (a.is_whole && b.is_whole && !__builtin_add_overflow(a.whole, b.whole, &sum))
        return ph_number_whole(sum);
    return ph_number_real(ph_number_to_double(a) + ph_number_to_double(b));
}

PhNumber ph_number_scale(PhNumber number, double factor)
{
    if (factor == 1)
        return number;
    const PhNumber times = ph_number_real(factor);
    int64_t product = 0;
    if (number.is_whole && times.is_whole &&
        !__builtin_mul_overflow(number.whole, times.whole, &product))
        return ph_number_whole(product);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, SAFE_DIGITS_FORMAT, ph_number_to_double(number) * factor);
    return ph_number_real(g_ascii_strtod(text, NULL));
}

static int compare_numbers(const void *left, const void *right)
{
    const PhNumber *a = left;
    const PhNumber *b = right;
    if (a->is_whole && b->is_whole)
        return (a->whole > b->whole) - (a->whole < b->whole);
    const double x = ph_number_to_double(*a);
    const double y = ph_number_to_double(*b);
    return (x > y) - (x < y);
}

PhNumber ph_number_median(PhNumber *numbers, size_t count)
{
    if (count == 1)
        return numbers[0];
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    const PhNumber low = numbers[(count - 1) / 2];
    const PhNumber high = numbers[count / 2];
    if (low.is_whole && high.is_whole && (low.whole & 1) == (high.whole & 1))
        return ph_number_whole((low.whole >> 1) + (high.whole >> 1) + (low.whole & 1));
    return ph_number_real(ph_number_to_double(low) / 2 + ph_number_to_double(high) / 2);
}

double ph_percent_change(double before, double after)
{
    if (before == after)
        return 0;
    return before == 0 ? NAN : 100 * (after - before) / fabs(before);
}

/* Digits, perhaps with a fraction of zeros: a count, which a double might round. */
static bool parse_whole(const char *text, PhNumber *number)
{
    char *end = NULL;
    errno = 0;
    const int64_t whole = strtoll(text, &end, 10);
    if (errno || end == text)
        return false;
    if (*end == '.')
        end += 1 + strspn(end + 1, "0");
    *number = ph_number_whole(whole);
    return *end == '\0';
}

bool ph_number_parse(const char *text, PhNumber *number)
{
    /* strtod() would also take spaces, hexadecimal, "nan" and "inf". */
    if (text[strspn(text, DIGITS "+-.eE")] != '\0')
        return false;
    if (parse_whole(text, number))
        return true;
    char *end = NULL;
    const double real = g_ascii_strtod(text, &end);
    *number = ph_number_real(real);
    return end != text && *end == '\0' && isfinite(real);
}

/* The length of the group separator at `text`, or 0. */
static size_t separator_length(const char *text, char decimal_mark)
{
    static const char *const separators[] = {",", ".", "_", "'", " ", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++)
        if (*text != decimal_mark && g_str_has_prefix(text, separators[i]))
            return strlen(separators[i]);
    return 0;
}

/* Copies the digits before the decimal mark. Returns what follows, or NULL for bad groups. */
static const char *ungroup(const char *text, char decimal_mark, GString *plain)
{
    const size_t first = strspn(text, DIGITS);
    const char *separator = text + first;
    const size_t width = separator_length(separator, decimal_mark);
    g_string_append_len(plain, text, (gssize)first);
    if (width == 0)
        return separator;
    if (first == 0 || first > 3 || *text == '0')
        return NULL;
    size_t group = 0;
    for (text = separator; strncmp(text, separator, width) == 0; text += width + group) {
        group = strspn(text + width, DIGITS);
        if (group != 2 && group != 3)
            return NULL;
        g_string_append_len(plain, text + width, (gssize)group);
    }
    return group == 3 ? text : NULL;
}

bool ph_number_parse_grouped(const char *text, char decimal_mark, PhNumber *number)
{
    if ((decimal_mark == '.' || !strchr(text, '.')) && ph_number_parse(text, number))
        return true;
    g_autoptr(GString) plain = g_string_new(NULL);
    if (*text == '-' || *text == '+')
        g_string_append_c(plain, *text++);
    const char *rest = ungroup(text, decimal_mark, plain);
    if (!rest)
        return false;
    if (*rest == decimal_mark) {
        g_string_append_c(plain, '.');
        rest++;
    }
    g_string_append(plain, rest);
    return !strchr(rest, '.') && ph_number_parse(plain->str, number);
}

PhNumberText ph_number_format(PhNumber number)
{
    PhNumberText out;
    if (number.is_whole) {
        g_snprintf(out.text, sizeof out.text, "%" PRId64, number.whole);
        return out;
    }
    g_ascii_formatd(out.text, sizeof out.text, SAFE_DIGITS_FORMAT, number.real);
    if (g_ascii_strtod(out.text, NULL) != number.real)
        g_ascii_dtostr(out.text, sizeof out.text, number.real);
    return out;
}
