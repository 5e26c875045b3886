"""`bank place` and `bank verify`."""

import os
import shutil

import h5py
import numpy as np
import pytest
from conftest import DEVICE, run

NOISE = ["--psd-model", "aLIGOZeroDetHighPower"]


def masses(least1, most1, least2, most2):
    names = ["--min-mass1", "--max-mass1", "--min-mass2", "--max-mass2"]
    return [
        word for pair in zip(names, (least1, most1, least2, most2), strict=True) for word in pair
    ]


BLACK_HOLES = [*masses(20, 50, 20, 50), "--max-bh-spin-mag", 0.8]


def columns(path, group="/"):
    with h5py.File(path) as file:
        return {
            name: item[:] for name, item in file[group].items() if isinstance(item, h5py.Dataset)
        }


def place(path, *options, threads=1, status=0):
    options = [*options, "--device", DEVICE, "--threads", threads, "--output", path]
    result = run("bank", "place", *options, status=status)
    return result.stderr if status else columns(path)


def verify(path, *options):
    output = path.with_name("fits.hdf")
    options = [
        "--bank-file",
        path,
        "--device",
        DEVICE,
        "--threads",
        1,
        "--output",
        output,
        *options,
    ]
    result = run("bank", "verify", *options)
    assert "warning" not in result.stderr
    return columns(output, "signals"), result.stdout


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    path = tmp_path_factory.mktemp("bank") / "bank.hdf"
    place(path, *BLACK_HOLES, *NOISE)
    return path


def test_a_bank_covers_the_ranges_that_it_stores(bank):
    fits, table = verify(bank, "--signals", 1000)
    assert 20 <= fits["mass1"].min() < 22 and 0.75 < abs(fits["spin2z"]).max() <= 0.8
    reaching = np.mean(fits["fitting_factor"] >= 0.97)
    assert reaching >= 0.98 and fits["fitting_factor"].min() > 0.95
    assert f"{100 * reaching:.2f}%" in table.splitlines()[-1]
    assert len(columns(bank)["mass1"]) < 400


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="needs gnuplot")
def test_the_coverage_is_drawn(bank):
    page = bank.with_name("fits.html")
    verify(bank, "--signals", 50, "--report", page)
    assert "Coverage of the bank" in page.read_text()


def test_the_seed_alone_decides_the_bank(bank, tmp_path):
    again = place(tmp_path / "again.hdf", *BLACK_HOLES, *NOISE, threads=2)
    np.testing.assert_equal(again, columns(bank))
    other = place(tmp_path / "other.hdf", *masses(30, 50, 30, 50), *NOISE, "--seed", 1)
    assert (
        other["mass1"][0]
        != place(tmp_path / "other.hdf", *masses(30, 50, 30, 50), *NOISE)["mass1"][0]
    )


def test_injections_and_a_bank_from_elsewhere(bank, tmp_path):
    own = columns(bank)
    names = ["mass1", "mass2", "spin1z", "spin2z"]
    rows = np.column_stack([own[name] for name in names])
    np.savetxt(tmp_path / "bank.csv", rows, delimiter=",", header=",".join(names), comments="")
    injections = tmp_path / "injections.csv"
    injections.write_text(
        "mass1,mass2,spin1z,spin2z,tc,distance,f_lower,approximant\n"
        f"{','.join(map(str, rows[7]))},1e9,100,20,IMRPhenomD\n8,7,0,0,1e9,100,20,IMRPhenomD\n"
    )
    options = ["--injection-file", injections, "--approximant", "IMRPhenomD", *NOISE]
    fits, _ = verify(tmp_path / "bank.csv", *options)
    assert fits["template_id"][0] == 7 and fits["fitting_factor"][0] > 0.9999
    assert fits["fitting_factor"][1] < 0.7


def test_limits_on_the_length_and_on_each_kind_of_spin(tmp_path):
    options = [*masses(1.5, 2.5, 4, 6), "--min-chirp-mass", 2.7, "--max-chirp-mass", 2.72]
    options += ["--max-ns-spin-mag", 0.05, "--max-bh-spin-mag", 0.2, "--max-template-length", 4]
    bank = place(tmp_path / "bank.hdf", *options, *NOISE)
    assert bank["mass1"].max() <= 2.5 and bank["mass2"].min() >= 4
    assert abs(bank["spin1z"]).max() <= 0.05 < abs(bank["spin2z"]).max() <= 0.2
    newtonian = 2.18 * (1.21 / 2.71) ** (5 / 3) * (100 / bank["f_lower"]) ** (8 / 3)
    np.testing.assert_allclose(newtonian, 4, rtol=0.08)


def test_an_eccentric_bank_holds_what_a_circular_one_misses(tmp_path):
    options = [*masses(8, 9, 1.4, 1.5), "--min-chirp-mass", 2.85, "--max-chirp-mass", 2.86, *NOISE]
    place(tmp_path / "circular.hdf", *options, "--approximant", "TaylorF2")
    place(tmp_path / "eccentric.hdf", *options, "--max-eccentricity", 0.1)
    fits, _ = verify(tmp_path / "eccentric.hdf", "--signals", 300)
    assert np.mean(fits["fitting_factor"] >= 0.97) >= 0.97
    signals = ["--max-eccentricity", 0.1, "--signal-approximant", "TaylorF2Ecc", "--signals", 100]
    missed, _ = verify(tmp_path / "circular.hdf", *signals)
    assert np.median(missed["fitting_factor"][missed["eccentricity"] > 0.07]) < 0.8


