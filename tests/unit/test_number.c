#include "support/check.h"

#include "perfhist/number.h"
#include "perfhist/text.h"
#include "perfhist/unit.h"

static void counts_stay_exact(G_GNUC_UNUSED void **state)
{
    PhNumber number;
    assert_true(ph_number_parse("9007199254740993.000000", &number));
    assert_string_equal(ph_number_format(number).text, "9007199254740993");
    PhNumber pair[] = {ph_number_whole(INT64_MAX), ph_number_whole(INT64_MAX - 2)};
    assert_int_equal(ph_number_median(pair, 2).whole, INT64_MAX - 1);
    assert_int_equal(ph_number_scale(ph_number_real(1.1), 1000).whole, 1100);
}

static void only_decimal_numbers_are_read(G_GNUC_UNUSED void **state)
{
    const char *const refused[] = {"", " 1", "0x10", "nan", "inf", "1e999", "1.2.3", "-", "1,000"};
    PhNumber number;
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        assert_false(ph_number_parse(refused[i], &number));
}

static void groups_follow_the_decimal_mark(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *text;
        char mark;
        double wanted;
    } cases[] = {
        {"1,234,567.5", '.', 1234567.5},
        {"12,34,567", '.', 1234567},
        {"1.393", ',', 1393},
        {"1\u202f234,5", ',', 1234.5},
        {"-0,25", ',', -0.25},
        {"1,5", '.', NAN},
        {"0,125", '.', NAN},
        {"1.5", ',', NAN},
        {"1234,567", '.', NAN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        PhNumber number;
        const bool read = ph_number_parse_grouped(cases[i].text, cases[i].mark, &number);
        assert_int_equal(read, !isnan(cases[i].wanted));
        if (read)
            assert_near(ph_number_to_double(number), cases[i].wanted, 0);
    }
}

static void any_number_survives_its_text(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 10000; i++) {
        const PhNumber number = ph_number_real(exp(20 * random_normal(random)));
        PhNumber again;
        assert_true(ph_number_parse(ph_number_format(number).text, &again));
        assert_near(ph_number_to_double(again), ph_number_to_double(number), 0);
    }
}

static void units_convert_to_the_stored_ones(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *spelling, *unit;
        double factor;
    } cases[] = {
        {"Seconds", "ns", 1e9},   {"\u00b5s/op", "ns", 1e3}, {"KiB", "bytes", 1024},
        {"ops/us", "ops/s", 1e6}, {"MB/s", "bytes/s", 1e6},  {"hits/miss", "hits/miss", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double factor = 0;
        g_autofree char *unit = ph_unit_normalise(cases[i].spelling, &factor);
        assert_string_equal(unit, cases[i].unit);
        assert_near(factor, cases[i].factor, 0);
    }
}

static void quantities_have_three_digits(G_GNUC_UNUSED void **state)
{
    assert_string_equal(ph_text_quantity(12345678, "ns").text, "12.3 ms");
    assert_string_equal(ph_text_quantity(999999, "ns").text, "1.00 ms");
    assert_string_equal(ph_text_quantity(3, "").text, "3");
    assert_string_equal(ph_text_quantity(2500, "ops/s").text, "2.50k ops/s");
    assert_string_equal(ph_text_change(-0.01).text, "0.0%");
    assert_string_equal(ph_text_change(NAN).text, "from 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_stay_exact),
        cmocka_unit_test(only_decimal_numbers_are_read),
        cmocka_unit_test(groups_follow_the_decimal_mark),
        cmocka_unit_test(any_number_survives_its_text),
        cmocka_unit_test(units_convert_to_the_stored_ones),
        cmocka_unit_test(quantities_have_three_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
