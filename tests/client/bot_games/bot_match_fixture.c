#include "bot_match_fixture.h"

#include "assets/scene_loader.h"
#include "games/games.h"

bot_match *create_bot_match(const char *scene, uint32_t bot_count, uint64_t seed)
{
    bot_match *fixture = TW_NEW(bot_match, 1);
    tw_error error;
    fixture->scene = tw_scene_load(scene, &error);
    assert_non_null(fixture->scene);
    fixture->match =
        tw_match_create(tw_built_in_games, fixture->scene, (tw_world_options){tw_simd_get_best(), 1}, &error);
    assert_non_null(fixture->match);
    fixture->server =
        tw_game_server_create(&(tw_game_server_options){.link.address.host = TW_LOOPBACK}, fixture->match, &error);
    assert_non_null(fixture->server);
    tw_address_text address = tw_address_format(tw_net_server_get_address(tw_game_server_get_network(fixture->server)));
    for (; fixture->bot_count < bot_count; fixture->bot_count++) {
        uint64_t bot_seed = seed * MAX_BOTS + fixture->bot_count;
        tidewire_options options = {.address = address.text,
                                    .bad_link = {.seed = bot_seed, .loss = 0.05, .delay = 0.075, .jitter = 0.02}};
        fixture->bots[fixture->bot_count] =
            (bot_client){tidewire_connect(&options, &(tidewire_error){""}), tw_bot_controller_create(bot_seed)};
        assert_non_null(fixture->bots[fixture->bot_count].client);
    }
    return fixture;
}

void disconnect_bot(bot_client *bot)
{
    tidewire_close(bot->client);
    bot->client = nullptr;
}

void destroy_bot_match(bot_match *fixture)
{
    for (bot_client *bot = fixture->bots; bot < fixture->bots + fixture->bot_count; bot++) {
        disconnect_bot(bot);
        tw_bot_controller_destroy(bot->controller);
    }
    tw_game_server_destroy(fixture->server);
    tw_match_destroy(fixture->match);
    tw_scene_destroy(fixture->scene);
    free(fixture);
}

void step_bot_match(bot_match *fixture)
{
    fixture->now += 1.0 / TW_TICKS_PER_SECOND;
    tw_command_span commands = tw_game_server_receive(fixture->server, fixture->now, 0);
    tw_match_step(fixture->match, commands.items, commands.count);
    tw_game_server_send(fixture->server, fixture->now, 0);
    bool is_update_due = tw_match_get_world(fixture->match)->tick % 3 == 0;
    for (bot_client *bot = fixture->bots; bot < fixture->bots + fixture->bot_count; bot++) {
        if (!bot->client)
            continue;
        tidewire_service(bot->client, fixture->now);
        if (is_update_due && tidewire_advance(bot->client, fixture->now))
            tidewire_set_input(bot->client, fixture->is_input_disabled
                                                ? (tidewire_input){}
                                                : tw_bot_controller_update(bot->controller, bot->client));
    }
}
