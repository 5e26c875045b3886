"""The benchmarks' rows and files, and `compare`; never their speed."""

import csv
import json

import numpy as np
import pytest
from conftest import run


@pytest.fixture(scope="module")
def folder(tmp_path_factory, device):
    path = tmp_path_factory.mktemp("bench")
    rows = [
        "--sizes",
        "256x1x2",
        "4096x9x5",
        "--operations",
        "fft,full",
        "peak",
        "hierarchical:6:1e-2",
    ]
    files = ["--json", "a.json", "--csv", "a.csv", "--save-inputs", "in.h5"]
    options = ["--rounds", 3, "--injections", 500, "--device", device, "--threads", 1]
    run("bench", "filter", *rows, *files, *options, cwd=path)
    return path


def test_filter_reports_every_row_and_round(folder, device):
    report = json.loads((folder / "a.json").read_text())
    labels = ["size", "operation", "boundary", "mode"]
    assert sorted(tuple(row[label] for label in labels) for row in report["results"]) == sorted(
        (size, operation, boundary, mode)
        for size in ["256x1x2", "4096x9x5"]
        for operation in ["fft", "full", "peak", "hierarchical:6:0.01"]
        for boundary in ["computed", "readback"]
        for mode in (["cpu"] if device == "cpu" else ["gpu_copy", "gpu_shared"])
    )
    header, *rounds = csv.reader((folder / "a.csv").read_text().splitlines())
    assert header == [*labels, "device", "round", "ms"]
    for row in report["results"]:
        times = [float(each[6]) for each in rounds if each[:4] == [row[key] for key in labels]]
        assert len(times) == 3
        summary = [row["p10_ms"], row["median_ms"], row["p90_ms"]]
        np.testing.assert_allclose(summary, np.percentile(times, [10, 50, 90]), rtol=1e-5)
    gate = report["results"][-1]["details"]
    assert gate["cascade"] != "none" and gate["refine_rate"] < 0.5
    assert 200 < gate["reported"] < 400 and gate["dismissed"] < 15
    assert report["checks"] and report["revision"] and report["hardware"]["cpu"]


def test_saved_inputs_suit_the_filter_command(folder):
    assert "9 data x 5 templates" in run("filter", "in.h5", "out.h5", cwd=folder).stderr


def test_queue_reaches_the_rates_asked_for(tmp_path, device):
    options = ["--size", "4096x16x16", "--rates", "0,0.25,1", "--rounds", 1, "--threads", 1]
    run("bench", "queue", *options, "--device", device, "--json", tmp_path / "queue.json")
    results = json.loads((tmp_path / "queue.json").read_text())["results"]
    rates = {row["operation"]: row["details"]["survivor_rate"] for row in results}
    expected = {f"{way}:{rate}": rate for way in ("queue", "scan") for rate in (0, 0.25, 1)}
    assert rates == pytest.approx(expected, abs=0.02)


def test_compare_marks_only_changes_beyond_the_noise(folder):
    report = json.loads((folder / "a.json").read_text())
    for name, medians in [("before", [10, 10, 10, 10]), ("after", [5, 20, 10.5])]:
        results = [
            row | {"median_ms": ms, "p10_ms": 0.9 * ms, "p90_ms": 1.1 * ms}
            for row, ms in zip(report["results"], medians, strict=False)
        ]
        (folder / name).write_text(json.dumps(report | {"results": results}))
    lines = run("compare", "before", "after", cwd=folder).stdout.splitlines()[-4:]
    assert lines[0].split()[-5:] == ["2.000", "1.636", "to", "2.444", "FASTER"]
    assert [line.split()[-1] for line in lines[1:]] == ["SLOWER", "1.164", "absent"]


@pytest.mark.parametrize(
    "change, words",
    [
        ({"format_version": 2}, "format version 2"),
        ({"format": "other"}, "not a file that"),
        ({"results": []}, "no row with the same"),
        ({"results": [{"size": "1"}]}, "lacks median_ms"),
    ],
)
def test_compare_refuses_other_files(folder, change, words):
    (folder / "other").write_text(json.dumps(json.loads((folder / "a.json").read_text()) | change))
    assert words in run("compare", "a.json", "other", cwd=folder, status=2).stderr


@pytest.mark.parametrize(
    "options, words",
    [
        (["--sizes", "4096x5"], "not a size"),
        (["--sizes", "1000x1x1"], "power of two"),
        (["--sizes", "4096x99999999x1"], "limit"),
        (["--operations", "hierarchical:5:2"], "budget below 1"),
        (["--operations", "slow"], "'slow' is not"),
        (["--modes", "gpu_copy"], "need a GPU"),
        (["--json", "/no/such/folder.json"], "/no/such"),
    ],
)
def test_bad_requests_are_refused(options, words):
    assert words in run("bench", "filter", "--device", "cpu", *options, status=2).stderr
