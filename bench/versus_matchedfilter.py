#!/usr/bin/env python3
"""Times matchedfilter beside `chirpsieve bench filter`, on the same inputs, in turns.

Needs `pip install matchedfilter h5py`. Writes chirpsieve.json and matchedfilter.json, and prints
`chirpsieve compare` of the two: a speed-up above 1 means that chirpsieve is faster.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import matchedfilter
import numpy as np
from numpy.typing import NDArray

Spectra = NDArray[np.complex64]
Json = dict[str, Any]

MOST_TUNING_CALLS = 400
TOLERANCE = 1e-4
# As in `bench filter`: the buffer that series pass through, and the shortest round.
SERIES_BYTES = {"cpu": 256 << 20, "gpu": 2 << 30}
LEAST_ROUND_SECONDS = 2e-3


@dataclass
class Peer:
    """One of matchedfilter's operations, checked and ready to time."""

    call: Callable[[], object]
    details: Json = field(default_factory=dict)
    rounds_ms: list[float] = field(default_factory=list)

    def time_rounds(self, count: int) -> None:
        self.call()
        for _ in range(count):
            calls, start = 0, time.perf_counter()
            while (seconds := time.perf_counter() - start) < LEAST_ROUND_SECONDS or calls == 0:
                self.call()
                calls += 1
            self.rounds_ms.append(1e3 * seconds / calls)


@dataclass
class Inputs:
    data: Spectra
    templates: Spectra
    device: str

    def plan(self, kind: Any, **options: object) -> Any:
        rows, length = self.data.shape
        plan = kind(length, rows, len(self.templates), device=self.device, **options)
        if kind is matchedfilter.HierarchicalFilter:
            plan.set_reference(np.abs(self.templates[0]) ** 2)
        plan.set_templates(self.templates)
        plan.set_data(self.data)
        return plan

    def check(self, row: int, template: int, lag: int, value: complex) -> None:
        product = self.data[row].astype(complex) * self.templates[template].conj()
        exact = np.fft.ifft(product, norm="forward")
        if not abs(value - exact[lag]) <= TOLERANCE * np.abs(exact).max():
            raise RuntimeError(f"pair {row}, {template} gave {value}, not {exact[lag]}")


