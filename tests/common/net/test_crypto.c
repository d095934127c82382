// The handshake and the sealing of datagrams, with no sockets.
#include "check.h"
#include "core/random.h"
#include "net/handshake.h"

#include <sodium.h>
#include <string.h>

static tw_datagram decode_hex(const char *hex)
{
    tw_datagram out;
    assert_int_equal(sodium_hex2bin(out.bytes, sizeof out.bytes, hex, strlen(hex), nullptr, &out.size, nullptr), 0);
    return out;
}

static tw_key decode_hex_key(const char *hex)
{
    tw_key key;
    memcpy(key.bytes, decode_hex(hex).bytes, TW_KEY_SIZE);
    return key;
}

static void pass_message(tw_noise *writer, tw_noise *reader, const char *payload_hex, const char *message_hex)
{
    tw_datagram payload = decode_hex(payload_hex), expected = decode_hex(message_hex), message, read;
    assert_true(tw_noise_write(writer, payload.bytes, payload.size, message.bytes));
    assert_int_equal(expected.size, payload.size + TW_NOISE_OVERHEAD);
    assert_memory_equal(message.bytes, expected.bytes, expected.size);
    assert_true(tw_noise_read(reader, message.bytes, read.bytes, payload.size));
    assert_memory_equal(read.bytes, payload.bytes, payload.size);
}

static void check_sealed(const tw_key *key, uint64_t counter, const char *payload_hex, const char *sealed_hex)
{
    tw_datagram payload = decode_hex(payload_hex), expected = decode_hex(sealed_hex), sealed;
    tw_noise_seal(key, counter, nullptr, 0, payload.bytes, payload.size, sealed.bytes);
    assert_memory_equal(sealed.bytes, expected.bytes, expected.size);
}

// The figures are the published test vector for Noise_NNpsk0_25519_ChaChaPoly_SHA256.
TEST(noise_matches_the_published_test_vector)
{
    tw_datagram prologue = decode_hex("4a6f686e2047616c74");
    tw_key shared = decode_hex_key("54686973206973206d7920417573747269616e20706572737065637469766521");
    tw_key first = decode_hex_key("893e28b9dc6ca8d611ab664754b8ceb7bac5117349a4439a6b0569da977c464a");
    tw_key second = decode_hex_key("bbdb4cdbd309f1a1f2e1456967fe288cadd6f712d65dc7b7793d5e63da6b375b");
    tw_noise client = tw_noise_start(true, &shared, &first, prologue.bytes, prologue.size);
    tw_noise server = tw_noise_start(false, &shared, &second, prologue.bytes, prologue.size);
    pass_message(&client, &server, "4c756477696720766f6e204d69736573",
                 "ca35def5ae56cec33dc2036731ab14896bc4c75dbb07a61f879f8e3afa4c7944"
                 "79b962b8aff8485742ac32f905ba45369e2465fb59e138a93d67a0d1266b6a54");
    pass_message(&server, &client, "4d757272617920526f746862617264",
                 "95ebc60d2b1fa672c1f46a8aa265ef51bfe38e7ccb39ec5be34069f144808843"
                 "d6062704d5a9c422a8e834423f8c1feada7e8d0d910a1a2cd030fb584221e3");
    tw_key hash = decode_hex_key("f4d03dc34495c95729ea6de9e1b59004b59733102488b3e24bc441e0be208eaf");
    assert_memory_equal(&client.hash, &hash, TW_KEY_SIZE);

    tw_key client_sending, client_receiving, server_sending, server_receiving;
    tw_noise_split(&client, &client_sending, &client_receiving);
    tw_noise_split(&server, &server_sending, &server_receiving);
    assert_memory_equal(&client_sending, &server_receiving, TW_KEY_SIZE);
    assert_memory_equal(&server_sending, &client_receiving, TW_KEY_SIZE);
    check_sealed(&client_sending, 0, "462e20412e20486179656b",
                 "e632c3763d7669067383433197a3baddf146e9e70ad4b4e9e59e0f");
    check_sealed(&server_sending, 0, "4361726c204d656e676572",
                 "64c6bee32ea91c8474bb4c21d7a700109ad45af77b29764ba5eb1e");
    check_sealed(&client_sending, 1, "4a65616e2d426170746973746520536179",
                 "e2fa0bed0603b62d3ccac2ecabbf3fe33f3e86514909b323361626266cb2471cc8");
}

