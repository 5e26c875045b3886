"""Made-up trigger files in PyCBC's layout, for the tests of coinc and report."""

import csv

import h5py
import numpy as np
from conftest import run

START = 1_000_000_000
YEAR = 31557600


def noise_triggers(seed, count, duration, templates):
    """Triggers as Gaussian noise gives them: uniform in time, with Rayleigh tails above 5.5."""
    random = np.random.default_rng(seed)
    hashes = np.random.default_rng(0).integers(-(2**63), 2**63, templates)
    return {
        "end_time": START + random.integers(0, duration * 2048, count) / 2048,
        "template_hash": hashes[random.integers(0, templates, count)],
        "snr": np.sqrt(5.5**2 + random.exponential(2, count)).astype("f4"),
        "chisq": random.chisquare(30, count).astype("f4"),
        "chisq_dof": np.full(count, 16.0),
    }


def with_signals(columns, times, snrs, template_hash=1):
    added = {
        "end_time": START + np.asarray(times, "f8"),
        "template_hash": np.broadcast_to(template_hash, len(times)).astype("i8"),
        "snr": np.asarray(snrs, "f4"),
        "chisq": np.full(len(times), 30, "f4"),
        "chisq_dof": np.full(len(times), 16.0),
    }
    return {name: np.concatenate([columns.get(name, new[:0]), new]) for name, new in added.items()}


def save_triggers(path, detector, columns, spans, **dataset_options):
    with h5py.File(path, "w") as file:
        for name, values in columns.items():
            file.create_dataset(f"{detector}/{name}", data=values, **dataset_options)
        file[f"{detector}/search/start_time"] = [START + start for start, _ in spans]
        file[f"{detector}/search/end_time"] = [START + end for _, end in spans]
    return path


def coinc(folder, *arguments):
    """Runs coinc, which leaves candidates.hdf in the folder, and returns the rows of its CSV."""
    table = folder / "candidates.csv"
    run("coinc", *arguments, "--output", folder / "candidates.hdf", "--csv", table)
    with open(table, newline="") as stream:
        return [
            {
                name: int(cell) if name == "template_hash" else float(cell or "nan")
                for name, cell in row.items()
            }
            for row in csv.DictReader(stream)
        ]
