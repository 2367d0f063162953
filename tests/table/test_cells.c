/* Single cells: numbers against strtod, dates against timegm, and spellings kept. */
#include "support/support.h"

#include "base/random.h"
#include "data/table/cell.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static void check_like_strtod(slm_words *words, const char *text)
{
    char room[32];
    slm_cell cell = slm_cell_read(words, text, strlen(text), NULL);
    double value = slm_cell_value(cell), expected = strtod(text, NULL);
    require(slm_kind_is_number(slm_cell_kind_of(cell)), "%s is no number\n", text);
    require(value == expected && !signbit(value) == !signbit(expected), "%s gave %.17g\n", text,
            value);
    assert_string_equal(slm_cell_text(cell, room), text);
    assert_string_equal(slm_cell_text(slm_cell_copy(words, cell), room), text);
    if (slm_cell_values(&cell, 1, &value, 1))
        require(value == expected && !signbit(value) == !signbit(expected), "%s in a batch\n",
                text);
}

static void numbers_round_exactly_and_keep_their_spelling(void **state)
{
    (void)state;
    static const char *const hard[] = {"0",
                                       "-0",
                                       "-0.0",
                                       "+1",
                                       "01",
                                       "1.0",
                                       "1.",
                                       ".5",
                                       "1E5",
                                       "1.5E5",
                                       "-0.000e+00",
                                       "9.007199254740993e15",
                                       "1.2e-026",
                                       "1.2e-027",
                                       "1.234567890123456789e+73",
                                       "1.2e0001",
                                       "9.999999999999999999e-09",
                                       "-0.000000000000000000e+00",
                                       "1.234567890123456789e-10",
                                       "1.234567890123456789e+012",
                                       "1.234567890123456789e001",
                                       "1.234567890123456789E+01",
                                       "-1234567",
                                       "-12345678",
                                       "9007199254740993",
                                       "9007199254740991",
                                       "1e23",
                                       "8.5e-27",
                                       "4.9e-324",
                                       "1e-400",
                                       "2.2250738585072011e-308",
                                       "1.7976931348623157e308",
                                       "18446744073709551616",
                                       "0.00000000000000001",
                                       "0.000000000000000000000000000001234",
                                       "1.00000000000000011102230246251565404236316680908203126"};
    slm_words words = {0};
    for (size_t i = 0; i < SLM_LENGTH(hard); i++)
        check_like_strtod(&words, hard[i]);
    slm_random random = slm_random_start(1, "numbers", 0);
    for (int i = 0; i < 100000; i++) {
        char text[128];
        int digits = (int)slm_random_below(&random, 20),
            power = (int)slm_random_below(&random, 140);
        double value = ldexp(slm_random_uniform(&random, -1, 1), power - 70);
        snprintf(text, sizeof text,
                 i % 3 == 0   ? "%.*f"
                 : i % 3 == 1 ? "%.*g"
                              : "%.*e",
                 digits, value);
        check_like_strtod(&words, text);
        /* Next to the midpoint of two doubles, where rounding twice goes wrong. */
        snprintf(text, sizeof text, "%.18Le", ((long double)value + nextafter(value, 1e300)) / 2);
        check_like_strtod(&words, text);
    }
    slm_arena_free(&words.memory);
}

