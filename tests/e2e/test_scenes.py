"""Scenes through the real program. tests/server/assets has the reader's own tests."""

import json

import pytest

from programs import report, run, write_scene


@pytest.mark.parametrize("command", [["check"], ["simulate", "--ticks", 1], ["--listen", "127.0.0.1:0"]])
def test_a_bad_scene_gets_status_2_and_its_location(tmp_path, command):
    path = write_scene(tmp_path, "bodies:\n  - shape: box\n    densty: 5\n", "quai d'été.yaml")
    done = run("tidewire-server", *command, path, status=2)
    assert f'{path}:3:5: unknown key "densty" in a body (did you mean "density"?)' in done.stderr
    assert not done.stdout


def test_a_hundred_thousand_listed_bodies_load(tmp_path):
    bodies = [{"size": [1, 1, 1], "position": [i % 400 * 3, 0, i // 400 * 3]} for i in range(100000)]
    assert report(run("tidewire-server", "check", write_scene(tmp_path, {"bodies": bodies}), "--json").stdout)[
        "bodies"] == 100000


TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_json_surrogate_pairs_decode_to_their_code_points(tmp_path, encoding):
    name = "\U0001F986 \\ \U00010000\U0002A6D6é.obj"
    (tmp_path / name).write_text(TETRAHEDRON)
    text = json.dumps({"bodies": [{"name": "duck \U0001F986", "mesh": name}]}).replace("d83e", "D83E", 1)
    (tmp_path / "scene.json").write_text("\ufeff" + text, encoding=encoding)
    run("tidewire-server", "check", tmp_path / "scene.json")


@pytest.mark.parametrize("scalar", [r"'\uD83E\udd86.obj'", r"\uD83E\udd86.obj", r'"\\uD83E\\udd86.obj"'])
def test_text_that_is_not_an_escape_stays_literal(tmp_path, scalar):
    (tmp_path / r"\uD83E\udd86.obj").write_text(TETRAHEDRON)
    run("tidewire-server", "check", write_scene(tmp_path, f"bodies:\n- mesh: {scalar}\n"))


@pytest.mark.parametrize("text, expected", [
    (r'{"bodies": [{"name": "\ud83e\udd86", "densty": 5}]}', ':1:38: unknown key "densty"'),
    (r'{"bodies": [{"name": "\ud83e"}]}', "invalid Unicode character escape"),
    (r'{"bodies": [{"name": "\udd86\ud83e"}]}', "invalid Unicode character escape"),
    (r'{"bodies": [{"name": "\ud83e\udd86\u0000"}]}', "zero byte")])
def test_errors_near_surrogates_keep_their_column_and_cause(tmp_path, text, expected):
    assert expected in run("tidewire-server", "check", write_scene(tmp_path, text), status=2).stderr
