"""A scene reads only the files under its own directory and --asset-dir."""

import json
import os
import struct

import pytest

from programs import run, write_scene
from server_fixture import start_server

VERTICES = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
FACES = [(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)]
OBJ = "".join("v %d %d %d\n" % vertex for vertex in VERTICES) + "".join(
    f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in FACES)
BUFFER = b"".join(struct.pack("<3f", *VERTICES[index]) for face in FACES for index in face)
REFUSAL = "it is outside the scene's directory: pass --asset-dir"


def format_gltf(uri):
    return json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(BUFFER)}],
        "buffers": [{"uri": uri, "byteLength": len(BUFFER)}]})


def pack_glb(uri):
    """Buffer 0 is the file's own binary chunk, and the mesh is in buffer 1."""
    gltf = json.loads(format_gltf(uri))
    gltf["buffers"].insert(0, {"byteLength": 4})
    gltf["bufferViews"][0]["buffer"] = 1
    text = json.dumps(gltf).encode().ljust(1024)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s4x", 4, b"BIN")
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def write_mesh_scene(directory, mesh):
    return write_scene(directory, {"bodies": [{"mesh": str(mesh)}]})


@pytest.fixture
def inside(tmp_path):
    (tmp_path / "level").mkdir()
    return tmp_path / "level"


@pytest.fixture
def outside(tmp_path):
    """Its name has the scene directory's name as a prefix."""
    directory = tmp_path / "level2"
    directory.mkdir()
    (directory / "m.obj").write_text(OBJ)
    (directory / "m.mtl").write_text("newmtl red\nKd 1 0 0\n")
    (directory / "m.bin").write_bytes(BUFFER)
    return directory


@pytest.mark.parametrize("mesh", [
    "../level2/m.obj", "{outside}/m.obj", "file_link.obj", "directory_link/m.obj", "directory_link/../level2/m.obj",
    "relative.obj", "absolute.obj", "backslash.obj", "second_library.obj", "renamed.obj",
    "relative.gltf", "absolute.gltf", "encoded.gltf", "link.gltf", "relative.glb"])
def test_an_outside_file_needs_asset_dir(tmp_path, inside, outside, mesh):
    for name, target in [("file_link.obj", "m.obj"), ("directory_link", "."), ("renamed.mtl", "m.mtl"),
                         ("link.bin", "m.bin")]:
        (inside / name).symlink_to(outside / target)
    for name, library in [("relative", "../level2/m.mtl"), ("absolute", outside / "m.mtl"),
                          ("backslash", "..\\level2\\m.mtl"), ("second_library", "none.mtl ../level2/m.mtl"),
                          ("renamed", "none.mtl")]:
        (inside / f"{name}.obj").write_text(f"mtllib {library}\nusemtl red\n{OBJ}")
    for name, uri in [("relative", "../level2/m.bin"), ("absolute", str(outside / "m.bin")),
                      ("encoded", "%2e%2E%2flevel2%2Fm.bin"), ("link", "link.bin")]:
        (inside / f"{name}.gltf").write_text(format_gltf(uri))
    (inside / "relative.glb").write_bytes(pack_glb("../level2/m.bin"))
    (tmp_path / "unrelated").mkdir()
    unrelated = "--asset-dir", tmp_path / "unrelated"

    scene = write_mesh_scene(inside, mesh.format(outside=outside))
    assert REFUSAL in run("tidewire-server", "check", scene, status=2, cwd=outside).stderr
    assert REFUSAL in run("tidewire-server", "check", scene.name, *unrelated, status=2, cwd=inside).stderr
    run("tidewire-server", "check", scene, *unrelated, "--asset-dir", outside, *unrelated)


@pytest.mark.parametrize("uri, name", [("my%20boat.bin", "my boat.bin"), ("caf%C3%a9.bin", "café.bin"),
                                       ("a%2520b.bin", "a%20b.bin"), ("a%20b.bin", "a%20b.bin"),
                                       ("a%00.bin%2", "a%00.bin%2"), ("../shared.bin", "../shared.bin")])
def test_a_gltf_uri_is_percent_decoded_and_its_directory_is_not(inside, uri, name):
    directory = inside / "50%25 scale"
    directory.mkdir()
    (directory / name).write_bytes(BUFFER)
    (directory / "m%41.gltf").write_text(format_gltf(uri))
    run("tidewire-server", "check", write_mesh_scene(inside, directory / "m%41.gltf"))


def test_links_that_resolve_inside_are_followed(tmp_path, inside):
    (inside / "m.obj").write_text(OBJ)
    (inside / "link.obj").symlink_to("../level/m.obj")
    (tmp_path / "current").symlink_to(inside)
    run("tidewire-server", "check", write_mesh_scene(tmp_path / "current", "link.obj"))


@pytest.mark.parametrize("arguments", [
    ["tidewire-server", "simulate", "--ticks", 1],
    ["tidewire-server", "--listen", "127.0.0.1:0", "--seconds", 0.1],
    ["tidewire", "play", "--bots", 0, "--seconds", 0.1, "--offscreen", "--size", "160x90"]])
def test_each_command_applies_asset_dir(inside, outside, arguments):
    scene = write_mesh_scene(inside, outside / "m.obj")
    assert REFUSAL in run(*arguments, scene, status=2).stderr
    run(*arguments, scene, "--asset-dir", inside, "--asset-dir", outside.name, cwd=outside.parent)


def test_admin_scene_uses_the_asset_dir_of_the_server(inside, outside):
    scene = write_mesh_scene(inside, outside / "m.obj")
    with start_server() as server:
        assert REFUSAL in server.refusal("scene", scene)
        server.admin("scene", write_mesh_scene(outside, "m.obj"))
    with start_server("--asset-dir", outside) as server:
        assert server.admin("scene", scene)["scene"] == str(scene)


def test_a_recording_replays_without_asset_dir(tmp_path, inside, outside):
    run("tidewire-server", "simulate", write_mesh_scene(inside, outside / "m.obj"), "--ticks", 5, "--record",
        tmp_path / "a.twr", env={**os.environ, "TIDEWIRE_ASSET_DIR": str(outside)})
    run("tidewire-server", "replay", tmp_path / "a.twr")


def test_asset_dir_must_be_a_directory(outside):
    for path, cause in (outside / "missing", "No such file"), (outside / "m.obj", "Not a directory"):
        assert cause in run("tidewire-server", "check", "sea", "--asset-dir", path, status=2).stderr
    assert "at most 64" in run("tidewire-server", "check", "sea", *["--asset-dir", outside] * 65, status=2).stderr
