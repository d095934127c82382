"""Checks the rules of docs/architecture.md that a compiler cannot, and prints each violation."""

import graphlib
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MODULE_NAMES = {"server/library": "server", "client/library": "client", "client/cli": "client_cli"}
MAX_BASIN_FILES = 25

# The targets that each module may name in its CMakeLists.txt.
SIMULATION = {"collision", "water", "physics", "scene"}
COMMON = SIMULATION | {"platform", "protocol", "recording", "net"}
ALLOWED_DEPENDENCIES = {
    "platform": set(),
    "core": {"platform"},
    "collision": set(),
    "water": {"collision"},
    "physics": {"water", "collision"},
    "scene": {"physics"},
    "protocol": {"scene"},
    "recording": {"protocol", "platform"},
    "net": {"platform"},
    "cli": {"platform"},
    "assets": {"scene", "platform"},
    "world": {"scene"},
    "match": {"world", "protocol"},
    "games": {"match_api"},
    "replication": {"world", "protocol"},
    "server": COMMON | {"assets", "world", "match", "games", "replication"},
    "app": {"server", "cli"},
    "client": COMMON,
    "client_cli": {"client_api", "cli"},
    "render": {"client_api", "glad"},
    "viewer": {"render", "client_api", "client_cli", "cli"},
    "bots": {"client_api", "client_cli", "cli"},
}
SYSTEM_HEADER = re.compile(
    r"(sys|linux|net|netinet|arpa)/|(unistd|fcntl|pthread|sched|signal|poll|netdb|ifaddrs|libgen|dirent|endian)\.h")


def read_sources():
    """Maps each C file's include name, such as core/array.h, to its text."""
    sources = {}
    for path in sorted(ROOT.glob("*/*/**/*.[ch]")):
        top, directory, *rest = path.relative_to(ROOT).parts
        if top in ("common", "server", "client"):
            sources["/".join([MODULE_NAMES.get(f"{top}/{directory}", directory), *rest])] = path.read_text()
    return sources


def find_forbidden_dependencies():
    for path in ROOT.glob("*/*/CMakeLists.txt"):
        for name, arguments in re.findall(r"tw_add_module\((\w+)([^)]*)\)", path.read_text()):
            for target in set(re.findall(r"\btw_(\w+)", arguments)) - ALLOWED_DEPENDENCIES[name]:
                yield f"{name} may not depend on {target}"


def find_forbidden_includes(sources):
    for name, text in sources.items():
        for header in re.findall(r'#include [<"](.*)[>"]', text):
            is_system = header not in sources and SYSTEM_HEADER.match(header)
            if ".." in header or (is_system and not name.startswith("platform/posix/")):
                yield f"{name} may not include {header}"


def find_cycles(sources):
    """A source file and its header are one node. A file depends on the files whose headers and functions it uses."""
    sources = {name: re.sub(r"//.*", "", text) for name, text in sources.items() if not name.startswith("platform/")}
    definitions = {function: name[:-2] for name, text in sources.items() if name.endswith(".c")
                   for function in re.findall(r"^(?!static)\w[^;(\n]*\b(tw_\w+)\([^;{]*\)\n\{", text, re.MULTILINE)}
    graph = {name[:-2]: set() for name in sources}
    for name, text in sources.items():
        used = set(re.findall(r'#include "(.*)\.h"', text))
        if name.endswith(".c"):
            used |= {definitions[word] for word in re.findall(r"\btw_\w+", text) if word in definitions}
        graph[name[:-2]] |= used - {name[:-2]}
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1]
            yield "cycle: " + " <- ".join(cycle)
            graph[cycle[1]].remove(cycle[0])


def find_excess_basin_files(sources):
    shaders = {path.name: path.read_text() for path in ROOT.glob("shaders/*/*")}
    names = [name for name, text in (sources | shaders).items() if "basin" in text.lower()]
    if len(names) > MAX_BASIN_FILES:
        yield f"{len(names)} files mention the basin, over {MAX_BASIN_FILES}; query the static world: {' '.join(names)}"


def main():
    sources = read_sources()
    violations = [*find_forbidden_dependencies(), *find_forbidden_includes(sources), *find_cycles(sources),
                  *find_excess_basin_files(sources)]
    print("\n".join(violations) or f"{len(sources)} files follow the layout")
    return bool(violations)


if __name__ == "__main__":
    sys.exit(main())
