#include "net/credential.h"

#include "core/text.h"
#include "platform/file.h"

#include <ctype.h>
#include <errno.h>
#include <sodium.h>
#include <string.h>

#define KEY_PREFIX "key-"
#define TOKEN_PREFIX "token-"
#define WHITESPACE " \t\r\n"
#define BASE64_ALPHABET "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
#define HEX_ALPHABET "0123456789abcdefABCDEF"

constexpr int CHECKSUM_SIZE = 3;
constexpr int BASE64_VARIANT = sodium_base64_VARIANT_URLSAFE_NO_PADDING;

constexpr int MIN_SECRET_SIZE = 32;
constexpr int MAX_SECRET_SIZE = 1024;
constexpr int KEY_FILE_READ_SIZE = 2 * MAX_SECRET_SIZE;

// An editor may add a byte-order mark or a line ending, and the key must stay the same.
static const uint8_t *trim_whitespace(const uint8_t *text, size_t *size)
{
    const uint8_t *end = text + *size;
    if (*size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    while (text < end && *text < 128 && isspace(*text))
        text++;
    while (text < end && end[-1] < 128 && isspace(end[-1]))
        end--;
    *size = (size_t)(end - text);
    return text;
}

// A binary key may begin or end with a whitespace byte by chance, which still counts towards its size.
static bool is_binary(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] < ' ' || bytes[i] > '~')
            return true;
    return false;
}

// Looks for a byte-order mark and two ASCII characters, which is very unlikely in random bytes.
static bool is_utf16(const uint8_t *bytes, size_t size)
{
    return size >= 6 && ((memcmp(bytes, "\xff\xfe", 2) == 0 && !bytes[3] && !bytes[5]) ||
                         (memcmp(bytes, "\xfe\xff", 2) == 0 && !bytes[2] && !bytes[4]));
}

static bool hash_contents(const char *path, const uint8_t *contents, size_t size, tw_key *key, tw_error *error)
{
    size_t length = size;
    const uint8_t *secret = trim_whitespace(contents, &length);
    bool is_short = (is_binary(secret, length) ? size : length) < MIN_SECRET_SIZE;
    if (is_utf16(contents, size))
        return tw_fail(error, "the key file %s is saved as UTF-16, which makes it another key: save it as UTF-8", path);
    if (length > strlen(TW_INVITE_SCHEME) && memcmp(secret, TW_INVITE_SCHEME, strlen(TW_INVITE_SCHEME)) == 0)
        return tw_fail(error, "the key file %s holds an invite, not a key: give the invite as the address instead",
                       path);
    if (size == KEY_FILE_READ_SIZE || length > MAX_SECRET_SIZE || is_short)
        return tw_fail(error, "the key file %s is too %s: it must hold %d to %d bytes", path,
                       is_short && size < KEY_FILE_READ_SIZE ? "short" : "long", MIN_SECRET_SIZE, MAX_SECRET_SIZE);
    crypto_generichash(key->bytes, TW_KEY_SIZE, secret, length, nullptr, 0);
    return true;
}

// Paths and addresses are logged, and an address is sent to a name server, so neither may be a secret that was pasted
// by mistake: a credential, or a key file's contents in hexadecimal or padded base64.
static bool is_secret(const char *text)
{
    size_t length = strlen(text);
    bool is_hex = strspn(text, HEX_ALPHABET) == length;
    bool is_base64 =
        strspn(text, BASE64_ALPHABET "+/=") == length && length % 4 == 0 && strrchr(text, '=') == text + length - 1;
    return tw_find_credential(text, &(size_t){}) || (length >= MIN_SECRET_SIZE && (is_hex || is_base64));
}

bool tw_key_read(const char *path, tw_key *key, tw_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file && is_secret(path))
        return tw_fail(error,
                       "the key file's path looks like a secret: give the path of a file, or an invite as the address");
    if (!file)
        return tw_fail(error, "cannot read the key file %s: %s", path, strerror(errno));
    uint8_t contents[KEY_FILE_READ_SIZE];
    size_t size = fread(contents, 1, sizeof contents, file);
    int status = ferror(file) ? errno : 0;
    fclose(file);
    bool is_read = status ? tw_fail(error, "cannot read the key file %s: %s", path, strerror(status))
                          : hash_contents(path, contents, size, key, error);
    sodium_memzero(contents, sizeof contents);
    return is_read;
}

// Creation is atomic, so servers that start concurrently get the same key. Returns 0 or an errno value.
static int create_key_file(const char *path)
{
    char text[2 * TW_KEY_SIZE + 2] = "";
    sodium_bin2hex(text, sizeof text, tw_key_generate().bytes, TW_KEY_SIZE);
    text[sizeof text - 2] = '\n';
    return tw_file_create_private(path, text);
}

bool tw_key_read_or_create(const char *path, tw_key *key, bool *was_created, tw_error *error)
{
    int status = tw_path_exists(path) || is_secret(path) ? EEXIST : create_key_file(path);
    if (was_created)
        *was_created = status == 0;
    if (status != 0 && status != EEXIST)
        return tw_fail(error, "cannot create the key file %s: %s", path, strerror(status));
    return tw_key_read(path, key, error);
}

void tw_claims_write(tw_claims claims, uint8_t bytes[TW_CLAIMS_SIZE])
{
    tw_store_little_endian(bytes, 8, claims.serial);
    tw_store_little_endian(bytes + 8, 8, claims.expires);
    tw_store_little_endian(bytes + 16, 8, claims.player);
    bytes[24] = claims.is_host;
}

tw_claims tw_claims_read(const uint8_t bytes[TW_CLAIMS_SIZE])
{
    return (tw_claims){.serial = tw_load_little_endian(bytes, 8),
                       .expires = tw_load_little_endian(bytes + 8, 8),
                       .player = tw_load_little_endian(bytes + 16, 8),
                       .is_host = bytes[24] != 0};
}

