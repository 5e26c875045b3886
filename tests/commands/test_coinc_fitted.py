"""chirpsieve coinc --ranking fitted, on made-up triggers."""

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
