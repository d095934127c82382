#include "app/access.h"
#include "cli/files.h"
#include "cli/report.h"
#include "platform/clock.h"

static bool load_key(const tw_server_options *options, bool creates_file, tw_key *key, tw_error *error)
{
    tw_path default_path;
    if (!options->key_file && !tw_get_default_key_file(&default_path, error))
        return false;
    const char *path = options->key_file ? options->key_file : default_path.text;
    bool was_created = false;
    if (creates_file && !tw_key_read_or_create(path, key, &was_created, error))
        return false;
    // A new key would match no running server.
    if (!creates_file && !tw_key_read(path, key, error))
        return !tw_path_exists(path) &&
               tw_fail(error, "%s (give the server's --key-file, or start the server first)", error->text);
    if (was_created)
        tw_log(TW_LOG_INFO, "key", "created a new key in %s", path);
    tw_warn_if_key_is_exposed(path);
    return true;
}

bool tw_choose_key(const tw_server_options *options, tw_key *key, bool *has_key, tw_error *error)
{
    *has_key = options->key_file || (!tw_address_is_loopback(options->listen) && !options->is_public);
    return !*has_key || load_key(options, true, key, error);
}

tw_invite_text tw_create_invite(tw_address bound, const tw_key *key)
{
    if (bound.host == TW_ANY_HOST)
        bound.host = tw_get_external_host();
    tw_credential credential = tw_credential_from_key(key);
    return tw_invite_format(tw_address_format(bound).text, &credential);
}

static int print_secret(const char *name, const char *secret, const tw_server_options *options)
{
    if (options->output.json)
        return tw_print_report(json_pack("{ss}", name, secret), true);
    return puts(secret) >= 0 && fflush(stdout) == 0 ? TW_EXIT_OK
                                                    : tw_report_error(TW_EXIT_FAILED, "cannot write the %s", name);
}

// Sets `destination` only if the command has an argument.
static bool read_destination_and_key(const tw_server_options *options, const tw_invocation *invocation,
                                     tw_invite *destination, tw_key *key, tw_error *error)
{
    return (!invocation->argument_count || tw_invite_parse(invocation->arguments[0], destination, error)) &&
           load_key(options, false, key, error);
}

int tw_print_invite(const tw_server_options *options, const tw_invocation *invocation)
{
    tw_error error;
    tw_key key;
    tw_invite destination;
    if (!read_destination_and_key(options, invocation, &destination, &key, &error))
        return tw_report_error(TW_EXIT_BAD_INPUT, "%s", error.text);
    tw_credential credential = tw_credential_from_key(&key);
    tw_invite_text invite = invocation->argument_count ? tw_invite_format(destination.address, &credential)
                                                       : tw_create_invite(options->listen, &key);
    return print_secret("invite", invite.text, options);
}

int tw_print_tokens(const tw_server_options *options, const tw_invocation *invocation)
{
    tw_error error;
    tw_key key;
    tw_invite destination;
    if (!read_destination_and_key(options, invocation, &destination, &key, &error))
        return tw_report_error(TW_EXIT_BAD_INPUT, "%s", error.text);
    tw_claims claims = {.expires = (uint64_t)tw_get_unix_time() + (uint64_t)options->token_lifetime,
                        .player = (uint64_t)options->token_player,
                        .is_host = options->token_is_host};
    int status = TW_EXIT_OK;
    for (int64_t i = 0; i < options->token_count && status == TW_EXIT_OK; i++) {
        tw_credential token = tw_token_mint(&key, claims);
        status = invocation->argument_count
                     ? print_secret("invite", tw_invite_format(destination.address, &token).text, options)
                     : print_secret("token", tw_credential_format(&token).text, options);
    }
    return status;
}