tw_key tw_token_derive_secret(const tw_key *key, tw_claims claims)
{
    uint8_t bytes[TW_CLAIMS_SIZE];
    tw_claims_write(claims, bytes);
    return tw_key_derive(key, "tidewire token", bytes, sizeof bytes);
}

tw_credential tw_token_mint(const tw_key *key, tw_claims claims)
{
    claims.serial = tw_generate_nonce();
    return (tw_credential){
        .kind = TW_CREDENTIAL_TOKEN, .claims = claims, .secret = tw_token_derive_secret(key, claims)};
}

// Distinguishes a copying error from another server's credential. It has no security role.
static uint64_t compute_checksum(const uint8_t *bytes, size_t size)
{
    uint8_t hash[crypto_generichash_BYTES];
    crypto_generichash(hash, sizeof hash, bytes, size, nullptr, 0);
    return tw_load_little_endian(hash, CHECKSUM_SIZE);
}

tw_credential_text tw_credential_format(const tw_credential *credential)
{
    tw_credential_text result = {""};
    bool is_token = credential->kind == TW_CREDENTIAL_TOKEN;
    if (!is_token && credential->kind != TW_CREDENTIAL_KEY)
        return result;

    uint8_t bytes[TW_KEY_SIZE + TW_CLAIMS_SIZE + CHECKSUM_SIZE];
    size_t size = TW_KEY_SIZE + (is_token ? TW_CLAIMS_SIZE : 0);
    memcpy(bytes, credential->secret.bytes, TW_KEY_SIZE);
    tw_claims_write(credential->claims, bytes + TW_KEY_SIZE);
    tw_store_little_endian(bytes + size, CHECKSUM_SIZE, compute_checksum(bytes, size));
    size_t prefix_length =
        (size_t)snprintf(result.text, sizeof result.text, "%s", is_token ? TOKEN_PREFIX : KEY_PREFIX);
    sodium_bin2base64(result.text + prefix_length, sizeof result.text - prefix_length, bytes, size + CHECKSUM_SIZE,
                      BASE64_VARIANT);
    return result;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool tw_credential_parse(const char *text, tw_credential *credential, tw_error *error)
{
    text += strspn(text, WHITESPACE);
    bool is_token = starts_with(text, TOKEN_PREFIX);
    if (!is_token && !starts_with(text, KEY_PREFIX))
        return tw_fail(error,
                       "that is not a key or a token: they start with \"" KEY_PREFIX "\" or \"" TOKEN_PREFIX "\"");
    text += strlen(is_token ? TOKEN_PREFIX : KEY_PREFIX);

    uint8_t bytes[TW_KEY_SIZE + TW_CLAIMS_SIZE + CHECKSUM_SIZE];
    size_t size = TW_KEY_SIZE + (is_token ? TW_CLAIMS_SIZE : 0), decoded_size = 0;
    // A mail program may have wrapped the line, so whitespace is skipped.
    if (text[strspn(text, BASE64_ALPHABET WHITESPACE)] != '\0' ||
        sodium_base642bin(bytes, sizeof bytes, text, strlen(text), WHITESPACE, &decoded_size, nullptr,
                          BASE64_VARIANT) != 0 ||
        decoded_size != size + CHECKSUM_SIZE ||
        tw_load_little_endian(bytes + size, CHECKSUM_SIZE) != compute_checksum(bytes, size))
        return tw_fail(error, "the %s is truncated or mistyped: copy all of it again", is_token ? "token" : "key");

    *credential = (tw_credential){.kind = is_token ? TW_CREDENTIAL_TOKEN : TW_CREDENTIAL_KEY};
    memcpy(credential->secret.bytes, bytes, TW_KEY_SIZE);
    if (is_token)
        credential->claims = tw_claims_read(bytes + TW_KEY_SIZE);
    return true;
}

tw_invite_text tw_invite_format(const char *address, const tw_credential *credential)
{
    tw_invite_text result;
    tw_credential_text secret = tw_credential_format(credential);
    snprintf(result.text, sizeof result.text, TW_INVITE_SCHEME "%.271s%s%s", address, secret.text[0] ? "/" : "",
             secret.text);
    return result;
}

// Case-insensitive.
static bool starts_with_scheme(const char *text)
{
    for (const char *expected = TW_INVITE_SCHEME; *expected; expected++, text++)
        if (tolower((unsigned char)*text) != *expected)
            return false;
    return true;
}

bool tw_invite_parse(const char *text, tw_invite *invite, tw_error *error)
{
    *invite = (tw_invite){};
    text += strspn(text, WHITESPACE);
    if (starts_with_scheme(text))
        text += strlen(TW_INVITE_SCHEME);
    if (starts_with(text, "[") || starts_with(text, "::"))
        return tw_fail(error, "IPv6 is not supported: give an IPv4 address or a host name");

    size_t length = strspn(text, BASE64_ALPHABET ".:");
    bool has_path = text[length] == '/';
    const char *rest = text + length + has_path;
    bool has_rest = rest[strspn(rest, WHITESPACE)] != '\0';
    if (length == 0 || length >= sizeof invite->address || (has_rest && (!has_path || rest[0] == '/')))
        return tw_fail(error,
                       "that is neither HOST:PORT nor an invite, which looks like " TW_INVITE_SCHEME "HOST:PORT/KEY");
    memcpy(invite->address, text, length);
    if (is_secret(invite->address)) {
        *invite = (tw_invite){};
        return tw_fail(error, "a key or token needs an address before it: " TW_INVITE_SCHEME "HOST:PORT/KEY");
    }
    return !has_rest || tw_credential_parse(rest, &invite->credential, error);
}
