#include "support/check.h"

#include "perfhist/text.h"

static void values_read_together_share_a_unit(G_GNUC_UNUSED void **state)
{
    assert_string_equal(ph_text_quantity_beside(1.02e9, 980e6, "ns").text, "1020 ms");
    assert_string_equal(ph_text_quantity_beside(980e6, 1.02e9, "ns").text, "980 ms");
    assert_string_equal(ph_text_quantity_beside(2e9, 5e3, "ns").text, "2.00 s");
    assert_string_equal(ph_text_quantity_beside(2e9, 0, "ns").text, "2.00 s");
    assert_string_equal(ph_text_quantity_beside(2e9, NAN, "ns").text, "2.00 s");
}

static void width_is_what_a_terminal_shows(G_GNUC_UNUSED void **state)
{
    assert_int_equal(ph_text_width("gr\u00f6\u00dfe"), 5);
    assert_int_equal(ph_text_width("\u65e5\u672c"), 4);
    assert_int_equal(ph_text_width("e\u0301"), 1);
}

static void text_is_cut_between_characters(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *text;
        size_t width, tail;
        const char *wanted;
    } cases[] = {
        {"abcdef", 6, 0, "abcdef"},
        {"abcdef", 5, 0, "abcd\u2026"},
        {"abcdef", 5, 2, "ab\u2026ef"},
        {"abcdef", 1, 0, "\u2026"},
        {"\u65e5\u672c\u8a9e", 4, 0, "\u65e5\u2026"},
        {"\u65e5\u672c\u8a9e\u65e5", 6, 3, "\u65e5\u2026\u65e5"},
        {"ae\u0301cde\u0301f", 4, 1, "ae\u0301\u2026f"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *cut = ph_text_cut(cases[i].text, cases[i].width, cases[i].tail);
        assert_string_equal(cut, cases[i].wanted);
    }
}

static void what_a_terminal_would_obey_is_shown(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = ph_text_printable("a\x1b[0m\n\xc2\x9b\xe2\x80\xae\xff\u00e9");
    assert_string_equal(text, "a\\x1b[0m\\x0a\\x9b\\u202e\ufffd\u00e9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_read_together_share_a_unit),
        cmocka_unit_test(width_is_what_a_terminal_shows),
        cmocka_unit_test(text_is_cut_between_characters),
        cmocka_unit_test(what_a_terminal_would_obey_is_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
