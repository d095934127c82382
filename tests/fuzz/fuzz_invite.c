// Invites, keys and tokens as text. Whatever is accepted must come back the same after being written out.
#include "core/array.h"
#include "net/credential.h"

#include <string.h>

static void require_same(const tw_credential *a, const tw_credential *b)
{
    if (a->kind != b->kind || memcmp(a->secret.bytes, b->secret.bytes, TW_KEY_SIZE) != 0 ||
        a->claims.serial != b->claims.serial || a->claims.expires != b->claims.expires ||
        a->claims.player != b->claims.player || a->claims.is_host != b->claims.is_host)
        abort();
}

static void require_round_trip(const char *address, const tw_credential *credential)
{
    tw_invite again;
    if (!tw_invite_parse(tw_invite_format(address, credential).text, &again, nullptr) ||
        strcmp(again.address, address) != 0)
        abort();
    require_same(credential, &again.credential);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = TW_NEW(char, size + 1);
    memcpy(text, data, size);
    tw_error error;
    tw_invite invite;
    tw_credential credential;
    if (tw_invite_parse(text, &invite, &error))
        require_round_trip(invite.address, &invite.credential);
    if (tw_credential_parse(text, &credential, &error))
        require_round_trip("sea:1", &credential);
    free(text);

    // Mutation never gets past the checksum, so the bytes are also taken as a token's contents.
    if (size >= TW_CLAIMS_SIZE + TW_KEY_SIZE) {
        credential = (tw_credential){.kind = TW_CREDENTIAL_TOKEN, .claims = tw_claims_read(data)};
        memcpy(credential.secret.bytes, data + TW_CLAIMS_SIZE, TW_KEY_SIZE);
        require_round_trip("sea:1", &credential);
    }
    return 0;
}
