#!/usr/bin/env python3
"""The volume that `detect` reaches in glitchy noise, over that of PyCBC's fitted ranking.

PyCBC ranks chirpsieve's own triggers from SNR 4.5, with the vetoes of configs/production.cfg. The
strain and PyCBC's results stay in the folder, and a second run uses them again. Needs PyCBC:

    pip install -r tests/oracle/requirements.txt
    python bench/side_by_side.py --folder /tmp/side-by-side
"""

import argparse
from pathlib import Path

import h5py
import numpy as np
from against_pycbc import pycbc_program
from campaigns import (
    MONTH_IN_YEARS,
    ROOT,
    Table,
    chirp_mass,
    nearest,
    parser_for,
    read_csv,
    read_group,
    run,
    simulate_o3,
)
from numpy.typing import NDArray

DETECTORS = ["H1", "L1"]
SIGNALS = """--signal-interval 22 --min-mass1 8 --max-mass1 200 --min-mass2 5 --max-mass-ratio 4
    --mass-distribution log --max-bh-spin-mag 0.5 --min-chirp-distance 15
    --max-chirp-distance 260 --signal-f-lower 15""".split()
SEARCH = """--enable-bank-start-frequency=false --segment-length 256 --segment-start-pad 32
    --sgchisq-snr-threshold 5.25""".split()
RANKING = """--pivot-ifo H1 --fixed-ifo L1 --coinc-threshold 0.002 --cluster-window 10
    --ranking-statistic exp_fit --statistic-features phasetd sensitive_volume normalize_fit_rate
    --statistic-keywords alpha_below_thresh:6 --sngl-ranking newsnr_sgveto""".split()


def pycbc(name: str, options: str, *arguments: object) -> None:
    run(*pycbc_program(f"pycbc_{name}"), *options.split(), *arguments)


def number_templates(given: argparse.Namespace) -> Path:
    """A copy of the bank with the hashes that PyCBC's steps need."""
    given.folder.mkdir(parents=True, exist_ok=True)
    path: Path = given.folder / "bank.hdf"
    with h5py.File(path, "w") as bank:
        bank.update(read_group(given.reference / "banks" / "heavy.hdf", "/"))
        bank["template_hash"] = np.arange(len(bank["mass1"]))
    return path


def search(given: argparse.Namespace, detector: str, campaign: Path | None) -> Path:
    triggers: Path = given.folder / f"{detector}-{'injected' if campaign else 'clean'}.hdf"
    if not triggers.exists():
        strain = sorted(given.folder.glob(f"?-{detector}_*.hdf5"))
        inputs = ["--bank-file", given.bank, "--strain-files", *strain, "--threads", given.cores]
        if campaign:
            inputs += ["--injection-file", campaign, "--injection-window", 1]
        config = ROOT / "configs" / "production.cfg"
        run(given.program, "search", config, *SEARCH, *inputs, "--output", triggers)
    return triggers


def merge(given: argparse.Namespace, triggers: Path) -> Path:
    merged = triggers.with_suffix(".merged.hdf")
    files = ["--trigger-files", triggers, "--bank-file", given.bank, "--output-file", merged]
    pycbc("coinc_mergetrigs", "", *files)
    return merged


def fit_noise(given: argparse.Namespace, detector: str, triggers: Path) -> Path:
    each, smooth = triggers.with_suffix(".each.hdf"), triggers.with_suffix(".fit.hdf")
    options = f"""--ifo {detector} --fit-function exponential --stat-threshold 5.25
        --sngl-ranking newsnr_sgveto"""
    files = ["--trigger-file", triggers, "--bank-file", given.bank, "--output", each]
    pycbc("fit_sngls_by_template", options, *files)
    options = """--fit-param mtotal chi_eff eta --log-param True False False
        --smoothing-width 0.15 0.3 0.08 --f-lower 20"""
    files = ["--template-fit-file", each, "--bank-file", given.bank, "--output", smooth]
    pycbc("fit_sngls_over_multiparam", options, *files)
    return smooth


