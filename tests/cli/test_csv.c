#include "support/support.h"

#include "../../cli/csv.c" /* NOLINT(bugprone-suspicious-include): the command is no library */
#include "base/random.h"
#include "data/table/decimal.h"

static const char *written(double value)
{
    static char text[64];
    static FILE *out;
    out = out ? out : slm_open_nameless();
    require(out, "no temporary file\n");
    rewind(out);
    cli_csv_number(out, value);
    putc('\0', out);
    rewind(out);
    assert_non_null(fgets(text, sizeof text, out));
    return text;
}

/* MinGW's strtod misrounds just below a power of two. */
static double read_back(const char *text)
{
    double value = NAN;
    slm_read_double(text, text + strlen(text), &value);
    return value;
}

static void check_with_neighbours(double value)
{
    const double all[] = {value, -value, nextafter(value, 0), nextafter(value, INFINITY)};
    for (size_t i = 0; i < 4; i++)
        require(read_back(written(all[i])) == all[i], "%.17g became %s\n", all[i], written(all[i]));
}

static void every_number_reads_back(void **state)
{
    (void)state;
    for (int power = -45; power < 25; power++)
        check_with_neighbours(pow(10, power));
    for (int power = -1074; power < 1024; power++)
        check_with_neighbours(ldexp(1, power));
    slm_random random = slm_random_start(1, "test", 0);
    for (int i = 0; i < 50000; i++) {
        double unit = pow(10, (double)slm_random_below(&random, 56) - 38);
        /* Just above a power of ten, 17 digits have the least to spare. */
        check_with_neighbours(unit * slm_random_uniform(&random, 1, i % 2 ? 10 : 1.1));
    }
}

static void short_numbers_stay_short(void **state)
{
    (void)state;
    const char *const numbers[] = {"0",     "1",      "-2.5",   "0.1",   "0.3",     "9.95",
                                   "12000", "0.0001", "-0.012", "1e-05", "1.5e-30", "1000000.125"};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        assert_string_equal(written(strtod(numbers[i], NULL)), numbers[i]);
}

/* A stored model's categories may be long serial numbers, spelt in this way. */
static void an_exponent_stands_where_printf_puts_it(void **state)
{
    (void)state;
    const char *const numbers[] = {"999999999999999",       "1e+15",
                                   "-1.23456789012345e+15", "-1234567890123456",
                                   "1.234567890123456e+16", "12345678901234568",
                                   "1.2345678901234568e+17"};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        assert_string_equal(written(read_back(numbers[i])), numbers[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_number_reads_back),
        cmocka_unit_test(short_numbers_stay_short),
        cmocka_unit_test(an_exponent_stands_where_printf_puts_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
