#!/usr/bin/env python3
"""Times one search on several counts of CPU ranks, each pinned to its own core of this host.

bench/scaling.py --ranks 1 8 16 --slowed 8 --apart 16 -- chirpsieve search CONFIG ...

The script names the output.
"""

import argparse
import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import h5py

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


def on_one_core(command: list[str], output: Path) -> list[str]:
    return [*command, "--device", "cpu", "--threads", "1", "--output", str(output)]


def searched_span(output: Path) -> tuple[int, int]:
    with h5py.File(output) as file:
        search = next(group["search"] for group in file.values() if "search" in group)
        return int(search["start_time"][0]), int(search["end_time"][-1])


def time_apart(command: list[str], count: int, whole: Path) -> float:
    """Processes that know nothing of each other each search a part of what `whole` covers."""
    start, end = searched_span(whole)
    with h5py.File(whole) as file:
        settings = file["provenance/options"].attrs
        before, after = int(settings["segment-start-pad"]), int(settings["segment-end-pad"])
    parts = list(pairwise(start + (end - start) * part // count for part in range(count + 1)))
    outputs = [whole.with_name(f"part-{first}.hdf") for first, _ in parts]
    started = time.monotonic()
    processes = [
        subprocess.Popen(
            ["taskset", "-c", str(core), *on_one_core(command, output)]
            + ["--gps-start-time", str(first - before), "--gps-end-time", str(last + after)],
            stdout=subprocess.DEVNULL,
        )
        for core, (first, last), output in zip(
            sorted(os.sched_getaffinity(0)), parts, outputs, strict=False
        )
    ]
    statuses = [process.wait() for process in processes]
    seconds = time.monotonic() - started
    if any(statuses) or list(map(searched_span, outputs)) != parts:
        raise SystemExit("the separate processes did not search the same time")
    return seconds


def time_search(command: list[str], output: Path, ranks: int, slowed: bool = False) -> float:
    cores = " ".join(map(str, sorted(os.sched_getaffinity(0))))
    with tempfile.TemporaryDirectory() as folder:
        launch = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
        search = on_one_core(command, output)
        started = time.monotonic()
        launcher = subprocess.Popen(
            [*launch, "bash", "-c", PIN, folder, *search], env=os.environ | {"CORES": cores}
        )
        if slowed:
            hold_back(launcher, Path(folder) / str(ranks - 1))
        if launcher.wait() != 0:
            raise SystemExit(launcher.returncode)
        return time.monotonic() - started


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, nargs="+", required=True, help="the first is the base")
    parser.add_argument("--slowed", type=int, help="one of those counts, again with a slow rank")
    parser.add_argument("--apart", type=int, help="one of them, again as separate processes")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    if max(options.ranks) > len(os.sched_getaffinity(0)):
        parser.error("there are more ranks than cores")
    if not {options.slowed, options.apart} <= {None, *options.ranks}:
        parser.error("--slowed and --apart must be among --ranks")
    return options


def measure(options: argparse.Namespace, output: Path) -> None:
    seconds: dict[int, float] = {}
    base = options.ranks[0]
    for ranks in options.ranks:
        seconds[ranks] = time_search(options.command, output, ranks)
        efficiency = seconds[base] * base / (seconds[ranks] * ranks)
        print(f"== {ranks} ranks: {seconds[ranks]:.2f} s, efficiency {efficiency:.1%}", flush=True)
    if ranks := options.slowed:
        slowed = time_search(options.command, output, ranks, slowed=True)
        ideal = seconds[ranks] * ranks / (ranks - 1 + 1 / SLOWDOWN)
        print(
            f"== {ranks} ranks, one slowed: {slowed:.2f} s, {slowed / ideal - 1:+.1%} on the ideal"
        )
    if ranks := options.apart:
        apart = time_apart(options.command, ranks, output)
        share = apart / seconds[ranks]
        print(f"== {ranks} separate processes: {apart:.2f} s; ranks have {share:.1%} of that speed")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(parse_options(), Path(scratch) / "whole.hdf")
