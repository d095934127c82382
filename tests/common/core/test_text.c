#include "check.h"
#include "core/array.h"
#include "core/text.h"

// Categories are from the Unicode standard, and ill-formed sequences from its table 3-7.
TEST(escaping_keeps_printable_utf8_and_replaces_every_other_byte)
{
    const char *const cases[][2] = {
        {"plain ~", "plain ~"},
        {"\u00e9\u6ce2\U0001f30a", "\u00e9\u6ce2\U0001f30a"},
        {"a\n\x1b[2J\x7f", "a\\x0a\\x1b[2J\\x7f"},
        {"\xc2\x9b", "\\xc2\\x9b"},                               // the C1 control CSI
        {"\xe2\x80\xa8", "\\xe2\\x80\\xa8"},                      // line separator
        {"\xc0\xaf", "\\xc0\\xaf"},                               // overlong
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"},                      // surrogate
        {"\xe6\xb3", "\\xe6\\xb3"},                               // truncated
        {(char[]){'\xe2', '\x80', '\xae', 0}, "\\xe2\\x80\\xae"}, // right-to-left override
    };
    char out[64];
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_string_equal(tw_escape_text(cases[i][0], out, sizeof out), cases[i][1]);
}

TEST(escaping_truncates_between_characters)
{
    char out[6];
    assert_string_equal(tw_escape_text("\u6ce2\u6ce2", out, sizeof out), "\u6ce2");
    assert_string_equal(tw_escape_text("ab\n", out, sizeof out), "ab");
    assert_string_equal(tw_escape_text("abcdefg", out, sizeof out), "abcde");
}

TEST(formatted_appends_stay_terminated_as_the_array_grows)
{
    tw_bytes text = {};
    tw_bytes_append_format(&text, "%s", "");
    assert_string_equal((char *)text.items, "");
    for (int i = 8; i <= 14; i++)
        tw_bytes_append_format(&text, "%d,", i);
    assert_string_equal((char *)text.items, "8,9,10,11,12,13,14,");
    assert_int_equal(text.count, 19);
    free(text.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(escaping_keeps_printable_utf8_and_replaces_every_other_byte),
        cmocka_unit_test(escaping_truncates_between_characters),
        cmocka_unit_test(formatted_appends_stay_terminated_as_the_array_grows),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
