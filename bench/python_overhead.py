#!/usr/bin/env python3
"""Times a search as a command and from Python, and checks that the triggers are the same.

    bench/python_overhead.py REPEATS PROGRAM search OPTIONS...

The package must be importable. Each run has a fresh process, and the two kinds take turns.
"""

import pickle
import shlex
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import chirpsieve

SCRIPT = """
import pickle, sys, time, zlib
import chirpsieve
options = pickle.load(sys.stdin.buffer)
started = time.perf_counter()
triggers = chirpsieve.search(**options)
ended = time.perf_counter()
sums = {name: zlib.crc32(triggers[name]) for name in triggers.keys()}
pickle.dump((ended - started, time.perf_counter() - ended, sums), sys.stdout.buffer)
"""


def timed(command: list[str], given: bytes = b"") -> tuple[float, bytes]:
    started = time.perf_counter()
    printed = subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - started, printed


def compare(command: list[str], output: Path) -> tuple[float, float, float]:
    program, _ = timed([*command, "--output", str(output)])
    theirs = chirpsieve.read_triggers(output)
    stored = {row["name"]: row["value"] for row in theirs["options"]}
    inputs = {"strain": shlex.split(stored["frame-files"]), "bank": stored["bank-file"]}
    process, printed = timed([sys.executable, "-c", SCRIPT], pickle.dumps(theirs.options | inputs))
    call, checking, sums = pickle.loads(printed)
    process -= checking
    if any(zlib.crc32(theirs[name]) != sums[name] for name in sums):
        sys.exit("the triggers differ")
    print(
        f"{len(theirs)} triggers: {program:.2f} s, call {call:.2f} s, process {process:.2f} s",
        flush=True,
    )
    return program, call, process


def main() -> None:
    if len(sys.argv) < 4 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        runs = [compare(sys.argv[2:], Path(folder, "out.hdf")) for _ in range(int(sys.argv[1]))]
    program, call, process = map(min, zip(*runs, strict=True))
    print(f"Of the command's best time, the call takes {call / program:.3f},", end=" ")
    print(f"and with Python's start and exit {process / program:.3f}")


if __name__ == "__main__":
    main()
