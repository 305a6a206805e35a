/* Arrays of names, and git's ids among names. */
#include "perfhist/text.h"

#define SHA1_DIGITS 40

bool ph_text_is_full_id(const char *text)
{
    return ph_text_is_hex(text, SHA1_DIGITS);
}

bool ph_names_contain(const GPtrArray *names, const char *name)
{
    return name && g_ptr_array_find_with_equal_func((GPtrArray *)names, name, g_str_equal, NULL);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void ph_names_sort(GPtrArray *names)
{
    g_ptr_array_sort(names, compare_names);
}

char *ph_names_join(const GPtrArray *names)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    return g_string_free(list, FALSE);
}
