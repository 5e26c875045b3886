#!/usr/bin/env python3
"""Measures the time and memory of merging many triggers, without the search that would find them.

    bench/merge.py --triggers 1e8 -- build/chirpsieve search CONFIG ... --cluster-window 0

Runs the search, which should be small, repeats each trigger in its checkpoint at made-up times
until there are enough, and times the run that resumes from it.
"""

import argparse
import ctypes
import os
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

# docs/formats.md
HEADER, RECORD = struct.Struct("=16s3Q"), struct.Struct("=Q5q")
TRIGGER = np.dtype([("sample", "i8"), ("rest", "V32")])
PART_SIZES = (TRIGGER.itemsize, 240, 24, 16408)


def records(data: bytes, at: int) -> Iterator[tuple[int, list[int], bytes]]:
    while at < len(data):
        _, unit, *counts = RECORD.unpack_from(data, at)
        start = at + RECORD.size
        at = start + sum(count * size for count, size in zip(counts, PART_SIZES, strict=True))
        yield unit, counts, data[start:at]


def inflate(journal: Path, wanted: float) -> None:
    checksum = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    checksum.argtypes, checksum.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64
    data = journal.read_bytes()
    start = HEADER.size + HEADER.unpack_from(data)[2]
    copies = int(np.ceil(wanted / sum(counts[0] for _, counts, _ in records(data, start))))
    with journal.open("wb") as file:
        file.write(data[:start])
        for unit, (count, *others), body in records(data, start):
            triggers = np.frombuffer(body, TRIGGER, count).repeat(copies)
            triggers["sample"] = (unit << 32) + np.arange(triggers.size)
            record = RECORD.pack(0, unit, triggers.size, *others)[8:]
            record += triggers.tobytes() + body[count * TRIGGER.itemsize :]
            file.write(struct.pack("=Q", checksum(record, len(record))) + record)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triggers", type=float, default=1e8)
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        command = [*options.command, "--checkpoint-dir", folder, "--output", f"{folder}/out.hdf"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        # In another process, since a child inherits this one's peak memory.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(inflate, Path(folder) / "units.journal", options.triggers).result()
        started = time.monotonic()
        _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
        if status != 0:
            raise SystemExit("the merge failed")
        print(
            f"== {time.monotonic() - started:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of "
            f"CPU, peak memory {usage.ru_maxrss / 1024:.0f} MiB"
        )


if __name__ == "__main__":
    main()
