"""PSDs from files and models, and gates from files."""

import numpy as np
import pytest
from strain_files import FLAT_PSD, RATE, START, Search, noise, write_gwosc

FREQUENCIES = np.arange(RATE // 2 + 1.0)


@pytest.fixture
def search(tmp_path):
    return Search(tmp_path)


@pytest.fixture
def files(tmp_path):
    return [write_gwosc(tmp_path / "strain.h5", noise(60))]


def table(path, *columns):
    np.savetxt(path, np.transpose(columns))
    return path


def test_a_saved_psd_gives_the_same_triggers(tmp_path, search, files):
    path = tmp_path / "psd.txt"
    estimated = search.triggers(files, "--psd-output", path, "--low-frequency-cutoff", 30.1)
    frequencies, values = np.loadtxt(path).T
    assert np.mean(values[frequencies > 40]) == pytest.approx(FLAT_PSD, rel=0.05, abs=0)
    options = ["--psd-file", path, "--psd-inverse-length", 0, "--low-frequency-cutoff", 30.1]
    np.testing.assert_allclose(search.triggers(files, *options), estimated, rtol=1e-4)


def test_zeros_outside_the_band_and_an_asd_change_nothing(tmp_path, search, files):
    path = tmp_path / "curve.txt"
    expected = search.triggers(files, "--psd-file", table(path, [1, 1000], [FLAT_PSD] * 2))
    assert len(expected) < 40 and expected[:, 1].max() < 6
    fine = np.arange(0, 256.01, 1 / 16)
    zeroed = np.where((fine < 30) | (fine == 256), 0, FLAT_PSD)
    assert np.array_equal(search.triggers(files, "--psd-file", table(path, fine, zeroed)), expected)
    path.write_text(f"Frequency (Hz);ASD\r\n1000;{FLAT_PSD**0.5}\r\n1;{FLAT_PSD**0.5}\r\n")
    assert np.array_equal(search.triggers(files, "--asd-file", path), expected)


@pytest.mark.parametrize(
    "option, frequencies, values, words",
    [
        ("--psd-file", FREQUENCIES, FLAT_PSD * (FREQUENCIES != 100), "zero at 99.06"),
        ("--psd-file", FREQUENCIES, 0 * FREQUENCIES, "zero at 30 Hz"),
        ("--psd-file", [40, 300], [FLAT_PSD] * 2, "starts at 40 Hz"),
        ("--psd-file", [1, 300], [FLAT_PSD, -FLAT_PSD], "line 2"),
        ("--psd-file", [1, 300, 200, 400], [FLAT_PSD] * 4, "out of order"),
        ("--psd-file", [1, 300], [1e-23] * 2, "give it as --asd-file"),
        ("--asd-file", [1, 300], [1e-46] * 2, "give it as --psd-file"),
    ],
)
def test_bad_curves_are_refused(tmp_path, search, files, option, frequencies, values, words):
    log = search.refusal(files, option, table(tmp_path / "curve.txt", frequencies, values))
    assert words in log and "curve.txt" in log


def test_an_unknown_model_is_refused_with_the_known_ones(search, files):
    assert "aLIGOZeroDetHighPower" in search.refusal(files, "--psd-model", "aLIGO")


def test_other_formats_of_psd_are_refused(tmp_path, search, files):
    assert "use a .txt file" in search.refusal(files, "--psd-output", tmp_path / "psd.hdf")
    assert "use a .txt file" in search.refusal(files, "--psd-file", tmp_path / "psd.xml.gz")


def test_a_gating_file_removes_a_glitch_and_is_recorded(tmp_path, search):
    samples = noise(60)
    samples[30 * RATE] = 3e-19
    files = [write_gwosc(tmp_path / "strain.h5", samples)]
    assert search.triggers(files)[:, 1].max() > 20
    gates = table(tmp_path / "gates.txt", [START + 30.1, START + 900], [0.3, 1], [0.2, 1])
    assert search.triggers(files, "--gating-file", gates)[:, 1].max() < 6
    recorded = [list(search.column(f"H1/gating/file/{name}")) for name in ("time", "width", "pad")]
    assert recorded == [[START + 30.1], [0.3], [0.2]]
    gates.write_text("# none today\n")
    assert search.triggers(files, "--gating-file", gates)[:, 1].max() > 20
    assert "no gate within the data" in search.log
    assert "width" in search.refusal(files, "--gating-file", table(gates, [START], [-1], [1]))


def test_zero_padding_reaches_the_ends_of_short_data(tmp_path, search):
    files = [write_gwosc(tmp_path / "strain.h5", noise(18))]
    limits = ["--trig-start-time", START + 2, "--trig-end-time", START + 16]
    options = ["--allow-zero-padding", "--taper-data", 1, "--snr-threshold", 2]
    times = search.triggers(files, *limits, *options)[:, 0]
    assert search.spans("H1/search") == [(2, 16)]
    assert 2 <= times.min() < 4 and 14 < times.max() < 16
