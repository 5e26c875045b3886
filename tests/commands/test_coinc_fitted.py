"""chirpsieve coinc --ranking fitted, on made-up triggers and on those of a search."""

import shutil

import h5py
import numpy as np
import pytest
from coinc_files import START, coinc, noise_triggers, save_triggers, with_signals
from conftest import run

SECONDS, TEMPLATES = 20000, 40
QUIET, GLITCHY = np.random.default_rng(0).integers(-(2**63), 2**63, TEMPLATES)[[0, -1]]


@pytest.fixture
def files(tmp_path):
    """The heaviest template has many glitches. At 100 s two of them coincide; at 200 s a quieter
    signal has the opposite phases of H1 and L1; at 300 s the same has phases that hardly occur."""
    paths = []
    for seed, detector in enumerate(["H1", "L1"]):
        random = np.random.default_rng(10 + seed)
        columns = noise_triggers(seed, 200, SECONDS, TEMPLATES)
        glitches = random.uniform(400, SECONDS, 400), 5.5 + random.exponential(1.5, 400)
        columns = with_signals(columns, *glitches, GLITCHY)
        columns = with_signals(columns, [100, 200, 300], [9, 7, 7], [GLITCHY, QUIET, QUIET])
        columns["coa_phase"] = np.r_[random.uniform(-3, 3, 600), np.array([3.1, 3.1, 0]) * seed]
        columns["sigmasq"] = np.ones(603)
        paths.append(save_triggers(tmp_path / f"{detector}.hdf", detector, columns, [(0, SECONDS)]))
    with h5py.File(tmp_path / "bank.hdf", "w") as bank:
        bank["template_hash"] = np.random.default_rng(0).integers(-(2**63), 2**63, TEMPLATES)
        bank["mass1"] = bank["mass2"] = np.geomspace(15, 150, TEMPLATES)
    return paths


def test_it_discounts_a_glitchy_template_and_unlikely_phases(tmp_path, files):
    options = ["--bank-file", tmp_path / "bank.hdf", "--slides", 100]
    assert coinc(tmp_path, *files, *options)[0]["time"] == START + 100
    rows = coinc(tmp_path, *files, *options, "--ranking", "fitted")
    assert [row["time"] - START for row in rows[:3]] == [200, 300, 100]
    assert rows[0]["stat"] == pytest.approx(np.hypot(7, 7), abs=1)


def test_it_needs_the_templates_masses(tmp_path, files):
    options = ["--ranking", "fitted", "--output", tmp_path / "out.hdf"]
    assert "--bank-file" in run("coinc", *files, *options, status=2).stderr


CAMPAIGN = f"""--detectors H1 L1 --gps-start-time {START} --duration 900 --sample-rate 1024 --seed 1
    --varied-glitches --glitch-interval 6 --signal-interval 30 --min-mass1 25 --max-mass1 45
    --min-chirp-distance 90 --max-chirp-distance 170 --threads 1"""
SEARCH = """--sample-rate 1024 --strain-high-pass 15 --pad-data 4 --segment-length 128
    --segment-start-pad 8 --segment-end-pad 4 --psd-segment-length 4 --psd-segment-stride 2
    --psd-inverse-length 4 --low-frequency-cutoff 20 --approximant IMRPhenomD --snr-threshold 4.5
    --chisq-bins 8 --cluster-window 1 --device cpu --threads 1"""


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    """The trigger files of glitchy strain, and the times of its signals."""
    folder = tmp_path_factory.mktemp("searched")
    made = run("simulate", *CAMPAIGN.split(), "--output-dir", folder, "--csv", folder / "all.csv")
    masses = np.geomspace(22, 150, 40)
    (folder / "bank.csv").write_text("mass1,mass2\n" + "".join(f"{m},{m}\n" for m in masses))
    files = [folder / "H1.hdf", folder / "L1.hdf"]
    for strain, output in zip(made.stdout.split(), files, strict=True):
        inputs = ["--strain-files", strain, "--bank-file", folder / "bank.csv"]
        run("search", *SEARCH.split(), *inputs, "--output", output)
    listed = np.genfromtxt(folder / "all.csv", delimiter=",", names=True)
    return files, listed["H1_time"][np.isfinite(listed["mass1"])]


def at_signals(rows, times, column):
    near = [[row[column] for row in rows if abs(row["time"] - time) < 0.1] for time in times]
    return np.array([max(values, default=0) for values in near])


def test_it_finds_more_signals_among_glitches(tmp_path, searched):
    files, times = searched
    found = {}
    for ranking in "newsnr", "fitted":
        rows = coinc(tmp_path, *files, "--slides", 300, "--ranking", ranking, "--remove-signals")
        found[ranking] = np.sum(at_signals(rows, times, "ifar_years") * 31_557_600 > 100_000)
    assert found["fitted"] > found["newsnr"] > 10


def test_signals_have_the_phases_that_it_expects(tmp_path, searched):
    files, times = searched
    options = ["--slides", 1, "--ranking", "fitted"]
    stats = at_signals(coinc(tmp_path, *files, *options), times, "stat")
    turned = [files[0], shutil.copy(files[1], tmp_path)]
    with h5py.File(turned[1], "r+") as file:
        file["L1/coa_phase"][:] += np.pi
    gains = (stats**2 - at_signals(coinc(tmp_path, *turned, *options), times, "stat") ** 2) / 2
    assert gains[stats > 0].mean() > 2  # in the log of the likelihood ratio


def test_triggers_that_are_cut_as_they_are_read_leave_no_trace(tmp_path, files):
    options = ["--bank-file", tmp_path / "bank.hdf", "--slides", 100, "--ranking", "fitted"]
    (tmp_path / "veto.txt").write_text(f"{START + 350} {START + 390}\n")
    options += ["--newsnr-threshold", 4.5, "--veto-file", tmp_path / "veto.txt"]
    expected = coinc(tmp_path, *files, *options)
    copies = 500  # more rows than are read at once
    with h5py.File(files[1], "r+") as file:
        for name in set(file["L1"]) - {"search"}:
            values = file["L1"].pop(name)[:]
            file["L1"][name] = np.repeat(values, copies)
        row = np.arange(file["L1/snr"].size) % copies
        file["L1/snr"][:] = np.where(row % 2, 4.4, file["L1/snr"])
        file["L1/coa_phase"][:] = np.where(row > 0, 1, file["L1/coa_phase"])
        vetoed = (row > 0) & (row % 2 == 0)
        file["L1/end_time"][:] = np.where(vetoed, START + 370, file["L1/end_time"])
    np.testing.assert_equal(coinc(tmp_path, *files, *options), expected)
