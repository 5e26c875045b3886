#!/usr/bin/env python3
"""Checks a bank's coverage with LALSimulation's waveforms, in ten bins of log chirp mass.

Signals are uniform in both masses, in spin and in eccentricity, within each bin. `bank verify`
only proposes a template for each: the match is taken here, so it is a lower bound on the fitting
factor that owes nothing to chirpsieve's waveforms. Needs PyCBC:

    pip install -r tests/oracle/requirements.txt
    python bench/bank_coverage.py bank.hdf
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
import scipy.fft
from numpy.typing import NDArray
from pycbc.conversions import mchirp_from_mass1_mass2
from pycbc.waveform import get_fd_waveform

Reals = NDArray[np.float64]
Source = dict[str, float | str]

BINS = 10
# The product of two waveforms that match is short, however long they are.
DELTA_F = 1 / 16
OVERSAMPLING = 8
COLUMNS = ["mass1", "mass2", "spin1z", "spin2z", "eccentricity", "f_lower", "f_final"]


def draw_masses(
    random: np.random.Generator, ranges: dict[str, float], least: float, most: float, count: int
) -> Reals:
    """Uniform in the masses: in log chirp mass and log ratio, their density is m1 m2."""
    kept = np.empty((0, 2))
    widest = np.log(ranges["max-mass1"] / ranges["min-mass2"])
    narrowest = np.log(ranges["min-mass1"] / ranges["max-mass2"])
    while len(kept) < count:
        chirp = np.exp(random.uniform(np.log(least), np.log(most), 100_000))
        ratio = np.exp(random.uniform(narrowest, widest, len(chirp)))
        mass2 = chirp * (1 + ratio) ** 0.2 / ratio**0.6
        mass1 = ratio * mass2
        weights = (
            mass1 * mass2 * (np.maximum(ratio, 1 / ratio) <= ranges.get("max-mass-ratio", 1e9))
        )
        for name, mass in [("mass1", mass1), ("mass2", mass2), ("total-mass", mass1 + mass2)]:
            weights *= (mass >= ranges.get(f"min-{name}", 0)) & (
                mass <= ranges.get(f"max-{name}", 1e9)
            )
        chosen = random.uniform(0, weights.max(), len(chirp)) < weights
        kept = np.vstack([kept, np.column_stack([mass1, mass2])[chosen]])
    return kept[:count]


def draw_source(
    random: np.random.Generator, ranges: dict[str, float], masses: Reals, bank: dict[str, Reals]
) -> Source:
    source: Source = {"mass1": masses[0], "mass2": masses[1]}
    for body, mass in enumerate(masses, 1):
        kind = "ns" if mass < ranges["ns-bh-boundary-mass"] else "bh"
        source[f"spin{body}z"] = random.uniform(-1, 1) * ranges[f"max-{kind}-spin-mag"]
    source["eccentricity"] = random.uniform(0, ranges["max-eccentricity"])
    chirp = mchirp_from_mass1_mass2(*masses)
    source["f_lower"] = float(np.interp(chirp, bank["chirp_mass"], bank["signal_start"]))
    return source


def whitened(source: Source, weights: Reals) -> NDArray[np.complex128]:
    model = str(source["approximant"]).replace("SPAtmplt", "TaylorF2")
    ends = {"f_final": len(weights) * DELTA_F} if model.startswith("IMR") else {}
    plus = get_fd_waveform(**(ends | source | {"approximant": model}), delta_f=DELTA_F)[0]
    plus.resize(len(weights))
    spectrum: NDArray[np.complex128] = plus.numpy() * weights
    spectrum /= np.linalg.norm(spectrum)
    return spectrum


def match(signal: Source, template: Source, weights: Reals) -> float:
    product = whitened(signal, weights) * whitened(template, weights).conj()
    series = scipy.fft.fft(product.astype(np.complex64), 2 * len(product))
    near = abs(series).argmax() + np.linspace(-1, 1, 2 * OVERSAMPLING + 1)
    turned = product * np.exp(-1j * np.pi * near[0] * np.arange(len(product)) / len(product))
    step = np.exp(-1j * np.pi * (near[1] - near[0]) * np.arange(len(product)) / len(product))
    best = 0.0
    for _ in near:
        best = max(best, abs(turned.sum()))
        turned *= step
    return best


def propose_templates(program: str, bank: Path, signals: list[Source]) -> NDArray[np.int64]:
    with tempfile.TemporaryDirectory() as folder:
        injections, fits = Path(folder, "signals.csv"), Path(folder, "fits.hdf")
        rows = [",".join(map(str, [*signal.values(), 1e9, 100])) for signal in signals]
        injections.write_text("\n".join([",".join([*signals[0], "tc", "distance"]), *rows]))
        options = ["--bank-file", str(bank), "--injection-file", str(injections)]
        command = [program, "bank", "verify", *options, "--output", str(fits)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        with h5py.File(fits) as file:
            return np.asarray(file["signals/template_id"])


def time_brute_bank(ranges: dict[str, float], model: str, noise: Reals) -> None:
    """For ranges of black holes that are a box."""
    spin = ranges["max-bh-spin-mag"]
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(f"{folder}/psd.txt", noise)
        options = f"""--params mass1 mass2 spin1z spin2z --approximant {model} --buffer-length 2
            --min {ranges["min-mass1"]} {ranges["min-mass2"]} {-spin} {-spin}
            --max {ranges["max-mass1"]} {ranges["max-mass2"]} {spin} {spin}
            --low-frequency-cutoff {ranges["low-frequency-cutoff"]} --psd-file {folder}/psd.txt
            --minimal-match {ranges["min-match"]} --tau0-threshold 0.5 --tau0-crawl 50
            --tau0-start 0 --tau0-end 50 --output-file {folder}/bank.hdf""".split()
        started = time.perf_counter()
        subprocess.run([Path(sys.executable).with_name("pycbc_brute_bank"), *options], check=True)
        with h5py.File(f"{folder}/bank.hdf") as file:
            size = len(file["mass1"])
    print(f"pycbc_brute_bank: {size} templates in {time.perf_counter() - started:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bank", type=Path, help="from `chirpsieve bank place`")
    parser.add_argument("--signals", type=int, default=1000, help="in each bin")
    parser.add_argument("--late-start", action="store_true", help="signals start as templates do")
    parser.add_argument("--brute", action="store_true", help="also time pycbc_brute_bank")
    parser.add_argument("--program", default="build/chirpsieve")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    with h5py.File(arguments.bank) as file:
        bank = {name: file[name][:] for name in COLUMNS if name in file}
        models = file["approximant"][:].astype(str)
        options = file["provenance/options"].attrs
        prefixes = ("min-", "max-", "ns-", "low-")
        ranges = {name: float(options[name]) for name in options if name.startswith(prefixes)}
        noise = np.column_stack([file["noise/frequency"], file["noise/psd"]])
    cutoff = ranges["low-frequency-cutoff"]
    frequencies = np.arange(round(noise[-1, 0] / DELTA_F)) * DELTA_F
    weights = (frequencies >= cutoff) / np.sqrt(np.interp(frequencies, *noise.T))
    chirp_masses = mchirp_from_mass1_mass2(bank["mass1"], bank["mass2"])
    starts = bank["f_lower"] if arguments.late_start else np.full(len(models), cutoff)
    guide = {"chirp_mass": chirp_masses, "signal_start": starts}

    random = np.random.default_rng(arguments.seed)
    least, most = (
        mchirp_from_mass1_mass2(ranges[f"{end}-mass1"], ranges[f"{end}-mass2"])
        for end in ("min", "max")
    )
    most = min(
        most, ranges.get("max-chirp-mass", most), ranges.get("max-total-mass", 1e9) * 0.25**0.6
    )
    edges = np.geomspace(max(least, ranges.get("min-chirp-mass", least)), most, BINS + 1)
    signals = [
        draw_source(random, ranges, masses, guide)
        for low, high in zip(edges, edges[1:], strict=False)
        for masses in draw_masses(random, ranges, low, high, arguments.signals)
    ]
    # A signal takes the model of the templates that are nearest in total mass.
    totals = bank["mass1"] + bank["mass2"]
    order = np.argsort(totals)
    places = np.searchsorted(
        totals[order], [float(s["mass1"]) + float(s["mass2"]) for s in signals]
    )
    for signal, place in zip(signals, np.minimum(places, len(order) - 1), strict=True):
        signal["approximant"] = models[order[place]]

    rows = propose_templates(arguments.program, arguments.bank, signals)
    templates = [
        {name: bank[name][row] for name in bank} | {"approximant": models[row]} for row in rows
    ]
    matches = np.array([match(*pair, weights) for pair in zip(signals, templates, strict=True)])
    print(f"{len(models)} templates\nchirp mass            >= 0.97  >= 0.95   worst")
    labels = [f"{low:.5g} to {high:.5g}" for low, high in zip(edges, edges[1:], strict=False)]
    for label, part in zip([*labels, "all"], [*matches.reshape(BINS, -1), matches], strict=True):
        shares = [np.mean(part >= least) for least in (0.97, 0.95)]
        print(f"{label:20} {shares[0]:8.2%} {shares[1]:8.2%} {part.min():7.4f}")
    if arguments.brute:
        time_brute_bank(ranges, models[0], noise)


if __name__ == "__main__":
    main()
