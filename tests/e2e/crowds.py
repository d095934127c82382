"""Scenes for load tests, and what a server's process uses."""

import os
import re
from pathlib import Path

from theory import make_benchmark_waves


def crowd(players=1000):
    """10,000 crates 10 m apart for 1,000 players, and for any other number the same density of both."""
    scale = (players / 1000) ** 0.5
    side = round(100 * scale)
    crates = [{"size": [1, 1, 1], "density": 500, "rotation": [0, round(n * 0.7 * 57.29578 % 360, 3), 0],
               "position": [10 * (n % side - (side - 1) / 2), 0, 10 * (n // side - (side - 1) / 2)]}
              for n in range(side * side)]
    return {"spawn_radius": 500 * scale, "water": {"waves": make_benchmark_waves(), "ripples": {"cell": 0.5}},
            "bodies": crates}


def resident_kib(pid):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