def rank_with_pycbc(given: argparse.Namespace, campaign: Path, found: Path) -> None:
    noise = [merge(given, search(given, name, None)) for name in DETECTORS]
    signals = [merge(given, search(given, name, campaign)) for name in DETECTORS]
    delays, slides, statmap, coincs = (
        given.folder / f"{name}.hdf" for name in ("dtphase", "slides", "statmap", "coincs")
    )
    options = """--ifos H1 L1 --relative-sensitivities 1 1 --sample-size 200000 --snr-ratio 4
        --seed 10 --smoothing-sigma 1"""
    if not delays.exists():
        pycbc("dtphase", options, "--output-file", delays)
    fits = [fit_noise(given, name, path) for name, path in zip(DETECTORS, noise, strict=True)]
    shared = [*RANKING, "--template-bank", given.bank, "--statistic-files", delays, *fits]
    files = ["--trigger-files", *noise, "--output-file", slides]
    pycbc("coinc_findtrigs", "--timeslide-interval 1.1", *shared, *files)
    pycbc("coinc_findtrigs", "", *shared, "--trigger-files", *signals, "--output-file", coincs)
    options = "--ifos H1 L1 --cluster-window 10"
    files = ["--coinc-files", slides, "--output-file", statmap]
    pycbc("coinc_statmap", f"{options} --veto-window 0.1 --max-hierarchical-removal 0", *files)
    files = ["--zero-lag-coincs", coincs, "--full-data-background", statmap, "--output-file", found]
    pycbc("coinc_statmap_inj", options, *files)


def found_by_pycbc(path: Path, times: NDArray[np.float64]) -> NDArray[np.bool_]:
    confident = read_group(path, "foreground")["ifar_exc"] >= MONTH_IN_YEARS
    events = np.sort(read_group(path, "foreground/H1")["time"][confident])
    return np.asarray(abs(events[nearest(times, events)] - times) < 0.3)


def compare(signals: Table, ours: NDArray[np.bool_], theirs: NDArray[np.bool_]) -> None:
    """Sources are even in the volume of chirp distance, which was drawn evenly."""
    weights = (signals["distance"] / chirp_mass(signals) ** (5 / 6)) ** 2
    mass = signals["mass1"] + signals["mass2"]
    print("total mass   found by detect   by PyCBC   only by PyCBC   ratio of volumes")
    for low, high in (0, 40), (40, 100), (100, 400), (0, 400):
        within = (mass >= low) & (mass <= high)
        first, second = (weights * ours)[within], (weights * theirs)[within]
        ratio = first.sum() / second.sum()
        error = np.linalg.norm(first - ratio * second) / second.sum()
        counts = [int(np.sum(found & within)) for found in (ours, theirs, theirs & ~ours)]
        print(
            f"{low:3} to {high:3} {counts[0]:17} {counts[1]:10} {counts[2]:15}"
            f" {ratio:10.2f} +- {error:.2f}"
        )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--duration", type=int, default=3 * 3600 + 128)
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--glitch-interval", type=float, default=60)
    parser.add_argument("--glitch-file", type=Path, help="these, instead of varied glitches")
    given, passed_on = parser.parse_known_args()
    given.bank = number_templates(given)
    campaign, found = given.folder / "campaign.csv", given.folder / "found.hdf"
    glitches = ["--varied-glitches", "--glitch-interval", given.glitch_interval]
    if given.glitch_file:
        glitches = ["--injection-file", given.glitch_file]
    drawn = [*SIGNALS, "--campaign-file", campaign]
    strain = simulate_o3(given, given.folder, "--seed", given.seed, *glitches, *drawn)
    if not found.exists():
        rank_with_pycbc(given, campaign, found)
    output = given.folder / "detect.hdf"
    options = ["--bank-file", given.bank, "--injection-file", campaign, "--output", output]
    options += ["--threads", given.cores, *passed_on]
    run(given.program, "detect", "--strain-files", *strain, *options)
    signals = read_csv(campaign)
    ours = read_group(output, "injections")["ifar_years"] >= MONTH_IN_YEARS
    compare(signals, ours, found_by_pycbc(found, signals["gps_time"]))


if __name__ == "__main__":
    main()
