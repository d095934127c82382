// Addresses, key files, tokens and invites as people type, save and paste them.
#include "check.h"
#include "core/random.h"
#include "net/net.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SECRET "correct horse battery staple, and then some"

TEST(an_address_is_read_exactly_or_refused)
{
    tw_address address;
    tw_error error;
    assert_true(tw_address_parse("192.0.2.7:80", &address, &error));
    assert_string_equal(tw_address_format(address).text, "192.0.2.7:80");
    assert_true(tw_address_parse("localhost", &address, &error));
    assert_string_equal(tw_address_format(address).text, "127.0.0.1:7654");
    const char *bad[] = {"",
                         ":80",
                         "7654",
                         "127.0.0.1:",
                         "127.0.0.1:65536",
                         "127.0.0.1:-1",
                         "127.0.0.1:8o",
                         "127.0.0.1:18446744073709551617",
                         "010.0.0.1:1",
                         "127.1:1",
                         "[::1]:80"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_false(tw_address_parse(bad[i], &address, &error));
    assert_non_null(strstr(error.text, "IPv6"));
}

static bool read_key_of_size(const char *contents, size_t size, tw_key *key, tw_error *error)
{
    char path[] = "/tmp/tidewire-key-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, contents, size), size);
    close(file);
    bool is_read = tw_key_read(path, key, error);
    unlink(path);
    return is_read;
}

static bool read_key_from(const char *text, tw_key *key, tw_error *error)
{
    return read_key_of_size(text, strlen(text), key, error);
}

TEST(a_key_file_gives_one_key_however_it_was_saved)
{
    // From `printf %s "$SECRET" | b2sum -l 256`.
    const uint8_t expected[] = {0xdb, 0xf3, 0xfd, 0x79, 0x63, 0xc3, 0xe9, 0x8d};
    const char *variants[] = {SECRET, SECRET "\n", SECRET "\r\n", "\xef\xbb\xbf" SECRET "\r\n\r\n", "  " SECRET " \t"};
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
        tw_key key;
        assert_true(read_key_from(variants[i], &key, nullptr));
        assert_memory_equal(key.bytes, expected, sizeof expected);
    }
}

TEST(any_32_random_bytes_are_a_key_though_they_end_in_space)
{
    tw_key key;
    tw_random random = {1};
    for (int i = 0; i < 300; i++) {
        char bytes[32];
        for (size_t at = 0; at < sizeof bytes; at++)
            bytes[at] = (char)tw_random_bits(&random);
        assert_true(read_key_of_size(bytes, sizeof bytes, &key, nullptr));
    }
    assert_false(read_key_from("thirty-one letters and spaces..\n", &key, nullptr));
}

TEST(a_key_file_in_utf_16_or_with_an_invite_is_refused_by_name)
{
    tw_error error;
    tw_credential credential = tw_credential_from_key(&(tw_key){{1}});
    assert_false(read_key_from(tw_invite_format("sea.example:7000", &credential).text, &(tw_key){}, &error));
    assert_non_null(strstr(error.text, "holds an invite"));
    for (size_t is_big_endian = 0; is_big_endian < 2; is_big_endian++) {
        char wide[2 * sizeof SECRET] = {};
        wide[is_big_endian] = '\xff';
        wide[!is_big_endian] = '\xfe';
        for (size_t i = 0; SECRET[i]; i++)
            wide[2 + 2 * i + is_big_endian] = SECRET[i];
        assert_false(read_key_of_size(wide, sizeof wide, &(tw_key){}, &error));
        assert_non_null(strstr(error.text, "UTF-16"));
    }
}

TEST(a_weak_or_huge_key_file_is_refused_without_quoting_it)
{
    tw_key key;
    tw_error error;
    assert_false(read_key_from("hunter2\n", &key, &error));
    assert_non_null(strstr(error.text, "too short"));
    assert_null(strstr(error.text, "hunter2"));
    static char huge[100000];
    memset(huge, 'x', sizeof huge - 1);
    assert_false(read_key_from(huge, &key, &error));
    assert_non_null(strstr(error.text, "too long"));
}