def test_one_binary_gives_one_template(tmp_path):
    bank = place(tmp_path / "bank.hdf", *masses(1.4, 1.4, 1.3, 1.3), *NOISE)
    assert (list(bank["mass1"]), list(bank["mass2"])) == ([1.4], [1.3])
    assert list(bank["approximant"]) == [b"SPAtmplt"]


@pytest.mark.skipif(DEVICE == "cpu" and not os.environ.get("CHIRPSIEVE_TEST_FULL"), reason="slow")
def test_slabs_meet_without_gaps_on_any_number_of_threads(tmp_path):
    options = [*masses(0.2, 1, 0.2, 1), "--min-chirp-mass", 0.4, "--max-chirp-mass", 0.412, *NOISE]
    bank = place(tmp_path / "bank.hdf", *options, threads=4)
    assert len(bank["mass1"]) > 32000
    np.testing.assert_equal(bank, place(tmp_path / "again.hdf", *options, threads=2))
    fits, _ = verify(tmp_path / "bank.hdf", "--signals", 3000)
    assert np.mean(fits["fitting_factor"] >= 0.97) >= 0.98 and fits["fitting_factor"].min() > 0.945


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (masses(50, 10, 10, 50), "--min-mass1 50 is above --max-mass1 10"),
        (["--min-mass1", 10], "need all of"),
        ([*BLACK_HOLES, "--max-total-mass", 30], "between 40 and 100"),
        ([*BLACK_HOLES, "--max-chirp-mass", 10], "chirp masses from 17.411 to 43.5275"),
        ([*masses(30, 50, 5, 10), "--max-mass-ratio", 2], "--max-mass-ratio 2"),
        ([*masses(100, 200, 100, 200), "--approximant", "TaylorF2"], "nothing to match"),
        ([*BLACK_HOLES, "--max-eccentricity", 0.1, "--approximant", "IMRPhenomD"], "TaylorF2Ecc"),
        ([*masses(0.01, 1, 0.01, 1)], "the bank would have about"),
        ([*BLACK_HOLES, "--asd-file", "asd.txt"], "only one of"),
    ],
)
def test_refusals(tmp_path, options, words):
    assert words in place(tmp_path / "bank.hdf", *options, *NOISE, status=2)
    assert not list(tmp_path.iterdir())


def detect(folder, strain, *options, ranks=None):
    options = [*options, "--slides", 100, "--device", DEVICE, "--threads", 1]
    run("detect", "--strain-files", *strain, *options, "--output", folder / "out.hdf", ranks=ranks)
    return columns(folder / "out.hdf", "candidates")


def simulate(folder, seconds, rate, **source):
    source |= dict(ra=1.1, dec=0.5, polarization=0.3, inclination=0.4, f_lower=20)
    injections = folder / "injections.csv"
    injections.write_text(f"{','.join(source)}\n{','.join(map(str, source.values()))}\n")
    options = ["--duration", seconds, "--sample-rate", rate, "--injection-file", injections]
    return run(
        "simulate", "--output-dir", folder, "--detectors", "H1", "L1", *options
    ).stdout.split()


def test_detect_places_a_bank_for_its_strain(tmp_path):
    source = dict(mass1=36, mass2=31, tc=1e9 + 20, snr=14, approximant="IMRPhenomD")
    strain = simulate(tmp_path, 32, 1024, **source)
    saved = ["--bank-output", tmp_path / "bank.hdf", "--follow-up-rate", 1]
    found = detect(tmp_path, strain, *masses(25, 45, 25, 45), *saved, ranks=2)
    assert abs(found["time"][0] - source["tc"]) < 0.1 and found["p_astro"][0] > 0.9
    assert found["template_hash"][0] in columns(tmp_path / "bank.hdf")["template_hash"]
    fits, _ = verify(tmp_path / "bank.hdf", "--signals", 100)
    assert np.mean(fits["fitting_factor"] >= 0.97) >= 0.95


@pytest.mark.skipif(DEVICE == "cpu" and not os.environ.get("CHIRPSIEVE_TEST_FULL"), reason="slow")
def test_detect_finds_an_eccentric_signal_that_a_circular_bank_misses(tmp_path):
    source = dict(mass1=8, mass2=1.4, eccentricity=0.3, tc=1e9 + 130.3, snr=10)
    strain = simulate(tmp_path, 256, 1024, **source, approximant="TaylorF2Ecc")
    ranges = masses(7.5, 8.5, 1.38, 1.42)
    circular = detect(tmp_path, strain, *ranges)
    assert circular["p_astro"].max() < 0.5
    eccentric = detect(tmp_path, strain, *ranges, "--max-eccentricity", 0.32)
    assert abs(eccentric["time"][0] - source["tc"]) < 0.1 and eccentric["p_astro"][0] > 0.99
    assert eccentric["eccentricity"][0] == pytest.approx(0.3, abs=0.02)
    assert not circular["eccentricity"].any()
