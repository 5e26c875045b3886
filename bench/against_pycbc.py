#!/usr/bin/env python3
"""Runs pycbc_inspiral and chirpsieve on one core, on the same simulated strain.

Both search the same random templates of a bank, and their triggers are compared. chirpsieve
then searches the whole bank, since its groups need a bank's real density. Times are the core's own,
so other jobs on it do not count. Needs PyCBC:

    pip install -r tests/oracle/requirements.txt
    python bench/against_pycbc.py --bank-file bns_wide.hdf
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

GPS_START = 1_000_000_000
PAD = 8
SAMPLE_RATE = 2048
SEGMENT_SAMPLES = 512 * SAMPLE_RATE
# The workloads of `chirpsieve bench search`.
COMMON = f"""--channel-name L1:STRAIN --pad-data {PAD} --sample-rate {SAMPLE_RATE}
    --segment-length 512 --segment-start-pad 144 --segment-end-pad 16
    --psd-estimation median --psd-segment-length 16 --psd-segment-stride 8 --psd-inverse-length 16
    --autogating-threshold 50 --autogating-cluster 0.5 --autogating-width 0.25
    --autogating-taper 0.25 --autogating-pad 16
    --snr-threshold 5.5 --cluster-window 1 --cluster-function symmetric""".split()
OPTIONS = {
    "wide": """--strain-high-pass 15 --approximant SPAtmplt --low-frequency-cutoff 27
        --chisq-bins 16""",
    "production": """--strain-high-pass 10 --taper-data 1 --allow-zero-padding --psd-num-segments 63
        --approximant SPAtmplt:mtotal<4 IMRPhenomD:else
        --low-frequency-cutoff 20 --enable-bank-start-frequency
        --chisq-bins 0.72*get_freq('fSEOBNRv4Peak',params.mass1,params.mass2,params.spin1z,\
params.spin2z)**0.7 --chisq-snr-threshold 5.25 --newsnr-threshold 4.5 --sgchisq-snr-threshold 6
        --sgchisq-locations mtotal>30:20-15,20-30,20-45,20-60,20-75,20-90,20-105,20-120
        --psdvar-segment 8 --psdvar-short-segment 0.25 --psdvar-long-segment 512
        --psdvar-psd-duration 8 --psdvar-psd-stride 4
        --psdvar-low-freq 30 --psdvar-high-freq 480""",
}
NOISE = {
    "wide": "",
    "production": """--psd-model O3Like --varied-glitches --glitch-kinds sine-gaussian
        --min-glitch-snr 6.5 --glitch-interval 60""",
}
SEARCH_STAGES = {"root", "expand", "gate", "refine", "exact"}


@dataclass
class Timing:
    """Rates are in templates in real time."""

    name: str
    templates: int
    filtering_seconds: float
    process_seconds: float
    filtering_rate: float
    process_rate: float


def pycbc_program(name: str) -> list[str]:
    return [sys.executable, str(Path(sys.executable).parent / name)]


def measure_fft_plan(path: Path) -> Path:
    """Gives PyCBC a timed FFTW plan for its filter. --fftw-measure-level 1 would also spend many
    minutes on plans for conditioning."""
    from pycbc.fft import fftw
    from pycbc.types import complex64, zeros

    fftw.set_measure_level(1)
    fftw.IFFT(zeros(SEGMENT_SAMPLES, dtype=complex64), zeros(SEGMENT_SAMPLES, dtype=complex64))
    fftw.export_single_wisdom_to_filename(str(path))
    return path


def write_store(strain_file: Path) -> Path:
    """PyCBC cannot read GWOSC's HDF5, so it gets the same samples in its --hdf-store layout."""
    output = strain_file.with_suffix(".store")
    with h5py.File(strain_file) as file, h5py.File(output, "w") as store:
        channel = store.create_group(file["meta/Detector"].asstr()[()] + ":STRAIN")
        start = file["meta/GPSstart"][()]
        channel["segments/start"] = [start]
        channel["segments/end"] = [start + file["meta/Duration"][()]]
        channel["0"] = file["strain/Strain"][:].astype(np.float64)
    return output


def write_bank_rows(bank_file: Path, rows: NDArray[np.int64], output: Path) -> Path:
    with h5py.File(bank_file) as bank, h5py.File(output, "w") as subset:
        for name, column in bank.items():
            if isinstance(column, h5py.Dataset):
                subset.create_dataset(name, data=column[:][rows], dtype=column.dtype)
        subset.attrs["parameters"] = list(subset)
    return output


def partners(
    first: Path, second: Path, detector: str = "H1"
) -> tuple[NDArray[np.intp], NDArray[np.intp], int, int]:
    """The rows of triggers with the same template and sample, and each file's count."""
    rows = []
    for path in first, second:
        with h5py.File(path) as file:
            group = file[detector]
            hashes, times = (
                group.get(name, np.empty(0))[:] for name in ("template_hash", "end_time")
            )
        keys = zip(hashes, np.rint(times * SAMPLE_RATE), strict=True)
        rows.append({key: row for row, key in enumerate(keys)})
    shared = [key for key in rows[0] if key in rows[1]]
    in_first, in_second = (np.array([row[key] for key in shared], np.intp) for row in rows)
    return in_first, in_second, len(rows[0]), len(rows[1])


