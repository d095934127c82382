"""libtidewire as installed, used by programs outside the source tree."""

import os
import re
import subprocess

import pytest

from programs import BUILD, read_trace, serving, write_scene

SCENE = {"water": {"sea": {"height": 1.5, "period": 6}}, "gauges": [[0, 0]], "spawn": [-8, 0], "spawn_radius": 1,
         "splashes": [{"time": 0.1 + i / 2, "position": [1, 1], "radius": 1, "depth": 0.3} for i in range(40)],
         "bodies": [{"position": [0, 0, 20]}]}


def run_checked(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=180, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that was moved after installing, like an extracted tarball."""
    directory = tmp_path_factory.mktemp("library")
    run_checked("cmake", "--install", BUILD, "--prefix", directory / "first", "--component", "library")
    return (directory / "first").rename(directory / "moved")


def run_pkg_config(prefix, *flags):
    path = next(prefix.rglob("tidewire.pc")).parent
    return run_checked("pkg-config", *flags, "tidewire", env={**os.environ, "PKG_CONFIG_PATH": str(path)}).split()


def test_the_example_built_with_cmake_sees_the_servers_water(prefix, tmp_path):
    run_checked("cmake", "-S", prefix / "share/tidewire/example", "-B", tmp_path, "-GNinja",
                f"-DCMAKE_PREFIX_PATH={prefix}")
    run_checked("cmake", "--build", tmp_path)
    trace = tmp_path / "server.jsonl"
    with serving(write_scene(tmp_path, SCENE), "--trace", trace, "--trace-every", 1) as server:
        output = run_checked(tmp_path / "swim", server.address)
        server.stop()
    heights = {line["tick"]: line["gauges"][0] for line in read_trace(trace)}
    lines = re.findall(r"tick (\d+): water (\S+) m, (\d+) bodies, swimmer at x = (\S+) m", output)
    assert len(lines) == 6
    for tick, height, bodies, _ in lines:
        assert abs(float(height) - heights[int(tick)]) <= 0.001
        assert bodies == "2"
    assert float(lines[-1][3]) > -6


def test_the_example_builds_with_pkg_config_and_reports_a_bad_address(prefix, tmp_path):
    flags = run_pkg_config(prefix, "--cflags", "--libs")
    library = run_pkg_config(prefix, "--variable=libdir")[0]
    run_checked("cc", "-std=c11", "-pedantic-errors", "-Wall", "-Werror",
                prefix / "share/tidewire/example/swim.c", *flags,
                f"-Wl,-rpath,{library}", "-o", tmp_path / "swim")
    result = subprocess.run([tmp_path / "swim", "127.0.0.1:99999"], capture_output=True, text=True, timeout=60)
    assert result.returncode == 2 and "from 0 to 65535" in result.stderr


def test_the_header_is_also_cpp(prefix):
    run_checked("clang-22", "-xc++", "-std=c++11", "-pedantic-errors", "-fsyntax-only", prefix / "include/tidewire.h")


def test_it_exports_the_header_and_no_more_and_needs_no_graphics(prefix):
    library = next(prefix.rglob("libtidewire.so"))
    exported = {line.split()[-1] for line in run_checked("nm", "-D", "--defined-only", library).splitlines()}
    code = re.sub(r"//.*", "", (prefix / "include/tidewire.h").read_text())
    assert exported == set(re.findall(r"\b(tidewire_\w+)\(", code))
    assert not re.search(r"SDL|GL|X11|yaml|assimp",
                         " ".join(re.findall(r"NEEDED.*", run_checked("objdump", "-p", library))))


def test_the_installed_glsl_compiles_in_another_engines_shader(prefix, tmp_path):
    directory = run_pkg_config(prefix, "--variable=glsldir")[0]
    shader = tmp_path / "other.vert"
    shader.write_text("#version 430\n#extension GL_GOOGLE_include_directive : require\n"
                      '#include "waves.glsl"\n#include "ripples.glsl"\nlayout(location = 0) in vec2 position;\n'
                      "void main() { gl_Position = vec4(tw_waves_height(position) + tw_ripple_height(position)); }\n")
    run_checked("glslangValidator", "-G", f"-I{directory}", shader, "-o", tmp_path / "other.spv")
    assert os.path.exists(f"{directory}/ripple_step.comp")