def prepare_full(inputs: Inputs) -> Peer:
    plan = inputs.plan(matchedfilter.CorrelationFilter)
    rows = len(inputs.data)
    step = min(rows, max(1, SERIES_BYTES[inputs.device] // inputs.templates.nbytes))
    series = plan.empty_shared((step, *inputs.templates.shape))
    plan.run(data=(0, step), out=series)
    inputs.check(0, 0, 1, series[0, 0, 1])

    def call() -> None:
        for first in range(0, rows, step):
            count = min(step, rows - first)
            plan.run(data=(first, count), out=series if count == step else series[:count])

    return Peer(call)


def prepare_peaks(inputs: Inputs, plan: Any, threshold: float) -> Peer:
    def call() -> Any:
        return plan.run(binsize=inputs.data.shape[1], threshold=threshold, raw=True)

    lags, values = call()
    found = np.argwhere(lags >= 0)
    for place in map(tuple, found[:: 1 + len(found) // 16]):
        inputs.check(place[0], place[1], lags[place], values[place])
    return Peer(call, {"peaks": len(found)})


def finish_tuning(inputs: Inputs, plan: Any, snr: float) -> None:
    """Its trials sample only calls on time series, and a winner is adopted by the call after."""
    rows, length = inputs.data.shape
    series = np.fft.ifft(inputs.data, norm="forward").astype(np.complex64).ravel()
    blocks = np.arange(rows) * length, np.zeros(rows, int), np.full(rows, length)
    for _ in range(MOST_TUNING_CALLS):
        settled = not plan.calibrating()
        plan.run_series(series, *blocks, binsize=length, threshold=snr)
        if settled and not plan.calibrating():
            plan.set_data(inputs.data)
            return
    raise RuntimeError(f"its tuning had not finished after {MOST_TUNING_CALLS} calls")


def prepare_hierarchical(inputs: Inputs, snr: float, budget: float) -> Peer:
    plan = inputs.plan(matchedfilter.HierarchicalFilter, snr=snr, fd=budget)
    untuned = prepare_peaks(inputs, plan, snr)
    untuned.time_rounds(3)
    chains = plan.autotune_info.get("shortlist", [plan.config])
    if inputs.device == "cpu":
        finish_tuning(inputs, plan, snr)
        plans = [plan]
    else:
        # It runs no trial for these calls on a GPU, so try each chain of its shortlist here.
        kind = matchedfilter.HierarchicalFilter
        plans = [plan, *(inputs.plan(kind, snr=snr, fd=budget, chain=chain) for chain in chains)]
    peers = [prepare_peaks(inputs, each, snr) for each in plans]
    for peer, each in zip(peers, plans, strict=True):
        peer.time_rounds(3)
        peer.details |= {"cascade": str(each.config), "refine_rate": float(each.refine_rate)}
    best = min(peers, key=lambda peer: min(peer.rounds_ms))
    return Peer(best.call, best.details | {"ms_before_tuning": min(untuned.rounds_ms)})


def prepare(inputs: Inputs, operation: str) -> Peer:
    if operation == "full":
        return prepare_full(inputs)
    if operation == "peak":
        return prepare_peaks(inputs, inputs.plan(matchedfilter.MatchedFilter), 0)
    _, snr, budget = operation.split(":")
    return prepare_hierarchical(inputs, float(snr), float(budget))


def run_chirpsieve(arguments: argparse.Namespace, rounds: int, *options: str) -> Json:
    """One row an operation: series as computed, and peaks read back."""
    report: Json = {}
    series = [name for name in arguments.operations if name == "full"]
    peaks = [name for name in arguments.operations if name != "full"]
    path = arguments.output / "chirpsieve.json"
    for boundary, operations in (("computed", series), ("readback", peaks)):
        if not operations:
            continue
        command = [arguments.program, "bench", "filter", "--sizes", arguments.size, *options]
        command += ["--operations", *operations, "--boundaries", boundary, "--injections", "0"]
        command += ["--device", arguments.device, "--threads", "1", "--rounds", str(rounds)]
        command += ["--modes", "cpu" if arguments.device == "cpu" else "gpu_copy", "--json", path]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        part = json.loads(path.read_text())
        report = part | {key: report.get(key, []) + part[key] for key in ("results", "checks")}
    return report


def with_rounds(row: Json, rounds_ms: list[float]) -> Json:
    low, median, high = np.percentile(rounds_ms, [10, 50, 90])
    summary = {"p10_ms": low, "median_ms": median, "p90_ms": high}
    return row | summary | {"ms": rounds_ms, "ns_per_item": 1e6 * median / row["items"]}


def prepare_peers(arguments: argparse.Namespace) -> tuple[dict[str, Peer], dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "inputs.h5")
        rows = run_chirpsieve(arguments, 1, "--save-inputs", path)["results"]
        with h5py.File(path) as file:
            inputs = Inputs(file["data"][()], file["templates"][()], arguments.device)
    peers, errors = {}, {}
    for operation in (row["operation"] for row in rows):
        try:
            peers[operation] = prepare(inputs, operation)
        except Exception as error:  # Whatever stops the peer is a result too.
            errors[operation] = f"{type(error).__name__}: {error}"
            print(f"matchedfilter cannot run {operation}: {errors[operation]}", file=sys.stderr)
    return peers, errors


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="a folder for the two reports")
    parser.add_argument("--program", default=str(Path(__file__).parents[1] / "build/chirpsieve"))
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu", help="cpu is one core")
    parser.add_argument("--size", default="4096x512x512", help="length x data x templates")
    parser.add_argument("--operations", nargs="+", default=["full", "peak", "hierarchical:5.5"])
    parser.add_argument("--turns", type=int, default=3, help="times that each program is run")
    parser.add_argument("--rounds", type=int, default=3, help="of each operation, in each turn")
    arguments = parser.parse_args()
    if min(arguments.turns, arguments.rounds) < 1 or "fft" in arguments.operations:
        parser.error("turns and rounds must be at least 1, and matchedfilter has no bare fft")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    arguments.output.mkdir(parents=True, exist_ok=True)
    if arguments.device == "cpu":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    peers, errors = prepare_peers(arguments)
    turns = []
    for _ in range(arguments.turns):
        turns.append(run_chirpsieve(arguments, arguments.rounds))
        for peer in peers.values():
            peer.time_rounds(arguments.rounds)
    ours: Json = turns[0] | {"results": []}
    theirs: Json = ours | {
        "results": [],
        "checks": [],
        "errors": errors,
        "program": "matchedfilter",
    }
    theirs["version"] = theirs["revision"] = matchedfilter.__version__
    for rows in zip(*(turn["results"] for turn in turns), strict=True):
        ours["results"].append(with_rounds(rows[0], [ms for row in rows for ms in row["ms"]]))
        if timed := peers.get(rows[0]["operation"]):
            row = rows[0] | {"details": timed.details}
            theirs["results"].append(with_rounds(row, timed.rounds_ms))
    paths = [arguments.output / f"{name}.json" for name in ("matchedfilter", "chirpsieve")]
    for path, report in zip(paths, (theirs, ours), strict=True):
        path.write_text(json.dumps(report, indent=1) + "\n")
    return subprocess.run([arguments.program, "compare", *paths]).returncode if peers else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (subprocess.CalledProcessError, OSError) as failure:
        sys.exit(str(failure))
