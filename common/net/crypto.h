// Keys, and the handshake Noise_NNpsk0_25519_ChaChaPoly_SHA256 from revision 34 of the Noise Protocol Framework:
//
//     -> psk, e
//     <- e, ee
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr int TW_KEY_SIZE = 32;
constexpr int TW_NOISE_TAG_SIZE = 16;
constexpr int TW_NOISE_OVERHEAD = TW_KEY_SIZE + TW_NOISE_TAG_SIZE;

typedef struct {
    uint8_t bytes[TW_KEY_SIZE];
} tw_key;

// Both use the system's cryptographic generator.
tw_key tw_key_generate(void);
uint64_t tw_generate_nonce(void);
// Derives an independent key for one purpose, with keyed BLAKE2b.
tw_key tw_key_derive(const tw_key *key, const char *purpose, const void *data, size_t size);

typedef struct {
    tw_key chaining_key, hash, cipher_key;
    tw_key ephemeral; // the local private key
    tw_key remote_public;
    bool is_initiator;
} tw_noise;

// `ephemeral` must be fresh from tw_key_generate().
tw_noise tw_noise_start(bool is_initiator, const tw_key *preshared_key, const tw_key *ephemeral,
                        const uint8_t *prologue, size_t prologue_size);

// Each side writes once and reads once, the initiator writing first. A message is TW_NOISE_OVERHEAD longer than its
// payload of `size` bytes. A failed read changes nothing.
bool tw_noise_write(tw_noise *noise, const uint8_t *payload, size_t size, uint8_t *message);
[[nodiscard]] bool tw_noise_read(tw_noise *noise, const uint8_t *message, uint8_t *payload, size_t size);

// Ends the handshake and wipes it.
void tw_noise_split(tw_noise *noise, tw_key *send_key, tw_key *receive_key);

// Noise's ENCRYPT and DECRYPT. The ciphertext is TW_NOISE_TAG_SIZE longer than the `size` bytes of plaintext.
void tw_noise_seal(const tw_key *key, uint64_t counter, const uint8_t *header, size_t header_size,
                   const uint8_t *plaintext, size_t size, uint8_t *ciphertext);
[[nodiscard]] bool tw_noise_open(const tw_key *key, uint64_t counter, const uint8_t *header, size_t header_size,
                                 const uint8_t *ciphertext, uint8_t *plaintext, size_t size);

// Nonces, and all integers on the wire, are little-endian. `size` is from 1 to 8.
static inline void tw_store_little_endian(uint8_t *bytes, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static inline uint64_t tw_load_little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}
