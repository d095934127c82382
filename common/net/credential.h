// Credentials: a server's key, single-use tokens derived from it, and the invite that carries either. All are secrets,
// so no error message quotes one.
#pragma once

#include "core/error.h"
#include "net/crypto.h"

constexpr int TW_TOKEN_MAX_LIFETIME = 24 * 3600; // seconds

// A key file holds 32 to 1,024 bytes of text or binary. The key is their hash, without surrounding whitespace.
[[nodiscard]] bool tw_key_read(const char *path, tw_key *key, tw_error *error);
// The same, but first creates a missing file, readable only by its owner. `was_created` may be nullptr.
[[nodiscard]] bool tw_key_read_or_create(const char *path, tw_key *key, bool *was_created, tw_error *error);

typedef enum : uint8_t {
    TW_CREDENTIAL_NONE,
    TW_CREDENTIAL_KEY,
    TW_CREDENTIAL_TOKEN,
    TW_CREDENTIAL_TICKET, // issued by the server for resuming; internal to the transport
} tw_credential_kind;

// A credential's claims are sent in plaintext, and authenticated by its secret.
typedef struct {
    uint64_t serial;
    uint64_t expires; // Unix seconds
    uint64_t player;  // the matchmaker's number for the player, or 0
    bool is_host;     // has the host's privileges
} tw_claims;

// A zeroed credential is none.
typedef struct {
    tw_credential_kind kind;
    tw_claims claims; // of a token
    tw_key secret;
} tw_credential;

static inline tw_credential tw_credential_from_key(const tw_key *key)
{
    return (tw_credential){.kind = TW_CREDENTIAL_KEY, .secret = *key};
}

// Generates `claims.serial`. A server refuses a token with more than TW_TOKEN_MAX_LIFETIME seconds left.
tw_credential tw_token_mint(const tw_key *key, tw_claims claims);

tw_key tw_token_derive_secret(const tw_key *key, tw_claims claims);

constexpr int TW_CLAIMS_SIZE = 25;
void tw_claims_write(tw_claims claims, uint8_t bytes[TW_CLAIMS_SIZE]);
tw_claims tw_claims_read(const uint8_t bytes[TW_CLAIMS_SIZE]);

// A key or token as one word, safe in a URL and in a shell.
typedef struct {
    char text[96];
} tw_credential_text;

tw_credential_text tw_credential_format(const tw_credential *credential);
[[nodiscard]] bool tw_credential_parse(const char *text, tw_credential *credential, tw_error *error);

#define TW_INVITE_SCHEME "tidewire://"

// tidewire://HOST:PORT/CREDENTIAL
typedef struct {
    char address[272]; // for tw_address_parse(), and safe to log
    tw_credential credential;
} tw_invite;

typedef struct {
    char text[384];
} tw_invite_text;

tw_invite_text tw_invite_format(const char *address, const tw_credential *credential);
// Also accepts a plain HOST:PORT, which has no credential.
[[nodiscard]] bool tw_invite_parse(const char *text, tw_invite *invite, tw_error *error);
