#!/usr/bin/env python3
"""Draws the reports of `chirpsieve bench filter` and versus_matchedfilter.py.

Each device gets a panel of bars for the largest size; a report with several sizes adds a sweep.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

Row = dict[str, Any]
COLOURS = {"chirpsieve": "#1f6fb2", "matchedfilter": "#e08a1e", "library FFT": "#8c8c8c"}


def read_rows(paths: list[Path], snr: float) -> list[Row]:
    """Series as computed and peaks read back, by copying where there is a GPU."""
    rows = []
    for path in paths:
        report = json.loads(path.read_text())
        for row in report["results"]:
            kind, *screen = row["operation"].split(":")
            boundary = "computed" if kind in ("fft", "full") else "readback"
            if row["boundary"] != boundary or row["mode"] == "gpu_shared":
                continue
            if screen and float(screen[0]) != snr:
                continue
            threads = f" x {row['threads']} threads" if row["mode"] == "cpu" else ""
            row["machine"] = row["device"] + threads.replace("x 1 threads", "(one core)")
            row["program"] = "library FFT" if kind == "fft" else report.get("program", "chirpsieve")
            row["label"] = (
                f"SNR {screen[0]}, P = {screen[1]}" if screen else kind.replace("fft", "FFT alone")
            )
            rows.append(row)
    return rows


def group(rows: list[Row], key: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return groups


def draw_bars(axes: Any, rows: list[Row]) -> None:
    largest = max(rows, key=lambda row: row["items"])["size"]
    labelled = group(group(rows, "size")[largest], "label")
    for place, same in enumerate(labelled.values()):
        programs = group(same, "program")
        for offset, (program, (*_, row)) in enumerate(programs.items()):
            median, low, high = (
                1e6 * row[key] / row["items"] for key in ("median_ms", "p10_ms", "p90_ms")
            )
            height = place + 0.4 * (offset - (len(programs) - 1) / 2)
            spread = [[median - low], [high - median]]
            bar = axes.barh(
                height, median, 0.38, xerr=spread, color=COLOURS[program], label=program
            )
            axes.bar_label(bar, [f"{median:.3g}" if median < 1000 else f"{median:.0f}"], padding=3)
    axes.set_yticks(range(len(labelled)), list(labelled))
    axes.invert_yaxis()
    axes.set(xscale="log", xlabel="ns a pair (median, p10 to p90)", xmargin=0.2)
    axes.set_title(f"{rows[0]['machine']}: {largest}")
    handles, names = axes.get_legend_handles_labels()
    legend = dict(zip(names, handles, strict=True))
    axes.legend(legend.values(), legend.keys(), loc="lower right", frameon=False)


def draw_sweep(axes: Any, sweeps: dict[str, list[Row]]) -> None:
    for name, rows in sweeps.items():
        points = sorted((row["items"], row["median_ms"]) for row in rows)
        axes.loglog(*zip(*points, strict=True), marker="o", markersize=3, label=name)
    axes.set(xlabel="pairs in a call", ylabel="ms a call", title="By size of call")
    axes.legend(frameon=False, fontsize="small")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "reports", nargs="+", type=Path, help="JSON; of equal rows, the last counts"
    )
    parser.add_argument("--output", required=True, help="an .svg, .png or .pdf file")
    parser.add_argument("--snr", type=float, default=5.5, help="of the hierarchical rows to show")
    arguments = parser.parse_args()
    machines = group(read_rows(arguments.reports, arguments.snr), "machine")
    if not machines:
        parser.error("the reports hold no row to draw")
    sweeps = {
        f"{machine}: {label}": same
        for machine, rows in machines.items()
        for label, same in group(group(rows, "program")["chirpsieve"], "label").items()
        if len(group(same, "size")) > 1
    }
    # A lone bar compares nothing.
    barred = [rows for rows in machines.values() if len(group(rows, "label")) > 1 or not sweeps]
    count = len(barred) + bool(sweeps)
    figure = Figure(figsize=(7.5, 3.2 * count), layout="constrained")
    panels = figure.subplots(count, squeeze=False)[:, 0]
    for axes, rows in zip(panels, barred, strict=False):
        draw_bars(axes, rows)
    if sweeps:
        draw_sweep(panels[-1], sweeps)
    matplotlib.rcParams["svg.fonttype"] = "none"
    figure.savefig(arguments.output)


if __name__ == "__main__":
    main()
