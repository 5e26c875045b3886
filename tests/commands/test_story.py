"""From strain to candidates with our own search: the tutorial, two real events, and noise."""

import os
import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from coinc_files import YEAR, coinc
from conftest import PROGRAM, ROOT, run
from scipy import stats


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is not installed")
def test_the_tutorial_runs_and_prints_what_it_says(reference, tmp_path):
    tutorial = (ROOT / "docs" / "tutorial.md").read_text()
    (tmp_path / "build").mkdir()
    (tmp_path / "build" / "chirpsieve").symlink_to(PROGRAM)
    without_network = 'curl() { cp "$STRAIN/${2##*/}" .; }\n'
    result = subprocess.run(
        ["bash", "-ec", without_network + "".join(re.findall(r"```sh\n(.*?)```", tutorial, re.S))],
        cwd=tmp_path,
        env={**os.environ, "STRAIN": str(reference / "strain"), "PWD": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    heading, best, _ = re.search(r"```text\n(.*?)```", tutorial, re.S)[1].splitlines()
    said, printed = best.split(), result.stdout.split(heading)[1].split()
    assert float(printed[0]) == pytest.approx(float(said[0]), abs=0.01)
    assert np.array(printed[1:7], float) == pytest.approx(np.array(said[1:7], float), rel=0.2)
    assert printed[7:12] == said[7:]
    assert result.stdout.splitlines()[-2] == "time,stat,ifar_years,mass1,mass2"
    page = (tmp_path / "build" / "tutorial" / "report.html").read_text()
    assert "Whitened energy" in page and "No close-up" not in page


@pytest.mark.parametrize(
    "start, time, stat", [(1126259446, 1126259462.42, 23.86), (1135136334, 1135136350.65, 12.09)]
)
def test_real_events_are_the_top_candidates(reference, tmp_path, start, time, stat):
    files = []
    for strain in (reference / "strain").glob(f"*-{start}-32.hdf5"):
        files.append(tmp_path / f"{strain.stem}.hdf")
        inputs = ["--frame-files", strain, "--bank-file", reference / "banks" / "bbh.hdf"]
        run("search", ROOT / "configs" / "gwosc-event.cfg", *inputs, "--output", files[-1])
    best = coinc(tmp_path, *files, "--cluster-window", 0.5)[0]
    assert best["time"] == pytest.approx(time, abs=0.02)
    assert best["stat"] == pytest.approx(stat, abs=0.005)  # as PyCBC's own chain gives
    assert best["ifar_is_bound"] == 1 and best["mass1"] > 0


def test_searched_noise_gives_the_expected_counts(tmp_path):
    run("simulate", "--output-dir", tmp_path, "--detectors", "H1", "L1", "--duration", 2048)
    masses = np.geomspace(8, 40, 12)
    (tmp_path / "bank.csv").write_text("mass1,mass2\n" + "".join(f"{m},{m}\n" for m in masses))
    options = "--bank-file bank.csv --snr-threshold 3.3 --cluster-window 0.25 --mode direct".split()
    files = []
    for strain in tmp_path.glob("*.hdf5"):
        files.append(strain.with_suffix(".hdf"))
        config = ROOT / "configs" / "gwosc-event.cfg"
        run(
            "search", config, *options, "--frame-files", strain, "--output", files[-1], cwd=tmp_path
        )
    rows = coinc(tmp_path, *files, "--slides", 200, "--cluster-window", 0.25)
    with h5py.File(tmp_path / "candidates.hdf") as file:
        years = np.sum(file["live/end_time"][:] - file["live/start_time"][:]) / YEAR
    for expected in (1, 3, 10, 30, 100):
        low, high = stats.poisson.interval(0.999, expected)
        count = sum(row["ifar_years"] >= years / expected for row in rows)
        assert low <= count <= high
