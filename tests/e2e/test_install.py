"""Installed copies, run from another directory: from the packages, and from a fresh clone."""

import os
import subprocess

import pytest

from server_fixture import CALM_SCENE
from programs import BUILD, SOURCE, report, write_scene


def run_command(*args, **options):
    result = subprocess.run(list(map(str, args)), capture_output=True, text=True, timeout=550, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def list_files(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if not path.is_dir()}


def play_together(prefix, directory):
    """The installed viewer starts the installed server and bots."""
    directory.mkdir()
    write_scene(directory, CALM_SCENE)
    arguments = [prefix / "bin" / "tidewire", "play", "scene.yaml", "--bots", "2", "--offscreen", "--size", "160x90",
                 "--fps", "4", "--json", "--screenshot", "screenshot.png", "--listen", "127.0.0.1:0",
                 "--seconds", "200"]
    with subprocess.Popen(arguments, cwd=directory, env={"PATH": "/nowhere", "HOME": os.environ.get("HOME", "/")},
                          text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as viewer:
        try:
            joined = (line for line in viewer.stderr if " joined: " in line)
            assert len(list(zip(range(3), joined))) == 3
            viewer.terminate()
            assert report(viewer.stdout.read())["frames"] > 0
            assert viewer.wait(60) == 0
        finally:
            viewer.kill()
    assert (directory / "screenshot.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    directory = tmp_path_factory.mktemp("packages")
    # With the Makefile generator, CPack would rebuild while other tests run.
    run_command("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", directory, "-D", "CPACK_CMAKE_GENERATOR=Ninja")
    return directory


def test_the_packages_install_into_a_clean_prefix_and_play_together(packages, tmp_path):
    contents, depends = {}, {}
    for package in packages.glob("*.deb"):
        name = run_command("dpkg-deb", "--field", package, "Package").strip()
        depends[name] = run_command("dpkg-deb", "--field", package, "Depends")
        before = list_files(tmp_path)
        run_command("dpkg-deb", "--extract", package, tmp_path / "root")
        contents[name] = {path.removeprefix("root/usr/") for path in list_files(tmp_path) - before}
    assert contents.keys() == {"tidewire-server", "tidewire", "libtidewire"}
    for package, program in ("tidewire-server",) * 2, ("tidewire-server", "tidewire-bots"), ("tidewire",) * 2:
        assert {f"bin/{program}", f"share/man/man6/{program}.6.gz",
                f"share/bash-completion/completions/{program}"} <= contents[package]
    assert "lib/systemd/system/tidewire.service" in contents["tidewire-server"]
    assert {"include/tidewire.h", "share/tidewire/glsl/waves.glsl"} <= contents["libtidewire"]
    assert "tidewire-server (=" in depends["tidewire"] and "libenet" in depends["tidewire-server"]
    assert not any(word in depends["tidewire-server"] + depends["libtidewire"] for word in ("libsdl", "libgl1",
                                                                                            "libegl"))
    play_together(tmp_path / "root" / "usr", tmp_path / "elsewhere")

    (tmp_path / "tarballs").mkdir()
    assert len([run_command("tar", "-xf", tarball, "--strip-components=1", "-C", tmp_path / "tarballs")
                for tarball in packages.glob("*.tar.gz")]) == 3
    assert list_files(tmp_path / "tarballs") == set.union(*contents.values())


@pytest.mark.parametrize("systemctl_status", [0, 1, None])  # None: systemctl is not installed
def test_removing_the_server_package_stops_the_service_and_upgrading_does_not(packages, tmp_path, systemctl_status):
    run_command("dpkg-deb", "--control", next(packages.glob("tidewire-server_*.deb")), tmp_path / "control")
    log, systemctl = tmp_path / "log", tmp_path / "systemctl"
    if systemctl_status is not None:
        systemctl.write_text(f'#!/bin/sh\necho "$*" >> "{log}"\nexit {systemctl_status}\n')
        systemctl.chmod(0o755)

    def check_calls(commands, expected_calls, **variables):
        log.write_text("")
        for script, *arguments in map(str.split, commands):
            run_command(tmp_path / "control" / script, *arguments, env={"PATH": str(tmp_path), **variables})
        assert log.read_text().splitlines() == (expected_calls if systemctl.exists() else [])

    removal = ["prerm remove", "postrm remove", "postrm purge"]
    check_calls(removal, ["stop tidewire.service", "disable tidewire.service", "daemon-reload"])
    check_calls(["prerm upgrade 9.0", "postrm upgrade 9.0", "postinst configure 0.1.0"], ["daemon-reload"])
    check_calls(["postinst configure", *removal], [], DPKG_ROOT=str(tmp_path))


@pytest.mark.parametrize("program, words, expected", [
    ("tidewire-server", ["sim"], ["simulate"]),
    ("tidewire-server", ["simulate", "--ti"], ["--ticks"]),
    ("tidewire-server", ["--simd", "avx"], ["avx2", "avx512"]),
    ("tidewire", ["play", "--quality", "m"], ["medium"]),
    ("tidewire-bots", ["--behaviour", "sw"], ["swim"]),
])
def test_completion_offers_commands_flags_and_choices(program, words, expected):
    script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); "_$1" "$1" "${@: -1}" "${@: -2:1}"; '
              'echo "${COMPREPLY[@]}"')
    assert run_command("bash", "-c", script, BUILD / "manuals" / program, program, *words).split() == expected


@pytest.mark.parametrize("program", ["tidewire-server", "tidewire-bots", "tidewire"])
def test_the_manual_page_renders_cleanly(program):
    result = subprocess.run(["man", "--warnings", "-l", BUILD / "manuals" / f"{program}.6.gz"], capture_output=True,
                            text=True)
    assert "TIDEWIRE_LOG_FORMAT" in result.stdout and not result.stderr


@pytest.mark.skipif(not (SOURCE / ".git").exists(), reason="this copy is not a git repository")
def test_a_clone_builds_a_server_with_no_sdl_and_then_everything(tmp_path):
    clone, prefix, libraries = tmp_path / "a clone", tmp_path / "prefix", tmp_path / "libraries"
    run_command("git", "clone", "--quiet", "--depth=1", SOURCE.as_uri(), clone)
    libraries.mkdir()
    for directory in run_command("pkg-config", "--variable=pc_path", "pkg-config").strip().split(":"):
        for name in os.listdir(directory) if os.path.isdir(directory) else []:
            if not name.startswith(("sdl", "gl.", "egl.", "cglm", "stb")) and not (libraries / name).exists():
                (libraries / name).symlink_to(os.path.join(directory, name))

    def install(**variables):
        options = {"cwd": clone, "env": {**os.environ, **variables}}
        run_command("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None",
                    **options)  # unoptimised builds quickly
        run_command("cmake", "--build", "build", "--parallel", 2, **options)
        run_command("cmake", "--install", "build", "--prefix", prefix, **options)
        return sorted(os.listdir(prefix / "bin"))

    assert install(PKG_CONFIG_LIBDIR=str(libraries)) == ["tidewire-bots", "tidewire-server"]
    linked = run_command("ldd", prefix / "bin" / "tidewire-server", prefix / "bin" / "tidewire-bots")
    assert not any(name in linked for name in ("libSDL", "libGL", "libEGL", "libX11"))
    assert install() == ["tidewire", "tidewire-bots", "tidewire-server"]
    clone.rename(tmp_path / "gone")
    play_together(prefix, tmp_path / "elsewhere")