TEST(every_bit_of_a_request_and_a_response_is_authenticated)
{
    tw_key key = tw_key_generate();
    tw_credential token = tw_token_mint(&key, (tw_claims){.player = 9}), ticket = {.secret = tw_key_generate()},
                  received_ticket;
    tw_datagram request;
    tw_noise noise = tw_handshake_write_request(1, &token, &request);
    for (size_t bit = 0; bit < 8 * request.size; bit++) {
        tw_datagram altered = request;
        altered.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_false(tw_handshake_verify_request(altered.bytes, &token.secret));
    }

    tw_net_session server = {.index = 77}, client;
    uint8_t response[TW_HANDSHAKE_RESPONSE_SIZE];
    assert_false(tw_handshake_write_response(request.bytes, &key, &ticket, &server, response));
    assert_true(tw_handshake_write_response(request.bytes, &token.secret, &ticket, &server, response));
    for (size_t bit = 0; bit < 8 * sizeof response; bit++) {
        response[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_false(tw_handshake_read_response(&noise, response, sizeof response, &client, &received_ticket));
        response[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    assert_true(tw_handshake_read_response(&noise, response, sizeof response, &client, &received_ticket));
    assert_int_equal(client.index, 77);
    assert_memory_equal(&received_ticket.secret, &ticket.secret, TW_KEY_SIZE);
}

static void pair_sessions(tw_net_session *sender, tw_net_session *receiver, uint64_t counter)
{
    *sender = (tw_net_session){.index = 4000, .send_key = tw_key_generate(), .next_send_counter = counter};
    *receiver = (tw_net_session){.index = 4000, .receive_key = sender->send_key, .next_receive_counter = counter};
}

// The model is a plain list of what has been opened. The counters start just below each value where one could wrap.
TEST(a_datagram_opens_once_if_it_is_recent_and_never_again)
{
    constexpr int COUNT = 4000;
    static tw_datagram sealed[COUNT];
    const uint64_t starts[] = {0, (1 << 24) - 2000, (UINT64_C(1) << 32) - 2000};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        tw_net_session sender, receiver;
        pair_sessions(&sender, &receiver, starts[i]);
        for (uint32_t number = 0; number < COUNT; number++)
            tw_datagram_seal(&sender, TW_DATAGRAM_MESSAGE, &number, sizeof number, &sealed[number]);

        tw_random random = {i};
        bool is_opened[COUNT] = {false};
        uint32_t window_end = 0;
        for (uint32_t front = 0; front < COUNT; front += tw_random_below(&random, 2000) ? front % 2 + 1 : 1100) {
            uint32_t back = tw_random_below(&random, tw_random_below(&random, 2) ? 8 : 1500);
            uint32_t number = back < front ? front - back : 0;
            tw_datagram payload;
            bool should_open = !is_opened[number] && number + TW_REPLAY_WINDOW >= window_end;
            assert_int_equal(tw_datagram_open(&receiver, sealed[number].bytes, sealed[number].size, &payload),
                             should_open);
            if (should_open) {
                assert_memory_equal(payload.bytes, &number, sizeof number);
                is_opened[number] = true;
                window_end = number >= window_end ? number + 1 : window_end;
            }
        }
    }
}

TEST(an_altered_or_truncated_datagram_is_rejected_without_side_effects)
{
    tw_net_session sender, receiver;
    tw_datagram sealed, payload;
    pair_sessions(&sender, &receiver, 0);
    tw_datagram_seal(&sender, TW_DATAGRAM_MESSAGE, "full ahead", 10, &sealed);
    for (size_t bit = 0; bit < 8 * sealed.size; bit++) {
        tw_datagram altered = sealed;
        altered.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_false(tw_datagram_open(&receiver, altered.bytes, altered.size, &payload));
        assert_false(tw_datagram_open(&receiver, sealed.bytes, bit / 8, &payload));
    }
    assert_true(tw_datagram_open(&receiver, sealed.bytes, sealed.size, &payload));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_matches_the_published_test_vector),
        cmocka_unit_test(every_bit_of_a_request_and_a_response_is_authenticated),
        cmocka_unit_test(a_datagram_opens_once_if_it_is_recent_and_never_again),
        cmocka_unit_test(an_altered_or_truncated_datagram_is_rejected_without_side_effects),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
