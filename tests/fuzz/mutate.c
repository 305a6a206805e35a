/* Changing bytes at random rarely makes an extreme number, and that is where arithmetic fails. */
#include <glib.h>
#include <stdint.h>

#define NUMBER_PERIOD 3 /* one mutation in so many replaces a number */

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed);

static const char *const extremes[] = {
    "0",
    "1",
    "-1",
    "0.00",
    "100.00",
    "0.000000000000000000001",
    "2147483647",
    "4294967296",
    "9007199254740991",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551616",
    "1e-320",
    "1e18",
    "1e150",
    "1.7e308",
    "-1.7e308",
    "NaN",
};

static gboolean is_in_number(uint8_t byte)
{
    return g_ascii_isdigit(byte) || byte == '.';
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
    const char *number = extremes[seed / NUMBER_PERIOD % G_N_ELEMENTS(extremes)];
    const size_t width = strlen(number);
    size_t start = seed / NUMBER_PERIOD / G_N_ELEMENTS(extremes) % (length + 1);
    while (start < length && !g_ascii_isdigit(bytes[start]))
        start++;
    if (seed % NUMBER_PERIOD != 0 || start == length || length + width > room)
        return LLVMFuzzerMutate(bytes, length, room);
    size_t end = start;
    while (start > 0 && is_in_number(bytes[start - 1]))
        start--;
    while (end < length && is_in_number(bytes[end]))
        end++;
    memmove(bytes + start + width, bytes + end, length - end);
    memcpy(bytes + start, number, width); /* NOLINT(bugprone-not-null-terminated-result) */
    return start + width + length - end;
}
