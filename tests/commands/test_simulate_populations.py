"""chirpsieve simulate: drawn signals, varied glitches, and LALSimulation's models."""

import subprocess

import numpy as np
import pytest
from conftest import command_line, run
from scipy import stats
from test_simulate import HEADER, RATE, START, flat, flat_snr, simulate, write  # noqa: F401

RANGES = "--min-mass1 20 --max-mass1 80 --min-mass2 10 --max-mass-ratio 3".split()


def read(path):
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding=None)


def test_a_campaign_follows_its_laws_and_stays_out_of_the_strain(tmp_path):
    options = [*RANGES, "--signal-interval", 20, "--max-bh-spin-mag", 0.8, "--sample-rate", 256]
    options += ["--max-chirp-distance", 300, "--distance-distribution", "volume"]
    options += ["--campaign-file", tmp_path / "all.csv"]
    run("simulate", *options, "--duration", 10000)
    drawn = read(tmp_path / "all.csv")
    first, second = drawn["mass1"], drawn["mass2"]
    assert len(drawn) == 500 and np.diff(drawn["gps_time"]).min() > 10
    assert np.all((first >= 20) & (first <= 80) & (second <= first) & (3 * second >= first))
    scale = ((first * second) ** 0.6 / (first + second) ** 0.2 / 1.2188) ** (5 / 6)
    evens = [(drawn["distance"] / scale / 300) ** 3, drawn["ra"] / (2 * np.pi)]
    evens += [(1 + x) / 2 for x in (np.sin(drawn["dec"]), np.cos(drawn["inclination"]))]
    for values in (*evens, (drawn["spin2z"] + 0.8) / 1.6):
        assert stats.kstest(values, "uniform").pvalue > 1e-3

    options += ["--gps-start-time", START + 200, "--no-noise"]
    assert not simulate(tmp_path, *options, duration=60, rate=256)["H1"].any()
    assert np.array_equal(read(tmp_path / "all.csv")["mass1"], first[10:13])


def test_varied_glitches_have_their_snrs_and_their_table_makes_them_again(tmp_path, flat):  # noqa: F811
    listed = tmp_path / "out.csv"
    options = [*flat, "--no-noise", "--low-frequency-cutoff", 1]
    strain = simulate(tmp_path, *options, "--varied-glitches", "--csv", listed, duration=900)["H1"]
    glitches = read(listed)
    assert len(set(glitches["model"])) == 5 and glitches["snr"].max() > 5 * glitches["snr"].min()
    for glitch in glitches:
        if np.sort(abs(glitches["gps_time"] - glitch["gps_time"]))[1] > 8:
            middle = int((glitch["gps_time"] - START) * RATE)
            near = strain[max(middle - 4 * RATE, 0) : middle + 4 * RATE]
            assert flat_snr(near) == pytest.approx(glitch["snr"], rel=0.01)
    again = simulate(tmp_path, *options, "--injection-file", listed, duration=900)["H1"]
    assert np.abs(again - strain).max() < 1e-6 * np.abs(strain).max()


def test_higher_modes_are_whole_and_a_time_domain_model_agrees(tmp_path):
    strain = {}
    for model, f_lower in ("IMRPhenomXHM", 20), ("IMRPhenomT", 15), ("IMRPhenomXAS", 20):
        rows = f"{HEADER},distance,inclination,f_lower,f_ref\n"
        rows += f"{model},{START + 60},40,8,500,1.2,{f_lower},20\n"
        options = ["--no-noise", "--injection-file", write(tmp_path / "in.csv", rows)]
        command = command_line("simulate", "--output-dir", tmp_path, "--duration", 1, *options)
        if "no LALSimulation" in subprocess.run(command, capture_output=True, text=True).stderr:
            pytest.skip("this build has no LALSimulation")
        strain[model] = simulate(tmp_path, *options)["H1"]
    # The m = 4 mode reaches 20 Hz 14 s before the merger, and nothing wraps round to follow it.
    higher = strain["IMRPhenomXHM"]
    assert np.abs(higher[48 * RATE : 49 * RATE]).max() > 1e-3 * np.abs(higher).max()
    assert np.abs(higher[int(60.5 * RATE) :]).max() < 1e-3 * np.abs(higher).max()
    assert not strain["IMRPhenomXAS"][: 49 * RATE].any()
    dominant = [flat_snr(strain[model], 22) for model in ("IMRPhenomT", "IMRPhenomXAS")]
    assert dominant[0] == pytest.approx(dominant[1], rel=0.03)


@pytest.mark.parametrize(
    "options, words",
    [
        ("--signal-interval 9 --min-mass1 5", "needs --min-mass1, --max-mass1"),
        ("--campaign-file c.csv", "--signal-interval"),
        ("--signal-interval 9 --min-mass1 9 --max-mass1 5 --max-distance 9", "is above"),
        (
            "--signal-interval 9 --min-mass1 5 --max-mass1 9 --max-distance 9 --max-total-mass 9",
            "no masses",
        ),
        ("--glitch-kinds blip,thud", "thud"),
    ],
)
def test_bad_ranges_are_refused(tmp_path, options, words):
    arguments = ["simulate", "--output-dir", ".", "--duration", 80, *options.split()]
    assert words in run(*arguments, status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())
