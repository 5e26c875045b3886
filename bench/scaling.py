#!/usr/bin/env python3
"""Times one search on several counts of CPU ranks, each pinned to its own core of this host.

bench/scaling.py --ranks 1 8 16 --slowed 8 -- build/chirpsieve search CONFIG ...
"""

import argparse
import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

SLOWDOWN = 3
AWAKE_SECONDS = 0.01
# Each rank leaves its process id in the folder $0, and takes the core at its place in $CORES.
PIN = (
    "rank=$OMPI_COMM_WORLD_RANK; echo $$ > $0/new.$rank; mv $0/new.$rank $0/$rank; "
    'cores=($CORES); exec taskset -c ${cores[$rank]} "$@"'
)


def hold_back(launcher: subprocess.Popen[bytes], pid_file: Path) -> None:
    """Lets a rank run only one part of the time in SLOWDOWN."""
    while not pid_file.exists() and launcher.poll() is None:
        time.sleep(0.001)
    pid = int(pid_file.read_text())
    with suppress(ProcessLookupError):
        while launcher.poll() is None:
            time.sleep(AWAKE_SECONDS)
            os.kill(pid, signal.SIGSTOP)
            try:
                time.sleep(AWAKE_SECONDS * (SLOWDOWN - 1))
            finally:
                os.kill(pid, signal.SIGCONT)


def time_search(command: list[str], ranks: int, slowed: bool = False) -> float:
    cores = " ".join(map(str, sorted(os.sched_getaffinity(0))))
    with tempfile.TemporaryDirectory() as folder:
        launch = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
        search = [*command, "--device", "cpu", "--threads", "1"]
        started = time.monotonic()
        launcher = subprocess.Popen(
            [*launch, "bash", "-c", PIN, folder, *search], env=os.environ | {"CORES": cores}
        )
        if slowed:
            hold_back(launcher, Path(folder) / str(ranks - 1))
        if launcher.wait() != 0:
            raise SystemExit(launcher.returncode)
        return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, nargs="+", required=True, help="the first is the base")
    parser.add_argument("--slowed", type=int, help="one of those counts, again with a slow rank")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    if max(options.ranks) > len(os.sched_getaffinity(0)):
        parser.error("there are more ranks than cores")
    if options.slowed and options.slowed not in options.ranks:
        parser.error("--slowed must be one of --ranks")

    seconds: dict[int, float] = {}
    base = options.ranks[0]
    for ranks in options.ranks:
        seconds[ranks] = time_search(options.command, ranks)
        efficiency = seconds[base] * base / (seconds[ranks] * ranks)
        print(f"== {ranks} ranks: {seconds[ranks]:.2f} s, efficiency {efficiency:.1%}", flush=True)
    if ranks := options.slowed:
        slowed = time_search(options.command, ranks, slowed=True)
        ideal = seconds[ranks] * ranks / (ranks - 1 + 1 / SLOWDOWN)
        print(
            f"== {ranks} ranks, one slowed: {slowed:.2f} s, {slowed / ideal - 1:+.1%} on the ideal"
        )


if __name__ == "__main__":
    main()