TEST(a_missing_key_file_is_created_with_mode_0600_and_reused)
{
    char directory[] = "/tmp/tidewire-keys-XXXXXX", path[64];
    snprintf(path, sizeof path, "%s/key", mkdtemp(directory));
    tw_key first, second;
    bool was_created;
    umask(0);
    assert_false(tw_key_read(path, &first, nullptr));
    assert_true(tw_key_read_or_create(path, &first, &was_created, nullptr) && was_created);
    assert_true(tw_key_read_or_create(path, &second, &was_created, nullptr) && !was_created);
    assert_memory_equal(&first, &second, sizeof first);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    unlink(path);
    assert_int_equal(rmdir(directory), 0);
}

TEST(an_invite_survives_pasting)
{
    tw_key key = tw_key_generate();
    tw_credential token =
        tw_token_mint(&key, (tw_claims){.expires = UINT64_MAX, .player = 1234567890123, .is_host = true});
    tw_credential_text word = tw_credential_format(&token);
    char pastes[4][512];
    snprintf(pastes[0], 512, "%s", tw_invite_format("sea.example:7000", &token).text);
    snprintf(pastes[1], 512, "  Tidewire://sea.example:7000/%s\r\n", word.text);
    snprintf(pastes[2], 512, "sea.example:7000/%s", word.text);
    snprintf(pastes[3], 512, "tidewire://sea.example:7000/%.40s\n%s", word.text, word.text + 40);
    for (int i = 0; i < 4; i++) {
        tw_invite invite;
        assert_true(tw_invite_parse(pastes[i], &invite, nullptr));
        assert_string_equal(invite.address, "sea.example:7000");
        assert_int_equal(invite.credential.kind, TW_CREDENTIAL_TOKEN);
        assert_memory_equal(&invite.credential.secret, &token.secret, TW_KEY_SIZE);
        assert_int_equal(invite.credential.claims.serial, token.claims.serial);
        assert_int_equal(invite.credential.claims.player, 1234567890123);
        assert_true(invite.credential.claims.is_host && invite.credential.claims.expires == UINT64_MAX);
    }
    tw_invite plain;
    assert_true(tw_invite_parse("127.0.0.1:7654", &plain, nullptr));
    assert_int_equal(plain.credential.kind, TW_CREDENTIAL_NONE);
}

TEST(a_truncated_or_mistyped_invite_is_reported_and_never_quoted)
{
    tw_credential credential = tw_credential_from_key(&(tw_key){{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}});
    tw_invite_text whole = tw_invite_format("h:1", &credential);
    const size_t start = strlen("tidewire://h:1/key-");
    tw_invite invite;
    tw_error error;
    for (size_t at = start; whole.text[at]; at++) {
        tw_invite_text cut = whole, mistyped = whole;
        cut.text[at] = '\0';
        mistyped.text[at] = whole.text[at] == 'Q' ? 'g' : 'Q';
        assert_false(tw_invite_parse(cut.text, &invite, &error));
        assert_false(tw_invite_parse(mistyped.text, &invite, &error));
        assert_string_equal(error.text, "the key is truncated or mistyped: copy all of it again");
    }
    // Taken as a host name, it would be logged and sent to a name server.
    assert_false(tw_invite_parse(tw_credential_format(&credential).text, &invite, &error));
    assert_string_equal(invite.address, "");
    assert_true(tw_invite_parse("key-west.example:1", &invite, &error));
}

TEST(every_reason_has_a_name_of_its_own_and_a_text)
{
    for (tw_reason reason = 0; reason < TW_REASON_COUNT; reason++) {
        assert_true(strlen(tw_reason_get_text(reason)) > 10);
        for (tw_reason other = 0; other < reason; other++)
            assert_string_not_equal(tw_reason_get_name(reason), tw_reason_get_name(other));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_is_read_exactly_or_refused),
        cmocka_unit_test(a_key_file_gives_one_key_however_it_was_saved),
        cmocka_unit_test(any_32_random_bytes_are_a_key_though_they_end_in_space),
        cmocka_unit_test(a_key_file_in_utf_16_or_with_an_invite_is_refused_by_name),
        cmocka_unit_test(a_weak_or_huge_key_file_is_refused_without_quoting_it),
        cmocka_unit_test(a_missing_key_file_is_created_with_mode_0600_and_reused),
        cmocka_unit_test(an_invite_survives_pasting),
        cmocka_unit_test(a_truncated_or_mistyped_invite_is_reported_and_never_quoted),
        cmocka_unit_test(every_reason_has_a_name_of_its_own_and_a_text),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