def children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def time_search(name: str, command: list[str], bank: Path, output: Path) -> Timing:
    print(f"running {name}", file=sys.stderr)
    begun, used = time.perf_counter(), children_cpu_seconds()
    subprocess.run(
        [*command, "--bank-file", bank, "--output", output],
        check=True,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
    )
    process = children_cpu_seconds() - used
    share_of_core = process / (time.perf_counter() - begun)
    with h5py.File(output) as file, h5py.File(bank) as templates:
        count = len(templates["mass1"])
        search = file["L1/search"]
        work = count * float(np.sum(search["end_time"][:] - search["start_time"][:]))
        if "timing" in file:
            rows = zip(file["timing/stage"].asstr()[:], file["timing/ms"][:], strict=True)
            filtering = sum(ms for stage, ms in rows if stage in SEARCH_STAGES) / 1000
        else:
            filtering = search["run_time"][0] * (1 - search["setup_time_fraction"][0])
    filtering *= share_of_core
    return Timing(name, count, float(filtering), process, work / filtering, work / process)


def compare(arguments: argparse.Namespace, folder: Path) -> dict[str, object]:
    simulate = ["simulate", "--output-dir", folder, "--gps-start-time", GPS_START - PAD]
    length = arguments.duration + 2 * PAD
    simulate += ["--duration", length, "--file-length", length, "--seed", arguments.seed]
    simulate += ["--detectors", "L1", *shlex.split(arguments.noise or NOISE[arguments.workload])]
    listing = subprocess.check_output([arguments.program, *map(str, simulate)], text=True)
    strain = Path(listing.strip())
    with h5py.File(arguments.bank_file) as bank:
        order = np.random.default_rng(arguments.seed).permutation(len(bank["mass1"]))
    rows = np.sort(order[: arguments.templates])
    subset = write_bank_rows(arguments.bank_file, rows, folder / "subset.hdf")

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    span = f"--gps-start-time {GPS_START} --gps-end-time {GPS_START + arguments.duration}".split()
    options = COMMON + OPTIONS[arguments.workload].split() + span + shlex.split(arguments.options)
    theirs = [*pycbc_program("pycbc_inspiral"), *options, "--hdf-store", str(write_store(strain))]
    theirs += ["--fftw-input-float-wisdom-file", str(measure_fft_plan(folder / "wisdom"))]
    theirs += shlex.split(arguments.pycbc_options)
    ours = [arguments.program, "search", *options, "--frame-files", str(strain)]
    ours += ["--device", "cpu", "--threads", "1"]
    direct = [*ours, "--mode", "direct", "--pycbc-rounding"]
    timings = [
        time_search("pycbc_inspiral", theirs, subset, folder / "pycbc.hdf"),
        time_search("chirpsieve, direct", direct, subset, folder / "direct.hdf"),
        time_search("chirpsieve", ours, subset, folder / "sparse.hdf"),
    ]
    if not arguments.subset_only:
        timings.append(time_search("chirpsieve", ours, arguments.bank_file, folder / "whole.hdf"))

    print(f"{'templates in real time':22} {'templates':>9} {'filtering':>19} {'whole process':>19}")
    for row in timings:
        cells = [
            f"{rate:9.3g} ({rate / timings[0].filtering_rate:6.1f}x)"
            for rate in (row.filtering_rate, row.process_rate)
        ]
        print(f"{row.name:22} {row.templates:9}", *cells)
    print("Ratios are to pycbc_inspiral's filtering rate.")
    shared, _, their_count, our_count = partners(folder / "pycbc.hdf", folder / "direct.hdf", "L1")
    print(f"Triggers: {their_count} from PyCBC, {our_count} in direct mode, {len(shared)} in both.")
    return {
        "format_version": 1,
        "options": options,
        "timings": [asdict(row) for row in timings],
        "triggers": {"pycbc": their_count, "direct": our_count, "both": len(shared)},
        "load": os.getloadavg()[0],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--bank-file", type=Path, required=True, help="a PyCBC HDF5 bank")
    parser.add_argument("--workload", choices=OPTIONS, default="wide")
    parser.add_argument("--noise", help="options of `simulate`, in place of the workload's own")
    parser.add_argument("--duration", type=int, default=2048, help="seconds of strain (2048)")
    parser.add_argument("--templates", type=int, default=500, help="how many PyCBC gets (500)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--subset-only", action="store_true", help="leave out the whole bank")
    parser.add_argument("--program", default=str(Path(__file__).parents[1] / "build/chirpsieve"))
    parser.add_argument("--options", default="", help="more options for both programs")
    parser.add_argument(
        "--pycbc-options",
        default="--fft-backends fftw --fftw-measure-level 0",
        help="options for PyCBC alone (%(default)s)",
    )
    parser.add_argument("--json", type=Path, help="also save the figures here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results = compare(arguments, Path(folder))
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
