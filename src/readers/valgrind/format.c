#include "forms.h"

/* A file's header is a few lines and the command. */
#define HEADER_BYTES ((size_t)1024 * 1024)

static bool recognise(const char *head)
{
    return ph_valgrind_is_file(head) || ph_valgrind_is_log(head);
}

static bool read_either(PhReading *reading, GError **error)
{
    const char *head = ph_input_head(reading->input, HEADER_BYTES, error);
    if (!head)
        return false;
    return ph_valgrind_is_file(head) ? ph_valgrind_read_file(reading, error)
                                     : ph_valgrind_read_log(reading, error);
}

const PhFormat ph_format_valgrind = {
    "valgrind", "cachegrind's or callgrind's output file, or the summary that they print",
    recognise, read_either};
