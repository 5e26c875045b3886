#!/usr/bin/env python3
"""Measures the time and memory of merging many triggers, without the search that would find them.

    bench/merge.py --triggers 1e8 --ranks 1 8 -- chirpsieve search CONFIG ... --cluster-window 0

Runs the search, which should be small, on the most ranks. Then it repeats each trigger in the
checkpoint at made-up times until there are enough, and times runs that resume from that. The files
go under TMPDIR, and take 130 bytes a trigger.
"""

import argparse
import ctypes
import os
import struct
import subprocess
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

import h5py
import numpy as np

# docs/formats.md
HEADER, RECORD = struct.Struct("=16s3Q"), struct.Struct("=Q5q")
TRIGGER = np.dtype([("sample", "i8"), ("rest", "V32")])
PART_SIZES = (TRIGGER.itemsize, 240, 24, 16408)


def read_journal(path: Path) -> tuple[bytes, list[tuple[int, list[int], bytes]]]:
    """Its header, and each record's unit, counts and body."""
    data = path.read_bytes()
    at = HEADER.size + HEADER.unpack_from(data)[2]
    header, records = data[:at], []
    while at < len(data):
        _, unit, *counts = RECORD.unpack_from(data, at)
        start = at + RECORD.size
        at = start + sum(count * size for count, size in zip(counts, PART_SIZES, strict=True))
        records.append((unit, counts, data[start:at]))
    return header, records


def inflate(journal: Path, copies: int) -> None:
    checksum = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    checksum.argtypes, checksum.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64
    header, records = read_journal(journal)
    with journal.open("wb") as file:
        file.write(header)
        for unit, (count, *others), body in records:
            triggers = np.frombuffer(body, TRIGGER, count).repeat(copies)
            triggers["sample"] = (unit << 32) + np.arange(triggers.size)
            record = RECORD.pack(0, unit, triggers.size, *others)[8:]
            record += triggers.tobytes() + body[count * TRIGGER.itemsize :]
            file.write(struct.pack("=Q", checksum(record, len(record))) + record)
        file.flush()
        os.fsync(file.fileno())


def launch(command: list[str], ranks: int) -> list[str]:
    return ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks), *command]


def time_merge(command: list[str], ranks: int, output: Path) -> None:
    output.unlink(missing_ok=True)
    started = time.monotonic()
    process = subprocess.Popen(launch(command, ranks), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - started
    if status != 0:
        raise SystemExit("the merge failed")
    with h5py.File(output) as file:
        gather = file["timing/stage"].asstr()[:] == "gather"
        times = next(group["end_time"] for group in file.values() if "snr" in group)
        digest = 0
        for first in range(0, times.size, 1 << 20):
            digest = zlib.crc32(times[first : first + (1 << 20)], digest)
        print(
            f"== {ranks} ranks: {times.size} triggers (CRC {digest:08x}) merged in "
            f"{file['timing/ms'][gather].sum() / 1e3:.2f} s; with the resume and the final sync "
            f"{seconds:.2f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, and at most "
            f"{usage.ru_maxrss / 1024:.0f} MiB a rank",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triggers", type=float, default=1e8)
    parser.add_argument("--ranks", type=int, nargs="+", default=[1])
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "out.hdf"
        command = [*options.command, "--checkpoint-dir", folder, "--output", str(output)]
        subprocess.run(launch(command, max(options.ranks)), check=True, stdout=subprocess.DEVNULL)
        journals = list(Path(folder).glob("*.journal"))
        found = sum(counts[0] for path in journals for _, counts, _ in read_journal(path)[1])
        # In other processes, since a child inherits this one's peak memory.
        with ProcessPoolExecutor() as pool:
            list(pool.map(inflate, journals, repeat(int(np.ceil(options.triggers / found)))))
        for ranks in options.ranks:
            time_merge(command, ranks, output)


if __name__ == "__main__":
    main()
