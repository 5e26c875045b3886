#!/usr/bin/env python3
"""The sensitive distance on 2.8 days drawn like set 3 of MLGWSC-1 (arXiv:2209.11146).

Each seed needs 8 GB in the folder while it runs, and a build with LALSimulation:

    python bench/challenge.py --folder /tmp/challenge --seeds 101 102
"""

import argparse
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
from campaigns import MONTH_IN_YEARS, Table, chirp_mass, parser_for, read_csv, read_group, run
from scipy import stats

FIRST_SECOND, STRIDE, LENGTH, STRETCHES = 1_240_000_000, 16384, 12288, 20
BANK = """--min-mass1 7 --max-mass1 50 --min-mass2 7 --max-mass2 50 --max-bh-spin-mag 0.99
    --approximant IMRPhenomD --low-frequency-cutoff 20""".split()


def simulate(given: argparse.Namespace, folder: Path, seed: int) -> list[Path]:
    def make(stretch: int, detector: str) -> None:
        noise = given.reference / "challenge" / "psds" / f"{detector}-{stretch:02d}.txt"
        options = f"""--detectors {detector} --gps-start-time {FIRST_SECOND + STRIDE * stretch}
            --duration {LENGTH} --sample-rate 2048 --low-frequency-cutoff 15 --seed {seed}
            --threads 1""".split()
        run(given.program, "simulate", "--output-dir", folder, "--psd-file", noise, *options)

    with ThreadPoolExecutor(given.cores) as pool:
        list(pool.map(make, np.repeat(range(given.stretches), 2), ["H1", "L1"] * given.stretches))
    return sorted(folder.glob("*.hdf5"))


def load_signals(given: argparse.Namespace) -> Table:
    """Those of the chosen stretches, with their optimal SNRs."""
    signals = read_group(given.reference / "challenge" / "injections.hdf", "/")
    snrs = read_csv(given.reference / "challenge" / "optimal_snr.csv")
    signals |= {"snr": np.hypot(snrs["H1"], snrs["L1"])}
    kept = signals["tc"] < FIRST_SECOND + STRIDE * given.stretches
    return {name: column[kept] for name, column in signals.items()}


def save_injections(given: argparse.Namespace, signals: Table, path: Path) -> None:
    with (
        h5py.File(given.reference / "challenge" / "injections.hdf") as whole,
        h5py.File(path, "w") as file,
    ):
        file.attrs.update(whole.attrs)
        for name in whole:
            file[name] = signals[name][signals["snr"] >= given.least_snr]


def sensitive_distance(signals: Table, found: np.typing.NDArray[np.bool_ | np.float64]) -> float:
    return float(350 * np.mean(found * (chirp_mass(signals) / 1.2188) ** 2.5) ** (1 / 3))


def score(given: argparse.Namespace, signals: Table, output: Path) -> float:
    found = np.zeros(len(signals["tc"]), bool)
    ifars = read_group(output, "injections")["ifar_years"]
    found[signals["snr"] >= given.least_snr] = ifars >= MONTH_IN_YEARS
    distance = sensitive_distance(signals, found)
    cuts = np.arange(6, 12, 0.1)
    ideal = [sensitive_distance(signals, stats.ncx2.sf(c**2, 4, signals["snr"] ** 2)) for c in cuts]
    cut = np.interp(-distance, -np.array(ideal), cuts)  # on the network SNR as measured in noise
    print(f"{output.stem}: {distance:.0f} Mpc, {found.sum()} found; like a cut at SNR {cut:.2f}")
    edges = [5, 6, 7, 8, 9, 10, 12, np.inf]
    for low, high in zip(edges, edges[1:], strict=False):
        within = found[(signals["snr"] >= low) & (signals["snr"] < high)]
        print(f"  SNR {low}+: {within.sum()}/{within.size}", end="")
    print(flush=True)
    return distance


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102])
    priors = ["population", "default"]
    parser.add_argument("--priors", nargs="+", choices=priors, default=priors)
    parser.add_argument("--stretches", type=int, default=STRETCHES, help="only the first few")
    parser.add_argument("--bank-file", type=Path, help="instead of placing one")
    parser.add_argument("--min-match", default="0.97", help="of the bank that is placed")
    parser.add_argument(
        "--least-snr", type=float, default=0, help="save time: count weaker signals as missed"
    )
    parser.add_argument("--ranks", type=int, default=1, help="more read the strain faster")
    given, passed_on = parser.parse_known_args()
    launcher = ["mpirun", "--bind-to", "none", "-n", given.ranks] if given.ranks > 1 else []
    given.folder.mkdir(parents=True, exist_ok=True)
    challenge = given.reference / "challenge"
    bank = given.bank_file or given.folder / "bank.hdf"
    if not given.bank_file:
        options = ["--psd-file", challenge / "psds" / "L1-00.txt", "--min-match", given.min_match]
        run(given.program, "bank", "place", *BANK, *options, "--output", bank)
    signals = load_signals(given)
    save_injections(given, signals, injections := given.folder / "injections.hdf")

    distances: dict[str, list[float]] = {prior: [] for prior in given.priors}
    for seed in given.seeds:
        strain = simulate(given, given.folder / "strain", seed)
        for prior in given.priors:
            output = given.folder / f"seed-{seed}-{prior}.hdf"
            options = ["--bank-file", bank, "--injection-file", injections, "--output", output]
            if prior == "population":
                options += ["--population", challenge / "injections.hdf"]
            run(*launcher, given.program, "detect", "--strain-files", *strain, *options, *passed_on)
            distances[prior].append(score(given, signals, output))
        shutil.rmtree(given.folder / "strain")
    for prior, values in distances.items():
        print(f"{prior} prior: {np.mean(values):.0f} Mpc, the mean of seeds {given.seeds}")


if __name__ == "__main__":
    main()
