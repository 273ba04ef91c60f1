/* Text, its display, and topics. */
#include "proto/error.h"
#include "proto/topic.h"
#include "tests/support/suite.h"

static void only_well_formed_utf8_is_valid(void **state) {
    (void)state;
    static const struct {
        const char *text;
        size_t valid;
    } cases[] = {
        {"a\xc3\xa9\xe2\x82\xac\xf4\x8f\xbf\xbf", 10},
        {"a\x80", 1},             /* a lone continuation */
        {"a\xe2\x82", 1},         /* cut short */
        {"a\xc3(", 1},            /* no continuation */
        {"a\xc0\xaf", 1},         /* overlong */
        {"a\xe0\x9f\xbf", 1},     /* overlong */
        {"a\xf0\x8f\xbf\xbf", 1}, /* overlong */
        {"a\xed\xa0\x80", 1},     /* a surrogate */
        {"a\xf4\x90\x80\x80", 1}, /* past U+10FFFF */
    };
    for (size_t i = 0; i < GK_COUNT(cases); i++)
        assert_int_equal(gk_text_valid_size(gk_text_of(cases[i].text)), cases[i].valid);
    assert_int_equal(gk_text_valid_size((gk_text){"a\0b", 3}), 1);
}

static void bad_byte_is_found_anywhere_in_long_text(void **state) {
    (void)state;
    char text[26];
    for (size_t size = 1; size <= sizeof text; size++)
        for (size_t at = 0; at <= size; at++) {
            memset(text, at % 3 ? 0x7f : 1, sizeof text);
            if (at < size) text[at] = (char)((size + at) % 2 ? 0x80 : 0);
            assert_int_equal(gk_text_valid_size((gk_text){text, size}), at);
        }
}

static void shown_text_cannot_act_on_a_terminal(void **state) {
    (void)state;
    static const char right_to_left[] = {'\xe2', '\x80', '\xae', '\0'};
    assert_string_equal(GK_SHOW(gk_text_of("€ %s é")), "€ %s é");
    assert_string_equal(GK_SHOW(gk_text_of("\x1b[2J\r\n\x7f")), "\\x1b[2J\\x0d\\x0a\\x7f");
    assert_string_equal(GK_SHOW(gk_text_of("\xc2\x9b\xff")), "\\xc2\\x9b\\xff");
    assert_string_equal(GK_SHOW(gk_text_of(right_to_left)), "\\xe2\\x80\\xae");
    assert_string_equal(GK_SHOW((gk_text){0}), "");
}

static void shown_text_is_cut_between_characters(void **state) {
    (void)state;
    for (size_t capacity = 8; capacity < 24; capacity++) {
        char out[32];
        memset(out, '!', sizeof out);
        gk_text shown = gk_text_of(gk_text_show(gk_text_of("€\n😀€\n😀€\n😀"), out, capacity));
        assert_true(shown.size < capacity && out[capacity] == '!');
        assert_int_equal(gk_text_valid_size(shown), shown.size);
        assert_string_equal(out + shown.size - 3, "...");
    }
}

static void error_is_cut_between_characters_and_may_quote_itself(void **state) {
    (void)state;
    gk_error error;
    assert_false(gk_fail(&error, "%0510d€", 0));
    assert_int_equal(strlen(error.message), 510);
    gk_fail(&error, "inner");
    gk_fail(&error, "outer: %s", error.message);
    assert_string_equal(error.message, "outer: inner");
}

static void names_are_escaped_in_topics_and_come_back(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"SPX", "greeks/SPX/"},
                                           {"EUR/USD", "greeks/EUR%2FUSD/"},
                                           {"%2F", "greeks/%252F/"},
                                           {"/%", "greeks/%2F%25/"}};
    for (size_t i = 0; i < GK_COUNT(cases); i++) {
        gk_buffer topic = {0};
        gk_buffer name = {0};
        gk_topic_append(&topic, gk_text_of("greeks"));
        gk_topic_append(&topic, gk_text_of(cases[i][0]));
        assert_true(gk_text_is(gk_buffer_text(&topic), cases[i][1]));
        assert_true(gk_topic_name(gk_buffer_text(&topic), 1, &name));
        assert_true(gk_text_is(gk_buffer_text(&name), cases[i][0]));
        gk_buffer_free(&topic);
        gk_buffer_free(&name);
    }
}

static void topic_may_lack_a_level(void **state) {
    (void)state;
    gk_buffer name = {0};
    assert_false(gk_topic_name(gk_text_of("heartbeat/"), 1, &name));
    assert_false(gk_topic_name(gk_text_of("greeks/U/"), 3, &name));
    assert_false(gk_topic_name(gk_text_of("greeks/U%2"), 1, &name));
    gk_buffer_free(&name);
}

int main(int argc, char **argv) {
    gk_suite_start(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_well_formed_utf8_is_valid),
        cmocka_unit_test(bad_byte_is_found_anywhere_in_long_text),
        cmocka_unit_test(shown_text_cannot_act_on_a_terminal),
        cmocka_unit_test(shown_text_is_cut_between_characters),
        cmocka_unit_test(error_is_cut_between_characters_and_may_quote_itself),
        cmocka_unit_test(names_are_escaped_in_topics_and_come_back),
        cmocka_unit_test(topic_may_lack_a_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
