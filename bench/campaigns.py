"""What the scripts that measure `detect` share."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
YEAR = 31_557_600
MONTH_IN_YEARS = 30 * 86400 / YEAR

Table = dict[str, NDArray[Any]]


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="Other options go to `chirpsieve detect`.",
        allow_abbrev=False,
    )
    parser.add_argument("--program", type=os.path.abspath, default=ROOT / "build" / "chirpsieve")
    parser.add_argument("--reference", type=Path, default=ROOT.parent / "shared" / "reference")
    parser.add_argument("--folder", type=Path, required=True, help="for strain and results")
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    return parser


def run(*command: object) -> None:
    """Silent, unless it fails or takes a while."""
    words = [str(word) for word in command]
    started = time.monotonic()
    result = subprocess.run(words, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{' '.join(words)}\n{result.stdout}{result.stderr}")
    if (seconds := time.monotonic() - started) > 3:
        print(f"({Path(words[0]).name} {Path(words[1]).name}: {seconds:.0f} s)", file=sys.stderr)


def read_group(path: Path, group: str) -> Table:
    with h5py.File(path) as file:
        return {name: item[:] for name, item in file[group].items() if hasattr(item, "shape")}


def read_csv(path: Path) -> Table:
    rows = np.genfromtxt(path, delimiter=",", names=True)
    return {name: rows[name] for name in rows.dtype.names or ()}


def chirp_mass(table: Table) -> NDArray[np.float64]:
    first, second = table["mass1"], table["mass2"]
    return np.asarray((first * second) ** 0.6 / (first + second) ** 0.2)


def nearest(times: NDArray[Any], among: NDArray[Any]) -> NDArray[np.intp]:
    """For each time, the position of the closest in `among`, which is in order."""
    return np.searchsorted((among[1:] + among[:-1]) / 2, times)


def simulate_o3(given: argparse.Namespace, folder: Path, *options: object) -> list[Path]:
    """Both LIGO detectors with their third run's noise curves. A folder's strain is made once."""
    folder.mkdir(parents=True, exist_ok=True)
    for detector in "H1", "L1":
        if not (listed := folder / f"{detector}.csv").exists():
            noise = given.reference / "noise" / f"{detector}-O3.txt"
            layout = f"--detectors {detector} --duration {given.duration} --sample-rate 2048"
            arguments = ["--output-dir", folder, "--psd-file", noise, "--csv", listed, *options]
            run(given.program, "simulate", *layout.split(), "--threads", given.cores, *arguments)
    return sorted(folder.glob("*.hdf5"))
