"""What the build refuses: an old toolchain, and an include against the module dependencies."""

import json
import os
import shlex
import subprocess

import pytest

from programs import BUILD, SOURCE


def write_script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("program, output, expected", [
    ("cc", "__clang_major__ 12", "install GCC 16 or later (found 12)"),
    ("cc", "14 4", "install clang 22 or later (found 14)"),
    ("cmake", "cmake version 3.25.1", "install CMake 4.4 or later (found 3.25.1)"),
])
def test_dev_names_the_tool_that_is_too_old(tmp_path, program, output, expected):
    write_script(tmp_path / program, f"echo {output}")
    environment = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}", "CC": "cc"}
    result = subprocess.run([SOURCE / "dev", "build"], env=environment, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1 and expected in result.stderr and result.stderr.count("\n") == 1


def test_cmake_names_the_compiler_to_install(tmp_path):
    compiler = write_script(tmp_path / "cc", 'exec clang-22 -w -D__clang_major__=14 "$@"')
    result = subprocess.run(["cmake", "-S", SOURCE, "-B", tmp_path / "build", "-G", "Ninja"], capture_output=True,
                            text=True, env={**os.environ, "CC": str(compiler)}, timeout=120)
    assert result.returncode == 1
    assert any("needs GCC 16 or clang 22" in line and "install" in line for line in result.stderr.splitlines())


@pytest.mark.parametrize("module, allowed_header, forbidden_header", [
    ("common/water", "collision/static_world.h", "platform/clock.h"),
    ("server/world", "scene/scene.h", "assets/scene_loader.h"),
    ("server/games", "tidewire_game.h", "world/world.h"),
    ("server/replication", "world/world.h", "net/address.h"),
    ("client/render", "tidewire.h", "water/waves.h"),
    ("client/viewer", "render/renderer.h", "net/address.h"),
    ("client/bots", "tidewire.h", "protocol/messages.h"),
])
def test_a_module_cannot_include_what_it_does_not_depend_on(module, allowed_header, forbidden_header):
    entry = next(entry for entry in json.loads((BUILD / "compile_commands.json").read_text())
                 if entry["file"].startswith(f"{SOURCE / module}/"))
    arguments = shlex.split(entry["command"])

    def can_include(header):
        return subprocess.run([*arguments[:arguments.index("-o")], "-fsyntax-only", "-xc", "-"], text=True,
                              input=f'#include "{header}"\n', capture_output=True).returncode == 0

    assert list(SOURCE.glob(f"*/{forbidden_header}")), "the header has been renamed"
    assert can_include(allowed_header) and not can_include(forbidden_header)
