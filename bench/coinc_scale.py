#!/usr/bin/env python3
"""Times `chirpsieve coinc` and `chirpsieve report`, on one thread, on made-up noise triggers."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

START = 1_000_000_000


def write_triggers(path: Path, detector: str, count: int, templates: int, duration: int) -> None:
    """As the search writes them: by template, with SNRs that Gaussian noise gives above 5.5."""
    bank = np.random.default_rng(0)
    hashes = bank.integers(-(2**63), 2**63, templates)
    random = np.random.default_rng(ord(detector[0]))
    with h5py.File(path, "w") as file:
        file["bank/template_hash"] = hashes
        file["bank/mass1"], file["bank/mass2"] = bank.uniform(1, 3, (2, templates))
        group = file.create_group(detector)
        group["search/start_time"], group["search/end_time"] = [START], [START + duration]
        group["template_hash"] = hashes[np.sort(random.integers(0, templates, count))]
        group["end_time"] = START + random.integers(0, duration * 2048, count) / 2048
        group["snr"] = np.sqrt(5.5**2 + random.exponential(2, count)).astype("f4")
        group["chisq"] = random.chisquare(30, count).astype("f4")
        group["chisq_dof"] = np.full(count, 16.0)


def measure(program: str, command: str, *arguments: str | Path) -> None:
    started = time.monotonic()
    child = subprocess.Popen([program, command, *arguments, "--threads", "1"])
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    print(
        f"{command}: {time.monotonic() - started:.1f} s wall, "
        f"{usage.ru_utime + usage.ru_stime:.1f} s CPU, {usage.ru_maxrss * 1024 / 1e6:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/chirpsieve")
    parser.add_argument("--triggers", type=int, default=10_000_000, help="for each detector")
    parser.add_argument("--templates", type=int, default=110_367)
    parser.add_argument("--duration", type=int, default=32_768)
    parser.add_argument("--slides", default="10000")
    parser.add_argument("--detectors", nargs="+", default=["H1", "L1"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        files = [Path(name, f"{detector}.hdf") for detector in options.detectors]
        for path in files:
            write_triggers(path, path.stem, options.triggers, options.templates, options.duration)
        candidates, page = Path(name, "candidates.hdf"), Path(name, "report.html")
        measure(
            options.program, "coinc", *files, "--slides", options.slides, "--output", candidates
        )
        measure(options.program, "report", *files, candidates, "--output", page)
        print(f"page: {page.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
