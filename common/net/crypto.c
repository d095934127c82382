#include "net/crypto.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

tw_key tw_key_generate(void)
{
    tw_key key;
    if (sodium_init() < 0)
        abort();
    randombytes_buf(key.bytes, sizeof key.bytes);
    return key;
}

tw_key tw_key_derive(const tw_key *key, const char *purpose, const void *data, size_t size)
{
    tw_key derived;
    crypto_generichash_state state;
    crypto_generichash_init(&state, key->bytes, TW_KEY_SIZE, TW_KEY_SIZE);
    crypto_generichash_update(&state, (const uint8_t *)purpose, strlen(purpose) + 1);
    crypto_generichash_update(&state, data, size);
    crypto_generichash_final(&state, derived.bytes, TW_KEY_SIZE);
    return derived;
}

uint64_t tw_generate_nonce(void)
{
    return tw_load_little_endian(tw_key_generate().bytes, 8);
}

void tw_noise_seal(const tw_key *key, uint64_t counter, const uint8_t *header, size_t header_size,
                   const uint8_t *plaintext, size_t size, uint8_t *ciphertext)
{
    uint8_t nonce[12] = {};
    tw_store_little_endian(nonce + 4, 8, counter);
    crypto_aead_chacha20poly1305_ietf_encrypt(ciphertext, nullptr, plaintext, size, header, header_size, nullptr, nonce,
                                              key->bytes);
}

bool tw_noise_open(const tw_key *key, uint64_t counter, const uint8_t *header, size_t header_size,
                   const uint8_t *ciphertext, uint8_t *plaintext, size_t size)
{
    uint8_t nonce[12] = {};
    tw_store_little_endian(nonce + 4, 8, counter);
    return crypto_aead_chacha20poly1305_ietf_decrypt(plaintext, nullptr, nullptr, ciphertext, size + TW_NOISE_TAG_SIZE,
                                                     header, header_size, nonce, key->bytes) == 0;
}

static void derive_hkdf(const tw_key *chaining_key, const uint8_t *input, size_t input_size, tw_key *const outputs[],
                        uint8_t count)
{
    tw_key extracted;
    crypto_auth_hmacsha256(extracted.bytes, input, input_size, chaining_key->bytes);
    for (uint8_t counter = 1; counter <= count; counter++) {
        crypto_auth_hmacsha256_state state;
        crypto_auth_hmacsha256_init(&state, extracted.bytes, TW_KEY_SIZE);
        if (counter > 1)
            crypto_auth_hmacsha256_update(&state, outputs[counter - 2]->bytes, TW_KEY_SIZE);
        crypto_auth_hmacsha256_update(&state, &counter, 1);
        crypto_auth_hmacsha256_final(&state, outputs[counter - 1]->bytes);
    }
    sodium_memzero(&extracted, sizeof extracted);
}

static void mix_hash(tw_noise *noise, const uint8_t *data, size_t size)
{
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    crypto_hash_sha256_update(&state, noise->hash.bytes, TW_KEY_SIZE);
    crypto_hash_sha256_update(&state, data, size);
    crypto_hash_sha256_final(&state, noise->hash.bytes);
}

static void mix_key(tw_noise *noise, const uint8_t input[TW_KEY_SIZE])
{
    derive_hkdf(&noise->chaining_key, input, TW_KEY_SIZE, (tw_key *[]){&noise->chaining_key, &noise->cipher_key}, 2);
}

// The token "e", and in the second message "ee". False for a public key of low order.
static bool mix_ephemeral(tw_noise *noise, const uint8_t public_key[TW_KEY_SIZE], bool is_second)
{
    mix_hash(noise, public_key, TW_KEY_SIZE);
    mix_key(noise, public_key);
    if (!is_second)
        return true;
    uint8_t shared_secret[TW_KEY_SIZE];
    if (crypto_scalarmult(shared_secret, noise->ephemeral.bytes, noise->remote_public.bytes) != 0)
        return false;
    mix_key(noise, shared_secret);
    sodium_memzero(shared_secret, sizeof shared_secret);
    return true;
}

tw_noise tw_noise_start(bool is_initiator, const tw_key *preshared_key, const tw_key *ephemeral,
                        const uint8_t *prologue, size_t prologue_size)
{
    static const uint8_t name[] = "Noise_NNpsk0_25519_ChaChaPoly_SHA256";
    tw_noise noise = {.ephemeral = *ephemeral, .is_initiator = is_initiator};
    crypto_hash_sha256(noise.hash.bytes, name, sizeof name - 1);
    noise.chaining_key = noise.hash;
    mix_hash(&noise, prologue, prologue_size);

    tw_key hash_input;
    derive_hkdf(&noise.chaining_key, preshared_key->bytes, TW_KEY_SIZE,
                (tw_key *[]){&noise.chaining_key, &hash_input, &noise.cipher_key}, 3);
    mix_hash(&noise, hash_input.bytes, TW_KEY_SIZE);
    return noise;
}

bool tw_noise_write(tw_noise *noise, const uint8_t *payload, size_t size, uint8_t *message)
{
    crypto_scalarmult_base(message, noise->ephemeral.bytes);
    if (!mix_ephemeral(noise, message, !noise->is_initiator))
        return false;
    tw_noise_seal(&noise->cipher_key, 0, noise->hash.bytes, TW_KEY_SIZE, payload, size, message + TW_KEY_SIZE);
    mix_hash(noise, message + TW_KEY_SIZE, size + TW_NOISE_TAG_SIZE);
    return true;
}

bool tw_noise_read(tw_noise *noise, const uint8_t *message, uint8_t *payload, size_t size)
{
    tw_noise next = *noise;
    memcpy(next.remote_public.bytes, message, TW_KEY_SIZE);
    bool is_valid =
        mix_ephemeral(&next, message, next.is_initiator) &&
        tw_noise_open(&next.cipher_key, 0, next.hash.bytes, TW_KEY_SIZE, message + TW_KEY_SIZE, payload, size);
    if (is_valid) {
        mix_hash(&next, message + TW_KEY_SIZE, size + TW_NOISE_TAG_SIZE);
        *noise = next;
    }
    sodium_memzero(&next, sizeof next);
    return is_valid;
}

void tw_noise_split(tw_noise *noise, tw_key *send_key, tw_key *receive_key)
{
    tw_key *first = noise->is_initiator ? send_key : receive_key,
           *second = noise->is_initiator ? receive_key : send_key;
    derive_hkdf(&noise->chaining_key, (const uint8_t *)"", 0, (tw_key *[]){first, second}, 2);
    sodium_memzero(noise, sizeof *noise);
}
