"""What users of release 0.1 (commit bf0c65c) stored or compiled keeps working.

That release's programs made everything in fixtures/. Never regenerate it with a later build.

    scenes/NAME.yaml      tidewire-server scenes NAME
    scenes/NAME.json      `check --json`, the first line of `simulate --trace`, and `client describe`
    wakes.twr             tidewire-server simulate wakes.yaml --ticks 180 --record wakes.twr
    wakes_watch.jsonl     tidewire watch wakes.twr --trace wakes_watch.jsonl --trace-every 15
    wakes_library.jsonl   client play wakes.twr
    test.key, invite.txt  a key that protects nothing, and `tidewire-server invite` for it
    expired_token.txt     `tidewire-server token --life 1` for that key
    tidewire.h.txt        the public header
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from programs import BUILD, read_trace, report, run, serving

DIRECTORY = Path(__file__).resolve().parent
FIXTURES = DIRECTORY / "fixtures"
SCENE_NAMES = ["arctic", "cartoon", "floats", "koi", "polo", "sea"]
C11_FLAGS = ["-std=c11", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]


def get_output(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=180, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def assert_close(actual, expected, path="value", **tolerance):
    """Compares JSON values. `actual` may have more fields than `expected`, since reports may gain them."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_close(actual[key], value, f"{path}.{key}", **tolerance)
    elif isinstance(expected, list):
        assert len(actual) == len(expected), path
        for index, value in enumerate(expected):
            assert_close(actual[index], value, f"{path}[{index}]", **tolerance)
    else:
        assert actual == pytest.approx(expected, **tolerance), path


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    directory = tmp_path_factory.mktemp("prefix")
    get_output("cmake", "--install", BUILD, "--prefix", directory, "--component", "library")
    return directory


def run_pkg_config(prefix, *flags):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(next(prefix.rglob("tidewire.pc")).parent)}
    return get_output("pkg-config", *flags, "tidewire", env=environment).split()


def compile_client(prefix, directory, include_flags):
    get_output("cc", *C11_FLAGS, *include_flags, DIRECTORY / "client/client.c", *run_pkg_config(prefix, "--libs"),
               f"-Wl,-rpath,{run_pkg_config(prefix, '--variable=libdir')[0]}", "-o", directory / "client")
    return directory / "client"


@pytest.fixture(scope="module")
def pkg_config_client(prefix, tmp_path_factory):
    return compile_client(prefix, tmp_path_factory.mktemp("pkg_config"), run_pkg_config(prefix, "--cflags"))


@pytest.fixture(scope="module")
def cmake_client(prefix, tmp_path_factory):
    directory = tmp_path_factory.mktemp("cmake")
    get_output("cmake", "-S", DIRECTORY / "client", "-B", directory, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    get_output("cmake", "--build", directory)
    return directory / "client"


@pytest.fixture(scope="module")
def released_client(prefix, tmp_path_factory):
    """Compiled against the released header and linked with today's library, so it checks the ABI."""
    directory = tmp_path_factory.mktemp("released")
    shutil.copy(FIXTURES / "tidewire.h.txt", directory / "tidewire.h")
    return compile_client(prefix, directory, [f"-I{directory}"])


@pytest.fixture(params=["pkg_config_client", "cmake_client", "released_client"])
def client(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def key_file(tmp_path_factory):
    path = Path(shutil.copy(FIXTURES / "test.key", tmp_path_factory.mktemp("key")))
    path.chmod(0o600)
    return path


@pytest.fixture(scope="module")
def server_address(key_file):
    with serving(FIXTURES / "wakes.yaml", "--key-file", key_file, "--threads", 1) as server:
        yield server.address


def read_invite(name, address):
    """The stored invite, redirected to the port that the test's server was given."""
    return (FIXTURES / name).read_text().strip().replace("127.0.0.1:7654", address)


def measure_scene(client, scene, directory):
    recording, trace = directory / "scene.twr", directory / "scene.jsonl"
    run("tidewire-server", "simulate", scene, "--ticks", 3, "--threads", 1, "--record", recording, "--trace", trace,
        "--trace-every", 1)
    return {"check": report(run("tidewire-server", "check", scene, "--json").stdout),
            "first_tick": read_trace(trace)[0],
            "description": json.loads(get_output(client, "describe", recording))}


@pytest.mark.parametrize("name", SCENE_NAMES)
def test_a_released_scene_file_gives_the_same_bodies_kinds_and_water(released_client, tmp_path, name):
    actual = measure_scene(released_client, FIXTURES / f"scenes/{name}.yaml", tmp_path)
    assert_close(actual, json.loads((FIXTURES / f"scenes/{name}.json").read_text()), rel=1e-5, abs=1e-4)


def test_every_released_scene_is_still_built_in():
    assert set(SCENE_NAMES) <= {line.split(":")[0] for line in run("tidewire-server", "scenes").stdout.splitlines()}


def test_watch_shows_the_released_recording_as_the_release_did(tmp_path):
    run("tidewire", "watch", FIXTURES / "wakes.twr", "--offscreen", "--size", "64x36", "--quality", "low", "--fps", 2,
        "--trace", tmp_path / "trace", "--trace-every", 15)
    assert_close(read_trace(tmp_path / "trace"), read_trace(FIXTURES / "wakes_watch.jsonl"), abs=1e-4)


def test_the_library_plays_the_released_recording_as_the_release_did(client):
    expected = read_trace(FIXTURES / "wakes_library.jsonl")
    scripted_count, impact_count, _, wake_count = expected[-1]["splash_counts"]
    assert scripted_count == 2 and impact_count > 0 and wake_count > 0
    lines = get_output(client, "play", FIXTURES / "wakes.twr").splitlines()
    assert_close([json.loads(line) for line in lines], expected, abs=2e-5)


def test_the_released_invite_admits_a_client(client, server_address):
    outcome = json.loads(get_output(client, "join", read_invite("invite.txt", server_address)))
    assert outcome == {"has_body": True, "reason": "none"}


def test_the_released_key_file_admits_a_client_and_is_required(released_client, server_address, key_file):
    assert json.loads(get_output(released_client, "join", server_address, key_file))["has_body"]
    assert not json.loads(get_output(released_client, "join", server_address))["has_body"]


def test_the_released_key_file_gives_the_same_invite(key_file):
    invite = run("tidewire-server", "invite", "127.0.0.1:7654", "--key-file", key_file).stdout
    assert invite == (FIXTURES / "invite.txt").read_text()


def test_a_released_token_is_authenticated_and_refused_as_expired(released_client, server_address):
    outcome = json.loads(get_output(released_client, "join", read_invite("expired_token.txt", server_address)))
    assert outcome == {"has_body": False, "reason": "token_expired"}


def test_the_library_keeps_its_soname_and_every_released_function(prefix):
    library = next(prefix.rglob("libtidewire.so"))
    exported = {line.split()[-1] for line in get_output("nm", "-D", "--defined-only", library).splitlines()}
    declarations = re.sub(r"//.*", "", (FIXTURES / "tidewire.h.txt").read_text())
    assert set(re.findall(r"\b(tidewire_\w+)\(", declarations)) <= exported
    assert re.search(r"SONAME\s+(\S+)", get_output("objdump", "-p", library))[1] == "libtidewire.so.0.1"


def test_the_header_is_valid_cpp11(prefix):
    get_output("c++", "-xc++", "-std=c++11", "-pedantic-errors", "-fsyntax-only", prefix / "include/tidewire.h")
