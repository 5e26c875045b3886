#!/usr/bin/env python3
"""Whether the false-alarm rates and p_astro of `detect` are true.

In noise, the candidates above each rate are set beside their Poisson expectation. With signals in
the strain, the sum of p_astro in each range is set beside the candidates that are signals. Three
decades of rate need 300,000 s in all:

    python bench/calibration.py --folder /tmp/calibration --duration 100000 --seeds 101 102 103
"""

import argparse
import shutil
from pathlib import Path

import h5py
import numpy as np
from campaigns import YEAR, Table, nearest, parser_for, read_csv, read_group, run, simulate_o3
from scipy import stats

GLITCHES = "--varied-glitches --glitch-interval 60"
SIGNALS = """--signal-interval 40 --min-mass1 10 --max-mass1 50 --max-bh-spin-mag 0.4
    --max-chirp-distance 450 --distance-distribution volume"""
CASES = {
    "gaussian": "",
    "glitchy": GLITCHES,
    "signals": SIGNALS,
    "glitchy-signals": f"{GLITCHES} {SIGNALS}",
}


def analyse(given: argparse.Namespace, case: str, seed: int, passed_on: list[str]) -> Table:
    folder, output = given.folder / "strain", given.folder / f"{case}-{seed}.hdf"
    shutil.rmtree(folder, ignore_errors=True)
    strain = simulate_o3(given, folder, "--seed", seed, *CASES[case].split())
    options = ["--bank-file", given.bank_file, "--output", output, "--threads", given.cores]
    run(given.program, "detect", "--strain-files", *strain, *options, *passed_on)
    candidates = read_group(output, "candidates")
    with h5py.File(output) as file:
        candidates["seconds"] = np.array([file["live"].attrs["coincident_seconds"]])
    if "signals" in case:
        listed = read_csv(folder / "H1.csv")
        times = listed["H1_time"][np.isfinite(listed["mass1"])]
        apart = times[nearest(candidates["time"], times)] - candidates["time"]
        candidates["is_signal"] = abs(apart) < 0.1
    shutil.rmtree(folder)
    return candidates


def show_rates(candidates: Table) -> None:
    print("one false alarm in   expected   found   chance of being so far off")
    total = candidates["seconds"].sum()
    for seconds in 300 * 10 ** np.arange(0, np.log10(10 * total / 300), 0.5):
        expected, found = total / seconds, np.sum(candidates["ifar_years"] * YEAR >= seconds)
        tail = min(stats.poisson.cdf(found, expected), stats.poisson.sf(found - 1, expected))
        print(f"{seconds:16.0f} s {expected:10.1f} {found:7} {min(2 * tail, 1):10.3f}")


def show_p_astro(candidates: Table) -> None:
    print("p_astro      candidates   expected signals   signals")
    edges = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1.001]
    for low, high in zip(edges, edges[1:], strict=False):
        within = (candidates["p_astro"] >= low) & (candidates["p_astro"] < high)
        p = candidates["p_astro"][within]
        print(
            f"{low:4.2f} to {high:4.2f} {p.size:10} {p.sum():10.1f} +- "
            f"{np.sqrt(np.sum(p * (1 - p))):4.1f} {candidates['is_signal'][within].sum():9}"
        )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--duration", type=int, default=100_000, help="seconds for each seed")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--cases", nargs="+", choices=list(CASES), default=list(CASES))
    parser.add_argument("--bank-file", type=Path, help="instead of the reference's heavy.hdf")
    given, passed_on = parser.parse_known_args()
    given.bank_file = given.bank_file or given.reference / "banks" / "heavy.hdf"
    for case in given.cases:
        runs = [analyse(given, case, seed, passed_on) for seed in given.seeds]
        candidates = {name: np.concatenate([each[name] for each in runs]) for name in runs[0]}
        print(f"\n{case}: {candidates['seconds'].sum():.0f} s", flush=True)
        (show_p_astro if "signals" in case else show_rates)(candidates)


if __name__ == "__main__":
    main()