static void spreadsheet_spellings(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        slm_cell_kind kind;
        double value;
    } cases[] = {{"1,5", SLM_CELL_COMMA, 1.5},
                 {"0,125", SLM_CELL_COMMA, 0.125},
                 {"1,5E3", SLM_CELL_COMMA, 1500},
                 {"1,234", SLM_CELL_COMMA_OR_GROUP, 1.234},
                 {"-1.234", SLM_CELL_POINT_OR_GROUP, -1.234},
                 {"$1,234", SLM_CELL_COMMA_OR_GROUP, 1.234},
                 {"1234.567", SLM_CELL_POINT, 1234.567},
                 {"1,234,567", SLM_CELL_POINT, 1234567},
                 {"1.234.567,5", SLM_CELL_COMMA, 1234567.5},
                 {"12,34,567.5", SLM_CELL_POINT, 1234567.5},
                 {"1 234,5", SLM_CELL_COMMA, 1234.5},
                 {"1'234", SLM_CELL_WHOLE, 1234},
                 {"1\u202f234", SLM_CELL_WHOLE, 1234},
                 {"\u22122.5", SLM_CELL_POINT, -2.5},
                 {"($1,200.50)", SLM_CELL_POINT, -1200.5},
                 {"12-", SLM_CELL_WHOLE, -12},
                 {"3,5 \u20ac", SLM_CELL_COMMA, 3.5},
                 {"7.1%", SLM_CELL_POINT, 0.071},
                 {"TRUE", SLM_CELL_TRUTH, 1},
                 {"No", SLM_CELL_TRUTH, 0}};
    static const char *const words[] = {
        "1,2,3", "1.2.3", "10.0.0.1", "1 2", "1e",    "1e999",      "0x10",       "inf", "--1",
        "(-1)",  "$",     "12 kg",    "1,",  "10-19", "2023-02-29", "13/13/2024", "May", "25:61"};
    slm_words store = {0};
    for (size_t i = 0; i < SLM_LENGTH(cases); i++) {
        slm_cell cell = slm_cell_read(&store, cases[i].text, strlen(cases[i].text), NULL);
        require(slm_cell_kind_of(cell) == cases[i].kind && slm_cell_value(cell) == cases[i].value,
                "%s is misread\n", cases[i].text);
    }
    for (size_t i = 0; i < SLM_LENGTH(words); i++)
        require(slm_cell_kind_of(slm_cell_read(&store, words[i], strlen(words[i]), NULL)) ==
                    SLM_CELL_TEXT,
                "%s is not text\n", words[i]);
    slm_arena_free(&store.memory);
}

static void dates_agree_with_the_c_library(void **state)
{
    (void)state;
    static const struct {
        const char *format;
        bool day_first;
        int unit, zone; /* in seconds */
    } cases[] = {
        {"%Y-%m-%d", true, 86400, 0},           {"%Y/%m/%d %H:%M", true, 60, 0},
        {"%Y-%m-%dT%H:%M:%S.000Z", true, 1, 0}, {"%Y-%m-%d %H:%M:%S+05:30", true, 1, 19800},
        {"%d.%m.%Y", false, 86400, 0},          {"%d/%m/%y", true, 86400, 0},
        {"%m/%d/%Y %I:%M:%S %p", false, 1, 0},  {"%d-%b-%Y", true, 86400, 0},
        {"%B %d, %Y", true, 86400, 0},          {"%a, %d %b %Y %H:%M:%S -0800", true, 1, -28800},
        {"%a %b %d %H:%M:%S %Y", true, 1, 0}};
    slm_random random = slm_random_start(1, "dates", 0);
    for (size_t i = 0; i < 5000; i++) {
        size_t k = i % SLM_LENGTH(cases);
        time_t seconds =
            (time_t)slm_random_below(&random, 2000000000) / cases[k].unit * cases[k].unit;
        char text[64];
        size_t length = strftime(text, sizeof text, cases[k].format, gmtime(&seconds));
        double days;
        require(slm_kind_is_date(slm_parse_date(text, length, cases[k].day_first, &days)),
                "%s is no date\n", text);
        require(llround(days * 86400) == seconds - cases[k].zone, "%s is misread\n", text);
        seconds = seconds * 3 - 4000000001;
        char written[SLM_DATE_ROOM];
        const struct tm *date = gmtime(&seconds); /* on Windows, NULL before 1970 */
        if (date && strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", date))
            assert_string_equal(slm_format_date((double)seconds / 86400, written), text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_round_exactly_and_keep_their_spelling),
        cmocka_unit_test(spreadsheet_spellings), cmocka_unit_test(dates_agree_with_the_c_library)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
