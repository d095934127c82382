"""Bots play through the real programs. tests/client/bot_games plays every game, in simulated time."""

from programs import run, serving


def test_bots_score_with_default_flags(tmp_path):
    scene = tmp_path / "dense_food.yaml"
    scene.write_text(run("tidewire-server", "scenes", "koi").stdout + "rules: {food_seconds: 0.05, most_food: 128}\n")
    with serving(scene) as server:
        run("tidewire-bots", server.address, "--count", 6, "--seconds", 8)
        assert server.stop()["points"] > 0
